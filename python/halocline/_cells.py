"""Shapes, boxes and coordinates. NumPy's axes are the reverse of the library's."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from ctypes import c_int64
from dataclasses import dataclass
from typing import Any, SupportsIndex, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Array = NDArray[np.floating[Any]]
Index = Union[SupportsIndex, slice, tuple[Union[SupportsIndex, slice], ...]]


@dataclass(frozen=True, eq=False)
class Mesh:
    """A mesh's cells, in the order of the input."""

    sites: NDArray[np.float64]
    """[cell, axis]"""
    volumes: NDArray[np.float64]
    first_side: NDArray[np.int64] | None
    """Where each cell's sides start in an array at faces, and then their number."""
    across: NDArray[np.int64] | None
    """The cell across each side, or -1 at a wall."""


def dtype_of(precision: int) -> np.dtype[np.floating[Any]]:
    return np.dtype(f"f{precision}")


def shape_of(size: Sequence[int], dim: int) -> tuple[int, ...]:
    return tuple(reversed(size[:dim]))


def components_of(quantity: Any) -> tuple[int, ...]:
    return (quantity.components,) if quantity.is_tuple else ()


def coordinates_of(info: Any, mesh: Mesh | None) -> tuple[NDArray[np.float64], ...]:
    if mesh:
        return tuple(mesh.sites.T)
    lines = [
        info.origin[axis] + (np.arange(info.size[axis]) + 0.5) * info.spacing[axis]
        for axis in range(info.dim)
    ]
    shape = shape_of(info.size, info.dim)
    return tuple(
        np.broadcast_to(line.reshape(-1, *[1] * axis), shape) for axis, line in enumerate(lines)
    )


class Box:
    """The cells that `where` picks, and the shape that NumPy would give their values."""

    def __init__(self, cells: tuple[int, ...], quantity: Any, where: Index) -> None:
        indices = where if isinstance(where, tuple) else (where,)
        if len(indices) > len(cells):
            raise IndexError(f"{len(indices)} indices are too many for cells of shape {cells}")
        indices += (slice(None),) * (len(cells) - len(indices))
        spans = [_span(index, length) for index, length in zip(indices, cells)]
        self.lo = (c_int64 * 3)(*(span.start for span in reversed(spans)))
        self.hi = (c_int64 * 3)(*(span.start + len(span) for span in reversed(spans)))
        kept = (len(span) for span, index in zip(spans, indices) if isinstance(index, slice))
        self.shape = (*kept, *components_of(quantity))


def _span(index: object, length: int) -> range:
    if isinstance(index, slice) and index.step in (None, 1):
        return range(length)[index]
    if isinstance(index, (int, np.integer)) and not isinstance(index, bool):
        if not -length <= index < length:
            raise IndexError(f"index {index} is outside an axis of {length} cells")
        start = operator.index(index) % length
        return range(start, start + 1)
    raise IndexError(f"cells are picked by integers and slices of step 1, not by {index!r:.60}")


def convert(name: str, values: ArrayLike, shape: tuple[int, ...], precision: int) -> Array:
    """As the library takes them. Only a single number is spread over the shape."""
    if np.ma.is_masked(values):
        raise InputError(f"some values for '{name}' are masked; fill them in")
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"the values for '{name}' must be real numbers, not {array.dtype}")
    if array.ndim and array.shape != shape:
        hint = "; x is the last axis" if array.shape == shape[::-1] else ""
        raise InputError(f"'{name}' needs the shape {shape}, not {array.shape}{hint}")
    try:
        with np.errstate(all="ignore", over="raise"):
            return np.require(np.broadcast_to(array, shape), dtype_of(precision), ("C", "A"))
    except FloatingPointError:
        raise InputError(f"a value for '{name}' is too large for f{8 * precision}") from None
