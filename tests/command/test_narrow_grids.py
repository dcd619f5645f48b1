"""A GPU's strip that reaches from wall to wall has little margin, or none."""

import pytest

STEPS = {
    "direct": "u = (u[2 * X] + u[-X] + u[total(axes)] + u[-total(axes)]) / 4",
    "flux": "let q = c * (u[X] - u[-Y]); u += 0.1 * (q[X] - q[-2 * X]) / c",
    "staggered": "v += 0.1 * (u[X] - u); u += 0.1 * (v - v[-X] + u[Y] - u)",
}

MODEL = """
grid {size}
precision f32
param steps = 11
param report = 5
field u = random(i, j)
field v at X / 2 = 0
field c = 1 + i % 3
boundary: u = sin(x - t), v = 0, c neumann(0)
boundary x: v dirichlet(0)
boundary x+: u neumann(y)
step {{
  {step}
  source u at 0.75 * (1 + 0 * spacing) += 0.1
  monitor mass = sum(u)
}}
"""


@pytest.mark.parametrize(
    ("size", "step", "options", "cells"),
    [
        ("1, 9", "flux", "--fuse 2", 1),
        ("30, 70", "direct", "--fuse 5", 1),
        ("59, 70", "flux", "--fuse 4 --split 1x3", 2),
        ("120, 7", "staggered", "--fuse 3", 4),
        ("239, 7", "direct", "--fuse 3", 8),
        ("27, 21, 19", "direct", "--fuse 2", 2),
        ("28, 21, 19", "staggered", "--fuse 2 --split 1x1x2", 1),
    ],
)
@pytest.mark.usefixtures("gpu")
def test_a_gpu_has_the_bits_of_a_cpu(halocline, size, step, options, cells):
    model = halocline.write("channel.halo", MODEL.format(size=size, step=STEPS[step]))
    args = (model, "--backend", "cuda", *options.split())
    shape = {"HALOCLINE_SHAPE": f"driver=1,cells={cells}"}
    assert "ONE_STRIP = 1" in halocline("check", *args, "--emit", env=shape).stdout
    cpu = halocline.run(model, "--backend", "cpu", "--fuse", 1, "--no-output")
    gpu = halocline.run(*args, "--no-output", env=shape)
    assert gpu["checksums"] == cpu["checksums"]
    assert gpu["monitors"] == cpu["monitors"]
