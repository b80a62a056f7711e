"""Text for objects whose insides are not recorded: arrays, data frames, files, iterators."""

from __future__ import annotations

from .classes import dotted_name, module_of, mro_of, name_of
from .scalars import LONGEST_TEXT, encode, is_scalar_class, short_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ARRAY_ITEMS = 200
_ROWS = 10


def changing_label(cls: type) -> tuple[Callable[[Any], str], int] | None:
    """For a class whose text shows its contents: how to get it, and the cost in compared items."""
    name = dotted_name(cls)
    if cls is bytearray:
        return _bytearray, 50
    if name == "array.array":
        return _array, 200
    if name == "numpy.ndarray":
        return _ndarray, 500
    if module_of(cls).partition(".")[0] == "pandas":
        if name_of(cls) == "DataFrame":
            return _data_frame, 8000
        if name_of(cls) == "Series":
            return _series, 4000
    return None


def fixed_label(value: Any) -> str:
    cls = type(value)
    name = dotted_name(cls).removeprefix("builtins.")
    if name in ("generator", "coroutine", "async_generator"):
        return f"<{name} object {value.__qualname__}>"
    if cls is slice:
        return f"slice({', '.join(map(short_text, (value.start, value.stop, value.step)))})"
    if name == "types.GenericAlias" and all(type(part) is type for part in value.__args__):
        return repr(value)
    if name == "_io.TextIOWrapper" and _is_plain_file(value):
        return f"<file {short_text(value.name)}>"
    return f"<{name} object>"


def _is_plain_file(stream: Any) -> bool:
    try:
        layers = (stream.buffer, stream.buffer.raw) if _is_io(stream.buffer) else ()
    except (AttributeError, ValueError):
        return False
    return bool(layers) and all(map(_is_io, layers))


def _is_io(layer: object) -> bool:
    return module_of(mro_of(type(layer))[0]) == "_io"


def _bytearray(value: bytearray) -> str:
    kept = LONGEST_TEXT // 5
    return repr(value) if len(value) <= kept else f"{repr(value[:kept])[:-2]}…"


def _array(value: Any) -> str:
    if len(value) <= 70:
        return repr(value)
    return f"{repr(value[:70])[:-2]}, …] <{len(value)} items>)"


def _ndarray(array: Any) -> str:
    dtype = array.dtype
    suffix = "" if dtype.name in ("int64", "float64", "bool") else f", dtype={dtype.name}"
    if dtype.kind not in "biufcSU":
        return f"array(…, shape={array.shape}{suffix})"
    if array.size <= _ARRAY_ITEMS:
        text = repr(array.tolist())
        if len(text) < LONGEST_TEXT - 100:
            return f"array({text}{suffix})"
    first = ", ".join(map(short_text, array.flat[:8].tolist()))
    return f"array([{first}, …], shape={array.shape}{suffix})"


def _data_frame(frame: Any) -> str:
    rows, columns = frame.shape
    corner = frame.iloc[:_ROWS, :_ROWS]
    values = corner.to_numpy(dtype=object).T.tolist()
    parts = [
        f"{_cell(name)}: {_column(column, rows)}"
        for name, column in zip(corner.columns.tolist(), values)
    ]
    more = ", …" if columns > _ROWS else ""
    return f"DataFrame({{{', '.join(parts)}{more}}}{_index(corner, rows)})"


def _series(series: Any) -> str:
    rows = len(series)
    top = series.iloc[:_ROWS]
    name = "" if series.name is None else f", name={_cell(series.name)}"
    return f"Series({_column(top.tolist(), rows)}{_index(top, rows)}{name})"


def _index(top: Any, rows: int) -> str:
    labels = top.index.tolist()
    counts_up = all(type(label) is int and label == at for at, label in enumerate(labels))
    text = "" if counts_up else f", index={_column(labels, rows)}"
    return text if rows <= _ROWS else f"{text}, rows={rows}"


def _column(values: list[object], rows: int) -> str:
    return f"[{', '.join(map(_cell, values))}{', …' if rows > _ROWS else ''}]"


def _cell(value: object) -> str:
    cls = type(value)
    if module_of(cls).startswith("pandas") and name_of(cls) in ("Timestamp", "NAType", "NaTType"):
        return repr(value)
    cell = encode(value) if is_scalar_class(cls) else None
    if type(cell) is tuple and cell[:1] == ("opaque",):
        return str(cell[2])
    return short_text(value)
