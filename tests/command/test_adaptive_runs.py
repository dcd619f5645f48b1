"""Runs whose step length changes, so that their last step is not known beforehand."""

import itertools
import json
import re

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("quick_kernels")

# Step n lasts n / 8, and u counts the steps.
SLOWING = """\
grid 5, 4, 3
field u = 0
step {
  dt = (max(u) + 1) / 8
  u += 1
}
monitor taken = max(u)
"""
TIMES = [n * (n + 1) / 16 for n in range(100)]


@pytest.fixture
def slowing(halocline):
    return halocline.write("slowing.halo", SLOWING)


@pytest.mark.parametrize(("until", "steps"), [(0, 0), (0.01, 1), (4.5, 8), (4.5001, 9)])
def test_the_first_step_to_reach_the_time_is_the_last(halocline, backend, slowing, until, steps):
    report = halocline.run(slowing, "--until", until, "--backend", backend, "--no-output")
    assert (report["steps"], report["time"], report["stopped"]) == (steps, TIMES[steps], False)
    assert report["monitors"] == {"taken": steps}


@pytest.mark.parametrize("ranks", [1, 3])
def test_files_give_the_true_times(halocline, tmp_path, slowing, ranks):
    args = ("--until", 7, "--every", 4, "--report", 3, "--output", "out")
    assert halocline.run(slowing, *args, ranks=ranks)["dt"] == 11 / 8
    rows = halocline.monitors("out")
    np.testing.assert_array_equal(rows["step"], [0, 3, 6, 9, 11])
    np.testing.assert_array_equal(rows["time"], [TIMES[step] for step in (0, 3, 6, 9, 11)])

    entries = json.loads((tmp_path / "out/run.vtkhdf.series").read_text())["files"]
    assert [entry["time"] for entry in entries] == [TIMES[step] for step in (0, 4, 8, 11)]
    with h5py.File(tmp_path / "out" / entries[2]["name"]) as file:
        assert dict(file.attrs) == {"format_version": 1, "step": 8, "time": TIMES[8], "dt": 1}
        assert file["checkpoint/scalars/dt"][()] == 1


@pytest.mark.parametrize(("steps", "taken"), [(5, 5), (10**12, 11)])
def test_the_sooner_of_a_models_two_ends_holds(halocline, steps, taken):
    model = halocline.write("m.halo", f"{SLOWING}param steps = {steps}\nparam until = 7\n")
    assert halocline.run(model, "--every", 2)["steps"] == taken


def test_progress_goes_by_time(halocline, slowing):
    log = halocline("run", slowing, "--until", 400, "--report", 1, "--no-output").stderr
    lines = re.findall(r"step (\d+)  t = (.*)", log)
    tenths = [next(n for n in itertools.count() if TIMES[n] >= 40 * part) for part in range(1, 11)]
    assert {1, *tenths} <= {int(step) for step, _ in lines}
    assert len(lines) < 20
    assert all(line.endswith(" left") for _, line in lines[1:-1])
    assert "left" not in lines[-1][1]
