"""The bundled heat3d and wave3d against NumPy and exact solutions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import differences

SIZE = (37, 26, 21)
SPACING = 1 / np.array(SIZE)
X, Y, Z = (axis - 0.5 for axis in differences.centres(SIZE, (1, 1, 1)))
WAVE_VECTOR = 2 * np.pi * np.array([2, -1, 1])
THETA = np.tensordot(WAVE_VECTOR, (X, Y, Z), axes=1) + 0.3
PRECISIONS = [("f64", 1e-12), ("f32", 2e-5)]


@pytest.fixture
def solve(halocline, backend):
    """Returns the arrays, and the JSON result. Keywords set params, or load fields."""

    def solve(model, steps, precision="f64", **given):
        options = []
        for name, value in given.items():
            if np.ndim(value):
                np.save(halocline.folder / f"{name}.npy", value)
            options.append(
                f"--load={name}={name}.npy" if np.ndim(value) else f"--set={name}={value}"
            )
        result = halocline.run(
            *(model, "--backend", backend, "--precision", precision, "--steps", steps),
            *("--size", "{}x{}x{}".format(*SIZE), *options, "--output", "out", "--overwrite"),
        )
        return halocline.snapshot("out"), result

    return solve


@pytest.mark.parametrize(("precision", "tolerance"), PRECISIONS)
def test_heat_matches_numpy(solve, precision, tolerance):
    arrays, result = solve("heat3d", 13, precision, kappa=3, cfl=0.45)
    rings = [
        np.hypot(np.hypot(p, 1.9 * q) - 0.36, r) for p, q, r in ((X, Y, Z), (Y, Z, X), (Z, X, Y))
    ]
    u = start = 1.0 * (np.min(rings, axis=0) < 0.05)
    dt = 0.45 / (3 * np.sum(SPACING**-2))
    for _ in range(13):
        u = u + 3 * dt * differences.laplace(u, SPACING, 2)
    assert_allclose(result["time"], 13 * dt, rtol=1e-14)
    assert_allclose(arrays["u"], u, rtol=0, atol=tolerance)
    assert result["monitors"] == pytest.approx(
        {"max_u": u.max(), "mean_u": start.mean()}, tolerance
    )


def test_heat_damps_a_mode_at_the_exact_rate(solve):
    arrays, result = solve("heat3d", 40, u=np.sin(THETA))
    per_step = 1 - result["dt"] * np.sum((2 * np.sin(WAVE_VECTOR * SPACING / 2) / SPACING) ** 2)
    assert_allclose(arrays["u"], per_step**40 * np.sin(THETA), rtol=0, atol=1e-14)
    exact = np.exp(-WAVE_VECTOR @ WAVE_VECTOR * result["time"])
    assert_allclose(arrays["u"], exact * np.sin(THETA), rtol=0, atol=0.03 * exact)


@pytest.mark.parametrize(("precision", "tolerance"), PRECISIONS)
def test_wave_matches_numpy(solve, precision, tolerance):
    arrays, result = solve("wave3d", 25, precision, contrast=0.5, width=0.1, cfl=0.44)
    c = 1 + 0.5 * (np.sin(4 * np.pi * X) + np.sin(2 * np.pi * Y) + np.cos(6 * np.pi * Z)) / 3
    dt = 0.44 * SPACING.min() / c.max()
    u = np.exp(-(X**2 + Y**2 + Z**2) / 0.1**2)
    before = u + (c * dt) ** 2 / 2 * differences.laplace(u, SPACING, 8)
    for _ in range(25):
        u, before = 2 * u - before + (c * dt) ** 2 * differences.laplace(u, SPACING, 8), u
    assert_allclose(result["dt"], dt, rtol=tolerance)
    assert_allclose(result["monitors"]["peak"], abs(u).max(), rtol=0, atol=tolerance)
    for name, expected in {"u": u, "before": before, "c": c}.items():
        assert_allclose(arrays[name], expected, rtol=0, atol=tolerance)


def test_standing_wave_in_a_loaded_medium_converges_at_second_order_in_time(solve):
    errors = []
    for cfl, steps in ((0.4, 50), (0.2, 100)):
        arrays, result = solve("wave3d", steps, c=np.full_like(X, 2.5), u=np.sin(THETA), cfl=cfl)
        assert_allclose(result["dt"], cfl * SPACING.min() / 2.5, rtol=1e-14)
        exact = np.cos(2.5 * np.linalg.norm(WAVE_VECTOR) * result["time"]) * np.sin(THETA)
        errors.append(abs(arrays["u"] - exact).max())
    assert errors[1] < 3e-3
    assert_allclose(errors[0] / errors[1], 4, rtol=0.02)


def test_wave_conserves_energy_in_a_rough_medium(solve, halocline):
    solve("wave3d", 300, c=np.random.default_rng(1).uniform(1, 3, X.shape), cfl=0.45)
    energy = halocline.monitors("out")["energy"]
    assert energy[0] > 0
    assert_allclose(energy, energy[0], rtol=1e-12)


@pytest.mark.parametrize(
    ("model", "ranks", "options"),
    [
        ("heat3d", 3, "--split 1x1x3 --fuse 4"),
        ("heat3d", 8, "--split 2x2x2 --fuse 2"),
        ("wave3d", 4, "--split 1x2x2"),
        ("wave3d", 7, "--split 1x1x7"),  # slabs thinner than the stencil's reach
    ],
)
def test_same_bits(halocline, backend, model, ranks, options):
    problem = (model, "--size", "{}x{}x{}".format(*SIZE), "--steps", 23, "--no-output")
    plain = halocline.run(*problem, "--backend", "cpu", "--threads", 1, "--fuse", 1)
    split = halocline.run(*problem, "--backend", backend, *options.split(), ranks=ranks)
    assert plain["precision"] == "f32"
    for key in ("dt", "time", "monitors", "checksums"):
        assert split[key] == plain[key]
