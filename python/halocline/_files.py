"""Reading what runs have written. None of this starts MPI."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from ctypes import c_void_p
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._c import AnyPath, check, lib
from ._cells import Array, Box, Index, Mesh, coordinates_of, dtype_of, shape_of
from ._errors import InputError
from ._records import Probe
from ._worker import worker

T = TypeVar("T")

_SNAPSHOT_NAME = re.compile(r"step-([0-9]{9}|[1-9][0-9]{9,})\.vtkhdf")  # others are the user's


class _File:
    """An hc_result_file, for the worker alone."""

    def __init__(self, pointer: c_void_p) -> None:
        self._pointer = pointer
        self.info = lib.hc_result_get_info(pointer).contents
        self.names = _c.names(self.info.arrays[: self.info.array_count])

    def find(self, name: str) -> Any:
        array = _c.hc_result_array()
        check(lib.hc_result_find, self._pointer, _c.text(name), array)
        return array

    def read(self, name: str, where: Index = ()) -> Array:
        array = self.find(name)
        box = Box(shape_of(array.size, array.dim), array.quantity, where)
        values = np.empty(box.shape, dtype_of(array.precision))
        check(lib.hc_result_read, self._pointer, _c.text(name), box.lo, box.hi, values.ctypes.data)
        return values

    def table(self, name: str, rows: int, columns: int = 0) -> NDArray[np.float64]:
        values = np.empty((rows, columns) if columns else rows)
        place = values.ctypes.data
        check(lib.hc_result_read_table, self._pointer, _c.text(name), rows, columns, place)
        return values

    def mesh(self) -> Mesh | None:
        if not self.info.is_mesh:
            return None
        cells, first_side, across = self.info.size[0], None, None
        at_faces = [array for array in map(self.find, self.names) if array.quantity.at_faces]
        if at_faces:
            first_side = self.table("mesh/first_side", cells + 1).astype(np.int64)
            across = self.table("mesh/across", at_faces[0].size[0]).astype(np.int64)
        sites = self.table("mesh/sites", cells, self.info.dim)
        return Mesh(sites, self.table("mesh/volumes", cells), first_side, across)

    def probe(self, name: str) -> Probe:
        array = self.find(name)
        points, rows, axes = array.size[0], array.size[1], array.position_axes
        positions = self.table(f"positions/{name}", points, axes) if axes else None
        return Probe(self.table("time", rows), np.asarray(self.read(name), np.float64), positions)


def _consult(path: AnyPath, question: Callable[[_File], T], *, is_snapshot: bool = True) -> T:
    def answer() -> T:
        pointer = c_void_p()
        check(lib.hc_result_open, _c.text(path), pointer)
        try:
            file = _File(pointer)
            if file.info.is_snapshot != is_snapshot:
                kind = ("probes", "probes") if is_snapshot else ("a snapshot", "snapshot")
                raise InputError(f"{path} holds {kind[0]}; use open_{kind[1]}()")
            return question(file)
        finally:
            lib.hc_result_close(pointer)

    return worker.call(answer)


class Snapshot:
    """One step of a run, whose attributes mean what a Simulation's do.

    Arrays are read when they are asked for, and the file is not held open.
    """

    def __init__(self, file: _File) -> None:
        info = file.info
        self.path = Path(os.fsdecode(info.path)).absolute()
        self._written = self.path.stat().st_mtime_ns
        self.name = os.fsdecode(info.name)
        self.text = os.fsdecode(info.model_text)
        """The model."""
        self.steps: int = info.step
        self.time: float = info.time
        self.dt: float = info.dt
        self.shape = shape_of(info.size, 1 if info.is_mesh else info.dim)
        self.arrays = file.names
        """The names of its fields and outputs."""
        self.params = _c.named_values(info.params[: info.param_count])
        self.scalars: dict[str, float] = _c.named_values(info.scalars[: info.scalar_count])

    def __repr__(self) -> str:
        return f"<Snapshot {self.name} of shape {self.shape} at step {self.steps}>"

    def _ask(self, question: Callable[[_File], T]) -> T:
        answer = _consult(self.path, question)
        if self.path.stat().st_mtime_ns != self._written:
            raise InputError(f"{self.path} has been written again since it was opened")
        return answer

    def get(self, name: str, where: Index = ()) -> Array:
        """A field, an output or a component. Only the cells that `where` picks are read."""
        return self._ask(lambda file: file.read(name, where))

    @property
    def mesh(self) -> Mesh | None:
        """None on a grid. It has `first_side` and `across` only if some array is at faces."""
        return self._ask(_File.mesh)

    @property
    def coordinates(self) -> tuple[NDArray[np.float64], ...]:
        return self._ask(lambda file: coordinates_of(file.info, file.mesh()))


def open_snapshot(path: AnyPath) -> Snapshot:
    """A snapshot, or the last one in a run's folder."""
    return _consult(path, Snapshot)


def open_snapshots(folder: AnyPath) -> list[Snapshot]:
    """All in a run's folder, in the order of their steps."""
    paths = [path for path in Path(folder).glob("*") if _SNAPSHOT_NAME.fullmatch(path.name)]
    return sorted(map(open_snapshot, paths or [Path(folder)]), key=lambda snapshot: snapshot.steps)


def open_probes(path: AnyPath) -> dict[str, Probe]:
    """All of a probes.h5, or of the one in a run's folder."""
    return _consult(
        Path(path, "probes.h5") if Path(path).is_dir() else path,
        lambda file: {name: file.probe(name) for name in file.names},
        is_snapshot=False,
    )
