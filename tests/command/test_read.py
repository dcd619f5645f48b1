"""`read`: arrays from files, indexed by coordinates, by time and by fields."""

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("quick_kernels")

VALUES = np.arange(7 * 5).reshape(7, 5) * 3


def run(halocline, text, *args, **options):
    model = halocline.write("model.halo", text)
    result = halocline.run(model, "--output", "out", "--overwrite", *args, **options)
    return result, halocline.snapshot("out")


def test_every_format_gives_the_same_values(halocline):
    folder = halocline.folder
    np.save(folder / "c.npy", VALUES.astype("<i2"))
    np.save(folder / "fortran.npy", np.asfortranarray(VALUES.astype(">f4")))
    VALUES.astype(">u2").tofile(folder / "raw.bin")
    np.savetxt(folder / "text.csv", VALUES, delimiter=";", header="a;b;c;d;e", comments="")
    with h5py.File(folder / "data.h5", "w") as file:
        file["deep/a"], file["other"] = VALUES, 0
    calls = '"c.npy"|"fortran.npy", 7, 5|"raw.bin", u16be, 7, 5|"text.csv"|"data.h5:deep/a"'
    parts = ", ".join(f"read({call})(j, i)" for call in calls.split("|"))
    _, arrays = run(halocline, f"grid 5, 7\nfield u = ({parts})\n")
    assert (arrays["u"] == VALUES[..., None]).all()


@pytest.mark.parametrize("walls", ["periodic", "u = 0"])
@pytest.mark.parametrize(("ranks", "split"), [(1, "1x1"), (3, "3x2")])
def test_a_large_array_is_padded_turned_and_shifted(halocline, backend, ranks, split, walls):
    table = np.random.default_rng(2).random((900, 700)).astype("f4")
    table.tofile(halocline.folder / "speed.bin")
    text = f"""
use tuple
let table = read("speed.bin", f32, 900, 700)
grid len(table) + 6, len(table(0)) + 4
precision f32
let c = table(clamp(i - 3, 0, 899), clamp(j - 2, 0, 699))
field u = c
boundary: {walls}
dt = max(c)
step {{ u = u[Y] + c[-X] }}
"""
    args = ("--steps", 2, "--fuse", 2, "--backend", backend, "--split", split)
    result, arrays = run(halocline, text, *args, ranks=ranks)
    u = c = np.pad(table.T, ((2, 2), (3, 3)), mode="edge")
    wraps = walls == "periodic"
    for _ in range(2):
        above = np.pad(u, ((0, 1), (0, 0)), mode="wrap" if wraps else "constant")[1:]
        u = above + np.pad(c, ((0, 0), (1, 0)), mode="wrap" if wraps else "edge")[:, :-1]
    assert (arrays["u"] == u).all()
    assert result["time"] == 2 * float(table.max())


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_indices_from_time_from_walls_from_arrays_and_from_fields(halocline, backend, precision):
    np.save(halocline.folder / "ids.npy", VALUES % 4)
    np.save(halocline.folder / "inflow.npy", VALUES.T)
    halocline.write("materials.csv", "eps\n1\n2.5\n4\n8\n")
    text = """
grid 5, 7
let ids, inflow, eps = read("ids.npy"), read("inflow.npy"), read("materials.csv")
field u = 0
field material = ids(j, i)
field state = 0
boundary x-: u = inflow(n, j)
step {
  u = u[-X] + eps(ids(j, i)) + eps(material) + (if n < len(eps) then eps(n) else 0)
  state = eps(floor(state) % 4)
}
monitor known = total(eps)
"""
    args = ("--steps", 5, "--backend", backend, "--precision", precision)
    result, arrays = run(halocline, text, *args)
    eps, u = np.array([1, 2.5, 4, 8]), np.zeros((7, 5))
    for n in range(5):
        u = np.hstack([VALUES[:, n : n + 1], u[:, :-1]]) + 2 * eps[VALUES % 4] + [*eps, 0][n]
    assert (arrays["u"] == u).all()
    assert (arrays["state"] == 2.5).all()
    assert result["monitors"]["known"] == 15.5


