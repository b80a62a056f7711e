"""Know each object again, without the program noticing that it is held.

An object is known by its address, and an address is only good while the object lives. So a record
holds its object. But holding an object delays its death, and a program can see some deaths: a
`__del__` runs, a file is flushed, a weak reference is cleared. Call such an object *finalizable*.

The answer is to let records die as their objects would. A frame's record holds the records of its
variables, and each of those holds the records of its parts, so Python's own reference counts and
cycle collector free a record when the recorded program lets go of the object. Three things remain:

- A finalizable object is known by a weak reference where it takes one, so it dies on time even in
  the middle of a line. A container of such objects dies at the end of the line.
- An object often leaves the recorder's sight for a while: it is on its way from one call to the
  next, or a library has it. To keep its identity and its history, a record that holds nothing
  finalizable is kept for two more generations, which nobody can tell.
- A record that does hold something finalizable cannot be kept so. If its object may be with
  unrecorded code, it becomes an *orphan*, kept while the reference count shows another holder.
"""

from __future__ import annotations

from _weakref import getweakrefcount, ref
from itertools import filterfalse

from .records import MANY, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .mirror import Heap

_MOST_ORPHANS = 64
_STEPS_OF_CLOSE_WATCH = 24
_MOST_LEFT_ALONE = 4


class _Entry(ref):  # type: ignore[type-arg]
    __slots__ = ("address", "number")
    address: int
    number: int


