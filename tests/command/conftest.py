"""Fixtures that run the command as a user does.

HALOCLINE names the binary (default build/halocline) and MPIEXEC the launcher (default mpiexec).
HC_TEST_CACHE is where kernels are kept (default: test-cache beside the binary, as for ctest).
"""

import json
import os
import shlex
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("HALOCLINE", ROOT / "build" / "halocline")).resolve()
MPIEXEC = shlex.split(os.environ.get("MPIEXEC", "mpiexec"))
TIMEOUT = 300
PRELOAD = BINARY.parent / "tests" / "libpreload.so"
QUICK_CC = str(ROOT / "tests" / "quick-cc")
SANITIZED = BINARY.exists() and b"__asan_init" in BINARY.read_bytes()
# For `through`. AddressSanitizer reserves terabytes of addresses, and cannot start under a cap.
MEMORY_CAP = () if SANITIZED else ("prlimit", f"--as={2**30}")

# Tests run side by side, with more ranks and threads than cores.
ENVIRONMENT = {
    "HWLOC_COMPONENTS": "-linuxio,-pci",  # skips the search for devices
    "OMP_WAIT_POLICY": "passive",
    **({"LD_PRELOAD": str(PRELOAD)} if PRELOAD.exists() else {}),
}

# Open MPI must be told that root, and more ranks than cores, are meant.
LAUNCHER_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # otherwise a failed job lingers for two seconds
    "OMPI_MCA_pml": "ob1",  # skips the search for networks
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


class Command:
    """The command, run in `folder`. Arguments may be numbers and paths as well as text."""

    def __init__(self, folder, cache):
        self.folder = folder
        self.cache = cache

    def start(self, *args, ranks=1, env=None, through=(), **streams):
        """`through` is a program that each rank runs first, and that starts the command."""
        launcher = [*MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
        environment = {
            **ENVIRONMENT,
            **os.environ,
            "HALOCLINE_CACHE": str(self.cache),
            **(env or {}),
        }
        return subprocess.Popen(
            [*launcher, *through, str(BINARY), *map(str, args)],
            cwd=self.folder,
            env={**LAUNCHER_ENVIRONMENT, **environment} if launcher else environment,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            errors="replace",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    def finish(self, process, status=0):
        try:
            stdout, stderr = process.communicate(timeout=TIMEOUT)
        except subprocess.TimeoutExpired:
            process.terminate()  # unlike kill(), lets the launcher end its ranks
            pytest.fail(f"still running after {TIMEOUT} s: {shlex.join(process.args)}")
        assert process.returncode in np.atleast_1d(status), f"{shlex.join(process.args)}\n{stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def __call__(self, *args, status=0, **options):
        """The completed process, whose exit status must be `status`, or among them."""
        return self.finish(self.start(*args, **options), status)

    def run(self, *args, **options):
        """The JSON object of a successful `halocline run ARGS`."""
        return json.loads(self("run", *args, "--json", **options).stdout)

    def error(self, *args, status=2, **options):
        """What a failing command says, which it must say once."""
        stderr = self(*args, status=status, **options).stderr
        assert stderr.count("halocline: ") == 1, stderr
        return stderr

    def write(self, name, text):
        """Put a file beside the run, and return its name."""
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def snapshot(self, folder):
        """The arrays of the last snapshot in an output folder, by name."""
        with h5py.File(max((self.folder / folder).glob("step-*.vtkhdf"))) as file:
            return {name: file[name][...] for name in file["VTKHDF/CellData"]}

    def monitors(self, folder):
        """The columns of monitors.csv in an output folder, as a record array."""
        path = self.folder / folder / "monitors.csv"
        return np.genfromtxt(path, delimiter=",", names=True, deletechars="", ndmin=1)

    def probe(self, folder, name):
        """One dataset of probes.h5 in an output folder."""
        with h5py.File(self.folder / folder / "probes.h5") as file:
            return file[name][...]

    def history(self, folder, monitor):
        """One monitor at each report after step 0."""
        rows = self.monitors(folder)
        return rows[monitor][rows["step"] > 0]


@pytest.fixture(scope="session")
def kernel_cache():
    return Path(os.environ.get("HC_TEST_CACHE") or BINARY.parent / "test-cache").resolve()


@pytest.fixture
def quick_kernels(monkeypatch):
    """For tests that take few steps, and whose subject is not what the optimiser does."""
    monkeypatch.setenv("HALOCLINE_CC", QUICK_CC)


@pytest.fixture
def halocline(tmp_path, kernel_cache):
    return Command(tmp_path, kernel_cache)


@pytest.fixture(scope="session")
def gpu(tmp_path_factory, kernel_cache):
    """Skips the test unless a GPU can be used; with HALOCLINE_NEED_GPU set, fails it."""
    command = Command(tmp_path_factory.mktemp("gpu"), kernel_cache)
    model = command.write("probe.halo", "grid 1\nfield u = 0\n")
    process = command.start("run", model, "--backend", "cuda", "--no-output")
    _, reason = process.communicate(timeout=TIMEOUT)
    if process.returncode:
        (pytest.fail if os.environ.get("HALOCLINE_NEED_GPU") else pytest.skip)(reason.strip())


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 1 MiB, where mounting is allowed."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("cannot mount a file system")
    yield disk
    subprocess.run(["umount", disk], check=True)
