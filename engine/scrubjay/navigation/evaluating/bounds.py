"""Python's operators and pure functions, refused wherever they would do too much work."""

import ast
import math
import operator
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Number, Rational
from typing import Any

import numpy as np

from scrubjay.errors import ScrubjayError

WORK_LIMIT = 200_000
# Characters, digits and an array's elements are far cheaper than items.
_CHARACTERS_A_UNIT = 16
_LARGEST_BITS = 14_000
_WIDE_FORMAT = re.compile(r"\d{4}")


class ExpressionError(ScrubjayError):
    """A watch or a condition is not allowed, or has no value at this step."""


class CannotTell(ExpressionError):
    """Python would have given an answer, but the recording is not enough to work it out."""


BINARY: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
}
UNARY: dict[type[ast.AST], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}


class Budget:
    """The work left to one evaluation."""

    def __init__(self) -> None:
        self._left = WORK_LIMIT

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            raise CannotTell("That is too much to work out at each step. Try a smaller part.")

    def weigh(self, value: object) -> None:
        """Pay for visiting all of a value, as comparing or printing it would."""
        pending = [value]
        while pending:
            item = pending.pop()
            # A subclass may refuse its own methods, so ask the class that it extends.
            base: Any = getattr(type(item), "base_class", type(item))
            if issubclass(base, str | bytes | bytearray):
                self.spend(base.__len__(item) // _CHARACTERS_A_UNIT)
            elif isinstance(item, np.ndarray):
                self.spend(item.size // _CHARACTERS_A_UNIT)
            elif isinstance(item, Decimal):
                self.spend(abs(Decimal.adjusted(item)))
            elif isinstance(item, range):
                self.spend(len(item))
            elif isinstance(item, dict):
                self.spend(dict.__len__(item))
                pending += [*dict.keys(item), *dict.values(item)]
            elif issubclass(base, Collection) and base.__module__ in ("builtins", "collections"):
                self.spend(base.__len__(item))
                pending += base.__iter__(item)

    def binary(self, kind: ast.AST, left: Any, right: Any) -> Any:
        if type(kind) not in BINARY or (
            isinstance(kind, ast.Mod) and isinstance(left, str | bytes | bytearray)
        ):
            raise CannotTell("That operator cannot be used here.")
        self.weigh(left)
        if not (isinstance(right, range) and isinstance(left, int)):
            self.weigh(right)
        if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
            self._broadcast([left, right], isinstance(kind, ast.operator))
        elif isinstance(left, int | Fraction) and isinstance(right, Rational):
            _limit_bits(kind, left, right)
        elif isinstance(kind, ast.Mult):
            for sequence, times in ((left, right), (right, left)):
                if isinstance(sequence, Sequence) and isinstance(times, Integral):
                    self.spend(len(sequence) * max(int(times), 0))
        return BINARY[type(kind)](left, right)

    def subscript(self, owner: Any, key: Any) -> Any:
        if isinstance(owner, np.ndarray):
            parts = key if isinstance(key, tuple) else (key,)
            lists = [np.asarray(p) for p in parts if isinstance(p, list | tuple | np.ndarray)]
            if positions := [part for part in lists if part.dtype.kind != "b"]:
                row = owner.size // max(1, min(owner.shape, default=1))
                self.spend(np.broadcast(*positions).size * row // _CHARACTERS_A_UNIT)
        return owner[key]

    def call(self, function: Any, arguments: list[Any], options: dict[str, Any]) -> Any:
        self.weigh([arguments, options])
        given = [*arguments, *options.values()]
        if function is round and any(
            isinstance(n, Integral) and abs(int(n)) > 400 for n in given[1:]
        ):
            raise CannotTell("That is too many digits to round to.")
        if function is sum and any(isinstance(start, Sequence) for start in given[1:]):
            raise CannotTell("Here, sum adds numbers only.")
        if function is format:
            check_format(given[1:])
        if function is Fraction and any(isinstance(n, str) and "e" in n.lower() for n in given):
            raise CannotTell("Here, a fraction cannot be written with an exponent.")
        if function in (np.isclose, np.allclose):
            self._broadcast(given, True)
        if "out" in options or (isinstance(function, np.ufunc) and given[1:]):
            raise CannotTell("That would change an array.")
        result = function(*arguments, **options)
        return list(result) if isinstance(result, Iterator) else result

    def method(self, owner: Any, name: str, arguments: list[Any], options: dict[str, Any]) -> Any:
        self.weigh(owner)
        if name in ("join", "replace") and isinstance(owner, str | bytes | bytearray):
            added = arguments[name == "replace" :][:1]
            self.spend(sum(len(owner) * len(part) for part in added) // _CHARACTERS_A_UNIT)
        elif name == "strftime":
            check_format([*arguments, *options.values()])
        elif name in ("encode", "decode"):
            _check_codec(*arguments, **options)
        return self.call(getattr(owner, name), arguments, options)

    def _broadcast(self, operands: list[Any], computes: bool) -> None:
        arrays = [np.asarray(each) for each in operands]
        if computes and not all(
            isinstance(each, Number) or array.dtype.kind not in "OSU"
            for each, array in zip(operands, arrays, strict=True)
        ):
            raise CannotTell("Here, arithmetic works on arrays of numbers only.")
        self.spend(np.broadcast(*arrays).size // _CHARACTERS_A_UNIT)


def check_format(forms: Sequence[object]) -> None:
    if any(isinstance(form, str) and _WIDE_FORMAT.search(form) for form in forms):
        raise CannotTell("That format is too wide.")


def _check_codec(encoding: str = "utf-8", errors: str = "") -> None:
    """The program may have registered codecs of its own, and some of Python's are quadratic."""
    if not re.fullmatch(r"utf.?(8|16|32)|ascii|latin.?1", encoding, re.IGNORECASE):
        raise CannotTell("Here, only UTF-8, UTF-16, UTF-32, ASCII and Latin-1 can be used.")


def _limit_bits(kind: ast.AST, left: int | Fraction, right: Any) -> None:
    size, other = (max(abs(int(n.numerator)), int(n.denominator)) for n in (left, right))
    bits = 0.0
    if isinstance(kind, ast.Pow) and size > 1 and right.denominator == 1:
        stays_exact = (
            right > 0 or Fraction in (type(left), type(right)) or isinstance(left, Fraction)
        )
        bits = math.log2(size) * min(other, 1 << 60) * stays_exact
    elif isinstance(kind, ast.LShift):
        bits = size.bit_length() + min(other, 1 << 60)
    elif isinstance(kind, ast.Mult) or (
        isinstance(left, Fraction) and isinstance(kind, ast.operator)
    ):
        bits = size.bit_length() + other.bit_length()
    if bits > _LARGEST_BITS:
        raise CannotTell("That number would be too large.")
