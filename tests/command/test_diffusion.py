"""The bundled diffusion model against NumPy, known values and the exact Gaussian."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import diffusion


@pytest.fixture
def solve(halocline, backend):
    """Returns the arrays, and max_C after each step."""

    def solve(size, steps, precision="f64", **params):
        halocline(
            *("run", "diffusion", "--backend", backend, "--precision", precision),
            *("--size", "{}x{}".format(*size), "--steps", steps, "--report", 1),
            *(f"--set={name}={value}" for name, value in params.items()),
            *("--output", "out", "--overwrite"),
        )
        return halocline.snapshot("out"), halocline.history("out", "max_C")

    return solve


@pytest.mark.parametrize(
    ("size", "params", "steps", "peak", "total"),
    [
        ((252, 252), {}, 500, 0.725406065003, 4053.31512744),
        ((252, 252), {"shift": 1}, 500, 0.725406065003, 4053.31156565),
        ((252, 252), {"contrast": 0.5}, 500, 0.726837376075, 4065.48117086),
        ((48, 30), {"contrast": 0.5}, 100, 0.340028565204, 99.0354506742),
    ],
)
def test_known_values(solve, size, params, steps, peak, total):
    arrays, max_c = solve(size, steps, **params)
    assert_allclose([max_c[-1], arrays["C"].sum()], [peak, total], rtol=1e-10)


def test_defaults(halocline, backend):
    result = halocline.run("diffusion", "--backend", backend, "--report", 1, "--output", "out")
    assert (result["size"], result["steps"], result["precision"]) == ([252, 252], 500, "f64")
    assert_allclose(
        halocline.history("out", "max_C")[[0, 19, 99, 499]],
        [0.998857353601, 0.984721988809, 0.929347817614, 0.725406065003],
        rtol=1e-10,
    )


# The blob is wide, so that the frozen ring of ghost cells matters.
@pytest.mark.parametrize(("precision", "tolerance"), [("f64", 1e-13), ("f32", 5e-6)])
def test_matches_numpy_with_every_parameter_changed(solve, precision, tolerance):
    params = {"lx": 1.5, "ly": 0.8, "d0": 3, "cfl": 0.2, "spread": 0.3, "contrast": -0.7}
    arrays, max_c = solve((48, 30), 60, precision, shift=1, **params)
    fields, monitors = diffusion.run((48, 30), 60, shift=1, **params)
    assert_allclose(arrays["C"], fields["C"], rtol=tolerance)
    assert_allclose(arrays["D"], fields["D"], rtol=tolerance)
    assert_allclose(max_c, monitors["max_C"], rtol=tolerance)


@pytest.mark.parametrize(
    ("n", "steps", "error"), [(62, 32, 8.35e-4), (126, 128, 2.10e-4), (252, 500, 7.38e-5)]
)
def test_approaches_the_gaussian_at_second_order(solve, n, steps, error):
    arrays, _ = solve((n, n), steps)
    x = diffusion.centres(n, 1)[1:-1]
    spread = 0.02 + 4 * steps / (4.1 * (n + 2) ** 2)
    exact = 0.02 / spread * np.exp(-(x**2 + x[:, None] ** 2) / spread)
    assert_allclose(abs(arrays["C"] - exact).max(), error, rtol=0.005)


def test_blob_is_centred_and_ignores_the_scale_of_d(solve):
    c = solve((48, 30), 50)[0]["C"]
    assert_allclose(c, c[::-1], rtol=1e-12)
    assert_allclose(c, c[:, ::-1], rtol=1e-12)
    assert_allclose(c, solve((48, 30), 50, d0=7)[0]["C"], rtol=1e-12)


def test_stays_in_range_and_conserves_while_away_from_the_walls(solve):
    def content(arrays):
        d = arrays["D"]
        return np.sum((d[1:, 1:] + d[1:, :-1] + d[:-1, 1:] + d[:-1, :-1]) * arrays["C"][1:, 1:])

    params = {"contrast": 0.9, "cfl": 0.25, "spread": 0.002}
    before, _ = solve((48, 30), 1, **params)
    after, max_c = solve((48, 30), 6, **params)
    assert after["C"].min() >= 0
    assert np.all(np.diff([1, *max_c]) < 0)
    assert_allclose(content(after), content(before), rtol=1e-13)


def test_maximum_is_global_when_no_first_block_holds_the_peak(halocline, backend):
    result = halocline.run(
        *("diffusion", "--backend", backend, "--size", "378x378", "--set", "shift=1"),
        *("--split", "3x3", "--no-output"),
        ranks=3,
    )
    assert_allclose(result["monitors"]["max_C"], 0.855, atol=5e-4)
