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

Object: TypeAlias = Any
"""Any value of the imagined program."""

MISSING: Object = type("Missing", (), {"__repr__": lambda _: "MISSING"})()


@dataclass(eq=False)
class Scope:
    """Variables. One that has not been read yet still holds the recording's `Value`."""

    names: dict[str, Object] = field(default_factory=dict)
    owned: Set[str] = frozenset()
    parent: "Scope | None" = None


@dataclass(frozen=True)
class Unknown:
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
    defaults: tuple[Object, ...] = ()
    keyword_defaults: dict[str, Object] = field(default_factory=dict)
    fields: dict[str, Object] = field(default_factory=dict)


@dataclass(eq=False)
class Class:
    name: str
    """Qualified."""
    bases: tuple[Object, ...] = ()
    fields: dict[str, Object] = field(default_factory=dict)
    routine: Routine | None = None
    data_fields: dict[str, Object] | None = None
    """For a dataclass, each field's default, or `MISSING`."""


@dataclass(eq=False)
class Instance:
    """An object of the program's own class, or an exception."""

    cls: Class | Library
    fields: dict[str, Object] = field(default_factory=dict)
    arguments: tuple[Object, ...] | None = ()
    """An exception's. None if the model named only its type."""


@dataclass(eq=False)
class Module:
    """One of the program's own."""

    scope: Scope
    value: Value


@dataclass(eq=False)
class Method:
    receiver: Object
    function: Function | str
    """A name, for a method of a built-in type."""


@dataclass(eq=False)
class Descriptor:
    kind: str
    """`property`, `staticmethod` or `classmethod`."""
    function: Object
    setter: Object = None


@dataclass(eq=False)
class Super:
    after: Class
    receiver: Object


@dataclass(eq=False)
class View:
    """The `keys`, `values` or `items` of a dict."""

    mapping: dict[Object, Object]
    part: str


class Table(dict[Object, Object]):
    """A `defaultdict`, `Counter` or `OrderedDict`. The model sees it as a dict."""

    type_name = "defaultdict"
    factory: Object = None


class Deque(list[Object]):
    """A `deque` with no greatest length. The model sees it as a list."""


class NamedTuple(tuple[Object, ...]):
    names: tuple[str, ...] = ()


def lineage(cls: Object) -> list[Object]:
    """The method resolution order, by C3, with built-in bases as `Library` names."""
    if not isinstance(cls, Class):
        real = cls.builtin_type if isinstance(cls, Library) else None
        return [Library(base.__name__) for base in real.__mro__] if real else [cls]
    bases = list(cls.bases) or [Library("object")]
    return [cls, *_merge([*map(lineage, bases), bases])]


def _merge(orders: list[list[Object]]) -> Iterator[Object]:
    while orders := [order for order in orders if order]:
        heads = (order[0] for order in orders)
        free = (head for head in heads if not any(head in order[1:] for order in orders))
        head = next(free, orders[0][0])
        yield head
        orders = [[cls for cls in order if cls != head] for order in orders]


def is_exception_class(cls: Object) -> bool:
    return Library("BaseException") in lineage(cls)


def is_a(value: Object, builtin_name: str) -> bool:
    return isinstance(value, Instance) and Library(builtin_name) in lineage(value.cls)


def declare_dataclass(cls: Class) -> None:
    """Take its fields from the annotations in its source."""
    fields: dict[str, Object] = {}
    for base in reversed(lineage(cls)[1:]):
        fields |= getattr(base, "data_fields", None) or {}
    for statement in getattr(cls.routine and cls.routine.node, "body", ()):
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=default):
                if "ClassVar" not in ast.unparse(annotation):
                    fields[name] = _default(cls, name, default)
    cls.data_fields = fields


def _default(cls: Class, name: str, source: ast.expr | None) -> Object:
    """A recorded class no longer holds a field's `default_factory`."""
    match source:
        case None:
            return MISSING
        case ast.Call(keywords=[ast.keyword(arg="default_factory", value=ast.Name(id=factory))]):
            return Descriptor("factory", Library(factory))
    return cls.fields.get(name, Descriptor("factory", Library("this field's default")))
