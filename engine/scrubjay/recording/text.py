"""A value as text. For built-in values within the limits, it is what `repr` gave."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from scrubjay.recorder.transport.protocol import PARTLY_HIDDEN
from scrubjay.recording.values import Cut, HeapObject, LibraryValue, Opaque, Ref, Value

CUT = "…"
STALE = " (possibly stale)"
DEFAULT_LIMIT = 1000
_DEEPEST = 30
_DEEPEST_INSTANCE = 5
_FEW_FIELDS = 3
_NEIGHBOURS = 6
_BRACKETS = {
    "list": "[]",
    "tuple": "()",
    "set": "{}",
    "frozenset": "{}",
    "deque": "[]",
    "dict": "{}",
}


def marked(text: str, stale: bool) -> str:
    """With the mark, once, if it was worked out from something possibly stale."""
    return text + STALE if stale and not text.endswith(STALE) else text


def without_addresses(text: str) -> str:
    """For comparing two runs, in which the same object lies at different addresses."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """How many characters or items two sequences of one type have in common at their start."""
    size = min(len(one), len(other))
    return bisect_left(range(size), True, key=lambda n: one[: n + 1] != other[: n + 1])


def is_named_tuple(held: HeapObject) -> bool:
    """Other subclasses of `tuple` can have fields too, which are not their items."""
    if held.kind != "tuple" or not 0 < len(held.items) <= len(held.fields):
        return False
    fields = list(held.fields.values())[-len(held.items) :]
    return all(a is b or a == b for a, b in zip(fields, held.items, strict=True))


def differing_fields(container: HeapObject, lookup: Callable[[Ref], HeapObject]) -> Sequence[str]:
    """The fields in which a container's first few objects differ from each other."""
    members = [*container.items[:_NEIGHBOURS], *(v for _, v in container.entries[:_NEIGHBOURS])]
    objects = [lookup(member) for member in members if isinstance(member, Ref)]
    first, *others = [each for each in objects if _needs_ordering(each)] or [container]
    return [
        name
        for name, value in first.fields.items()
        if not isinstance(value, Ref) and any(o.fields.get(name, value) != value for o in others)
    ]


def _needs_ordering(held: HeapObject) -> bool:
    """A few fields are all in view anyway, and a dataclass reads as its own `repr` does.
    Format 1, which has no traits, reads as it always has."""
    has_many = held.kind == "instance" and len(held.fields) > _FEW_FIELDS
    return (
        has_many
        and bool(held.traits.ancestry)
        and "__dataclass_fields__" not in held.traits.members
    )


def text_of(
    value: Value,
    lookup: Callable[[Ref], HeapObject],
    limit: int = DEFAULT_LIMIT,
    differing: Sequence[str] = (),
) -> str:
    """At most `limit` characters, and then the marks for cut and for stale.

    An object with many fields shows first those that its `__repr__` reads, and then those that
    tell it from its neighbours: `differing`, or the others in the container that is written.
    """
    if not isinstance(value, Ref):
        text = scalar_text(value)
        return text if len(text) <= limit else text[:limit] + CUT
    writer = _Writer(lookup, limit, differing)
    try:
        writer.value(value)
        text = "".join(writer.pieces)
    except _Full:
        text = "".join(writer.pieces)[:limit] + CUT
    return text + STALE * writer.stale


def scalar_text(value: Value) -> str:
    if isinstance(value, Opaque):
        return value.text
    if isinstance(value, Cut):
        return value.start + CUT if value.start else f"{CUT} (an int of {value.length:,} bits)"
    return repr(value)


class _Full(Exception):
    pass


