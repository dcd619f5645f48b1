"""Central differences on periodic arrays, with weights solved from the Taylor series.

Arrays are indexed [z, y, x], [y, x] or [x]. Directions are numbered 0 = x, 1 = y, 2 = z.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def centres(size: Sequence[int], lengths: Sequence[float]) -> list[Array]:
    """The coordinates x, y, ... of every cell, in a box that starts at 0."""
    axes = [(np.arange(n) + 0.5) * length / n for n, length in zip(size, lengths)]
    return list(np.meshgrid(*axes[::-1], indexing="ij"))[::-1]


def weights(derivative: int, order: int) -> dict[int, float]:
    """The weight of each offset, for unit spacing."""
    offsets = range(-order // 2, order // 2 + 1)
    powers = np.vander(np.array(offsets, dtype=float), increasing=True).T
    moments = math.factorial(derivative) * (np.arange(order + 1) == derivative)
    return dict(zip(offsets, np.linalg.solve(powers, moments)))


def laplace(f: Array, spacing: Sequence[float], order: int) -> Array:
    return sum(
        w / h**2 * np.roll(f, -m, axis=-1 - d)
        for d, h in enumerate(spacing)
        for m, w in weights(2, order).items()
    )
