"""The bundled libraries, through small models that use them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference import differences

pytestmark = pytest.mark.usefixtures("quick_kernels")


def literal(values):
    return f"({', '.join(map(literal, values))})" if np.ndim(values) else repr(float(values))


def test_tuple(halocline):
    rng = np.random.default_rng(1)
    shapes = {"a": 3, "b": 3, "p": 5, "q": 5, "M2": (2, 2), "M3": (3, 3), "M5": (5, 5), "W": (2, 5)}
    given = {name: rng.uniform(-1, 1, shape) for name, shape in shapes.items()}
    a, b, p, q, m2, m3, m5, wide = given.values()
    expected = {
        "dot(p, q)": p @ q,
        "norm(p)": np.linalg.norm(p),
        "unit(p)": p / np.linalg.norm(p),
        "cross(a, b)": np.cross(a, b),
        "outer(a, p)": np.outer(a, p),
        "apply(W, p)": wide @ p,
        "transpose(W)": wide.T,
        "diagonal(M5)": np.diagonal(m5),
        "trace(M5)": np.trace(m5),
        "inverse2(M2)": np.linalg.inv(m2),
        "inverse3(M3)": np.linalg.inv(m3),
        "clamp(p, -0.3, 0.4)": np.clip(p, -0.3, 0.4),
        "(smallest(p), largest(p))": (p.min(), p.max()),
        "(h(X), h(Y))": (3, 0.25),
    }
    lines = ["use tuple", "grid 1, 2 over 3, 0.5"]
    lines += [f"let {name} = {literal(values)}" for name, values in given.items()]
    lines += [f"field f{index} = {call}" for index, call in enumerate(expected)]
    halocline("run", halocline.write("m.halo", "\n".join(lines)), "--output", "out")
    arrays = halocline.snapshot("out")
    for index, (call, values) in enumerate(expected.items()):
        assert_allclose(arrays[f"f{index}"][0, 0].ravel(), np.ravel(values), 1e-12, err_msg=call)


def test_diagnostics(halocline, backend):
    v = np.random.default_rng(2).uniform(-2, 1, (5, 6, 7, 3))
    np.save(halocline.folder / "v.npy", v)
    length = np.linalg.norm(v, axis=-1)
    expected = {
        "rms_exp(v.y)": np.sqrt(np.mean(np.exp(2 * v[..., 1]))),
        "vector_max(v)": length.max(),
        "vector_min(v)": length.min(),
        "vector_rms(v)": np.sqrt(np.mean(length**2)),
        "vector_rms_exp(v)": np.sqrt(np.mean(np.exp(2 * v).sum(axis=-1))),
    }
    text = "use diagnostics\ngrid 7, 6, 5\nfield v = (0, 0, 0)\n"
    model = halocline.write("m.halo", text + f"monitor all = ({', '.join(expected)})")
    result = halocline.run(model, "--backend", backend, "--load", "v=v.npy", "--no-output")
    assert_allclose(result["monitors"]["all"], list(expected.values()), rtol=1e-14)


LENGTHS = (2.0, 3.0, 5.0)
DERIVATIVES = """
use fd
fn order() = {order}
grid {size} over {lengths}
boundary periodic
param waves = 1

