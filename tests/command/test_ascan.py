"""The radar model, against gprMax and against reciprocity."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose


def trace(halocline, backend, *options):
    args = ("ascan", "--backend", backend, "--fuse", 1, "--output", "out", "--overwrite")
    halocline("run", *args, *options)
    return halocline.probe("out", "trace")[:, 0]


def test_matches_gprmax(halocline, backend):
    if "HALOCLINE_TEST_DATA" not in os.environ:
        pytest.skip("HALOCLINE_TEST_DATA does not name the folder that holds gprMax's trace")
    path = Path(os.environ["HALOCLINE_TEST_DATA"]) / "gprmax_cylinder_ascan.csv"
    _, times, expected = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    assert_allclose(trace(halocline, backend), expected, rtol=0, atol=1e-4 * abs(expected).max())
    assert_allclose(halocline.probe("out", "time"), times, rtol=1e-8)


def test_transmitter_and_receiver_can_change_places(halocline, backend):
    there = trace(halocline, backend, "--set", "tx=0.06", "--set", "gap=0.05")
    back = trace(halocline, backend, "--set", "tx=0.11", "--set", "gap=-0.05")
    assert abs(there).max() > 100
    assert_allclose(back, there, rtol=0, atol=1e-5 * abs(there).max())


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_positions_of_a_b_scan_share_their_kernels(halocline, target):
    sources = {
        halocline("check", "ascan", "--backend", target, "--set", f"tx={tx}", "--emit").stdout
        for tx in (0.040, 0.101, 0.158)
    }
    assert len(sources) == 1
