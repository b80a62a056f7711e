"""Edits (see `sequence_edits`) for any object, and the choice of an edit for a built-in method."""

from __future__ import annotations

from _collections import deque  # type: ignore[import-not-found]

from . import keyed_edits, sequence_edits
from .arrays import element_cell
from .classes import MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .mirror import Heap
    from .records import Record

    Edit = Callable[[Heap, Record, Any, Any], None]

_FOR_SEQUENCES: dict[str, Edit] = {
    "append": sequence_edits.tail,
    "extend": sequence_edits.tail,
    "insert": sequence_edits.insertion_or_removal,
    "pop": sequence_edits.insertion_or_removal,
    "__setitem__": sequence_edits.item,
    "__delitem__": sequence_edits.insertion_or_removal,
}
_BY_METHOD: dict[type, dict[str, Edit]] = {
    list: _FOR_SEQUENCES,
    deque: {
        **_FOR_SEQUENCES,
        "appendleft": sequence_edits.insertion_or_removal,
        "popleft": sequence_edits.insertion_or_removal,
        "rotate": sequence_edits.ends,
    },
    dict: {
        "__delitem__": keyed_edits.removal,
        "__setitem__": keyed_edits.dict_item,
        "move_to_end": keyed_edits.move_to_end,
        "pop": keyed_edits.removal,
        "popitem": keyed_edits.removal,
        "setdefault": keyed_edits.dict_item,
    },
    set: {
        "add": keyed_edits.set_member,
        "discard": keyed_edits.removal,
        "remove": keyed_edits.removal,
    },
}


def anything(heap: Heap, record: Record, value: Any, detail: object) -> None:
    heap.look(record, value)


def field(heap: Heap, record: Record, value: Any, name: str) -> None:
    """An attribute was set or deleted."""
    shape, cells = record.shape, record.cells
    if shape.field_positions is not None and type(value) is shape.cls:
        position = shape.field_positions.get(name, 0)
        get = shape.slots.get(name)
        if get is not None:
            try:
                new = get(value)
            except AttributeError:
                new = MISSING
            heap.put(record, position, new)
            return
        if shape.dictionary is not None:
            fields = shape.dictionary(value)
            new = dict.get(fields, name, MISSING)
            end = len(cells) if shape.layout == "fields" else 1 + cells[0]
            added = shape.fixed_cells + 2 * dict.__len__(fields) - end
            if new is not MISSING:
                if not added and 0 < position < end and cells[position - 1] is name:
                    heap.put(record, position, new)
                    return
                is_last = added == 2 and next(reversed(dict.keys(fields))) is name
                if is_last and shape.layout == "fields":
                    shape.field_positions[name] = end + 1
                    heap.splice(record, end, end, [name, new], 0)
                    return
                for position in range(shape.fixed_cells + 1, 0 if added else end, 2):
                    if cells[position - 1] is name:
                        shape.field_positions[name] = position
                        heap.put(record, position, new)
                        return
    if shape.is_finalizable:  # A base that is written in C may have passed the store on.
        heap.request_rescan()
    heap.look(record, value)


def array_element(heap: Heap, record: Record, array: Any, key: object) -> None:
    found = element_cell(array, key, record.most) if array.size == record.length else None
    if found is None or found[0] >= len(record.cells):
        heap.look(record, array)
    else:
        heap.put(record, *found)


def for_method(base: Any, name: str) -> Edit:
    """How to record a call of a built-in container's method that may change it."""
    return _BY_METHOD.get(base, {}).get(name, anything)
