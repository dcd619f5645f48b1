"""The acoustic shot, against NumPy. bench/against_devito.py compares it with Devito itself."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import seismic

SETTINGS = {"pad": 20, "cell": 10, "f0": 0.02, "receivers": 5}
STEPS = 400


def assignments(**settings):
    return [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]


def assert_gather_is_that_of(earth, halocline, backend, *options):
    args = ("seismic", "--backend", backend, "--fuse", 1, "--steps", STEPS, "--output", "out")
    halocline("run", *args, *assignments(**SETTINGS), *options)
    width = SETTINGS["cell"] * (len(earth) - 1)
    line = [(x, 22.5) for x in np.linspace(0, width, SETTINGS["receivers"])]
    expected = seismic.gather(
        earth, steps=STEPS, shot=(width / 2, 18.2), **{**SETTINGS, "receivers": line}
    )
    # In the corners the model damps along one axis after the other, and the reference at once.
    tolerance = 1e-3 * abs(expected).max()
    assert_allclose(halocline.probe("out", "gather"), expected, rtol=0, atol=tolerance)


def test_layers(halocline, backend):
    earth = np.tile(np.repeat([1.5, 2.5, 3.5, 4.5], 8), (45, 1))
    assert_gather_is_that_of(earth, halocline, backend, "--size", "85x72")


@pytest.fixture
def earth(halocline):
    """Uneven velocities, saved in three formats."""
    vp = np.random.default_rng(3).uniform(2, 3, (37, 26)).astype("<f4")
    vp.tofile(halocline.folder / "vp.bin")
    np.save(halocline.folder / "vp.npy", vp)
    with h5py.File(halocline.folder / "vp.h5", "w") as file:
        file["vp"] = vp
    return vp


@pytest.mark.parametrize(
    "settings",
    [
        {"file": "vp.bin", "columns": 37, "rows": 26},
        {"file": "vp.npy", "raw": 0},
        {"file": "vp.h5:vp", "raw": 0},
    ],
    ids=["raw", "npy", "hdf5"],
)
def test_velocities_from_a_file(halocline, backend, earth, settings):
    assert_gather_is_that_of(earth, halocline, backend, *assignments(**settings))


@pytest.mark.usefixtures("earth")
def test_a_file_is_never_cut_or_stretched_to_another_size(halocline):
    options = assignments(file="vp.npy", raw=0)
    assert "nx == shape.x + 2 * pad" in halocline.error(
        "check", "seismic", "--size", "200x200", *options
    )


def test_receivers_and_layer_can_be_left_out(halocline):
    plan = halocline("check", "seismic", *assignments(receivers=0, pad=0)).stdout
    assert "probes" not in plan
    assert "0 over the grid, 0 along fewer axes" in plan


def test_the_tail_ahead_of_the_front_is_flushed(halocline, backend):
    """Subnormal values would slow a CPU's early steps many times. bench/waves.py times that."""
    args = ("seismic", "--backend", backend, "--fuse", 1, "--steps", 12, "--output", "out")
    halocline("run", *args, *assignments(**SETTINGS), "--size", "85x72")
    u = abs(halocline.snapshot("out")["u"])
    assert np.finfo("f4").tiny <= u[u > 0].min() < 1e-36
