"""The bundled MHD model against NumPy, linear theory, conservation laws and Astaroth.

Each size and each switch compiles kernels of its own, which takes seconds, so tests share them.
"""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from conftest import Command
from reference import mhd

SIZE = (24, 20, 16)
PHYSICS = {"nu": 0.02, "zeta": 0.03, "eta": 0.04, "kappa": 0.015, "mu0": 1.4, "cs0": 1.1}
PHYSICS |= {"cp": 1.3, "gamma": 1.6, "lnrho0": 0.2, "amplitude": 0.25}
KICK = {"forcing": 0.05, "helicity": -0.6, "phase": 0.7}
KICK |= {"kx": 2, "ky": -1, "kz": 3, "ex": 0.3, "ey": 0.5, "ez": -0.2}
SWITCHES = {"upwind": 1, "adaptive": 1, **KICK}


def settings(params):
    return [f"--set={name}={float(value)!r}" for name, value in params.items()]


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.fixture
def solve(halocline, backend):
    """Returns the state, and the JSON result. `start` is a size, or a state to load."""

    def solve(start, steps, precision="f64", **params):
        size, loads = start, []
        if isinstance(start, np.ndarray):
            size, q = start.shape[:0:-1], np.moveaxis(start, 0, -1)
            fields = {"lnrho": q[..., 0], "u": q[..., 1:4], "a": q[..., 4:7], "ss": q[..., 7]}
            for name, values in fields.items():
                np.save(halocline.folder / f"{name}.npy", np.ascontiguousarray(values))
                loads.append(f"--load={name}={name}.npy")
        result = halocline.run(
            *("mhd", "--backend", backend, "--precision", precision, "--steps", steps),
            *("--size", "{}x{}x{}".format(*size), *loads, *settings(params)),
            *("--output", "out", "--overwrite"),
        )
        arrays = halocline.snapshot("out")
        parts = arrays["lnrho"][..., None], arrays["u"], arrays["a"], arrays["ss"][..., None]
        return np.moveaxis(np.concatenate(parts, axis=-1), -1, 0), result

    return solve


def assert_fields_close(actual, expected, tolerance):
    """Each of the eight fields is within `tolerance` of its largest magnitude."""
    scale = abs(expected).max(axis=(1, 2, 3), keepdims=True)
    assert_allclose(actual / scale, expected / scale, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("precision", "params", "tolerance"),
    [
        pytest.param("f64", {**PHYSICS, "dt": 0.02}, 1e-12, id="plain"),
        pytest.param("f64", {**PHYSICS, **SWITCHES, "cdt": 0.3}, 1e-12, id="waves_limit_dt"),
        pytest.param("f64", {**PHYSICS, **SWITCHES, "cdtv": 0.02}, 1e-12, id="viscosity_limits_dt"),
        pytest.param("f64", {**SWITCHES, "kappa": 0.5}, 1e-12, id="conduction_limits_dt"),
        pytest.param(
            "f64", {**SWITCHES, "nu": 0, "zeta": 0, "eta": 0, "kappa": 0}, 1e-12, id="ideal"
        ),
        pytest.param("f32", {**PHYSICS, **SWITCHES}, 1e-5, id="f32"),
    ],
)
@pytest.mark.usefixtures("quick_kernels")
def test_matches_numpy(solve, precision, params, tolerance):
    q, result = solve(SIZE, 6, precision, draw=0, **params)
    p = mhd.Params(**params)
    expected, time, dt = mhd.run(mhd.initial(SIZE, p), 6, p)
    assert q.dtype == {"f32": np.float32, "f64": np.float64}[precision]
    assert_fields_close(q, expected, tolerance)
    assert_allclose([result["time"], result["dt"]], [time, dt], rtol=tolerance)
    assert result["monitors"] == pytest.approx(mhd.monitors(expected, p), rel=tolerance)


