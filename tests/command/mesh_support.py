"""What the tests of meshes share: their data, a writer of Gmsh files, and a reader of snapshots."""

import itertools

import h5py
import numpy as np

from conftest import ROOT

DATA = ROOT / "tests" / "data" / "mesh"
POINTS = DATA / "voronoi500_points.txt"

# Gmsh's element types, by dimension and number of corners.
ELEMENT_TYPES = {(1, 2): 1, (2, 3): 2, (2, 4): 3, (3, 4): 4}

# A square or cube in pieces. Bit k of a corner's number is its place along axis k.
PIECES = {
    "triangles": (2, [(0, 1, 3), (0, 3, 2)]),
    "quadrilaterals": (2, [(0, 1, 3, 2)]),
    "tetrahedra": (
        3,
        [(0, 1, 3, 7), (0, 3, 2, 7), (0, 2, 6, 7), (0, 6, 4, 7), (0, 4, 5, 7), (0, 5, 1, 7)],
    ),
}


def solve(halocline, *args, **options):
    """The arrays of a run's last snapshot, with those at faces, and its monitors and `dt`."""
    args += ("--output", "out", "--overwrite")
    if "--backend" not in args:
        args += ("--backend", "cpu", "--threads", 1)
    report = halocline.run(*args, **options)
    with h5py.File(halocline.folder / report["files"]["snapshot"]) as file:
        names = [*file, *(f"mesh/{name}" for name in file["mesh"])]
        arrays = {name: file[name][...] for name in names if isinstance(file[name], h5py.Dataset)}
    return {**arrays, **report["monitors"], "dt": report["dt"]}


def measure(halocline, *args):
    """The last monitors of a run."""
    return halocline.run(*args, "--backend", "cpu", "--threads", 1, "--no-output")["monitors"]


def assert_close(found, expected, tolerance=1e-12, name=""):
    """Relative to the largest expected value."""
    assert np.shape(found) == np.shape(expected), name
    bound = tolerance * np.abs(expected).max()
    np.testing.assert_allclose(found, expected, rtol=0, atol=bound, equal_nan=False, err_msg=name)


def distorted(shape, count):
    """The nodes and cells of a unit box, with a shear and a roughness that refining keeps."""
    dim, pieces = PIECES[shape]
    lattice = np.indices((count + 1,) * dim).reshape(dim, -1).T
    strides = (count + 1) ** np.arange(dim)[::-1]
    corners = (np.arange(2**dim)[:, None] >> np.arange(dim) & 1) @ strides
    lowest = lattice[(lattice < count).all(axis=1)] @ strides
    cells = (lowest[:, None, None] + corners[np.array(pieces)]).reshape(-1, len(pieces[0]))

    nodes = lattice / count
    shear = 0.12 * np.sin(np.pi * nodes) * np.cos(np.pi * np.roll(nodes, 1, axis=1))
    roughness = np.random.default_rng(count).uniform(-0.1, 0.1, nodes.shape) / count
    return nodes + (shear + roughness) * (lattice % count > 0), cells


def msh(nodes, cells, tag=lambda node: node + 1):
    """A unit box in MSH 2.2, with the walls named as a Voronoi box has them."""
    dim = nodes.shape[1]
    names = [axis + side for axis in "xyz"[:dim] for side in "-+"]
    elements = []
    for group in range(2 * dim):
        on_wall = nodes[cells, group // 2] == group % 2
        touching = on_wall.sum(axis=1) == dim
        faces = cells[touching][on_wall[touching]].reshape(-1, dim)
        elements += zip(itertools.repeat(dim - 1), itertools.repeat(group + 1), faces)
    elements += [(dim, 99, cell) for cell in cells]

    places = np.pad(nodes, ((0, 0), (0, 3 - dim))).tolist()
    sections = {
        "PhysicalNames": [(dim - 1, k + 1, f'"{name}"') for k, name in enumerate(names)],
        "Nodes": [(tag(k), *place) for k, place in enumerate(places)],
        "Elements": [
            (k + 1, ELEMENT_TYPES[rank, len(corners)], 2, group, group, *map(tag, corners))
            for k, (rank, group, corners) in enumerate(elements)
        ],
    }
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat"]
    for name, rows in sections.items():
        lines += [f"${name}", str(len(rows)), *(" ".join(map(str, row)) for row in rows)]
        lines.append(f"$End{name}")
    return "\n".join(lines) + "\n"
