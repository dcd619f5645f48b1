"""Gray-Scott reaction and diffusion, in float64: what models/gray_scott.halo must compute.

Arrays are indexed [y, x]; `size` is (nx, ny). Both directions are periodic, with unit spacing.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SEEDS = ((0.3, 0.3), (0.7, 0.45), (0.45, 0.7))


def laplace(a: Array) -> Array:
    return np.roll(a, 1, 0) + np.roll(a, -1, 0) + np.roll(a, 1, 1) + np.roll(a, -1, 1) - 4 * a


def run(
    size: tuple[int, int],
    steps: int,
    *,
    Du: float = 0.16,
    Dv: float = 0.08,
    feed: float = 0.055,
    kill: float = 0.062,
    dt: float = 1.0,
) -> dict[str, Array]:
    """Return the fields `u` and `v` after `steps` steps."""
    nx, ny = size
    x, y = np.arange(nx) + 0.5, np.arange(ny)[:, None] + 0.5
    seeded = np.any([(x - px * nx) ** 2 + (y - py * ny) ** 2 < 36 for px, py in SEEDS], axis=0)
    u, v = np.where(seeded, 0.5, 1.0), np.where(seeded, 0.25, 0.0)
    for _ in range(steps):
        reaction = u * v**2
        u = u + dt * (Du * laplace(u) - reaction + feed * (1 - u))
        v = v + dt * (Dv * laplace(v) + reaction - (feed + kill) * v)
    return {"u": u, "v": v}
