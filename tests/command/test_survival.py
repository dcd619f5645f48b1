"""Signals, kills, full disks and damage lose no more than the steps since a whole snapshot."""

import json
import os
import random
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest

from folder_support import (
    DRUM,
    ONE_CORE,
    assert_same_results,
    await_file,
    contents,
    snapshot_name,
    sparingly_on,
)

pytestmark = pytest.mark.usefixtures("quick_kernels")

FOREVER = ("--until", 1e15, "--report", 10**15)
FUSED = "grid 16, 16\nfield u = i\nboundary periodic\nstep {\n  monitor m = max(u)\n  u = u[X]\n}\n"


@pytest.fixture
def drum(halocline):
    return halocline.write("drum.halo", DRUM)


def test_kills_at_any_moment(halocline, tmp_path, drum, backend):
    args = ("--steps", 3000, "--every", 70, "--report", 30, "--set", "gain=0.25")
    halocline("run", drum, *args, "--output", "whole", *ONE_CORE)
    job = ("run", drum, "--output", "out", "--resume", *sparingly_on(backend))
    moments = random.Random(6)
    for step in sorted(moments.sample(range(0, 2500, 70), 8)):
        with halocline.start(*job, *args) as process:
            while process.poll() is None and not (tmp_path / "out" / snapshot_name(step)).exists():
                time.sleep(0.001)
            time.sleep(moments.uniform(0, 0.03))
            process.kill()
    halocline(*job)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_a_run_killed_before_any_snapshot_starts_again_as_it_was(halocline, tmp_path, drum):
    args = ("run", drum, "--set", "gain=0.2", *ONE_CORE)
    with halocline.start(*args, *FOREVER, "--output", "out") as process:
        await_file(process, tmp_path / "out/probes.h5.open")
        again = halocline.error(*args, "--output", "out", "--resume")
        process.kill()
    assert "another run is writing" in again
    rest = halocline("run", drum, "--output", "out", "--resume", "--steps", 9, *ONE_CORE)
    assert "starts from step 0" in rest.stderr
    halocline(*args, "--steps", 9, "--output", "whole")
    assert_same_results(tmp_path / "out", tmp_path / "whole")


def test_new_settings_outlast_a_kill(halocline, tmp_path, drum):
    job = ("run", drum, "--output", "out", "--resume", *ONE_CORE)
    halocline(*job, "--steps", 3)
    with halocline.start(*job, "--set", "gain=0.2", *FOREVER) as process:
        await_file(process, tmp_path / "out/probes.h5.open")
        process.kill()
    halocline(*job, "--steps", 4)
    with h5py.File(tmp_path / "out" / snapshot_name(4)) as file:
        assert file["checkpoint/params/gain"][()] == 0.2


def interrupt(halocline, process, after, send):
    """Stops a run in `out` once it has written a file, and returns the step that it saved."""
    try:
        await_file(process, halocline.folder / "out" / after)
        send()
        report = json.loads(halocline.finish(process).stdout)
    finally:
        process.terminate()
    assert report["interrupted"]
    assert report["files"]["snapshot"] == f"out/{snapshot_name(report['steps'])}"
    return report["steps"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGINT])
def test_a_signal_saves_and_stops(halocline, tmp_path, drum, backend, number):
    job = ("run", drum, "--output", "out", "--resume", *sparingly_on(backend))
    process = halocline.start(*job, *FOREVER, "--json", start_new_session=True)
    steps = interrupt(halocline, process, "monitors.csv", lambda: os.killpg(process.pid, number))
    with h5py.File(tmp_path / "out/probes.h5") as file:
        assert file["line"].shape == (steps, 5)
    halocline(*job, "--steps", steps + 3)
    halocline("run", drum, "--steps", steps + 3, *FOREVER[2:], "--output", "whole", *ONE_CORE)
    assert_same_results(tmp_path / "out", tmp_path / "whole")


@pytest.mark.any_mpi
def test_a_signal_to_one_rank_stops_all(halocline, tmp_path):
    args = ("run", halocline.write("m.halo", FUSED), *FOREVER, "--fuse", 4, *ONE_CORE, "--json")
    note_pid = ("sh", "-c", 'echo $$ > pid-$OMPI_COMM_WORLD_RANK$PMI_RANK && exec "$@"', "sh")
    process = halocline.start(
        *args, "--output", "out", "--every", 10**15, ranks=2, through=note_pid
    )

    def send():
        os.kill(int((tmp_path / "pid-1").read_text()), signal.SIGUSR1)

    steps = interrupt(halocline, process, snapshot_name(0), send)
    assert steps % 4 == 0
    np.testing.assert_array_equal(halocline.snapshot("out")["u"][0], (np.arange(16) + steps) % 16)
    assert halocline.monitors("out")["m"].tolist() == [15]


def test_a_second_ctrl_c_ends_at_once(halocline, tmp_path):
    stuck = "grid 1\nfield u = 0\nstep {\n  repeat until max(u) < 0 max 9e15 { u += 1 }\n}\n"
    args = ("run", halocline.write("m.halo", stuck), "--steps", 1, "--output", "out", *ONE_CORE)
    with halocline.start(*args) as process:
        await_file(process, tmp_path / "out/monitors.csv")
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            time.sleep(0.05)
    assert process.returncode == -signal.SIGINT


def damage(path, how):
    data = bytearray(path.read_bytes())
    with h5py.File(path) as file:
        places = {name: file[name].id.get_offset() for name in ("u", "checkpoint/scalars/work")}
    if how == "truncated":
        del data[-100:]
    else:
        data[places.get(how, 60)] ^= 1
    path.write_bytes(data)
    return data


@pytest.mark.parametrize(
    ("how", "ranks"), [("truncated", 1), ("u", 2), ("checkpoint/scalars/work", 1), ("header", 1)]
)
def test_a_damaged_snapshot_is_set_aside(halocline, tmp_path, drum, how, ranks):
    job = ("run", drum, "--output", "out", "--resume", *ONE_CORE)
    halocline(*job, "--steps", 20, "--every", 8, "--report", 3)
    whole = contents(tmp_path / "out")
    damaged = damage(tmp_path / "out" / snapshot_name(20), how)
    stderr = halocline(*job, ranks=ranks).stderr
    assert f"resuming from out/{snapshot_name(16)}" in stderr
    assert f"{snapshot_name(20)} is damaged" in stderr
    assert contents(tmp_path / "out") == {**whole, snapshot_name(20) + ".damaged": damaged}


def test_a_finished_run_without_a_whole_snapshot_is_left_alone(halocline, tmp_path, drum):
    job = ("run", drum, "--output", "out", "--resume", "--steps", 2, *ONE_CORE)
    halocline(*job)
    damage(tmp_path / "out" / snapshot_name(2), "u")
    before = contents(tmp_path / "out")
    assert "no whole snapshot" in halocline.error(*job)
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(("every", "ranks"), [(10, 2), (5000, 1)], ids=["snapshots", "probes"])
def test_a_run_goes_on_once_the_disk_has_room(halocline, tmp_path, drum, small_disk, every, ranks):
    args = ("run", drum, "--until", 2500 if every > 10 else 80, "--every", every, *ONE_CORE)
    job = (*args, "--output", small_disk, "--resume")
    assert "No space left" in halocline.error(*job, status=1, ranks=ranks)
    subprocess.run(["mount", "-o", "remount,size=16m", small_disk], check=True)
    assert "resuming from" in halocline(*job).stderr
    halocline(*args, "--output", "whole")
    assert_same_results(small_disk, tmp_path / "whole")
