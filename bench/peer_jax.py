"""The bundled models in JAX, for run.py.

A leg of steps is one compiled loop that is given its state's memory. Which way of writing it is
fastest depends on the model and the device, so each is tried, and the best is timed.
"""

import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

import problems
from problems import LEG, Array, Outcome, Task

State = tuple[Array, ...]
Shift = Callable[[int, int], Array]  # a periodic array, read so many cells along an axis
Form = Callable[[Array, int], Shift]  # from the array and the longest shift

Y, X = -2, -1


def roll(a: Array, reach: int) -> Shift:
    return lambda cells, axis: jnp.roll(a, -cells, axis)


def slices(padded: Array, reach: int) -> Shift:
    def shift(cells: int, axis: int) -> Array:
        moves = [0] * padded.ndim
        moves[axis] = cells
        return padded[tuple(slice(reach + m, n - reach + m) for m, n in zip(moves, padded.shape))]

    return shift


def pad(a: Array, reach: int) -> Shift:
    return slices(jnp.pad(a, reach, mode="wrap"), reach)


def stored_pad(a: Array, reach: int) -> Shift:
    """Costs a copy, but lets XLA vectorise the stencil on a CPU."""
    return slices(lax.optimization_barrier(jnp.pad(a, reach, mode="wrap")), reach)


@dataclass(frozen=True)
class Model:
    start: Callable[[], tuple[State, State]]  # what changes, and what does not
    step: Callable[[Form, State, State], State]
    monitors: Callable[[State, State, State], dict[str, Array]]  # also given the state a step ago
    forms: tuple[Form, ...] = (roll, pad, stored_pad)


def residual(old: Array, new: Array) -> Array:
    return jnp.sqrt(((new - old) ** 2).sum())


def jacobi(task: Task) -> Model:
    def step(form: Form, state: State, fixed: State) -> State:
        at, wall, i = form(state[0], 1), fixed[0][:, None], jnp.arange(task.shape[X])
        right, left = jnp.where(i == i.size - 1, wall, at(1, X)), jnp.where(i == 0, wall, at(-1, X))
        return (0.25 * (right + left + at(1, Y) + at(-1, Y)),)

    return Model(
        lambda: ((jnp.zeros(task.shape, task.dtype),), (problems.jacobi_wall(jnp, task),)),
        step,
        lambda old, new, _: {"residual": residual(old[0], new[0])},
    )


def jacobi_tol(task: Task) -> Model:
    """Keeps the least residual in place of stopping, which spares JAX a wait in every step."""
    plain = jacobi(task)

    def start() -> tuple[State, State]:
        state, fixed = plain.start()
        return (*state, jnp.array(jnp.inf, task.dtype)), fixed

    def step(form: Form, state: State, fixed: State) -> State:
        (new,) = plain.step(form, state, fixed)
        return new, jnp.minimum(state[1], residual(state[0], new))

    return Model(start, step, lambda _, new, __: {"residual": new[1]})


def maxwell(task: Task) -> Model:
    scene = problems.Maxwell(task)
    per_dx, per_dy = 1 / scene.dx, 1 / scene.dy

    def start() -> tuple[State, State]:
        fields = (jnp.zeros(task.shape, task.dtype) for _ in range(3))
        return (*fields, jnp.array(0)), (scene.mh(jnp), scene.pulse(jnp))

    def step(form: Form, state: State, fixed: State) -> State:
        (ez, hx, hy, n), (mh, pulse) = state, fixed
        at = form(ez, 1)
        hx -= mh * (at(1, Y) - ez) * per_dy
        hy += mh * (at(1, X) - ez) * per_dx
        ez += mh * ((hy - form(hy, 1)(-1, X)) * per_dx - (hx - form(hx, 1)(-1, Y)) * per_dy)
        return ez.at[scene.source].add(pulse[n]), hx, hy, n + 1

    return Model(
        start, step, lambda old, new, fixed: {"energy": scene.energy(fixed[0], old[0], *new[:3])}
    )


