"""What a simulation records as it goes: monitors and probes."""

from __future__ import annotations

import math
import os
import warnings
from array import array
from ctypes import c_void_p, memmove
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._c import lib
from ._cells import components_of
from ._errors import InputError

_OWN_COLUMNS = ("step", "time")


@dataclass(frozen=True, eq=False)
class Probe:
    """A row for each step."""

    times: NDArray[np.float64]
    """The time at the start of each step."""
    values: NDArray[np.float64]
    """[step, point], and a last axis for a tuple."""
    positions: NDArray[np.float64] | None
    """[point, axis], if the points are fixed."""


@dataclass(frozen=True, eq=False)
class Run:
    """What `Simulation.run` did."""

    monitors: dict[str, NDArray[np.float64]]
    """Each monitor at each report, beside "step" and "time"."""
    folder: Path | None
    snapshot: Path | None
    """The last one."""
    notes: str
    """On rank 0, how the run was resumed."""
    cell_updates_per_second: float


def monitor_values(info: Any, state: Any) -> list[float]:
    """The components of each monitor in turn."""
    count = sum(monitor.components for monitor in info.monitors[: info.monitor_count])
    return list(state.monitors[:count])


def split_monitors(info: Any, values: NDArray[np.float64]) -> dict[str, Any]:
    """By name, from the last axis of `values`."""
    named, first = {}, 0
    for monitor in info.monitors[: info.monitor_count]:
        columns = slice(first, first + monitor.components) if monitor.is_tuple else first
        named[os.fsdecode(monitor.name)] = values[..., columns][()]
        first += monitor.components
    return named


class History:
    """The rows that monitors.csv would get."""

    def __init__(self, info: Any, state: Any) -> None:
        self._info, self._state = info, state
        self._rows = array("d")

    def check_names(self) -> None:
        for name in _c.names(self._info.monitors[: self._info.monitor_count]):
            if name in _OWN_COLUMNS:
                raise InputError(f"run() has its own column '{name}'; rename that monitor")

    def note(self, progress: Any, _user: object) -> None:
        event, state = progress.contents.event, self._state
        values = monitor_values(self._info, state)
        is_first = event == _c.HC_RUN_STARTED and any(state.monitor_known[: len(values)])
        if is_first or event == _c.HC_RUN_REPORTED:
            self._rows.extend([state.step, state.time, *values])

    def columns(self) -> dict[str, NDArray[np.float64]]:
        width = 2 + len(monitor_values(self._info, self._state))
        rows = np.array(self._rows).reshape(-1, width)
        return {**dict(zip(_OWN_COLUMNS, rows.T)), **split_monitors(self._info, rows[:, 2:])}


class Recorder:
    """Keeps the rows of probes, which the library hands over in batches."""

    def __init__(self) -> None:
        self._shapes: dict[str, tuple[int, ...]] = {}  # of a row of each probe
        self._listener = _c.ProbeListener(self._receive)
        self.clear()

    def clear(self) -> None:
        self._batches: list[list[NDArray[np.float64]]] = []  # the times, and then each probe

    def listen(self, sim: c_void_p) -> None:
        """To the probes as they are now, which a parameter may have changed."""
        info = lib.hc_sim_get_info(sim).contents
        shapes = {
            os.fsdecode(probe.quantity.name): (probe.points, *components_of(probe.quantity))
            for probe in info.probes[: info.probe_count]
        }
        lib.hc_sim_listen(sim, self._listener, None)
        has_misfits = self._batches and list(shapes.items()) != list(self._shapes.items())
        self._shapes = shapes
        if has_misfits:
            self.clear()
            warnings.warn("the probes have changed, so their rows start afresh", stacklevel=1)

    def _receive(self, batch: Any, _user: object, err: Any) -> int:
        rows = batch.contents
        sources = [(rows.times, 1), *zip(rows.values, map(math.prod, self._shapes.values()))]
        try:
            self._batches.append([_copy(values, rows.count * width) for values, width in sources])
        except MemoryError:
            err.contents.status = _c.HC_FAILED
            err.contents.message = b"out of memory for the probes; call clear_probes() more often"
            return _c.HC_FAILED
        return _c.HC_OK

    def probes(self, info: Any) -> dict[str, Probe]:
        if len(self._batches) > 1:
            self._batches = [[np.concatenate(column) for column in zip(*self._batches)]]
        columns = self._batches[0] if self._batches else [np.empty(0)] * (1 + info.probe_count)
        for column in columns:
            column.flags.writeable = False  # they are the record itself
        named = {}
        for (name, shape), probe, values in zip(self._shapes.items(), info.probes, columns[1:]):
            positions = None
            if probe.positions:
                positions = _copy(probe.positions, probe.points * info.dim).reshape(-1, info.dim)
            named[name] = Probe(columns[0], values.reshape(-1, *shape), positions)
        return named


def _copy(values: Any, count: int) -> NDArray[np.float64]:
    copy = np.empty(count)
    memmove(copy.ctypes.data, values, copy.nbytes)
    return copy
