"""Maxwell's equations on a Yee grid, in float64: what models/maxwell.halo must compute.

Arrays are indexed [y, x]; `size` is (nx, ny). Both directions are periodic.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

C0 = 299_792_458.0
SIDE = 160.0
DISC_X, DISC_Y, DISC_RADIUS = 80.0, 558 / 11, 3.0
DISC_SLACK = 1e-9


def material(size: tuple[int, int], soil: float, iron: float) -> Array:
    """Relative permittivity of each cell, which is also its relative permeability."""
    nx, ny = size
    j, i = np.ogrid[:ny, :nx]
    distance2 = (i * (SIDE / nx) - DISC_X) ** 2 + (j * (SIDE / ny) - DISC_Y) ** 2
    ground = np.where(11 * j < 5 * ny, soil, 1.0)
    return np.where(distance2 <= DISC_RADIUS**2 + DISC_SLACK, iron, ground)


def pulse(t: float, frequency: float) -> float:
    """Amount the source adds to `dz` in the step that starts at time `t`."""
    tau = 0.5 / frequency
    return math.exp(-((t / tau - 6) ** 2))


def run(
    size: tuple[int, int],
    steps: int,
    *,
    cfl: float = 0.3,
    frequency: float = 5e7,
    soil: float = 1.3,
    iron: float = 2e5,
) -> tuple[dict[str, Array], dict[str, list[float]]]:
    """Return all six fields after `steps` steps and the `energy` of each step."""
    nx, ny = size

    dx, dy = SIDE / nx, SIDE / ny
    travel = cfl * min(dx, dy)
    dt = travel / C0
    er = material(size, soil, iron)
    mh = travel / er
    ez, hx, hy, dz = (np.zeros((ny, nx)) for _ in range(4))

    energy: list[float] = []
    for n in range(steps):
        hx -= mh * ((np.roll(ez, -1, axis=0) - ez) / dy)
        hy += mh * ((np.roll(ez, -1, axis=1) - ez) / dx)
        dz += travel * ((hy - np.roll(hy, 1, axis=1)) / dx - (hx - np.roll(hx, 1, axis=0)) / dy)
        dz[ny // 2, nx // 2] += pulse(n * dt, frequency)
        energy.append(float(0.5 * dx * dy * np.sum(ez * dz + er * (hx**2 + hy**2))))
        ez = dz / er
    return {"ez": ez, "hx": hx, "hy": hy, "dz": dz, "er": er, "mh": mh}, {"energy": energy}
