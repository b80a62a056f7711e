"""The recorder's copy of the program's objects, and the operations that keep a recording in step.

Holding an object is the only cheap way to be sure that its `id` is not reused, but it also delays
its death. So an object is held only while nobody could tell: while nothing in it has a finalizer.
Otherwise it is *loose*: known by a weak reference, or failing that by its address alone, and then
read again whenever it is met.
"""

from __future__ import annotations

from _collections import defaultdict  # type: ignore[import-not-found]
from _weakref import getweakrefcount, ref
from operator import is_

from ..analysis.callees import verdicts
from ..transport.journal import OFFSET_MASK
from .classes import MISSING, UNREADABLE, find_member, inherits, module_of, name_of
from .scalars import INT_BOUND, LONGEST_TEXT, NEGATIVE_BOUND, encode
from .shapes import Shape, make_shape
from .traits import traits_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..selection import Selection
    from ..transport.journal import Journal

# Effort is counted in compared items, about 30 ns each.
SMALL_HEAP = 20_000
"""A heap of this weight is always kept exact, whatever that costs."""
FULL_CREDIT = 20_000_000
CREDIT_PER_STEP = 40
ALWAYS_AFFORDABLE = 800
COST_OF_WRITING = 6
MOST_CELLS_IN_A_STEP = 1_000_000
ITEMS_WITHOUT_CREDIT = 400
ORDERED_SET = 340
"""A set up to this size is kept in its true order. A larger one's text is cut in any case."""


class Record:
    """One object, as the recording last had it."""

    __slots__ = (
        "cells",
        "held",
        "holders",
        "length",
        "loose",
        "marks",
        "most",
        "note",
        "number",
        "positions",
        "ref",
        "seen",
        "shape",
        "stale",
        "weak",
    )

    def __init__(self, number: int, shape: Shape) -> None:
        self.number = number
        self.ref = (number,)
        self.shape = shape
        self.held: Any = None
        self.weak: Callable[[], Any] | None = None
        self.loose = False
        """If so, `cells` has records where the object has objects, and keeps nothing alive."""
        self.cells: list[Any] = []
        self.length = -1
        """-1 until it is first read."""
        self.most = 0
        self.note = ""
        self.marks: object = None
        self.holders: list[Record] | None = None
        self.positions: dict[Any, int] | None = None
        self.stale = False
        self.seen = -1

    def target(self) -> Any:
        """The object, or None if it is dead or known only by its address."""
        return self.held if self.weak is None else self.weak()


