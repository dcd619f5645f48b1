"""What the Python peers share: the bundled models' initial values, and the talk with run.py.

Arrays are in NumPy's order, with x last. `xp` is `numpy` or `jax.numpy`.
"""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

Array = Any  # NumPy's or JAX's

LEG = 4  # a task's steps are a multiple of this

# Of u[m] + u[-m] - 2 u in a second derivative of order 8, for m from 1.
WAVE_WEIGHTS = (8 / 5, -1 / 5, 8 / 315, -1 / 560)


@dataclass(frozen=True)
class Task:
    problem: str
    shape: tuple[int, ...]
    dtype: str
    steps: int  # a peer times so many, and takes one more for the monitors
    repeats: int


@dataclass(frozen=True)
class Outcome:
    seconds: list[float]  # of each repeat
    monitors: dict[str, float]
    setting: str = ""  # the one that turned out best


def serve(version: str, solve: Callable[[Task], Outcome]) -> None:
    """Greet, and then answer each line of JSON with another."""
    answers, sys.stdout = sys.stdout, sys.stderr
    print(version, file=answers, flush=True)
    for line in sys.stdin:
        task = json.loads(line)
        outcome = solve(Task(**task | {"shape": tuple(task["shape"])}))
        print(json.dumps(asdict(outcome)), file=answers, flush=True)


def indices(xp: Any, shape: tuple[int, ...]) -> list[Array]:
    return list(xp.meshgrid(*(xp.arange(n) for n in shape), indexing="ij", sparse=True))


def centres(xp: Any, shape: tuple[int, ...]) -> list[Array]:
    """Of the cells of a unit box around the origin."""
    return [(index + 0.5) / index.size - 0.5 for index in indices(xp, shape)]


def jacobi_wall(xp: Any, task: Task) -> Array:
    ny = task.shape[0]
    return xp.sin(2 * math.pi * xp.arange(ny) / (ny - 1)).astype(task.dtype)


class Maxwell:
    """Peers keep ez in place of dz = er ez, which spares them an array and a division."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.dy, self.dx = (160 / n for n in task.shape)
        self.k = 0.3 * min(self.dx, self.dy)
        self.source = tuple(n // 2 for n in task.shape)  # in the air, where er is 1

    def mh(self, xp: Any) -> Array:
        j, i = indices(xp, self.task.shape)
        in_disc = (i * self.dx - 80) ** 2 + (j * self.dy - 558 / 11) ** 2 <= 9 + 1e-9
        er = xp.where(in_disc, 2e5, xp.where(11 * j < 5 * j.size, 1.3, 1))
        return (self.k / er).astype(self.task.dtype)

    def pulse(self, xp: Any) -> Array:
        t = xp.arange(self.task.steps + 1) * self.k / 299792458
        return xp.exp(-((t / 1e-8 - 6) ** 2)).astype(self.task.dtype)

    def energy(self, mh: Array, ez_old: Array, ez: Array, hx: Array, hy: Array) -> Array:
        density = (ez_old * ez + hx**2 + hy**2) / mh
        return self.k * self.dx * self.dy / 2 * density.sum(dtype="float64")


def diffusion_start(xp: Any, task: Task) -> tuple[Array, Array]:
    """C and D at a contrast of 0.5, with their ring of ghost cells."""
    y, x = centres(xp, tuple(n + 2 for n in task.shape))
    ripple = xp.sin(2 * math.pi * (x + 0.5 / x.size)) * xp.cos(2 * math.pi * (y + 0.5 / y.size))
    return xp.exp(-(x**2 + y**2) / 0.02), 1 + 0.5 * ripple


def heat_weights(task: Task) -> list[float]:
    """Of the two neighbours along each axis."""
    return [3 / 8 * n**2 / sum(m**2 for m in task.shape) for n in task.shape]


def heat_start(xp: Any, task: Task) -> Array:
    def ring(p: Array, q: Array, r: Array) -> Array:
        return (xp.sqrt(p**2 + (1.9 * q) ** 2) - 0.36) ** 2 < 0.05**2 - r**2

    z, y, x = centres(xp, task.shape)
    return (ring(x, y, z) | ring(y, z, x) | ring(z, x, y)).astype(task.dtype)


def wave_start(xp: Any, task: Task) -> tuple[Array, Array, Array]:
    """u, u a step ago, and (c dt)²."""

    def d2(f: Array) -> Array:
        pairs = (
            w * (xp.roll(f, m) + xp.roll(f, -m) - 2 * f) for m, w in enumerate(WAVE_WEIGHTS, 1)
        )
        return sum(pairs) * f.size**2

    z, y, x = centres(xp, task.shape)
    c = 1 + 0.1 * (xp.sin(4 * math.pi * x) + xp.sin(2 * math.pi * y) + xp.cos(6 * math.pi * z))
    courant = (c * (0.4 / max(task.shape) / c.max())) ** 2
    # The pulse is a product of one along each axis.
    f, g, h = (xp.exp(-((r / 0.035) ** 2)) for r in (x, y, z))
    u = f * g * h
    before = u + courant / 2 * ((d2(f) * g + f * d2(g)) * h + f * g * d2(h))
    return u.astype(task.dtype), before.astype(task.dtype), courant.astype(task.dtype)
