"""--load: arrays as NumPy and h5py save them, and a clear message for each unfit one."""

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("quick_kernels")

NX, NY = 13, 7
NUMBERS = np.arange(NX * NY).reshape(NY, NX)
NOISE = np.random.default_rng(1).normal(size=(NY, NX))


def load(halocline, files, *args, grid=f"{NX}, {NY}", **options):
    """What a model holds after loading each of `files` into a field of its own."""
    fields = "".join(f"field {name} = 0\n" for name in files)
    model = halocline.write("still.halo", f"grid {grid}\n{fields}")
    loads = [word for name, file in files.items() for word in ("--load", f"{name}={file}")]
    halocline("run", model, *loads, *args, "--output", "out", **options)
    return halocline.snapshot("out")


def refusal(halocline, file, *args, **options):
    model = halocline.write("still.halo", f"grid {NX}, {NY}\nfield u = 0\n")
    message = halocline.error("run", model, "--load", f"u={file}", *args, **options)
    assert "HDF5-DIAG" not in message
    assert not (halocline.folder / "runs").exists()
    return message


def typed_arrays():
    """An array of each real type, in both byte orders, that reaches the ends of its range."""
    arrays = {"flags": NUMBERS % 3 == 0, "wide": NOISE.astype(np.longdouble)}
    for code in ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"):
        if code[0] == "f":
            values = NOISE.astype(code)
            values[0, :2] = np.finfo("f2").max, np.finfo("f2").smallest_subnormal
        else:
            values = NUMBERS.astype(code)
            values[0, :2] = np.iinfo(code).min, np.iinfo(code).max
            if code[1] == "8":  # ties, and their neighbours, between two doubles
                values[1] = 2**54 + np.arange(NX)
        arrays[f"little_{code}"] = values.astype("<" + code)
        arrays[f"big_{code}"] = values.astype(">" + code)
    return arrays


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("container", ["npy", "hdf5"])
def test_every_real_type_is_converted(halocline, tmp_path, container, precision):
    arrays = typed_arrays()
    with h5py.File(tmp_path / "all.h5", "w") as file:
        for name, values in arrays.items():
            file[name] = values
            np.save(tmp_path / name, values)
    files = {name: f"{name}.npy" if container == "npy" else "all.h5" for name in arrays}
    loaded = load(halocline, files, "--precision", precision)
    for name, values in arrays.items():
        expected = values.astype(np.float32 if precision == "f32" else np.float64)
        np.testing.assert_array_equal(loaded[name], expected, err_msg=name, strict=True)


@pytest.mark.parametrize(("ranks", "split"), [(1, "1x1"), (3, "4x2")])
def test_every_layout_gives_the_same_field(halocline, tmp_path, ranks, split):
    for version in (1, 2, 3):
        with (tmp_path / f"version{version}.npy").open("wb") as file:
            np.lib.format.write_array(file, NOISE, version=(version, 0))
    np.save(tmp_path / "fortran", np.asfortranarray(NOISE))
    with h5py.File(tmp_path / "really hdf5.npy", "w", userblock_size=512) as file:
        file["named"] = NOISE
        file.create_dataset("deep/packed", data=NOISE, chunks=(3, 4), compression="gzip")
        file["alias"] = h5py.SoftLink("/deep/packed")
    files = {name: f"{name}.npy" for name in ("version1", "version2", "version3", "fortran")}
    np.savetxt(tmp_path / "table.csv", NOISE, delimiter=",", header="noise")
    files["table"] = "table.csv"
    files["named"] = "really hdf5.npy"
    files["packed"] = "really hdf5.npy:deep/packed"
    files["linked"] = "really hdf5.npy:/alias"
    loaded = load(halocline, files, "--split", split, ranks=ranks)
    for name in files:
        np.testing.assert_array_equal(loaded[name], NOISE, err_msg=name)


def test_one_dimension(halocline, tmp_path):
    np.save(tmp_path / "line", NOISE[0])
    loaded = load(halocline, {"u": "line.npy"}, "--split", 3, grid=NX)
    np.testing.assert_array_equal(loaded["u"], NOISE[0], strict=True)


