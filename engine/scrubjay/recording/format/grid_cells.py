"""From the JSON text that an array's cells spell to a `Grid`."""

import json
import math
import re
from base64 import b64decode
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubjay.recording.format.damage import checked
from scrubjay.recording.format.value_cells import decode, decode_zone, number_type
from scrubjay.recording.grids import Column, Grid, GridKind
from scrubjay.recording.text import CUT
from scrubjay.recording.values import Opaque, Ref

_KINDS: dict[str, GridKind] = {
    "builtins.bytearray": "bytearray",
    "builtins.memoryview": "memoryview",
    "array.array": "array",
    "pandas.Index": "Index",
    "pandas.core.indexes.base.Index": "Index",
}
_MOST_DIMENSIONS = 64
_LONGEST_RANGE = 1 << 20
_KEPT_OF_A_RANGE = 20_000
_NOT_KEPT = Opaque("object", CUT)


@checked
def decode_grid(pieces: Iterable[str], ancestry: Sequence[str]) -> Grid:
    text = "".join(pieces)
    stored = json.loads(text)
    shape = tuple(range(1 << 62)[size] for size in stored["shape"])
    if len(shape) > _MOST_DIMENSIONS:
        raise ValueError("not a shape")
    is_watched = '"unwatched":true' not in text
    if "columns" not in stored:
        kind: Any = next((_KINDS[name] for name in ancestry if name in _KINDS), "ndarray")
        column = _column(stored, min(math.prod(shape), _KEPT_OF_A_RANGE), math.prod(shape))
        return Grid(kind, shape, [column], code=stored.get("code", "") + "", is_watched=is_watched)
    columns = [_column(column, shape[0]) for column in stored["columns"]]
    index = _column(stored["index"], max((len(c.values) for c in columns), default=0), shape[0])
    if len(shape) == 1:
        (column,) = columns
        name = _items([stored["name"]])[0]
        return Grid("Series", shape, [column], None, index, name, is_watched=is_watched)
    _, width = shape
    labels = _column(stored["labels"], len(columns), width)
    return Grid("DataFrame", shape, columns[:width], labels, index, is_watched=is_watched)


def _column(stored: dict[str, Any], wanted: int, length: int | None = None) -> Column:
    """A range is spelt out as far as `wanted`. Nothing may be longer than `length`."""
    length = wanted if length is None else length
    names = _items(stored.get("names", [])).tolist()
    if "range" in stored:
        steps = range(*stored["range"])
        values = np.array(steps[: min(wanted, _LONGEST_RANGE)], np.int64)
        return Column("int64", values, names=names, counts_up=steps == range(length))
    if "levels" in stored:
        levels = [_column(level, length) for level in stored["levels"]]
        labels = zip(*map(_labels, levels), strict=False)
        return Column("object", np.fromiter(labels, object), names=names)
    column = _plain_column(stored)
    if len(column.values) > length:
        raise ValueError("more elements than its shape has")
    if "mask" in stored:
        mask = _plain_column(stored["mask"]).values
        column = replace(
            column, values=column.values[: len(mask)], missing=mask[: len(column.values)] != 0
        )
    if "categories" in stored:
        column = _looked_up(column, stored["categories"])
    return replace(column, dtype=stored.get("dtype", column.dtype) + "", names=names)


def _plain_column(stored: dict[str, Any]) -> Column:
    code = stored["type"]
    if "bytes" in stored:
        values = np.frombuffer(b64decode(stored["bytes"]), number_type(code))
    elif "text" in stored:
        values = np.frombuffer(stored["text"].encode("latin-1"), number_type(code))
    else:
        values = _items(stored.get("items", []))
    zone = decode_zone(stored.get("zone"))
    dtype = _type_name(code) if zone is None else f"{_type_name(code)[:-1]}, {zone}]"
    return Column(dtype, values, zone=zone, unread=stored.get("unread", "") + "")


def _type_name(code: str) -> str:
    if code[1] == "O":
        return "object"
    return code if re.fullmatch(r".[USV]\d+", code) else number_type(code).name


def _items(cells: list[Any]) -> NDArray[Any]:
    values = [cell if type(cell) is str else decode(cell) for cell in cells]
    if any(type(value) is Ref for value in values):
        raise ValueError("an array holds no objects of the heap")
    return np.fromiter(values, object, len(values))


def _looked_up(codes: Column, stored: dict[str, Any]) -> Column:
    """A code of -1 is a missing value."""
    highest = int(codes.values.max(initial=0))
    categories = _column(stored, highest + 1, 1 << 62)
    values, missing = categories.values, codes.values < 0
    if highest >= len(values):
        values = np.fromiter([*_labels(categories), _NOT_KEPT], object)
    chosen = values[codes.values.astype(np.int64).clip(0, len(values) - 1)]
    return Column("category", chosen, missing, categories.zone)


def _labels(column: Column) -> list[Any]:
    missing = np.zeros(len(column.values)) if column.missing is None else column.missing
    return [math.nan if gap else value for value, gap in zip(column.values, missing, strict=True)]
