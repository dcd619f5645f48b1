"""The life of an hc_sim.

Destruction is collective, but a rank may meet an exception, collect its garbage or exit on its own.
So then a simulation that ranks share is only marked, and they compare marks when they make another.
"""

from __future__ import annotations

import atexit
import sys
from contextlib import suppress
from ctypes import c_void_p
from typing import Any

from . import _c, _mpi
from ._c import check, lib
from ._errors import Error, InputError
from ._records import Recorder
from ._worker import worker

_alive: list[Handle] = []  # in the order of creation, on which ranks agree


class Agreement:
    """An exception on one rank is raised on all, so that none waits in the next call.

    As a generator it would, in Python 3.12, leave a cycle that keeps the simulation's memory.
    """

    def __init__(self, sim: c_void_p) -> None:
        self._sim = sim

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, failure: BaseException | None, _trace: object) -> None:
        if failure is None:
            check(lib.hc_sim_agree, self._sim, _c.HC_OK)
        elif isinstance(failure, Exception):
            status = _c.HC_FAILED if isinstance(failure, MemoryError) else _c.HC_INVALID
            with suppress(Error):
                check(lib.hc_sim_agree, self._sim, status, message=str(failure))


class Handle:
    """All but `close`, `leave` and `drop` are for the worker alone."""

    def __init__(self, comm: object) -> None:
        self._pointer = c_void_p()
        self._comm = comm
        self._is_shared = True  # for all we know, until it has been created
        self._is_dropped = self._is_left = False
        self.recorder = Recorder()

    def create(self, options: Any) -> None:
        for other in list(_alive):
            if other._is_known_dropped(self._comm):
                other._destroy()
        check(lib.hc_sim_create, options, self._pointer)
        _alive.append(self)
        self._is_shared = self.info.ranks > 1
        self.recorder.listen(self._pointer)
        if self._is_dropped and not self._is_shared:  # after Ctrl-C
            self._destroy()

    @property
    def pointer(self) -> c_void_p:
        if not self._pointer or self._is_left:
            raise InputError("the simulation is closed")
        if failure := _mpi.obstacle():
            raise failure
        return self._pointer

    @property
    def info(self) -> Any:
        return lib.hc_sim_get_info(self.pointer).contents

    @property
    def state(self) -> Any:
        return lib.hc_sim_get_state(self.pointer).contents

    def together(self) -> Agreement:
        return Agreement(self.pointer)

    def close(self) -> None:
        worker.call_soon(self._destroy)

    def leave(self) -> None:
        """Closes it without waiting for other ranks."""
        worker.call_soon(self._leave)

    def drop(self) -> None:
        """For the garbage collector, which may run in any thread."""
        self._is_dropped = True
        if self._pointer and not self._is_shared and not worker.stays_on_main_thread:
            self.close()

    def _is_known_dropped(self, comm: object) -> bool:
        """By all of its ranks, as far as those of `comm` can find out together."""
        if not self._is_shared:
            return self._is_dropped
        if self._comm != comm:
            return False
        in_use = _c.HC_OK if self._is_dropped else _c.HC_FAILED
        return bool(lib.hc_sim_agree(self._pointer, in_use, _c.hc_error()) == _c.HC_OK)

    def _leave(self) -> None:
        self._is_dropped = self._is_left = True
        if not self._is_shared:
            self._destroy()

    def _destroy(self) -> None:
        if not self._pointer:
            return
        pointer, self._pointer = self._pointer, c_void_p()
        _alive.remove(self)
        if not _mpi.obstacle():
            lib.hc_sim_destroy(pointer)
        self.recorder.clear()


def _leave_all() -> None:
    for handle in list(_alive):
        handle._leave()


@atexit.register
def _at_exit() -> None:
    worker.wind_down()
    uncaught = None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
    if uncaught and not _mpi.obstacle() and _mpi.has_peers():
        _mpi.abort_at_exit(uncaught)
    elif isinstance(uncaught, KeyboardInterrupt) and not worker.is_idle:
        pass  # Python is about to die of the signal, and a compiler is not worth waiting for
    elif _alive or not worker.is_idle:
        worker.call(_leave_all)
