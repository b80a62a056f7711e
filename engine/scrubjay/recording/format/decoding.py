"""From an object's stored cells to a `HeapObject`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, get_args, overload

from scrubjay.recording.format.cells import Cells
from scrubjay.recording.format.damage import damaged, index_below
from scrubjay.recording.format.grid_cells import decode_grid
from scrubjay.recording.format.value_cells import decode as decode
from scrubjay.recording.grid_text import grid_text
from scrubjay.recording.values import HeapObject, Kind, Ref, Traits, Value

_T = TypeVar("_T")

UNBOUND: list[object] = []
_DECODED_AT_ONCE = 64
_KINDS = frozenset(get_args(Kind))


@dataclass(frozen=True, slots=True)
class ObjectType:
    kind: str
    layout: str
    name: str
    module: str
    note: str
    field_names: tuple[str, ...]
    traits: Traits


def decode_pairs(cells: Sequence[Any]) -> dict[str, Value]:
    if len(cells) % 2:
        raise damaged()
    pairs = zip(cells[::2], cells[1::2], strict=True)
    return {str(name): decode(cell) for name, cell in pairs if cell != UNBOUND}


def field_positions(cells: Sequence[Any]) -> slice:
    """Of the mixed layout, whose first cell counts the names and values before its items."""
    return slice(1, 1 + index_below(len(cells), cells[0] if cells else None))


class _Lazy(Sequence[_T]):
    """A long container's items, of which most views show only a few."""

    def __init__(self, length: int, item: Callable[[int], _T]) -> None:
        self._indexes, self._item = range(length), item

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[_T]:
        return map(self._item, self._indexes)

    @overload
    def __getitem__(self, index: int) -> _T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[_T]: ...
    def __getitem__(self, index: int | slice) -> _T | Sequence[_T]:
        if isinstance(index, slice):
            return tuple(map(self._item, self._indexes[index]))
        return self._item(self._indexes[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)


def _sequence(length: int, item: Callable[[int], _T]) -> Sequence[_T]:
    return tuple(map(item, range(length))) if length <= _DECODED_AT_ONCE else _Lazy(length, item)


def heap_object(number: int, stored: Cells, of: ObjectType) -> HeapObject:
    cells, fields, label = stored.cells, {}, of.note
    if of.layout == "grid":
        return _grid_object(number, stored, of)
    if of.layout == "label":
        cells, label = [], str(cells[0]) if cells else label
    elif of.layout in ("fields", "namespace"):
        cells, fields = [], decode_pairs(cells)
    elif of.layout == "mixed":
        pairs = field_positions(cells)
        cells, fields = cells[pairs.stop :], decode_pairs(cells[pairs])
    items: Sequence[Value] = ()
    entries: Sequence[tuple[Value, Value]] = ()
    if of.kind in ("dict", "function"):
        entries = _sequence(
            len(cells) // 2, lambda i: (decode(cells[2 * i]), decode(cells[2 * i + 1]))
        )
    else:
        items = _sequence(len(cells), lambda i: decode(cells[i]))
    fields.update(zip(of.field_names, items, strict=False))
    cls = fields.pop("__class__", None)
    if of.kind in ("function", "class"):
        label = str(fields.pop("__qualname__", "?"))
    elif of.kind == "method":
        label = str(fields.pop("__name__", ""))
    kind: Any = "module" if of.kind == "namespace" else of.kind if of.kind in _KINDS else "other"
    return HeapObject(
        number,
        kind,
        type_name=of.name or "module",
        type_module=of.module,
        items=items,
        entries=entries,
        fields=fields,
        length=stored.length,
        label=label,
        cls=cls if isinstance(cls, Ref) else None,
        stale=stored.stale,
        traits=of.traits,
    )


def _grid_object(number: int, stored: Cells, of: ObjectType) -> HeapObject:
    """It has no cells if it could not be read."""
    grid = decode_grid(stored.cells, of.traits.ancestry) if stored.cells else None
    label = grid_text(grid, of.name) if grid else f"<{of.name} object>"
    return HeapObject(
        number,
        "other",
        of.name,
        of.module,
        label=label,
        stale=stored.stale,
        traits=of.traits,
        grid=grid,
    )
