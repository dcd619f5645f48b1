"""A GPU's kernel reads across the periodic ends that its block spans, with no exchange."""

import pytest

MODEL = """
grid {size}
precision f32
boundary periodic
param steps = 11
param report = 5
field u = random(i, j)
field c = 1 + i % 3
step {{
  let flux = [c * (u[2 * e] - u[-e]) for e in axes]
  u = (u + 0.01 * total([flux(q) - flux(q)[-axes(q)] for q in 0..dim]) + u[total(axes)]) / 2
  source u at 0.75 * (1 + 0 * spacing) += 0.1
  probe corner = u at 0.25 * (1 + 0 * spacing)
  monitor mass = sum(u)
}}
"""


@pytest.mark.parametrize(
    ("size", "options", "shape"),
    [
        ("1, 9", "--fuse 2", "driver=1,cells=1"),
        ("5, 70", "--fuse 3", "driver=1,cells=1"),
        ("128, 3", "--fuse 2", "driver=1,cells=4"),
        ("132, 40", "--fuse 2 --split 1x3", "driver=1,cells=4"),
        ("130, 40", "--fuse 2", "driver=1,cells=4"),
        ("131, 90", "--fuse 3", "driver=3"),
        ("131, 90", "--fuse 3 --split 2x1", "driver=3"),
        ("131, 90", "--fuse 3 --split 1x3", "driver=3"),
        ("24, 21, 19", "--fuse 2", "driver=1,cells=2"),
        ("68, 2, 30", "--fuse 1 --split 1x1x2", "driver=1,cells=2"),
        ("4, 11, 13", "--fuse 1", "driver=2,cells=4"),
        ("136, 11, 13", "--fuse 1", "driver=2,cells=4"),
    ],
)
@pytest.mark.usefixtures("gpu")
def test_a_gpu_has_the_bits_of_a_cpu(halocline, size, options, shape):
    model = halocline.write("flux.halo", MODEL.format(size=size))
    cpu = halocline.run(model, "--backend", "cpu", "--fuse", 1, "--output", "cpu")
    args = ("--backend", "cuda", *options.split(), "--output", "gpu")
    cards = {"HALOCLINE_GPUS": "0,0,0"} if "1x3" in options else {}  # whose exchanges overlap
    gpu = halocline.run(model, *args, env={"HALOCLINE_SHAPE": shape, **cards})
    assert gpu["checksums"] == cpu["checksums"]
    assert gpu["monitors"] == cpu["monitors"]
    assert (halocline.probe("gpu", "corner") == halocline.probe("cpu", "corner")).all()
