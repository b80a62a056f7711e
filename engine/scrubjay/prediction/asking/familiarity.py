"""The forms of operation about which the model is surer than it should be.

Its confidence is well founded for what it was trained on. Given a form that it has seldom met, it
answers as for the nearest one that it knows, and is just as sure. Such an answer counts for less,
so the calculator asks again in pieces where it can. Only the types and sizes of the operands are
looked at here, never what the result should be.
"""

import re
from collections.abc import Iterator
from typing import Any

from scrubjay.prediction.asking.pieces import PIECE
from scrubjay.prediction.asking.text_splits import (
    ALIGNMENT,
    RARE_CHARACTER,
    RARE_FORMS,
    WITHIN_BOUNDS,
)
from scrubjay.prediction.operations import Answer, Operation

_LONG_NUMBER = 10**8
_CONTAINERS = (list, tuple, dict, set, frozenset)
_BITWISE = {"&", "|", "^"}
_WIDTH = re.compile(r":[<>]?[1-9][0-9]*s?\}")
_ORDERINGS = {"<", "<=", ">", ">="}
_OF_MANY = {"all", "any", "min", "max", "sum", "sorted", "set", "list", "tuple", "len"}
_OF_NUMBERS = {"abs", "float"}
_WRITING = {"repr", "ascii", "str", "format"}
_SAME_FOR_BYTES = {"len", "bool", "not", "isinstance", "type", "+", "*", "==", "!="}
_BY_CHARACTER_CLASS = ("is", "lower", "upper", "title", "capitalize", "casefold", "swapcase")
_CODECS = {"ascii", "utf-8", "utf8"}


def is_unfamiliar(operation: Operation, answer: Answer) -> bool:
    name, operands = operation.name, operation.operands
    if name in ("encode", "decode"):
        codecs = [*operands[1:2], *(each for key, each in operation.keywords if key == "encoding")]
        return any(str(each).lower() not in _CODECS for each in codecs)
    if any(type(each) is range and not each for each in operands):
        return True
    if bytes in map(type, operands[:1] if operation.kind == "subscript" else operands[:2]):
        is_cargo = isinstance(operands[0], _CONTAINERS)
        return not is_cargo and name not in _SAME_FOR_BYTES and type(operands[-1]) is not slice
    texts = [each for each in operands if type(each) is str]
    if (operation.kind, name) in RARE_FORMS and texts and type(operands[0]) is str:
        has_bounds = (operation.kind, name) in WITHIN_BOUNDS and len(operands) > 2
        if has_bounds or any(map(RARE_CHARACTER.search, texts)):
            return True
    if _has_look_alike_keys(operation):
        return True
    if name in ("int", "pow", "round", "format") and operation.kind == "call":
        return _is_unfamiliar_conversion(name, *operands)
    if name == "divmod":
        return not all(type(each) is int and each >= 0 for each in operands)
    if name == "format" and texts:
        return len(texts) > 1 and bool(_WIDTH.search(texts[0]))
    if name == "join":
        return isinstance(operands[-1], dict)
    if operation.kind == "binary":
        return _is_unfamiliar_pair(name, operands[0], operands[1], answer)
    if operation.kind == "call" and len(operands) == 1:
        return _is_unfamiliar_argument(name, operands[0])
    is_foreign = bool(operands) and type(operands[0]) is str and not operands[0].isascii()
    return is_foreign and name.startswith(_BY_CHARACTER_CLASS)


def _has_look_alike_keys(operation: Operation) -> bool:
    """It tells keys apart mostly by their lengths and first characters."""
    operands: tuple[Any, ...] = operation.operands
    operands = operands[:: -1 if operation.name in ("in", "not in") else 1]
    if len(operands) < 2 or not isinstance(operands[0], dict | set) or len(operands[0]) <= PIECE:
        return False
    whole, key = operands[:2]
    keys = (each for each in whole if type(each) is type(key) and isinstance(each, str | tuple))
    return sum(len(each) == len(key) and each[:1] == key[:1] for each in keys) > 1


def _is_unfamiliar_conversion(name: str, value: Any = 0, *rest: Any) -> bool:
    if name == "format":
        if type(value) is str and rest and ALIGNMENT.fullmatch(str(rest[0])):
            return True
        return str(rest[0] if rest else "").endswith(("g", "e", "G", "E", "n"))
    if name == "int":
        is_odd = "_" in value if isinstance(value, str) else not isinstance(value, int | float)
        return is_odd or rest not in ((), (2,), (10,), (16,))
    if name == "round":
        return not isinstance(value, int | float) or any(str(each)[0] == "-" for each in rest)
    return len(rest) > 1


def _is_unfamiliar_pair(name: str, left: Any, right: Any, answer: Answer) -> bool:
    if type(left) is type(right) is int:
        return max(abs(left), abs(right)) >= (16 if name in _BITWISE else _LONG_NUMBER)
    if name in _ORDERINGS:
        has_signs = type(left) is type(right) is str and not (left + right).isalnum()
        return has_signs or isinstance(left, (*_CONTAINERS, range))
    if name == "%" and type(left) is str:
        return "f" in left and not any(type(part) is float for part in _parts(right))
    if name in ("in", "not in"):
        return _mixes_numbers(left, right) and answer.value is (name != "in")
    if name in _BITWISE:
        return not isinstance(left, int | set | frozenset | dict)
    if name not in ("==", "!=") or not isinstance(left, _CONTAINERS):
        return False
    if isinstance(left, dict | set | frozenset):
        return isinstance(right, dict | set | frozenset) and max(len(left), len(right)) > 1
    is_unordered = any(isinstance(part, dict | set) for part in _parts(left))
    return is_unordered or (_mixes_numbers(left, right) and answer.value is (name == "!="))


def _mixes_numbers(*operands: Any) -> bool:
    """The model goes by spelling, and `1`, `1.0` and `True` are written differently."""
    return len({type(part) for part in _parts(operands)} & {int, float, bool}) > 1


def _is_unfamiliar_argument(name: str, argument: Any) -> bool:
    if name in _WRITING:
        texts = [part for part in _parts(argument) if isinstance(part, str | bytes)]
        is_quoted = name in ("repr", "ascii") or argument not in texts
        return is_quoted and not all(map(_needs_no_escapes, texts))
    if name in _OF_NUMBERS:
        return isinstance(argument, (*_CONTAINERS, range))
    if (name, type(argument)) in (("all", str), ("any", str), ("sorted", range)):
        return True
    if name == "sum" and isinstance(argument, list | tuple):
        return any(isinstance(item, _CONTAINERS) for item in argument)
    return name in _OF_MANY and isinstance(argument, int | float | None)


def _needs_no_escapes(text: str | bytes) -> bool:
    return isinstance(text, str) and text.isascii() and text.isprintable() and "\\" not in text


def _parts(value: Any) -> Iterator[Any]:
    """Itself and all that it holds. An operand that the model has been shown holds no cycle."""
    yield value
    if isinstance(value, _CONTAINERS):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _parts(part)
