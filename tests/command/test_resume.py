"""Runs that go on from a snapshot: what they take from it, and what they refuse."""

import json
import shutil

import h5py
import numpy as np
import pytest

from folder_support import (
    DRUM,
    KEPT,
    ONE_CORE,
    assert_same_results,
    contents,
    seal,
    snapshot_name,
    sparingly_on,
)
from mesh_support import POINTS

pytestmark = pytest.mark.usefixtures("quick_kernels")

COUNT = """\
grid 6, 4
param rate = 1
param goal = 1000
param frozen = 0
param steps = 10
dt = 0.1
field u = i
field base = 100 * rate
field copy = rate * u
step {
  if not frozen { u += rate }
  monitor top = max(u)
}
stop when top >= goal
"""


@pytest.fixture
def drum(halocline):
    return halocline.write("drum.halo", DRUM)


@pytest.fixture
def count(halocline):
    return halocline.write("count.halo", COUNT)


def resume(halocline, model, *args, **options):
    return halocline.run(model, "--output", "out", "--resume", *args, **options)


def refusal(halocline, model, *args):
    """Why the run in `out` cannot go on. The folder must be left as it was."""
    before = contents(halocline.folder / "out")
    message = halocline.error("run", model, "--output", "out", "--resume", *args)
    assert contents(halocline.folder / "out") == before
    return message


@pytest.mark.any_mpi
def test_four_ranks_save_and_three_go_on(halocline, tmp_path, drum, backend):
    args = ("--report", 4, "--every-time", 1.5)
    whole = halocline.run(drum, *args, "--until", 6, "--output", "whole", *ONE_CORE)
    halocline.run(drum, *args, "--steps", 13, "--output", "out", *ONE_CORE, ranks=4)
    rest = resume(halocline, drum, "--until", 6, *sparingly_on(backend), ranks=3)
    for key in ("steps", "time", "dt", "monitors", "checksums"):
        assert rest[key] == whole[key]
    assert_same_results(tmp_path / "out", tmp_path / "whole")
    assert (rest["first_step"], rest["resumed_from"]) == (13, f"out/{snapshot_name(13)}")
    updates = rest["cell_updates_per_second"] * rest["seconds"]
    assert updates == pytest.approx(24 * 18 * (rest["steps"] - 13))
    series = json.loads((tmp_path / "out/run.vtkhdf.series").read_text())["files"]
    assert [entry["name"] for entry in series] == sorted(
        path.name for path in tmp_path.glob("out/*.vtkhdf")
    )


def test_a_mesh_goes_on_with_the_same_bits_and_no_other(halocline, tmp_path, backend):
    model = shutil.copy(KEPT / "mesh.halo", tmp_path)
    mesh = ("--mesh", "random", "--size", "9x8", "--set", "seed=5", "--set", "dt=1e-5")
    halocline.run(model, *mesh, "--steps", 9, "--output", "whole", *ONE_CORE)
    halocline.run(model, *mesh, "--steps", 4, "--output", "out", *ONE_CORE)
    assert "seed 5" in refusal(halocline, model, "--set", "seed=6", *ONE_CORE)
    resume(halocline, model, "--steps", 9, *sparingly_on(backend), ranks=2)
    assert_same_results(tmp_path / "out", tmp_path / "whole")


@pytest.mark.parametrize(
    ("name", "checksums"),
    [
        (
            "grid",
            {
                "u": "12686c859ffcc118",
                "v": "9926a92078717db1",
                "u0": "e1c2f27f1bcbaf66",
                "weight": "75b085f95b707808",
            },
        ),
        ("mesh", {"u": "13904e3888d2b24f", "flux": "a46e4a7bccb0b246"}),
    ],
)
def test_snapshots_of_format_version_1_go_on(halocline, tmp_path, backend, name, checksums):
    shutil.copytree(KEPT / name, tmp_path / "out")
    report = resume(halocline, KEPT / f"{name}.halo", "--steps", 12, "--backend", backend)
    assert report["first_step"] == 5
    assert report["checksums"] == checksums


def test_a_newer_format_is_refused_by_name(halocline, tmp_path):
    shutil.copytree(KEPT / "grid", tmp_path / "out")
    with h5py.File(tmp_path / "out" / snapshot_name(5), "r+") as file:
        file.attrs["format_version"] = 2
    assert "format version 2" in refusal(halocline, KEPT / "grid.halo")


