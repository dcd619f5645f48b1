"""From the arguments of a Simulation to hc_options."""

from __future__ import annotations

import numbers
import os
from collections.abc import Mapping, Sequence
from ctypes import create_string_buffer
from typing import Any, SupportsFloat, Union

from . import _c
from ._c import AnyPath, lib
from ._errors import InputError

Setting = Union[float, AnyPath]
Counts = Union[int, Sequence[int]]


def source(model: AnyPath | None, text: str | None) -> dict[str, bytes | None]:
    if model is None and text is None:
        raise TypeError("a Simulation needs a model's name or path, or text=")
    if text is None and isinstance(model, str) and "\n" in model:
        raise InputError("give a model's own text as Simulation(text=...)")
    return {
        "model": b"model" if model is None else _c.text(model),
        "model_text": None if text is None else _c.text(text),
    }


def number(name: str, value: object) -> float:
    if not isinstance(value, SupportsFloat) or (
        isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real)
    ):
        raise TypeError(f"'{name}' must be a real number, not {value!r:.60}")
    return float(value)


def _setting(name: str, value: Setting) -> bytes:
    if isinstance(value, (str, os.PathLike)):
        return _c.text(value)
    return repr(number(name, value)).removesuffix(".0").encode()


def settings(params: Mapping[str, Setting]) -> Any:
    pairs = [(_c.text(name), _setting(name, value)) for name, value in params.items()]
    return (_c.hc_setting * len(pairs))(*pairs)


def loads(files: Mapping[str, AnyPath]) -> Any:
    triples = []
    for field, given in files.items():
        path = create_string_buffer(_c.text(given))
        dataset = lib.hc_cut_off_dataset(path)
        triples.append((_c.text(field), path.value, dataset))
    return (_c.hc_load * len(triples))(*triples)


def counts(what: str, given: Counts | None) -> tuple[int, ...]:
    """One for each axis."""
    if given is None:
        return ()
    values: Any = [given] if isinstance(given, (numbers.Number, str)) else given
    if not 1 <= len(values) <= 3:
        raise InputError(f"{what} must have one to three numbers, not {len(values)}")
    return tuple(_c.count(f"each number of {what}", value) for value in values)
