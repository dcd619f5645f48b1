"""`--sweep`: each value's run is the one that `--set` would give."""

import json
import signal

import h5py
import numpy as np
import pytest

from folder_support import snapshot_name

pytestmark = pytest.mark.usefixtures("quick_kernels")

MODEL = """
grid 150, 90
param spot = 20
param width = 3
param reach = 1
param steps = 24
field u = read("start.npy")(j, i) * spot
field c = 1 / (4 + spot)
field psi = 0
scalar sum_of_t = spot
boundary: u neumann(0)
dt = 1 / spot
require spot != 13
step {
  probe trace = u at (spot + 2.3, 40)
  psi = if x < width then 0.5 * psi + u else 0
  u += c * (u[reach, 0] + u[-X] + u[Y] + u[-Y] - 4 * u) - (if x < width then psi / 8 else 0)
  source u at ((spot, 40.2), (spot + 1, 40)) += (sin(t), spot)
  source u at (150 - spot, 7) += 1 / (spot - 12)
  sum_of_t += t
}
monitor level = mean(u) + sum_of_t
"""


@pytest.fixture
def model(halocline):
    np.save(halocline.folder / "start.npy", np.random.default_rng(3).random((90, 150)))
    return halocline.write("model.halo", MODEL)


def lines_of(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def files_of(folder):
    with h5py.File(folder / "probes.h5") as file:
        probes = file["trace"][...].tobytes(), file["positions/trace"][...].tobytes()
    snapshot = max(folder.glob("step-*.vtkhdf")).read_bytes()
    return probes, snapshot, (folder / "monitors.csv").read_bytes()


@pytest.mark.parametrize(
    ("ranks", "name", "values"),
    [
        (1, "spot", (20, 60, 100)),
        (2, "width", (3, 6, 9)),
        (1, "reach", (0, 1, 2)),
        (1, "steps", (0, 3, 6)),
    ],
)
def test_each_run_has_the_files_of_a_run_by_itself(halocline, model, backend, ranks, name, values):
    args = (model, "--backend", backend, "--fuse", 3)
    words = f"--sweep {name}={values[0]}:{values[1] - values[0]}:{values[2]} --output all --json"
    lines = lines_of(halocline("run", *args, *words.split(), ranks=ranks))
    assert [line["sweep"] for line in lines] == [{name: value} for value in values]
    alone = halocline.run(*args, "--set", f"{name}={values[2]}", "--output", "one")
    assert (lines[2]["checksums"], lines[2]["monitors"]) == (alone["checksums"], alone["monitors"])
    member = halocline.folder / "all" / f"{name}={values[2]}"
    assert files_of(member) == files_of(halocline.folder / "one")
    if name in ("spot", "width"):
        assert [line["compile_seconds"] for line in lines[1:]] == [0, 0]

    index = np.genfromtxt(member.parent / "sweep.csv", delimiter=",", names=True, dtype=None)
    assert index["folder"].tolist() == [f"{name}={value}" for value in values]
    assert index["level"].tolist() == [line["monitors"]["level"] for line in lines]
    assert (member.parent / "summary.png").exists() == bool(alone["files"]["picture"])


def test_values_that_fail_do_not_stop_the_others(halocline, model):
    words = "--sweep spot=11:1:14 --output all --json --fuse 3"
    process = halocline("run", model, *words.split(), status=1)
    lines = lines_of(process)
    assert ["error" in line for line in lines] == [False, True, True, False]
    assert "2 of 4 values failed, first spot = 12: field 'u' is" in process.stderr
    assert "this requirement does not hold" in lines[2]["error"]
    assert len((halocline.folder / "all/sweep.csv").read_text().splitlines()) == 3


def test_an_interrupted_sweep_goes_on(halocline, model):
    args = ("run", model, "--sweep", "spot=20:1:25", "--steps", 600, "--fuse", 3, "--json")
    process = halocline.start(*args, "--output", "cut")
    assert json.loads(process.stdout.readline())["sweep"] == {"spot": 20}
    process.send_signal(signal.SIGTERM)
    halocline.finish(process)
    assert "is not empty" in halocline.error(*args, "--output", "cut")
    message = halocline.error(*args, "--output", "cut", "--resume", "--set", "width=4")
    assert "only with the options that it had: --sweep spot=... --set steps=600" in message
    for damaged in (halocline.folder / "cut/spot=21").glob("step-*"):
        damaged.write_bytes(b"")

    resumed = lines_of(halocline(*args, "--output", "cut", "--resume"))
    whole = lines_of(halocline(*args, "--output", "whole"))
    assert resumed[0]["first_step"] == 600
    assert [line["checksums"] for line in resumed] == [line["checksums"] for line in whole]
    indices = [(halocline.folder / name / "sweep.csv").read_text() for name in ("cut", "whole")]
    assert indices[0] == indices[1]


@pytest.mark.parametrize(
    ("names", "swept", "heading"),
    [
        (
            "monitor folder = max(u); monitor until = t",
            "until",
            "sweep.folder,sweep.until,folder,until",
        ),
        (
            "param folder = 1; param steps = 2; monitor m = max(u)",
            "folder",
            "sweep.folder,folder,m",
        ),
    ],
)
def test_no_column_is_named_twice(halocline, names, swept, heading):
    model = halocline.write("names.halo", f"grid 8; field u = 0; step {{ u += 1 }}\n{names}")
    halocline("run", model, "--sweep", f"{swept}=1:1:2", "--output", "out")
    assert (halocline.folder / "out" / "sweep.csv").read_text().splitlines()[0] == heading


def test_a_wrong_name_leaves_nothing(halocline, model):
    message = halocline.error("run", model, "--sweep", "spott=1:1:3")
    assert "did you mean 'spot'" in message
    assert not (halocline.folder / "runs").exists()


LINE = """\
grid 4
param a = 1
param b = 1
field u = a
step { u += b }
monitor top = max(u)
"""


@pytest.fixture
def sweep(halocline):
    line = halocline.write("line.halo", LINE)

    def run(values, *args, length=("--until", 2), **options):
        words = ("--sweep", f"a={values}", "--output", "all", "--json", *length, *args)
        return halocline("run", line, *words, **options)

    return run


@pytest.mark.parametrize("old", [("--set", "b=5"), ("--precision", "f32")])
def test_a_run_of_an_earlier_sweep_is_not_taken_for_its_own(sweep, old):
    sweep("1:1:2", *old)
    sweep("1:1:1", "--overwrite")
    ours, stale = lines_of(sweep("1:1:2", "--resume", status=1))
    assert ours["monitors"] == {"top": 3}
    assert "all/a=2 had other options" in stale["error"]


def test_overwrite_removes_all_old_runs_or_none(halocline, sweep):
    sweep("1:1:2")
    old = halocline.folder / "all/a=2" / snapshot_name(2)
    assert "nothing would end" in sweep("1:1:2", "--overwrite", length=(), status=2).stderr
    assert "would remove" in sweep("1:1:2", "--overwrite", "--load", f"u={old}", status=2).stderr
    assert len([*halocline.folder.glob("all/*/*.vtkhdf"), *halocline.folder.glob("all/*.csv")]) == 3
    halocline.write("line.halo", LINE + "require a == 1\n")
    sweep("1:1:2", "--overwrite", status=1)
    assert not old.exists()


def test_more_values_join_the_index_if_the_model_is_the_same(halocline, sweep):
    sweep("1:1:2")
    sweep("2:1:3", "--resume", ranks=2)
    halocline.write("line.halo", LINE.replace("+=", "-="))
    assert "the model or a file that it reads" in sweep("4:1:5", "--resume", status=2).stderr
    rows = (halocline.folder / "all/sweep.csv").read_text().split()
    assert rows == ["folder,a,top", "a=1,1,3", "a=2,2,4", "a=3,3,5"]


def test_a_sweep_and_a_single_run_do_not_resume_each_other(halocline, sweep):
    sweep("1:1:1")
    single = ("run", "line.halo", "--steps", 2, "--output", "all")
    assert "holds a sweep" in halocline.error(*single, "--resume")
    halocline(*single, "--overwrite")
    assert "holds a single run" in sweep("2:1:2", "--resume", status=2).stderr
