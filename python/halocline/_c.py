"""The C API as ctypes sees it. A test checks these types against the headers."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable
from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_void_p,
)
from importlib.resources import files
from typing import Any, SupportsIndex, Union

from ._errors import InputError, RunError

AnyPath = Union[str, "os.PathLike[str]"]

HC_OK, HC_FAILED, HC_INVALID = 0, 1, 2
HC_RUN_STARTED, HC_RUN_REPORTED = 0, 1
PRECISIONS = {"f32": 4, "f64": 8}
BACKENDS = {"auto": 0, "cpu": 1, "cuda": 2}
REDUCTIONS = {"max": 0, "min": 1, "sum": 2, "rms": 3, "rms_exp": 4}


def _struct(name: str, /, **members: Any) -> Any:
    return type(name, (Structure,), {"_fields_": list(members.items())})


hc_error = _struct("hc_error", status=c_int, message=c_char * 2048)
hc_setting = _struct("hc_setting", name=c_char_p, value=c_char_p)
hc_load = _struct("hc_load", field=c_char_p, path=c_char_p, dataset=c_char_p)
hc_options = _struct(
    "hc_options",
    model=c_char_p,
    model_text=c_char_p,
    size=c_int64 * 3,
    precision=c_int,
    settings=POINTER(hc_setting),
    setting_count=c_int,
    loads=POINTER(hc_load),
    load_count=c_int,
    backend=c_int,
    threads=c_int,
    split=c_int * 3,
    fuse=c_int,
    communicator=c_void_p,
    transport=c_char_p,
    no_overlap=c_bool,
    mesh=c_char_p,
    resume=c_char_p,
)
hc_quantity = _struct(
    "hc_quantity", name=c_char_p, components=c_int, is_tuple=c_bool, at_faces=c_bool
)
hc_probe = _struct("hc_probe", quantity=hc_quantity, points=c_int64, positions=POINTER(c_double))
hc_named_value = _struct("hc_named_value", name=c_char_p, number=c_double, text=c_char_p)
hc_breakdown = _struct(
    "hc_breakdown", computing=c_double, exchanging=c_double, waiting=c_double, hidden=c_double
)
hc_sim_info = _struct(
    "hc_sim_info",
    name=c_char_p,
    dim=c_int,
    size=c_int64 * 3,
    origin=c_double * 3,
    spacing=c_double * 3,
    precision=c_int,
    steps=c_int64,
    until=c_double,
    report=c_int64,
    backend=c_int,
    device=c_char_p,
    transport=c_char_p,
    rank=c_int,
    ranks=c_int,
    threads=c_int,
    blocks=c_int,
    split=c_int * 3,
    fuse=c_int,
    bytes_per_update=c_int64,
    array_count=c_int,
    field_count=c_int,
    arrays=POINTER(hc_quantity),
    plotted=c_int,
    monitor_count=c_int,
    monitors=POINTER(hc_quantity),
    param_count=c_int,
    scalar_count=c_int,
    params=POINTER(hc_named_value),
    scalars=POINTER(hc_named_value),
    overlap=c_bool,
    placement_count=c_int,
    placements=c_void_p,
    sides=c_int64,
    probe_count=c_int,
    probes=POINTER(hc_probe),
)
hc_sim_state = _struct(
    "hc_sim_state",
    step=c_int64,
    time=c_double,
    dt=c_double,
    stopped=c_bool,
    monitors=POINTER(c_double),
    monitor_known=POINTER(c_bool),
)
hc_probe_rows = _struct(
    "hc_probe_rows",
    first=c_int64,
    count=c_int64,
    times=POINTER(c_double),
    values=POINTER(POINTER(c_double)),
)
hc_mesh_arrays = _struct(
    "hc_mesh_arrays", sites=c_void_p, volumes=c_void_p, first_side=c_void_p, across=c_void_p
)
hc_progress = _struct("hc_progress", event=c_int)

ProbeListener = CFUNCTYPE(c_int, POINTER(hc_probe_rows), c_void_p, POINTER(hc_error))
ProgressListener = CFUNCTYPE(None, POINTER(hc_progress), c_void_p)
IsInterrupted = CFUNCTYPE(c_bool, c_void_p)

hc_run_options = _struct(
    "hc_run_options",
    output=c_char_p,
    no_output=c_bool,
    overwrite=c_bool,
    every=c_int64,
    every_time=c_double,
    no_picture=c_bool,
    is_repeatable=c_bool,
    checksums=c_bool,
    progress=ProgressListener,
    is_interrupted=IsInterrupted,
    user=c_void_p,
    loads=POINTER(hc_load),
    load_count=c_int,
    most_steps=c_int64,
)
hc_run_result = _struct(
    "hc_run_result",
    folder=c_char_p,
    snapshot=c_char_p,
    series=c_char_p,
    monitors=c_char_p,
    probes=c_char_p,
    picture=c_char_p,
    resumed_from=c_char_p,
    notes=c_char_p,
    interrupted=c_bool,
    snapshot_count=c_int64,
    cell_updates_per_second=c_double,
    bytes_per_second=c_double,
    output_seconds=c_double,
    checksums=c_void_p,
    breakdown=hc_breakdown,
)
hc_result_info = _struct(
    "hc_result_info",
    path=c_char_p,
    step=c_int64,
    array_count=c_int,
    arrays=POINTER(hc_quantity),
    is_snapshot=c_bool,
    is_mesh=c_bool,
    name=c_char_p,
    model_text=c_char_p,
    time=c_double,
    dt=c_double,
    dim=c_int,
    size=c_int64 * 3,
    origin=c_double * 3,
    spacing=c_double * 3,
    param_count=c_int,
    scalar_count=c_int,
    params=POINTER(hc_named_value),
    scalars=POINTER(hc_named_value),
)
hc_result_array = _struct(
    "hc_result_array",
    quantity=hc_quantity,
    precision=c_int,
    dim=c_int,
    size=c_int64 * 3,
    position_axes=c_int,
)

_err, _corner = POINTER(hc_error), POINTER(c_int64)
_box_call = (c_int, c_void_p, c_char_p, _corner, _corner, c_void_p, _err)
_own_call = (c_int, c_void_p, c_char_p, c_void_p, _err)

# The result, then the parameters.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "hc_version": (c_char_p,),
    "hc_check_launcher": (c_int, _err),
    "hc_bundled_model": (c_char_p, c_int, POINTER(c_char_p)),
    "hc_cut_off_dataset": (c_char_p, c_char_p),
    "hc_sim_create": (c_int, POINTER(hc_options), POINTER(c_void_p), _err),
    "hc_sim_destroy": (None, c_void_p),
    "hc_sim_get_info": (POINTER(hc_sim_info), c_void_p),
    "hc_sim_get_state": (POINTER(hc_sim_state), c_void_p),
    "hc_sim_agree": (c_int, c_void_p, c_int, _err),
    "hc_sim_set": (c_int, c_void_p, c_char_p, c_double, _err),
    "hc_sim_listen": (None, c_void_p, ProbeListener, c_void_p),
    "hc_sim_advance_interruptibly": (
        *(c_int, c_void_p, c_int64, c_double),
        *(IsInterrupted, c_void_p, POINTER(c_bool), _err),
    ),
    "hc_sim_reduce": (c_int, c_void_p, c_char_p, c_int, POINTER(c_double), _err),
    "hc_sim_find": (c_int, c_void_p, c_char_p, POINTER(hc_quantity), _err),
    "hc_sim_gather_box": _box_call,
    "hc_sim_scatter_box": _box_call,
    "hc_sim_own_box": (c_bool, c_void_p, c_int, _corner, _corner),
    "hc_sim_read_own": _own_call,
    "hc_sim_write_own": _own_call,
    "hc_sim_gather_mesh": (c_int, c_void_p, POINTER(hc_mesh_arrays), _err),
    "hc_run": (c_int, c_void_p, POINTER(hc_run_options), POINTER(hc_run_result), _err),
    "hc_run_result_free": (None, POINTER(hc_run_result)),
    "hc_result_open": (c_int, c_char_p, POINTER(c_void_p), _err),
    "hc_result_close": (None, c_void_p),
    "hc_result_get_info": (POINTER(hc_result_info), c_void_p),
    "hc_result_find": (c_int, c_void_p, c_char_p, POINTER(hc_result_array), _err),
    "hc_result_read": _box_call,
    "hc_result_read_table": (c_int, c_void_p, c_char_p, c_int64, c_int, c_void_p, _err),
}


def load(name: str) -> CDLL:
    return CDLL(str(files("halocline") / name))


lib = load("libhalocline.so")
for _name, (_result, *_parameters) in FUNCTIONS.items():
    getattr(lib, _name).restype = _result
    getattr(lib, _name).argtypes = _parameters


def check(function: Callable[..., int], *args: object, message: str = "") -> None:
    """Call with an hc_error that holds `message` as the last argument, and raise any failure."""
    err = hc_error(message=message.encode(errors="replace")[: hc_error.message.size - 1])
    status = function(*args, err)
    if status != HC_OK:
        kind = InputError if status == HC_INVALID else RunError
        raise kind(err.message.decode(errors="replace"))


# ctypes would silently cut a text at a NUL, and wrap an integer that is too large.


def text(value: AnyPath) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InputError(f"{value!r:.60} holds a NUL character")
    return encoded


def count(what: str, value: SupportsIndex, least: int = 1, most: int = 2**31 - 1) -> int:
    if not isinstance(value, SupportsIndex):
        raise TypeError(f"{what} must be an integer, not {value!r}")
    if not least <= operator.index(value) <= most:
        raise InputError(f"{what} must be from {least} to {most}, not {value}")
    return operator.index(value)


def choice(what: str, value: str, choices: dict[str, int]) -> int:
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return choices[value]


def names(quantities: Any) -> tuple[str, ...]:
    return tuple(os.fsdecode(quantity.name) for quantity in quantities)


def named_values(values: Any) -> dict[str, Any]:
    return {
        os.fsdecode(value.name): value.number if value.text is None else os.fsdecode(value.text)
        for value in values
    }
