"""Record a known kind of change to a list or a deque, without reading the rest of it.

An *edit* takes the heap, the object's record, the object, and a detail. It compares with the record
instead of assuming that the change happened, so it may be applied early, twice or in vain, and it
falls back on a full look when the object is not as that kind of change would leave it. The object
may be of a subclass, so only its built-in base's methods are used on it.
"""

from __future__ import annotations

from _collections import deque  # type: ignore[import-not-found]
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .mirror import Heap
    from .records import Record

_SHORT = 128
"""Up to this length, looking at every item is quicker than anything clever."""
_SHIFTS = (0, -1, 1, -2, 2)
_NEAR_AN_END = 3
_most_items = vars(deque)["maxlen"].__get__


def item(heap: Heap, record: Record, items: Any, index: int) -> None:
    """The item at `index` was replaced."""
    base, first = record.shape.base, 0
    length = len(items) if type(items) is list else base.__len__(items)
    if length != record.length:
        heap.look(record, items)
        return
    if index < 0:
        index += length
    if type(items) is not list:
        first = record.first_item()
    if 0 <= index < len(record.cells) - first:
        value = items[index] if type(items) is list else base.__getitem__(items, index)
        heap.put(record, first + index, value)


def tail(heap: Heap, record: Record, items: Any, writes: int) -> None:
    """Items came and went at the end only, in at most `writes` operations."""
    before = record.length
    if type(items) is list and writes == 1 and len(items) == before + 1:
        if before < record.most:
            heap.splice(record, before, before, items[before:], before + 1)
        else:
            heap.resize(record, before + 1)
    elif record.shape.base is deque and _most_items(items) is not None:
        ends(heap, record, items, None)
    else:
        if abs(record.shape.base.__len__(items) - before) > writes:
            heap.note_unexplained(record)
        _fix_the_end(heap, record, items, writes if writes > 1 else 0)


def insertion_or_removal(heap: Heap, record: Record, items: Any, index: int) -> None:
    """One item came or went at `index`."""
    base, before, first = record.shape.base, record.length, record.first_item()
    length, kept = base.__len__(items), len(record.cells) - first
    if base is deque and _most_items(items) is not None:
        ends(heap, record, items, None)
        return
    if length == before:
        return
    at = min(max(index + before if index < 0 else index, 0), before)
    if abs(length - before) > 1 or (length < before and at == before):
        heap.look(record, items)
    elif at >= record.most:
        heap.resize(record, length)
    else:
        came = [base.__getitem__(items, at)] if length > before else []
        heap.splice(record, first + at, first + at + (length < before), came, length)
        if kept >= record.most:
            _refill(heap, record, items, length)


def ends(heap: Heap, record: Record, items: Any, detail: object) -> None:
    """A few items came or went at both ends. If it is long, how far the rest has moved is inferred
    from a few places, and checked later in hindsight."""
    base, cells, first = record.shape.base, record.cells, record.first_item()
    length, kept, get = base.__len__(items), len(cells) - first, base.__getitem__
    places = (_NEAR_AN_END, _NEAR_AN_END + 1, kept >> 1, kept - _NEAR_AN_END - 1)
    for shift in _SHIFTS if _SHORT < kept < length + _NEAR_AN_END - 1 else ():
        for at in places:
            if at + shift >= length or not record.has_at(first + at, get(items, at + shift)):
                break
        else:
            break
    else:
        heap.look(record, items)
        return
    record.guessed_at = record.guessed_at or heap.journal.steps
    if shift:
        came = [get(items, at) for at in range(shift)]
        heap.splice(record, first, first + max(-shift, 0), came, record.length + shift)
    for at in range(_NEAR_AN_END + shift):
        heap.put(record, first + at, get(items, at))
    if kept >= record.most:
        _refill(heap, record, items, record.length)
    _fix_the_end(heap, record, items, _NEAR_AN_END)


def binary_heap(heap: Heap, record: Record, items: Any, detail: object) -> None:
    """`heapq` pushed or popped one item, which moves items along one path from the root."""
    length, cells = len(items), record.cells
    if abs(length - record.length) != 1 or len(cells) != record.length or length > record.most:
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


def _fix_the_end(heap: Heap, record: Record, items: Any, overlap: int) -> None:
    """All is as recorded up to `overlap` items before the old end or the new."""
    base, first = record.shape.base, record.first_item()
    length, before, kept = base.__len__(items), record.length, len(record.cells) - first
    start = length if length < before else before
    for index in range(max(start - overlap, 0), min(start, kept)):
        heap.put(record, first + index, base.__getitem__(items, index))
    if length == before:
        return
    if start >= record.most:
        heap.resize(record, length)
        return
    if base is list:
        came = list.__getitem__(items, slice(start, record.most))
    else:
        came = list(islice(base.__reversed__(items), length - start))[::-1][: record.most - start]
    heap.splice(record, first + start, first + kept, came, length)


def _refill(heap: Heap, record: Record, items: Any, length: int) -> None:
    """After a shift, exactly the first `most` items are kept again."""
    base, first, end = record.shape.base, record.first_item(), len(record.cells)
    wanted = min(length, base.__len__(items), record.most)
    if end - first > record.most:
        heap.splice(record, first + record.most, end, [], length)
    elif end - first < wanted:
        came = [base.__getitem__(items, at) for at in range(end - first, wanted)]
        heap.splice(record, end, end, came, length)
