import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import halocline
from halocline import InputError, RunError, Simulation

RAMP = np.arange(24.0).reshape(4, 6)


def stepped(t, rate=0.125):
    around = sum(np.roll(t, shift, axis) for shift in (1, -1) for axis in (0, 1))
    return t + rate * (around - 4 * t)


def test_a_new_simulation_describes_itself(plate):
    assert (plate.name, plate.shape, plate.dtype) == ("plate", (4, 6), np.float64)
    assert (plate.fields, plate.outputs) == (("T", "u"), ("twice",))
    assert (plate.steps, plate.time, plate.dt, plate.stopped) == (0, 0, 0.5, False)
    assert (plate.rank, plate.ranks, plate.mesh) == (0, 1, None)
    assert plate.params == {"steps": 10, "report": 4, "rate": 0.125, "label": "plate"}
    assert plate.scalars == {"dt": 0.5}
    assert repr(plate) == "<Simulation plate of shape (4, 6) at step 0>"
    x, y = plate.coordinates
    assert_array_equal(plate.get("T"), x + 10 * y)
    with pytest.raises(TypeError):
        plate.params["rate"] = 1
    with pytest.raises(AttributeError):
        plate.rate = 1


def test_models_come_from_names_paths_and_texts():
    assert "field C" in halocline.models()["diffusion"]
    params = {"rate": np.float32(0.25), "steps": np.int64(3), "label": Path("à b")}
    text = Path("plate.halo").read_text()
    for sim in Simulation(Path("plate.halo"), params=params), Simulation(text=text, params=params):
        assert sim.params == {"steps": 3, "report": 4, "rate": 0.25, "label": "à b"}


@pytest.mark.parametrize(
    "values",
    [
        np.asfortranarray(RAMP),
        RAMP[::-1, ::-1],
        np.tile(RAMP, 2)[:, ::2],
        np.broadcast_to(RAMP[0], (4, 6)),
        np.frombuffer(b"." + RAMP.tobytes(), offset=1).reshape(4, 6),
        RAMP.astype(">f4"),
        RAMP.astype(np.uint8),
        RAMP > 7,
        RAMP.tolist(),
        3,
    ],
)
def test_put_takes_any_layout_and_real_type(plate, values):
    plate.put("T", values)
    assert_array_equal(plate.get("twice"), 2.0 * np.asarray(values))


@pytest.mark.parametrize(
    "where", [2, -1, np.s_[1:3], np.s_[1:, -2], np.s_[3, np.int64(4)], np.s_[:, 4:99], np.s_[3:1]]
)
def test_boxes_are_numpys(plate, where):
    u = np.stack([RAMP, -RAMP], axis=-1)
    plate.put("u", u)
    assert_array_equal(plate.get("u", where), u[where], strict=True)
    u[..., 1][where] += 100
    plate.put("u.y", u[..., 1][where], where)
    assert_array_equal(plate.get("u"), u)


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        (("T", RAMP.T), InputError, "'T' needs the shape (4, 6), not (6, 4); x is the last axis"),
        (("T", RAMP[0]), InputError, "needs the shape (4, 6), not (6,)"),
        (("u", RAMP), InputError, "needs the shape (4, 6, 2)"),
        (("T", RAMP * 1j), InputError, "real numbers, not complex128"),
        (("T", None), InputError, "real numbers"),
        (("T", np.ma.masked_less(RAMP, 1)), InputError, "masked"),
        (("T", np.where(RAMP == 8, np.nan, 0)), InputError, "at cell (2, 1) is NaN"),
        (("twice", 0), InputError, "is an output"),
        (("Q", 0), InputError, "plate has no field or output 'Q'"),
        (("twise", 0), InputError, "no field or output 'twise'; did you mean 'twice'?"),
        (("T\0", 0), InputError, "NUL"),
        (("T", 0, 4), IndexError, "outside an axis of 4"),
        (("T", 0, np.s_[::2]), IndexError, "slices of step 1"),
        (("u", 0, (0, 0, 0)), IndexError, "too many"),
    ],
)
def test_a_refused_put_changes_nothing(plate, arguments, kind, message):
    before = plate.get("T")
    with pytest.raises(kind, match=re.escape(message)):
        plate.put(*arguments)
    assert_array_equal(plate.get("T"), before)


