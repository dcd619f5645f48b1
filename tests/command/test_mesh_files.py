"""Meshes as people save them, and the snapshots and pictures of runs on them."""

import h5py
import numpy as np
import pytest

from folder_support import contents
from mesh_support import DATA, POINTS, assert_close, distorted, msh, solve

pytestmark = pytest.mark.usefixtures("quick_kernels")

SMOOTHING = """
mesh "random" over 1, 1, 1
param steps = 2
field p = x + 2 * y^2
field jump at faces = 0
boundary: p dirichlet(x)
step {
  jump += area * (p[across] - p)
  p += 0.1 * faces(jump)
}
"""
FLAT = SMOOTHING.replace("1, 1, 1", "1, 1")


@pytest.fixture
def model(halocline):
    return halocline.write("m.halo", SMOOTHING)


def read_with_vtk(path):
    """The volumes of a file's cells as VTK measures them, their bounds, and the field `p`."""
    vtk = pytest.importorskip("vtk")
    to_numpy = pytest.importorskip("vtk.util.numpy_support").vtk_to_numpy
    if vtk.vtkVersion.GetVTKMajorVersion() * 100 + vtk.vtkVersion.GetVTKMinorVersion() < 907:
        pytest.skip("older versions of VTK measure some cells wrongly")
    reader = vtk.vtkXdmfReader() if path.suffix == ".xmf" else vtk.vtkHDFReader()
    reader.SetFileName(str(path))
    sizes = vtk.vtkCellSizeFilter()
    sizes.SetInputConnection(reader.GetOutputPort())
    sizes.Update()
    grid = sizes.GetOutputDataObject(0)
    area, volume, p = (to_numpy(grid.GetCellData().GetArray(n)) for n in ("Area", "Volume", "p"))
    bounds = [grid.GetCell(cell).GetBounds() for cell in range(len(p))]
    return area + volume, np.reshape(bounds, (-1, 3, 2)), p.copy()


# VTK measures a polyhedron by a triangulation of its own, which is not exact.
@pytest.mark.parametrize(
    ("text", "args", "file", "tolerance"),
    [
        (SMOOTHING, ("--mesh", POINTS), "step-000000002.vtkhdf", 1e-4),
        (SMOOTHING, ("--mesh", POINTS), "run.xmf", 0.02),
        (SMOOTHING, ("--mesh", DATA / "mixed.msh"), "step-000000002.vtkhdf", 1e-12),
        (FLAT, ("--size", "9x8"), "step-000000002.vtkhdf", 1e-12),
        (FLAT, ("--mesh", DATA / "quads.msh"), "run.xmf", 1e-12),
    ],
    ids=["polyhedra", "polyhedra_xdmf", "elements", "polygons", "flat_elements_xdmf"],
)
def test_vtk_reads_real_cells(halocline, text, args, file, tolerance):
    found = solve(halocline, halocline.write("m.halo", text), *args)
    volumes, bounds, p = read_with_vtk(halocline.folder / "out" / file)
    assert_close(volumes, found["mesh/volumes"], tolerance)
    np.testing.assert_array_equal(p, found["p"])
    for axis, sites in enumerate(found["mesh/sites"].T):
        assert ((bounds[:, axis, 0] < sites) & (sites < bounds[:, axis, 1])).all()


@pytest.mark.any_mpi
def test_files_do_not_depend_on_ranks(halocline, backend, model):
    args = (model, "--mesh", POINTS, "--every", 1)
    halocline.run(*args, "--output", "one", "--backend", "cpu", "--threads", 1)
    halocline.run(*args, "--output", "three", "--backend", backend, ranks=3)
    one, three = (contents(halocline.folder / folder) for folder in ("one", "three"))
    assert {"step-000000000.vtkhdf", "step-000000002.vtkhdf", "run.xmf.cells"} <= one.keys()
    assert one.keys() == three.keys()
    assert [name for name in one if one[name] != three[name] and name != "summary.png"] == []


@pytest.mark.parametrize("mesh", [POINTS, DATA / "plate_hole.msh"], ids=["cuts", "flat"])
def test_picture_shows_the_field(halocline, mesh):
    model = halocline.write("m.halo", SMOOTHING if mesh == POINTS else FLAT)
    picture = halocline.run(model, "--mesh", mesh, "--threads", 1)["files"]["picture"]
    if picture is None:
        pytest.skip("built without cairo")
    image = pytest.importorskip("PIL.Image").open(halocline.folder / picture)
    assert image.size == (1920, 1080)
    coloured = np.ptp(np.asarray(image.convert("RGB")), axis=2) > 30
    assert coloured.mean() > 0.15