@pytest.mark.usefixtures("quick_kernels")
def test_known_values(solve):
    q, _ = solve(SIZE, 10)
    known = [
        (6.155862210852e-02, 7.388656367912e-02),
        (6.121171890794e-02, 9.324473438616e-02),
        (6.123345764325e-02, 3.381284115398e-02),
        (6.093045893190e-02, 1.948652248713e-02),
        (6.122327197792e-02, -9.211086911706e-02),
        (6.122290818343e-02, -6.777811342545e-02),
        (6.122979283309e-02, -9.204496562160e-02),
        (6.124026876438e-02, -3.317065162775e-02),
    ]
    assert_allclose([(rms(field), field[1, 2, 3]) for field in q], known, rtol=1e-12)


@pytest.mark.usefixtures("quick_kernels")
def test_known_adaptive_step(solve):
    _, result = solve(SIZE, 1, draw=0, **SWITCHES)
    assert_allclose(result["time"], 0.080534967668, rtol=1e-11)


def test_matches_astaroth(solve):
    if "HALOCLINE_TEST_DATA" not in os.environ:
        pytest.skip("HALOCLINE_TEST_DATA does not name the folder that holds mhd_astaroth.npz")
    with np.load(Path(os.environ["HALOCLINE_TEST_DATA"]) / "mhd_astaroth.npz") as file:
        data = dict(file)
    names = ("lnrho", "ux", "uy", "uz", "ax", "ay", "az", "ss")
    start, end = (np.stack([data.pop(f"{when}_{n}") for n in names]) for when in ("in", "out"))
    q, _ = solve(start, int(data.pop("steps")), **data)
    assert_fields_close(q, end, 1e-13)


# The exact ratio is exp(-0.1) = 0.9048374180360; the errors fall at sixth order.
@pytest.mark.parametrize(
    ("n", "ratio"), [(8, 0.9048718772140), (16, 0.9048379965633), (32, 0.9048374272358)]
)
def test_force_free_field_decays_in_shape(solve, n, ratio):
    x, y, z = mhd.coordinates((n, n, n))
    start = np.zeros((8, n, n, n))
    start[4:7] = 1e-8 * (np.sin([z, x, y]) + np.cos([y, z, x]))
    q, _ = solve(start, 100, eta=0.1, dt=0.01)
    assert_allclose(rms(q[4:7]) / rms(start[4:7]), ratio, rtol=1e-12)
    assert_allclose(q[4:7], ratio * start[4:7], rtol=0, atol=1e-19)


@pytest.mark.parametrize(("n", "error"), [(8, 1.98e-3), (16, 3.37e-5), (32, 5.4e-7)])
def test_damped_oblique_sound_wave_at_sixth_order(solve, n, error):
    x, y, _ = mhd.coordinates((n, n, n))
    damping = 4 * 0.01 / 3 + 0.01
    omega = np.sqrt(2 - damping**2)

    def linear(t):
        q, theta = np.zeros((8, n, n, n)), x + y - omega * t
        q[0] = np.cos(theta)
        q[1] = q[2] = (omega * np.cos(theta) + damping * np.sin(theta)) / 2
        return 1e-8 * np.exp(-damping * t) * q

    q, _ = solve(linear(0), 500, nu=0.01, zeta=0.01, kappa=0, dt=0.002)
    assert_allclose(abs(q[0] - linear(1)[0]).max() / 1e-8, error, rtol=0.01)


@pytest.mark.parametrize(
    ("n", "energy", "changes"),
    [(16, 1.1709298777, (1.25e-6, -1.72e-5)), (32, 1.1711303977, (2.76e-8, -4.39e-7))],
)
def test_conserves_mass_and_energy(solve, halocline, n, energy, changes):
    solve((n, n, n), 40, amplitude=0.3, nu=0.05, zeta=0.05, eta=0.05, kappa=0.05, dt=0.005)
    rows = halocline.monitors("out")
    first, last = (np.array([row["mass"], row["energy"]]) for row in rows[[0, -1]])
    assert_allclose(first, [1.0169941132, energy], rtol=1e-10)
    assert_allclose(last - first, changes, rtol=0.005)