def test_single_precision_in_three_dimensions():
    sim = Simulation(text="grid 2, 3, 4\nfield a = x + 10 * y + 100 * z", precision="f32")
    x, y, z = sim.coordinates
    assert_array_equal(sim.get("a"), (x + 10 * y + 100 * z).astype(np.float32), strict=True)
    with pytest.raises(InputError, match="too large for f32"):
        sim.put("a", 1e39)
    snapshot = halocline.open_snapshot(sim.run("out", picture=False).folder)
    assert_array_equal(snapshot.get("a", np.s_[1:, 2]), sim.get("a")[1:, 2], strict=True)


def test_steps_follow_put_and_set(plate):
    plate.put("T", RAMP)
    plate.step()
    plate.set(rate=0.0625, dt=0.25)
    plate.step(until=1)
    assert (plate.steps, plate.time, plate.params["rate"]) == (3, 1, 0.0625)
    states = [RAMP, stepped(RAMP), stepped(stepped(RAMP), 0.0625)]
    last = stepped(states[-1], 0.0625)
    assert_allclose(plate.get("T"), last)
    assert_allclose(plate.monitors["extremes"], [last.min(), last.max()])
    assert isinstance(plate.monitors["peak"], float)
    assert plate.monitors["peak"] == plate.reduce("T", "max")

    gauge = plate.probes["gauge"]
    assert_array_equal(gauge.times, [0, 0.5, 0.75])
    assert_allclose(gauge.values, [[t[0, 0], t[1, 1]] for t in states])
    assert_array_equal(gauge.positions, [[1.25, 0.125], [1.75, 0.375]])
    plate.clear_probes()
    assert plate.probes["gauge"].values.shape == (0, 2)


def test_probes_follow_a_parameter_that_changes_them():
    probes = "if count > 2 { probe all = sum(a) }\nprobe line = a at [0.5 + q for q in 0..count]"
    sim = Simulation(text=f"grid 4; param count = 3; field a = i\nstep {{ {probes} }}", fuse=1)
    sim.step()
    with pytest.warns(UserWarning, match="start afresh"):
        sim.set(count=2)
    sim.step(2)
    assert list(sim.probes) == ["line"]
    assert_array_equal(sim.probes["line"].times, [1, 2])
    assert_array_equal(sim.probes["line"].values, [[0, 1], [0, 1]])


def test_a_stop_holds_until_something_changes():
    step = "step { a += 1; monitor m = max(a) }"
    sim = Simulation(text=f"grid 2; param top = 3; field a = 0\n{step}\nstop when m >= top")
    assert np.isnan(sim.monitors["m"])
    sim.step(10)
    assert (sim.steps, sim.stopped) == (3, True)
    sim.set(top=5)
    assert sim.run().monitors["m"][-1] == 5


def test_a_run_can_be_lengthened_again_and_again():
    sim = Simulation("plate.halo", params={"steps": 2})
    for steps in 5, 7:
        sim.set(steps=steps)
        sim.run()
        assert sim.steps == steps


def test_own_boxes_cover_the_grid():
    sim = Simulation("plate.halo", split=(2, 1))
    assert sim.own_boxes == [np.s_[0:4, 0:3], np.s_[0:4, 3:6]]
    sim.put_own("T", [RAMP[box] for box in sim.own_boxes])
    assert_array_equal(sim.get("T"), RAMP)
    assert_array_equal(np.hstack(sim.get_own("u")), sim.get("u"))


