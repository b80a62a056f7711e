"""What the walker's variables hold.

Plain data is held as real lists, dicts and so on, so that aliasing takes care of itself. The rest
is one of the inert classes here: nothing of the user's can ever be called by Python.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from scrubjay.prediction.walker.library.names import ABSENT, NAMED, name_of, real_object
from scrubjay.prediction.walker.syntax.routines import Routine
from scrubjay.recording import stand_ins
from scrubjay.recording.values import Opaque, Value

Object: TypeAlias = Any
"""Any value of the imagined program."""

MISSING: Object = type("Missing", (), {"__repr__": lambda _: "MISSING"})()
CACHED = "cached."
"""Begins the `Library` name of one of the program's functions under `@lru_cache`."""
GAP = Opaque("object", "?")
"""Stands in a state for a value that could not be predicted."""


@dataclass(eq=False)
class Scope:
    """Variables. One that has not been read yet still holds the recording's `Value`."""

    names: dict[str, Object] = field(default_factory=dict)
    owned: Set[str] = frozenset()
    parent: "Scope | None" = None


@dataclass(frozen=True)
class Unknown:
    """A value that can be passed around but not looked into."""

    value: Value
    reason: str = field(compare=False)
    cls: Object = field(default=None, compare=False)
    """Its class, if that much is known."""


def gap(reason: str, cls: Object = None) -> Unknown:
    return Unknown(GAP, reason, cls)


def is_placeholder(value: Object) -> bool:
    """For a part of a library's object that lies too deep to be recorded, and has no identity."""
    text = value.value if isinstance(value, Unknown) else None
    return isinstance(text, Opaque) and not text.name and text.text.endswith(" object>")


@dataclass(frozen=True)
class Library:
    """A built-in, or anything from a library, by its dotted name: `len`, `math`, `math.sqrt`."""

    name: str
    recorded: Value = field(default=None, compare=False)
    found: Any = field(default=ABSENT, compare=False, repr=False)
    ancestry: Sequence[str] = field(default=(), compare=False)
    """For a class outside the standard library, the names of its bases, if they were recorded."""
    body: "Function | None" = field(default=None, compare=False, repr=False)
    """For a library's wrapper round one of the program's functions, what to walk."""

    @classmethod
    def of(cls, real: Any) -> "Library":
        return cls(name_of(real), found=real)

    @property
    def real(self) -> Any:
        """The standard library's own object, to look at, or `ABSENT`."""
        return real_object(self.name) if self.found is ABSENT else self.found

    @property
    def is_known(self) -> bool:
        """Whether it surely is a module, a class or a function, rather than data or nothing."""
        return self.recorded is not None or "." not in self.name or isinstance(self.real, NAMED)

    @property
    def builtin_type(self) -> type | None:
        real = self.real
        return real if isinstance(real, type) and real.__module__ == "builtins" else None


@dataclass(eq=False)
class Function:
    routine: Routine
    globals: Scope
    closure: Scope | None = None
    defaults: tuple[Object, ...] = ()
    keyword_defaults: dict[str, Object] = field(default_factory=dict)
    fields: dict[str, Object] = field(default_factory=dict)
    renamed: dict[str, Object] = field(default_factory=dict)
    """`__qualname__`, `__doc__` and their like, where they are no longer those of its source."""


@dataclass(eq=False, repr=False)
class Class:
    name: str
    """Qualified."""
    bases: tuple[Object, ...] = ()
    fields: dict[str, Object] = field(default_factory=dict)
    routine: Routine | None = None
    data_fields: dict[str, Object] | None = None
    """For a dataclass, each field's default, or `MISSING`."""
    metaclass: str = "type"

    @cached_property
    def lineage(self) -> Sequence[Object]:
        bases = list(self.bases) or [Library("object")]
        return [self, *_merge([*map(lineage, bases), bases])]

    def __repr__(self) -> str:
        return self.name


@dataclass(eq=False)
class Instance:
    """An object with a class and fields: the program's own, an exception, or a library's."""

    cls: Class | Library
    fields: dict[str, Object] = field(default_factory=dict)
    arguments: tuple[Object, ...] | None = ()
    """An exception's. None if the model named only its type."""
    member: Value = None
    """For a member of an enum, how the recording writes it."""


_EXTENDED = {
    base: type(f"{base.__name__.title()}Instance", (base, Instance), {})
    for base in (list, dict, set, tuple, frozenset, str, bytes, int, float)
}


def extending(cls: Class | Library, data: Object) -> Instance:
    """An object of a subclass of a built-in type, such as a named tuple or a `Counter`.

    It is both an `Instance` and real data. So each operation looks for a method of its class first,
    and without one goes on as for any list or dict. A `deque` is held as a list.
    """
    instance: Instance = _EXTENDED[type(data)](data)
    Instance.__init__(instance, cls)
    return instance


def extended_type(cls: Object) -> type | None:
    """The built-in type that holds the contents of this class's objects."""
    for base in lineage(cls):
        real = base.real if isinstance(base, Library) else None
        if isinstance(real, type) and (real in _EXTENDED or base.name == "collections.deque"):
            return real if real in _EXTENDED else list
    return None


@dataclass(eq=False)
class Module:
    """One of the program's own."""

    scope: Scope
    value: Value


@dataclass(eq=False)
class Method:
    receiver: Object
    function: Object
    """A callable, or the name of a method of the receiver's built-in type."""


@dataclass(eq=False)
class Descriptor:
    kind: str
    """`property`, `staticmethod`, `classmethod`, or `factory` for a dataclass's field."""
    function: Object
    setter: Object = None


@dataclass(eq=False)
class Super:
    after: Class | Library
    receiver: Object


@dataclass(eq=False)
class View:
    """The `keys`, `values` or `items` of a dict."""

    mapping: dict[Object, Object]
    part: str


@dataclass(frozen=True)
class Regex:
    """It is compiled only for its text, flags and groups' names. It never matches anything."""

    compiled: re.Pattern[Any]


@dataclass(eq=False)
class RegexMatch:
    groups: stand_ins.Match
    string: Object = MISSING


def lineage(cls: Object) -> Sequence[Object]:
    """The method resolution order, with a library's classes as `Library` names."""
    if isinstance(cls, Class):
        return cls.lineage
    if not isinstance(cls, Library):
        return [cls]
    if isinstance(real := cls.real, type):
        return _real_lineage(real)
    return [cls, *(Library(name.removeprefix("builtins.")) for name in cls.ancestry[1:])]


@lru_cache(maxsize=1_024)
def _real_lineage(real: type) -> Sequence[Library]:
    return [Library.of(base) for base in real.__mro__]


def _merge(orders: list[Sequence[Object]]) -> Iterator[Object]:
    """C3, as Python does it."""
    while orders := [order for order in orders if order]:
        heads = (order[0] for order in orders)
        free = (head for head in heads if not any(head in order[1:] for order in orders))
        head = next(free, orders[0][0])
        yield head
        orders = [[cls for cls in order if cls != head] for order in orders]


def inherits(cls: Object, name: str) -> bool:
    return any(isinstance(base, Library) and base.name == name for base in lineage(cls))


def is_exception_class(cls: Object) -> bool:
    return inherits(cls, "BaseException")


def is_a(value: Object, name: str) -> bool:
    return isinstance(value, Instance) and inherits(value.cls, name)