let kappa = [2 * pi * waves / length for length in {box}]
let theta = dot(kappa, {position})
field f = sin(theta)
field v = [(1 + a^2) * f for a in 0..dim]
"""


@pytest.mark.parametrize("order", [2, 4, 6, 8])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_fd_converges_at_its_order(halocline, dim, order):
    """Doubling the waves of a plane wave doubles the spacing, as the wave sees it."""
    size, lengths = (44, 48, 40)[:dim], LENGTHS[:dim]
    position = np.stack(differences.centres(size, lengths), axis=-1)
    amplitudes = 1 + np.arange(dim) ** 2

    def exact(waves):
        k = 2 * np.pi * waves / np.array(lengths)
        sin, cos = np.sin(position @ k)[..., None], np.cos(position @ k)[..., None]
        values = {
            "d2(f, axes(dim - 1))": -(k[-1] ** 2) * sin,
            "grad(f)": k * cos,
            "grad(v)": np.outer(k, amplitudes).ravel() * cos,
            "div(v)": k @ amplitudes * cos,
            "laplace(v)": -(k @ k) * amplitudes * sin,
            "grad_div(v)": -k * (k @ amplitudes) * sin,
            "curl((f, 2 * f, -f))": np.cross(np.pad(k, (0, 3 - dim)), (1, 2, -1)) * cos,
        }
        if dim > 1:
            values["d11(f, Y, X)"] = -k[0] * k[1] * sin
            values["curl((f, 2 * f))"] = (2 * k[0] - k[1]) * cos
        return values

    text = DERIVATIVES.format(
        order=order,
        size=", ".join(map(str, size)),
        lengths=", ".join(map(str, lengths)),
        box=f"[{LENGTHS}(a) for a in 0..dim]",
        position=f"[({', '.join('xyz'[:dim])}, 0)(a) for a in 0..dim]",
    )
    model = halocline.write("m.halo", text + f"field all = ({', '.join(exact(1))})")
    errors = []
    for waves in (1, 2):
        halocline("run", model, f"--set=waves={waves}", "--output", f"out{waves}")
        expected = exact(waves).values()
        ends = np.cumsum([values.shape[-1] for values in expected])
        parts = np.split(halocline.snapshot(f"out{waves}")["all"], ends[:-1], axis=-1)
        errors.append([np.linalg.norm(p - e) / np.linalg.norm(e) for p, e in zip(parts, expected)])
    assert_allclose(np.log2(errors[1]) - np.log2(errors[0]), order, atol=0.15)


def test_fd_is_second_order_unless_told_and_has_the_sixth_difference(halocline):
    model = halocline.write(
        "m.halo",
        "use fd\ngrid 7 over 3.5\nboundary periodic\nfield f = i == 3\n"
        "field all = (d1(f, X), laplace(f), delta6(f, X))",
    )
    halocline("run", model, "--output", "out")
    assert halocline.snapshot("out")["all"].T.tolist() == [
        [0, 0, 1, 0, -1, 0, 0],
        [0, 0, 4, -8, 4, 0, 0],
        [1, -6, 15, -20, 15, -6, 1],
    ]


@pytest.mark.parametrize("order", [0, 3, 10])
def test_fd_refuses_other_orders(halocline, order):
    model = halocline.write(
        "m.halo", f"use fd\nfn order() = {order}\ngrid 9\nboundary periodic\nfield f = d1(x, X)"
    )
    assert "order()" in halocline.error("check", model)


POISSON = """
use fd; use cg
grid 23, 17 over 2, 1
param strength = 1
field f = 0
field p = 0
boundary: p dirichlet(0)

fn minus_laplace(u) = -laplace(u)
scalar count = cg(p, minus_laplace, strength * f, 1e-12)
monitor iterations = count
"""


def test_cg_solves_coupled_fields_with_their_own_staggering_and_rules(halocline, backend):
    text = """
