"""How the work is divided never shows in fields, monitors, probes or the step of a stop."""

import functools
import platform

import h5py
import numpy as np
import pytest

from conftest import QUICK_CC, Command

# Sizes and lengths that nothing divides.
PROBLEMS = {
    "jacobi": "jacobi --size 61x47 --set tol=2e-3 --set check=3",
    "diffusion": "diffusion --size 53x41 --steps 37 --set contrast=0.5 --set spread=0.2",
    "maxwell": "maxwell --size 67x45 --steps 211",
    "gray_scott": "gray_scott --size 59x43 --steps 37",
    "jacobi_every_step": "jacobi --size 61x47 --set tol=2e-3",
    "three_rows": "jacobi --size 9x3 --steps 11 --set inset=1",
    "thin_periodic": "maxwell --size 40x2 --steps 59",
    "ascan": "ascan --steps 211",
    "cavity": "cavity --size 23x19 --steps 37",
    "seismic": "seismic --size 203x191 --steps 211 --set pad=11",
    "maxwell3d": "maxwell3d --steps 59",
}

# The ranks, and the options.
DIVISIONS = {
    "default": (1, ""),
    "threads": (1, "--threads 3 --fuse 3"),
    "blocks": (1, "--split 3x2 --fuse 4"),
    "ranks": (3, ""),
    "blocks_on_ranks": (2, "--split 2x3 --fuse 2"),
}


def outcome(halocline, problem, *args, **options):
    result = halocline.run(
        *PROBLEMS[problem].split(), *args, "--report", 17, "--output", "out", **options
    )
    history = (halocline.folder / "out" / "monitors.csv").read_text()
    bits = {key: result[key] for key in ("steps", "time", "stopped", "monitors", "checksums")}
    if (halocline.folder / "out" / "probes.h5").exists():
        with h5py.File(halocline.folder / "out" / "probes.h5") as file:
            bits["probes"] = [file[name][...].tobytes() for name in file["positions"]]
    return result, {**bits, "history": history}


@pytest.fixture(scope="module")
def plain(tmp_path_factory, kernel_cache):
    """The outcome of a problem on one block and one CPU thread, a step at a time, unoptimised."""

    @functools.cache
    def plain(problem):
        halocline = Command(tmp_path_factory.mktemp(problem), kernel_cache)
        args = ("--backend", "cpu", "--threads", 1, "--fuse", 1)
        return outcome(halocline, problem, *args, env={"HALOCLINE_CC": QUICK_CC})[1]

    return plain


@pytest.mark.parametrize(
    "division",
    [
        pytest.param(name, marks=[pytest.mark.any_mpi] if name == "blocks_on_ranks" else [])
        for name in DIVISIONS
    ],
)
@pytest.mark.parametrize("problem", ["jacobi", "diffusion", "maxwell", "gray_scott"])
def test_division_of_work(halocline, backend, plain, problem, division):
    ranks, options = DIVISIONS[division]
    if backend == "cuda":
        options = options.replace("--threads 3", "")
    result, bits = outcome(halocline, problem, "--backend", backend, *options.split(), ranks=ranks)
    assert (result["backend"], result["ranks"]) == (backend, ranks)
    assert bits == plain(problem)


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        ("ascan", "--split 3x2 --fuse 2"),
        ("cavity", "--split 3x2"),
        ("seismic", "--split 2x3 --fuse 2"),
        ("maxwell3d", "--split 2x1x2 --fuse 1"),
    ],
)
def test_models_of_the_gallery(halocline, backend, plain, problem, options):
    _, bits = outcome(halocline, problem, "--backend", backend, *options.split(), ranks=2)
    assert bits == plain(problem)


@pytest.mark.parametrize("fuse", [1, 2, 5, 6])
def test_stop_within_a_fused_pass(halocline, backend, plain, fuse):
    result, bits = outcome(halocline, "jacobi_every_step", "--backend", backend, "--fuse", fuse)
    assert result["stopped"]
    assert result["fuse"] == fuse
    assert bits == plain("jacobi_every_step")


@pytest.mark.parametrize(
    ("problem", "ranks", "options"),
    [
        ("three_rows", 5, ""),
        ("three_rows", 3, "--split 1x3 --fuse 4"),
        ("thin_periodic", 4, ""),
        ("thin_periodic", 2, "--split 1x2 --fuse 3"),
    ],
)
@pytest.mark.usefixtures("quick_kernels")
def test_thin_grids(halocline, backend, plain, problem, ranks, options):
    _, bits = outcome(halocline, problem, "--backend", backend, *options.split(), ranks=ranks)
    assert bits == plain(problem)


