"""The built-in functions and methods that may be run on copies, and within what bounds."""

import ast
import builtins
import math
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any

from scrubjay.navigation.evaluating.allowed import words
from scrubjay.navigation.workings.replay import LineReplay, StandIn, Unsettled

_FUNCTIONS = words(
    "abs all any ascii bin bool chr complex dict divmod enumerate filter float format frozenset "
    "hex int len list map max min next oct ord range repr reversed round set sorted str sum tuple "
    "zip"
)
_MATH = words(
    "acos asin atan atan2 ceil cos degrees dist e exp fabs factorial floor fsum gcd hypot inf "
    "isclose isfinite isinf isnan isqrt log log10 log2 nan pi pow radians sin sqrt tan tau trunc"
)
_TYPES = (str, bytes, int, bool, float, complex, range, tuple, list, dict, set, frozenset, deque)
_TYPES_WITH_METHODS = (*_TYPES, Counter, OrderedDict, defaultdict)
_CHANGING = words(
    "add append appendleft clear difference_update discard extend extendleft insert "
    "intersection_update move_to_end pop popitem popleft remove reverse rotate setdefault sort "
    "subtract symmetric_difference_update update"
)
_SIZED_BY_A_NUMBER = words("center expandtabs factorial ljust rjust round to_bytes zfill")
_IN_ANY_ORDER = words("all any bool frozenset len max min set sorted")
_STORING = words("append appendleft count get index insert setdefault")
_LARGEST_SIZE = 1000
_SET_ORDER = "it depends on the order of a set"


class Lazy:
    """An iterator that the line made. Each item is paid for, so none can run on for ever."""

    def __init__(self, replay: LineReplay, items: Iterator[Any], text: str) -> None:
        self._budget, self._items, self._text = replay.budget, items, text

    def __iter__(self) -> "Lazy":
        return self

    def __next__(self) -> Any:
        item = next(self._items)
        self._budget.weigh([item])
        return item

    def __repr__(self) -> str:
        return self._text


class BuiltinCallable:
    """A built-in function or bound method."""

    def __init__(self, replay: LineReplay, function: Any, owner: object = None) -> None:
        self.replay, self.function, self.owner = replay, function, owner

    def __repr__(self) -> str:
        if not self.replay.showing:
            raise Unsettled("its text holds its address, which is not recorded")
        method = f"<built-in method {self.function.__name__}>"
        return repr(self.function) if self.owner is None else method

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        name, everything = self.function.__name__, [*arguments, *options.values()]
        if name not in ("len", "bool"):
            self.replay.budget.weigh([self.owner, everything])
        self._check(name, everything, "key" in options)
        self.replay.edited |= name in _CHANGING
        result = self.function(*arguments, **options)
        if name == "sum" and isinstance(result, float) and _sums_differently(self):
            raise Unsettled("that version of Python rounds a sum differently")
        if isinstance(result, Iterator) and not isinstance(result, Lazy | StandIn):
            return Lazy(self.replay, result, f"<{type(result).__name__} object>")
        return result

    def _check(self, name: str, arguments: list[Any], keyed: bool) -> None:
        owner = self.owner
        sizes = arguments[1:] if name == "round" else arguments
        if name in _SIZED_BY_A_NUMBER:
            _refuse_large(sizes)
        elif name in ("join", "replace") and isinstance(owner, str | bytes):
            size = sum(len(part) for part in arguments if isinstance(part, str | bytes | list))
            self.replay.budget.spend(len(owner) * size // 100)
        elif name == "format":
            check_format(owner if owner is not None else arguments[-1], arguments)
        elif name in ("format_map", "elements"):
            raise Unsettled(f"{name}() is not worked out again here")
        if isinstance(owner, set | frozenset):
            unordered = name == "pop" and len(owner) > 1
        elif name in ("str", "repr", "ascii", "format"):
            unordered = holds_a_set(arguments)
        else:
            sets = [part for part in arguments if isinstance(part, set | frozenset)]
            free = (name in _IN_ANY_ORDER and not keyed) or name in _STORING
            free = free or (name == "sum" and all(map(_is_whole, sets)))
            unordered = not free and any(len(part) > 1 for part in sets)
        if unordered:
            raise Unsettled(_SET_ORDER)


def _is_whole(part: object) -> bool:
    items = part if isinstance(part, list | tuple | set | range) else [part]
    return all(isinstance(item, int) for item in items)


def _sums_differently(function: BuiltinCallable) -> bool:
    """From 3.12, `sum` rounds floats more carefully."""
    recorded = tuple(map(int, re.findall(r"\d+", function.replay.recording.python_version)[:2]))
    return (recorded >= (3, 12)) != (sys.version_info >= (3, 12))


def _refuse_large(values: list[Any]) -> None:
    if any(isinstance(value, int) and abs(value) > _LARGEST_SIZE for value in values):
        raise Unsettled("it is too much to work out again")


def check_format(form: object, values: list[Any]) -> None:
    """A format can ask for any width, and `str.format` can reach any attribute."""
    text = form.decode("latin-1") if isinstance(form, bytes) else str(form)
    if re.search(r"^[^\s{%]*\d{4}|[:%][^\s}]*\d{4}|\{[^{}:]*[.\[]", text):
        raise Unsettled("that format is not worked out again here")
    if re.search(r"\{[^{}]*\{|%[^a-z%]*\*", text):
        _refuse_large(values)
    if holds_a_set(values):
        raise Unsettled(_SET_ORDER)


def holds_a_set(value: object) -> bool:
    if isinstance(value, dict):
        return holds_a_set(list(value.items()))
    if isinstance(value, list | tuple | deque):
        return any(map(holds_a_set, value))
    return isinstance(value, set | frozenset) and len(value) > 1


def items_of(replay: LineReplay, value: Any) -> Iterator[Any]:
    if isinstance(value, set | frozenset) and len(value) > 1:
        raise Unsettled(_SET_ORDER)
    return Lazy(replay, iter(value), "")


def library_member(replay: LineReplay, dotted_name: str) -> Any:
    """A function or constant that is safe to use for real, or else None."""
    module, _, name = dotted_name.partition(".")
    found = None
    if module == "math" and name in _MATH:
        found = getattr(math, name)
    elif module == "builtins":
        found = getattr(builtins, name, None)
        is_exception = isinstance(found, type) and issubclass(found, BaseException)
        found = found if name in _FUNCTIONS or is_exception else None
    return BuiltinCallable(replay, found) if callable(found) else found


def attribute_of(replay: LineReplay, owner: Any, name: str) -> Any:
    """Of a copy, or of a built-in type as in `str.lower`."""
    if (
        isinstance(owner, BuiltinCallable)
        and owner.function in _TYPES
        and hasattr(owner.function, name)
    ):
        unbound: Callable[..., Any] = lambda first, *rest: attribute_of(replay, first, name)(*rest)  # noqa: E731
        if name != "fromkeys" and not name.startswith("_"):
            unbound.__name__ = unbound.__qualname__ = name
            return unbound
    if name.startswith("_") or not (owner is None or type(owner) in _TYPES_WITH_METHODS):
        raise Unsettled("that attribute was not recorded")
    found = getattr(owner, name)
    return BuiltinCallable(replay, found, owner) if callable(found) else found


def binary(replay: LineReplay, kind: ast.AST, left: Any, right: Any) -> Any:
    if isinstance(kind, ast.Mod) and isinstance(left, str | bytes):
        replay.budget.weigh([left, right])
        check_format(left, list(right) if isinstance(right, tuple) else [right])
        return left % right
    if isinstance(kind, ast.MatMult):
        return left @ right
    return replay.budget.binary(kind, left, right)
