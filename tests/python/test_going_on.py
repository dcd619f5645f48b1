"""Runs that follow a put, a set, or another run."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

from halocline import InputError, RunError, Simulation, open_probes, open_snapshot, open_snapshots

# Each constant takes `a` by another way. `free` does not.
CONSTANTS = """
grid 4
boundary periodic
param a = 1; param follower = 2 * a; param b = 1; param steps = 2
dt = 0.2 / a / steps
field direct = follower * x
field folded = if a > 1.5 then 3 else 4
field placed = 0; source placed at 0.75 * a += 1
field looped = 0; repeat until min(looped) >= 3 * a max 99 { looped += 1 }
scalar peak = max(direct); require peak < 8
field timed = dt * x
field free = 0; repeat until min(free) >= b max 9 { free += 1 }
field u = 0
step {
  u += dt * (direct + folded + placed + looped + peak + timed + free) + a
  if a > 2.5 { dt = 0.9 * dt }
}
"""


def state_of(sim):
    return [sim.time, dict(sim.scalars), *map(sim.get, sim.fields)]


def results_in(folder):
    fields = [snapshot.get("T") for snapshot in open_snapshots(folder)]
    return [fields, Path(folder, "monitors.csv").read_text(), open_probes(folder)["gauge"].values]


@pytest.mark.parametrize(
    ("params", "change"),
    [
        ({}, {"a": 1.25}),
        ({"a": 0.5}, {"a": 2, "follower": 9}),
        ({}, {"steps": 1}),
        ({}, {"dt": 0.5}),
        ({"dt": 0.25}, {"dt": 0.5}),
        ({"dt": 0.25}, {"a": 3}),
    ],
)
def test_a_run_after_a_set_is_resumed_with_its_bits(params, change):
    sim = Simulation(text=CONSTANTS, params=params)
    sim.set(**change)
    sim.run("out", picture=False)
    for _ in range(2):
        resumed = Simulation(text=CONSTANTS, resume="out")
        resumed.set(steps=sim.steps + 2)
        resumed.run(picture=False)
        sim.step(2)
        assert_equal(state_of(resumed), state_of(sim))


@pytest.mark.parametrize("every", [None, 100])
@pytest.mark.parametrize("change", [{"a": 2}, {"dt": 0.5}])
def test_a_run_that_failed_at_once_is_resumed_as_it_began(change, every):
    text = CONSTANTS.replace("step {", "step { require n < 1;")
    sim = Simulation(text=text, params={"b": 2, "dt": 0.25})
    sim.set(**change)
    start = [dict(sim.params), state_of(sim)]
    with pytest.raises(RunError):
        sim.run("out", every=every, picture=False)
    resumed = Simulation(text=text, resume="out")
    assert_equal([dict(resumed.params), state_of(resumed)], start)


def test_a_second_run_that_failed_is_resumed_with_its_settings():
    text = CONSTANTS.replace("step {", "step { require n < 3;")
    sim = Simulation(text=text)
    sim.run("out", picture=False)
    sim.set(a=2, steps=9)
    with pytest.raises(RunError):
        sim.run("out", picture=False)
    resumed = Simulation(text=text, resume="out")
    assert (resumed.steps, resumed.params) == (2, sim.params)


def test_the_top_level_follows_what_a_resumed_run_is_given():
    sim = Simulation(text=CONSTANTS, params={"a": 0.25})
    sim.set(a=1)
    sim.run("out", picture=False)
    for params, free, direct in ({"until": 9}, 1, 0.25), ({"a": 0.5}, 1, 0.5), ({"b": 2}, 2, 0.25):
        resumed = Simulation(text=CONSTANTS, resume="out", params=params)
        assert (resumed.get("free")[0], resumed.get("direct")[0]) == (free, direct)
    with pytest.raises(InputError, match="the size has changed"):
        Simulation(text=CONSTANTS, resume="out", size=(8,))


def test_a_new_setting_may_need_the_latest_values():
    text = "grid 1; param low = 0; param high = 1; require low < high; field u = high"
    sim = Simulation(text=text)
    sim.set(high=10)
    sim.run("out", picture=False)
    assert Simulation(text=text, resume="out", params={"low": 6}).get("u")[0] == 10


def test_a_dt_that_the_step_no_longer_changes_is_kept():
    sim = Simulation(text=CONSTANTS, params={"dt": 0.25})
    sim.set(a=3)
    sim.step()
    sim.set(a=1)
    sim.run("out", picture=False)
    assert Simulation(text=CONSTANTS, resume="out").dt == sim.dt == 0.9 * 0.25


@pytest.mark.parametrize("changed", ["first", "second"])
def test_files_from_before_and_after_a_set_are_checked(changed):
    text = """
    grid 2; param late = 0; param steps = 1
    let table = if late then read("second.npy") else read("first.npy")
    field u = table(i)
    step { u += table(i) }
    """
    np.save("first.npy", [1, 1])
    np.save("second.npy", [2, 2])
    sim = Simulation(text=text)
    sim.run("out", picture=False)
    sim.set(late=1, steps=2)
    sim.run("out", picture=False)
    assert Simulation(text=text, resume="out").get("u")[0] == 4
    np.save(f"{changed}.npy", [9, 9])
    with pytest.raises(InputError, match=f"{changed}.npy has other contents"):
        Simulation(text=text, resume="out")


def test_a_loaded_file_is_checked_after_a_set():
    text = "grid 2; param steps = 1; field u = 0; step { require n < 2 }"
    np.save("u.npy", [1, 1])
    sim = Simulation(text=text, load={"u": "u.npy"})
    sim.set(steps=9)
    with pytest.raises(RunError):
        sim.run("out", picture=False)
    assert Simulation(text=text, resume="out").get("u")[0] == 1
    np.save("u.npy", [9, 9])
    with pytest.raises(InputError, match="has other contents"):
        Simulation(text=text, resume="out", load={"u": "u.npy"})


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
    before = results_in("out")
    plate.put("T", 1)
    assert "is not saved" in plate.run("out", picture=False).notes
    assert_equal(results_in("out"), before)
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


@pytest.mark.parametrize(
    ("params", "change", "end"),
    [
        ({}, {"steps": 8}, 8),
        ({"until": 2}, {"steps": 1}, 1),
        ({"until": 2}, {"steps": 5}, 2),
        ({"steps": 5}, {"until": 3}, 3),
    ],
)
def test_a_length_that_is_set_counts_as_one_that_is_given(params, change, end):
    text = "grid 1; param steps = 8; param until = 6; field u = 0; step { u += 1 }"
    sim = Simulation(text=text, params=params)
    sim.set(**change)
    sim.run("out", picture=False)
    resumed = Simulation(text=text, resume="out")
    resumed.run(picture=False)
    assert sim.steps == resumed.steps == end