def test_more_ranks_than_cells(halocline, backend):
    model = halocline.write(
        "ring.halo", "grid 3\nfield u = i^2\nboundary periodic\nstep { u = 0.3 * u[1] + u[-2] }\n"
    )
    args = (model, "--backend", backend, "--steps", 9, "--no-output")
    assert halocline.run(*args, ranks=5)["checksums"] == halocline.run(*args)["checksums"]


@pytest.mark.usefixtures("quick_kernels")
def test_checksums_tell_apart_values_and_places(halocline):
    model = halocline.write(
        "spot.halo", "grid 5, 4\nparam p = 7\nparam v = 1\nfield u = v * (i + nx * j == p)\n"
    )
    checksums = {
        halocline.run(model, "--set", change, "--no-output")["checksums"]["u"]
        for change in ("p=7", "p=8", "p=12", "v=1.0000000000000002")
    }
    assert len(checksums) == 4


@pytest.mark.parametrize(
    ("problem", "fuse", "on_cpu", "on_gpu"),
    [
        ("maxwell", 6, "rows=4,width=32,length=7", "driver=1,cells=4,rings=1,ahead=4,length=7"),
        ("diffusion", 5, "rows=3,length=11", "driver=1,cells=2,rings=1,ahead=1,rolled=1"),
        ("jacobi", 17, "rows=2", "driver=3,cells=2,rows=5,warps=8"),
    ],
)
def test_shapes_of_tiles(halocline, backend, plain, monkeypatch, problem, fuse, on_cpu, on_gpu):
    expected = plain(problem)
    monkeypatch.setenv("HALOCLINE_SHAPE", on_cpu if backend == "cpu" else on_gpu)
    assert outcome(halocline, problem, "--backend", backend, "--fuse", fuse)[1] == expected


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ("cels=4", "cannot hold 'cels=4'"),
        ("cells=4,rows", "cannot hold 'rows'"),
        ("cells=four", "cannot hold 'cells=four'"),
        ("warps=33", "warps must be from 1 to 32"),
        ("cells=3", "no kernel of jacobi can be as HALOCLINE_SHAPE says"),
    ],
)
def test_shapes_that_cannot_be(halocline, shape, message):
    args = ("check", "jacobi", "--backend", "cuda")
    assert message in halocline.error(*args, env={"HALOCLINE_SHAPE": shape})


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it is an x86 option")
def test_a_processor_with_narrower_vectors_than_were_planned_for(halocline, plain, monkeypatch):
    expected = plain("maxwell")
    compiler = halocline.folder / halocline.write("cc", '#!/bin/sh\nexec cc "$@" -mno-avx512f\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("HALOCLINE_CC", str(compiler))
    assert outcome(halocline, "maxwell", "--backend", "cpu", "--fuse", 2)[1] == expected


@pytest.mark.usefixtures("quick_kernels")
def test_a_mesh_pass_may_have_many_totals(halocline, backend):
    model = halocline.write(
        "sums.halo",
        'mesh "jittered" size 40, 40 over 1, 1\nfield u = i\n'
        "monitor sums = [sum(u + q) for q in 0..40]\n",
    )
    sums = halocline.run(model, "--backend", backend, "--no-output")["monitors"]["sums"]
    assert sums == [1599 * 800 + 1600 * q for q in range(40)]


def test_no_index_is_taken_from_what_another_kernel_left(halocline, backend, monkeypatch):
    np.save(halocline.folder / "table.npy", np.arange(6.0).reshape(3, 2))
    model = halocline.write(
        "lookups.halo",
        """grid 64, 64; boundary periodic
        field c = i % 3; field u = j % 2; field big = 1e15 * (1 + i)
        step {
          let q = big * 1.5
          big = (q[X] + q[-X]) / 3
          u = (read("table.npy")(c[X])(u[Y]) + read("table.npy")(j % 3)(u)) % 2
          c = (c + u) % 3
        }""",
    )
    args = (model, "--backend", backend, "--steps", 23, "--report", 7, "--no-output")
    expected = halocline.run(*args, "--fuse", 1)["checksums"]
    monkeypatch.setenv("HALOCLINE_SHAPE", "rows=4,length=7" if backend == "cpu" else "rings=1")
    assert halocline.run(*args, "--fuse", 5)["checksums"] == expected
