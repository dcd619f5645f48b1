"""`e at P`, and sources at many points, against NumPy."""

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("quick_kernels")

SPLITS = [(1, "1x1"), (1, "3x2"), (3, "1x3")]


def share_out(shape, points, amounts, periodic=False):
    """What sources give the cells of a grid with unit spacing."""
    cells = np.zeros(shape)
    for (x, y), amount in zip(points, amounts, strict=True):
        (i, wx), (j, wy) = divmod(x - 0.5, 1), divmod(y - 0.5, 1)
        for row, a in (int(j), 1 - wy), (int(j) + 1, wy):
            for column, b in (int(i), 1 - wx), (int(i) + 1, wx):
                if periodic or (0 <= row < shape[0] and 0 <= column < shape[1]):
                    cells[row % shape[0], column % shape[1]] += a * b * amount
    return cells


def run(halocline, backend, text, *args, **options):
    model = halocline.write("model.halo", text)
    args = ("--backend", backend, "--output", "out", "--overwrite", *args)
    return halocline.run(model, *args, **options)


@pytest.mark.parametrize(("ranks", "split"), SPLITS)
def test_interpolation_is_exact_for_a_bilinear_field_up_to_the_walls(
    halocline, backend, ranks, split
):
    text = """
grid 37, 29 over 2, 1 from -1, 0
fn f(x, y) = 1 + 2 * x - 3 * y + x * y
field u = f(x, y)
field v at (0.5, 0) = f(x, y)
boundary: u = f(x, y), v = f(x, y)
let places = ((-1, 0), (1, 1), (-1, 0.4), (0.3, 0.999), (0.123, 0.456), (0, 0.5))
scalar p = (-0.999, 0.001)
scalar q = (1, 0.77)
monitor exact = [f(a, b) for a, b in places]
monitor centred = u at places
monitor staggered = v at places
monitor both = (u, v) at (0.246, 0.912) / 2
monitor moving = (u, v) at (p, q) + (0, 0)
monitor outside = u at (p + 3)
"""
    found = run(halocline, backend, text, "--split", split, ranks=ranks)["monitors"]
    assert found["centred"] == pytest.approx(found["exact"], abs=1e-14)
    assert found["staggered"] == pytest.approx(found["exact"], abs=1e-14)
    assert found["both"] == pytest.approx([found["exact"][4]] * 2, abs=1e-14)
    assert found["moving"] == pytest.approx([-1.001999] * 2 + [1.46] * 2, abs=1e-14)
    assert found["outside"] is None


def test_hundreds_of_lone_probes_cost_what_one_set_does(halocline, backend):
    places = [(q / 19, 3 + q % 7) for q in range(300)]
    np.save(halocline.folder / "places.npy", places)
    lone = "\n".join(f"probe p{q} = (u, v) at {place}" for q, place in enumerate(places))
    text = f"""
grid 16, 12
field u = random(i, j)
field v at (0.5, 0) = x * y
boundary: periodic
let places = {tuple(places)}
step {{
  {lone}
  probe all = (u, v) at read("places.npy")
  u = 0.5 * (u[X] + u[-Y])
  probe later = (u, v) at places(9)
}}
monitor apart = [u at place for place in places]
monitor together = u at places
"""
    found = run(halocline, backend, text, "--steps", 4, "--fuse", 2, "--split", "2x2")["monitors"]
    assert found["apart"] == found["together"]
    assert halocline("check", "model.halo", "--fuse", 2, "--emit").stdout.count(" SAMPLE(") < 100
    together = halocline.probe("out", "all")
    for q in 0, 1, 9, 299:
        assert (halocline.probe("out", f"p{q}")[:, 0] == together[:, q]).all()
        assert halocline.probe("out", f"positions/p{q}").tolist() == [list(places[q])]
    assert (halocline.probe("out", "later")[:-1, 0] == together[1:, 9]).all()


def test_a_wall_is_sampled_through_its_rule(halocline):
    text = "grid 1, 1\nfield u = 5\nboundary y+: u dirichlet(1)\nmonitor m = u at (0.5, %s)\n"
    assert run(halocline, "cpu", text % 1)["monitors"]["m"] == 1
    message = halocline.error("run", halocline.write("bare.halo", text % 0))
    assert "'u' beyond the y- wall" in message


@pytest.mark.parametrize(("periodic", "count"), [(False, 2000), (True, 2000), (True, 5000)])
@pytest.mark.parametrize(("ranks", "split"), SPLITS)
def test_thousands_of_sources_each_with_its_own_trace(
    halocline, backend, ranks, split, periodic, count
):
    rng = np.random.default_rng(1)
    points = rng.random((count, 2)) * (700, 90)
    points[:3] = (0, 0), (700, 90), (350, 45)
    traces = rng.random((7, len(points)))
    np.save(halocline.folder / "points.npy", points)
    np.save(halocline.folder / "traces.npy", traces)
    text = f"""
grid 700, 90
field u = 0
boundary: {"periodic" if periodic else "u = 0"}
step {{
  u = u[X] + 0.5 * u[-Y]
  source u at read("points.npy") += (1 + i) * read("traces.npy")(n)
}}
"""
    run(halocline, backend, text, "--steps", 7, "--fuse", 3, "--split", split, ranks=ranks)
    u = np.zeros((90, 700))
    for amounts in traces:
        around = np.pad(u, 1, mode="wrap" if periodic else "constant")
        u = around[1:-1, 2:] + 0.5 * around[:-2, 1:-1]
        u += (1 + np.arange(700)) * share_out(u.shape, points, amounts, periodic)
    np.testing.assert_allclose(halocline.snapshot("out")["u"], u, rtol=1e-12)


