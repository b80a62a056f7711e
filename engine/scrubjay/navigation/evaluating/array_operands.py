"""A recorded array or buffer as a real one, or as much of one as was kept."""

import math
from array import array
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from scrubjay.navigation.evaluating.bounds import CannotTell
from scrubjay.navigation.evaluating.operands import OPERATORS
from scrubjay.recording.grids import Column, Grid

Plain = Callable[[Any], Any]
"""From a recorded value to an operand."""


class Partial:
    """A stand-in that answers a few questions and refuses the rest."""

    usable: frozenset[str] = frozenset()
    """The attributes and methods that an expression may name."""
    __array_priority__ = 1000

    def refuse(self, *_: object, **__: object) -> NoReturn:
        raise NotImplementedError

    def __init_subclass__(cls) -> None:
        for name in (*OPERATORS, "__array__", "__array_ufunc__"):
            if name not in vars(cls) and name != "__missing__":
                setattr(cls, name, cls.refuse)


def array_operand(grid: Grid, plain: Plain) -> Any:
    column = grid.columns[0]
    if not grid.is_whole or grid.kind == "memoryview" or not _has_plain_elements(grid):
        return PartOfArray(grid, plain)
    if grid.kind == "bytearray":
        return bytearray(column.values.tobytes())
    if grid.kind == "array":
        return array(grid.code, column.values.tolist())
    return elements(column, plain).reshape(grid.shape)


def _has_plain_elements(grid: Grid) -> bool:
    """The fields of a structured array, and the characters of an `array`, are not rebuilt."""
    column = grid.columns[0]
    return not (column.unread or grid.code in ("u", "w") or column.dtype[1:2] == "V")


def elements(column: Column, plain: Plain) -> NDArray[Any]:
    if column.values.dtype.kind != "O":
        return column.values
    if column.dtype[1:2] in ("U", "S"):
        dtype = column.dtype if len(column.dtype) < 6 else column.dtype[1]  # Wide ones are huge.
        return np.array([plain(item) for item in column.values], dtype)
    return np.fromiter(map(plain, column.values), object, len(column.values))


class PartOfArray(Partial):
    """Its shape and type are known, and perhaps its first elements."""

    def __init__(self, grid: Grid, plain: Plain) -> None:
        self._grid, self._column, self._plain = grid, grid.columns[0], plain
        self.shape, self.ndim, self.size = grid.shape, len(grid.shape), math.prod(grid.shape)
        if grid.kind == "ndarray":
            self.usable = frozenset({"dtype", "ndim", "shape", "size"})

    def refuse(self, *_: object, **__: object) -> NoReturn:
        if self._column.unread:
            raise CannotTell(f"That {self._grid.kind} was not read: {self._column.unread}.")
        if self._grid.is_whole:
            raise CannotTell(f"That cannot be worked out for this kind of {self._grid.kind}.")
        kept = len(self._column.values)
        raise CannotTell(f"Only the first {kept:,} elements of that array were recorded.")

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.refuse() if self._column.dtype[1:2] == "V" else np.dtype(self._column.dtype)

    def __len__(self) -> int:
        return (
            self.shape[0] if self.shape and "released" not in self._column.unread else self.refuse()
        )

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        if not parts or not self.shape or not _has_plain_elements(self._grid):
            self.refuse()
        kept = elements(self._column, self._plain)
        is_array = self._grid.kind == "ndarray"
        if len(parts) == self.ndim and all(type(part) is int for part in parts):
            inside = [range(size)[part] for part, size in zip(parts, self.shape, strict=True)]
            position = int(np.ravel_multi_index(inside, self.shape))
            if position >= len(kept):
                self.refuse()
            return kept[position] if is_array else kept[position].item()
        row = math.prod(self.shape[1:])
        rows = kept[: len(kept) // row * row].reshape(-1, *self.shape[1:])
        first = range(self.shape[0])[parts[0]] if type(parts[0]) in (int, slice) else self.refuse()
        if isinstance(first, range):
            if first.step < 0 or first.stop > len(rows):
                self.refuse()
            first = slice(first.start, first.stop, first.step)
        elif first >= len(rows):
            self.refuse()
        if self._grid.kind == "bytearray":
            return bytearray(rows[first].tobytes())
        simple = all(type(part) in (int, slice) for part in parts)
        return rows[(first, *parts[1:])] if is_array and simple else self.refuse()
