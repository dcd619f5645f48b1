"""Three dimensions and tuples in every file: snapshots, inputs, monitors, JSON and pictures."""

import re
import struct

import h5py
import numpy as np
import pytest

from folder_support import checksum

pytestmark = pytest.mark.usefixtures("quick_kernels")

# A value starts as its index in the snapshot's array, and grows by 1 in each step.
BOX = """\
grid 7, 6, 5 over 3.5, 1.5, 10 from -1, 2, 4
param steps = 3
let cell = i + nx * (j + ny * k)
field s = cell
field v = [3 * cell + c for c in 0..3]
field f = [5 * cell + c for c in 0..5]
scalar halved = 8
let pair = (s, -s)
output v, pair
monitor top = max(v)
step {
  monitor low = min(f)
  s += 1
  v += 1
  f += 1
  halved = halved / 2
}
monitor last = max(s)
"""
SHAPES = {"s": (5, 6, 7), "v": (5, 6, 7, 3), "f": (5, 6, 7, 5)}


@pytest.fixture
def box(halocline):
    return halocline.write("box.halo", BOX)


def after(steps):
    arrays = {
        name: np.arange(np.prod(s), dtype="f8").reshape(s) + steps for name, s in SHAPES.items()
    }
    return {**arrays, "pair": np.stack([arrays["s"], -arrays["s"]], axis=-1)}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_array_equal(found[name], values, err_msg=name, strict=True)


def test_h5py_reads_tuples_and_scalars(halocline, tmp_path, box):
    report = halocline.run(box, "--output", "out")
    assert_same(halocline.snapshot("out"), after(3))
    with h5py.File(tmp_path / report["files"]["snapshot"]) as file:
        scalars = {name: value[()] for name, value in file["checkpoint/scalars"].items()}
    assert scalars == {"dt": 1, "halved": 1}


@pytest.mark.parametrize("reader", ["vtkHDFReader", "vtkXdmfReader"])
def test_vtk_reads_vectors(halocline, tmp_path, box, reader):
    vtk = pytest.importorskip("vtk")
    to_numpy = pytest.importorskip("vtk.util.numpy_support").vtk_to_numpy
    snapshot = halocline.run(box, "--output", "out")["files"]["snapshot"]
    source = getattr(vtk, reader)()
    source.SetFileName(str(tmp_path / (snapshot if reader == "vtkHDFReader" else "out/run.xmf")))
    source.Update()
    image = source.GetOutputDataObject(0)
    assert image.GetBounds() == (-1, 2.5, 2, 3.5, 4, 14)

    expected = {name: values.reshape(210, -1).squeeze() for name, values in after(3).items()}
    if reader == "vtkXdmfReader":
        expected |= {f"f({c})": column for c, column in enumerate(expected.pop("f").T)}
        expected["pair"] = np.pad(expected["pair"], ((0, 0), (0, 1)))
    data = image.GetCellData()
    arrays = map(data.GetArray, range(data.GetNumberOfArrays()))
    assert_same({array.GetName(): to_numpy(array) for array in arrays}, expected)


def test_a_tuple_monitor_is_columns_and_a_list(halocline, tmp_path, box):
    assert halocline.run(box, "--steps", 2, "--output", "out")["monitors"] == {
        "top": [629, 630, 631],
        "low": [1, 2, 3, 4, 5],
        "last": 211,
    }
    assert (tmp_path / "out/monitors.csv").read_text().splitlines() == [
        "step,time,top.x,top.y,top.z,low(0),low(1),low(2),low(3),low(4),last",
        "0,0,627,628,629,,,,,,209",
        "2,2,629,630,631,1,2,3,4,5,211",
    ]
    said = halocline("run", box, "--steps", 2, "--no-output")
    assert "top = (629, 630, 631)  low = (1, 2, 3, 4, ...)  last = 211" in said.stderr
    assert re.search(r"low +\(1, 2, 3, 4, 5\)\n +last +211\n", said.stdout)
    untaken = halocline.run(box, "--steps", 0, "--no-output")["monitors"]
    assert untaken == {"top": [627, 628, 629], "low": None, "last": 209}


def test_the_checksum_covers_every_component(halocline, box):
    report = halocline.run(box, "--no-output", "--split", "2x1x2")
    assert report["checksums"].keys() == SHAPES.keys()
    for name, found in report["checksums"].items():
        assert int(found, 16) == checksum(after(3)[name].ravel())


