"""Edits (see `sequence_edits`) for dictionaries and sets.

Looking a key up runs its `__hash__`, and the `__eq__` of those that are there. So a container is
edited by key only while all its keys are of classes whose own methods are built in.
"""

from __future__ import annotations

from _bisect import bisect_left
from _collections import OrderedDict  # type: ignore[import-not-found]
from itertools import chain, islice

from .classes import MISSING, UNKNOWN, inherits
from .mirror import ORDERED_SET
from .records import Record
from .scalars import is_plain_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .mirror import Heap

_QUICK_LOOK = 100


class Index:
    """Where each key is. Keys are numbered in order and keep their numbers, so that a removal does
    not renumber all that follow."""

    __slots__ = ("numbers", "remaining")

    def __init__(self, keys: list[Any]) -> None:
        self.numbers = dict(zip(keys, range(len(keys))))
        self.remaining = list(range(len(keys)))

    def place(self, key: object) -> int | None:
        number = self.numbers.get(key)
        return None if number is None else bisect_left(self.remaining, number)

    def append(self, key: object) -> None:
        number = self.numbers[key] = self.remaining[-1] + 1 if self.remaining else 0
        self.remaining.append(number)

    def remove(self, key: object) -> int:
        place = bisect_left(self.remaining, self.numbers.pop(key))
        del self.remaining[place]
        return place


def index_of(heap: Heap, record: Record) -> Index | None:
    """None if its keys are not safe to hash."""
    if record.index is None and not record.stale:
        keys = record.cells[record.first_item() :: 2 if record.shape.base is dict else 1]
        heap.credit -= 4 * len(keys)
        record.index = Index(keys) if _are_plain(keys) else False
    return record.index or None


def dict_item(heap: Heap, record: Record, mapping: Any, key: Any) -> None:
    """`key` was set, or added at the end. With UNKNOWN, keys were only added."""
    added = dict.__len__(mapping) - record.length
    if added < 0:
        heap.look(record, mapping)
        return
    if added > 1:
        heap.note_unexplained(record)
    if added and _add_entries(heap, record, mapping, added) is key:
        return
    if key is UNKNOWN:
        return
    index = record.index or index_of(heap, record)
    if index is None:
        heap.look(record, mapping)
        return
    place, value = index.place(key), dict.get(mapping, key, MISSING)
    if place is None:
        if value is not MISSING and record.length <= record.most:
            heap.look(record, mapping)
    elif value is MISSING:
        heap.look(record, mapping)
    else:
        first = 0 if type(mapping) is dict else record.first_item()
        heap.put(record, first + 2 * place + 1, value)


def dict_store(heap: Heap, record: Record, mapping: Any, detail: object) -> None:
    """One key was set, and which is not known. If the dictionary grew, it is the newest."""
    heap.note_blind_write()
    if dict.__len__(mapping) == record.length + 1:
        _add_entries(heap, record, mapping, 1)
    else:
        heap.look(record, mapping)


def removal(heap: Heap, record: Record, container: Any, key: Any) -> None:
    """`key` was removed. With UNKNOWN, one key was: most likely the first or the last."""
    base, before = record.shape.base, record.length
    length = base.__len__(container)
    if length == before:
        return
    is_worth_it = (
        record.shape.cost_of(record) > _QUICK_LOOK if base is dict else length > ORDERED_SET
    )
    index = index_of(heap, record) if is_worth_it and length == before - 1 < record.most else None
    if index is not None:
        first, width = record.first_item(), 2 if base is dict else 1
        is_known = key is not UNKNOWN and is_plain_key(key)
        for gone in (key,) if is_known else (record.cells[first], record.cells[-width]):
            if gone in index.numbers and not base.__contains__(container, gone):
                start = first + width * index.remove(gone)
                heap.splice(record, start, start + width, [], length)
                return
    heap.look(record, container)


def move_to_end(heap: Heap, record: Record, mapping: Any, key: Any) -> None:
    length = dict.__len__(mapping)
    is_whole = length == record.length <= record.most and inherits(type(mapping), OrderedDict)
    index = index_of(heap, record) if is_whole and key is not UNKNOWN else None
    place = index.place(key) if index is not None and is_plain_key(key) else None
    if index is None or place is None:
        heap.look(record, mapping)
    elif place < length - 1:
        start = record.first_item() + 2 * place
        entry = record.cells[start : start + 2]
        if next(OrderedDict.__reversed__(mapping)) is not entry[0]:
            heap.look(record, mapping)
            return
        index.remove(key)
        index.append(entry[0])
        heap.splice(record, len(record.cells), len(record.cells), entry, length + 1)
        heap.splice(record, start, start + 2, [], length)


def set_member(heap: Heap, record: Record, members: Any, member: Any) -> None:
    """`member` was added."""
    length, end = set.__len__(members), len(record.cells)
    if length == record.length:
        return
    has_room = end - record.first_item() < record.most
    if length > record.length and not has_room and record.most > ORDERED_SET:
        heap.resize(record, length)
    elif length == record.length + 1 > ORDERED_SET and has_room and _is_the_new_member(member):
        heap.splice(record, end, end, [member], length)
        _index_new_keys(record, record.cells[end:])
    else:
        heap.look(record, members)


def _is_the_new_member(member: object) -> bool:
    return member is not UNKNOWN and member is not MISSING


def _add_entries(heap: Heap, record: Record, mapping: Any, added: int) -> object:
    """The result is the first of the new keys, if it is kept."""
    end, length = len(record.cells), record.length + added
    room = record.most - record.length
    if room <= 0:
        heap.resize(record, length)
        return MISSING
    if added == 1:
        cells = [*next(reversed(dict.items(mapping)))]
    else:
        newest = list(islice(reversed(dict.items(mapping)), added))[::-1]
        cells = list(chain.from_iterable(newest[:room]))
    heap.splice(record, end, end, cells, length)
    if record.index:
        _index_new_keys(record, cells[::2])
    return cells[0]


def _index_new_keys(record: Record, keys: list[Any]) -> None:
    if record.index and _are_plain(keys):
        for key in keys:
            record.index.append(key)
    elif record.index:
        record.index = False


def _are_plain(keys: Iterable[Any]) -> bool:
    for key in keys:
        cls = type(key)
        if not (cls is str or cls is int or (is_plain_key(key) and not issubclass(cls, Record))):
            return False
    return True
