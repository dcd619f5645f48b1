"""The programs that run.py sets beside Halocline, each in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Union

from commands import HERE, output_of
from problems import Outcome, Task
from works import Work

COMPILERS = {
    "cuda": ["nvcc", "-O3", "-arch=native", "--extended-lambda", "--ftz=true"],
    # -ffast-math flushes subnormals, as Halocline does in f32.
    "cpu": ["c++", "-O3", "-march=native", "-ffast-math", "-fopenmp", "-x", "c++"],
}


def environment_for(backend: str, threads: int) -> dict[str, str]:
    defaults = {
        "OMP_PROC_BIND": "spread",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # huge pages, as Halocline's arrays have
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # the GPU is shared with Halocline
    }
    chosen = {"OMP_NUM_THREADS": str(threads), "JAX_PLATFORMS": backend}
    return (defaults | dict(os.environ)) | chosen


class Plain:
    """baselines.cu"""

    name = "Plain"
    problems = ("jacobi", "jacobi_tol", "maxwell", "diffusion")

    def __init__(self, folder: Path, backend: str, threads: int) -> None:
        self.program, self.backend = folder / "baselines", backend
        self.environment = environment_for(backend, threads)
        output_of(*COMPILERS[backend], HERE / "baselines.cu", "-o", self.program)

    def run(self, *arguments: object) -> list[float]:
        words = output_of(self.program, *arguments, environment=self.environment).split()
        return [float(word) for word in words]

    def copy_bandwidth(self, side: int) -> float:
        """In GB/s, read and written."""
        copies = 20
        seconds, _ = self.run("copy", "f32", f"{side}x{side}", copies)
        row_bytes = 4 * side // 16 * 16  # it copies whole pairs of doubles
        return 2 * row_bytes * side * copies / seconds / 1e9

    def solve(self, work: Work, steps: int, repeats: int) -> Outcome:
        """On a GPU it runs once, since times there hardly vary and starting is slow."""
        command = work.problem, work.precision, work.shape, steps + 1
        runs = [self.run(*command) for _ in range(repeats if self.backend == "cpu" else 1)]
        name = {"maxwell": "energy", "diffusion": "max_C"}.get(work.problem, "residual")
        return Outcome([seconds * steps / (steps + 1) for seconds, _ in runs], {name: runs[0][1]})


class Server:
    """A Python peer, which stays for the whole run and is idle between its tasks."""

    def __init__(self, name: str, python: str, backend: str, threads: int) -> None:
        self.name, self.problems = name, SERVED[name]
        self.process = subprocess.Popen(
            [python, HERE / f"peer_{name.lower()}.py"],
            env=environment_for(backend, threads),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.version = self.answer()

    def answer(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().strip() or sys.exit(f"{self.name} failed")

    def solve(self, work: Work, steps: int, repeats: int) -> Outcome:
        dtype = work.precision.replace("f", "float")
        task = Task(work.problem, work.size[::-1], dtype, steps, repeats)
        print(json.dumps(asdict(task)), file=self.process.stdin, flush=True)
        return Outcome(**json.loads(self.answer()))

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


Peer = Union[Plain, Server]

SERVED = {
    "JAX": ("jacobi", "jacobi_tol", "maxwell", "diffusion", "heat3d", "wave3d"),
    "Devito": ("jacobi", "maxwell", "heat3d", "wave3d"),
}


def is_installed(module: str, python: str) -> bool:
    probe = f"import importlib.util as u; print(u.find_spec({module!r}) is not None)"
    return output_of(python, "-c", probe).strip() == "True"
