"""An array or a DataFrame on one line."""

import math
from array import array

import numpy as np

from scrubjay.recording.grids import Column, Grid
from scrubjay.recording.text import CUT, scalar_text

_WHOLE_ARRAY = 200
_START_OF_ARRAY = 8
_BUFFER_BYTES = 400
_BUFFER_ITEMS = 70
_CORNER = 10


def grid_text(grid: Grid, type_name: str) -> str:
    if grid.kind == "DataFrame":
        return _data_frame(grid, type_name)
    column = grid.columns[0]
    if grid.kind == "Series":
        name = "" if grid.name is None else f", name={scalar_text(grid.name)}"
        return (
            f"{type_name}({_size(grid)}{_start(column, grid.height, _CORNER)}{_index(grid)}{name})"
        )
    if grid.kind == "Index":
        return f"{type_name}({_size(grid)}{_start(column, grid.height, _CORNER)})"
    if grid.kind == "ndarray":
        return _ndarray(grid, "array" if type_name == "ndarray" else type_name)
    if column.unread:
        return f"{type_name}({CUT}, not read: {column.unread})"
    if grid.kind == "array" and grid.code not in ("u", "w"):
        if not grid.height:
            return f"{type_name}({grid.code!r})"
        items = [*map(repr, column.values[:_BUFFER_ITEMS].tolist())]
        more = f", {CUT}] <{grid.height} items>" if grid.height > len(items) else "]"
        return f"{type_name}({grid.code!r}, [{', '.join(items)}{more})"
    if grid.kind == "array":
        shown = "".join(map(chr, column.values[:_BUFFER_BYTES].clip(0, 0x10FFFF).tolist()))
        return f"{type_name}({grid.code!r}, {shown!r}{CUT * (grid.height > len(shown))})"
    if grid.code != "B":
        return f"{type_name}({_start(column, grid.height, _BUFFER_ITEMS)})"
    data = array("B", column.values[:_BUFFER_BYTES].tolist()).tobytes()
    text = type_name + repr(bytearray(data)).removeprefix("bytearray")
    return text if len(data) == grid.height else text[:-2] + CUT


def change_text(before: Grid, now: Grid) -> str:
    """What changed, since one line rarely shows it. Call it only if something did."""
    if before.shape != now.shape:
        return f"its shape was {before.shape}"
    changed = np.argwhere(now.changed_since(before))
    if not len(changed):
        return "" if now.is_whole else "changed beyond the part that is kept"
    row, column = changed[0].tolist()
    position = ", ".join(filter(None, (now.row_label(row), now.column_label(column))))
    more = f" and {len(changed) - 1:,} more" if len(changed) > 1 else ""
    return f"[{position}] = {now.text(row, column)}{more}"


def _ndarray(grid: Grid, name: str) -> str:
    column, size = grid.columns[0], math.prod(grid.shape)
    dtype = "" if column.dtype in ("int64", "float64", "bool") else f", dtype={column.dtype}"
    if column.unread:
        return f"{name}({CUT}, shape={grid.shape}{dtype}, not read: {column.unread})"
    if grid.is_whole and 0 < size <= _WHOLE_ARRAY:
        texts = [column.text(position) for position in range(size)]
        for length in reversed(grid.shape):
            texts = [
                f"[{', '.join(texts[at : at + length])}]" for at in range(0, len(texts), length)
            ]
        return f"{name}({texts[0]}{dtype})"
    shape = "" if grid.shape == (0,) else f", shape={grid.shape}"
    return f"{name}({_start(column, size, _START_OF_ARRAY)}{shape}{dtype})"


def _data_frame(grid: Grid, name: str) -> str:
    parts = [
        f"{grid.column_label(position)}: {_start(column, grid.height, _CORNER)}"
        for position, column in enumerate(grid.columns[:_CORNER])
    ]
    more = f", {CUT}" if grid.width > len(parts) else ""
    return f"{name}({_size(grid)}{{{', '.join(parts)}{more}}}{_index(grid)})"


def _size(grid: Grid) -> str:
    """It comes first, where it is seen however the line is cut, unless all is in view."""
    return f"shape={grid.shape}, " if max(grid.shape) > _CORNER else ""


def _index(grid: Grid) -> str:
    index = grid.index
    return f", index={_start(index, grid.height, _CORNER)}" if index and not index.counts_up else ""


def _start(column: Column, length: int, most: int) -> str:
    texts = [column.text(position) for position in range(min(most, len(column.values)))]
    return f"[{', '.join([*texts, CUT] if length > len(texts) else texts)}]"
