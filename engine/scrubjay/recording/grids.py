"""The contents of an array, a buffer, a DataFrame or a Series at one step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scrubjay.recording.stand_ins import UnknownZone
from scrubjay.recording.text import CUT, scalar_text
from scrubjay.recording.values import Opaque, Value, library_value

GridKind: TypeAlias = Literal[
    "ndarray", "bytearray", "array", "memoryview", "DataFrame", "Series", "Index"
]


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """A row of elements of one type, of which the first are kept."""

    dtype: str
    """As NumPy or pandas names it."""
    values: NDArray[Any]
    """An array of objects holds recorded values."""
    missing: NDArray[np.bool_] | None = None
    zone: tzinfo | None = None
    """For moments in time, which `values` holds in UTC."""
    unread: str = ""
    """Why nothing is kept, as a clause: `its memory is mapped`."""
    names: Sequence[Value] = ()
    """For an index: its name, or those of its levels."""
    counts_up: bool = False
    """It is the index 0, 1, 2…"""

    def text(self, position: int) -> str:
        if position >= len(self.values):
            return CUT
        if self.missing is not None and self.missing[position]:
            return "nan" if self.dtype == "category" else "<NA>"
        value = self.values[position]
        if isinstance(value, np.datetime64):
            return self._moment(value)
        return str(value) if isinstance(value, np.generic) else _item_text(value)

    def _moment(self, value: np.datetime64) -> str:
        if self.zone is None or np.isnat(value):
            return str(np.datetime_as_string(value, unit="auto"))
        moment = value.astype("M8[us]").item()
        if (
            isinstance(self.zone, UnknownZone)
            or isinstance(moment, int)
            or not 1 < moment.year < 9999
        ):
            return f"{np.datetime_as_string(value)}Z"
        return str(moment.replace(tzinfo=UTC).astimezone(self.zone).isoformat())


def _item_text(item: Any) -> str:
    """A label of an index with several levels is a tuple."""
    if isinstance(item, tuple):
        return f"({', '.join(map(_item_text, item))})"
    return str(item) if isinstance(item, np.generic) else scalar_text(item)


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    """As a table, an array of one dimension is one column, and one of three or more has a row for
    each combination of all but its last index."""

    kind: GridKind
    shape: tuple[int, ...]
    columns: Sequence[Column]
    """An array has one, with all its elements row by row."""
    labels: Column | None = None
    """A DataFrame's column labels."""
    index: Column | None = None
    name: Value = None
    """A Series's."""
    code: str = ""
    """A buffer's type code."""
    is_watched: bool = True
    """False if it is so large that a change beyond the kept part goes unseen."""

    @property
    def width(self) -> int:
        return self.shape[-1] if len(self.shape) > 1 else 1

    @property
    def height(self) -> int:
        return math.prod(self.shape[:-1] if len(self.shape) > 1 else self.shape)

    @property
    def kept(self) -> tuple[int, int]:
        """How many rows and columns have any cell kept."""
        longest = max((len(column.values) for column in self.columns), default=0)
        if self.kind == "DataFrame":
            return longest, len(self.columns)
        return -(-longest // max(self.width, 1)), min(self.width, longest)

    @property
    def is_whole(self) -> bool:
        return sum(len(column.values) for column in self.columns) == math.prod(self.shape)

    def column(self, position: int) -> Column:
        """What holds a kept column of the table."""
        return self.columns[position if self.kind == "DataFrame" else 0]

    def text(self, row: int, column: int) -> str:
        """One cell. It is `…` if it was not kept."""
        if self.kind != "DataFrame":
            return self.columns[0].text(row * self.width + column)
        return self.columns[column].text(row) if column < len(self.columns) else CUT

    def element(self, key: object) -> Value:
        """Of an array or a buffer, by its position in each dimension. Raises `KeyError`."""
        position = key if isinstance(key, tuple) else (key,)
        at, column = 0, None if self.index or self.kind == "Index" else self.columns[0]
        if column is None or len(position) != len(self.shape):
            raise KeyError(key)
        for part, size in zip(position, self.shape, strict=True):
            if not isinstance(part, int) or not -size <= part < size:
                raise KeyError(key)
            at = at * size + part % size
        if at >= len(column.values):
            raise KeyError(key)
        element = column.values[at]
        if column.missing is not None and column.missing[at]:
            return Opaque("MaskedConstant", "masked")
        if not isinstance(element, np.generic):
            value: Value = element
            return value
        return library_value(element) if self.kind == "ndarray" else element.item()  # type: ignore[return-value,unused-ignore]

    def row_label(self, row: int) -> str:
        if self.index is not None:
            return self.index.text(row)
        position = []
        for size in reversed(self.shape[:-1] if len(self.shape) > 1 else self.shape):
            row, within = divmod(row, max(size, 1))
            position.append(str(within))
        return ", ".join(reversed(position))

    def column_label(self, column: int) -> str:
        if self.labels is not None:
            return self.labels.text(column)
        return str(column) if len(self.shape) > 1 else ""

    def changed_since(self, before: "Grid") -> NDArray[np.bool_]:
        """For each cell within `kept`, whether it differs or is new."""
        rows, width = self.kept
        changed = np.ones((rows, width), np.bool_)
        if self.kind != "DataFrame":
            if before.kind == self.kind and before.shape[1:] == self.shape[1:]:
                differences = _differences(self.columns[0], before.columns[0])
                changed.reshape(-1)[: len(differences)] = differences
            changed.reshape(-1)[len(self.columns[0].values) :] = False
            return changed
        earlier: dict[str, list[Column]] = {}
        for position, column in enumerate(before.columns if before.labels else ()):
            earlier.setdefault(before.column_label(position), []).append(column)
        for position, column in enumerate(self.columns):
            if same_label := earlier.get(self.column_label(position)):
                differences = _differences(column, same_label.pop(0))
                changed[: len(differences), position] = differences
        return changed


def _differences(now: Column, before: Column) -> NDArray[np.bool_]:
    count = min(len(now.values), len(before.values))
    ours, theirs = now.values[:count], before.values[:count]
    if not count or ours.dtype != theirs.dtype or ours.dtype.kind == "O":
        return np.array([now.text(i) != before.text(i) for i in range(count)], np.bool_)
    # By their bytes, since NaN is not equal to itself and -0.0 is equal to 0.0.
    bytes_differ = np.frombuffer(ours.tobytes(), "u1") != np.frombuffer(theirs.tobytes(), "u1")
    differences: NDArray[np.bool_] = np.asarray(bytes_differ.reshape(count, -1).any(1))
    if now.missing is not None and before.missing is not None:
        differences |= now.missing[:count] != before.missing[:count]
    return differences
