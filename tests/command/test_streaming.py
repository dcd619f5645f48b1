"""Large fields and long records of probes pass through a rank without being held there."""

import re
import sys

import h5py
import numpy as np
import pytest

from conftest import SANITIZED
from folder_support import ONE_CORE

MEASURE = """\
import os, resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
os.write(2, b"peak %d\\n" % resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""
# After n steps, u is x + n.
RECEIVERS = """\
grid 16, 16
param last = 1e9
param fatal = 1e9
field u = x
step {
  require n < fatal
  u += 1
  probe wide = u at read("points.npy")
  probe pair = (u, -u) at ((2, 3), (4, 5), (6, 7))
}
stop when n >= last
"""


def peaks(halocline, *args, **options):
    """The most memory that each rank of a run has held, in bytes and in rising order."""
    args += ("--output", "out", "--overwrite", "--json", *ONE_CORE)
    stderr = halocline("run", *args, through=(sys.executable, "-c", MEASURE), **options).stderr
    return np.sort([1024 * int(peak) for peak in re.findall(r"peak (\d+)", stderr)])


def test_a_rank_holds_little_more_than_its_share(halocline, tmp_path):
    model = halocline.write("m.halo", "grid 4, 4, 4\nprecision f32\nfield u = (0, 0)\n")
    values = np.random.default_rng(1).random((128, 250, 256, 2), dtype="f4")
    np.save(tmp_path / "u.npy", np.asfortranarray(values))
    # The first run's peak may be the compiler's.
    tiny = [peaks(halocline, model, ranks=2) for _ in range(2)][-1]
    args = ("--size", "256x250x128", "--split", "2x1x1", "--load", "u=u.npy")
    growth = (peaks(halocline, model, *args, ranks=2) - tiny).max()
    assert growth < 1.5 * values.nbytes / 2 or SANITIZED  # which holds back what is freed
    np.testing.assert_array_equal(halocline.snapshot("out")["u"], values)


@pytest.fixture
def receivers(halocline):
    points = 1 + np.random.default_rng(2).integers(0, 14 * 4, (4000, 2)) / 4
    np.save(halocline.folder / "points.npy", points)
    return halocline.write("m.halo", RECEIVERS), points


def assert_recorded(folder, points, steps):
    counts = np.arange(1.0, steps + 1)[:, np.newaxis]
    with h5py.File(folder / "probes.h5") as file:
        np.testing.assert_array_equal(file["time"], counts[:, 0] - 1, strict=True)
        np.testing.assert_array_equal(file["positions/wide"], points, strict=True)
        np.testing.assert_array_equal(file["wide"], points[:, 0] + counts, strict=True)
        np.testing.assert_array_equal(file["pair"][..., 1], -counts - [2, 4, 6], strict=True)


def test_probes_of_an_unknown_length_are_streamed(halocline, tmp_path, receivers):
    model, points = receivers
    short = peaks(halocline, model, "--set", "last=300")
    long = peaks(halocline, model, "--set", "last=2500")
    assert long - short < 8 * len(points) * 2500 / 4 or SANITIZED
    assert_recorded(tmp_path / "out", points, 2500)


def test_a_failed_run_leaves_its_probes(halocline, tmp_path, receivers):
    model, points = receivers
    args = ("--set", "fatal=20", "--report", 10, "--output", "out", *ONE_CORE)
    assert "out/probes.h5" in halocline.error("run", model, *args, status=1)
    assert_recorded(tmp_path / "out", points, 20)


@pytest.mark.parametrize(
    ("name", "steps", "status", "reason"),
    [("time", 1, 2, "'time'"), ("p", 10**15, 1, "and the probes would take")],
)
def test_probes_that_could_not_be_kept_are_refused(halocline, name, steps, status, reason):
    model = halocline.write("m.halo", f"grid 4\nfield u = 0\nstep {{ probe {name} = u at 2 }}\n")
    assert reason in halocline.error("run", model, "--steps", steps, "--output", "o", status=status)
    assert not (halocline.folder / "o").exists()
