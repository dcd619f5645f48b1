import json
from pathlib import Path

import pytest


def test_two_ranks_with_mpi4py(python, plate):
    plate.step(5)
    python(
        f"""
        import os, signal, threading
        from mpi4py import MPI
        import numpy as np
        import halocline
        from halocline import _handle

        def raises(kind, call):
            try:
                call()
            except kind as error:
                return str(error)
            raise AssertionError

        world = MPI.COMM_WORLD
        alone = halocline.Simulation("plate.halo", comm=MPI.COMM_SELF)
        sim = halocline.Simulation("plate.halo", comm=world)
        assert (alone.ranks, sim.ranks, sim.rank) == (1, 2, world.rank)
        sim.step(5)
        assert sim.get("T").tolist() == {plate.get("T").tolist()}
        assert sim.probes["gauge"].values.tolist() == {plate.probes["gauge"].values.tolist()}
        sim.put_own("T", [world.rank])
        assert sim.reduce("T", "sum") == 12

        mesh = halocline.Simulation(text='mesh "lattice" over 2, 1\\nfield a = x', size=(4, 2))
        assert np.array_equal(mesh.get("a"), mesh.coordinates[0])
        assert len(mesh.get_own("a")) == 1 - world.rank

        wrong = [np.zeros(3) if world.rank else 0]
        assert "not (3,)" in raises(halocline.InputError, lambda: sim.put_own("T", wrong))
        null = lambda: halocline.Simulation("plate.halo", comm=MPI.COMM_NULL)
        assert "COMM_NULL" in raises(halocline.InputError, null)

        def endless():
            if world.rank:
                threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            sim.step(10**15)

        raises(KeyboardInterrupt, endless)
        assert len(set(world.allgather(sim.steps))) == 1

        handle = sim._handle
        for rank in 0, 1:
            assert handle in _handle._alive
            if rank == world.rank:
                del sim
            other = halocline.Simulation("plate.halo", comm=world)
        assert handle not in _handle._alive

        MPI.Finalize()
        assert "finalised" in raises(halocline.InputError, other.step)
        """,
        ranks=2,
    )


def test_mpi4py_may_come_last(python):
    done = python(
        """
        import atexit
        atexit.register(lambda: print(MPI.COMM_WORLD.allreduce(sim_ranks)))
        import halocline
        sim = halocline.Simulation("plate.halo")
        sim_ranks = sim.ranks
        from mpi4py import MPI
        """,
        ranks=2,
    )
    assert done.stdout.count("4") == 2


@pytest.mark.parametrize(
    ("start", "end"), [("import mpi4py.MPI", "raise OSError"), ("", "raise SystemExit(1)")]
)
def test_a_failing_rank_ends_the_job(python, start, end):
    script = f"""
        {start}
        import halocline
        with halocline.Simulation("plate.halo") as sim:
            if sim.rank == 1:
                print("leaving", flush=True)
                {end}
            sim.step()
        """
    assert "leaving" in python(script, ranks=2, status=1).stdout


def test_an_mpi_without_threads(python):
    python(
        """
        import os, signal, threading
        from concurrent.futures import ThreadPoolExecutor
        import mpi4py
        mpi4py.rc.thread_level = "funneled"
        from mpi4py import MPI
        import halocline

        sim = halocline.Simulation("plate.halo")
        try:
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            sim.step(10**15)
        except KeyboardInterrupt:
            assert len(sim.probes["gauge"].times) == sim.steps
        assert "halocline" not in [thread.name for thread in threading.enumerate()]
        assert "main thread" in str(ThreadPoolExecutor().submit(sim.step).exception())
        """,
        env={"OMPI_MCA_pml": "ob1", "OMPI_MCA_ess_singleton_isolated": "1"},
    )


@pytest.mark.parametrize("order", [1, -1])
def test_mpi4py_on_another_mpi_is_refused(python, command, order):
    """PyPI's mpi4py has an extension for MPICH too, which asks for it by another name."""
    mpich = next(Path("/usr/lib").glob("*/libmpich.so.12"), None)
    if not mpich or "Open MPI" not in command("info").stdout:
        pytest.skip("needs a build with Open MPI, and Debian's MPICH")
    Path("libmpi.so.12").symlink_to(mpich)
    lines = ["from mpi4py import MPI", "import halocline; halocline.Simulation('plate.halo')"]
    env = {"MPI4PY_MPIABI": "mpich", "LD_LIBRARY_PATH": str(Path.cwd())}
    done = python("\n".join(lines[::order]), status=1, env=env)
    assert "mpi4py and halocline use different MPI libraries" in done.stderr


def test_the_command_runs_under_a_launcher(command):
    done = command("run", "plate.halo", "--no-output", "--json", ranks=2)
    assert json.loads(done.stdout)["ranks"] == 2
