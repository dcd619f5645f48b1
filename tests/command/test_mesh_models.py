"""The bundled models on meshes, and a channel flow, against NumPy and exact solutions."""

import math

import numpy as np
import pytest

from conftest import ROOT
from mesh_support import POINTS, assert_close, measure, solve
from reference import mesh as reference
from reference.mesh import GEOMETRY, Mesh, wave

GRADIENTS = """
use fv
mesh "jittered" over 1, 1, 1
boundary periodic
let s, c = sin(2 * pi * (x, y, z)), cos(2 * pi * (x, y, z))
field p = s.x * s.y * s.z
field exact = 2 * pi * (c.x * s.y * s.z, s.x * c.y * s.z, s.x * s.y * c.z)
monitor error = [rms(norm(g - exact)) for g in (gauss_grad(p), corrected_grad(p), grad(p))]
"""

# The steady flow that a uniform force drives between two walls, periodic along them.
CHANNEL = """
use fv, cg
mesh "jittered" over 1, 1
boundary x: periodic
field U = 0
boundary y: U dirichlet(0)
cg(U, minus_laplace, 8, 1e-10)
monitor error = rms(U - 4 * y * (1 - y))
"""


def bundled(halocline, name, *args):
    """A bundled model's results, and the mesh on which it ran."""
    text = (ROOT / "models" / f"{name}.halo").read_text()
    found = solve(halocline, halocline.write("m.halo", text + GEOMETRY), *args)
    return Mesh.from_snapshot(found), found


def errors(halocline, model, points, counts, *args, dim=3):
    sizes = ("x".join([str(count)] * dim) for count in counts)
    runs = (measure(halocline, model, "--mesh", points, "--size", size, *args) for size in sizes)
    return np.array([run["error"] for run in runs])


def order(coarse, fine):
    return np.log2(coarse / fine)


def test_poisson_on_random_points(halocline):
    mesh, found = bundled(halocline, "poisson_voronoi", "--mesh", POINTS)
    assert found["error"] == pytest.approx(0.222005392, abs=1e-9)
    assert_close(found["p"], mesh.poisson(12 * np.pi**2 * wave(mesh.sites)), 1e-10)


def test_poisson_as_bundled_has_second_order(halocline):
    fine = measure(halocline, "poisson_voronoi")
    assert fine["error"] == pytest.approx(6.0e-3, rel=0.03)
    assert 100 < fine["iterations"] < 150
    (coarse,) = errors(halocline, "poisson_voronoi", "jittered", [16])
    assert order(coarse, fine["error"]) == pytest.approx(2.04, abs=0.1)


def test_poisson_on_a_lattice_is_the_seven_point_scheme(halocline):
    found = measure(halocline, "poisson_voronoi", "--mesh", "lattice", "--size", "8x8x8")
    assert found["error"] == pytest.approx((math.pi / 8 / math.sin(math.pi / 8)) ** 2 - 1)
    assert found["iterations"] == 1


@pytest.mark.parametrize(
    ("points", "orders"), [("lattice", [1.99] * 3), ("jittered", [0.28, 1.21, 1.2])]
)
def test_orders_of_the_gradients(halocline, points, orders):
    found = errors(halocline, halocline.write("m.halo", GRADIENTS), points, [16, 32])
    assert order(*found) == pytest.approx(orders, abs=0.1)


def test_upwinding_as_bundled_tends_to_first_order(halocline):
    fine = measure(halocline, "advect_voronoi")["error"]
    assert fine == pytest.approx(0.25, rel=0.03)
    (coarse,) = errors(halocline, "advect_voronoi", "jittered", [16])
    assert order(coarse, fine) == pytest.approx(0.80, abs=0.05)


def test_central_advection_has_second_order_on_a_lattice(halocline):
    found = errors(halocline, "advect_voronoi", "lattice", [12, 24], "--set", "upwinded=0")
    assert order(*found) == pytest.approx(1.99, abs=0.05)


def test_upwinding_makes_no_new_extremum(halocline):
    start = (np.random.default_rng(1).random(500) < 0.5).astype(float)
    np.save(halocline.folder / "q.npy", start)
    args = ("--mesh", POINTS, "--load", "q=q.npy", "--set", "courant=1", "--steps", 1)
    mesh, found = bundled(halocline, "advect_voronoi", *args)
    assert -1e-14 <= found["q"].min() < found["q"].max() <= 1 + 1e-14
    assert abs(found["q"] - start).max() > 0.3
    assert found["mass"] == pytest.approx(mesh.mean(start), abs=1e-14)


@pytest.mark.parametrize("upwinded", [0, 1])
def test_advection_against_numpy(halocline, upwinded):
    args = ("--mesh", POINTS, "--set", f"upwinded={upwinded}", "--set", "dt=1e-3", "--steps", 20)
    mesh, found = bundled(halocline, "advect_voronoi", *args)
    assert_close(found["q"], reference.advect(mesh, 20, 1e-3, upwinded=upwinded))
    assert found["mass"] == pytest.approx(mesh.mean(wave(mesh.sites)), abs=1e-14)
    loss = 1 - mesh.rms(found["q"]) / mesh.rms(wave(mesh.sites))
    assert loss > 0.01 if upwinded else 0 < loss < 1e-8


@pytest.mark.parametrize("skewed", [0, 1])
def test_taylor_green_against_numpy(halocline, skewed):
    args = ("--size", "6x5x4", "--set", f"skewed={skewed}", "--steps", 3)
    mesh, found = bundled(halocline, "taylor_green_voronoi", *args)
    for name, values in reference.taylor_green(mesh, 3, found["dt"], skewed=skewed).items():
        assert_close(found[name], values, 1e-10, name)
    assert abs(mesh.div(found["u"])).max() <= 1e-11


def test_taylor_green_as_bundled_has_second_order(halocline):
    fine = measure(halocline, "taylor_green_voronoi")
    assert fine["divergence"] <= 1e-11
    assert fine["energy"] == pytest.approx(math.exp(-16 * math.pi**2 * 0.01 * 0.25) / 4, rel=0.01)
    (coarse,) = errors(halocline, "taylor_green_voronoi", "jittered", [8])
    assert order(coarse, fine["error"]) > 1.7  # 2.1 from 16 to 32, which takes much longer


def test_taylor_green_is_stable_on_random_points(halocline):
    args = ("--mesh", "random", "--size", "8x8x8", "--set", "nu=0.05", "--until", 0.1)
    found = measure(halocline, "taylor_green_voronoi", *args)
    assert found["divergence"] <= 1e-11
    assert found["error"] < 0.2


@pytest.mark.parametrize("points", ["lattice", "jittered"])
def test_channel_flow_converges_to_the_parabola(halocline, points):
    found = errors(halocline, halocline.write("m.halo", CHANNEL), points, [16, 64], dim=2)
    assert order(*found) / 2 >= 1.9
    assert found[1] < 4e-4


def test_poisson_converges_in_f32(halocline):
    args = ("poisson_voronoi", "--mesh", POINTS, "--precision", "f32", "--no-output")
    assert halocline.run(*args)["monitors"]["error"] == pytest.approx(0.222005392, rel=1e-5)
