"""Runs that follow a put, a set, or another run."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

from halocline import InputError, RunError, Simulation, open_probes, open_snapshot, open_snapshots

# Each constant takes `a` by another way. `free` does not.
CONSTANTS = """
grid 4
boundary periodic
param a = 1; param follower = 2 * a; param b = 1; param steps = 2
dt = 0.1 / a
field direct = follower * x
field folded = if a > 1.5 then 3 else 4
field placed = 0; source placed at 0.75 * a += 1
field looped = 0; repeat until min(looped) >= 3 * a max 99 { looped += 1 }
scalar peak = max(direct)
field timed = dt * x
field free = b * x
field u = 0
step { u += dt * (direct + folded + placed + looped + peak + timed + free) + a }
"""


def state_of(sim):
    return [sim.time, dict(sim.scalars), *map(sim.get, sim.fields)]


def results_in(folder):
    fields = [snapshot.get("T") for snapshot in open_snapshots(folder)]
    return [fields, Path(folder, "monitors.csv").read_text(), open_probes(folder)["gauge"].values]


@pytest.mark.parametrize(
    ("params", "change"),
    [({}, {"a": 1.25}), ({}, {"a": 2}), ({}, {"dt": 0.5}), ({"dt": 0.25}, {"dt": 0.5})],
)
def test_a_run_after_a_set_is_resumed_with_its_bits(params, change):
    sim = Simulation(text=CONSTANTS, params=params)
    sim.set(**change)
    sim.run("out", picture=False)
    for steps in 4, 6:
        resumed = Simulation(text=CONSTANTS, resume="out", params={"steps": steps})
        resumed.run(picture=False)
        sim.step(2)
        assert_equal(state_of(resumed), state_of(sim))


def test_a_script_that_failed_before_its_first_snapshot_starts_as_it_did():
    text = CONSTANTS.replace("step {", "step { require n < b;")
    first = Simulation(text=text, resume="out")
    start = state_of(first)
    first.set(a=2)
    with pytest.raises(RunError):
        first.run(picture=False)
    assert Path("out/run.start").exists()
    assert_equal(state_of(Simulation(text=text, resume="out")), start)


def test_what_a_set_did_not_reach_still_follows_the_parameters():
    sim = Simulation(text=CONSTANTS)
    sim.set(a=2, steps=3)
    sim.run("out", picture=False)
    assert_array_equal(
        Simulation(text=CONSTANTS, resume="out", params={"b": 2}).get("free"), [1, 3, 5, 7]
    )


def test_a_set_that_is_taken_back_leaves_no_trace():
    sim = Simulation(text=CONSTANTS)
    sim.set(a=2)
    sim.set(a=1)
    with h5py.File(sim.run("out", picture=False).snapshot) as file:
        assert set(file["checkpoint/kept"]) == {"u"}


@pytest.mark.parametrize("before", [0, 3])
def test_the_first_row_is_of_what_was_put(before):
    text = """
    grid 4; param steps = 5; param k = 1; field u = 0
    monitor m = k * sum(u)
    step { monitor taken = sum(u); u += 1 }
    """
    sim = Simulation(text=text)
    sim.step(before)
    sim.put("u", 10)
    sim.set(k=2)
    run = sim.run("out", picture=False)
    assert_array_equal(run.monitors["m"], [80, 8 * (15 - before)])
    assert_array_equal(run.monitors["taken"][0], 8 if before else np.nan)
    assert np.genfromtxt("out/monitors.csv", delimiter=",", names=True)["m"][0] == 80


@pytest.mark.parametrize(
    ("made", "first", "second"),
    [
        ({}, {"output": "out"}, {"output": "./out/"}),
        ({}, {"output": "out", "overwrite": True}, {"output": "out", "overwrite": True}),
        ({"resume": "out"}, {}, {}),
    ],
)
def test_a_simulation_goes_on_in_its_own_folder(made, first, second):
    Simulation("plate.halo", params={"steps": 14}).run("whole", every=3, picture=False)
    sim = Simulation("plate.halo", params={"steps": 6}, **made)
    sim.run(**first, every=3, picture=False)
    for steps in 9, 14, 14:
        sim.set(steps=steps)
        sim.run(**second, picture=False)
    assert_equal(results_in("out"), results_in("whole"))


def test_an_altered_simulation_may_overwrite_its_folder(plate):
    plate.run("out", every=4, picture=False)
    plate.put("T", 1)
    assert "is not saved" in plate.run("out", picture=False).notes
    assert len(open_snapshots("out")) == 4
    plate.run("out", overwrite=True, picture=False)
    assert [snapshot.get("T").sum() for snapshot in open_snapshots("out")] == [24]


def test_the_folder_of_another_run_is_not_its_own(plate):
    plate.run("out", picture=False)
    Simulation("plate.halo", params={"rate": 0}).run("out", overwrite=True, picture=False)
    with pytest.raises(InputError, match="is not empty"):
        plate.run("out")

    plate.run("longer", picture=False)
    Simulation("plate.halo", params={"steps": 12}, resume="longer").run(picture=False)
    with pytest.raises(InputError, match="have changed since this run found them"):
        plate.run("longer")
    assert open_snapshot("longer").steps == 12


def test_a_snapshot_is_no_folder_to_resume(plate):
    snapshot = plate.run("out", picture=False).snapshot
    with pytest.raises(InputError, match=f"{snapshot} is a file"):
        Simulation("plate.halo", resume=snapshot)


def test_a_length_that_is_set_replaces_the_other_kind():
    text = "grid 1; param steps = 1; param until = 9; field u = 0; step { u += 1 }"
    sim = Simulation(text=text, params={"until": 2})
    for change, end in ({}, 2), ({"steps": 5}, 5), ({"until": 7}, 7):
        sim.set(**change)
        sim.run()
        assert sim.steps == end
