"""Record a known kind of change to one object, without reading the rest of it.

Each function takes the heap, the object's record, the object, and a detail. Each compares with the
record instead of assuming that the change happened, so it may be applied early, twice or in vain,
and falls back on a full look when the object is not as that kind of change would leave it.
"""

from __future__ import annotations

from _collections import deque  # type: ignore[import-not-found]
from itertools import chain, islice

from .classes import MISSING, UNKNOWN
from .mirror import ORDERED_SET
from .scalars import is_basic, is_plain_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .mirror import Heap, Record

    Edit = Callable[[Heap, Record, Any, Any], None]


def anything(heap: Heap, record: Record, value: Any, detail: object) -> None:
    heap.look(record, value)


def list_item(heap: Heap, record: Record, items: Any, index: int) -> None:
    length = len(items)
    if length != record.length:
        heap.look(record, items)
        return
    if index < 0:
        index += length
    if 0 <= index < len(record.cells):
        heap.put(record, index, items[index])


def tail(heap: Heap, record: Record, items: Any, writes: int) -> None:
    """Items came and went at the end only, in at most `writes` operations."""
    length, before, kept = len(items), record.length, len(record.cells)
    start = length if length < before else before
    if writes > 1 or (type(items) is not list and items.maxlen is not None):
        if type(items) is not list:
            heap.look(record, items)
            return
        for index in range(max(start - writes, 0), min(start, kept)):
            heap.put(record, index, items[index])
    if length == before:
        return
    if start >= record.most:
        heap.resize(record, length)
    elif type(items) is list:
        heap.splice(record, start, kept, items[start : record.most], length)
    else:
        newest = list(islice(reversed(items), length - start))
        heap.splice(record, start, kept, newest[::-1][: record.most - start], length)


def head(heap: Heap, record: Record, queue: Any, detail: object) -> None:
    """One item came or went at the front."""
    length, before = len(queue), record.length
    is_bounded = type(queue) is not list and queue.maxlen is not None
    if is_bounded or abs(length - before) > 1 or not record.cells:
        heap.look(record, queue)
    elif length != before:
        heap.splice(record, 0, int(length < before), [queue[0]] if length > before else [], length)
        kept = len(record.cells)
        if kept > record.most:
            heap.splice(record, record.most, kept, [], length)
        elif kept < min(length, record.most):
            heap.splice(record, kept, kept, [queue[kept]], length)


def binary_heap(heap: Heap, record: Record, items: Any, detail: object) -> None:
    """`heapq` pushed or popped one item, which moves items along one path from the root."""
    length, cells = len(items), record.cells
    if record.loose or abs(length - record.length) != 1 or len(cells) != record.length:
        heap.look(record, items)
        return
    pushed = length > record.length
    tail(heap, record, items, 1)
    if pushed:
        index = length - 1
        while index:
            index = (index - 1) >> 1
            heap.put(record, index, items[index])
        return
    # An item may have been replaced by itself, so follow both children of what could have moved.
    todo = [0] if length else []
    for index in todo:
        children = [child for child in (2 * index + 1, 2 * index + 2) if child < length]
        moved = items[index] is not cells[index]
        todo += [child for child in children if moved or items[index] is cells[child]]
        heap.put(record, index, items[index])


def positions_of(record: Record) -> dict[Any, int] | None:
    """Where each key's value is among a dictionary's cells, if its keys are safe to hash."""
    if record.positions is None and not record.stale:
        keys = record.cells[::2]
        if all(map(is_basic if record.loose else is_plain_key, keys)):
            record.positions = dict(zip(keys, range(1, len(record.cells), 2)))
    return record.positions


def dict_item(heap: Heap, record: Record, mapping: Any, key: Any) -> None:
    """`key` was set, or added at the end. With UNKNOWN, keys were only added."""
    length = dict.__len__(mapping)
    added = length - record.length
    if added < 0 or (record.positions is None and key is not UNKNOWN and not _index(heap, record)):
        heap.look(record, mapping)
        return
    if added and len(record.cells) >= 2 * record.most:
        heap.resize(record, length)
    elif added:
        _add_entries(heap, record, mapping, added)
    if key is UNKNOWN:
        return
    if record.positions is None:
        heap.look(record, mapping)
    elif key in record.positions:
        value = dict.get(mapping, key, MISSING)
        if value is MISSING:
            heap.look(record, mapping)
        else:
            heap.put(record, record.positions[key], value)


def _index(heap: Heap, record: Record) -> bool:
    heap.credit -= 2 * len(record.cells)
    return positions_of(record) is not None


def _add_entries(heap: Heap, record: Record, mapping: Any, added: int) -> None:
    newest = list(islice(reversed(dict.items(mapping)), added))[::-1]
    if not all(is_basic(key) or (not record.loose and is_plain_key(key)) for key, _ in newest):
        record.positions = None
    end = len(record.cells)
    del newest[record.most - end // 2 :]
    if record.positions is not None:
        for offset, (key, _) in enumerate(newest):
            record.positions[key] = end + 2 * offset + 1
    heap.splice(record, end, end, list(chain.from_iterable(newest)), record.length + added)


def set_member(heap: Heap, record: Record, members: Any, member: Any) -> None:
    """`member` was added."""
    length, kept = len(members), len(record.cells)
    if length == record.length:
        return
    if length > record.length and kept >= record.most > ORDERED_SET:
        heap.resize(record, length)
    elif length == record.length + 1 > ORDERED_SET and member is not UNKNOWN and kept < record.most:
        heap.splice(record, kept, kept, [member], length)
    else:
        heap.look(record, members)


def for_method(base: Any, name: str) -> Edit:
    """How to record a call of a built-in container's method that may change it."""
    if (base is list or base is deque) and name in ("append", "extend"):
        return tail
    if base is deque:
        return {"pop": tail, "popleft": head, "appendleft": head}.get(name, anything)
    if base is dict and name == "setdefault":
        return dict_item
    return set_member if base is set and name == "add" else anything