@pytest.mark.any_mpi
@pytest.mark.parametrize(("ranks", "split"), [(3, "1x1x3"), (4, "2x2x1"), (5, "2x2x2")])
def test_slabs_pencils_and_boxes_write_the_same_files(halocline, tmp_path, box, ranks, split):
    halocline("run", box, "--output", "one")
    report = halocline.run(box, "--output", "many", "--split", split, ranks=ranks)
    assert report["split"] == [int(count) for count in split.split("x")]
    for path in (tmp_path / "one").iterdir():
        assert (tmp_path / "many" / path.name).read_bytes() == path.read_bytes(), path.name


@pytest.mark.parametrize(("ranks", "split"), [(1, "1x1x1"), (3, "2x2x2")])
@pytest.mark.parametrize("saved", ["C", "F", "hdf5"])
def test_tuples_are_loaded(halocline, tmp_path, box, saved, ranks, split):
    rng = np.random.default_rng(1)
    start = {name: rng.normal(size=shape) for name, shape in SHAPES.items()}
    with h5py.File(tmp_path / "all.h5", "w") as file:
        for name, values in start.items():
            file.create_dataset(name, data=values, compression="gzip")
            np.save(tmp_path / name, np.asfortranarray(values) if saved == "F" else values)
    loads = [f"--load={name}=" + ("all.h5" if saved == "hdf5" else f"{name}.npy") for name in start]
    halocline("run", box, *loads, "--steps", 1, "--split", split, "--output", "out", ranks=ranks)
    found = halocline.snapshot("out")
    for name, values in start.items():
        np.testing.assert_array_equal(found[name], values + 1, err_msg=name)


def test_a_run_goes_on_from_its_own_snapshot(halocline, box):
    snapshot = halocline.run(box, "--output", "first")["files"]["snapshot"]
    loads = [f"--load={name}={snapshot}" for name in SHAPES]
    halocline("run", box, *loads, "--output", "second", ranks=2)
    assert_same(halocline.snapshot("second"), after(6))


@pytest.mark.parametrize(
    ("field", "shape", "reason"),
    [
        ("s", (7, 6, 5), "needs (5, 6, 7), that is (nz, ny, nx); save its transpose"),
        ("s", (5, 6, 7, 1), "needs (5, 6, 7), that is (nz, ny, nx)\n"),
        ("v", (5, 6, 7), "needs (5, 6, 7, 3), that is (nz, ny, nx, components)\n"),
        ("v", (5, 6, 7, 4), "needs (5, 6, 7, 3)"),
        ("v", (3, 5, 6, 7), "put the components last"),
        ("v", (7, 6, 5, 3), "reverse its axes of space"),
    ],
)
def test_another_shape_is_refused(halocline, tmp_path, box, field, shape, reason):
    np.save(tmp_path / "unfit", np.zeros(shape))
    message = halocline.error("run", box, "--load", f"{field}=unfit.npy")
    assert f"has shape {shape}" in message
    assert reason in message


@pytest.mark.parametrize("size", ["7x6x5", "64x64x1", "9x1x300", "1x1x40", "2000x2x3"])
def test_any_box_gets_a_picture(halocline, tmp_path, box, size):
    picture = halocline.run(box, "--size", size, "--report", 1)["files"]["picture"]
    if picture is None:
        pytest.skip("built without cairo")
    assert struct.unpack(">II", (tmp_path / picture).read_bytes()[16:24]) == (1920, 1080)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_grid_beyond_32_bits_is_counted_and_refused(halocline, ranks):
    args = ("heat3d", "--size", "4096x4096x4096", "--precision", "f64", "--backend", "cpu")
    plan = halocline("check", *args, ranks=ranks).stdout
    counted = int(re.search(r"^memory.*\((\d+) bytes\)", plan, re.MULTILINE)[1])
    copy = 8 * 4096**3
    assert 2 * copy <= counted <= 1.1 * 2 * copy

    message = halocline.error("run", *args, ranks=ranks, status=1)
    assert 2 * copy <= float(re.search(r"([\d.]+) TiB", message)[1]) * 2**40 <= 3.3 * copy
    assert not list(halocline.folder.iterdir())
