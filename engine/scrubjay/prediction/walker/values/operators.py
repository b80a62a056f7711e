"""Operators, subscripts and truth: the program's own method if it has one, else the model."""

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.walker.frames import Frame, Walk, error
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Instance,
    Library,
    Object,
    Table,
    Unknown,
    View,
)
from scrubjay.prediction.walker.values.iteration import END, Cursor, gather, iterate
from scrubjay.prediction.walker.values.members import run, special, unknowable

_ARITHMETIC = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "@": "matmul", "<<": "lshift", ">>": "rshift", "&": "and", "|": "or", "^": "xor",
}  # fmt: skip
_METHODS = {symbol: (name, f"r{name}") for symbol, name in _ARITHMETIC.items()} | {
    "<": ("lt", "gt"), "<=": ("le", "ge"), ">": ("gt", "lt"), ">=": ("ge", "le"),
    "==": ("eq", "eq"), "!=": ("ne", "ne"),
}  # fmt: skip
_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
NOT_IMPLEMENTED = Library("NotImplemented")


def require_known(*values: Object) -> None:
    for value in values:
        if isinstance(value, Unknown) or (isinstance(value, Library) and "." in value.name):
            raise unknowable(value)


def truth(frame: Frame, value: Object) -> Walk[bool]:
    if value is None or isinstance(value, bool):
        return value is True
    if isinstance(value, View):
        value = value.mapping
    if is_data(value):
        answer = frame.ask("call", "bool", value)
        if not isinstance(answer, bool):
            raise Abstention("The model's answer to a condition was neither True nor False.")
        return answer
    require_known(value)
    if method := special(frame, value, "__bool__") or special(frame, value, "__len__"):
        return (yield from truth(frame, (yield from run(frame, method, value))))
    return True


def unary(frame: Frame, symbol: str, value: Object) -> Walk[Object]:
    if is_data(value):
        return frame.ask("unary", symbol, value)
    if symbol == "not":
        return not (yield from truth(frame, value))
    require_known(value)
    if method := special(frame, value, _UNARY[symbol]):
        return (yield from run(frame, method, value))
    raise error("TypeError")


def identical(left: Object, right: Object) -> bool:
    if left is None or right is None or type(left) is not type(right):
        return left is right
    if isinstance(left, Library | Unknown | bool):
        return bool(left == right)
    if isinstance(left, int | str | float | bytes):
        shared = isinstance(left, int) and -5 <= left <= 256
        if left == right and not shared:
            raise Abstention("Whether equal numbers or strings are one object is up to Python.")
        return bool(left == right)
    return left is right


def binary(frame: Frame, symbol: str, left: Object, right: Object) -> Walk[Object]:
    if symbol in ("is", "is not"):
        return identical(left, right) == (symbol == "is")
    if symbol in ("in", "not in"):
        return (yield from _contains(frame, symbol, left, right))
    if isinstance(left, View) or isinstance(right, View):
        left, right = (yield from _as_set(frame, left)), (yield from _as_set(frame, right))
    if is_data(left) and is_data(right):
        _refuse_own_equality(frame, symbol, left)
        if isinstance(left, Table) and left.type_name == "Counter" and symbol in _ARITHMETIC:
            raise unknowable(Library("arithmetic on a Counter"))
        return frame.ask("binary", symbol, left, right)
    require_known(left, right)
    name, reflected = _METHODS[symbol]
    for receiver, other, wanted in ((left, right, name), (right, left, reflected)):
        if method := special(frame, receiver, f"__{wanted}__"):
            result = yield from run(frame, method, receiver, other)
            if not identical(result, NOT_IMPLEMENTED):
                return result
    if symbol == "!=":
        return not (yield from truth(frame, (yield from binary(frame, "==", left, right))))
    if symbol == "==":
        return (yield from _equal_objects(frame, left, right))
    if isinstance(left, Instance | None | int) and isinstance(right, Instance | None | int):
        raise error("TypeError")
    raise unknowable(left)


def _as_set(frame: Frame, value: Object) -> Walk[Object]:
    if not isinstance(value, View):
        return value
    if value.part == "values":
        raise unknowable(value)
    return frame.ask("call", "set", (yield from gather(frame, value)))


def _equal_objects(frame: Frame, left: Object, right: Object) -> Walk[bool]:
    alike = isinstance(left, Instance) and isinstance(right, Instance) and left.cls is right.cls
    if not (alike and isinstance(left.cls, Class) and left.cls.data_fields is not None):
        return identical(left, right)
    for name in left.cls.data_fields:
        pair = [frame.world.heap.read(each.fields, name) for each in (left, right)]
        if not (yield from truth(frame, (yield from binary(frame, "==", *pair)))):
            return False
    return True


def has_own_equality(frame: Frame, value: Object) -> bool:
    if not isinstance(value, Instance) or not isinstance(value.cls, Class):
        return False
    return value.cls.data_fields is not None or special(frame, value, "__eq__") is not None


def _refuse_own_equality(frame: Frame, symbol: str, value: Object) -> None:
    compares = symbol in ("==", "!=") and isinstance(value, list | tuple)
    if compares and any(has_own_equality(frame, item) for item in value):
        raise Abstention("The items define their own equality, which the model cannot see.")


def _contains(frame: Frame, symbol: str, item: Object, container: Object) -> Walk[Object]:
    require_known(item, container)
    if isinstance(container, View):
        keys = container.part == "keys"
        container = container.mapping if keys else (yield from gather(frame, container))
    if is_data(container) and not has_own_equality(frame, item):
        return frame.ask("binary", symbol, item, container)
    if method := special(frame, container, "__contains__"):
        found = yield from truth(frame, (yield from run(frame, method, container, item)))
        return found == (symbol == "in")
    cursor = yield from iterate(frame, container)
    while (member := (yield from cursor.advance(frame))) is not END:
        if (isinstance(item, Instance) and member is item) or (
            yield from truth(frame, (yield from binary(frame, "==", member, item)))
        ):
            return symbol == "in"
    return symbol != "in"


def in_place(frame: Frame, symbol: str, left: Object, right: Object) -> Walk[Object]:
    if method := special(frame, left, f"__i{_ARITHMETIC[symbol]}__"):
        return (yield from run(frame, method, left, right))
    if isinstance(left, list) and symbol == "+":
        frame.ask("method", "extend", left, (yield from gather(frame, right)))
        return left
    result = yield from binary(frame, symbol, left, right)
    if isinstance(left, list) and isinstance(result, list):
        left[:] = result
    elif isinstance(left, set | dict) and isinstance(result, type(left)):
        left.clear()
        left.update(result)
    else:
        return result
    return left


def subscript(
    frame: Frame, name: str, container: Object, key: Object, value: Object = MISSING
) -> Walk[Object]:
    """`name` is `get`, `set` or `del`."""
    rest = () if value is MISSING else (value,)
    if method := special(frame, container, f"__{name}item__"):
        return (yield from run(frame, method, container, key, *rest))
    if isinstance(container, Instance | Cursor | View):
        raise error("TypeError")
    require_known(key)
    if not is_data(container) or has_own_equality(frame, key):
        raise unknowable(container)
    if isinstance(key, slice) and rest:
        rest = ((yield from gather(frame, value)),)
    return frame.ask("subscript", name, container, key, *rest)