@pytest.mark.parametrize(
    ("name", "reason"), [("u", "another file"), ("checkpoint/model", "has changed")]
)
def test_a_snapshot_does_not_lead_to_other_files(halocline, tmp_path, name, reason):
    shutil.copytree(KEPT / "grid", tmp_path / "out")
    path = tmp_path / "out" / snapshot_name(5)
    other = shutil.copy(path, tmp_path / "other.h5")
    with h5py.File(path, "r+") as file:
        del file[name]
        file[name] = h5py.ExternalLink(other, name)
    seal(path)
    assert reason in refusal(halocline, KEPT / "grid.halo")


def test_one_command_starts_goes_on_and_finds_nothing_to_do(halocline, tmp_path, count):
    assert "starts from step 0" in halocline("run", count, "--resume", "--steps", 3).stderr
    halocline("run", count, "--steps", 4)
    assert halocline.run(count, "--resume", "--until", 1)["files"]["folder"] == "runs/count-002"
    folder = tmp_path / "runs/count-002"
    finished = contents(folder)
    assert halocline.run(count, "--resume")["steps"] == 10
    assert contents(folder) == finished

    (tmp_path / "out").mkdir()
    halocline.write("out/job.log", "mine")
    assert resume(halocline, count)["resumed_from"] is None
    (tmp_path / "out" / snapshot_name(10)).unlink()
    assert "no snapshot to resume" in refusal(halocline, count)


def test_what_the_step_leaves_alone_follows_the_parameters(halocline, tmp_path, count):
    halocline("run", count, "--output", "out", "--set", "rate=2", "--size", "3x2", "--every", 7)
    report = resume(halocline, count, "--set", "rate=5", "--set", "dt=0.5", "--steps", 15)
    assert report["time"] == 1 + 5 * 0.5
    start = np.tile(np.arange(3.0), (2, 1))
    arrays = halocline.snapshot("out")
    np.testing.assert_array_equal(arrays["u"], start + 10 * 2 + 5 * 5)
    np.testing.assert_array_equal(arrays["base"], 500)
    np.testing.assert_array_equal(arrays["copy"], 2 * start)
    with h5py.File(tmp_path / "out" / snapshot_name(14)) as file:
        assert "from step 10: rate = 5, was 2\n" in file["checkpoint/changes"].asstr()[()]

    resume(halocline, count, "--set", "frozen=1", "--steps", 16)
    np.testing.assert_array_equal(halocline.snapshot("out")["u"], arrays["u"])


def test_settings_that_no_step_would_have_are_refused(halocline, count):
    resume(halocline, count)
    assert "has ended, at step 10" in refusal(halocline, count, "--set", "rate=2")


def test_a_picture_alone_counts_as_results(halocline, tmp_path, count):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/summary.png").write_text("all that was kept")
    assert "holds summary.png" in refusal(halocline, count)


def test_a_stop_that_was_met_holds_until_it_is_moved(halocline, count):
    first = halocline.run(count, "--output", "out", "--set", "goal=8")
    again = resume(halocline, count)
    assert (again["steps"], again["stopped"], again["monitors"]) == (3, True, first["monitors"])
    assert resume(halocline, count, "--set", "goal=11")["steps"] == 6


def test_top_level_work_for_the_state_is_not_repeated(halocline):
    model = """\
grid 4
param rounds = 10
fn climb(goal) {
  scalar s = 0
  repeat until s >= goal max rounds { s += 1 }
  return s
}
field u = climb(5)
field fixed = climb(2)
require max(u) < rounds
step { u += fixed }
"""
    model = halocline.write("m.halo", model)
    halocline("run", model, "--output", "out", "--steps", 1)
    resume(halocline, model, "--steps", 2, "--set", "rounds=3")
    np.testing.assert_array_equal(halocline.snapshot("out")["u"], 9)


def test_what_was_loaded_comes_from_the_snapshot(halocline, tmp_path, count):
    np.save(tmp_path / "base.npy", np.full((4, 6), 7.0))
    halocline("run", count, "--output", "out", "--load", "base=base.npy")
    (tmp_path / "base.npy").unlink()
    assert "--load" in refusal(halocline, count, "--load", "base=other.npy")
    resume(halocline, count, "--steps", 11, "--load", "base=base.npy")
    resume(halocline, count, "--steps", 12)
    np.testing.assert_array_equal(halocline.snapshot("out")["base"], 7)


def test_the_same_command_goes_on_once_a_loaded_dataset_is_gone(halocline, tmp_path, count):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file["start"] = np.full((4, 6), 50.0)
    resume(halocline, count, "--load", "u=in.h5:start")
    (tmp_path / "in.h5").unlink()
    assert "from in.h5:other" in refusal(halocline, count, "--load", "u=in.h5:other")
    report = resume(halocline, count, "--load", "u=in.h5:start", "--steps", 12)
    assert report["monitors"] == {"top": 62}