def test_third_order_in_time(solve):
    runs = [solve((16, 16, 16), steps, dt=0.4 / steps)[0] for steps in (10, 20, 40)]
    differences = abs(np.diff(runs, axis=0)).max(axis=(1, 2, 3, 4))
    assert_allclose(differences, [7.48e-6, 9.39e-7], rtol=0.002)


@pytest.mark.usefixtures("quick_kernels")
def test_drawn_forcing_is_a_fresh_helical_wave_each_step(solve):
    def spectrum(steps, **params):
        """The waves in u, in steps so short that only the kicks count: {k: amplitude}."""
        q, _ = solve((16, 16, 16), steps, amplitude=0, dt=1e-12, forcing=1, wavenumber=5, **params)
        modes = np.fft.fftn(q[1:4], axes=(1, 2, 3)).T / 16**3 / 1e-6
        strong = np.argwhere(np.linalg.norm(modes, axis=-1) > 1e-6)
        return {tuple((index + 8) % 16 - 8): modes[tuple(index)] for index in strong}

    first = spectrum(1)
    assert len(first) == 2  # k and -k
    for k, u in first.items():
        length = np.linalg.norm(k)
        assert abs(length - 5) < 0.87
        assert_allclose(np.vdot(u, u), length / 4, rtol=1e-12)
        assert_allclose(1j * np.cross(k, u), length * u, atol=1e-12)
    for k, u in spectrum(1, helicity=-1).items():
        assert_allclose(1j * np.cross(k, u), -np.linalg.norm(k) * u, atol=1e-12)
    assert spectrum(1, seed=2).keys() != first.keys()

    many = np.array(list(spectrum(60)))
    assert len(many) > 80
    # No direction stands out.
    assert_allclose(many.T @ many / len(many), np.eye(3) * 25 / 3, atol=3)


def outcome(halocline, *args, ranks=1):
    result = halocline.run(
        *("mhd", "--size", "19x14x11", "--steps", 7, "--report", 3, "--output", "out", *args),
        *settings({"adaptive": 1, "upwind": 1, "forcing": 0.05}),
        ranks=ranks,
    )
    history = (halocline.folder / "out" / "monitors.csv").read_text()
    return history, {key: result[key] for key in ("dt", "time", "monitors", "checksums")}


@pytest.fixture(scope="module")
def plain(tmp_path_factory, kernel_cache):
    """The outcome on one block and one CPU thread."""
    halocline = Command(tmp_path_factory.mktemp("mhd"), kernel_cache)
    return outcome(halocline, "--backend", "cpu", "--threads", 1)


@pytest.mark.parametrize(
    ("ranks", "split"), [(1, "1x1x1"), (5, "1x1x5"), (6, "1x3x2"), (8, "2x2x2"), (2, "2x2x2")]
)
def test_same_bits_on_slabs_pencils_and_boxes(halocline, backend, plain, ranks, split):
    assert outcome(halocline, "--backend", backend, "--split", split, ranks=ranks) == plain


@pytest.mark.parametrize("params", [{}, {"adaptive": 1, "upwind": 1, "forcing": 0.05}])
def test_holds_at_most_three_copies_of_the_state(halocline, backend, params):
    plan = halocline(
        "check", "mhd", "--backend", backend, "--size", "256x256x256", *settings(params)
    )
    held = int(re.search(r"\((\d+) bytes\) for \d+ arrays", plan.stdout)[1])
    assert 2 <= held / (8 * 8 * 256**3) <= 3


@pytest.mark.parametrize(
    "setting",
    [
        *("nu=-1", "zeta=-1", "eta=-1", "kappa=-1", "mu0=0", "cp=0", "cs0=0", "gamma=1", "dt=0"),
        *("cdt=0", "cdtv=0", "upwind=2", "adaptive=2", "helicity=1.5", "wavenumber=0"),
        *("draw=2", "kz=0.5", "ey=0"),
    ],
)
def test_refuses_an_invalid_parameter_by_name(halocline, setting):
    message = halocline.error("run", "mhd", "--set", setting, "--no-output")
    assert re.search(rf"\b{setting.split('=')[0]}\b", message)