def test_a_source_where_four_blocks_meet_gives_each_a_quarter(halocline, backend):
    text = "grid 8, 8\nfield u = 0\nstep { source u at ((4, 4), (4, 4)) += 2 }\n"
    run(halocline, backend, text, "--steps", 1, "--split", "2x2", ranks=4)
    u = halocline.snapshot("out")["u"]
    assert (u[3:5, 3:5] == 1).all()
    assert u.sum() == 4


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_a_set_of_sources_has_the_bits_of_its_points_in_turn(halocline, backend, precision):
    text = """
grid 300, 200
param together = 1
field u = 0
field c = 1 + random(i, j)
boundary: u neumann(0), c neumann(0)
let places = [(100.3 + 0.7 * q, 60 + q / 3) for q in 0..6]
let amounts = [if q == 4 then c[Y] else c * sin(t - q) / (q + 1) for q in 0..6]
step {
  u = 0.25 * (u[X] + u[-X] + u[Y] + u[-Y])
  if together {
    source u at places -= amounts
  } else {
    for q in 0..6 { source u at places(q) -= amounts(q) }
  }
}
"""
    args = ("--steps", 9, "--fuse", 4, "--precision", precision, "--set")
    results = [run(halocline, backend, text, *args, f"together={k}") for k in (0, 1)]
    assert results[0]["checksums"] == results[1]["checksums"]
    assert halocline.snapshot("out")["u"].any()


def test_a_sample_can_steer_the_step(halocline, backend):
    text = """
grid 16, 16 over 1, 1
boundary periodic
field flow = (0.25, -0.5)
scalar tracer = (0.5, 0.5)
field u = 1
step { tracer += (flow at tracer) / 8; u += u at (0.3, 0.3) }
monitor place = tracer
monitor level = max(u)
"""
    found = run(halocline, backend, text, "--steps", 10, "--split", "2x2")["monitors"]
    assert found["place"] == pytest.approx([0.8125, -0.125])
    assert found["level"] == pytest.approx(1024)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("monitor m = u at (9, 1)", "this point is outside the grid, whose x runs from 0 to 8"),
        ("source u at ((1, 1), (1, -2)) += 1", "point 1 of these is outside the grid"),
        ("monitor m = u at (1, 2, 3)", "a point on this grid needs 2 values"),
        ("monitor m = u at (x, 1)", "cannot vary from cell to cell"),
        ("monitor m = u at (2, 2) - 1", "write '(u at P) - a' or 'u at (P - a)'"),
        ("stop when u at (2, 2) > 1", "this '>' could act on the value or on the point"),
        ("monitor m = u at (2, 2) - u at (3, 3)", "each 'at' needs brackets of its own"),
        ("source u at ((1, 1), (2, 2)) += (1, 2, 3)", "needs 2 values, but this is a tuple of 3"),
        ("source u at [(1, 1) for q in 0..65] += 1", "65 of these points lie around one cell"),
        ("source u at [(t, q / 9) for q in 0..65] += 1", "at most 64 points that move"),
        ("probe p = u at (1, 1)", "the model has no step"),
        ("step { probe p = u }", "say where the probe is with 'at'"),
        ("step { probe p = n; probe p = t }", "there is already a probe 'p'"),
    ],
)
def test_refusals(halocline, line, message):
    model = halocline.write("bad.halo", f"grid 8, 8\nfield u = 0\n{line}\n")
    assert message in halocline.error("check", model)


@pytest.mark.parametrize(
    ("header", "is_refused"),
    [
        ("y,x", True),
        ("Z [m];X [m]", True),
        ("# y, x", True),
        ("y,x\nm,m\n# surveyed", True),
        ("x,z", False),
        ("x1,x2", False),
        ("x,y\n# y is depth, x is offset", False),
        ("# receivers at y=1.5, x varying", False),
    ],
)
@pytest.mark.parametrize("points", ["table", "table(1)", "(table(0), (1, 1))"])
def test_a_header_that_swaps_the_axes(halocline, header, is_refused, points):
    rows = "1.5;2.5\n3.5;4.5\n" if ";" in header else "1.5,2.5\n3.5,4.5\n"
    halocline.write("p.csv", f"Receivers\n\n{header}\n{rows}")
    text = 'grid 8, 8; field u = x; let table = read("p.csv"); monitor any = table(1, 0)\n'
    halocline("check", halocline.write("table.halo", text))
    model = halocline.write("points.halo", f"{text}monitor m = u at {points}")
    said = halocline("check", model, status=2 * is_refused).stderr
    assert ("the header of p.csv names the axes in another order" in said) == is_refused
