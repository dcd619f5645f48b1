"""A mesh's geometry, its walls and the `fv` library, against other programs and NumPy."""

import numpy as np
import pytest

from conftest import Command
from mesh_support import DATA, POINTS, assert_close, solve
from reference.mesh import GEOMETRY, Mesh, dot, outer, scale, wave

pytestmark = pytest.mark.usefixtures("quick_kernels")

PERIODIC = f"""
use fv
mesh "jittered" over 1, 1, 1
boundary periodic
field p = sin(2 * pi * x) * sin(2 * pi * y) * sin(2 * pi * z)
field laplacian = laplace(p)
{GEOMETRY}
"""

# Each kind of rule, holding coordinates, the time, a field and the normal between them.
LIBRARY = f"""
use fv
mesh "random" over 2, 1 from -1, 0.5
dt = 0.25
field m = 1 + x * y
field p = sin(3 * x) + y^2
field U = (y, x * x)
field u at faces = dot((1, -0.5), normal) + 0.3 * (m[across] - m)
boundary: m neumann(0), p neumann(x - y * normal.y), U = U - 2 * dot(U, normal) * normal
boundary x: p dirichlet(y + t * m)
boundary x+: p = x * y - p
step {{ m += 1 }}

let mean_p, slope, across_p = face_mean(p), face_grad(p), normal_grad(p)
let divergence, laplacian, negated = div(u), laplace(p), minus_laplace(p)
let gauss, corrected, fitted = gauss_grad(p), corrected_grad(p), grad(p)
let full_laplacian, perot, offset = corrected_laplace(p), cell_vector(u), skew()
let centred, upwinded = central(u, (p, U.x, U.y)), upwind(u, (p, U.x, U.y))
let beyond = (x, y, volume, i, faces(area), divergence * p)[across]
let own = (distance, wall, group("y+"))
{GEOMETRY}
output mean_p, slope, across_p, divergence, laplacian, negated, gauss, corrected, fitted
output full_laplacian, perot, offset, centred, upwinded, beyond, own
monitor longest = longest_step(u, 0.1)
monitor of_sides = (sum(area * u), min(u), max(u), max(-area), min(distance))
monitor of_cells = (sum(p), mean(p), rms(p))
"""

# Walls that hold a linear field exactly, on a mesh whose links are not normal to its faces.
LINEAR = f"""
use fv
mesh "box.msh"
let slope = (2, -3, 0.5)
field p = dot(slope, (x, y, z))
field q = sin(x + 2 * y) * z
boundary: p dirichlet(dot(slope, (x, y, z))), q dirichlet(x)
boundary floor: p neumann(dot(slope, normal))
let fitted, across_p, across_q = grad(p), normal_grad(p), normal_grad(q)
let in_group = (layers, all)
let on_group = (group("floor"), middle, outside)
{GEOMETRY}
output fitted, across_p, across_q, in_group, on_group
monitor longest = longest_step(0, 1)
"""


def assert_closed_and_two_sided(mesh, volume):
    dim = mesh.sites.shape[1]
    assert mesh.volume.sum() == pytest.approx(volume, rel=1e-12)
    assert abs(mesh.faces(scale(mesh.area, mesh.normal))).max() < 1e-12 * mesh.area.max()
    identity = np.tile(np.eye(dim), (len(mesh.volume), 1, 1))
    assert_close(mesh.div(outer(mesh.centroid, mesh.normal)), identity, 1e-11)

    areas = np.zeros((len(mesh.volume),) * 2)
    np.add.at(areas, (mesh.owner, mesh.neighbour), mesh.area)
    assert_close(areas, areas.T, 1e-14)


@pytest.fixture(scope="module")
def solved(tmp_path_factory, kernel_cache):
    def solved(model, *args):
        halocline = Command(tmp_path_factory.mktemp("solved"), kernel_cache)
        found = solve(halocline, halocline.write("m.halo", model), *args)
        return Mesh.from_snapshot(found), found

    return solved


@pytest.fixture(scope="module")
def random500(solved):
    return solved(PERIODIC, "--mesh", POINTS)