class _Writer:
    def __init__(
        self, lookup: Callable[[Ref], HeapObject], limit: int, differing: Sequence[str]
    ) -> None:
        self.pieces: list[str] = []
        self.stale = False
        self._lookup, self._room = lookup, limit
        self._open: list[int] = []
        self._instances = 0
        self._differing = differing

    def add(self, text: str) -> None:
        self.pieces.append(text)
        self._room -= len(text)
        if self._room < 0:
            raise _Full

    def value(self, value: Value) -> None:
        if not isinstance(value, Ref):
            self.add(scalar_text(value))
            return
        held = self._lookup(value)
        if held.kind in ("function", "class", "module", "method"):
            self.add(self._name(held))
        elif held.number in self._open:
            self.add(_recursion_mark(held))
        elif len(self._open) >= _DEEPEST:
            self.add(CUT)
        else:
            self.stale |= held.stale
            self._open.append(held.number)
            self._contents(held)
            self._open.pop()

    def _name(self, held: HeapObject) -> str:
        if held.kind == "module":
            return f"<module '{held.label}'>" if held.label else "<module>"
        if held.kind != "method":
            return f"<{held.kind} {held.label}>"
        function = held.fields.get("__func__")
        if isinstance(function, Ref):
            return f"<bound method {self._lookup(function).label}>"
        if isinstance(function, Opaque):
            return f"<bound method {function.name.rpartition('.')[2] or '?'}>"
        return f"<built-in method {held.label}>"

    def _contents(self, held: HeapObject) -> None:
        name = held.type_name
        if held.kind == "other":
            self._view(held) if "of" in held.fields else self.add(held.label)
        elif held.kind == "exception":
            self._joined(f"{name}(", held.items, self.value, ")", held.cut)
        elif held.kind == "instance" and held.type_module == "collections":
            self._wrapper(held)
        elif held.kind == "instance" or is_named_tuple(held):
            self._instance(held)
        elif held.type_module == "builtins" and held.cls is None and name == held.kind:
            self._built_in(held)
        else:
            self._named_container(held)

    def _instance(self, held: HeapObject) -> None:
        name = "namespace" if held.type_name == "SimpleNamespace" else held.type_name
        if self._instances >= _DEEPEST_INSTANCE and held.fields:
            self.add(f"{name}({CUT})")
            return
        plain = [("", item) for item in held.items] if held.kind == "instance" else []
        self._instances += 1
        fields, has_more = self._shown_fields(held)
        has_more |= held.label == PARTLY_HIDDEN
        self._joined(f"{name}(", [*plain, *fields], self._field, ")", has_more)
        self._instances -= 1

    def _shown_fields(self, held: HeapObject) -> tuple[list[tuple[str, Value]], bool]:
        """In order, and whether some are left out. Inside another value, the fields that its
        author chose for `__repr__` stand for an object, so that its neighbours are seen too."""
        fields = held.fields
        if held.kind == "instance" and held.items and isinstance(held.items[0], LibraryValue):
            # A path, a fraction and their like keep their value in private fields.
            return [field for field in fields.items() if not field[0].startswith("_")], False
        is_inner = len(self._open) > 1
        if held.kind in _BRACKETS and not is_named_tuple(held):
            hides = is_inner and bool(held.traits.shown)
            return [] if hides else list(fields.items()), False
        if not _needs_ordering(held):
            return list(fields.items()), False
        prefixes = ("", "_", f"_{held.type_name.lstrip('_')}__")
        spellings = (prefix + name for name in held.traits.shown for prefix in prefixes)
        read = [name for name in spellings if name in fields]
        others = () if read and is_inner else (*self._differing, *fields)
        names = [name for name in dict.fromkeys((*read, *others)) if name in fields]
        return [(name, fields[name]) for name in names], len(names) < len(fields)

    def _wrapper(self, held: HeapObject) -> None:
        """`ChainMap`, `UserDict` and their like."""
        maps = held.fields.get("maps")
        if "data" in held.fields:
            self.value(held.fields["data"])
        elif isinstance(maps, Ref):
            chain = self._lookup(maps)
            self.stale |= chain.stale
            self._joined(f"{held.type_name}(", chain.items, self.value, ")", chain.cut)
        else:
            self._instance(held)

    def _built_in(self, held: HeapObject) -> None:
        if held.kind in ("set", "frozenset") and not held.length:
            self.add(f"{held.kind}()")
        elif held.kind == "frozenset":
            self._named_container(held)
        else:
            self._bracketed(held, held.entries)

    def _named_container(self, held: HeapObject) -> None:
        name, note, entries = held.type_name, held.label, held.entries
        is_library = held.type_module == "collections"
        if is_library and name in ("Counter", "OrderedDict") and not held.length:
            self.add(f"{name}()")
            return
        self.add(f"{name}(")
        if held.kind == "dict" and note == "pairs":
            self._joined("[", entries, self._pair, "]", held.cut)
        else:
            if held.kind == "dict" and note:
                self.add(f"{note}, ")
            self._bracketed(
                held, _most_common(entries) if is_library and name == "Counter" else entries
            )
        if held.kind == "deque" and note not in ("", "None"):
            self.add(f", maxlen={note}")
        for field in self._shown_fields(held)[0]:
            self.add(", ")
            self._field(field)
        self.add(")")

    def _bracketed(self, held: HeapObject, entries: Sequence[tuple[Value, Value]]) -> None:
        opening, closing = tuple(_BRACKETS[held.kind])
        outer, self._differing = self._differing, differing_fields(held, self._lookup)
        if held.kind == "dict":
            self._joined(opening, entries, self._entry, closing, held.cut)
        else:
            comma = "," if held.kind == "tuple" and held.length == 1 else ""
            self._joined(opening, held.items, self.value, comma + closing, held.cut)
        self._differing = outer

    def _view(self, view: HeapObject) -> None:
        of, name = view.fields["of"], view.type_name
        mapping = self._lookup(of) if isinstance(of, Ref) else None
        if mapping is None or name == "mappingproxy":
            self._joined(f"{name}(", [of], self.value, ")")
            return
        self.stale |= mapping.stale
        if name == "dict_items":
            self._joined(f"{name}([", mapping.entries, self._pair, "])", mapping.cut)
        else:
            side = (entry[name == "dict_values"] for entry in mapping.entries)
            self._joined(f"{name}([", side, self.value, "])", mapping.cut)

    def _joined(
        self,
        opening: str,
        parts: Iterable[Any],
        write: Callable[[Any], None],
        closing: str,
        cut: bool = False,
    ) -> None:
        self.add(opening)
        separator = ""
        for part in parts:
            self.add(separator)
            write(part)
            separator = ", "
        self.add(f"{separator}{CUT}{closing}" if cut else closing)

    def _entry(self, entry: tuple[Value, Value]) -> None:
        self.value(entry[0])
        self.add(": ")
        self.value(entry[1])

    def _pair(self, entry: tuple[Value, Value]) -> None:
        self._joined("(", entry, self.value, ")")

    def _field(self, field: tuple[str, Value]) -> None:
        self.add(f"{field[0]}=" if field[0] else "")
        self.value(field[1])


def _recursion_mark(held: HeapObject) -> str:
    if held.kind == "deque":
        return "[...]"
    if held.kind in _BRACKETS and held.type_module == "builtins":
        return "...".join(_BRACKETS[held.kind])
    return f"{held.type_name}(...)" if held.kind == "instance" else "..."


def _most_common(entries: Sequence[tuple[Value, Any]]) -> Sequence[tuple[Value, Value]]:
    if all(isinstance(count, int | float) for _, count in entries):
        return sorted(entries, key=lambda entry: entry[1], reverse=True)
    return entries