def test_on_a_mesh(halocline, backend):
    np.save(halocline.folder / "a.npy", VALUES.ravel())
    text = """
mesh "jittered" size 7, 5 over 1, 1
let a = read("a.npy")
field u = a(i)
scalar q = 0
step { repeat until q >= 3 max 9 { u += a(q) * a(i); q += 1 } }
"""
    _, arrays = run(halocline, text, "--steps", 1, "--backend", backend)
    assert (arrays["u"] == 10 * VALUES.ravel()).all()


@pytest.mark.parametrize(
    ("lines", "status", "message"),
    [
        ("u = a(7, 0)", 2, "index 7 is out of range for axis 0 of a.npy, whose shape is (7, 5)"),
        ("u = a(i, j)", 2, "axis 1 of a.npy, whose shape is (7, 5); a field has the shape (7, 5)"),
        ("u = a(j, i - 1)", 2, "index -1 is out of range for axis 1"),
        ("u = a(j, i / 2)", 2, "index 0.5 is not a whole number"),
        ("step { u = a(j, i)[X] }", 2, "index 5 is out of range for axis 1"),
        ("step { u = a(n, 0) }", 1, "index 7 is out of range for axis 0"),
        ("step { u = 1 + a(0, u) }", 1, "index 13 is out of range for axis 1"),
        ("step { u = a(0, sqrt(u - 1)) }", 1, "index NaN or infinity is out of range"),
        ("step { u = 1 }\nmonitor m = a(n, 0)", 1, "index 20 is out of range"),
        ("boundary x-: u = a(j, i)\nstep { u = u[-X] }", 2, "index -1 is out of range"),
        ("scalar q = 0\nrepeat until q > 9 max 20 { u = a(q, i); q += 1 }", 2, "index 7 is out"),
        ("u = a(1, 2, 3)", 2, "an array of shape (7, 5), so it cannot take 3 indices"),
        ("monitor m = max(a(0))", 2, "'max' goes over the grid's cells, but this is an array"),
        ("u = a[0, 1]", 2, "an array takes its indices in round brackets"),
        ("field v = a", 2, "index it by the cell, as in a(j, i)"),
        ('u = read("a.npy", 5, 7)(i, j)', 2, "(7, 5)"),
        ('fn a8(u8) = read("a.npy", u8, 5)\nu = a8(8)(j, i)', 2, "but (8, 5) was given"),
        ('u = read("none.npy")(i)', 2, "cannot read none.npy"),
        ("source u at a += 1", 2, "the shape (7, 5), but the grid needs (points, 2)"),
    ],
)
def test_refusals(halocline, lines, status, message):
    np.save(halocline.folder / "a.npy", VALUES)
    text = f'grid 5, 7\nparam steps = 20\nlet a = read("a.npy")\nfield u = 0\n{lines}\n'
    model = halocline.write("bad.halo", text)
    assert message in halocline.error("run", model, "--no-output", status=status)


def test_an_index_that_strays_inside_a_pass_is_found(halocline):
    np.save(halocline.folder / "a.npy", VALUES)
    text = 'grid 5, 7\nfield u = 0\nstep { u = read("a.npy")(j, i + (n == 1)) }\n'
    args = (halocline.write("bad.halo", text), "--no-output", "--steps", 4, "--fuse", 4)
    assert "index 5 is out of range" in halocline.error("run", *args, status=1)


def test_a_condition_guards_an_index(halocline):
    np.save(halocline.folder / "a.npy", VALUES)
    text = 'grid 9, 7\nfield u = 0\nstep { u = if i >= 4 then read("a.npy")(j, i - 4) else -1 }\n'
    _, arrays = run(halocline, text, "--steps", 1)
    assert (arrays["u"] == np.pad(VALUES, ((0, 0), (4, 0)), constant_values=-1)).all()


def test_a_file_is_found_beside_its_model_unless_the_command_names_it(halocline):
    (halocline.folder / "models").mkdir()
    halocline.write("models/a.csv", "1\n")
    halocline.write("b.csv", "2\n")
    text = 'grid 1\nparam file = "a.csv"\nfield u = read(file)(0)\nmonitor m = max(u)\n'
    args = (halocline.write("models/m.halo", text), "--no-output")
    assert halocline.run(*args)["monitors"]["m"] == 1
    assert halocline.run(*args, "--set", "file=b.csv")["monitors"]["m"] == 2
