"""What a variable can hold in a recording.

Numbers, text and other unchangeable scalars stand for themselves. Everything with parts or an
identity is a `Ref` into the heap, so two names for one object hold equal `Ref`s.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from scrubjay.recording.stand_ins import Pattern

if TYPE_CHECKING:
    from scrubjay.recording.grids import Grid


@dataclass(frozen=True, slots=True)
class Ref:
    """An object on the heap. A number is never reused within a recording."""

    number: int


@dataclass(frozen=True, slots=True)
class Cut:
    """A `str`, `bytes` or `int` too long to keep whole."""

    type_name: str
    start: str
    """How its `repr` begins."""
    length: int
    """In characters, bytes or bits."""


@dataclass(frozen=True, slots=True)
class Opaque:
    """A value known by its text alone: a library's function, class or module, a pattern."""

    type_name: str
    text: str
    name: str = ""
    """The dotted name of a module, function or class: `math`, `math.sqrt`, `builtins.int`."""


@dataclass(frozen=True, slots=True)
class LibraryValue(Opaque):
    """A decimal, fraction, date, time, path, UUID, match, NumPy scalar or member of an enum.

    Code that only shows values can treat it as any other `Opaque`.
    """

    python: Any = field(default=None, compare=False)
    """The real thing. A path is a pure one, and `stand_ins` has those that cannot be rebuilt."""
    unshown: str = ""
    """What tells it from another value with the same text."""


def library_value(python: object) -> LibraryValue:
    unshown = repr(python.start) if isinstance(python, Pattern) else ""
    return LibraryValue(type(python).__name__, repr(python), python=python, unshown=unshown)


@dataclass(frozen=True, slots=True)
class Traits:
    """What the recorder noted about an object's class. All are empty in format 1."""

    ancestry: tuple[str, ...] = ()
    """Dotted names, from the class itself to `builtins.object`."""
    members: tuple[str, ...] = ()
    """What it defines or inherits, other than from the built-in type that it extends."""
    shown: tuple[str, ...] = ()
    """The names that its `__repr__` reads."""


Scalar: TypeAlias = bool | int | float | complex | str | bytes | range | None
Value: TypeAlias = Scalar | Ref | Cut | Opaque

Kind: TypeAlias = Literal[
    "list",
    "tuple",
    "set",
    "frozenset",
    "deque",
    "dict",
    "instance",
    "exception",
    "function",
    "method",
    "class",
    "module",
    "other",
]


@dataclass(frozen=True, slots=True)
class HeapObject:
    """One object as it was at one step.

    | kind | parts |
    |---|---|
    | list, tuple, set, frozenset, deque | `items`; a named tuple also has them as `fields` |
    | dict (and `defaultdict`, `Counter`, `OrderedDict`) | `entries` |
    | instance, module | `fields`; for a subclass of a scalar, `items` holds its plain value |
    | exception | `items` are its arguments; `fields` |
    | function | `label` is its qualified name; `entries` are its closure; `fields` holds |
    | | `__file__`, `__line__`, `__defaults__`, `__kwdefaults__` and its own attributes |
    | method | `label`; `fields` holds `__self__`, and `__func__` unless it is built in |
    | class | `label`; `items` are its bases; `fields` |
    | other (an iterator, a file, an array) | `label` is its whole text; perhaps `grid` |

    Functions, classes and modules are on the heap only if they are the program's own.
    """

    number: int
    kind: Kind
    type_name: str
    type_module: str
    """`builtins` for a plain list; a subclass of `list` has the same kind and its own module."""
    items: Sequence[Value] = ()
    entries: Sequence[tuple[Value, Value]] = ()
    fields: Mapping[str, Value] = field(default_factory=dict)
    length: int = 0
    """How many items or entries it really had. Only the first ones of a long container are kept."""
    label: str = ""
    cls: Ref | None = None
    """Its class, if that is the program's own."""
    stale: bool = False
    """Unrecorded code may have changed it since the recorder last looked."""
    traits: Traits = Traits()
    grid: "Grid | None" = field(default=None, compare=False)
    """The contents of an array, a buffer, a DataFrame or a Series."""

    @property
    def cut(self) -> bool:
        return self.length > len(self.items) + len(self.entries)
