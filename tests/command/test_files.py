"""What a run writes, as other programs read it, and what it leaves when it cannot write."""

import json
import os
import resource
import signal
import struct
import subprocess
import xml.etree.ElementTree as ET

import h5py
import numpy as np
import pytest

from folder_support import await_file, checksum, contents, snapshot_name

pytestmark = pytest.mark.usefixtures("quick_kernels")

# After n steps, u is i + 1000 j + n.
COUNTER = """\
grid 101, 103 over 50.5, 25.75 from -3, 2
param steps = 10
param report = 4
param label = "a <b> & c"
dt = 0.1
field u = i + 1000 * j
let half = u / 2
output half
monitor top = max(u)
step {
  monitor third = min(u) / 3
  u += 1
}
"""
START = np.arange(101.0) + 1000 * np.arange(103.0)[:, np.newaxis]
LINE = "grid 9 over 4.5 from 1\nprecision f32\nparam steps = 3\nfield u = i\nstep {\n  u += 1\n}\n"
ENDLESS = COUNTER.replace("param steps = 10", "stop when top < 0")
TEXT_FILES = {"monitors.csv", "run.vtkhdf.series", "run.xmf"}


@pytest.fixture
def counter(halocline):
    return halocline.write("counter.halo", COUNTER)


def names(folder):
    return {path.name for path in folder.iterdir()}


def listing(folder):
    """The names in a folder, apart from the picture, which only some builds draw."""
    return names(folder) - {"summary.png"}


def indexed(folder):
    """The snapshots that the series lists, with their times. The XDMF file must agree."""
    entries = json.loads((folder / "run.vtkhdf.series").read_text())["files"]
    times = [float(time.get("Value")) for time in ET.parse(folder / "run.xmf").iter("Time")]
    assert times == [entry["time"] for entry in entries]
    return {entry["name"]: entry["time"] for entry in entries}


def test_h5py_reads_a_snapshot(halocline, tmp_path, counter):
    halocline("run", counter, "--set", "report=5")
    folder = tmp_path / "runs/counter-001"
    assert listing(folder) == {snapshot_name(10), *TEXT_FILES}
    with h5py.File(folder / snapshot_name(10)) as file:
        np.testing.assert_array_equal(file["u"], START + 10, strict=True)
        np.testing.assert_array_equal(file["half"], (START + 10) / 2, strict=True)
        assert dict(file.attrs) == {"format_version": 1, "step": 10, "time": 1.0, "dt": 0.1}
        assert file["checkpoint/name"].asstr()[()] == "counter"
        assert file["checkpoint/model"].asstr()[()] == COUNTER
        assert file["checkpoint/params/report"][()] == 5
        assert file["checkpoint/params/label"].asstr()[()] == "a <b> & c"


@pytest.mark.parametrize("reader", ["vtkHDFReader", "vtkXdmfReader"])
@pytest.mark.parametrize(
    ("model", "bounds", "last"),
    [(COUNTER, (-3, 47.5, 2, 27.75), START + 3), (LINE, (1, 5.5), np.arange(3, 12, dtype="f4"))],
    ids=["2D", "1D"],
)
def test_vtk_reads_the_run(halocline, tmp_path, reader, model, bounds, last):
    vtk = pytest.importorskip("vtk")
    to_numpy = pytest.importorskip("vtk.util.numpy_support").vtk_to_numpy
    halocline(
        "run", halocline.write("m.halo", model), "--steps", 3, "--every", 2, "--output", "out"
    )
    times = tuple(indexed(tmp_path / "out").values())
    source = getattr(vtk, reader)()
    if reader == "vtkHDFReader":
        source.SetFileName(str(tmp_path / "out" / snapshot_name(3)))
        source.Update()
    else:
        source.SetFileName(str(tmp_path / "out/run.xmf"))
        source.UpdateTimeStep(times[-1])
        key = vtk.vtkStreamingDemandDrivenPipeline.TIME_STEPS()
        assert source.GetOutputInformation(0).Get(key) == times
    image = source.GetOutputDataObject(0)
    assert image.GetBounds()[: len(bounds)] == bounds
    assert image.GetNumberOfCells() == last.size
    values = to_numpy(image.GetCellData().GetArray("u"))
    np.testing.assert_array_equal(values, last.ravel(), strict=True)