def test_cells_are_those_of_voro(random500):
    mesh, _ = random500
    np.testing.assert_array_equal(mesh.sites, np.loadtxt(POINTS)[:, 1:])
    lines = (DATA / "voronoi500_cells.txt").read_text().splitlines()
    assert len(lines) == len(mesh.volume)
    for cell, line in enumerate(lines):
        _, volume, _, *rest = map(float, line.split())
        sides = mesh.owner == cell
        areas = dict(zip(mesh.across[sides], mesh.area[sides]))
        assert mesh.volume[cell] == pytest.approx(volume, rel=1e-12, abs=0)
        assert areas == pytest.approx(dict(np.reshape(rest, (2, -1)).T), rel=1e-12, abs=1e-15)
    assert len(mesh.area) == 2 * 3874
    assert mesh.area.sum() / 2 == pytest.approx(23.022425161848, rel=1e-12)


def test_voronoi_identities(random500):
    mesh, _ = random500
    assert_closed_and_two_sided(mesh, volume=1)
    apart = mesh.sites[mesh.across] - mesh.sites[mesh.owner]
    assert_close(mesh.link, apart - np.round(apart))
    assert_close(scale(mesh.distance, mesh.normal), mesh.link)
    assert_close(mesh.faces(mesh.area * mesh.distance / 2), 3 * mesh.volume)


def test_known_values_of_the_laplacian(random500):
    mesh, found = random500
    assert_close(found["p"], wave(mesh.sites))
    assert_close(found["laplacian"], mesh.laplace(found["p"]))
    assert abs(mesh.mean(found["laplacian"])) < 1e-12
    assert -mesh.mean(found["p"] * found["laplacian"]) == pytest.approx(12.8914449963, abs=1e-10)
    rates = np.linalg.eigvalsh(mesh.stiffness / np.sqrt(np.outer(mesh.volume, mesh.volume)))
    assert rates[[0, 1, -1]] == pytest.approx([0, 36.87664108, 7033.296329], rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    ("size", "jitter"),
    [("5x4x3", 0), ("5x4x3", 1e-12), ("5x4x3", 1e-8), ("5x4x3", 1e-3), ("2x1x1", 0.3)],
)
def test_degenerate_points_give_sound_cells(solved, size, jitter):
    mesh, found = solved(PERIODIC, "--size", size, "--set", f"jitter={jitter}")
    assert_closed_and_two_sided(mesh, volume=1)
    assert_close(found["laplacian"], mesh.laplace(found["p"]))


@pytest.mark.parametrize("name", ["plate_hole", "plate_hole_v22", "plate_hole_binary"])
def test_measures_of_the_plate(solved, name):
    monitors = "monitor lengths = sum(area * (left, right, bottom, top, hole))\n"
    monitors += "monitor size = sum(volume * plate)\n"
    mesh, found = solved(f'mesh "{DATA / name}.msh"\nfield p = 0\n{GEOMETRY}{monitors}')
    assert (len(mesh.volume), (~mesh.wall).sum(), mesh.wall.sum()) == (742, 2 * 1067, 92)
    assert found["lengths"] == pytest.approx([1, 1, 2, 2, 1.24857806090322], rel=1e-12)
    assert found["size"] == pytest.approx(1.87754130164317, rel=1e-12)
    assert_closed_and_two_sided(mesh, volume=1.87754130164317)


def test_measures_of_the_box(solved):
    monitor = "monitor areas = sum(area * (xmin, xmax, ymin, ymax, zmin, zmax))\n"
    mesh, found = solved(f'mesh "{DATA}/box.msh"\nfield p = 0\n{GEOMETRY}{monitor}')
    assert (len(mesh.volume), (~mesh.wall).sum(), mesh.wall.sum()) == (733, 2 * 1268, 396)
    assert found["areas"] == pytest.approx([1] * 6, rel=1e-12)
    assert_closed_and_two_sided(mesh, volume=1)


