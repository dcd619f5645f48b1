"""The command line: help, and one clear message for anything wrong."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

from conftest import ROOT

pytestmark = pytest.mark.usefixtures("quick_kernels")

WRONG = {
    "": "a command is needed",
    "rnu jacobi": "did you mean run?",
    "jacobi": "did you mean 'halocline run jacobi'?",
    "launch": "unknown command 'launch'; see",
    "--steps 5 run jacobi": "--steps must follow a command",
    "run": "needs a model",
    "run jacobi maxwell": "unexpected argument 'maxwell'",
    "info jacobi": "unexpected argument 'jacobi'",
    "run jacobi --size 64 64": "unexpected argument '64'",
    "run jacobi --setps 5": "did you mean --steps?",
    "run jacobi --prec=f32": "'--prec'; did you mean --precision?",
    "run jacobi -size 5x5": "did you mean --size?",
    "run jacobi --colour": "unknown option '--colour'; see 'halocline run --help'",
    "run jacobi --emit": "'halocline run' does not take --emit",
    "check jacobi --json": "'halocline check' does not take --json",
    "run jacobi --json=yes": "--json takes no value",
    "run jacobi --steps": "--steps needs a value",
    "run jacobi --output=": "--output needs a value",
    "run jacobi --output --json": "--output needs a value",
    "run jacobi --size 0x5": "at least 1 for each axis",
    "run jacobi --size 12x": "not '12x'",
    "run jacobi --size 4x4x4x4": "not '4x4x4x4'",
    "run jacobi --size 4.5x4": "not '4.5x4'",
    "run jacobi --size 1e99": "too large",
    "run jacobi --size 4294967300x4": "too large",
    "run jacobi --steps -1": "at least 0",
    "run jacobi --steps 0x10": "not '0x10'",
    "run jacobi --steps 10k": "not '10k'",
    "run jacobi --steps 1e999": "too large",
    "run jacobi --until nan": "--until needs a time",
    "run jacobi --until 0,5": "not '0,5'",
    "run jacobi --report 0": "at least 1",
    "run jacobi --every 0": "at least 1",
    "run jacobi --every 0.5": "give --every-time 0.5",
    "run jacobi --threads 0": "at least 1",
    "run jacobi --fuse -1": "at least 1",
    "run jacobi --split 2x0": "at least 1 for each axis",
    "run jacobi --precision double": "needs f32 or f64",
    "run jacobi --backend gpu": "needs auto, cpu or cuda, not 'gpu'\n",
    "run jacobi --backend cdua": "did you mean cuda?",
    "run jacobi --transport tcp": "needs auto, mpi, gpu-mpi, nccl, ipc or nvshmem, not 'tcp'\n",
    "check jacobi --transport ncll": "did you mean nccl?",
    "bench jacobi --transport gpu_mpi": "did you mean gpu-mpi?",
    "run jacobi --no-overlpa": "did you mean --no-overlap?",
    "bench": "needs a model",
    "bench jacobi --repeats 0": "at least 1",
    "bench jacobi --output out": "'halocline bench' does not take --output",
    "run jacobi --weak": "'halocline run' does not take --weak",
    "run jacobi --set tol": "needs NAME=VALUE",
    "run jacobi --set =1": "needs NAME=VALUE",
    "run jacobi --load a=": "needs FIELD=FILE",
    "run jacobi --load a=1.npy --load a=2.npy": "loaded twice",
    "run jacobi --size 8x8 --size 9x9": "given twice",
    "run jacobi --set tol=1 --set tol=2": "set twice",
    "run jacobi --steps 1 --set steps=2": "set twice",
    "run jacobi --steps 1 --until 2": "--steps and --until",
    "run jacobi --no-output --output out": "cannot be combined with --output",
    "run jacobi --no-output --every 5": "cannot be combined with --every",
    "run jacobi --overwrite": "needs --output",
    "run jacobi --sweep tol=1:2": "needs NAME=FIRST:STEP:LAST",
    "run jacobi --sweep tol=1:1:2 --set tol=1": "tol is both set and swept",
    "run jacobi --sweep steps=1:1:2 --until 2": "--steps and --until",
    "check jacobi --sweep tol=1:1:2": "does not take --sweep",
    "plot": "needs a run's folder",
    "plot a b": "unexpected argument 'b'",
    "plot a --json": "'halocline plot' does not take --json",
    "plot a --field u --field v": "given twice",
    "plot a --slice w": "as in z, z=0.25 or k=12",
    "plot a --slice k=0.5": "not 'k=0.5'",
    "plot a --range 1": "needs LOW:HIGH",
    "plot a --overwrite": "needs --output",
    "diff a": "needs two",
    "diff a b c": "unexpected argument 'c'",
    "diff a b --rtol -1": "a tolerance of at least 0",
    "models maxwel": "did you mean maxwell?",
    # The rest are for the library to find.
    "run jacobbi": "did you mean 'jacobi'?",
    "run absent.halo": "absent.halo",
    "run jacobi --set tool=1": "did you mean 'tol'?",
    "run jacobi --set tol=small": "small",
    "run jacobi --size 64": "must have 2 numbers",
    "run jacobi --size 8x8x8": "must have 2 numbers",
    "run jacobi --split 2x2x2": "split",
    "run jacobi --load a=absent.npy": "absent.npy",
    "check jacobi --set tool=1": "did you mean 'tol'?",
    "bench jacobi --set tool=1": "did you mean 'tol'?",
    "run jacobi --backend cpu --transport nccl": "nccl",
}


@pytest.mark.parametrize("words", WRONG)
def test_wrong_usage(halocline, words):
    process = halocline(*words.split(), status=2)
    assert process.stdout == ""
    assert re.fullmatch(r"halocline: .*\n", process.stderr)
    assert WRONG[words] in process.stderr
    assert not list(halocline.folder.iterdir())


@pytest.mark.any_mpi
@pytest.mark.parametrize(
    "words",
    [
        "run jacobi --size 0x5",
        "models maxwel",
        "run jacobi --set tool=1",
        "run jacobi --load a=absent.npy",
    ],
)
def test_wrong_usage_on_three_ranks(halocline, words):
    assert WRONG[words] in halocline.error(*words.split(), ranks=3)
    assert not list(halocline.folder.iterdir())


@pytest.mark.parametrize("size", ["30X17", "30,17", "3e1x17"])
def test_ways_to_write_a_size(halocline, size):
    result = halocline.run(f"--size={size}", "jacobi", "--steps", "1e1", "--no-output")
    assert (result["size"], result["steps"]) == ([30, 17], 10)


@pytest.mark.parametrize("word", ["param", "let"])
def test_a_size_that_would_contradict_the_models_own_nx(halocline, word):
    unused = f"{word} nx = 8; grid nx, 2; field u = 0\n"
    halocline("check", halocline.write("unused.halo", unused), "--size", "16x2")
    used = halocline.write("used.halo", unused + "u = i == nx - 1")
    halocline("check", used, "--size", "8x5")
    message = halocline.error("check", used, "--size", "16x2")
    assert "used.halo:2:10: this is the model's own 'nx', which is 8, but the size" in message


def test_model_named_like_an_option(halocline):
    halocline.write("-m.halo", "grid 4\nfield u = 1\n")
    halocline("check", "--", "-m.halo")


def test_load_from_paths_with_colons(halocline):
    model = halocline.write("m.halo", "grid 3\nfield u = 0\nfield v = 0\nfield w = 0\n")
    np.save(halocline.folder / "12:30.npy", [1.0, 2, 3])
    with h5py.File(halocline.folder / "12:45.h5", "w") as file:
        file["v"], file["at:noon/w"] = [4.0, 5, 6], [7.0, 8, 9]
    loads = ("--load=u=12:30.npy", "--load=v=12:45.h5", "--load=w=12:45.h5:at:noon/w")
    halocline("run", model, *loads, "--output", "out")
    arrays = halocline.snapshot("out")
    assert [arrays[name].tolist() for name in "uvw"] == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]


@pytest.mark.parametrize("command", ["", "run", "check", "bench", "plot", "diff", "info", "models"])
def test_help_fits_a_terminal_and_the_manual_covers_it(halocline, command):
    text = halocline(*command.split(), "--help").stdout
    assert text.startswith(f"Usage: halocline {command}")
    assert text == halocline("help", *command.split()).stdout
    assert text == halocline(*command.split(), "-h").stdout
    assert max(map(len, text.splitlines())) <= 80
    manual = (ROOT / "docs" / "command.md").read_text()
    for option in re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE):
        assert f"`{option}" in manual


@pytest.mark.parametrize("words", ["--help", "--version", "models"])
def test_simple_questions_do_not_start_mpi(halocline, words):
    assert halocline(words, env={"OMPI_MCA_pml": "none_such"}).stdout


def test_lone_process_needs_no_helper_programs(halocline):
    assert "jacobi" in halocline("check", "jacobi", env={"OMPI_MCA_plm_rsh_agent": "none"}).stdout


@pytest.mark.any_mpi
def test_only_one_rank_answers(halocline):
    assert re.fullmatch(r"halocline \d+\.\d+\.\d+\n", halocline("--version", ranks=2).stdout)
    info = halocline("info", ranks=2).stdout
    assert re.findall(r"^ranks +(.*)", info, re.MULTILINE) == ["2 on 1 node"]


def test_launcher_of_another_mpi(halocline):
    uses_open_mpi = "Open MPI" in halocline("info").stdout
    prefix = "PMI" if uses_open_mpi else "OMPI_COMM_WORLD"
    launched = {f"{prefix}_SIZE": "2", f"{prefix}_RANK": "0"}
    assert "own mpirun" in halocline.error("run", "jacobi", env=launched)
    assert halocline("run", "jacobi", env={**launched, f"{prefix}_RANK": "1"}).stderr == ""
    assert not list(halocline.folder.iterdir())


def test_models_lists_and_prints_the_bundled_files(halocline):
    texts = {path.stem: path.read_text() for path in (ROOT / "models").glob("*.halo")}
    listed = dict(line.split(maxsplit=1) for line in halocline("models").stdout.splitlines())
    assert listed.keys() == texts.keys()
    for name, text in texts.items():
        assert text.startswith(f"# {listed[name]}\n")
        assert halocline("models", name).stdout == text


def test_check_shows_the_plan_or_the_kernels_and_writes_nothing(halocline, backend):
    plan = halocline("check", "maxwell", "--backend", backend, "--size", "300x200").stdout
    assert "300" in plan
    assert "periodic" in plan
    source = halocline("check", "maxwell", "--backend", backend, "--emit").stdout
    assert "kernel(" in source
    assert ("__global__" in source) == (backend == "cuda")
    assert not list(halocline.folder.iterdir())


@pytest.mark.parametrize("words", ["models", "run jacobi --size 30x17 --no-output --json"])
def test_output_that_cannot_be_written_is_a_failure(halocline, words):
    with Path("/dev/full").open("w") as full:
        message = halocline.error(*words.split(), stdout=full, status=1)
    assert "cannot write to standard output: No space left" in message
