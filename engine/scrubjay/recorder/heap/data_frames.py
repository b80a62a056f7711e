"""Read pandas's DataFrame, Series and Index, as arrays are read (see `arrays`).

They are read from the arrays in their block managers. The public ways in, such as `iloc`, take a
millisecond, fill caches, consolidate blocks, and run whatever a subclass overrides.
"""

from __future__ import annotations

from binascii import crc32

from .arrays import ELEMENTS_PER_ITEM, column, item_cell, item_pieces, pieces_of, to_json
from .classes import dictionary_getter, dotted_name, module_of, mro_of, name_of
from .library_values import zone_cell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .arrays import Read

MOST_COLUMNS = 200


def frame_reader(cls: type) -> Read | None:
    names = [name_of(base) for base in mro_of(cls) if _is_from_pandas(base)]
    if "Index" in names and _is_from_pandas(cls):
        return _read_index
    fields = dictionary_getter(cls)
    if fields is None or not ("DataFrame" in names or "Series" in names):
        return None
    read = _read_frame if "DataFrame" in names else _read_series

    def read_fields(value: Any, most: int) -> tuple[list[Any], int]:
        own = fields(value)
        if not _is_from_pandas(type(own.get("_mgr"))):
            return ['{"shape":[0],"type":"|O","unread":"it is not built yet"}'], 0
        return read(own, most * ELEMENTS_PER_ITEM)

    return read_fields


def _is_from_pandas(cls: type) -> bool:
    return module_of(cls).partition(".")[0] == "pandas"


def _read_index(index: Any, most: int) -> tuple[list[Any], int]:
    first, *rest = _index(index, most * ELEMENTS_PER_ITEM)
    return [f'{{"shape":[{len(index)}],', first[1:], *rest], len(index)


def _read_series(fields: dict[str, Any], most: int) -> tuple[list[Any], int]:
    manager = fields["_mgr"]
    (index,), values = manager.axes, manager.blocks[0].values
    name = to_json(item_cell(fields.get("_name")))
    cells = [
        f'{{"shape":[{len(index)}],"index":',
        *_index(index, most),
        *pieces_of(f',"name":{name}'),
    ]
    return [*cells, *_values(values, most, ',"columns":[{'), "]}"], len(index)


def _read_frame(fields: dict[str, Any], most: int) -> tuple[list[Any], int]:
    manager = fields["_mgr"]
    labels, index = manager.axes
    rows, width = len(index), len(labels)
    kept = most // max(1, min(width, MOST_COLUMNS))
    columns: list[Any] = [None] * width
    for block in manager.blocks:
        values = block.values
        for row, position in enumerate(block.mgr_locs.as_array.tolist()):
            columns[position] = (values, row)
    cells = [f'{{"shape":[{rows},{width}],"labels":', *_index(labels, MOST_COLUMNS)]
    cells += [',"index":', *_index(index, kept), ',"columns":[']
    beyond = 0
    for position, (values, row) in enumerate(columns):
        if position < MOST_COLUMNS:
            cells += _values(values, kept, ",{" if position else "{", row)
        else:
            beyond = crc32("".join(_values(values, 0, "{", row)).encode(), beyond)
    return [*cells, f'],"rest":"{beyond:08x}"}}'], rows * width


def _index(index: Any, kept: int) -> list[str]:
    kind = name_of(type(index))
    if not _is_from_pandas(type(index)):
        return [f'{{"type":"|O","unread":{to_json(f"it is a {kind}")}}}']
    names = index._names if kind == "MultiIndex" else [index._name]
    cells = pieces_of(f'{{"names":{to_json([*map(item_cell, names)])}')
    if kind == "RangeIndex":
        steps = index._range
        return [*cells, f',"range":[{steps.start},{steps.stop},{steps.step}]}}']
    if kind != "MultiIndex":
        return cells + _values(index._data, kept, ",")
    cells.append(',"levels":[')
    for position, (level, codes) in enumerate(zip(index._levels, index._codes)):
        cells += _coded(codes, level, kept, ",{" if position else "{")
    return [*cells, "]}"]


def _coded(codes: Any, categories: Any, kept: int, head: str) -> list[str]:
    return [f'{head}"categories":', *_index(categories, kept), *column(codes, kept, ",")]


def _values(values: Any, kept: int, head: str, row: int = 0) -> list[str]:
    """One column, from a block's array: NumPy's, or one of pandas's own that wraps NumPy's."""

    def line(array: Any) -> Any:
        if dotted_name(type(array)) != "numpy.ndarray":
            raise TypeError("not a plain array")
        return array[row] if array.ndim == 2 else array

    cls = type(values)
    kind = name_of(cls)
    if not _is_from_pandas(cls):
        if dotted_name(cls) == "numpy.ndarray":
            return column(line(values), kept, head)
    elif kind == "Categorical":
        head += '"dtype":"category",'
        return _coded(line(values._ndarray), values.dtype.categories, kept, head)
    elif kind in ("DatetimeArray", "TimedeltaArray"):
        tz: Any = getattr(values.dtype, "tz", None)
        is_named = module_of(type(tz)).startswith("pytz") and type(tz.zone) is str
        zone = ("zoneinfo", tz.zone) if is_named else zone_cell(tz)
        return column(line(values._ndarray), kept, f'{head}"zone":{to_json(zone)},')
    elif kind in ("BooleanArray", "FloatingArray", "IntegerArray"):
        head += f'"dtype":{to_json(values.dtype.name)},"mask":{{'
        return column(line(values._mask), kept, head) + column(line(values._data), kept, ",")
    elif kind.startswith("StringArray"):
        return column(line(values._ndarray), kept, f'{head}"dtype":{to_json(values.dtype.name)},')
    elif kind in ("ArrowExtensionArray", "ArrowStringArray", "ArrowStringArrayNumpySemantics"):
        chunks = values._pa_array if hasattr(values, "_pa_array") else values._data
        return _arrow(
            chunks, values.dtype.na_value, kept, f'{head}"dtype":{to_json(values.dtype.name)},'
        )
    return [f'{head}"type":"|O","unread":{to_json(f"it is a {kind}")}}}']


def _arrow(chunks: Any, missing: object, kept: int, head: str) -> list[str]:
    rest = 0
    for chunk in chunks.slice(kept).chunks:
        for buffer in filter(None, chunk.buffers()):
            rest = crc32(buffer, rest)
    listed = chunks.slice(0, kept).to_pylist()
    items = item_pieces([missing if item is None else item for item in listed])
    return [f'{head}"type":"|O","items":[', *items, f'],"rest":"{rest:08x}"}}']
