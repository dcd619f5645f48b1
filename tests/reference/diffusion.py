"""Diffusion of a Gaussian blob, in float64: what models/diffusion.halo must compute.

Arrays are indexed [y, x] and hold updated cells only; `size` is (nx, ny).
`D[j, i]` belongs to the corner between cells (i, j) and (i + 1, j + 1).
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def centres(n: int, length: float, shift: float = 0) -> Array:
    """Coordinates of cells -1 .. n along one axis, measured from the middle of the box."""
    return (np.arange(-1, n + 1) + 1.5 + shift) * (length / (n + 2)) - length / 2


def run(
    size: tuple[int, int],
    steps: int,
    *,
    lx: float = 1.0,
    ly: float = 1.0,
    d0: float = 1.0,
    cfl: float = 1 / 4.1,
    spread: float = 0.02,
    contrast: float = 0.0,
    shift: float = 0,
) -> tuple[dict[str, Array], dict[str, list[float]]]:
    """Return the fields `C` and `D` after `steps` steps and `max_C` after each step."""
    nx, ny = size

    dx, dy = lx / (nx + 2), ly / (ny + 2)
    dt = cfl * min(dx, dy) ** 2
    x, y = centres(nx, lx, shift)[None, :], centres(ny, ly, shift)[:, None]
    padded = np.exp(-(x**2 + y**2) / spread)
    c = padded[1:-1, 1:-1]

    corner_x, corner_y = x[:, :-1] + dx / 2, y[:-1] + dy / 2
    d = d0 * (1 + contrast * np.sin(2 * np.pi * corner_x / lx) * np.cos(2 * np.pi * corner_y / ly))
    d_xface = 0.5 * (d[:-1] + d[1:])
    d_yface = 0.5 * (d[:, :-1] + d[:, 1:])
    d_cell = 0.25 * (d[:-1, :-1] + d[1:, :-1] + d[:-1, 1:] + d[1:, 1:])

    max_c: list[float] = []
    for _ in range(steps):
        qx = -d_xface * np.diff(padded[1:-1], axis=1) / dx
        qy = -d_yface * np.diff(padded[:, 1:-1], axis=0) / dy
        c -= (np.diff(qx, axis=1) / dx + np.diff(qy, axis=0) / dy) * dt / d_cell
        max_c.append(float(c.max()))
    return {"C": c.copy(), "D": d[1:, 1:].copy()}, {"max_C": max_c}