def test_cells_keep_the_order_of_shuffled_points(halocline, model):
    points = np.loadtxt(POINTS)[:, 1:]
    order = np.random.default_rng(0).permutation(len(points))
    np.savetxt(halocline.folder / "shuffled.txt", points[order])
    plain = solve(halocline, model, "--mesh", POINTS)
    shuffled = solve(halocline, model, "--mesh", "shuffled.txt", ranks=2)
    np.testing.assert_array_equal(shuffled["mesh/sites"], points[order])
    for name in ("p", "mesh/volumes"):
        assert_close(shuffled[name], plain[name][order])
    volumes, _, p = read_with_vtk(halocline.folder / "out" / "step-000000002.vtkhdf")
    assert_close(volumes, plain["mesh/volumes"][order], 1e-4)
    assert_close(p, plain["p"][order])


def test_run_goes_on_from_loaded_cells_and_sides(halocline, backend, model):
    args = (model, "--mesh", POINTS)
    whole = solve(halocline, *args, "--steps", 4)
    half = solve(halocline, *args)
    (halocline.folder / "out" / "step-000000002.vtkhdf").rename(halocline.folder / "half.h5")
    np.save(halocline.folder / "p.npy", half["p"])
    loads = ("--load", "p=p.npy", "--load", "jump=half.h5")
    rest = solve(halocline, *args, *loads, "--backend", backend, ranks=3)
    for name in ("p", "jump"):
        np.testing.assert_array_equal(rest[name], whole[name])
    with h5py.File(halocline.folder / "half.h5") as file:
        assert list(file["VTKHDF/CellData"]) == ["p"]


def test_snapshot_of_another_mesh_is_refused(halocline, model):
    solve(halocline, model, "--mesh", POINTS)
    shuffled = halocline.write("shuffled", "\n".join(reversed(POINTS.read_text().splitlines())))
    args = ("--mesh", shuffled, "--load", "p=out/step-000000002.vtkhdf")
    assert "snapshot of another mesh: its cell 0" in halocline.error("run", model, *args, ranks=2)


def test_load_of_cells_into_sides_is_refused(halocline, model):
    np.save(halocline.folder / "cells.npy", np.zeros(246))
    args = ("--mesh", DATA / "mixed.msh", "--load", "jump=cells.npy")
    message = halocline.error("run", model, *args)
    assert "(246,)" in message
    assert "(1032,)" in message


def checksums(halocline, model, text):
    mesh = halocline.write("saved", text)
    return halocline.run(model, "--mesh", mesh, "--threads", 1, "--no-output")["checksums"]


def test_ways_to_save_points_make_no_difference(halocline, model):
    numbered = POINTS.read_text()
    bare = "".join(line.split(maxsplit=1)[1] for line in numbered.splitlines(keepends=True))
    plain = checksums(halocline, model, numbered)
    for saved in (
        bare,
        bare.replace(" ", ","),
        numbered.replace("\n", "\r\n"),
        "\ufeffx,y,z\r\n" + bare.replace(" ", ", ").replace("\n", "\r\n").rstrip(),
    ):
        assert checksums(halocline, model, saved) == plain, saved[:80]


def test_ways_to_save_elements_make_no_difference(halocline):
    model = halocline.write("m.halo", FLAT)
    nodes, cells = distorted("triangles", 5)
    plain = checksums(halocline, model, msh(nodes, cells))
    assert checksums(halocline, model, msh(nodes, cells).replace("\n", "\r\n")) == plain
    assert checksums(halocline, model, msh(nodes, cells, lambda k: 10**9 - 977 * k)) == plain

    # Turning a cell over changes the order of its sides, and so the rounding.
    turned = np.where(np.arange(len(cells))[:, None] % 3, cells[:, ::-1], cells)
    first, second = (
        solve(halocline, model, "--mesh", halocline.write("m.msh", msh(nodes, each)))["p"]
        for each in (cells, turned)
    )
    assert_close(second, first, 1e-14)


def test_mesh_is_found_beside_its_model(halocline):
    (halocline.folder / "case").mkdir()
    halocline.write("case/m.msh", msh(*distorted("quadrilaterals", 3)))
    model = halocline.write("case/m.halo", FLAT.replace('"random" over 1, 1', '"m.msh"'))
    assert halocline.run(model, "--threads", 1, "--no-output")["size"] == [9]


def test_seed_chooses_the_points(halocline, model):
    args = (model, "--size", "3x3x3", "--threads", 1, "--no-output")
    default, zero, one = (
        halocline.run(*args, *words.split())["checksums"]
        for words in ("", "--set seed=0", "--set seed=1")
    )
    assert default == zero != one
