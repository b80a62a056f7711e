"""What the walker's variables hold.

Plain data is held as real lists, dicts and so on, so that aliasing takes care of itself. The rest
is one of the inert classes here: nothing of the user's can ever be called by Python.
"""

import ast
import builtins
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from scrubjay.prediction.walker.syntax.routines import Routine
from scrubjay.recording.values import Value

Thing: TypeAlias = Any
"""Any value of the imagined program."""

MISSING: Thing = type("Missing", (), {"__repr__": lambda _: "MISSING"})()


@dataclass(eq=False)
class Scope:
    """Variables. One that has not been read yet still holds the recording's `Value`."""

    names: dict[str, Thing] = field(default_factory=dict)
    owned: Set[str] = frozenset()
    parent: "Scope | None" = None


@dataclass(frozen=True)
class Foreign:
    """A recorded value that can be passed around but not looked into."""

    value: Value
    reason: str


@dataclass(frozen=True)
class Library:
    """A built-in, or anything from a library, by its dotted name: `len`, `math`, `math.sqrt`."""

    name: str
    recorded: Value = field(default=None, compare=False)

    @property
    def builtin_type(self) -> type | None:
        found = type(None) if self.name == "NoneType" else vars(builtins).get(self.name)
        return found if isinstance(found, type) else None


@dataclass(eq=False)
class Function:
    routine: Routine
    globals: Scope
    closure: Scope | None = None
    defaults: tuple[Thing, ...] = ()
    keyword_defaults: dict[str, Thing] = field(default_factory=dict)
    fields: dict[str, Thing] = field(default_factory=dict)


@dataclass(eq=False)
class Class:
    name: str
    """Qualified."""
    bases: tuple[Thing, ...] = ()
    fields: dict[str, Thing] = field(default_factory=dict)
    routine: Routine | None = None
    data_fields: dict[str, Thing] | None = None
    """For a dataclass, each field's default, or `MISSING`."""


@dataclass(eq=False)
class Instance:
    """An object of the program's own class, or an exception."""

    cls: Class | Library
    fields: dict[str, Thing] = field(default_factory=dict)
    arguments: tuple[Thing, ...] | None = ()
    """An exception's. None if the model named only its type."""


@dataclass(eq=False)
class Module:
    """One of the program's own."""

    scope: Scope
    value: Value


@dataclass(eq=False)
class Method:
    receiver: Thing
    function: Function | str
    """A name, for a method of a built-in type."""


@dataclass(eq=False)
class Descriptor:
    kind: str
    """`property`, `staticmethod` or `classmethod`."""
    function: Thing
    setter: Thing = None


@dataclass(eq=False)
class Super:
    after: Class
    receiver: Thing


@dataclass(eq=False)
class View:
    """The `keys`, `values` or `items` of a dict."""

    mapping: dict[Thing, Thing]
    part: str


class Table(dict[Thing, Thing]):
    """A `defaultdict`, `Counter` or `OrderedDict`. The model sees it as a dict."""

    type_name = "defaultdict"
    factory: Thing = None


class Deque(list[Thing]):
    """A `deque` with no greatest length. The model sees it as a list."""


class NamedTuple(tuple[Thing, ...]):
    names: tuple[str, ...] = ()


def lineage(cls: Thing) -> list[Thing]:
    """The method resolution order, by C3, with built-in bases as `Library` names."""
    if not isinstance(cls, Class):
        real = cls.builtin_type if isinstance(cls, Library) else None
        return [Library(base.__name__) for base in real.__mro__] if real else [cls]
    bases = list(cls.bases) or [Library("object")]
    return [cls, *_merge([*map(lineage, bases), bases])]


def _merge(orders: list[list[Thing]]) -> Iterator[Thing]:
    while orders := [order for order in orders if order]:
        heads = (order[0] for order in orders)
        free = (head for head in heads if not any(head in order[1:] for order in orders))
        head = next(free, orders[0][0])
        yield head
        orders = [[cls for cls in order if cls != head] for order in orders]


def is_exception_class(cls: Thing) -> bool:
    return Library("BaseException") in lineage(cls)


def is_a(value: Thing, builtin_name: str) -> bool:
    return isinstance(value, Instance) and Library(builtin_name) in lineage(value.cls)


def declare_dataclass(cls: Class) -> None:
    """Take its fields from the annotations in its source."""
    fields: dict[str, Thing] = {}
    for base in reversed(lineage(cls)[1:]):
        fields |= getattr(base, "data_fields", None) or {}
    for statement in getattr(cls.routine and cls.routine.node, "body", ()):
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=default):
                if "ClassVar" not in ast.unparse(annotation):
                    fields[name] = _default(cls, name, default)
    cls.data_fields = fields


def _default(cls: Class, name: str, source: ast.expr | None) -> Thing:
    """A recorded class no longer holds a field's `default_factory`."""
    match source:
        case None:
            return MISSING
        case ast.Call(keywords=[ast.keyword(arg="default_factory", value=ast.Name(id=factory))]):
            return Descriptor("factory", Library(factory))
    return cls.fields.get(name, Descriptor("factory", Library("this field's default")))
