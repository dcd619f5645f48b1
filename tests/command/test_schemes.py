"""Schemes that are not bundled, written as a user would, against exact solutions."""

import numpy as np
from numpy.testing import assert_allclose

from conftest import ROOT

SCHEMES = ROOT / "examples" / "schemes"


def assert_same_bits(halocline, result, model, ranks, split):
    other = halocline.run(model, "--backend", "cpu", "--split", split, "--no-output", ranks=ranks)
    for key in ("steps", "time", "monitors", "checksums"):
        assert other[key] == result[key]


def sod(speed):
    """Density, velocity and pressure of the exact solution where (x - 0.5) / t is `speed`."""
    pressure, velocity, left = 0.30313018, 0.92745262, np.sqrt(1.4)
    fan = np.clip((left + speed) / 1.2, 0, velocity)
    cooling = 1 - 0.2 * fan / left
    behind_contact = np.stack([cooling**5, fan, cooling**7], axis=-1)
    behind_shock = np.where(
        speed[:, None] < velocity, behind_contact, (0.26557371, velocity, pressure)
    )
    return np.where(speed[:, None] < 1.75215573, behind_shock, (0.125, 0, 0.1))


def test_muscl_solves_sods_tube(halocline, backend):
    result = halocline.run(SCHEMES / "sod.halo", "--backend", backend, "--output", "out")
    primitive = halocline.snapshot("out")["W"]
    exact = sod(((np.arange(400) + 0.5) / 400 - 0.5) / result["time"])
    assert 0.2 <= result["time"] < 0.2 + result["dt"]
    assert abs(primitive - exact).mean(axis=0).max() < 3e-3
    assert np.diff(primitive[:, 0]).max() < 1e-3  # the limiter keeps the density from ringing
    assert_allclose(primitive[:, 0].mean(), 0.5625, rtol=1e-13)


def test_muscl_blast_conserves_and_keeps_its_symmetry(halocline, backend):
    model = SCHEMES / "blast.halo"
    result = halocline.run(model, "--backend", backend, "--output", "out")
    rho, vx, vy, pressure = np.moveaxis(halocline.snapshot("out")["W"], -1, 0)
    rows = halocline.monitors("out")
    assert min(rho.min(), pressure.min()) > 0
    assert rho[0].max() > 2  # the shock has struck the wall
    assert_allclose(rows["mass"], 1, rtol=1e-13)
    assert_allclose(rows["energy"], rows["energy"][0], rtol=1e-13)
    assert_allclose(rho, rho.T, rtol=1e-10)
    assert_allclose(vx, vy.T, rtol=0, atol=1e-10)
    assert_same_bits(halocline, result, model, 4, "2x2")


def test_lattice_boltzmann_channel_is_parabolic(halocline, backend):
    halocline("run", SCHEMES / "channel.halo", "--backend", backend, "--output", "out")
    v = halocline.snapshot("out")["v"]
    y, viscosity = np.arange(16)[:, None] + 0.5, np.sqrt(3) / 12
    parabola = np.tile(1e-6 / (2 * viscosity) * y * (16 - y), 5)
    assert_allclose(v[..., 0], parabola, rtol=1e-7)
    assert_allclose(v[..., 1], 0, atol=1e-13)


def test_lattice_boltzmann_shear_wave_decays_at_its_viscosity(halocline, backend):
    model = SCHEMES / "shear_wave.halo"
    result = halocline.run(model, "--backend", backend, "--report", 25, "--output", "out")
    rows = halocline.monitors("out")
    rate = np.log(rows["speed"][1] / rows["speed"][2]) / 25
    assert_allclose(rate, 0.1 * np.sum((2 * np.pi / np.array([30, 24, 20])) ** 2), rtol=0.02)
    assert_allclose(rows["mass"], 1, rtol=1e-13)
    assert_same_bits(halocline, result, model, 2, "1x2x2")
