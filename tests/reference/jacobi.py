"""Jacobi relaxation, in float64: what models/jacobi.halo must compute.

Arrays are indexed [y, x] and hold updated cells only; `size` is (nx, ny).
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def wall(ny: int, inset: float = 0) -> Array:
    """Value held by the left and right ghost cells of each row."""
    return np.sin(2 * np.pi * (np.arange(ny) + inset) / (ny - 1 + 2 * inset))


def run(
    size: tuple[int, int], steps: int, *, tol: float = 0.0, inset: float = 0
) -> tuple[dict[str, Array], dict[str, list[float]]]:
    """Return the field `a` after `steps` sweeps and the `residual` of each sweep.

    A positive `tol` ends the run after the first sweep whose residual is at most `tol`.
    """
    nx, ny = size

    padded = np.zeros((ny + 2, nx + 2))
    padded[1:-1, 0] = padded[1:-1, -1] = wall(ny, inset)
    a = padded[1:-1, 1:-1]

    residual: list[float] = []
    for _ in range(steps):
        padded[0], padded[-1] = padded[-2], padded[1]
        new = 0.25 * (padded[1:-1, 2:] + padded[1:-1, :-2] + padded[2:, 1:-1] + padded[:-2, 1:-1])
        residual.append(float(np.sqrt(np.sum((new - a) ** 2))))
        a[...] = new
        if tol > 0 and residual[-1] <= tol:
            break
    return {"a": a.copy()}, {"residual": residual}
