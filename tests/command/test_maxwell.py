"""The bundled Maxwell model against NumPy, known values and what the Yee scheme conserves."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import maxwell

TAU = 1e-8  # the pulse's width at the default frequency


@pytest.fixture
def solve(halocline, backend):
    """Returns the arrays, and the energy at each report."""

    def solve(size, steps, *args, precision="f64", report=1, **params):
        halocline(
            *("run", "maxwell", "--backend", backend, "--precision", precision, *args),
            *("--size", "{}x{}".format(*size), "--steps", steps, "--report", report),
            *(f"--set={name}={value}" for name, value in params.items()),
            *("--output", "out", "--overwrite"),
        )
        return halocline.snapshot("out"), halocline.history("out", "energy")

    return solve


def assert_same_fields(arrays, fields, tolerance):
    for name in ("ez", "hx", "hy", "dz", "er", "mh"):
        scale = abs(fields[name]).max()
        assert_allclose(arrays[name], fields[name], rtol=0, atol=tolerance * scale, err_msg=name)


@pytest.mark.parametrize(
    ("size", "steps", "iron_cells", "expected"),
    [
        ((64, 64), 300, 4, (21.7025457356, 0.117472800968, 7.08491062206)),
        ((96, 64), 300, 6, (20.4093498086, 0.15834273948, 10.6273659331)),
        ((101, 101), 400, 12, (7.51203364563, 0.0712097469629, 11.1808745754)),
        ((512, 512), 1000, 289, (0.271920258227, 0.0155614353372, 56.6792849765)),
    ],
)
def test_known_values(solve, size, steps, iron_cells, expected):
    arrays, energy = solve(size, steps, report=100)
    assert np.count_nonzero(arrays["er"] == 2e5) == iron_cells
    found = (energy[-1], abs(arrays["ez"]).max(), arrays["dz"].sum())
    assert_allclose(found, expected, rtol=1e-10)


def test_defaults(halocline, backend):
    result = halocline.run("maxwell", "--backend", backend, "--output", "out")
    assert (result["size"], result["steps"], result["precision"]) == ([512, 512], 1000, "f32")
    assert_allclose(result["dt"], 3.12716339e-10, rtol=1e-8)
    arrays = halocline.snapshot("out")
    found = (result["monitors"]["energy"], abs(arrays["ez"]).max(), arrays["dz"].sum(dtype=float))
    assert_allclose(found, (0.271920258227, 0.0155614353372, 56.6792849765), rtol=1e-4)


# With 55 rows, samples lie on the soil line. The waves wrap around several times.
@pytest.mark.parametrize(("precision", "tolerance"), [("f64", 1e-12), ("f32", 1e-4)])
def test_matches_numpy_with_every_parameter_changed(solve, precision, tolerance):
    params = {"cfl": 0.6, "frequency": 2e7, "soil": 2.5, "iron": 40}
    arrays, energy = solve((97, 55), 400, precision=precision, **params)
    fields, monitors = maxwell.run((97, 55), 400, **params)
    assert_same_fields(arrays, fields, tolerance)
    assert_allclose(energy, monitors["energy"], rtol=0, atol=tolerance * max(energy))


# At this size, samples lie exactly on both the circle and the soil line.
def test_single_precision_sees_the_same_geometry(solve):
    size = (160, 1760)
    arrays, _ = solve(size, 1, precision="f32")
    assert np.array_equal(arrays["er"], maxwell.material(size, 1.3, 2e5).astype(np.float32))


def test_conserves_energy_charge_and_divergence(solve):
    (nx, ny), steps = (96, 64), 300
    arrays, energy = solve((nx, ny), steps)
    dx, dy = 160 / nx, 160 / ny
    dt = 0.3 * dx / maxwell.C0
    assert_allclose(energy[int(12 * TAU / dt) + 1 :], energy[-1], rtol=1e-13)
    assert_allclose(arrays["dz"].sum(), np.sqrt(np.pi) * TAU / dt, rtol=1e-12)
    bx, by = arrays["er"] * arrays["hx"], arrays["er"] * arrays["hy"]
    divergence = (np.roll(bx, -1, axis=1) - bx) / dx + (np.roll(by, -1, axis=0) - by) / dy
    assert abs(divergence).max() < 1e-13 * abs(bx).max()


def test_vacuum_has_the_symmetries_of_a_square(solve):
    ez = solve((101, 101), 400, report=100, soil=1, iron=1)[0]["ez"]
    assert abs(ez).max() > 0.01
    for image in (ez.T, ez[::-1], ez[:, ::-1]):
        assert_allclose(ez, image, rtol=0, atol=1e-13)


def test_standing_wave_obeys_the_dispersion_relation(halocline, solve):
    (nx, ny), steps = (96, 64), 50
    dx, dy = 160 / nx, 160 / ny
    phase_x, phase_y = 2 * np.pi * 5 / nx, 2 * np.pi * 3 / ny  # per cell
    j, i = np.ogrid[:ny, :nx]
    wave = np.cos(phase_x * i + phase_y * j)
    np.save(halocline.folder / "wave.npy", wave)
    # So slow a pulse has not begun by the end.
    arrays, _ = solve((nx, ny), steps, "--load", "dz=wave.npy", soil=1, iron=1, frequency=1e3)
    half = np.arcsin(0.3 * dx * np.hypot(np.sin(phase_x / 2) / dx, np.sin(phase_y / 2) / dy))
    exact = wave * np.cos((2 * steps + 1) * half) / np.cos(half)
    assert_allclose(arrays["ez"], exact, rtol=0, atol=1e-12)
