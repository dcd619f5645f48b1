"""Every transport, with overlap and without, gives the bits of one block on the CPU.

A transport whose library is missing is skipped, unless HALOCLINE_NEED_TRANSPORTS lists it.
"""

import functools
import json
import os

import pytest

from conftest import Command

pytestmark = pytest.mark.usefixtures("quick_kernels")

# Large enough that a GPU's blocks have tiles away from their edges.
PROBLEMS = {
    "jacobi": "jacobi --size 1201x1103 --steps 75",
    "maxwell": "maxwell --size 1003x901 --steps 211",
    "mhd": "mhd --size 97x50x27 --steps 3",
    "mesh": "poisson_voronoi --size 24x20x17 --set tol=1e-3",
}

# NCCL refuses ranks that share a GPU, unless they seem to be on different hosts.
AS_OWN_HOST = ("sh", "-c", 'NCCL_HOSTID=host$$ exec "$@"', "sh")
WITHOUT_NETWORK = {
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_IB_DISABLE": "1",
    "NVSHMEM_REMOTE_TRANSPORT": "none",
    "NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME": "lo",
}

INSET_BOX = """\
grid 12, 12, 12
boundary periodic
field u = 0
let inside = min(i, min(j, k)) >= 2 and max(i, max(j, k)) < 10
step { u = u + inside + 0 * (u[X] + u[-Y] + u[Z]) }
"""


def bits_of(result):
    return {key: result[key] for key in ("steps", "monitors", "checksums")}


@pytest.fixture(scope="module")
def one_block(tmp_path_factory, kernel_cache):
    @functools.cache
    def one_block(problem):
        halocline = Command(tmp_path_factory.mktemp(problem), kernel_cache)
        words = f"{PROBLEMS[problem]} --backend cpu --threads 1 --fuse 1 --no-output"
        return bits_of(halocline.run(*words.split()))

    return one_block


def run_with(halocline, transport, problem, *args, ranks):
    process = halocline(
        *("run", *PROBLEMS[problem].split(), *args, "--transport", transport),
        *("--no-output", "--json"),
        ranks=ranks,
        through=AS_OWN_HOST if transport == "nccl" else (),
        env=WITHOUT_NETWORK,
        status=[0, 1],
    )
    needed = ["mpi", "ipc", *os.environ.get("HALOCLINE_NEED_TRANSPORTS", "").split()]
    if "cannot use the transport" in process.stderr and transport not in needed:
        pytest.skip(process.stderr.strip().splitlines()[0])
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout[process.stdout.index("{") :])


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("ranks", [2, 4])
@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("transport", ["mpi", "gpu-mpi", "nccl", "ipc", "nvshmem"])
def test_on_cuda(halocline, one_block, transport, problem, ranks):
    result = run_with(halocline, transport, problem, "--backend", "cuda", ranks=ranks)
    assert (result["transport"], result["overlap"]) == (transport, True)
    assert [gpu["rank"] for gpu in result["gpus"]] == list(range(ranks))
    assert bits_of(result) == one_block(problem)


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("options", ["", "--no-overlap"])
@pytest.mark.parametrize(
    ("problem", "split"), [("jacobi", "2x3"), ("maxwell", "1x3"), ("mhd", "1x2x2")]
)
def test_one_process_drives_several_cuda_gpus(halocline, one_block, problem, split, options):
    words = f"{PROBLEMS[problem]} --backend cuda --split {split} {options} --no-output"
    result = halocline.run(*words.split(), env={"HALOCLINE_GPUS": "0,0,0"})
    assert (result["transport"], result["overlap"]) == ("peer", not options)
    assert len(result["gpus"]) == 3
    assert bits_of(result) == one_block(problem)


@pytest.mark.any_mpi
@pytest.mark.parametrize("options", ["", "--no-overlap"])
@pytest.mark.parametrize("transport", ["mpi", "ipc"])
def test_with_and_without_overlap(halocline, backend, one_block, transport, options):
    args = ("--backend", backend, "--split", "2x2", "--fuse", 3, *options.split())
    result = run_with(halocline, transport, "jacobi", *args, ranks=2)
    assert (result["transport"], result["overlap"]) == (transport, not options)
    assert bits_of(result) == one_block("jacobi")


@pytest.mark.parametrize("options", ["", "--no-overlap"])
@pytest.mark.parametrize(("ranks", "split"), [(1, "1x1x1"), (2, "2x2x2")])
def test_each_cell_is_computed_once(halocline, backend, ranks, split, options):
    model = halocline.write("inset.halo", INSET_BOX)
    words = f"--steps 1 --backend {backend} --split {split} {options} --output out"
    halocline("run", model, *words.split(), ranks=ranks)
    u = halocline.snapshot("out")["u"]
    assert (u[2:10, 2:10, 2:10] == 1).all()
    assert u.sum() == 512


def test_auto_stays_within_the_node(halocline, backend):
    args = ("jacobi", "--size", "61x47", "--steps", 1, "--backend", backend, "--no-output")
    assert halocline.run(*args, ranks=2)["transport"] == "ipc"


@pytest.mark.usefixtures("gpu")
def test_cuda_memory_is_kept_from_an_mpi_that_cannot_take_it(halocline):
    args = ("run", "jacobi", "--backend", "cuda", "--transport", "gpu-mpi", "--no-output")
    message = halocline.error(*args, ranks=2, status=1, env={"HALOCLINE_GPU_MPI": "0"})
    assert "cannot use the transport gpu-mpi" in message


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    "setting",
    [
        {"NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME": "=missing"},
        {"NVSHMEM_DISABLE_CUDA_VMM": "1", "NVSHMEM_SYMMETRIC_SIZE": "4096G"},
    ],
)
def test_an_nvshmem_that_cannot_start_stops_all_ranks(halocline, setting):
    run_with(halocline, "nvshmem", "jacobi", "--backend", "cuda", ranks=2)
    args = ("run", "jacobi", "--backend", "cuda", "--transport", "nvshmem", "--no-output")
    message = halocline.error(*args, ranks=2, status=1, env={**WITHOUT_NETWORK, **setting})
    assert "NVSHMEM_DEBUG=WARN shows why" in message
