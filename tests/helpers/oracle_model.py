"""An `OperationModel` that is always right, because Python answers for it.

It exists only in tests, to prove the walker's bookkeeping exact apart from any model's skill.
"""

import builtins
import copy
import math
import operator

from scrubjay.prediction.operations import Answer, NoAnswer

OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "&": "and_", "|": "or_", "^": "xor", "<<": "lshift", ">>": "rshift", "==": "eq", "!=": "ne",
    "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}  # fmt: skip
UNARY = {"-": operator.neg, "+": operator.pos, "~": operator.invert, "not": operator.not_}
LAZY = {"reversed", "zip", "enumerate", "keys", "values", "items"}


def function_for(operation):
    name = operation.name
    match operation.kind:
        case "binary" if name.endswith("in"):
            return lambda item, whole: (item in whole) == (name == "in")
        case "binary":
            return getattr(operator, OPERATORS[name])
        case "unary":
            return UNARY[name]
        case "subscript":
            return getattr(operator, f"{name}item")
        case "method":
            return lambda receiver, *rest, **named: getattr(receiver, name)(*rest, **named)
    owner, _, member = name.rpartition(".")
    return getattr({"": builtins, "math": math, "dict": dict, "str": str}[owner], member)


class Oracle:
    """With `longest`, it declines longer operands, so that they have to be asked in pieces."""

    def __init__(self, longest=None, confidence=1.0):
        self.identity = f"oracle-{longest}-{confidence}"
        self.longest, self.confidence = longest, confidence
        self.asked = []

    def answer(self, operations):
        self.asked += operations
        return [self.answer_one(operation) for operation in operations]

    def answer_one(self, operation):
        operands = copy.deepcopy(operation.operands)
        sizes = [
            len(each) for each in operands if isinstance(each, str | list | tuple | dict | set)
        ]
        if self.longest and max(sizes, default=0) > self.longest:
            return NoAnswer("too long")
        try:
            value = function_for(operation)(*operands, **dict(operation.keywords))
        except Exception as error:
            return Answer(self.confidence, exception=type(error).__name__)
        changed = repr(operands[:1]) != repr(copy.deepcopy(operation.operands[:1]))
        value = list(value) if operation.name in LAZY else value
        return Answer(self.confidence, value, operands[0] if changed else None)
