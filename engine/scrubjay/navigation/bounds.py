"""Python's operators and pure built-ins, refused wherever they would do too much work."""

import ast
import builtins
import math
import operator
from collections import deque
from collections.abc import Callable, Iterator, Sized
from typing import Any

from scrubjay.errors import ScrubjayError

WORK_LIMIT = 200_000
# Characters and bits are far cheaper than items.
_CHARACTERS_A_UNIT = 16
_LARGEST_BITS = 14_000


class ExpressionError(ScrubjayError):
    """A watch or a condition is not allowed, or has no value at this step."""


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


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTIONS: dict[str, Callable[..., Any]] = {
    name: getattr(builtins, name)
    for name in _words(
        "abs all any bin bool chr dict divmod enumerate float frozenset hex int len list max min "
        "ord range repr reversed round set sorted str sum tuple zip"
    )
}
MATH = _words("ceil cos e exp floor inf isclose isfinite isinf isnan log log2 log10 pi sin sqrt")
_METHODS = _words(
    "bit_length capitalize casefold count difference endswith find get index intersection "
    "is_integer isalnum isalpha isdigit isdisjoint islower isspace issubset issuperset isupper "
    "items join keys lower lstrip partition removeprefix removesuffix replace rfind rpartition "
    "rsplit rstrip split splitlines startswith strip title union upper values"
)


class Budget:
    """The work left to one evaluation."""

    def __init__(self) -> None:
        self._left = WORK_LIMIT

    def spend(self, units: int) -> None:
        self._left -= units
        if self._left < 0:
            raise ExpressionError("That is too much to work out at each step. Try a smaller part.")

    def weigh(self, value: object) -> None:
        """Pay for visiting all of a value, as comparing or printing it would."""
        pending = [value]
        while pending:
            item = pending.pop()
            if isinstance(item, str | bytes):
                self.spend(len(item) // _CHARACTERS_A_UNIT)
            elif isinstance(item, range):
                self.spend(len(item))
            elif isinstance(item, dict):
                self.spend(len(item))
                pending += [*item, *item.values()]
            elif isinstance(item, list | tuple | set | frozenset | deque):
                self.spend(len(item))
                pending += item

    def binary(self, kind: ast.AST, left: Any, right: Any) -> object:
        if type(kind) not in BINARY or (
            isinstance(kind, ast.Mod) and isinstance(left, str | bytes)
        ):
            raise ExpressionError("That operator cannot be used here.")
        self.weigh(left)
        if not (isinstance(right, range) and isinstance(left, int)):
            self.weigh(right)
        if isinstance(left, int) and isinstance(right, int):
            self._limit_bits(kind, left, right)
        elif isinstance(kind, ast.Mult):
            for sequence, times in ((left, right), (right, left)):
                if isinstance(sequence, Sized) and isinstance(times, int):
                    self.spend(len(sequence) * max(times, 0))
        return BINARY[type(kind)](left, right)

    def call(self, function: Any, arguments: list[Any], options: dict[str, Any]) -> object:
        self.weigh([arguments, options])
        numbers = [*arguments[1:], *options.values()]
        if function is round and any(isinstance(n, int) and abs(n) > 400 for n in numbers):
            raise ExpressionError("That is too many digits to round to.")
        if function is sum and not all(isinstance(n, int | float) for n in numbers):
            raise ExpressionError("Here, sum adds numbers only.")
        result = function(*arguments, **options)
        return list(result) if isinstance(result, Iterator) else result

    def method(
        self, owner: Any, name: str, arguments: list[Any], options: dict[str, Any]
    ) -> object:
        if name not in _METHODS or not hasattr(owner, name):
            raise ExpressionError(
                f"{name}() cannot be used here: it could run code or change data."
            )
        self.weigh([owner, arguments])
        if name in ("join", "replace") and arguments:
            self.spend(len(owner) * len(arguments[name == "replace"]) // _CHARACTERS_A_UNIT)
        result = self.call(getattr(owner, name), arguments, options)
        return list(result) if name in ("keys", "values", "items") else result  # type: ignore[call-overload]

    def _limit_bits(self, kind: ast.AST, left: int, right: int) -> None:
        bits = 0.0
        if isinstance(kind, ast.Pow) and abs(left) > 1:
            bits = math.log2(abs(left)) * right
        elif isinstance(kind, ast.LShift):
            bits = left.bit_length() + right
        elif isinstance(kind, ast.Mult):
            bits = left.bit_length() + right.bit_length()
        if bits > _LARGEST_BITS:
            raise ExpressionError("That number would be too large.")
