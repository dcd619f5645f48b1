"""The bundled models in Devito, on a CPU, for run.py.

Devito has no periodic axes, so each step copies faces into the halo, with no edges or
corners. Fields that can be updated in place are. Times are those of Devito's own timers, which
leave out Python, compiling and autotuning.
"""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import devito
import numpy as np
from devito import Buffer, Eq, Function, Grid, Operator, TimeFunction

import problems
from problems import Array, Outcome, Task

Field = Any  # a Function or a TimeFunction


@dataclass(frozen=True)
class Model:
    equations: list[Any]
    start: Callable[[], None]
    watched: Callable[[int], Array]  # a field after so many steps
    monitors: Callable[[Array, Array], dict[str, float]]  # from that, before and after a step


def wrap(field: Field, level: Any, axis: int, ghosts: Iterable[int]) -> list[Any]:
    """Ghost -1 lies before the first cell, and ghost 0 after the last."""
    along, n = field.grid.dimensions[axis], field.grid.shape[axis]

    def layer(index: int) -> Any:
        return field[(level, *(index if d is along else d for d in field.grid.dimensions))]

    return [Eq(layer(ghost if ghost < 0 else n + ghost), layer(ghost % n)) for ghost in ghosts]


def wrap_all(field: Field, reach: int) -> list[Any]:
    now, axes = field.grid.stepping_dim, range(field.grid.dim)
    return [copy for axis in axes for copy in wrap(field, now, axis, range(-reach, reach))]


def constant(name: str, grid: Any, values: Array) -> Field:
    field = Function(name=name, grid=grid, space_order=0)
    field.data[:] = values
    return field


def jacobi(task: Task, grid: Any) -> Model:
    a = TimeFunction(name="a", grid=grid, space_order=1)
    t, (j, i) = grid.stepping_dim, grid.dimensions
    around = a[t, j, i + 1] + a[t, j, i - 1] + a[t, j + 1, i] + a[t, j - 1, i]

    def start() -> None:
        a.data[:] = 0
        for side in (0, -1):
            a.data_with_halo[:, 1:-1, side] = problems.jacobi_wall(np, task)

    return Model(
        [*wrap(a, t, 0, [-1, 0]), Eq(a.forward, 0.25 * around)],
        start,
        lambda n: a.data[n % 2],
        lambda old, new: {"residual": math.sqrt(((new - old) ** 2).sum(dtype="float64"))},
    )


def maxwell(task: Task, grid: Any) -> Model:
    scene = problems.Maxwell(task)
    ez, hx, hy = fields = [
        TimeFunction(name=name, grid=grid, space_order=1, save=Buffer(1))
        for name in ("ez", "hx", "hy")
    ]
    mh = constant("mh", grid, scene.mh(np))
    time, t, (j, i) = grid.time_dim, grid.stepping_dim, grid.dimensions
    pulse = Function(name="pulse", dimensions=(time,), shape=(task.steps + 1,), dtype=grid.dtype)
    pulse.data[:] = scene.pulse(np)

    def start() -> None:
        for field in fields:
            field.data[:] = 0

    def monitors(old: Array, new: Array) -> dict[str, float]:
        held = (np.asarray(array) for array in (mh.data, old, new, hx.data[0], hy.data[0]))
        return {"energy": scene.energy(*held)}

    d_hy, d_hx = hy.forward - hy[t + 1, j, i - 1], hx.forward - hx[t + 1, j - 1, i]
    source = ez[(t + 1, *scene.source)]
    equations = [
        Eq(hx.forward, hx - mh * (ez[t, j + 1, i] - ez) / scene.dy),
        Eq(hy.forward, hy + mh * (ez[t, j, i + 1] - ez) / scene.dx),
        *wrap(hx, t + 1, 0, [-1]),
        *wrap(hy, t + 1, 1, [-1]),
        Eq(ez.forward, ez + mh * (d_hy / scene.dx - d_hx / scene.dy)),
        Eq(source, source + pulse),
        *wrap(ez, t + 1, 0, [0]),
        *wrap(ez, t + 1, 1, [0]),
    ]
    return Model(equations, start, lambda _: ez.data[0], monitors)


