"""Stepping through sequences, generators and the program's own iterators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Enter, Finished, Frame, Thrown, Walk, error
from scrubjay.prediction.walker.objects import (
    MISSING,
    Library,
    Object,
    Unknown,
    View,
    is_a,
)
from scrubjay.prediction.walker.values.members import new_frame, run, special, unknowable

END: Object = MISSING
MOST_ITEMS = 10_000
SET_ORDER_CONFIDENCE = 0.5


class Cursor:
    """An iterator."""

    type_name = "iterator"
    call: tuple[str, tuple[Object, ...]] | None = None
    """The built-in call that made it, while it is untouched. See `gather`."""

    def advance(self, frame: Frame) -> Walk[Object]:
        """The next item, or `END`."""
        raise NotImplementedError

    def skip(self, count: int) -> None:
        """Pass over items that the recording shows to have been taken."""
        raise Abstention(f"The recording does not show how far this {self.type_name} has got.")

    def generators(self) -> list["Generator"]:
        return []


@dataclass(eq=False)
class Indexed(Cursor):
    """Follows a list as it changes, as Python does."""

    items: Sequence[Object]
    index: int = 0
    stride: int = 1
    type_name: str = "iterator"

    def advance(self, frame: Frame) -> Walk[Object]:
        yield from ()
        self.call = None
        index, self.index = self.index, self.index + self.stride
        try:
            return self.items[index] if index >= 0 else END
        except IndexError:
            self.items = ()
            return END

    def skip(self, count: int) -> None:
        self.index += count * self.stride


@dataclass(eq=False)
class Keyed(Cursor):
    """Over a dict or a set, which must keep its size."""

    container: Object
    keys: list[Object]
    part: str = "keys"
    index: int = 0

    def advance(self, frame: Frame) -> Walk[Object]:
        yield from ()
        if len(self.container) != len(self.keys):
            raise error("RuntimeError")
        if self.index >= len(self.keys):
            return END
        key = self.keys[self.index]
        self.index += 1
        if self.part == "keys":
            return key
        if key not in self.container:
            raise error("RuntimeError")
        return self.container[key] if self.part == "values" else (key, self.container[key])

    def skip(self, count: int) -> None:
        self.index += count


@dataclass(eq=False)
class Combined(Cursor):
    """`zip`, `enumerate`, `map` and `filter`: `combine` gives `END` for a row that is left out."""

    type_name: str = field()
    sources: list[Cursor]
    combine: Callable[[Frame, tuple[Object, ...]], Walk[Object]] | None = None

    def advance(self, frame: Frame) -> Walk[Object]:
        self.call = None
        while self.sources:
            row = []
            for source in self.sources:
                if (item := (yield from source.advance(frame))) is END:
                    return END
                row.append(item)
            if self.combine is None:
                return tuple(row)
            if (item := (yield from self.combine(frame, tuple(row)))) is not END:
                return item
        return END

    def skip(self, count: int) -> None:
        if self.type_name == "filter":
            super().skip(count)
        for source in self.sources:
            source.skip(count)

    def generators(self) -> list["Generator"]:
        return [generator for source in self.sources for generator in source.generators()]


@dataclass(eq=False)
class Generator(Cursor):
    frame: Frame
    finished: Finished | None = None
    type_name = "generator"

    def advance(self, frame: Frame, sent: Object = None) -> Walk[Object]:
        if self.finished:
            return END
        try:
            reply = yield Enter(self.frame, sent)
        except Thrown:
            self.finished = Finished(None)
            raise
        if isinstance(reply, Finished):
            self.finished = reply
            return END
        return reply

    def skip(self, count: int) -> None:
        """Its place is its recorded frame's."""

    def generators(self) -> list["Generator"]:
        return [self]


@dataclass(eq=False)
class OwnIterator(Cursor):
    """An object with `__next__`. Its place is in its own fields."""

    instance: Object

    def advance(self, frame: Frame) -> Walk[Object]:
        method = special(frame, self.instance, "__next__")
        if method is None:
            raise error("TypeError")
        try:
            return (yield from run(frame, method, self.instance))
        except Thrown as thrown:
            if not is_a(thrown.exception, "StopIteration"):
                raise
            return END

    def skip(self, count: int) -> None:
        """Nothing to do."""


def iterate(frame: Frame, value: Object) -> Walk[Cursor]:
    value = frame.world.revive(value)
    if isinstance(value, Cursor):
        return value
    if isinstance(value, list | tuple | str | bytes | range):
        return Indexed(value, type_name=f"{type(value).__name__}_iterator")
    if isinstance(value, dict):
        return Keyed(value, list(value))
    if isinstance(value, View):
        return Keyed(value.mapping, list(value.mapping), value.part)
    if isinstance(value, set | frozenset):
        return Keyed(value, _set_order(frame, value))
    if method := special(frame, value, "__iter__"):
        if method.routine.is_generator:
            return Generator(new_frame(frame, method, [value], {}))
        iterator = frame.world.revive((yield from run(frame, method, value)))
        if isinstance(iterator, Unknown):
            raise unknowable(iterator)
        return iterator if isinstance(iterator, Cursor) else OwnIterator(iterator)
    if isinstance(value, Unknown | Library) or special(frame, value, "__getitem__"):
        raise unknowable(value)
    raise error("TypeError")


def _set_order(frame: Frame, members: set[Object] | frozenset[Object]) -> list[Object]:
    recorded = frame.world.heap.recorded_order(members)
    if recorded is not None:
        return recorded
    if len(members) > 1:
        frame.world.calculator.assume("the order of a set", SET_ORDER_CONFIDENCE)
    if all(type(member) is int for member in members):
        return list(members)
    # Our own hash seed must not show in a prediction.
    return sorted(members, key=repr)


def drain(frame: Frame, value: Object, most: int | None = None) -> Walk[list[Object]]:
    """The items, for unpacking."""
    cursor = yield from iterate(frame, value)
    items: list[Object] = []
    while len(items) != most and (item := (yield from cursor.advance(frame))) is not END:
        items.append(item)
        if len(items) > MOST_ITEMS:
            raise Abstention(f"This goes through more than {MOST_ITEMS:,} items.")
    return items


def is_lazy(value: Object) -> bool:
    return isinstance(value, Cursor | View)


def gather(frame: Frame, value: Object) -> Walk[Object]:
    """An iterable as an operand. A loop may step through `zip(a, b)` as bookkeeping, but the whole
    of it is a computed value, so here the model is asked for it."""
    value = frame.world.revive(value)
    if isinstance(value, View):
        return frame.ask("method", value.part, value.mapping)
    if isinstance(value, Cursor) and value.call:
        name, operands = value.call
        yield from drain(frame, value)
        gathered = []
        for operand in operands:
            gathered.append((yield from gather(frame, operand)))
        return frame.ask("call", name, *gathered)
    if isinstance(value, Cursor) or special(frame, value, "__iter__"):
        return (yield from drain(frame, value))
    return value
