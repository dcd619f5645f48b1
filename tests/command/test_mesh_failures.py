"""Meshes that cannot be used, and runs on meshes that cannot go on."""

import re

import pytest

from mesh_support import DATA, POINTS, distorted, msh

pytestmark = pytest.mark.usefixtures("quick_kernels")

MODEL = """\
mesh "input" over 1, 1, 1
param steps = 1
field T = x
boundary: T neumann(0)
step { T += faces(area * (T[across] - T)) }
"""
THREE_POINTS = "0.1 0.2 0.3\n0.5 0.5 0.5\n0.9 0.1 0.4\n"
PLATE = (DATA / "plate_hole.msh").read_bytes()
SQUARE = msh(*distorted("triangles", 1))


def folded(shape):
    """A mesh whose one inner node has been pushed through a wall."""
    nodes, cells = distorted(shape, 2)
    nodes[len(nodes) // 2, 0] = 1.3
    return msh(nodes, cells)


# The mesh's file, the model's walls, the options, and the message.
MISTAKES = {
    "duplicate_points": (
        THREE_POINTS + "0.5 0.5 0.5\n",
        "",
        "",
        r"input: point 2 .* point 4 .* same",
    ),
    "point_outside": (THREE_POINTS + "0.5 1.5 0.5\n", "", "", r"input: point 4 .* outside the box"),
    "truncated": (PLATE[:20000], "", "", r"input:\d+: the file is truncated"),
    "second_order": (
        SQUARE.replace("\n6 2 2 99 99 1 4 2\n", "\n6 9 2 99 99 1 4 2 1 2 3\n"),
        *("", "", r"input:\d+: .*order"),
    ),
    "inverted_triangle": (folded("triangles"), "", "", r"input: .* elements 9 and 14 overlap"),
    "inverted_tetrahedron": (folded("tetrahedra"), "", "", r"input: tetrahedron 75 is inverted"),
    "no_rule": (PLATE, " left, right, top, bottom", "", r"m\.halo:5:.*'T'.*'hole'.* no rule"),
    "unknown_group": (PLATE, " lefft", "", r"m\.halo:4:10: input has no group 'lefft'.*left"),
    "missing_file": ("", "", "--mesh absent.msh", r"absent\.msh: No such file"),
    "size": (PLATE, "", "--size 8x8x8", r"--size is for --mesh lattice"),
    "idle_seed": (PLATE, "", "--set seed=1", r"'seed' would change nothing.* jittered or random"),
    "idle_jitter": ("", "", "--mesh lattice --size 2x2x2 --set jitter=0.1", r"'jitter' would"),
    "fuse": (PLATE, "", "--fuse 2", r"cannot fuse steps, because it has a mesh"),
    "split": (THREE_POINTS, "", "--split 4", r"more blocks \(4\) than the mesh has cells \(3\)"),
    "too_many_cells": ("", "", "--mesh random --size 2000x2000x2000", r"at most 2e9 cells"),
}

# Under a launcher, one for each stage at which the ranks must agree to stop.
ON_RANKS = ["missing_file", "truncated", "unknown_group", "no_rule", "fuse", "duplicate_points"]


@pytest.mark.parametrize(
    ("mistake", "ranks"), [*((name, 1) for name in MISTAKES), *((name, 3) for name in ON_RANKS)]
)
def test_mistake_gets_one_message(halocline, mistake, ranks):
    mesh, walls, options, expected = MISTAKES[mistake]
    halocline.write("input", mesh)
    model = halocline.write("m.halo", MODEL.replace("boundary", "boundary" + walls))
    message = halocline.error("run", model, *options.split(), ranks=ranks)
    assert re.search(expected, message), message
    assert sorted(path.name for path in halocline.folder.iterdir()) == ["input", "m.halo"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_mesh_that_cannot_fit_is_refused(halocline, ranks):
    args = ("run", halocline.write("m.halo", MODEL), "--mesh", "random", "--size", "1250x1250x1250")
    message = halocline.error(*args, "--backend", "cpu", ranks=ranks, status=1)
    assert re.search(r"needs [\d.]+ TiB of memory", message)


BLOWING_UP = """\
mesh "input" over 1, 1, 1
param cell = -1
param side = -1
field calm = 1
field T = 1
field u at faces = 1
step {
  T += 1 / (abs(i - cell) + abs(n - 2))
  u += sqrt(abs(i - side) + abs(n - 2) - 0.5)
}
"""


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(("place", "what"), [("cell", "'T' is infinite"), ("side", "'u' is NaN")])
def test_blow_up_on_a_mesh_names_field_step_and_cell(halocline, backend, place, what, ranks):
    args = (halocline.write("m.halo", BLOWING_UP), "--mesh", POINTS, "--set", f"{place}=321")
    args += ("--steps", 9, "--report", 1, "--backend", backend, "--no-output")
    message = halocline.error("run", *args, ranks=ranks, status=1)
    assert f"field {what} after step 3, first at cell (321)" in message


def test_group_behind_a_function_is_pointed_out(halocline):
    model = halocline.write("m.halo", 'mesh "a.msh"\nfield A = faces(if floor then area else 0)\n')
    assert 'write group("floor")' in halocline.error("run", model, "--mesh", DATA / "mixed.msh")


def test_too_many_arrays_for_a_gpu_kernel(halocline):
    text = """use fv
mesh "lattice" size 2, 2, 2 over 1, 1, 1
field C = [x * q for q in 0..120]
boundary: C neumann(0)
step { C += [corrected_laplace(part) for part in C] }
"""
    message = halocline.error("check", halocline.write("m.halo", text), "--backend", "cuda")
    assert "use fewer fields" in message