class Heap:
    def __init__(self, journal: Journal, selection: Selection, most_items: int) -> None:
        self.journal = journal
        self.records: dict[int, Record] = {}
        """By address."""
        self.fresh: set[Record] = set()
        """Those that can change and are not marked stale."""
        self.closures: dict[str, set[Record]] = {}
        self.doubts: list[object] = []
        """Not empty once unrecorded code may have changed something."""
        self.queue: list[tuple[Record, Any]] = []
        self.weight = 0
        self.loosenings = 0
        self.litter = 0
        """Roughly the words of memory that holding on to things may have wasted."""
        self.credit = FULL_CREDIT
        self.has_defaultdicts = self.any_stale = False
        self.has_loops = False
        """Some container has held itself."""
        self.module_record: Callable[[Any], Record | None] = lambda module: None
        self._selection = selection
        self._most_items = most_items
        self._shapes: dict[int, Shape] = {}
        self.numbers = 0
        self._lifetimes_watched = False

    def next_number(self) -> int:
        self.numbers += 1
        return self.numbers

    def emit(self, number: int, *change: object) -> None:
        self.journal.changes.append((number, self.journal.steps & OFFSET_MASK, *change))

    def shape_of(self, cls: type) -> Shape:
        shape = self._shapes.get(id(cls))
        if shape is None:
            shape = self._shapes[id(cls)] = make_shape(cls, self._selection)
            self.has_defaultdicts |= inherits(cls, defaultdict)
        return shape

    def see(self, value: Any) -> Any:
        """The record of an object; a scalar is its own. Call `finish` before the next step."""
        record = self.records.get(id(value))
        if record is not None:
            if record.held is value or (record.weak is not None and record.weak() is value):
                return record
            if record.weak is None and record.shape.cls is type(value):
                if record.seen != self.journal.steps:
                    record.seen = self.journal.steps
                    self.queue.append((record, value))
                return record
            self.drop(id(value))
        elif type(value) is Record:
            return value
        shape = self._shapes.get(id(type(value))) or self.shape_of(type(value))
        if shape.read is None:
            return (shape.kind == "module" and self.module_record(value)) or value
        if shape.is_recorded is not None and not shape.is_recorded(value):
            return value
        return self._add(value, shape)

    def cell(self, value: Any, holder: Record | None = None) -> object:
        """What the recording stores for a value, or for the result of `see`."""
        cls = type(value)
        if cls is int and NEGATIVE_BOUND < value < INT_BOUND:
            return value
        if value is None or cls is float or cls is bool:
            return value
        if cls is str or cls is bytes:
            if len(value) > LONGEST_TEXT:
                self.litter += len(value) >> 3
                self.journal.alarm = 0  # The next thing to be done with it may take for ever.
            return encode(value)
        seen = self.see(value)
        if type(seen) is not Record:
            if cls is int:
                self.journal.alarm = 0
            return encode(seen)
        if seen is holder and seen.shape.kind in ("list", "dict", "deque"):
            self.has_loops = True
        if holder is not None and not holder.loose:
            if seen.held is None:
                self.queue.append((holder, MISSING))
            elif seen.holders is None:
                seen.holders = [holder]
            elif seen.holders[-1] is not holder:
                seen.holders.append(holder)
                self.litter += 1
        return seen.ref

    def finish(self) -> None:
        """Read the objects that `see` has met, and those that they lead to."""
        queue = self.queue
        if not queue:
            return
        allowance = self.weight + MOST_CELLS_IN_A_STEP
        # One loose object leads to the next, so many cheap looks can add up to the whole heap.
        overdrawn = min(0, self.credit - ALWAYS_AFFORDABLE)
        for record, value in queue:  # It grows on the way.
            if value is MISSING:
                self._loosen(record)
            elif record.length < 0:
                self._first_look(record, value, self.weight < allowance)
            elif self.credit < overdrawn and self.weight > SMALL_HEAP:
                self.mark_stale(record)
            else:
                self.look(record, value)
        del queue[:]

    def look(self, record: Record, value: Any) -> None:
        """Bring a record up to date if there is credit for that; otherwise mark it stale."""
        cost = record.shape.cost + len(record.cells) * (COST_OF_WRITING if record.loose else 1)
        if cost > ALWAYS_AFFORDABLE and cost > self.credit and self.weight > SMALL_HEAP:
            self.mark_stale(record)
        else:
            self.refresh(record, value)

    def refresh(self, record: Record, value: Any) -> None:
        shape, record.marks = record.shape, None
        has_new_class = shape.cls is not type(value)
        if has_new_class or not record.most or (shape.note and shape.note(value) != record.note):
            record.shape = self.shape_of(type(value))
            self._first_look(record, value, True)
            return
        try:
            cells, length = shape.read(value, record.most)  # type: ignore[misc]
        except UNREADABLE:
            self.mark_stale(record)
            return
        self.credit -= shape.cost + len(cells) * (COST_OF_WRITING if record.loose else 1)
        if record.loose:
            cells = list(map(self.see, cells))
        old = record.cells
        if shape.layout == "grid":
            self.credit -= length >> 2
            cells[: len(old)] = [was if was == now else now for was, now in zip(old, cells)]
        if len(old) != len(cells) or record.length != length or not all(map(is_, old, cells)):
            record.positions = None
            if shape.base is set and length > ORDERED_SET:
                cells = _in_the_same_order(old, cells)
            self._write_difference(record, cells, length)
        if record.stale:
            record.stale = False
            self.emit(record.number, False)
            self._note_fresh(record, value)

    def put(self, record: Record, position: int, value: Any) -> None:
        if record.loose:
            value = self.see(value)
        old = record.cells[position]
        if value is old:
            return
        record.cells[position] = value
        cls = type(value)
        if cls is type(old) and (cls is int or cls is str) and value == old:
            return
        if not (cls is int and NEGATIVE_BOUND < value < INT_BOUND):
            value = self.cell(value, record)
        journal = self.journal
        journal.changes.append((record.number, journal.steps & OFFSET_MASK, position, value))

    def resize(self, record: Record, length: int) -> None:
        """Its length has changed, but only beyond the items that are kept."""
        self.litter += 1
        record.length = length
        journal = self.journal
        journal.changes.append((record.number, journal.steps & OFFSET_MASK, length))

    def splice(self, record: Record, start: int, stop: int, new: list[Any], length: int) -> None:
        if record.loose:
            new = list(map(self.see, new))
        record.cells[start:stop] = new
        self.weight += len(new) - stop + start
        self.litter += max(length - record.length, 0)
        record.length = length
        self.emit(record.number, start, stop, self._cells(new, record), length)

    def mark_stale(self, record: Record) -> None:
        if not record.stale:
            record.stale = True
            self.any_stale = True
            self.fresh.discard(record)
            self.emit(record.number, True)

    def drop(self, address: int) -> None:
        record = self.records.pop(address)
        self.fresh.discard(record)
        self.weight -= record.shape.cost + len(record.cells)
        self.journal.freed.append(record.number)
        record.cells = []
        record.held = record.weak = record.holders = record.positions = None
        record.loose = record.stale = True

    def forget_objects(self) -> None:
        for address in list(self.records):
            self.drop(address)

    def forget_classes(self) -> None:
        for shape in self._shapes.values():
            shape.release()
        self._shapes.clear()
        verdicts.clear()

    def watch_lifetimes(self) -> None:
        """The program uses `weakref` or `gc`, so it may notice the death of any of its objects."""
        if not self._lifetimes_watched:
            self._lifetimes_watched = True
            for record in list(self.records.values()):
                if record.shape.death_can_be_seen and record.held is not None:
                    self._loosen(record)

    def _add(self, value: Any, shape: Shape) -> Record:
        record = self.records[id(value)] = Record(self.next_number(), shape)
        record.seen = self.journal.steps
        self.weight += shape.cost
        watched = shape.death_can_be_seen and (self._lifetimes_watched or getweakrefcount(value))
        if shape.keep == "always":
            record.held, record.loose = value, True
        elif shape.keep == "weakly" or watched:
            self._hold_weakly(record, value)
        else:
            record.held = value
        self.queue.append((record, value))
        return record

    def _hold_weakly(self, record: Record, value: Any) -> None:
        record.held, record.loose = None, True
        # A finalizer that runs while the recorder does is not traced, yet may change things.
        finalizes = find_member(type(value), "__del__") is not MISSING
        try:
            record.weak = ref(value, self.doubts.append if finalizes else None)
        except TypeError:
            record.weak = None

    def _loosen(self, first: Record) -> None:
        todo = [first]
        for record in todo:
            if not record.loose:
                self.loosenings += 1
                todo += record.holders or ()
                record.cells = list(map(self.see, record.cells))
                record.holders = record.positions = None
                self._hold_weakly(record, record.held)

    def _first_look(self, record: Record, value: Any, read: bool) -> None:
        shape = record.shape
        affordable = self.credit > 0 or self.weight <= SMALL_HEAP
        record.most = min(
            self._most_items, self._most_items if affordable else ITEMS_WITHOUT_CREDIT
        )
        if not read and shape.layout == "items":
            record.most = 0
        try:
            cells, record.length = shape.read(value, record.most)  # type: ignore[misc]
        except UNREADABLE:
            cells, record.length, record.most = [0] * (shape.layout == "mixed"), 0, 0
        self.weight += len(cells) - len(record.cells)
        self.litter += record.length + shape.cost
        record.cells = list(map(self.see, cells)) if record.loose else cells
        record.positions, record.stale = None, False
        written = self._cells(record.cells, record)
        self.emit(record.number, self._type(record, value), written, record.length)
        if record.most:
            self._note_fresh(record, value)
        else:
            self.mark_stale(record)

    def _note_fresh(self, record: Record, value: Any) -> None:
        if record.shape.changes:
            self.fresh.add(record)
        if record.shape.kind == "function":
            for name in value.__code__.co_freevars:
                self.closures.setdefault(name, set()).add(record)

    def _type(self, record: Record, value: Any) -> int:
        shape = record.shape
        note = record.note = "" if shape.note is None else shape.note(value)
        index = shape.types.get(note)
        if index is None:
            cls = shape.cls
            row = (shape.kind, shape.layout, name_of(cls), module_of(cls), note, shape.names)
            index = shape.types[note] = self.journal.define("types", (*row, traits_of(cls)))
        return index

    def _cells(self, values: list[Any], holder: Record) -> list[object]:
        cell = self.cell
        if len(values) > 16:
            self.credit -= COST_OF_WRITING * len(values)
        return [
            value
            if type(value) is int and NEGATIVE_BOUND < value < INT_BOUND
            else cell(value, holder)
            for value in values
        ]

    def _write_difference(self, record: Record, new: list[Any], length: int) -> None:
        """Write scattered changes one by one, and an insertion or a removal as one splice."""
        old = record.cells
        alike = bytes(map(is_, old, new))
        start, shared, differing = alike.find(0), len(alike), alike.count(0)
        if differing > 2:
            tail = bytes(map(is_, reversed(old), reversed(new))).find(0)
            tail = min(shared if tail < 0 else tail, shared - start)
            if len(new) - tail - start < 2 * differing + len(new) - shared:
                self.splice(record, start, len(old) - tail, new[start : len(new) - tail], length)
                return
        while start >= 0:
            self.put(record, start, new[start])
            start = alike.find(0, start + 1)
        if len(old) != len(new):
            self.splice(record, shared, len(old), new[shared:], length)
        elif record.length != length:
            self.resize(record, length)


def _in_the_same_order(old: list[Any], new: list[Any]) -> list[Any]:
    """A set that grows is reshuffled, which is no reason to write all of it again."""
    members = dict(zip(map(id, new), new))
    return [members.pop(id(cell)) for cell in old if id(cell) in members] + [*members.values()]