use fd, cg
grid 12, 9 over 1, 1
field u at (0.5, 0) = 0
field v = 0
boundary: u dirichlet(x + y), v dirichlet(x * y)
fn op(w) = 2 * w + (w.y, w.x) * (i < nx - 1) - laplace(w)
let exact = (x + dx / 2 + y, x * y)
cg((u, v), op, 2 * exact + (exact.y, exact.x) * (i < nx - 1), 1e-12)
monitor error = max(abs((u, v) - exact))
"""
    result = halocline.run(halocline.write("m.halo", text), "--backend", backend, "--no-output")
    assert result["monitors"]["error"] == pytest.approx([0, 0], abs=1e-9)


def test_cg_solves_a_poisson_problem(halocline, backend):
    def minus_d2(n, length):
        matrix = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
        matrix[0, 0] = matrix[-1, -1] = 3
        return matrix * (n / length) ** 2

    f = np.random.default_rng(3).normal(size=(17, 23))
    np.save(halocline.folder / "f.npy", f)
    matrix = np.kron(np.eye(17), minus_d2(23, 2)) + np.kron(minus_d2(17, 1), np.eye(23))
    problem = (halocline.write("m.halo", POISSON), "--load", "f=f.npy")

    result = halocline.run(*problem, "--backend", backend, "--output", "out")
    p = halocline.snapshot("out")["p"]
    assert_allclose(p.ravel(), np.linalg.solve(matrix, f.ravel()), rtol=0, atol=1e-12)
    assert 20 < result["monitors"]["iterations"] < 14.2 * np.sqrt(np.linalg.cond(matrix))

    split = halocline.run(*problem, "--backend", "cpu", "--no-output", ranks=3)
    assert (split["monitors"], split["checksums"]) == (result["monitors"], result["checksums"])

    solved = halocline.run(*problem, "--backend", backend, "--set", "strength=0", "--no-output")
    assert solved["monitors"]["iterations"] == 0


def test_second_differences_of_a_constant_are_exactly_zero(halocline):
    text = "use fd\nfn order() = 8\ngrid 25, 25 over 1, 1\nprecision f32\nboundary periodic\n"
    model = halocline.write("m.halo", text + "field u = 0.7\nmonitor m = max(abs(laplace(u)))")
    assert halocline.run(model, "--no-output")["monitors"]["m"] == 0


def test_a_models_values_hide_nothing_from_a_library(halocline):
    text = "use fd\ngrid 8 over 4\nparam spacing = 3\nlet total = 5\nscalar d2 = 1\nfield u = 0\n"
    model = halocline.write("m.halo", text + "monitor m = max(laplace(x^2)) * spacing + total")
    assert halocline.run(model, "--no-output")["monitors"]["m"] == 11


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("let a = laplace(u)", "'use fd' brings a function so named"),
        ("use fd\nparam order = 4\nlet a = laplace(u)", "write 'fn order() = ...'"),
    ],
)
def test_mistakes_with_libraries_are_explained(halocline, lines, message):
    model = halocline.write("m.halo", f"grid 8\nboundary periodic\nfield u = x\n{lines}")
    assert message in halocline.error("check", model)


def test_a_library_can_be_printed(halocline):
    assert "fn laplace(f)" in halocline("models", "fd").stdout


def test_a_field_beside_a_number_in_a_tuple_is_still_passed_by_reference(halocline):
    lines = [
        "grid 4; field u = 1; field v = 1; field w = 0",
        "fn add(p) { p.x += p.y; return total(p) }",
        "for f, c in ((u, 2), (v, 3)) { f = c * f }",
        "for f, c in ((u, 5),) { u += c; w = f }",
        "scalar s = max(add((v, 10)))",
        "monitor m = (max(u), max(v), max(w), s)",
    ]
    model = halocline.write("m.halo", "\n".join(lines))
    assert halocline.run(model, "--no-output")["monitors"]["m"] == [7, 13, 7, 23]


def test_wavelet(halocline):
    s = np.arange(-100, 300) / 100
    bell, sine = np.exp(-((s / 0.3) ** 2)), np.sin(4 * np.pi * s)
    expected = {
        "gaussian(x, 0.3)": bell,
        "gaussian_derivative(x, 0.3)": -2 * s / 0.09 * bell,
        "ricker(x, 1 / (0.3 * pi))": (1 - 2 * (s / 0.3) ** 2) * bell,
        "ramped_sine(x, 2, 3)": sine * (1 - np.cos(np.pi * np.clip(s / 1.5, 0, 1))) / 2,
        "tone_burst(x, 2, 3)": sine * np.pad(np.hanning(151), (100, 149)),
    }
    text = f"use wavelet\ngrid 400 over 4 from -1.005\nfield f = ({', '.join(expected)})"
    halocline("run", halocline.write("m.halo", text), "--output", "out")
    for actual, (call, values) in zip(halocline.snapshot("out")["f"].T, expected.items()):
        assert_allclose(actual, values, rtol=0, atol=1e-12, err_msg=call)