def test_library_and_walls(halocline, backend):
    model = halocline.write("m.halo", LIBRARY)
    found = solve(halocline, model, "--size", "13x7", "--steps", 2, "--backend", backend)
    mesh = Mesh.from_snapshot(found)
    assert_closed_and_two_sided(mesh, volume=2)
    p, u, m, vector = found["p"], found["u"], found["m"], found["U"]
    inside, normal = mesh.owner, mesh.normal

    image = mesh.sites[inside] + mesh.link
    x, y = (mesh.sites[inside] + mesh.centroid).T
    on_wall = np.select(
        [normal[:, 0] < -0.5, normal[:, 0] > 0.5],
        [image[:, 1] + 0.5 * m[inside], image.prod(axis=1) / 2],
        p[inside] + (x - y * normal[:, 1]) * mesh.distance / 2,
    )
    slipping = vector[inside] - scale(dot(vector[inside], normal), normal)
    carried = np.c_[p, vector], np.c_[on_wall, slipping]
    p_across = np.where(mesh.wall, 2 * on_wall - p[inside], p[mesh.across])
    copied = np.c_[mesh.volume, np.arange(len(p)), mesh.faces(mesh.area)][mesh.neighbour]

    expected = {
        "u": normal @ (1, -0.5) + 0.3 * mesh.rise(m),
        "mean_p": mesh.face_mean(p, on_wall),
        "slope": mesh.face_grad(p, on_wall),
        "across_p": mesh.normal_grad(p, on_wall),
        "divergence": mesh.div(u),
        "laplacian": mesh.laplace(p, on_wall),
        "negated": -mesh.laplace(p, on_wall),
        "gauss": mesh.gauss_grad(p, on_wall),
        "corrected": mesh.corrected_grad(p, on_wall),
        "fitted": mesh.grad(p, on_wall),
        "full_laplacian": mesh.laplace(p, on_wall),
        "perot": mesh.cell_vector(u),
        "offset": mesh.skew,
        "centred": mesh.central(u, *carried),
        "upwinded": mesh.upwind(u, *carried),
        "beyond": np.c_[image, copied, mesh.div(u)[mesh.neighbour] * p_across],
        "own": np.c_[mesh.distance, mesh.wall, mesh.wall & (normal[:, 1] > 0.5)],
        "longest": mesh.longest_step(u, 0.1),
        "of_sides": [mesh.area @ u, u.min(), u.max(), -mesh.area.min(), mesh.distance.min()],
        "of_cells": [p.sum(), mesh.mean(p), mesh.rms(p)],
    }
    for name, values in expected.items():
        assert_close(found[name], values, name=name)


@pytest.fixture(scope="module")
def mixed(solved):
    return solved(LINEAR, "--mesh", DATA / "mixed.msh")


def test_gradients_on_elements_of_every_kind(mixed):
    mesh, found = mixed
    assert_closed_and_two_sided(mesh, volume=4)
    assert_close(found["fitted"], np.tile((2, -3, 0.5), (246, 1)))
    assert_close(found["across_p"], mesh.normal @ (2, -3, 0.5))
    on_wall = (mesh.sites[mesh.owner] + mesh.link / 2)[:, 0]
    assert_close(found["across_q"], mesh.normal_grad(found["q"], on_wall))
    assert_close(found["longest"], mesh.longest_step(0 * mesh.area, 1))


def test_groups_of_cells_and_of_inner_faces(mixed):
    mesh, found = mixed
    height = (mesh.sites[mesh.owner] + mesh.centroid)[:, 2]
    np.testing.assert_array_equal(found["in_group"], mesh.sites[:, 2:] < (1, 2))
    on_group = np.c_[abs(height) < 1e-9, abs(height - 1) < 1e-9, mesh.wall]
    np.testing.assert_array_equal(found["on_group"], on_group)


# Rules that read each other's fields and a scalar, all of which change between reads.
SEQUENCE = f"""
mesh "random" size 9, 7 over 2, 1
boundary y: periodic
scalar s = 1
field a = y
field b = x
field w at faces = (0, 0)
field c at faces = 2
boundary: a = b + s, b dirichlet(a * n)
step {{
  field old at faces = a[across]
  b, s += 1, 1
  w = (a[across] - old, faces(faces(b[across])[across])[across])
  scalar rounds = 0
  repeat until rounds >= 3 max 5 {{ c += b[across]; b = faces(c) / 50; rounds += 1 }}
  a = a / 2 + faces(c) / 100
}}
{GEOMETRY}
"""


def test_rules_see_values_as_of_the_line_that_reads(solved):
    mesh, found = solved(SEQUENCE, "--steps", 3)
    b, a = mesh.sites.T
    c, inside = np.full_like(mesh.area, 2), mesh.owner
    for n in range(3):
        old = mesh.next_value(a, b[inside] + n + 1)
        b = b + 1
        first = mesh.faces(mesh.next_value(b, 2 * n * a[inside] - b[inside]))
        second = mesh.faces(first[mesh.neighbour])
        w = np.c_[mesh.next_value(a, b[inside] + n + 2) - old, second[mesh.neighbour]]
        for _ in range(3):
            c += mesh.next_value(b, 2 * n * a[inside] - b[inside])
            b = mesh.faces(c) / 50
        a = a / 2 + mesh.faces(c) / 100
    for name, values in {"a": a, "b": b, "c": c, "w": w}.items():
        assert_close(found[name], values, name=name)
