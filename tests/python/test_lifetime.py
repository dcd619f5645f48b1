"""Ctrl-C, closing, garbage, threads, forks and exit."""

import copy
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

from halocline import InputError, Simulation, _handle, open_snapshot

FOREVER = 10**15


def interrupt(endless_call):
    def press_and_call():
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        endless_call()

    with pytest.raises(KeyboardInterrupt):
        press_and_call()


def assert_unbroken(sim):
    sim.step(3)
    with Simulation("plate.halo", params=sim.params) as unbroken:
        unbroken.step(sim.steps)
        assert_array_equal(sim.get("T"), unbroken.get("T"))
        assert sim.time == unbroken.time
        return unbroken.probes["gauge"].values


@pytest.fixture
def stuck_compiler():
    """Sends Ctrl-C when there is a file `stuck`, and waits until there is none."""
    path = Path("compiler").absolute()
    path.write_text(
        "#!/bin/sh\n"
        "if rm armed 2>/dev/null; then kill -INT $PPID; fi\n"
        "while [ -e stuck ] && kill -0 $PPID; do sleep 0.05; done\n"
        'exec cc "$@" -O0\n'
    )
    path.chmod(0o755)
    return str(path)


def arm():
    Path("stuck").touch()
    Path("armed").touch()


def test_ctrl_c_ends_steps():
    sim = Simulation("plate.halo", params={"rate": 1e-9})
    sim.step()
    interrupt(lambda: sim.step(FOREVER))
    expected = assert_unbroken(sim)
    assert_array_equal(sim.probes["gauge"].values, expected)


def test_ctrl_c_ends_a_run_with_a_snapshot():
    Path("endless.halo").write_text(
        "grid 2\nfield a = 0\nstep { a += 1 }\nparam report = 1e9\nparam steps = 1e15"
    )
    sim = Simulation("endless.halo")
    interrupt(lambda: sim.run("out", picture=False))
    assert len(list(Path("out").glob("step-*.vtkhdf"))) == 1
    assert open_snapshot("out").steps == sim.steps == sim.get("a")[0]


def test_ctrl_c_does_not_wait_for_the_compiler(stuck_compiler, monkeypatch):
    monkeypatch.setenv("HALOCLINE_CC", stuck_compiler)
    sim = Simulation(text="grid 2\nfield a = 0\nstep { a += 1 }", backend="cpu", fuse=1)
    arm()
    with pytest.raises(KeyboardInterrupt):
        sim.step(FOREVER)
    Path("stuck").unlink()
    sim.step()
    assert sim.get("a")[0] == sim.steps


def test_an_uncaught_ctrl_c_does_not_wait_for_the_compiler(stuck_compiler, python):
    arm()
    script = "import halocline; halocline.Simulation('plate.halo', backend='cpu')"
    env = {"HALOCLINE_CC": stuck_compiler, "TMPDIR": str(Path.cwd())}
    python(script, status=-signal.SIGINT, env=env)


def test_a_closed_simulation_refuses_and_its_arrays_last(plate):
    plate.step(2)
    field, probe = plate.get("T"), plate.probes["gauge"]
    expected = field.copy(), probe.values.copy()
    plate.close()
    for use in plate.step, plate.run, lambda: plate.get("T"), lambda: plate.probes:
        with pytest.raises(InputError, match="closed"):
            use()
    assert repr(plate) == "<Simulation, closed>"
    assert_array_equal(field, expected[0])
    assert_array_equal(probe.values, expected[1])
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.copy(plate)


def test_the_last_reference_frees_a_simulation():
    sim = Simulation("plate.halo")
    sim.run()
    with suppress(InputError):
        sim.put("T", [1, 2])
    handle = sim._handle
    assert handle in _handle._alive
    del sim
    assert handle not in _handle._alive


def test_threads_take_turns(plate):
    def work(_):
        plate.step(5)
        return Simulation("plate.halo").get("T").sum()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(12)))) == 1
    assert plate.steps == 60
    assert_unbroken(plate)


def test_children_and_exit(python):
    done = python(
        f"""
        import os, subprocess, sys, threading
        import halocline

        def variables():
            return subprocess.check_output("env")

        before = variables()
        sim = halocline.Simulation("plate.halo")
        cycle = [sim]
        cycle.append(cycle)
        assert variables() == before and "mpi4py" not in sys.modules

        if not os.fork():
            try:
                sim.step()
            except halocline.InputError as error:
                sys.exit(print(error))
        assert os.wait()[1] == 0

        threading.Thread(target=sim.step, args=[{FOREVER}], daemon=True).start()
        sys.exit(7)
        """,
        status=7,
        env={"PYTHONWARNINGS": "ignore"},
    )
    assert "forked" in done.stdout
    assert done.stderr == ""