def diffusion(task: Task) -> Model:
    weight_y, weight_x = (2 / 4.1 * ((n + 2) / (max(task.shape) + 2)) ** 2 for n in task.shape)

    def start() -> tuple[State, State]:
        c, d = problems.diffusion_start(jnp, task)
        return (c,), (d,)

    def step(_: Form, state: State, fixed: State) -> State:
        (c,), (d,) = state, fixed
        qx = (d[:-2, :-1] + d[1:-1, :-1]) * (c[1:-1, 1:] - c[1:-1, :-1])
        qy = (d[:-1, :-2] + d[:-1, 1:-1]) * (c[1:, 1:-1] - c[:-1, 1:-1])
        inflow = jnp.diff(qx, axis=X) * weight_x + jnp.diff(qy, axis=Y) * weight_y
        corners = d[:-2, :-2] + d[1:-1, :-2] + d[:-2, 1:-1] + d[1:-1, 1:-1]
        return (c + jnp.pad(inflow / corners, 1),)

    return Model(start, step, lambda _, new, __: {"max_C": new[0][1:-1, 1:-1].max()}, (pad,))


def heat3d(task: Task) -> Model:
    weights = problems.heat_weights(task)

    def step(form: Form, state: State, _: State) -> State:
        at = form(state[0], 1)
        around = sum(w * (at(1, axis) + at(-1, axis)) for axis, w in enumerate(weights))
        return ((1 - 2 * sum(weights)) * state[0] + around,)

    return Model(
        lambda: ((problems.heat_start(jnp, task),), ()),
        step,
        lambda _, new, __: {"max_u": new[0].max(), "mean_u": new[0].mean(dtype="float64")},
    )


def wave3d(task: Task) -> Model:
    def start() -> tuple[State, State]:
        u, before, courant = problems.wave_start(jnp, task)
        return (u, before), (courant,)

    def step(form: Form, state: State, fixed: State) -> State:
        u, before = state
        at = form(u, 4)
        laplace = sum(
            w * n**2 * (at(m, axis) + at(-m, axis) - 2 * u)
            for axis, n in enumerate(task.shape)
            for m, w in enumerate(problems.WAVE_WEIGHTS, 1)
        )
        return 2 * u - before + fixed[0] * laplace, u

    return Model(start, step, lambda _, new, __: {"peak": abs(new[0]).max()})


MODELS = {m.__name__: m for m in (jacobi, jacobi_tol, maxwell, diffusion, heat3d, wave3d)}


def leg_of(model: Model, form: Form, steps: int, fusing: bool) -> Any:
    """Unrolled, so that two arrays can take turns with no copy. XLA may fuse steps if `fusing`."""

    def leg(state: State, fixed: State) -> Any:
        def step(_: Array, state: State) -> Any:
            state = model.step(form, state, fixed)
            return state if fusing else lax.optimization_barrier(state)

        return lax.fori_loop(0, steps, step, state, unroll=LEG if fusing else 2)

    return jax.jit(leg, donate_argnums=0)


def compiled_legs(model: Model, steps: int) -> dict[str, Any]:
    shapes = jax.eval_shape(model.start)
    lowered = {
        form.__name__ + " with fusing" * fusing: leg_of(model, form, steps, fusing).lower(*shapes)
        for form in model.forms
        for fusing in (False, True)
    }
    with ThreadPoolExecutor() as pool:
        return dict(zip(lowered, pool.map(lambda leg: leg.compile(), lowered.values())))


def solve(task: Task) -> Outcome:
    model = MODELS[task.problem](task)
    start = jax.jit(model.start)
    # On a small grid, a call from Python would cost as much as a short leg.
    length = LEG if math.prod(task.shape) > 2**22 else task.steps
    legs = compiled_legs(model, length)
    state, fixed = start()

    def seconds_of(way: str, steps: int) -> float:
        nonlocal state
        jax.block_until_ready(state)
        began = time.perf_counter()
        for _ in range(steps // length):
            state = legs[way](state, fixed)
        jax.block_until_ready(state)
        return time.perf_counter() - began

    best = min(legs, key=lambda way: min(seconds_of(way, length) for _ in range(2)))
    seconds = []
    for _ in range(task.repeats):
        state, fixed = start()
        seconds.append(seconds_of(best, task.steps))

    finish = jax.jit(lambda old, fixed: model.monitors(old, model.step(roll, old, fixed), fixed))
    return Outcome(seconds, {name: float(v) for name, v in finish(state, fixed).items()}, best)


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)  # f32 arrays stay f32
    # XLA takes a thread for each core that it may use.
    threads = int(os.environ.get("OMP_NUM_THREADS", 0)) or None
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    problems.serve(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}", solve)
