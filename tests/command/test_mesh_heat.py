"""Heat on Gmsh's elements, whose links are not normal to their faces."""

import numpy as np
import pytest

from mesh_support import assert_close, distorted, measure, msh, solve

DECAY = """
use fv
mesh "m.msh"
param corrected = 1
param until = 0.05
let k = if dim == 2 then (2, 1.5) else (2, 1.5, 1)
let phase = 0.5 + dot(k, if dim == 2 then (x, y) else (x, y, z))
let height = exp(-dot(k, k) * t)
field T = sin(phase)
boundary: T dirichlet(height * sin(phase))
boundary y: T neumann(height * cos(phase) * dot(k, normal))
dt = until / ceil(until / (0.8 * longest_step(0, 1)))
step { T += dt * (if corrected then corrected_laplace(T) else laplace(T)) }
monitor error = rms(T - height * sin(phase))
"""

# Heat enters through one wall at a rate of 1/2 in all, and leaves through none.
HEATED = """
use fv
mesh "m.msh"
field T = random(i)
boundary: T neumann(0)
boundary y-: T neumann(x)
dt = 0.8 * longest_step(0, 1)
step { T += dt * corrected_laplace(T) }
monitor kept = mean(T) - t / 2
"""


def errors(halocline, shape, counts, *args):
    model = halocline.write("m.halo", DECAY)
    for count in counts:
        halocline.write("m.msh", msh(*distorted(shape, count)))
        yield measure(halocline, model, *args)["error"]


@pytest.mark.parametrize(
    ("shape", "counts", "bound"),
    [
        ("triangles", (12, 24), 3e-4),
        ("quadrilaterals", (24, 48), 1e-4),
        ("tetrahedra", (4, 8), 2e-3),
    ],
)
def test_correction_gives_second_order(halocline, shape, counts, bound):
    coarse, fine = errors(halocline, shape, counts)
    assert np.log2(coarse / fine) > 1.85
    assert fine < bound


@pytest.mark.parametrize("shape", ["triangles", "quadrilaterals"])
def test_two_points_alone_do_not_converge(halocline, shape):
    coarse, fine = errors(halocline, shape, (12, 24), "--set", "corrected=0")
    assert fine > 0.8 * coarse > 5e-3


def test_heat_is_conserved_with_a_flux_that_varies_along_the_wall(halocline):
    halocline.write("m.msh", msh(*distorted("triangles", 7)))
    solve(halocline, halocline.write("m.halo", HEATED), "--steps", 300)
    kept = halocline.monitors("out")["kept"]
    assert len(kept) > 1
    assert_close(kept, np.full_like(kept, kept[0]))


def test_bundled_plate_nears_its_steady_state(halocline):
    found = solve(halocline, "heat_gmsh")
    assert 0 < found["T"].min() < found["T"].max() < 1
    # The limits of ever finer meshes.
    assert found["into_hole"] == pytest.approx(1.62, rel=0.015)
    assert found["warmth"] == pytest.approx(0.179, rel=0.015)
