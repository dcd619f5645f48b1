from __future__ import annotations

import math
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_bool, c_char_p, c_double, c_int64
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c, _mpi, _options
from ._c import AnyPath, check, lib
from ._cells import (
    Array,
    Box,
    Index,
    Mesh,
    convert,
    coordinates_of,
    dtype_of,
    shape_of,
)
from ._errors import InputError
from ._handle import Handle
from ._options import Counts, Setting
from ._records import History, Probe, Run, monitor_values, split_monitors
from ._worker import worker

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

T = TypeVar("T")

_MOST_STEPS = 2**63 - 1
_is_interrupted = _c.IsInterrupted(lambda _user: worker.is_interrupted())


def models() -> dict[str, str]:
    """The text of each bundled model, by name."""
    found: dict[str, str] = {}
    text = c_char_p()
    while name := lib.hc_bundled_model(len(found), text):
        found[name.decode()] = (text.value or b"").decode()
    return found


class Simulation:
    """A model on its grid or mesh, compiled and holding its initial values.

    `model` is a bundled name or a path. With `text`, which is the model itself, it is only the name
    in messages. The options are the command's: `params` is --set, and `size` and `split` have x
    first. `resume` is a run's folder, and `comm` an mpi4py communicator in place of all ranks.

    Arrays are indexed [k, j, i], with a last axis for a tuple. On several ranks, all of them make
    the same calls in the same order.
    """

    # So that `sim.kappa = 2`, which would change no parameter, is an error.
    __slots__ = ("__weakref__", "_handle", "_is_resumed", "_loads")

    def __init__(
        self,
        model: AnyPath | None = None,
        *,
        text: str | None = None,
        size: Counts | None = None,
        params: Mapping[str, Setting] | None = None,
        precision: Literal["f32", "f64"] | None = None,
        mesh: AnyPath | None = None,
        load: Mapping[str, AnyPath] | None = None,
        resume: AnyPath | None = None,
        backend: Literal["auto", "cpu", "cuda"] = "auto",
        threads: int | None = None,
        split: Counts | None = None,
        fuse: int | None = None,
        transport: str = "auto",
        overlap: bool = True,
        comm: Comm | None = None,
    ) -> None:
        settings = _options.settings(params or {})
        self._loads = _options.loads(load or {})
        self._is_resumed = resume is not None
        blocks = _options.counts("split", split)
        options = _c.hc_options(
            **_options.source(model, text),
            size=_options.counts("size", size),
            precision=0 if precision is None else _c.choice("precision", precision, _c.PRECISIONS),
            settings=settings,
            setting_count=len(settings),
            loads=self._loads,
            load_count=len(self._loads),
            backend=_c.choice("backend", backend, _c.BACKENDS),
            threads=0 if threads is None else _c.count("threads", threads),
            split=blocks,
            fuse=0 if fuse is None else _c.count("fuse", fuse),
            transport=_c.text(transport),
            no_overlap=not overlap,
            mesh=None if mesh is None else _c.text(mesh),
            resume=None if resume is None else _c.text(resume),
        )
        _mpi.start()
        options.communicator = _mpi.address_of(comm)
        self._handle = handle = Handle(comm)
        weakref.finalize(self, handle.drop).atexit = False
        worker.call(lambda: handle.create(options))

    def close(self) -> None:
        """Free its memory now, and not when it is no longer referred to."""
        self._handle.close()

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, exception: object, *_: object) -> None:
        if exception:
            self._handle.leave()
        else:
            self.close()

    def __reduce__(self) -> str:
        raise TypeError("a Simulation cannot be copied or pickled")

    def __repr__(self) -> str:
        try:
            return f"<Simulation {self.name} of shape {self.shape} at step {self.steps}>"
        except InputError:
            return "<Simulation, closed>"

    def _ask(self, question: Callable[[Handle], T]) -> T:
        handle = self._handle
        return worker.call(lambda: question(handle))

    # What it is

    @property
    def name(self) -> str:
        return self._ask(lambda sim: os.fsdecode(sim.info.name))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of a field without components: (nz, ny, nx) or fewer, and (cells,) on a mesh."""
        return self._ask(lambda sim: _cells(sim.info))

    @property
    def dtype(self) -> np.dtype[np.floating[Any]]:
        return self._ask(lambda sim: dtype_of(sim.info.precision))

    @property
    def fields(self) -> tuple[str, ...]:
        return self._ask(lambda sim: _c.names(sim.info.arrays[: sim.info.field_count]))

    @property
    def outputs(self) -> tuple[str, ...]:
        """The arrays that are worked out from the fields."""
        return self._ask(
            lambda sim: _c.names(sim.info.arrays[sim.info.field_count : sim.info.array_count])
        )

    @property
    def coordinates(self) -> tuple[NDArray[np.float64], ...]:
        """x, y and z of the cells' centres or sites, each of the cells' shape."""
        return self._ask(lambda sim: coordinates_of(sim.info, _mesh(sim)))

    @property
    def mesh(self) -> Mesh | None:
        """None on a grid."""
        return self._ask(_mesh)

    @property
    def device(self) -> str:
        return self._ask(lambda sim: os.fsdecode(sim.info.device))

    @property
    def rank(self) -> int:
        return self._ask(lambda sim: int(sim.info.rank))

    @property
    def ranks(self) -> int:
        return self._ask(lambda sim: int(sim.info.ranks))

    # Where it stands

    @property
    def steps(self) -> int:
        """How many have been taken."""
        return self._ask(lambda sim: int(sim.state.step))

    @property
    def time(self) -> float:
        return self._ask(lambda sim: float(sim.state.time))

    @property
    def dt(self) -> float:
        return self._ask(lambda sim: float(sim.state.dt))

    @property
    def stopped(self) -> bool:
        """Whether a `stop when` has held. No step is taken until a `set` or a `put`."""
        return self._ask(lambda sim: bool(sim.state.stopped))

    @property
    def params(self) -> Mapping[str, Any]:
        """Each is a float or a str. Change them with `set`."""
        return MappingProxyType(
            self._ask(lambda sim: _c.named_values(sim.info.params[: sim.info.param_count]))
        )

    @property
    def scalars(self) -> Mapping[str, float]:
        return MappingProxyType(
            self._ask(lambda sim: _c.named_values(sim.info.scalars[: sim.info.scalar_count]))
        )

    @property
    def monitors(self) -> dict[str, Any]:
        """As of the last step: a float or an array. NaN if the step takes it, and none has."""
        return self._ask(
            lambda sim: split_monitors(sim.info, np.array(monitor_values(sim.info, sim.state)))
        )

    @property
    def probes(self) -> dict[str, Probe]:
        """What they have recorded, apart from the steps of a run that wrote them into a file."""
        return self._ask(lambda sim: sim.recorder.probes(sim.info))

    def clear_probes(self) -> None:
        """Forget their rows so far, which take memory."""
        self._ask(lambda sim: sim.recorder.clear())

    # Changing it

    def set(self, /, **values: float) -> None:
        """Change parameters, scalars or dt for the steps to come, one after another.

        The top-level statements do not run again, so fields keep their values, and so does dt.
        """

        def change(sim: Handle) -> None:
            with sim.together():
                pairs = [(_c.text(name), _options.number(name, values[name])) for name in values]
            for name, value in pairs:
                check(lib.hc_sim_set, sim.pointer, name, value)
                sim.recorder.listen(sim.pointer)

        self._ask(change)

    def step(self, steps: int | None = None, *, until: float | None = None) -> None:
        """Take one step, or `steps`, or go on to the first step that reaches the time `until`.

        Whichever comes first ends it, and so does a `stop when`. The model's own length does not.
        """
        if steps is None:
            steps = 1 if until is None else _MOST_STEPS
        most = _c.count("steps", steps, 0, _MOST_STEPS)
        time = math.inf if until is None else _options.number("until", until)

        def advance(sim: Handle) -> None:
            interrupted = c_bool()
            limits = (most, time, _is_interrupted, None)
            check(lib.hc_sim_advance_interruptibly, sim.pointer, *limits, interrupted)
            if interrupted:
                raise KeyboardInterrupt  # on the ranks that no signal reached, too

        self._ask(advance)

    def run(
        self,
        output: AnyPath | None = None,
        *,
        every: int | None = None,
        every_time: float | None = None,
        overwrite: bool = False,
        picture: bool = True,
    ) -> Run:
        """Go on to the model's end. With `output`, write into that folder as the command does.

        A resumed simulation writes into its own folder, unless another is given.
        """
        writes = output is not None or self._is_resumed
        if not writes and (every is not None or every_time is not None or overwrite):
            raise InputError("every, every_time and overwrite need an output folder")
        if every_time == 0:  # which the library would take for none
            raise InputError("every_time must be above 0")
        options = _c.hc_run_options(
            output=None if output is None else _c.text(output),
            no_output=not writes,
            overwrite=overwrite,
            every=0 if every is None else _c.count("every", every, 1, _MOST_STEPS),
            every_time=0 if every_time is None else _options.number("every_time", every_time),
            no_picture=not picture,
            is_interrupted=_is_interrupted,
            loads=self._loads,
            load_count=len(self._loads),
        )
        handle = self._handle
        return worker.call(lambda: _run(handle, options), patient=writes)

    # Its cells

    def get(self, name: str, where: Index = ()) -> Array:
        """A copy of a field, an output, or a component such as "u.x" or "f(7)", on every rank.

        `where` picks a box of cells, as in np.s_[3, 10:20].
        """

        def gather(sim: Handle) -> Array:
            with sim.together():
                box = _box(sim, name, where)
                values = np.empty(box.shape, dtype_of(sim.info.precision))
            cells = (_c.text(name), box.lo, box.hi, values.ctypes.data)
            check(lib.hc_sim_gather_box, sim.pointer, *cells)
            return values

        return self._ask(gather)

    def put(self, name: str, values: ArrayLike, where: Index = ()) -> None:
        """Store into a field: one number, or real values of the shape that `get` gives."""

        def scatter(sim: Handle) -> None:
            with sim.together():
                box = _box(sim, name, where)
                array = convert(name, values, box.shape, sim.info.precision)
            cells = (_c.text(name), box.lo, box.hi, array.ctypes.data)
            check(lib.hc_sim_scatter_box, sim.pointer, *cells)

        self._ask(scatter)

    def reduce(self, name: str, how: Literal["max", "min", "sum", "rms", "rms_exp"]) -> float:
        """Over all cells, where they are. A tuple is taken as a vector."""
        result, reduction = c_double(), _c.choice("a reduction", how, _c.REDUCTIONS)
        self._ask(
            lambda sim: check(lib.hc_sim_reduce, sim.pointer, _c.text(name), reduction, result)
        )
        return result.value

    @property
    def own_boxes(self) -> list[tuple[slice, ...]]:
        """The cells that this rank holds: mostly one box, and on a mesh all of them on rank 0."""
        return self._ask(_own_boxes)

    def get_own(self, name: str) -> list[Array]:
        """As `get`, but an array for each of `own_boxes`, so that no rank holds all cells."""

        def read(sim: Handle) -> list[Array]:
            with sim.together():
                shapes = _own_shapes(sim, name)
                ends = np.cumsum([0, *map(math.prod, shapes)])
                values = np.empty(ends[-1], dtype_of(sim.info.precision))
            check(lib.hc_sim_read_own, sim.pointer, _c.text(name), values.ctypes.data)
            return [values[a:b].reshape(shape) for a, b, shape in zip(ends, ends[1:], shapes)]

        return self._ask(read)

    def put_own(self, name: str, values: Sequence[ArrayLike]) -> None:
        """As `put`, from an array for each of `own_boxes`."""

        def write(sim: Handle) -> None:
            with sim.together():
                shapes, precision = _own_shapes(sim, name), sim.info.precision
                if len(values) != len(shapes):
                    raise InputError(
                        f"rank {sim.info.rank} needs a list with an array for each of its boxes: "
                        f"{len(shapes)}, not {len(values)}"
                    )
                parts = [convert(name, *pair, precision).ravel() for pair in zip(values, shapes)]
                packed = np.concatenate(parts) if parts else np.empty(0)
            check(lib.hc_sim_write_own, sim.pointer, _c.text(name), packed.ctypes.data)

        self._ask(write)


# The rest runs in the worker.


def _cells(info: Any, at_faces: bool = False) -> tuple[int, ...]:
    return (info.sides,) if at_faces else shape_of(info.size, 1 if info.sides else info.dim)


def _find(sim: Handle, name: str) -> Any:
    quantity = _c.hc_quantity()
    check(lib.hc_sim_find, sim.pointer, _c.text(name), quantity)
    return quantity


def _box(sim: Handle, name: str, where: Index) -> Box:
    quantity = _find(sim, name)
    return Box(_cells(sim.info, quantity.at_faces), quantity, where)


def _own_boxes(sim: Handle) -> list[tuple[slice, ...]]:
    lo, hi = (c_int64 * 3)(), (c_int64 * 3)()
    axes = range(len(_cells(sim.info)))[::-1]
    boxes: list[tuple[slice, ...]] = []
    while lib.hc_sim_own_box(sim.pointer, len(boxes), lo, hi):
        boxes.append(tuple(slice(lo[axis], hi[axis]) for axis in axes))
    return boxes


def _own_shapes(sim: Handle, name: str) -> list[tuple[int, ...]]:
    at_faces = _find(sim, name).at_faces
    return [_box(sim, name, () if at_faces else box).shape for box in _own_boxes(sim)]


def _mesh(sim: Handle) -> Mesh | None:
    info, cells = sim.info, sim.info.size[0]
    if not info.sides:
        return None
    with sim.together():
        sites, volumes = np.empty((cells, info.dim)), np.empty(cells)
        first_side, across = np.empty(cells + 1, np.int64), np.empty(info.sides, np.int64)
    places = (array.ctypes.data for array in (sites, volumes, first_side, across))
    check(lib.hc_sim_gather_mesh, sim.pointer, _c.hc_mesh_arrays(*places))
    return Mesh(sites, volumes, first_side, across)


def _run(sim: Handle, options: Any) -> Run:
    history, result = History(sim.info, sim.state), _c.hc_run_result()
    if options.no_output:  # or else the library does, for monitors.csv
        history.check_names()
    options.progress = _c.ProgressListener(history.note)
    try:
        check(lib.hc_run, sim.pointer, options, result)
        if result.interrupted:
            raise KeyboardInterrupt
        folder, snapshot = (
            path and Path(os.fsdecode(path)) for path in (result.folder, result.snapshot)
        )
        notes = os.fsdecode(result.notes or b"")
        return Run(history.columns(), folder, snapshot, notes, result.cell_updates_per_second)
    finally:
        lib.hc_run_result_free(result)
        sim.recorder.listen(sim.pointer)  # a run that writes has listened in its place
