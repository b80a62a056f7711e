"""What the splits for long operations share.

A split cuts operands up and glues the model's answers together. Whatever is counted, compared,
found or converted is still the model's work. A split returns None if it does not apply.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from scrubjay.prediction.operations import Operation

PIECE = 6
"""The most items or characters in a piece. A longer operand counts as long."""


@dataclass(frozen=True)
class Effect:
    value: Any = None
    changed: Any = None
    """The first operand afterwards, if it changes."""


class OperationFailed(Exception):
    """The model expects the operation to raise the exception of this name."""

    def __init__(self, name: str) -> None:
        self.name = name


class Asker:
    """Asks the smaller questions. Each may be broken up in its turn."""

    def __init__(
        self,
        whole: Operation,
        answer: Callable[[Operation], Effect],
        expect: Callable[[Sequence[Operation]], None],
    ) -> None:
        self._expect = expect
        self.assumptions: dict[str, float] = {}
        """What else could make the split's result wrong, and the chance that it does not."""
        self.kind = whole.kind
        self.name = whole.name
        self.keywords = dict(whole.keywords)
        self._whole = whole
        self._answer = answer

    def __call__(self, kind: Any, name: str, *operands: Any) -> Any:
        return self._answer(Operation(kind, name, operands)).value

    def again(self, *operands: Any) -> Effect:
        """The same operation on other operands."""
        whole = self._whole
        return self._answer(Operation(whole.kind, whole.name, operands, whole.keywords))

    def each(self, pieces: Sequence[Any], *rest: Any) -> list[Any]:
        """The same operation on each piece. None depends on another, so they go in one batch."""
        self._expect([replace(self._whole, operands=(piece, *rest)) for piece in pieces])
        return [self.again(piece, *rest).value for piece in pieces]

    def total(self, numbers: Sequence[Any]) -> Any:
        """Added in pairs, so that equal counts make the same few questions."""
        while len(numbers) > 1:
            pairs = [numbers[i : i + 2] for i in range(0, len(numbers), 2)]
            numbers = [self("binary", "+", *pair) if len(pair) > 1 else pair[0] for pair in pairs]
        return numbers[0]


Split: TypeAlias = Callable[..., Effect | None]


def cut(items: Any, size: int = PIECE) -> list[Any]:
    if isinstance(items, dict):
        return [dict(part) for part in cut(list(items.items()), size)]
    if isinstance(items, set | frozenset):
        return [set(part) for part in cut(sorted(items, key=repr), size)]
    return [items[start : start + size] for start in range(0, len(items), size)]


def glue(parts: Sequence[Any]) -> Any:
    first = parts[0]
    if any(type(part) is not type(first) for part in parts):
        raise TypeError("the pieces are of different types")
    if isinstance(first, str | bytes):
        return first[:0].join(parts)
    if isinstance(first, dict):
        return {key: value for part in parts for key, value in part.items()}
    return type(first)(item for part in parts for item in part)


def is_long(value: object, kinds: Any = (str, bytes, list, tuple)) -> bool:
    return isinstance(value, kinds) and len(value) > PIECE