def test_another_model_size_or_precision_is_refused(halocline, count):
    halocline.write("mine.halo", "fn twice(a) = 2 * a\n")
    model = halocline.write("m.halo", "use mine\n" + COUNT)
    halocline("run", model, "--output", "out")
    assert "was: 6x4\n  now: 4x6" in refusal(halocline, model, "--size", "4x6")
    assert "was: f64\n  now: f32" in refusal(halocline, model, "--precision", "f32")
    halocline.write("mine.halo", "fn twice(a) = 3 * a\n")
    assert "library 'mine' has changed" in refusal(halocline, model)
    halocline.write(model, "use mine\n" + COUNT.replace("u = i", "u = j"))
    assert "line 8\n  was: field u = i\n  now: field u = j" in refusal(halocline, model)


def test_a_grid_cannot_be_stretched_under_its_fields(halocline):
    model = halocline.write(
        "m.halo", "param wide = 3\n" + COUNT.replace("6, 4", "6, 4 over wide, 4")
    )
    resume(halocline, model)
    message = refusal(halocline, model, "--set", "wide=6", "--steps", 20)
    assert "was: x from 0 by 0.5, y from 0 by 1\n  now: x from 0 by 1," in message


def test_an_input_may_be_exchanged_but_not_changed(halocline, tmp_path):
    model = 'grid 3\nparam file = "a.npy"\nfield c = read(file)(i)\nfield u = 0\nstep { u += c }\n'
    model = halocline.write("m.halo", model)
    for name, value in (("a", 1.0), ("b", 10.0), ("c", 100.0)):
        np.save(tmp_path / name, np.full(3, value))
    halocline("run", model, "--output", "out", "--steps", 1)
    np.save(tmp_path / "a", np.zeros(3))
    assert "a.npy has other contents" in refusal(halocline, model)
    resume(halocline, model, "--steps", 2, "--set", "file=b.npy")
    resume(halocline, model, "--steps", 3)
    np.testing.assert_array_equal(halocline.snapshot("out")["u"], 21)

    # Only the snapshot names this file, so it is not even parsed unless it is as it was.
    halocline.write("b.npy", "private")
    message = refusal(halocline, model)
    assert "--set file=b.npy" in message
    assert "private" not in message


def test_a_changed_file_of_points_is_refused(halocline, tmp_path):
    model = halocline.write("m.halo", 'mesh "p.txt" over 1, 1, 1\nboundary periodic\nfield u = 0\n')
    lines = POINTS.read_text().splitlines(keepends=True)[:40]
    halocline.write("p.txt", "".join(lines))
    halocline("run", model, "--output", "out")
    halocline.write("p.txt", "".join(reversed(lines)))
    assert "the mesh has changed" in refusal(halocline, model)


def test_rows_past_a_faulty_one_are_not_lost(halocline, tmp_path, count):
    resume(halocline, count, "--report", 2)
    monitors = tmp_path / "out/monitors.csv"
    edited = monitors.read_text().replace("\n4,", "\n# a note\n4,")
    monitors.write_text(edited)
    resume(halocline, count, "--steps", 12)
    assert (tmp_path / "out/monitors.csv.old").read_text() == edited


def test_files_that_cannot_be_carried_on_are_set_aside(halocline, tmp_path, drum):
    halocline("run", drum, "--output", "out", "--steps", 5, *ONE_CORE)
    for name in ("monitors.csv", "probes.h5"):
        halocline.write(f"out/{name}", "mine")
    stderr = halocline("run", drum, "--output", "out", "--resume", "--steps", 8, *ONE_CORE).stderr
    for name in ("monitors.csv", "probes.h5"):
        assert f"now {name}.old" in stderr
        assert (tmp_path / f"out/{name}.old").read_text() == "mine"
    with h5py.File(tmp_path / "out/probes.h5") as file:
        assert (file.attrs["first_step"], len(file["line"])) == (5, 3)


@pytest.mark.parametrize(
    ("interval", "steps"), [(0.3, [0, 3, 6, 9, 10]), (0.25, [0, 3, 5, 8, 10]), (1e-300, range(11))]
)
def test_snapshots_by_time(halocline, tmp_path, count, interval, steps):
    halocline("run", count, "--output", "out", "--every-time", interval)
    saved = sorted(path.name for path in tmp_path.glob("out/*.vtkhdf"))
    assert saved == [snapshot_name(step) for step in steps]
