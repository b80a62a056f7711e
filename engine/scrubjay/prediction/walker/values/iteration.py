"""Stepping through sequences, generators and the program's own iterators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.walker.frames import Finished, Frame, Thrown, Walk, error
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Instance,
    Library,
    Object,
    Unknown,
    View,
    is_a,
)
from scrubjay.prediction.walker.values.entering import enter
from scrubjay.prediction.walker.values.members import enum_members, require_known, special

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

    def stop(self) -> Thrown:
        """What `next` raises at its end."""
        return Thrown(Instance(Library("StopIteration")))

    @property
    def can_skip(self) -> bool:
        """Whether its place follows from how many items it has given."""
        return True

    def skip(self, count: int) -> None:
        """Pass over items that the recording shows to have been taken."""

    def generators(self) -> list["Generator"]:
        """Those of the program's own that it draws on."""
        return []

    def lose(self) -> None:
        """Code that the walker did not follow has had it, and may have taken any of its items."""


class Recorded(Cursor):
    """One that the recording holds. It is worked out only when an item is wanted."""

    def __init__(self, unknown: Unknown, find: Callable[[], Cursor]) -> None:
        self.unknown = unknown
        self.type_name = unknown.cls.name
        self._find, self._is_lost = cache(find), False

    def found(self) -> Cursor:
        if self._is_lost:
            raise Abstention(self.unknown.reason)
        cursor = self._find()
        return cursor.found() if isinstance(cursor, Recorded) else cursor

    def advance(self, frame: Frame) -> Walk[Object]:
        return self.found().advance(frame)

    def stop(self) -> Thrown:
        return self.found().stop()

    @property
    def can_skip(self) -> bool:
        return self.found().can_skip

    def skip(self, count: int) -> None:
        self.found().skip(count)

    def generators(self) -> list["Generator"]:
        return self.found().generators()

    def lose(self) -> None:
        self._is_lost = True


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
        self.call = None
        self.index += count * self.stride


@dataclass(eq=False)
class Keyed(Cursor):
    """Over a dict or a set, which must keep its size."""

    container: Object
    keys: list[Object]
    part: str = "keys"
    index: int = 0

    def __post_init__(self) -> None:
        is_dict = isinstance(self.container, dict)
        self.type_name = f"dict_{self.part[:-1]}iterator" if is_dict else "set_iterator"
        if is_a(self.container, "collections.OrderedDict"):
            self.type_name = "odict_iterator"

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

    @property
    def can_skip(self) -> bool:
        return self.type_name != "filter" and all(source.can_skip for source in self.sources)

    def skip(self, count: int) -> None:
        self.call = None
        for source in self.sources:
            source.skip(count)

    def generators(self) -> list["Generator"]:
        return [generator for source in self.sources for generator in source.generators()]

    def lose(self) -> None:
        for source in self.sources:
            source.lose()


@dataclass(eq=False)
class Generator(Cursor):
    frame: Frame
    finished: Finished | None = None
    type_name: str = "generator"
    """Another, if it stands in for one of a library's iterators."""
    dead_end: Abstention | None = None
    """What stopped its walk, which then says nothing of the real one."""

    def advance(self, frame: Frame, sent: Object = None) -> Walk[Object]:
        if self.dead_end:
            raise self.dead_end
        if isinstance(sent, Thrown) and (self.finished or not self._has_begun()):
            self.finished = Finished(None)
            raise sent
        if self.finished:
            return END
        try:
            reply = yield from enter(self.frame, sent)
        except Abstention as abstention:
            self.dead_end = abstention
            raise
        except Thrown as thrown:
            self.finished = Finished(None)
            is_its_own = thrown.exception is not getattr(sent, "exception", None)
            is_stop = is_a(thrown.exception, "StopIteration")
            if is_its_own and is_stop and self.type_name == "generator":
                raise error("RuntimeError") from None
            raise
        if isinstance(reply, Finished):
            self.finished = reply
            return END
        return reply

    def _has_begun(self) -> bool:
        return self.frame.walk is not None or self.frame.recorded is not None

    def close(self, frame: Frame) -> Walk[None]:
        try:
            item = yield from self.advance(frame, Thrown(Instance(Library("GeneratorExit"))))
        except Thrown as thrown:
            if not is_a(thrown.exception, "GeneratorExit"):
                raise
        else:
            if item is not END:
                raise error("RuntimeError")

    def stop(self) -> Thrown:
        value, self.finished = self.finished and self.finished.value, Finished(None)
        return Thrown(Instance(Library("StopIteration"), arguments=(value,) * (value is not None)))

    @property
    def can_skip(self) -> bool:
        """The place of one of the program's is its recorded frame's."""
        return not self.frame.routine.outline.is_library

    def generators(self) -> list["Generator"]:
        return [self]

    def lose(self) -> None:
        lose_iterators(self.frame)