class Lifetimes:
    def __init__(self, heap: Heap) -> None:
        self.young: dict[int, Record] = {}
        """By address: the records that have been met in this generation, and are safe to keep."""
        self.released: list[Record] = []
        """Records that hold something finalizable, and that nothing links to any more."""
        self.new_orphans: list[tuple[int, Record]] = []
        """Each with the step until which it is watched closely."""
        self._left_alone: list[Record] = []
        """See `leave_alone`."""
        self._old: dict[int, Record] = {}
        self._entries: dict[int, _Entry] = {}
        self._dead: list[_Entry] = []
        self._orphans: dict[int, Record] = {}
        self._heap = heap
        released = self.released

        class Releasing(Record):
            """Its death may run the program's finalizers, so it waits for a safe moment."""

            __slots__ = ()

            def __del__(self) -> None:
                released.append(self)
                heap.has_work = True

        self._releasing: type[Record] = Releasing

    def find(self, value: object) -> Record | None:
        address = id(value)
        record = self.young.get(address)
        if record is None:
            if address not in self._old and address not in self._entries:
                return None
            record = self._at(address)
            if record is None:
                return None
            if not record.holds_finalizable:
                self.young[address] = record
            elif record.weak is not None and record.weak() is not value:
                if record not in self._left_alone or type(value) is not record.shape.cls:
                    return None
                self._left_alone.remove(record)
                record.weak = ref(value)
        return record

    def add(self, record: Record, on_death: Callable[[object], None]) -> None:
        shape, value = record.shape, record.held
        has_weakrefs = shape.takes_weakrefs and getweakrefcount(value) > 0
        if not (shape.is_finalizable or has_weakrefs):
            self.young[record.address] = record
            return
        if has_weakrefs or (shape.takes_weakrefs and shape.is_held_weakly):
            # A finalizer that happens to run inside the recorder has no steps.
            record.held, record.weak = None, ref(value, on_death if shape.has_del else None)
        self.note_finalizable(record)

    def note_finalizable(self, first: Record) -> None:
        """From now on neither this record nor any that leads to it is kept beyond its use."""
        todo = [first]
        for record in todo:
            if not (record.holds_finalizable or record.shape.lives_for_ever):
                record.holds_finalizable = True
                record.__class__ = self._releasing
                self._enter(record)
                self.young.pop(record.address, None)
                self._old.pop(record.address, None)
                if record.holder == MANY:
                    todo += [each for each in self.everything() if record in (each.links or ())]
                else:
                    todo += filter(None, map(self._at, (record.holder, *(record.holders or ()))))
                record.holders = None

    def leave_alone(self, record: Record) -> None:
        """Until it is next met. NumPy refuses to resize an array that has a weak reference."""
        record.weak = type(None)
        self._left_alone = [*self._left_alone[-_MOST_LEFT_ALONE:], record]

    def everything(self) -> list[Record]:
        self.forget_the_dead()
        entered = filter(None, [entry() for entry in list(self._entries.values())])
        return list({*entered, *self._old.values(), *self.young.values()})

    def start_generation(self, last_look: Callable[[Record], object]) -> None:
        """Let go of the records that have not been met for a whole generation. From then on only
        links keep them."""
        young, old = self.young, self._old
        for address in [address for address in old if address not in young]:
            if address in old:
                last_look(old[address])
        retired = [record for address, record in old.items() if address not in young]
        numbers, weak = [record.number for record in retired], [*map(ref, retired)]
        self._old = young.copy()
        young.clear()
        del old, retired
        for number, record in zip(numbers, map(ref.__call__, weak)):
            if record is None:
                self._heap.journal.freed.append(number)
            else:
                self._enter(record)

    def take_released(self, last_look: Callable[[Record], object]) -> list[Record]:
        """The records to let go of now. Clearing the result may run the program's finalizers."""
        step = self._heap.journal.steps
        dying = self.released[:]
        del self.released[: len(dying)]
        if self.new_orphans:
            watched, self.new_orphans = self.new_orphans, []
            for pair in watched:
                until, record = pair
                if not record.is_in_use():
                    dying.append(record)
                elif step < until:
                    self.new_orphans.append(pair)
                else:
                    self._orphans.pop(record.address, None)
                    self._orphans[record.address] = record
            while len(self._orphans) > _MOST_ORPHANS:
                record = self._orphans.pop(next(iter(self._orphans)))
                record.is_shared = False
                dying.append(record)
        for record in dying:
            # The cycle collector clears weak references first, and so has struck off its entry.
            if self._at(record.address) is record:
                if record.is_shared and record.is_in_use():
                    self.new_orphans.append((step + _STEPS_OF_CLOSE_WATCH, record))
                else:
                    last_look(record)
        return dying

    def review_orphans(self, keep_any: bool = True) -> None:
        orphans = self._orphans.values()
        if not keep_any:
            self._orphans.update((record.address, record) for _, record in self.new_orphans)
            self.new_orphans = []
        for record in [*filterfalse(Record.is_in_use, orphans)] if keep_any else [*orphans]:
            record.is_shared = False
            self.released.append(self._orphans.pop(record.address))
            self._heap.has_work = True

    def forget_the_dead(self) -> None:
        dead, entries = self._dead[:], self._entries
        del self._dead[: len(dead)]
        for entry in dead:
            self._heap.journal.freed.append(entry.number)
            if entries.get(entry.address) is entry:
                del entries[entry.address]

    def forget_everything(self) -> None:
        records = self.everything()
        for table in (self.young, self._old, self._entries, self._orphans):
            table.clear()
        self.new_orphans = []
        for record in [*records, *self.released]:
            self._heap.journal.freed.append(record.number)
            if type(record) is self._releasing:
                record.__class__ = Record
            record.held = record.weak = record.links = record.index = None
            record.cells, record.length, record.stale = [], -1, True
        del self.released[:]

    def _at(self, address: int) -> Record | None:
        record = self._old.get(address) or self.young.get(address)
        if record is None:
            entry = self._entries.get(address)
            if entry is not None:
                record = entry()
        return record

    def _enter(self, record: Record) -> None:
        entry = self._entries.get(record.address)
        if entry is None or entry() is not record:
            if entry is not None and entry() is not None:  # Of a dead object that was known weakly.
                self._heap.journal.freed.append(entry.number)
            entry = self._entries[record.address] = _Entry(record, self._dead.append)
            entry.address, entry.number = record.address, record.number