def test_a_run_goes_on_from_its_own_snapshot(halocline):
    model = halocline.write(
        "smooth.halo",
        "grid 31, 17\nboundary periodic\nfield u = sin(i * j)\n"
        "step {\n  u = (u + u[X] + u[-Y]) / 3\n}\n",
    )
    halocline("run", model, "--steps", 10, "--every", 4, "--output", "whole")
    args = ("--steps", 6, "--load", "u=whole/step-000000004.vtkhdf", "--output", "rest")
    halocline("run", model, *args, ranks=2)
    np.testing.assert_array_equal(halocline.snapshot("rest")["u"], halocline.snapshot("whole")["u"])
    assert "no dataset 'v'; it has u\n" in refusal(halocline, "whole/step-000000004.vtkhdf:v")


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (
            NOISE.T,
            "shape (13, 7), but the grid needs (7, 13), that is (ny, nx); save its transpose",
        ),
        (NOISE.ravel(), "shape (91,), but the grid needs (7, 13)"),
        (NOISE[np.newaxis], "shape (1, 7, 13), but the grid needs (7, 13)"),
        (np.float64(1), "shape (), but the grid needs (7, 13)"),
        (NOISE + 1j, "complex numbers"),
        (np.zeros((NY, NX), "f4,i4"), "records"),
        (NUMBERS.astype("S3"), "text"),
        (NOISE + 1e300, "1e+300, which is too large for f32"),
    ],
)
def test_an_unfit_array_is_refused(halocline, tmp_path, values, reason):
    np.save(tmp_path / "unfit.npy", values)
    with h5py.File(tmp_path / "unfit.h5", "w") as file:
        file["u"] = values
    for name in ("unfit.npy", "unfit.h5"):
        message = refusal(halocline, name, "--precision", "f32")
        assert name in message
        assert reason in message


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("absent.npy", "No such file"),
        ("folder", "is a folder"),
        ("empty.npy", "is empty"),
        ("bare.bin", "give read() their type and shape"),
        ("table.csv:u", "has no datasets"),
        ("archive.npz", "numpy.save"),
        ("objects.npy", "Python objects"),
        ("cut.npy", "is truncated"),
        ("twice.npy", "more than one array"),
        ("good.npy:u", "has no datasets"),
        ("cut.h5", "truncated"),
        ("good.h5", "no dataset 'u'; it has deep/v, packed"),
        ("good.h5:deep", "no dataset 'deep'"),
        ("good.h5:packed", "compressed in a way"),
    ],
)
def test_an_unfit_file_is_refused(halocline, tmp_path, file, reason):
    np.save(tmp_path / "good", NOISE)
    np.save(tmp_path / "objects", NOISE.astype(object))
    np.savez(tmp_path / "archive", u=NOISE)
    np.savetxt(tmp_path / "table.csv", NOISE)
    NOISE.tofile(tmp_path / "bare.bin")
    with h5py.File(tmp_path / "good.h5", "w") as good:
        good["deep/v"] = NOISE
        good.create_dataset("packed", data=NUMBERS, compression="lzf")
    (tmp_path / "folder").mkdir()
    halocline.write("empty.npy", b"")
    halocline.write("twice.npy", 2 * (tmp_path / "good.npy").read_bytes())
    for kind in ("npy", "h5"):
        halocline.write(f"cut.{kind}", (tmp_path / f"good.{kind}").read_bytes()[:-9])
    assert reason in refusal(halocline, file)


@pytest.mark.parametrize("dataset", ["link", "group/u", "alias", "stored", "virtual"])
def test_a_file_cannot_draw_on_another(halocline, tmp_path, dataset):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["u"] = NOISE
    NOISE.tofile(tmp_path / "other.raw")
    with h5py.File(tmp_path / "front.h5", "w") as file:
        file["link"] = h5py.ExternalLink("other.h5", "u")
        file["group"] = h5py.ExternalLink("other.h5", "/")
        file["alias"] = h5py.SoftLink("/link")
        file.create_dataset("stored", NOISE.shape, "f8", external=[("other.raw", 0, NOISE.nbytes)])
        layout = h5py.VirtualLayout(NOISE.shape, "f8")
        layout[:] = h5py.VirtualSource("other.h5", "u", NOISE.shape)
        file.create_virtual_dataset("virtual", layout)
    assert "lies in another file" in refusal(halocline, f"front.h5:{dataset}")


def test_a_fault_that_one_rank_finds_stops_them_all(halocline, tmp_path):
    values = NOISE.copy()
    values[-1, -1] = 1e300
    np.save(tmp_path / "corner", values)
    assert "too large" in refusal(halocline, "corner.npy", "--precision", "f32", ranks=3)
