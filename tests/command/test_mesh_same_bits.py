"""How a mesh is divided, and on what it runs, never shows in fields, monitors or iterations."""

import csv
import functools
import io
import re

import pytest

from conftest import Command
from mesh_support import DATA

# Between them, these use all that the language has for meshes.
MODELS = {
    "voronoi": """
use fv, cg
mesh "random" size 23, 17 over 2, 1 from -1, 0
boundary x: periodic
dt = 1e-3
field p = 0
field U = (sin(pi * x), y * random(i))
field u at faces = dot(face_mean(U), normal)
boundary y: p dirichlet(t * x), U = U - 2 * dot(U, normal) * normal
boundary y+: p neumann(x * U.x)
scalar count = 0
step {
  field flux at faces = 0.5 * (u + dot(face_mean(U), normal))
  count += cg(p, minus_laplace, -div(flux), 1e-2)
  u = flux - face_grad(p)
  U += dt * (upwind(u, U) + cell_vector(u))
}
monitor iterations = count
monitor reduced = (sum(area * u^2), min(u), max(wall * u), mean(p), rms(p))
""",
    "gmsh": f"""
use fv
mesh "{DATA / "mixed.msh"}"
dt = 2e-4
field T = x * y + layers * z
field passed at faces = 0
boundary: T neumann(-T * normal.x)
boundary floor: T = cos(x + y + z + t) - T
step {{
  let flux = (1 + middle) * normal_grad(T) + dot(centroid, (x, y, z)[across]) * volume[across]
  monitor through_floor = sum(if group("floor") then area * flux else 0)
  passed += dt * flux * (i[across] > i or layers[across])
  T += dt * div(flux)
}}
""",
}

# The ranks, and the options.
DIVISIONS = {
    "threads": (1, "--threads 2 --split 5"),
    "2": (2, "--transport mpi"),
    "3": (3, "--transport ipc --split 8"),
    "4": (4, "--transport ipc --no-overlap"),
    "5": (5, "--transport mpi --no-overlap --split 7"),
    "6": (6, "--transport mpi"),
    "7": (7, ""),
}


def outcome(halocline, model, *args, ranks=1, gpus=None):
    path = halocline.write("m.halo", MODELS[model])
    args += ("--steps", 3, "--report", 2, "--no-output")
    env = {"HALOCLINE_GPUS": ",".join("0" * gpus)} if gpus else None
    result = halocline.run(path, *args, ranks=ranks, env=env)
    assert not gpus or (result["transport"], len(result["gpus"])) == ("peer", gpus)
    assert result["ranks"] == ranks
    return {key: result[key] for key in ("size", "sides", "time", "monitors", "checksums")}


@pytest.fixture(scope="module")
def plain(tmp_path_factory, kernel_cache):
    """The outcome of a model on one block and one CPU thread."""

    @functools.cache
    def plain(model, *args):
        halocline = Command(tmp_path_factory.mktemp(model), kernel_cache)
        return outcome(halocline, model, *args, "--backend", "cpu", "--threads", 1)

    return plain


@pytest.mark.parametrize(
    ("model", "precision", "division"),
    [
        *(("voronoi", "f64", name) for name in DIVISIONS if name != "2"),
        pytest.param("voronoi", "f64", "2", marks=pytest.mark.any_mpi),
        *(("gmsh", "f32", name) for name in ("threads", "2", "4", "7")),
    ],
)
def test_division_of_a_mesh(halocline, plain, model, precision, division):
    ranks, options = DIVISIONS[division]
    args = ("--precision", precision)
    words = f"--backend cpu {options} {'--threads 1' * (ranks > 1)}".split()
    assert outcome(halocline, model, *args, *words, ranks=ranks) == plain(model, *args)


def test_the_solver_has_work_to_do(plain):
    assert plain("voronoi", "--precision", "f64")["monitors"]["iterations"] > 100


def test_threads_share_a_large_mesh(halocline, plain):
    args = ("--size", "150x120", "--mesh", "jittered")
    found = outcome(halocline, "voronoi", *args, "--backend", "cpu", "--threads", 3)
    assert found == plain("voronoi", *args)


@pytest.mark.parametrize(("size", "ranks"), [("1x1", 2), ("3x1", 5)])
def test_more_ranks_than_cells_of_a_mesh(halocline, backend, plain, size, ranks):
    found = outcome(halocline, "voronoi", "--size", size, "--backend", backend, ranks=ranks)
    assert found == plain("voronoi", "--size", size)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    ("model", "problem", "ranks", "options"),
    [
        ("voronoi", "--precision f64", 1, ""),
        ("voronoi", "--precision f32", 1, ""),
        ("gmsh", "--precision f64", 1, ""),
        ("gmsh", "--precision f32", 1, ""),
        ("voronoi", "--size 150x120 --mesh jittered", 2, "--transport ipc"),
        ("gmsh", "--precision f32", 3, "--transport mpi --no-overlap"),
    ],
)
def test_mesh_on_cuda(halocline, plain, model, problem, ranks, options):
    words = f"{problem} --backend cuda {options}".split()
    assert outcome(halocline, model, *words, ranks=ranks) == plain(model, *problem.split())


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("model", MODELS)
def test_one_process_drives_a_mesh_on_several_cuda_gpus(halocline, plain, model):
    args = ("--precision", "f64")
    found = outcome(halocline, model, *args, "--backend", "cuda", "--split", 3, gpus=3)
    assert found == plain(model, *args)


def test_bench_on_a_mesh(halocline):
    args = (halocline.write("m.halo", MODELS["voronoi"]), "--backend", "cpu", "--threads", 1)
    table = halocline("bench", *args, "--steps", 2, "--repeats", 1, "--csv", ranks=2).stdout
    rows = csv.DictReader(io.StringIO(table))
    assert [(row["transport"], row["size"], row["same_bits"]) for row in rows] == [
        ("mpi", "391", "true"),
        ("ipc", "391", "true"),
    ]


def test_check_describes_a_mesh(halocline):
    plan = halocline("check", halocline.write("m.halo", MODELS["gmsh"]), "--backend", "cpu").stdout
    assert re.search(r"mesh +246 cells", plan)
    assert f"{8 * 6 + 28 * 5 + 4 * 5 + 206 * 4} sides" in plan
    assert re.search(r"groups +floor, middle, outside, layers, all\n", plan)
    assert "passed: changes, at faces" in plan
    assert "grid" not in plan
    assert [path.name for path in halocline.folder.iterdir()] == ["m.halo"]


def test_check_names_the_fields_that_each_pass_reads(halocline):
    plan = halocline("check", "taylor_green_voronoi", "--size", "3x3x3", "--backend", "cpu").stdout
    loops = re.findall(r"^repeat .*?^end ", plan, re.MULTILINE | re.DOTALL)
    assert len(loops) == 3
    for loop in loops:
        names = " ".join(re.findall(r"; reads ([^(;]*)", loop)).split()
        assert set(names) == {"phi", "r", "d"}