def lose_iterators(frame: Frame) -> None:
    """Those that a frame was given."""
    for value in (frame.source, *(frame.arguments or frame.scope.names).values()):
        for each in value if type(value) is tuple else (value,):
            if isinstance(each, Cursor):
                each.lose()


@dataclass(eq=False)
class OwnIterator(Cursor):
    """An object with `__next__`. Its place is in its own fields."""

    instance: Object

    def advance(self, frame: Frame) -> Walk[Object]:
        method = special(frame, self.instance, "__next__")
        if method is None:
            raise error("TypeError")
        try:
            return (yield from frame.world.call(frame, method, self.instance))
        except Thrown as thrown:
            if not is_a(thrown.exception, "StopIteration"):
                raise
            return END


def iterate(frame: Frame, value: Object) -> Walk[Cursor]:
    if isinstance(value, Cursor):
        return value
    if method := special(frame, value, "__iter__"):
        iterator = yield from frame.world.call(frame, method, value)
        require_known(iterator)
        return iterator if isinstance(iterator, Cursor) else OwnIterator(iterator)
    if isinstance(value, list | tuple | str | bytes | range | dict | set | frozenset | View):
        return iterate_data(frame, value)
    if special(frame, value, "__getitem__"):
        cursor: Cursor = yield from frame.world.call(frame, Library("iterator"), value)
        return cursor
    if isinstance(value, Class) and value.metaclass not in ("type", "ABCMeta"):
        members = enum_members(frame, value).values()
        return Indexed(list({id(each): each for each in members}.values()), type_name="generator")
    require_known(value)
    if isinstance(value, Library) and not value.builtin_type:
        raise Abstention(f"The model does not know what is in {value.name}.")
    raise error("TypeError")


def iterate_data(frame: Frame, value: Object) -> Cursor:
    if isinstance(value, dict):
        return Keyed(value, list(value))
    if isinstance(value, View):
        return Keyed(value.mapping, list(value.mapping), value.part)
    if isinstance(value, set | frozenset):
        return Keyed(value, _set_order(frame, value))
    name = next(
        kind for kind in (list, tuple, str, bytes, range) if isinstance(value, kind)
    ).__name__
    if isinstance(value, str) and value.isascii() and frame.world.dialect.version >= (3, 11):
        name = "str_ascii"
    elif is_a(value, "collections.deque"):
        name = "_collections._deque"
    return Indexed(value, type_name=f"{name}_iterator")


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


def gather(frame: Frame, value: Object) -> Walk[Object]:
    """An iterable as an operand. A loop may step through `zip(a, b)` as bookkeeping, but the whole
    of it is a computed value, so here the model is asked for it."""
    if isinstance(value, View):
        return frame.ask("method", value.part, value.mapping)
    if isinstance(value, Cursor) and value.call:
        name, operands = value.call
        yield from drain(frame, value)
        gathered = []
        for operand in operands:
            gathered.append((yield from gather(frame, operand)))
        return frame.ask("call", name, *gathered)
    is_object = isinstance(value, Cursor | Instance | Class) and not is_data(value)
    if is_object or special(frame, value, "__iter__"):
        return (yield from drain(frame, value))
    return value
