"""What the engine asks of a model that answers one operation at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Operation:
    """One computation, with its operands filled in.

    Operands are plain data (None, bool, int, float, str, bytes, range, slice, and lists, tuples,
    sets and dicts of them), or a built-in type as in `isinstance(1, int)`.

    | kind | name | operands | stands for |
    |---|---|---|---|
    | binary | `+`, `//`, `<=`, `in`, `not in`, … | a, b | `a + b` |
    | unary | `-`, `+`, `~`, `not` | a | `-a` |
    | subscript | `get`, `set`, `del` | a, key[, v] | `a[key]`, `a[key] = v`, `del a[key]` |
    | call | `len`, `sorted`, `bool`, `format`, `math.sqrt`, … | arguments | `len(a)` |
    | method | `split`, `append`, … | receiver, arguments | `a.split(b)` |

    A call that gives an iterator or a view (`reversed`, `zip`, `items`) is answered with a list.
    """

    kind: Literal["binary", "unary", "subscript", "call", "method"]
    name: str
    operands: tuple[object, ...]
    keywords: tuple[tuple[str, object], ...] = ()


@dataclass(frozen=True)
class Answer:
    """A model's guess at an operation's result."""

    confidence: float
    value: object = None
    changed: object = None
    """The first operand afterwards, if the operation changes it in place; else None."""
    exception: str | None = None
    """The name of the exception that it raises instead."""


@dataclass(frozen=True)
class NoAnswer:
    """The model cannot say: the operation is unknown to it, too long, or its reply was garbled."""

    reason: str


class OperationModel(Protocol):
    @property
    def identity(self) -> str:
        """A name and a digest of the weights. Equal identities give equal answers."""

    def answer(self, operations: Sequence[Operation]) -> list[Answer | NoAnswer]:
        """One reply per operation, in order. A batch is faster than its parts."""