def test_snapshots_and_reports_keep_their_own_intervals(halocline, tmp_path, counter):
    halocline("run", counter, "--every", 3, "--output", "out")
    saved = {snapshot_name(step): step * 0.1 for step in (0, 3, 6, 9, 10)}
    assert indexed(tmp_path / "out") == saved
    assert listing(tmp_path / "out") == {*saved, *TEXT_FILES}
    with h5py.File(tmp_path / "out" / snapshot_name(6)) as file:
        np.testing.assert_array_equal(file["u"], START + 6)

    rows = halocline.monitors("out")
    steps = np.array([0, 4, 8, 10])
    np.testing.assert_array_equal(rows["step"], steps)
    np.testing.assert_array_equal(rows["time"], steps * 0.1)
    np.testing.assert_array_equal(rows["top"], START.max() + steps)
    np.testing.assert_array_equal(rows["third"], [np.nan, *(steps[1:] - 1) / 3])


def test_a_stop_ends_the_run_with_a_row_and_a_snapshot(halocline, tmp_path):
    model = "grid 4\nfield u = 0\nstep {\n  u += 1\n  monitor m = max(u)\n}\nstop when m >= 7\n"
    halocline("run", halocline.write("m.halo", model), "--report", 5, "--output", "out")
    assert (tmp_path / "out/monitors.csv").read_text() == "step,time,m\n5,5,5\n7,7,7\n"
    assert indexed(tmp_path / "out") == {snapshot_name(7): 7}


def test_a_model_without_a_step_writes_step_zero(halocline, tmp_path):
    model = halocline.write("m.halo", "grid 4\nfield u = i\nmonitor m = sum(u)\n")
    halocline("run", model, "--output", "out")
    assert (tmp_path / "out/monitors.csv").read_text() == "step,time,m\n0,0,6\n"
    assert indexed(tmp_path / "out") == {snapshot_name(0): 0}


def test_a_run_that_could_not_finish_creates_nothing(halocline, tmp_path):
    model = halocline.write("m.halo", LINE.replace("param steps = 3", ""))
    assert "nothing would end this run" in halocline.error("run", model)
    assert names(tmp_path) == {"m.halo"}


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("grid 4; field VTKHDF = 0", "keep the name 'VTKHDF'"),
        ("grid 4; field u = 0; let checkpoint = u; output checkpoint", "the name 'checkpoint'"),
        ('mesh "lattice" size 2, 2 over 1, 1; field mesh = 0', "keep the name 'mesh'"),
        ("grid 4; field u = 0; monitor time = t", "column 'time'"),
        ("grid 4; field u = 0; param steps = 1; step { probe positions = t }", "name 'positions'"),
    ],
)
def test_the_files_keep_their_own_names(halocline, tmp_path, command, model, reason):
    assert reason in halocline.error(command, halocline.write("m.halo", model))
    assert names(tmp_path) == {"m.halo"}


def test_a_grid_may_have_a_field_named_mesh(halocline):
    halocline("run", halocline.write("m.halo", "grid 2; field mesh = i"), "--output", "out")
    assert halocline.snapshot("out")["mesh"].tolist() == [0, 1]


