"""Really carries out an operation, for the answer that the model should learn."""

import builtins
import copy
import math
import operator
from collections.abc import Iterator, MappingView
from typing import Any

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled.reply import ModelReply

OPERATORS: dict[str, dict[str, Any]] = {
    "binary": {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": operator.truediv,
        "//": operator.floordiv,
        "%": operator.mod,
        "**": operator.pow,
        "&": operator.and_,
        "|": operator.or_,
        "^": operator.xor,
        "<<": operator.lshift,
        ">>": operator.rshift,
        "==": operator.eq,
        "!=": operator.ne,
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "in": lambda a, b: a in b,
        "not in": lambda a, b: a not in b,
    },
    "unary": {"-": operator.neg, "+": operator.pos, "~": operator.invert, "not": operator.not_},
    "subscript": {"get": operator.getitem, "set": operator.setitem, "del": operator.delitem},
}
_MUTATORS = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort", "update"}
    | {"setdefault", "popitem", "add", "discard"}
)


def mutates(operation: Operation) -> bool:
    if operation.kind == "subscript":
        return operation.name != "get"
    return operation.kind == "method" and operation.name in _MUTATORS


def execute(operation: Operation) -> ModelReply:
    """The operation's real outcome. Its operands are left as they were."""
    operands = list(operation.operands)
    if mutates(operation):
        operands[0] = copy.copy(operands[0])
    try:
        value = _call(operation, operands)
        if isinstance(value, Iterator | MappingView):
            value = list(value)  # type: ignore[arg-type]
    except Exception as error:
        return ModelReply(exception=type(error).__name__)
    return ModelReply(value, operands[0] if mutates(operation) else None)


def same(first: Any, second: Any) -> bool:
    """Equal, and alike in type and order all the way down: 1, 1.0 and True all differ."""
    if isinstance(first, ModelReply):
        first, second = ((each.value, each.changed, each.exception) for each in (first, second))
    if first is second:
        return True
    if type(first) is not type(second):
        return False
    if isinstance(first, dict):
        first, second = list(first.items()), list(second.items())
    if isinstance(first, set):
        return sorted(map(repr, first)) == sorted(map(repr, second))
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(map(same, first, second))
    return repr(first) == repr(second)


def _call(operation: Operation, operands: list[Any]) -> Any:
    if operation.kind in OPERATORS:
        return OPERATORS[operation.kind][operation.name](*operands)
    keywords = dict(operation.keywords)
    if operation.kind == "method":
        return getattr(operands[0], operation.name)(*operands[1:], **keywords)
    owner, _, name = operation.name.rpartition(".")
    return getattr({"": builtins, "math": math, "dict": dict}[owner], name)(*operands, **keywords)
