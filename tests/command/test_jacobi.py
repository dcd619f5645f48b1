"""The bundled Jacobi model against NumPy, known values and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import jacobi


@pytest.fixture
def solve(halocline, backend):
    """Returns the field, and the residual at each report."""

    def solve(size, steps, *args, report=1, precision="f64"):
        halocline(
            *("run", "jacobi", "--backend", backend, "--precision", precision, *args),
            *("--size", "{}x{}".format(*size), "--steps", steps, "--report", report),
            *("--output", "out", "--overwrite"),
        )
        return halocline.snapshot("out")["a"], halocline.history("out", "residual")

    return solve


@pytest.mark.parametrize(
    ("size", "steps", "residuals", "sum_of_squares"),
    [
        ((30, 17), 100, (1, 0.527424474139, 0.00101842780626), 14.6197150958),
        ((62, 64), 1000, (1.9843134833, 1.10492750839, 0.00120298650483), 290.892969808),
        ((1022, 1024), 1000, (7.99609279586, 4.46988437941, 0.0397925395912), 10141.6975291),
    ],
)
def test_known_values(solve, size, steps, residuals, sum_of_squares):
    a, residual = solve(size, steps)
    assert_allclose(residual[[0, 1, -1]], residuals, rtol=1e-10)
    assert_allclose(np.sum(a**2), sum_of_squares, rtol=1e-10)


def test_defaults(halocline, backend):
    result = halocline.run("jacobi", "--backend", backend, "--no-output")
    assert (result["size"], result["steps"], result["precision"]) == ([1022, 1024], 1000, "f32")
    assert_allclose(result["monitors"]["residual"], 0.0397925395912, rtol=1e-5)


@pytest.mark.parametrize(("size", "inset"), [((30, 17), 0), ((30, 17), 1), ((1, 2), 1)])
def test_matches_numpy(solve, size, inset):
    a, residual = solve(size, 20, "--set", f"inset={inset}")
    fields, monitors = jacobi.run(size, 20, inset=inset)
    assert_allclose(a, fields["a"], rtol=0, atol=1e-14)
    assert_allclose(residual, monitors["residual"], rtol=1e-10, atol=1e-15)


def test_single_precision(solve):
    a, residual = solve((254, 256), 1000, report=100, precision="f32")
    fields, monitors = jacobi.run((254, 256), 1000)
    assert a.dtype == np.float32
    assert_allclose(a, fields["a"], rtol=0, atol=5e-7)
    assert_allclose(residual, monitors["residual"][99::100], rtol=1e-5)


# The logs of NVIDIA's multi-gpu-programming-models on square grids, at steps 1, 101, 501 and 901.
# Until then the walls do not feel each other, so 224 columns give the same residuals.
@pytest.mark.parametrize(
    ("ny", "logged"),
    [
        (7166, (21.164555, 0.593927, 0.178542, 0.114949)),
        (16382, (31.999022, 0.897983, 0.269961, 0.173818)),
    ],
)
def test_published_logs(halocline, backend, ny, logged):
    problem = ("jacobi", "--backend", backend, "--size", f"224x{ny}", "--set", "inset=1")
    for steps, residual in zip((1, 101, 501, 901), logged):
        result = halocline.run(*problem, "--steps", steps, "--no-output")
        assert_allclose(result["monitors"]["residual"], residual, rtol=1e-4)


def test_residuals_have_their_closed_form(solve):
    nx, ny, steps = 30, 17, 100
    a, residual = solve((nx, ny), steps)
    angle = np.pi * np.arange(1, nx + 1, 2)[:, None] / (nx + 1)
    decay = (np.cos(angle) + np.cos(2 * np.pi * np.arange(ny) / ny)) / 2
    weight = abs(np.fft.fft(jacobi.wall(ny))) ** 2 * np.sin(angle) ** 2 / (2 * ny * (nx + 1))
    exact = [np.sqrt(np.sum(weight * decay ** (2 * n))) for n in range(steps)]
    assert_allclose(residual, exact, rtol=1e-10)
    assert_allclose(residual[0], np.sqrt(ny - 1) / 4, rtol=1e-14)
    assert np.all(np.diff(residual) <= 0)
    assert_allclose(a, a[:, ::-1], rtol=0, atol=1e-14)
    assert_allclose(a, -a[::-1], rtol=0, atol=1e-14)


def test_converges_to_the_exact_limit(solve):
    nx, ny = 30, 17
    a, _ = solve((nx, ny), 2000, report=1000)
    rate = np.arccosh(2 - np.cos(2 * np.pi * np.arange(ny) / ny))[:, None]
    profile = np.cosh(rate * (np.arange(nx) - (nx - 1) / 2)) / np.cosh(rate * (nx + 1) / 2)
    limit = np.fft.ifft(np.fft.fft(jacobi.wall(ny))[:, None] * profile, axis=0).real
    assert_allclose(a, limit, rtol=0, atol=1e-13)


@pytest.mark.parametrize(("check", "report"), [(1, 100), (7, 100), (7, 3)])
def test_stops_at_the_first_checked_step_within_tolerance(halocline, backend, check, report):
    _, monitors = jacobi.run((30, 17), 1000, tol=1e-4)
    steps = -(-len(monitors["residual"]) // check) * check
    result = halocline.run(
        *("jacobi", "--backend", backend, "--size", "30x17", "--precision", "f64"),
        *("--set", "tol=1e-4", "--set", f"check={check}", "--report", report, "--output", "out"),
    )
    assert (result["steps"], result["stopped"]) == (steps, True)
    fields, monitors = jacobi.run((30, 17), steps)
    assert_allclose(result["monitors"]["residual"], monitors["residual"][-1], rtol=1e-10)
    assert_allclose(halocline.snapshot("out")["a"], fields["a"], rtol=0, atol=1e-14)


def test_no_tolerance_means_no_stop_even_at_zero_residual(halocline, backend):
    result = halocline.run("jacobi", "--backend", backend, "--size", "1x4", "--no-output")
    assert (result["monitors"]["residual"], result["steps"], result["stopped"]) == (0, 1000, False)


@pytest.mark.parametrize(
    "wrong",
    [("--set", "check=0"), ("--set", "inset=2"), ("--set", "tol=-1"), ("--size", "8x1")],
    ids=lambda wrong: wrong[1],
)
def test_refuses_values_outside_its_definition(halocline, wrong):
    assert "jacobi.halo:" in halocline.error("run", "jacobi", *wrong)
    assert not list(halocline.folder.iterdir())