@pytest.mark.parametrize(("ranks", "split"), [(6, []), (7, []), (3, ["--split", "5x2"])])
def test_the_files_are_the_same_on_any_ranks(halocline, tmp_path, counter, ranks, split):
    one = halocline.run(counter, "--output", "one")
    many = halocline.run(counter, "--output", "at 12:30", *split, ranks=ranks)
    assert many["checksums"] == one["checksums"]
    assert listing(tmp_path / "at 12:30") == listing(tmp_path / "one")
    for name in listing(tmp_path / "one"):
        assert (tmp_path / "at 12:30" / name).read_bytes() == (tmp_path / "one" / name).read_bytes()


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_the_checksum_is_as_documented(halocline, counter, precision):
    report = halocline.run(counter, "--output", "out", "--precision", precision, "--split", "2x3")
    u = halocline.snapshot("out")["u"].ravel()
    assert int(report["checksums"]["u"], 16) == checksum(u)


@pytest.mark.parametrize(
    "model",
    [
        COUNTER,
        LINE,
        "grid 1, 1\nfield u = 0\n",
        "grid 3000, 2\nfield u = 1e308 * sin(i)\n",
        "grid 5, 4\nfield u = i\nlet q = 1 / u\noutput q\n"
        + "".join(f"monitor m{n} = 1e-300 * {n}\n" for n in range(12)),
    ],
    ids=["2D", "1D", "one cell", "thin and huge", "infinite, with many monitors"],
)
def test_a_picture_is_drawn(halocline, tmp_path, counter, model):
    halocline("run", counter, "--output", "plain")
    if not (tmp_path / "plain/summary.png").exists():
        pytest.skip("built without cairo")
    halocline("run", halocline.write("m.halo", model), "--output", "out")
    png = (tmp_path / "out/summary.png").read_bytes()
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (1920, 1080)


def test_runs_started_together_get_a_folder_each(halocline, tmp_path, counter):
    (tmp_path / "runs/counter-002").mkdir(parents=True)
    for process in [halocline.start("run", counter) for _ in range(3)]:
        halocline.finish(process)
    written = sorted(path.parent.name for path in tmp_path.glob("runs/*/*.vtkhdf"))
    assert written == ["counter-001", "counter-003", "counter-004"]


def test_no_output_writes_nothing(halocline, tmp_path, counter):
    halocline("run", counter, "--no-output")
    assert "--every" in halocline.error("run", counter, "--no-output", "--every", 2)
    assert names(tmp_path) == {counter}


def test_overwrite_replaces_our_files_and_no_others(halocline, tmp_path, counter):
    folder = tmp_path / "deep/out"
    halocline("run", counter, "--every", 2, "--output", "deep/out/")
    theirs = {"notes.txt", "step-1.vtkhdf", "monitors.csv.bak", "run.xmf.partial", ".hidden"}
    for name in (*theirs, snapshot_name(12) + ".4242.partial"):
        (folder / name).write_text("mine")
    before = contents(folder)

    assert "--overwrite" in halocline.error("run", counter, "--output", folder, ranks=2)
    endless = halocline.write("endless.halo", LINE.replace("param steps = 3", ""))
    halocline.error("run", endless, "--output", folder, "--overwrite")
    too_many = ("--steps", 10**12, "--every", 1, "--output", folder, "--overwrite")
    assert "not enough disk space" in halocline.error("run", counter, *too_many, status=1)
    assert contents(folder) == before

    halocline("run", counter, "--steps", 3, "--output", folder, "--overwrite")
    assert listing(folder) == {snapshot_name(3), *TEXT_FILES, *theirs}
    assert all((folder / name).read_text() == "mine" for name in theirs)


@pytest.mark.parametrize("ranks", [1, 3])
def test_overwrite_spares_the_snapshot_that_is_loaded(halocline, tmp_path, counter, ranks):
    halocline("run", counter, "--output", "out")
    (tmp_path / "latest").symlink_to(tmp_path / "out" / snapshot_name(10))
    before = contents(tmp_path / "out")
    args = ("run", counter, "--load", "u=latest", "--output", "out", "--overwrite")
    assert "would remove latest" in halocline.error(*args, ranks=ranks)
    assert contents(tmp_path / "out") == before


def test_overwrite_does_not_write_through_a_link(halocline, tmp_path, counter):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/monitors.csv").symlink_to(tmp_path / counter)
    halocline("run", counter, "--output", "out", "--overwrite")
    assert (tmp_path / counter).read_text() == COUNTER


