"""The bundled Gray-Scott model against NumPy."""

import pytest
from numpy.testing import assert_allclose

from reference import gray_scott

CHANGED = {"Du": 0.2, "Dv": 0.1, "feed": 0.03, "kill": 0.058, "dt": 0.75}


@pytest.mark.parametrize(
    ("precision", "params", "tolerance"), [("f32", {}, 1e-4), ("f64", CHANGED, 1e-12)]
)
def test_matches_numpy(halocline, backend, precision, params, tolerance):
    result = halocline.run(
        *("gray_scott", "--backend", backend, "--precision", precision),
        *("--size", "59x43", "--steps", 300, "--output", "out"),
        *(f"--set={name}={value}" for name, value in params.items()),
    )
    arrays, fields = halocline.snapshot("out"), gray_scott.run((59, 43), 300, **params)
    assert fields["v"].max() > 0.2  # the pattern is alive
    for name, expected in fields.items():
        assert_allclose(arrays[name], expected, rtol=0, atol=tolerance)
        assert_allclose(result["monitors"][f"mean_{name}"], expected.mean(), rtol=tolerance)
