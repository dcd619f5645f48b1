"""What the absorbing layers reflect, and what they cost away from the walls."""

import re

import pytest

# A pulse of 16 cells to the wavelength. The receivers lie two cells from the layers, by a side and
# in a corner, when `room` is 20.
PULSE = """
use absorb, wavelet
param room = 20
grid 2 * (room + layer_cells(X)), 2 * (room + layer_cells(X)) from -nx / 2, -ny / 2
dt = 0.5
field u = 0
boundary: u = 0
probe heard = u at ((18, 0), (-18, -18), (18, 18))
monitor peak = max(abs(u))
fn excite() { source u at (3, 5) += ricker(t - 24, 1 / 16) }
"""

STAGGERED = """
fn cpml_kappa() = 2
fn cpml_alpha() = 0.05
field vx at (0.5, 0) = 0
field vy at (0, 0.5) = 0
field psi = (0, 0, 0, 0)
boundary: vx = 0, vy = 0
step {
  vx, vy += dt * cpml_to_face(psi(0), u, X), dt * cpml_to_face(psi(1), u, Y)
  u += dt * (cpml_to_centre(psi(2), vx, X) + cpml_to_centre(psi(3), vy, Y))
  excite()
}
"""

SECOND_ORDER = """
fn order() = 8
field before = 0
field psi = ((0, 0, 0), (0, 0, 0))
step {
  u, before = 2 * u - before + dt^2 * (cpml_d2(psi.x, u, X) + cpml_d2(psi.y, u, Y)), u
  excite()
}
"""

SPONGE = """
fn layer_cells(side) = 40
field before = 0
step {
  u, before = sponge(2 * u - before + dt^2 * laplace(u), u, 1), u
  excite()
}
"""

# Each with the part of the peak that it may reflect.
SCHEMES = {
    "staggered": (STAGGERED, 3e-4),
    "second_order": (SECOND_ORDER, 1e-4),
    "sponge": (SPONGE, 0.03),
}


def hear(halocline, text, *options):
    model = halocline.write("m.halo", text)
    halocline("run", model, "--fuse", 1, "--output", "out", "--overwrite", *options)
    return halocline.probe("out", "heard")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_reflection(halocline, backend, scheme):
    """Against a grid so large that nothing comes back in time."""
    text, limit = PULSE + SCHEMES[scheme][0], SCHEMES[scheme][1]
    options = ("--backend", backend, "--steps", 500)
    small = hear(halocline, text, *options)
    large = hear(halocline, text, *options, "--set", "room=140")
    assert (abs(small - large).max(axis=0) < limit * abs(large).max(axis=0)).all()


def test_second_order_layer_stays_quiet(halocline):
    hear(halocline, PULSE + SECOND_ORDER, "--steps", 20_000, "--report", 5000)
    peaks = halocline.history("out", "peak")
    assert peaks[-1] < peaks[0] < 1e-6


@pytest.mark.parametrize("scheme", SCHEMES)
def test_interior_does_no_work_for_the_layers(halocline, scheme):
    model = halocline.write("m.halo", PULSE + SCHEMES[scheme][0])
    check = ("check", model, "--backend", "cuda", "--size", "8192x8192")
    plan = halocline(*check).stdout
    assert set(re.findall(r"psi\S*: ([a-z ]+)", plan)) <= {"changes near the walls alone"}
    assert "tables     0 over the grid" in plan

    interior, rim = halocline(*check, "--emit").stdout.split("======== Kernel")[1:3]
    mark = "damped" if scheme == "sponge" else "psi"
    assert mark in rim
    assert mark not in interior


FREE_SURFACE = """
use absorb, wavelet
grid 200
fn layer_cells(side) = if side(0) < 0 then 0 else 10
dt = 0.5
field u = gaussian(x - 100, 10)
field before = u + dt^2 / 2 * laplace(u)
field psi = (0, 0, 0)
boundary: u dirichlet(0)
probe heard = u at 50
step { u, before = 2 * u - before + dt^2 * cpml_d2(psi, u, X), u }
"""


def test_a_side_without_a_layer_reflects(halocline):
    """Half of the hump passes at t = 50, and again upside down at 150. The other half is gone."""
    heard = hear(halocline, FREE_SURFACE, "--until", 600)[:, 0]
    assert heard[[100, 300]] == pytest.approx([0.5, -0.5], abs=0.005)
    assert abs(heard[420:]).max() < 1e-4


def test_layers_that_overlap_are_refused(halocline):
    model = halocline.write("m.halo", FREE_SURFACE.replace("else 10", "else 201"))
    assert "layer_cells" in halocline.error("check", model)
