"""Starting MPI, and sharing it with mpi4py."""

from __future__ import annotations

import ctypes
import itertools
import os
import sys
import threading
from collections.abc import Sequence
from typing import Any

from . import _c
from ._errors import Error, InputError
from ._worker import worker

_glue = _c.load("libhalocline-python.so")
for _question in ("has_launcher", "has_started", "has_ended", "allows_threads"):
    getattr(_glue, f"hc_python_mpi_{_question}").restype = ctypes.c_bool

_starting = threading.Lock()
_user: int | None = None  # the process that has taken up MPI


def _variables() -> dict[bytes, bytes]:
    """Those of the C library's environment, of which os.environ is only a copy."""
    entries: Any = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    return dict(entry.partition(b"=")[::2] for entry in itertools.takewhile(bool, entries))


def _start_mpi() -> None:
    """A lone process undoes what MPI does to the environment, which would mislead children."""
    is_alone, before = not _glue.hc_python_mpi_has_launcher(), _variables()
    _glue.hc_python_start_mpi()
    if is_alone:
        after = _variables()
        for added in after.keys() - before.keys():
            os.unsetenv(added)
        for name, value in before.items() - after.items():
            os.putenv(name, value)


def _check_same_mpi(extension: str, kind: type[Exception]) -> None:
    """Handles of one MPI crash another, so mpi4py must have loaded the very same library."""
    ours, theirs = (
        ctypes.cast(library.MPI_Initialized, ctypes.c_void_p).value
        for library in (_c.lib, ctypes.CDLL(extension))
    )
    if ours != theirs:
        raise kind(
            "mpi4py and halocline use different MPI libraries. `halocline info` names halocline's; "
            "with that one's mpicc, run: MPICC=mpicc pip install --force-reinstall --no-cache-dir "
            "--no-binary mpi4py mpi4py"
        )


class _ImportGuard:
    """Checks an mpi4py that is imported after MPI has started, before it calls that MPI."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> Any:
        if name != "mpi4py.MPI":
            return None
        for finder in sys.meta_path:
            spec = None if finder is self else finder.find_spec(name, path, target)
            if spec and spec.origin:
                _check_same_mpi(spec.origin, ImportError)
                return spec
        return None


def _take_up() -> None:
    global _user
    if extension := getattr(sys.modules.get("mpi4py.MPI"), "__file__", None):
        _check_same_mpi(extension, InputError)
    else:
        sys.meta_path.insert(0, _ImportGuard())
    if not _glue.hc_python_mpi_has_started():
        _start_mpi()
    if not _glue.hc_python_mpi_has_ended():
        worker.stays_on_main_thread = not _glue.hc_python_mpi_allows_threads()
    _user = os.getpid()


def start() -> None:
    """Unless the program has."""
    with _starting:
        if _user is None:
            _take_up()
    if failure := obstacle():
        raise failure
    _c.check(_c.lib.hc_check_launcher)


def obstacle() -> Error | None:
    """Why simulations cannot be used, if they cannot."""
    if _user is None:
        return InputError("MPI has not been started")
    if _user != os.getpid():
        return InputError(
            "simulations cannot be used in a process that was forked after one was made; "
            'use multiprocessing.get_context("spawn")'
        )
    if _glue.hc_python_mpi_has_ended():
        return InputError("MPI has been finalised, so simulations cannot be used")
    return None


def has_peers() -> bool:
    return bool(_glue.hc_python_world_size() > 1)


def address_of(comm: object) -> int | None:
    """Of its MPI_Comm."""
    if comm is None:
        return None
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise TypeError(f"comm must be an mpi4py communicator, not {comm!r}")
    if comm == mpi.COMM_NULL or comm.Is_inter():
        raise InputError("comm cannot be COMM_NULL, a freed communicator or an intercommunicator")
    return int(mpi._addressof(comm))


def abort_at_exit(cause: BaseException) -> None:
    """Or mpi4py, if it started MPI, would wait for ranks that are waiting for this one."""
    if "mpi4py.MPI" in sys.modules:
        from mpi4py.run import set_abort_status

        set_abort_status(cause)
