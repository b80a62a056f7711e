"""Letters that stand in for objects, so that an answer keeps their identity.

`grid[1]` is asked as `['A', 'B'][1]`. The answer `'B'` becomes the second row itself, not a copy.
"""

import itertools
import string
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.operations import Operation

_SCALARS = {type(None), bool, int, float, complex, str, bytes, range, slice, type}
_CONTAINERS = (list, tuple, dict, set, frozenset)
_DATA = (*_SCALARS, *_CONTAINERS)
_DEEPEST = 8
_MOST_BITS = 1_000
_LONGEST_CARGO = 12

# These move elements without looking into them. The numbers are the operands that are only cargo.
_MOVING: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("+", "*", "len", "bool", "not", "list", "tuple", "reversed", "del"), ()),
    **dict.fromkeys(("enumerate", "zip", "extend", "copy", "clear", "reverse", "popitem"), ()),
    **dict.fromkeys(("keys", "values", "items", "isinstance", "type"), ()),
    **dict.fromkeys(("get", "set", "insert", "pop", "setdefault"), (2,)),
    **dict.fromkeys(("append", "dict.fromkeys", "fromkeys"), (1,)),
}
# These only ask whether elements are the same, which is as true of their letters.
_MATCHING = {
    "==", "!=", "in", "not in", "index", "count", "remove", "add", "discard", "update", "dict",
    "set", "frozenset", "union", "intersection", "difference", "|", "&", "-",
}  # fmt: skip
# The model has not learned frozen sets. To these, one is as good as a set.
_ASK_ONLY_OF_MEMBERS = {
    "in", "not in", "len", "bool", "not", "==", "!=", "<=", ">=", "set", "sorted", "issubset",
    "issuperset", "isdisjoint",
}  # fmt: skip


def is_data(value: object) -> bool:
    """Of a type that the model knows, whatever it holds."""
    return isinstance(value, _DATA)


def bare(value: Any) -> Any:
    """An object of a subclass of a built-in type, as a copy of that type. Others as they are."""
    if type(value) in _DATA or not is_data(value):
        return value
    return next(kind for kind in _DATA if isinstance(value, kind))(value)


def is_plain(value: Any, depth: int = 0) -> bool:
    """Built-in data all the way down."""
    if type(value) in _SCALARS:
        return True
    if type(value) not in _CONTAINERS or depth > _DEEPEST:
        return False
    parts = itertools.chain(value, value.values()) if isinstance(value, dict) else value
    return all(is_plain(part, depth + 1) for part in parts)


def _is_fixed(value: Any, depth: int = 0) -> bool:
    if type(value) is tuple and depth < _DEEPEST:
        return all(_is_fixed(part, depth + 1) for part in value)
    if type(value) in (int, float):
        return bool(value == 0 or 1e-4 <= abs(value) < 1e12)
    return type(value) in _SCALARS


def _letters() -> Iterator[str]:
    for size in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=size))


class OperandStandIns:
    """An operation as the model sees it, and the way back from its answer."""

    def __init__(self, real: Operation) -> None:
        self._real = real
        self._originals: dict[str, Any] = {}
        self._letter_of: dict[object, str] = {}
        self._unused: Iterator[str] | None = None
        self._copies: list[tuple[Any, Any]] = []
        self._subclassed: dict[Any, Any] = {}
        """From a plain copy to the named tuple, or the like, that it was made from."""
        self._moving = real.name in _MOVING and (real.kind, real.name) != ("call", "set")
        slices = len(real.operands) > 1 and isinstance(real.operands[1], slice)
        cargo = _MOVING[real.name] if self._moving and not slices else ()
        operands = [
            self._cargo(each) if number in cargo else self._copy(each, 0)
            for number, each in enumerate(real.operands)
        ]
        keywords = [(name, self._copy(each, 0)) for name, each in real.keywords]
        self.operation = Operation(real.kind, real.name, tuple(operands), tuple(keywords))

    @property
    def are_used(self) -> bool:
        return bool(self._originals)

    def restore(self, value: Any, depth: int = 0) -> Any:
        """A fresh copy of part of an answer, with the real objects in it."""
        if isinstance(value, str) and value in self._originals:
            return self._originals[value]
        if self._subclassed and depth and isinstance(value, str | int | float | tuple):
            with suppress(KeyError, TypeError):
                return self._subclassed[type(value), value]
        if not isinstance(value, _CONTAINERS):
            return value
        if isinstance(value, list | dict | set) and (depth or self._real.name in ("min", "max")):
            for index, (copy, original) in enumerate(self._copies):
                if type(copy) is type(value) and repr(copy) == repr(value):
                    return self._copies.pop(index)[1] if depth else original
        if isinstance(value, dict):
            return {
                self.restore(k, depth + 1): self.restore(v, depth + 1) for k, v in value.items()
            }
        return type(value)(self.restore(part, depth + 1) for part in value)

    def _cargo(self, value: Any) -> Any:
        long = isinstance(value, str | bytes | tuple) and len(value) > _LONGEST_CARGO
        return value if _is_fixed(value) and not long else self._stand_in(value)

    def _copy(self, value: Any, depth: int, is_key: bool = False) -> Any:
        if depth and self._moving and not is_key and not _is_fixed(value):
            return self._stand_in(value)
        if type(value) not in _DATA and isinstance(value, str | bytes | int | float | tuple):
            copy: Any = self._copy(bare(value), depth, is_key)
            with suppress(TypeError):
                self._subclassed.setdefault((type(copy), copy), value)
            return copy
        if isinstance(value, int) and value.bit_length() > _MOST_BITS:
            raise Abstention("A number is too large for the model.")
        if type(value) in _SCALARS:
            return value
        if not isinstance(value, _CONTAINERS):
            sought = depth or (value is not self._real.operands[0] or self._real.kind == "binary")
            if sought and (self._moving or self._real.name in _MATCHING):
                return self._stand_in(value)
            raise Abstention(getattr(value, "reason", "The model knows only built-in data."))
        if depth > _DEEPEST:
            raise Abstention("An operand is nested too deeply for the model.")
        if isinstance(value, dict):
            pairs = value.items()
            copy = {self._copy(k, depth + 1, True): self._copy(v, depth + 1) for k, v in pairs}
        else:
            kind = next(kind for kind in _CONTAINERS if isinstance(value, kind))
            keys = is_key or kind in (set, frozenset)
            if kind is frozenset and not depth and self._real.name in _ASK_ONLY_OF_MEMBERS:
                kind = set
            copy = kind(self._copy(part, depth + 1, keys) for part in value)
        if depth or (self._real.name in ("min", "max") and len(self._real.operands) > 1):
            self._copies.append((copy, value))
        return copy

    def _stand_in(self, value: Any) -> str:
        if self._unused is None:
            taken = set(_strings(self._real.operands, 3))
            self._unused = (letter for letter in _letters() if letter not in taken)
        # Library objects are equal by name, and the program's own by identity.
        identity = id(value) if is_data(value) else value
        if identity not in self._letter_of:
            self._letter_of[identity] = letter = next(self._unused)
            self._originals[letter] = value
        return self._letter_of[identity]


def _strings(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield value
        yield from value[:100]
    elif isinstance(value, _CONTAINERS) and depth:
        for part in itertools.chain(value, value.values()) if isinstance(value, dict) else value:
            yield from _strings(part, depth - 1)
