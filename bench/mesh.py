#!/usr/bin/env python3
"""Time the Laplacian and conjugate gradients on a Voronoi mesh, beside CuPy or SciPy.

The peer gets the same matrix in the same order, as 32-bit CSR, and takes the same number of
iterations with no test for convergence. It must arrive at the same solution.
"""

import argparse
import json
import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from scipy.linalg import blas

from commands import BUILD, output_of

Array = Any  # NumPy's or CuPy's
Matrix = Any
Action = Callable[[], object]


def read_problem(folder: Path) -> tuple[Matrix, Array]:
    """Scaled by the volumes' roots, so that plain products are Halocline's weighted ones."""
    order = np.fromfile(folder / "order", np.int64)
    scale = np.fromfile(folder / "volume")[order] ** -0.5
    first_side = np.concatenate([[0], np.fromfile(folder / "count_of_sides").cumsum()])
    other = np.argsort(order).astype(np.int32)[np.fromfile(folder / "other").astype(np.int32)]
    weights = scipy.sparse.csr_matrix(
        (np.fromfile(folder / "weight"), other, first_side.astype(np.int32))
    )[order]
    matrix = scipy.sparse.diags(weights @ np.ones(len(scale)), format="csr") - weights
    matrix.data *= np.repeat(scale, np.diff(matrix.indptr)) * scale[matrix.indices]
    matrix.sort_indices()
    return matrix, np.fromfile(folder / "f")[order] / scale


def best_time(work: Action, repeats: int, wait: Action = lambda: None) -> float:
    times = []
    for _ in range(repeats):
        wait()
        start = time.perf_counter()
        work()
        wait()
        times.append(time.perf_counter() - start)
    return min(times)


def with_scipy(matrix: Matrix, b: Array, iterations: int) -> dict[str, float]:
    u = np.zeros_like(b)

    def solve() -> None:
        r, d, rr = b.copy(), b.copy(), blas.ddot(b, b)
        for _ in range(iterations):
            q = matrix @ d
            alpha = rr / blas.ddot(d, q)
            blas.daxpy(d, u, a=alpha)
            blas.daxpy(q, r, a=-alpha)
            rr, before = blas.ddot(r, r), rr
            blas.daxpy(r, blas.dscal(rr / before, d))

    copy = np.empty_like(matrix.data)
    return {
        "solving": best_time(solve, 1),
        "rms": float(np.linalg.norm(u)),
        "laplacian": best_time(lambda: matrix @ b, 5),
        "bandwidth": 2 * copy.nbytes / best_time(lambda: np.copyto(copy, matrix.data), 5),
    }


def with_cupy(host_matrix: Matrix, host_b: Array, iterations: int) -> dict[str, float]:
    import cupy
    from cupy import cublas
    from cupyx import cusparse
    from cupyx.scipy.sparse import csr_matrix

    matrix, b = csr_matrix(host_matrix), cupy.asarray(host_b)
    u, q = cupy.zeros_like(b), cupy.zeros_like(b)

    # Scalars stay on the device, so the host never waits.
    def solve() -> None:
        u.fill(0)
        r, d, rr = b.copy(), b.copy(), cublas.dot(b, b)
        for _ in range(iterations):
            cusparse.spmv(matrix, d, y=q)
            alpha = rr / cublas.dot(d, q)
            cublas.axpy(alpha, d, u)
            cublas.axpy(-alpha, q, r)
            rr, before = cublas.dot(r, r), rr
            cublas.scal(rr / before, d)
            cublas.axpy(1.0, r, d)

    def mean_time(work: Action) -> float:
        return best_time(lambda: [work() for _ in range(20)], 3, wait) / 20

    wait = cupy.cuda.Device().synchronize
    copy = cupy.empty_like(matrix.data)
    return {
        "solving": best_time(solve, 2, wait),
        "rms": float(cupy.linalg.norm(u)),
        "laplacian": mean_time(lambda: cusparse.spmv(matrix, b, y=q)),
        "bandwidth": 2 * copy.nbytes / mean_time(lambda: cupy.copyto(copy, matrix.data)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=BUILD / "bench" / "bench_mesh")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--side", type=int, default=160, help="the mesh has its cube of cells")
    parser.add_argument("--points", choices=["jittered", "random"], default="jittered")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        ours = json.loads(
            output_of(options.program, options.backend, options.side, options.points, folder)
        )
        print(f"{ours['device']}: {options.side**3} {options.points} cells", end="")
        print(f", built in {ours['building']:.1f} s; {ours['iterations']} iterations", flush=True)
        name, peer = ("CuPy", with_cupy) if options.backend == "cuda" else ("SciPy", with_scipy)
        print("| | Laplacian, ms | Iteration, ms |\n|---|---|---|")
        print(row("Halocline", ours, ours["iterations"]), flush=True)
        theirs = peer(*read_problem(Path(folder)), ours["iterations"])
    if not math.isclose(ours["rms"], theirs["rms"], rel_tol=1e-5):
        sys.exit(f"the solutions differ: their rms are {ours['rms']} and {theirs['rms']}")
    print(row(name, theirs, ours["iterations"]))
    rate, copy = ours["bytes"] / ours["laplacian"], theirs["bandwidth"]
    print(
        f"The Laplacian moves {rate / 1e9:.0f} GB/s, {rate / copy:.0%} of a copy's {copy / 1e9:.0f}"
    )


def row(name: str, times: dict[str, float], iterations: int) -> str:
    return (
        f"| {name} | {times['laplacian'] * 1e3:.3f} | {times['solving'] / iterations * 1e3:.3f} |"
    )


if __name__ == "__main__":
    main()
