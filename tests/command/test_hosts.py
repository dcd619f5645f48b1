"""Ranks on two hosts give one rank's bits, and a killed rank ends the job and spoils no file."""

import contextlib
import functools
import json
import os
import re
import signal
import time
from pathlib import Path

import h5py
import pytest

import conftest
from conftest import BINARY, TIMEOUT, Command
from folder_support import datasets
from hosts import UnavailableError, two_hosts

pytestmark = pytest.mark.usefixtures("quick_kernels")

PROBLEMS = {
    "jacobi": "jacobi --size 61x47 --set tol=2e-3 --set check=3",
    "maxwell": "maxwell --size 67x45 --steps 211",
    "mhd": "mhd --size 19x14x11 --steps 7",
}

ENDLESS = """\
grid 301, 203
field u = i^2 + j
boundary periodic
monitor top = max(u)
step { u = 1 + 0.25 * (u[X] + u[-X] + u[Y] + u[-Y]) }
stop when top < 0
"""


@pytest.fixture(scope="module")
def launcher():
    with contextlib.ExitStack() as stack:
        try:
            words = stack.enter_context(two_hosts()).launcher(conftest.MPIEXEC)
        except UnavailableError as error:
            pytest.skip(f"no pretend hosts: {error}")
        yield words


@pytest.fixture
def across_hosts(launcher, monkeypatch):
    """Puts the ranks of this test on two hosts, the even ones on the first."""
    monkeypatch.setattr(conftest, "MPIEXEC", launcher)


def snapshots(folder):
    return sorted(folder.glob("step-*.vtkhdf"))


def outcome(halocline, problem, *args, ranks=1):
    result = halocline.run(
        *(*PROBLEMS[problem].split(), *args, "--backend", "cpu", "--threads", 1),
        *("--report", 5, "--output", "out"),
        ranks=ranks,
    )
    folder = halocline.folder / "out"
    bits = {key: result[key] for key in ("steps", "time", "stopped", "monitors", "checksums")}
    history = (folder / "monitors.csv").read_text()
    return result, {**bits, "history": history, "snapshot": snapshots(folder)[-1].read_bytes()}


@pytest.fixture(scope="module")
def alone(tmp_path_factory, kernel_cache):
    """The outcome of a problem on one rank."""

    @functools.cache
    def alone(problem):
        return outcome(Command(tmp_path_factory.mktemp(problem), kernel_cache), problem)[1]

    return alone


@pytest.mark.usefixtures("across_hosts")
@pytest.mark.parametrize("ranks", [2, 4])
def test_the_hosts_are_two_nodes(halocline, ranks):
    assert re.search(rf"^ranks +{ranks} on 2 nodes$", halocline("info", ranks=ranks).stdout, re.M)


@pytest.mark.usefixtures("across_hosts")
@pytest.mark.parametrize("options", ["", "--no-overlap"], ids=["default", "no_overlap"])
@pytest.mark.parametrize("ranks", [2, 4])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_same_bits_across_hosts(halocline, alone, problem, ranks, options):
    result, bits = outcome(halocline, problem, *options.split(), ranks=ranks)
    assert (result["ranks"], result["transport"]) == (ranks, "mpi")
    assert bits == alone(problem)


@pytest.mark.usefixtures("across_hosts")
def test_ipc_is_refused_across_hosts(halocline):
    args = ("run", *PROBLEMS["jacobi"].split(), "--transport", "ipc", "--no-output")
    message = halocline.error(*args, status=1, ranks=2)
    # The launcher's own lines may speak of nodes too.
    assert re.search("halocline: .*node", message), message


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, f"waited {TIMEOUT} s for {what}"
        time.sleep(0.01)


def descendants(pid):
    children = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # it has just ended
            parent = int(stat.read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(stat.parent.name))
    family = [pid]
    for member in family:
        family += children.get(member, [])
    return family[1:]


def is_running(pid):
    """Whether a process runs the command. A zombie has no program."""
    try:
        return Path(f"/proc/{pid}/exe").samefile(BINARY)
    except OSError:
        return False


def rank_of(pid):
    environment = Path(f"/proc/{pid}/environ").read_bytes()
    return int(re.search(rb"(?:^|\0)PMIX?_RANK=(\d+)", environment)[1])


def kill_a_rank(halocline, victim, *args):
    """Runs on two ranks into `out`, and kills one after two snapshots. The completed process."""
    folder = halocline.folder / "out"
    job = halocline.start("run", *args, "--output", "out", ranks=2)
    pids = {}
    try:
        wait_until(lambda: len(snapshots(folder)) >= 2 or job.poll() is not None, "snapshots")
        assert job.poll() is None, job.communicate()[1]
        pids = {rank_of(pid): pid for pid in descendants(job.pid) if is_running(pid)}
        assert set(pids) == {0, 1}
        os.kill(pids[victim], signal.SIGKILL)
        ended = halocline.finish(job, status=range(1, 256))
        wait_until(lambda: not any(map(is_running, pids.values())), "the other rank to end")
        return ended
    finally:  # a test that fails must not leave a run to fill the disk
        job.terminate()
        for pid in filter(is_running, pids.values()):
            os.kill(pid, signal.SIGKILL)
        for draft in folder.glob("*.partial"):  # Open MPI may leave a semaphore named after it
            Path(f"/dev/shm/sem.OMPIO_{draft.name}").unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("hosts", "transport", "victim"),
    [
        pytest.param(1, "ipc", 0, marks=pytest.mark.any_mpi),
        (1, "ipc", 1),
        pytest.param(1, "mpi", 1, marks=pytest.mark.any_mpi),
        (2, "mpi", 0),
        (2, "mpi", 1),
    ],
)
def test_a_killed_rank_ends_the_job_and_leaves_whole_snapshots(
    halocline, tmp_path, request, hosts, transport, victim
):
    if hosts == 2:
        request.getfixturevalue("across_hosts")
    # Most of this run's time goes into snapshots, so the kill is likely to interrupt one.
    every = 3
    args = (halocline.write("endless.halo", ENDLESS), "--every", every, "--threads", 1)
    args += ("--backend", "cpu", "--transport", transport)
    ended = kill_a_rank(halocline, victim, *args)
    # The message is the launcher's, and MPICH's goes to stdout.
    message = ended.stdout if "BAD TERMINATION" in ended.stdout else ended.stderr
    # Over TCP it may hear first of the other rank, which dies writing to the closed socket.
    assert "signal 9" in message or (hosts == 2 and "signal 13" in message)

    left = snapshots(tmp_path / "out")
    halocline("run", *args, "--steps", every * (len(left) - 1), "--output", "unbroken")
    unbroken = snapshots(tmp_path / "unbroken")
    names = [path.name for path in left]
    assert names == [path.name for path in unbroken]
    for number, (path, whole) in enumerate(zip(left, unbroken)):
        with h5py.File(path) as file:
            assert file.attrs["step"] == every * number
        assert datasets(path) == datasets(whole), path.name

    # A snapshot is listed after it is renamed, so the kill may fall between the two.
    entries = json.loads((tmp_path / "out/run.vtkhdf.series").read_text())["files"]
    assert [entry["name"] for entry in entries] in (names, names[:-1])
