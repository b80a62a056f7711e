"""The recorder's copy of the program's objects, and the operations that keep a recording in step.

Every change to the copy is also written to the journal, so the two always agree. What decides
*when* to look is elsewhere: `analysis` for the program's own lines, `rescans` for all other code.
"""

from __future__ import annotations

from _collections import defaultdict, deque  # type: ignore[import-not-found]
from _weakref import getweakrefcount, ref
from operator import is_

from ..analysis.callees import verdicts
from ..memory import version_of
from ..transport.journal import OFFSET_MASK
from ..transport.protocol import LONGER, UNSEEN
from .classes import UNREADABLE, inherits, module_of, name_of
from .differences import differences, in_the_same_order
from .labels import unread_cell
from .lifetimes import Lifetimes
from .records import MANY, Record
from .scalars import INT_BOUND, LONGEST_TEXT, NEGATIVE_BOUND, encode
from .shapes import Shape, make_shape
from .traits import traits_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..selection import Selection
    from ..transport.journal import Journal

# Effort is counted in compared items, about 25 ns each. Steps earn credit and looks spend it, which
# keeps the time of a recording in proportion to its steps, whatever the size of its objects.
FULL_CREDIT = 6_000_000
CREDIT_PER_STEP = 120
ALWAYS_AFFORDABLE = 400
COST_OF_WRITING = 8
MOST_CELLS_IN_A_STEP, FEW_CELLS_IN_A_STEP = 1_000_000, 3000
ITEMS_WITHOUT_CREDIT = 400
ORDERED_SET = 340
"""A set up to this size is kept in its true order. A larger one's text is cut in any case."""

# A library's object leads to the whole library, so it is followed only so far.
DEEPEST_LIBRARY_OBJECT = 1
DEEPEST_CONTAINER = 3
ITEMS_INSIDE_A_LIBRARY = 100

_COST_OF_A_RECORD = 60
_RECENT_CLOSURES = 16


