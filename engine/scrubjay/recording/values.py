"""What a variable can hold in a recording.

Numbers, text and other unchangeable scalars stand for themselves. Everything with parts or an
identity is a `Ref` into the heap, so two names for one object hold equal `Ref`s.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias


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
    """A value known by its text alone: a library's function or module, a date, a path."""

    type_name: str
    text: str
    name: str = ""
    """The dotted name of a module, function or class: `math`, `math.sqrt`, `builtins.int`."""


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
    | instance, module | `fields` |
    | exception | `items` are its arguments; `fields` |
    | function | `label` is its qualified name; `entries` are its closure; `fields` holds |
    | | `__file__`, `__line__`, `__defaults__`, `__kwdefaults__` and its own attributes |
    | method | `label`; `fields` holds `__self__`, and `__func__` unless it is built in |
    | class | `label`; `items` are its bases; `fields` |
    | other (an iterator, a file, an array, an enum's member) | `label` is its whole text |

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

    @property
    def cut(self) -> bool:
        return self.length > len(self.items) + len(self.entries)