def heat3d(task: Task, grid: Any) -> Model:
    u = TimeFunction(name="u", grid=grid, space_order=1)
    weights, initial = problems.heat_weights(task), problems.heat_start(np, task)
    around = sum(
        w * (u.subs(d, d + d.spacing) + u.subs(d, d - d.spacing))
        for d, w in zip(grid.dimensions, weights)
    )

    def start() -> None:
        u.data[0] = initial

    return Model(
        [*wrap_all(u, 1), Eq(u.forward, (1 - 2 * sum(weights)) * u + around)],
        start,
        lambda n: u.data[n % 2],
        lambda _, new: {"max_u": new.max(), "mean_u": new.mean(dtype="float64")},
    )


def wave3d(task: Task, grid: Any) -> Model:
    # The next level takes the place of the one before. Devito's default halo would be 8 deep.
    u = TimeFunction(name="u", grid=grid, space_order=(8, 4, 4), time_order=2, save=Buffer(2))
    *levels, squares = problems.wave_start(np, task)
    courant = constant("courant", grid, squares)

    def start() -> None:
        u.data[0], u.data[1] = levels

    return Model(
        [*wrap_all(u, 4), Eq(u.forward, 2 * u - u.backward + courant * u.laplace)],
        start,
        lambda n: u.data[n % 2],
        lambda _, new: {"peak": abs(new).max()},
    )


MODELS = {model.__name__: model for model in (jacobi, maxwell, heat3d, wave3d)}


def describe(blocks: dict[str, int], sections: list[float], dimensions: int) -> str:
    setting = f"blocks of {'x'.join(map(str, blocks.values()))}" if blocks else "no blocks"
    if dimensions == 3:  # the last section is the stencil
        setting += f", {1 - sections[-1] / sum(sections):.0%} of the time on periodic copies"
    return setting


def solve_with(options: dict[str, bool], task: Task, grid: Any, model: Model) -> Outcome:
    operator = Operator(model.equations, subs=grid.spacing_map, opt=("advanced", options))
    steps = {"time_m": 0, "time_M": task.steps - 1}
    model.start()
    tuned = operator.arguments(**steps, autotune=("aggressive", "destructive"))
    blocks = {name: int(size) for name, size in tuned.items() if name.endswith("_blk0_size")}

    seconds = []
    for _ in range(task.repeats):
        model.start()
        sections = list(operator.apply(**steps, **blocks).timings.values())
        seconds.append(sum(sections))

    old = np.array(model.watched(task.steps))
    operator.apply(time_m=task.steps, time_M=task.steps, **blocks)
    last = model.monitors(old, np.asarray(model.watched(task.steps + 1)))
    monitors = {name: float(value) for name, value in last.items()}
    return Outcome(seconds, monitors, describe(blocks, sections, grid.dim))


def solve(task: Task) -> Outcome:
    extent = tuple(1 - 1 / n for n in task.shape)  # from the first centre to the last
    grid = Grid(task.shape, extent, dtype=np.dtype(task.dtype).type)
    model = MODELS[task.problem](task, grid)
    # Unless told to block the innermost loop too, Devito deals a 2D grid out row by row.
    choices = [{}, {"blockinner": True}] if grid.dim == 2 else [{}]
    outcomes = [solve_with(options, task, grid, model) for options in choices]
    return min(outcomes, key=lambda outcome: statistics.median(outcome.seconds))


def solve_and_free(task: Task) -> Outcome:
    outcome = solve(task)
    devito.clear_cache()  # SymPy's caches hold on to the arrays
    return outcome


if __name__ == "__main__":
    for key, value in {"language": "openmp", "first-touch": True, "log-level": "ERROR"}.items():
        devito.configuration[key] = value
    problems.serve(f"Devito {devito.__version__}", solve_and_free)