class Heap:
    def __init__(self, journal: Journal, selection: Selection, most_items: int) -> None:
        self.journal = journal
        self.lifetimes = Lifetimes(self)
        self.young = self.lifetimes.young
        self.has_work = True
        """Something must be done before the next step is added."""
        self.needs_rescan = False
        """Unrecorded code has run since the last step."""
        self.wrote_blindly = False
        self.epoch = 0
        """How many steps have followed unrecorded code."""
        self.wave = 0
        """How many times the objects near the running code have been taken to need checking."""
        self.epoch_steps: list[int] = []
        """Those steps, since everything was last checked."""
        self.unread: list[Record] = []
        self.met: list[Record] = []
        """Records that variables have just been bound to, and that may be out of date."""
        self.given: list[Any] = []
        """What the line that has just ended gave to unrecorded code."""
        self.closures: dict[str, deque[Callable[[], Record | None]]] = {}
        """The latest functions that share a variable of this name."""
        self.crowded_closures: set[str] = set()
        """The names for which one that is still in use has been left out."""
        self.weight = 0
        """Roughly the effort of checking everything."""
        self.generation_size = 0
        """Roughly the words of memory that this generation of records holds on to."""
        self.credit = FULL_CREDIT
        self.defaultdicts = 0
        self.has_views = False
        """Some array shares its memory with another object."""
        self.has_loops = False
        """Some container has held itself."""
        self.module_record: Callable[[Any], Record | None] = lambda module: None
        self.shapes: dict[int, Shape] = {}
        self.constants: dict[int, tuple[object, object]] = {}
        """By address: a library's classes, functions and the like, each with its cell."""
        self.numbers = 0
        self._selection = selection
        self._most_items = most_items
        self._for_ever: dict[int, Record] = {}

    def request_rescan(self, _: object = None) -> None:
        self.needs_rescan = self.has_work = True

    def next_number(self) -> int:
        self.numbers += 1
        return self.numbers

    def emit(self, number: int, *change: object) -> None:
        self.journal.changes.append((number, self.journal.steps & OFFSET_MASK, *change))

    def shape_of(self, cls: type) -> Shape:
        shape = self.shapes.get(id(cls))
        if shape is None:
            shape = self.shapes[id(cls)] = make_shape(cls, self._selection)
        return shape

    def see(self, value: Any, depth: int = 0) -> Record | None:
        """An object's record. None for a scalar, and for what lies too deep inside a library's
        object. A new record is read by `finish`, which must be called before the next step."""
        shape = self.shapes.get(id(type(value))) or self.shape_of(type(value))
        if shape.read is None:
            return self.module_record(value) if shape.kind == "module" else None
        if shape.is_own:
            depth = 0
        record = self.lifetimes.find(value)
        if record is not None:
            if record.depth > depth:
                record.depth, self.has_work = depth, True
                self.unread.append(record)
            return record
        if shape.is_recorded is not None and not shape.is_recorded(value):
            return None
        if depth > (DEEPEST_LIBRARY_OBJECT if shape.is_library else DEEPEST_CONTAINER):
            return None
        self.numbers += 1
        record = Record(self.numbers, shape, value, depth)
        record.is_shared = self.needs_rescan or shape.is_library
        self.lifetimes.add(record, self.request_rescan)
        if shape.lives_for_ever:
            self._for_ever[record.address] = record
        self.unread.append(record)
        self.has_work = True
        return record

    def meet(self, value: Any) -> Record | None:
        """As `see`, for a variable. If nothing else is to be done before the step, the object is
        read at once, which spares that step the long way round."""
        had_work = self.has_work
        record = self.see(value)
        if self.unread and not (had_work or self.met):
            self.finish()
            self.has_work = self.needs_rescan or bool(self.met or self.lifetimes.released)
        return record

    def scalar(self, value: Any, old: object = None) -> object:
        """The cell for a value that has no record. `old` is the value that it replaces."""
        cls = type(value)
        if cls is str or cls is bytes:
            if len(value) > LONGEST_TEXT:
                self.generation_size += len(value) >> 3
                was: Any = old
                is_long = type(was) is cls and len(was) > LONGEST_TEXT
                if is_long and value.startswith(was[:LONGEST_TEXT]):
                    return (LONGER, len(value))
                self.journal.alarm = 0  # The next thing to be done with it may take for ever.
        elif cls is int:
            self.journal.alarm = 0
        else:
            shape = self.shape_of(cls)
            if shape.read is not None and shape.is_recorded is None:
                return unread_cell(value)
            if shape.is_constant(value):
                constant = self.constants.get(id(value))
                if constant is None:
                    constant = self.constants[id(value)] = (value, encode(value))
                return constant[1]
        return encode(value)

    def finish(self) -> None:
        """Read the objects that `see` has met, and those that they lead to."""
        allowance = self.weight + (MOST_CELLS_IN_A_STEP if self.credit > 0 else FEW_CELLS_IN_A_STEP)
        for record in self.unread:  # It grows on the way.
            value = record.target()
            if record.length >= 0 and value is not None:  # Now it is wanted in more depth.
                self.check(record)
            self._read_anew(record, value, self.weight < allowance)
        self.credit -= _COST_OF_A_RECORD * len(self.unread)
        del self.unread[:]

    def note_blind_write(self) -> None:
        """What the running line did could not be told from what unrecorded code did before."""
        if self.epoch_steps:
            self.wrote_blindly = self.has_work = True

    def note_unexplained(self, record: Record) -> None:
        """It has changed by more than the running line is sure to account for."""
        self.note_blind_write()
        self._note_unseen(record, self._unsure_since(record))

    def note_unseen_since(self, record: Record, epoch: int) -> None:
        self._note_unseen(record, self._first_step_after(epoch))

    def read_more(self, record: Record) -> None:
        """It was met in a crowd, and its items were left out. Now it is wanted."""
        self.unread.append(record)
        self.has_work = True

    def look(self, record: Record, value: Any) -> None:
        """The program's own line may have changed it. With no credit, it is marked stale."""
        cost, record.signature = record.shape.cost_of(record), None
        since = self._unsure_since(record) if record.shape.kind != "function" else None
        self.note_blind_write()
        if cost <= ALWAYS_AFFORDABLE or cost <= self.credit:
            self.credit -= cost
            self._refresh(record, value, since)
        elif not record.stale:
            self._note_unseen(record, since)
            record.stale = True
            self.emit(record.number, True)
            self.request_rescan()

    def check(self, record: Record, is_late: bool = False) -> bool:
        """No line is known to have changed it. True if it has changed all the same. That is put
        down to unrecorded code, unless it `is_late`: then it may have happened at any step."""
        value = record.held if record.weak is None else record.weak()
        if value is None or record.length < 0:
            record.checked = self.epoch
            return False
        shape = record.shape
        if shape.takes_weakrefs and not record.holds_finalizable and getweakrefcount(value):
            self.lifetimes.note_finalizable(record)
        if not (shape.changes or record.stale):
            record.checked = self.epoch
            return False
        reading = None
        if shape.is_plain and shape.cls is type(value) and not record.stale:
            version = shape.only_dictionary and version_of(shape.only_dictionary(value))
            if version == -record.version and not is_late:
                record.checked = self.epoch
                return False
            if version != record.version:
                try:
                    cells, length = reading = shape.read(value, record.most)  # type: ignore[misc]
                except UNREADABLE:
                    return False
                old = record.cells
                if record.length == length and len(old) == len(cells) and all(map(is_, old, cells)):
                    reading = None
                record.version = version or 0
            if reading is None:
                record.checked, record.guessed_at = self.epoch, 0
                record.read_at = self.journal.steps
                return False
        elif shape.signature and not (record.stale or self._has_new_signature(record, value)):
            record.checked, record.read_at = self.epoch, self.journal.steps
            return False
        since = self._unsure_since(record)
        is_explained = since is not None and (shape.is_volatile or not is_late)
        if not is_explained and (is_late or not self.needs_rescan):
            since = record.read_at + 1
        return self._refresh(record, value, since, reading)

    def put(self, record: Record, position: int, value: Any) -> None:
        cells = record.cells
        old = cells[position]
        if value is old:
            return
        cls, cell, child = type(value), value, None
        if (cls is int and NEGATIVE_BOUND < value < INT_BOUND) or (
            cls is str and len(value) <= LONGEST_TEXT
        ):
            if cls is type(old) and value == old:
                cells[position] = value
                return
        elif cls is float:
            # A subclass's own number is made afresh at each reading.
            if type(old) is float and (value == old or value != value) and value.hex() == old.hex():
                cells[position] = value
                return
        elif not (value is None or cls is bool):
            child = self._link(value, record)
            if child is None:
                cell = self.scalar(value, old)
                if cls is type(old) and _is_same_cell(cell, old, value):
                    cells[position] = value
                    return
            elif child is old:
                return
            else:
                cell = child.ref
                if child.weak is not None:
                    value = child
                if record.links is None:
                    record.links = [None] * len(cells)
        cells[position] = value
        if record.links is not None:
            record.links[position] = child
        journal = self.journal
        journal.changes.append((record.number, journal.steps & OFFSET_MASK, position, cell))

    def resize(self, record: Record, length: int) -> None:
        """Its length has changed, but only beyond the items that are kept."""
        self.generation_size += 1
        record.length = length
        journal = self.journal
        journal.changes.append((record.number, journal.steps & OFFSET_MASK, length))

    def splice(self, record: Record, start: int, stop: int, new: list[Any], length: int) -> None:
        written, links = self._cells(new, record) if new else (new, None)
        if record.links is None and links is not None:
            record.links = [None] * len(record.cells)
        record.cells[start:stop] = new
        if record.links is not None:
            record.links[start:stop] = links or [None] * len(new)
        growth = len(new) - stop + start
        if growth > 0:
            self.weight += growth
            self.generation_size += growth
        record.length = length
        journal = self.journal
        offset = journal.steps & OFFSET_MASK
        journal.changes.append((record.number, offset, start, stop, written, length))

    def forget_objects(self) -> None:
        self.lifetimes.forget_everything()
        self._for_ever.clear()
        self.constants.clear()
        self.closures.clear()
        del self.unread[:], self.met[:], self.given[:]

    def forget_classes(self) -> None:
        for shape in self.shapes.values():
            shape.release()
        self.shapes.clear()
        verdicts.clear()

    def _unsure_since(self, record: Record) -> int | None:
        """The first step at which the recording may have had it wrong."""
        since = record.guessed_at or None
        missed = self._first_step_after(record.checked)
        return since if missed is None else min(since or self.journal.steps, missed)

    def _first_step_after(self, epoch: int) -> int | None:
        """The first step to follow unrecorded code after that epoch, if there has been one."""
        missed = min(self.epoch - epoch, len(self.epoch_steps))
        return self.epoch_steps[-missed] if missed else None

    def _note_unseen(self, record: Record, since: int | None) -> None:
        if since is not None and since < self.journal.steps and not record.stale:
            self.journal.post(UNSEEN, record.number, since, self.journal.steps)

    def _refresh(
        self,
        record: Record,
        value: Any,
        unsure_since: int | None,
        reading: tuple[list[Any], int] | None = None,
    ) -> bool:
        """Read it whole, unless there is a `reading`, and write what differs. True if any did."""
        shape, changes = record.shape, self.journal.changes
        written, was_stale = len(changes), record.stale
        if shape.update is not None:
            shape.update(record)
        elif shape.cls is not type(value) or (shape.note and shape.note(value) != record.note):
            record.shape = self.shape_of(type(value))
            self._read_anew(record, value, True)
        elif record.stale and not record.most:
            self._read_anew(record, value, True)
        else:
            try:
                cells, length = reading or shape.read(value, record.most)  # type: ignore[misc]
            except UNREADABLE:  # Another thread is changing it. It is still to be checked.
                return False
            old = record.cells
            if record.length != length or len(old) != len(cells) or not all(map(is_, old, cells)):
                self._write_difference(record, cells, length)
        record.checked, record.read_at, record.guessed_at = self.epoch, self.journal.steps, 0
        changed = len(changes) != written
        if was_stale:
            if record.stale and record.most:
                record.stale = False
                self.emit(record.number, False)
            return False
        if changed:
            self._note_unseen(record, unsure_since)
        return changed

    def _has_new_signature(self, record: Record, value: Any) -> bool:
        """Most of a large program's heap is its functions and classes, which are slow to read."""
        old, record.signature = record.signature, record.shape.signature(value)  # type: ignore[misc]
        return old is None or old != record.signature or record.holds_finalizable

    def _write_difference(self, record: Record, new: list[Any], length: int) -> None:
        old, shape = record.cells, record.shape
        if shape.layout == "grid":
            new[: len(old)] = [was if was == now else now for was, now in zip(old, new)]
        elif record.links is not None and (record.holds_finalizable or shape.lives_for_ever):
            weak = {id(child.weak()): child for child in record.links if child and child.weak}
            weak.pop(id(None), None)
            if weak:
                new = list(map(weak.get, map(id, new), new))
        if shape.base is set and length > ORDERED_SET:
            first = record.first_item()
            new[first:] = in_the_same_order(old[first:], new[first:])
        for start, stop, cells in differences(old, new):
            if stop - start == len(cells) == 1:
                self.put(record, start, cells[0])
            else:
                self.splice(record, start, stop, cells, length)
            record.index = None
        if record.length != length:
            self.resize(record, length)

    def _read_anew(self, record: Record, value: Any, affordable: bool) -> None:
        shape, most = record.shape, self._most_items
        if record.depth and most > ITEMS_INSIDE_A_LIBRARY:
            most = ITEMS_INSIDE_A_LIBRARY
        elif self.credit <= 0 and most > ITEMS_WITHOUT_CREDIT:
            most = ITEMS_WITHOUT_CREDIT
        if not affordable and shape.layout == "items":
            most = 0
        is_unreadable = False
        try:
            cells, length = shape.read(value, most)  # type: ignore[misc]
        except UNREADABLE:
            cells, length, most, is_unreadable = shape.empty_cells(), 0, 0, True
        self.weight += shape.cost + len(cells)
        self.generation_size += shape.cost + length + len(cells)
        written, links = self._cells(cells, record)
        record.cells, record.links, record.length, record.most = cells, links, length, most
        journal = self.journal
        record.index, record.stale, record.read_at = None, is_unreadable, journal.steps
        record.checked, record.version = self.epoch, 0
        record.explored = -1 if record.depth or not most else self.wave
        note = record.note = "" if shape.note is None else shape.note(value)
        row = shape.types.get(note) or self._define_type(shape, note)
        journal.changes.append((record.number, journal.steps & OFFSET_MASK, row, written, length))
        if is_unreadable:
            self.emit(record.number, True)
        if shape.needs_noting and value is not None:
            self._note_special(record, value)

    def _note_special(self, record: Record, value: Any) -> None:
        shape = record.shape
        if shape.kind == "function":
            for name in value.__code__.co_freevars:
                latest = self.closures.setdefault(name, deque(maxlen=_RECENT_CLOSURES))
                oldest = latest[0]() if len(latest) == _RECENT_CLOSURES else None
                if oldest is not None and oldest.is_in_use():
                    self.crowded_closures.add(name)
                latest.append(ref(record))
        elif shape.layout == "grid":
            self.has_views |= shape.shares_memory(value)
        elif inherits(shape.cls, defaultdict):
            self.defaultdicts += 1

    def _define_type(self, shape: Shape, note: str) -> int:
        cls = shape.cls
        row = (shape.kind, shape.layout, name_of(cls), module_of(cls), note, shape.names)
        index = shape.types[note] = self.journal.define("types", (*row, traits_of(cls)))
        return index

    def _link(self, value: Any, holder: Record) -> Record | None:
        """The record of a value that `holder` has come to hold."""
        child = self.young.get(id(value))
        if child is None or child.depth or child.shape.is_test_runners:
            if issubclass(type(value), Record):
                return value  # type: ignore[no-any-return]
            is_inside = holder.depth or holder.shape.is_library
            shape = self.shapes.get(id(type(value))) or self.shape_of(type(value))
            if shape.is_test_runners and holder.shape.kind != "module":
                child = None
            else:
                child = self.see(value, holder.depth + 1 if is_inside else 0)
            if child is None:
                is_unread = shape.read is not None and shape.is_recorded is None
                if is_unread and not holder.holds_finalizable and not shape.is_test_runners:
                    self.lifetimes.note_finalizable(holder)
                return None
            if child.holds_finalizable:
                if not holder.holds_finalizable:
                    self.lifetimes.note_finalizable(holder)
                self.has_loops |= child is holder and holder.shape.base is not None
                return child
        if not child.holder:
            child.holder = holder.address
        elif child.holder != holder.address and child.holder != MANY:
            child.add_holder(holder.address)
        if child is holder and holder.shape.base is not None:
            self.has_loops = True
        return child

    def _cells(self, values: list[Any], holder: Record) -> tuple[list[Any], list[Any] | None]:
        """What to write for these values, and their links. Those that are known weakly are
        replaced in `values` by their records."""
        written, links, position = values[:], None, -1
        if len(values) > 16:
            self.credit -= COST_OF_WRITING * len(values)
        for value in values:
            position += 1
            cls = type(value)
            if cls is str:
                if len(value) <= LONGEST_TEXT:
                    continue
            elif cls is int:
                if NEGATIVE_BOUND < value < INT_BOUND:
                    continue
            elif value is None or cls is bool or cls is float:
                continue
            child = self._link(value, holder)
            if child is None:
                written[position] = self.scalar(value)
                continue
            if links is None:
                links = [None] * len(values)
            written[position] = child.ref
            links[position] = child  # type: ignore[call-overload]
            if child.weak is not None:
                values[position] = child
        return written, links


def _is_same_cell(cell: Any, old: Any, value: Any) -> bool:
    """Some readers make their scalars afresh each time."""
    if type(value) is str or type(value) is bytes:
        return bool(value == old)
    if type(value) is complex:
        return repr(value) == repr(old)
    return name_of(type(value)) == "Encoded" and bool(cell == old.cell)
