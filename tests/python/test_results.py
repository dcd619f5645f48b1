import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from halocline import InputError, Simulation, open_probes, open_snapshot, open_snapshots


def test_snapshots_hold_what_the_simulation_did(plate):
    plate.put("u.y", plate.get("T"))
    run = plate.run("out", every=4, picture=False)
    for mine in "step-1.vtkhdf", "step-best.vtkhdf", "step-000000010 (copy).vtkhdf":
        shutil.copy(run.snapshot, Path("out", mine))
    assert [snapshot.steps for snapshot in open_snapshots("out")] == [0, 4, 8, 10]
    last = open_snapshot("out")
    assert last.path == run.snapshot.absolute()
    assert last.text == Path("plate.halo").read_text()
    assert last.arrays == plate.fields + plate.outputs
    for attribute in "name", "shape", "steps", "time", "dt", "params", "scalars", "mesh":
        assert getattr(last, attribute) == getattr(plate, attribute)

    os.chdir("out")
    assert_array_equal(last.coordinates, plate.coordinates)
    for name in "twice", "u", "u.y":
        for where in (), np.s_[1:3, -1], np.s_[2:2]:
            assert_array_equal(last.get(name, where), plate.get(name, where), strict=True)


def test_a_snapshot_does_not_read_the_run_that_replaced_it(plate):
    earlier = open_snapshot(plate.run("out", picture=False).snapshot)
    Simulation("plate.halo", params={"rate": 0}).run("out", overwrite=True, picture=False)
    with pytest.raises(InputError, match="written again"):
        earlier.get("T")


def test_probes_may_have_no_rows():
    Simulation("plate.halo", params={"steps": 0}).run("out", picture=False)
    gauge = open_probes("out")["gauge"]
    assert (gauge.times.shape, gauge.values.shape, gauge.positions.shape) == ((0,), (0, 2), (2, 2))


def test_a_mesh_has_cells_and_sides():
    text = 'mesh "jittered" over 2, 1\nfield a = x\nfield f at faces = 1\nboundary: periodic'
    sim = Simulation(text=text, size=(5, 4))
    mesh = sim.mesh
    assert (sim.shape, mesh.sites.shape) == ((20,), (20, 2))
    assert_allclose(mesh.volumes.sum(), 2)
    assert_array_equal(sim.get("a"), sim.coordinates[0])
    sides = np.arange(mesh.first_side[-1])
    sim.put_own("f", [sides])
    assert_array_equal(sim.get("f", np.s_[3:30]), sides[3:30])

    snapshot = open_snapshot(sim.run("out", picture=False).snapshot)
    assert_array_equal(snapshot.get("f"), sides)
    for part, values in vars(snapshot.mesh).items():
        assert_array_equal(values, getattr(mesh, part), strict=True)


def test_wrong_files_are_refused(plate):
    path = plate.run("out", picture=False).snapshot
    Path("empty").mkdir()
    for wrong, message in [
        (lambda: open_snapshot("nowhere"), "cannot read nowhere"),
        (lambda: open_snapshots("empty"), "has no snapshot"),
        (lambda: open_snapshot("plate.halo"), "neither a snapshot"),
        (lambda: open_snapshot("out/probes.h5"), "use open_probes"),
        (lambda: open_probes(path), "use open_snapshot"),
        (lambda: open_snapshot(path).get("Q"), "has no field 'Q'; it has T"),
    ]:
        with pytest.raises(InputError, match=message):
            wrong()
    with h5py.File(path, "r+") as file:
        file["other"] = h5py.ExternalLink("probes.h5", "gauge")
    with pytest.raises(InputError, match="lies in another file"):
        open_snapshot(path)