def test_a_run_is_the_commands(plate, command):
    report = json.loads(command("run", "plate.halo", "--output", "theirs", "--json").stdout)
    run = plate.run()
    assert (plate.steps, plate.monitors["peak"]) == (report["steps"], report["monitors"]["peak"])
    assert (run.folder, run.snapshot, Path("runs").exists()) == (None, None, False)
    table = np.loadtxt("theirs/monitors.csv", delimiter=",", skiprows=1)
    assert_array_equal(np.column_stack(list(run.monitors.values())), table)
    assert_array_equal(halocline.open_snapshot("theirs").get("T"), plate.get("T"))
    for part, values in vars(halocline.open_probes("theirs")["gauge"]).items():
        assert_array_equal(values, getattr(plate.probes["gauge"], part), strict=True)


@pytest.mark.parametrize("name", ["step", "time"])
def test_a_monitor_cannot_hide_a_column_of_a_run(name):
    Path("m.halo").write_text(Path("plate.halo").read_text().replace("peak", name))
    sim = Simulation("m.halo")
    for output in None, "out":
        with pytest.raises(InputError, match=f"its own column '{name}'; rename that monitor"):
            sim.run(output)
    assert (sim.steps, sim.monitors[name]) == (0, sim.get("T").max())


def test_a_run_can_be_resumed_and_loaded(plate):
    plate.put("T", RAMP)
    run = plate.run("out", every=4, picture=False)
    loaded = Simulation("plate.halo", load={"T": f"{run.snapshot}:twice"})
    assert_array_equal(loaded.get("T"), plate.get("twice"))

    plate.step(2)
    assert_array_equal(plate.probes["gauge"].times, [5, 5.5])
    resumed = Simulation("plate.halo", resume="out", params={"steps": 12})
    assert resumed.run(picture=False).folder == Path("out")
    assert_array_equal(resumed.get("T"), plate.get("T"))
    longer = Simulation("plate.halo", resume="out")
    longer.set(steps=14)
    longer.run(picture=False)
    assert len(halocline.open_probes("out")["gauge"].times) == 14


@pytest.mark.parametrize(
    ("model", "params"), [("maxwel", {}), ("plate.halo", {"rat": 1}), ("bad.halo", {})]
)
def test_errors_have_the_commands_messages(command, model, params):
    Path("bad.halo").write_text("grid 4\nfield café = é +\n")
    with pytest.raises(InputError) as caught:
        Simulation(model, params=params)
    settings = [f"--set={name}={value}" for name, value in params.items()]
    assert command("run", model, *settings, status=2).stderr == f"halocline: {caught.value}\n"


def test_a_blow_up_is_a_run_error(plate):
    plate.set(rate=1e300)
    with pytest.raises(RunError, match=r"field 'T' is \w+ after step 3"):
        plate.step(3)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"size": (0, 0)}, InputError),
        ({"size": (2**64 + 4, 4)}, InputError),
        ({"size": (1, 2, 3, 4)}, InputError),
        ({"size": "6x4"}, TypeError),
        ({"threads": 2**32 + 1}, InputError),
        ({"precision": "half"}, InputError),
        ({"params": {"rate": None}}, TypeError),
        ({"params": {"rate": np.complex128(1j)}}, TypeError),
        ({"params": {"rate": np.nan}}, InputError),
        ({"comm": 0}, TypeError),
    ],
)
def test_wrong_options_are_refused(options, kind):
    with pytest.raises(kind, match=r"size|threads|precision|rate|comm"):
        Simulation("plate.halo", **options)


@pytest.mark.parametrize(
    ("steps", "kind"), [(-1, InputError), (2**64, InputError), (0.5, TypeError)]
)
def test_wrong_steps_are_refused(plate, steps, kind):
    with pytest.raises(kind, match="steps must be"):
        plate.step(steps)


@pytest.mark.parametrize("interval", [{"every": 0}, {"every_time": 0}, {"every_time": -1}])
def test_wrong_intervals_are_refused(plate, interval):
    with pytest.raises(InputError, match="every"):
        plate.run("out", **interval)
    assert not Path("out").exists()