def test_a_folder_in_use_is_not_overwritten(halocline, tmp_path, counter):
    endless = halocline.write("endless.halo", ENDLESS)
    with halocline.start("run", endless, "--output", "out", "--report", 10**6) as first:
        try:
            await_file(first, tmp_path / "out/monitors.csv")
            message = halocline.error("run", counter, "--output", "out", "--overwrite")
        finally:
            first.send_signal(signal.SIGKILL)
    assert "another run is writing" in message


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_folder_that_cannot_be_made_stops_the_run(halocline, ranks):
    model = halocline.write("endless.halo", ENDLESS)
    message = halocline.error("run", model, "--output", f"{model}/out", status=1, ranks=ranks)
    assert "Not a directory" in message
    assert "is a file" in halocline.error("run", model, "--output", model, "--overwrite")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_folder_without_permission_stops_the_run(halocline, tmp_path):
    (tmp_path / "out").mkdir(mode=0o555)
    model = halocline.write("endless.halo", ENDLESS)
    assert "Permission" in halocline.error("run", model, "--output", "out", status=1, ranks=2)


def test_a_long_path_works_or_is_refused_at_once(halocline, tmp_path, counter):
    folder = tmp_path / ("a" * 150) / ("b" * 150)
    done = halocline("run", counter, "--output", folder, status=(0, 1), ranks=2)
    assert "235 bytes" in done.stderr if done.returncode else snapshot_name(10) in listing(folder)


def test_a_limit_on_file_size_stops_the_run(halocline, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (32 << 20, 32 << 20))

    args = ("run", halocline.write("endless.halo", ENDLESS), "--size", "2000x2000")
    assert "ulimit -f" in halocline.error(*args, status=1, ranks=2, preexec_fn=limit)
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_disk_that_fills_keeps_only_whole_files(halocline, small_disk, ranks):
    model = halocline.write("endless.halo", ENDLESS)
    args = ("run", model, "--every", 1, "--output", small_disk)
    assert "No space left" in halocline.error(*args, status=1, ranks=ranks)
    saved = indexed(small_disk)
    assert len(saved) > 2
    assert names(small_disk) == {*saved, *TEXT_FILES}
    np.testing.assert_array_equal(halocline.snapshot(small_disk)["u"], START + len(saved) - 1)


def test_monitors_that_fill_the_disk_end_with_a_whole_row(halocline, small_disk):
    args = ("--size", "2x2", "--report", 1, "--output", small_disk)
    message = halocline.error("run", halocline.write("endless.halo", ENDLESS), *args, status=1)
    assert "monitors.csv: No space left" in message
    assert (small_disk / "monitors.csv").read_text().endswith("\n")
    rows = halocline.monitors(small_disk)
    assert rows["third"][-1] == (len(rows) - 2) / 3


def test_a_read_only_disk_stops_the_run(halocline, small_disk):
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    args = ("run", halocline.write("endless.halo", ENDLESS), "--output", small_disk)
    assert "Read-only" in halocline.error(*args, status=1, ranks=2)


def test_a_blow_up_leaves_the_earlier_files(halocline, tmp_path):
    model = "grid 8, 8\nfield u = 1\nmonitor m = max(u)\nstep {\n  u = u * 1e50\n}\n"
    args = ("--steps", 20, "--every", 2, "--report", 3, "--output", "out")
    halocline.error("run", halocline.write("m.halo", model), *args, status=1, ranks=2)
    saved = {snapshot_name(step): step for step in (0, 2, 4, 6)}
    assert indexed(tmp_path / "out") == saved
    assert names(tmp_path / "out") == {*saved, *TEXT_FILES}
    np.testing.assert_allclose(halocline.snapshot("out")["u"], 1e300)
    np.testing.assert_array_equal(halocline.monitors("out")["step"], [0, 3, 6])
