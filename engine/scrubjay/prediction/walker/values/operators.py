"""Operators and truth: a class's own method if it has one, else the model."""

from functools import reduce
from operator import or_
from types import UnionType

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_data, is_plain
from scrubjay.prediction.walker.frames import Frame, Walk, error
from scrubjay.prediction.walker.library.substitutes import containers as substitutes
from scrubjay.prediction.walker.library.substitutes.quantities import operate
from scrubjay.prediction.walker.objects import (
    GAP,
    Class,
    Instance,
    Library,
    Method,
    Object,
    Unknown,
    View,
    is_placeholder,
    lineage,
)
from scrubjay.prediction.walker.values import calls, containers, formatting, quantities
from scrubjay.prediction.walker.values.classes import metaclass_defines
from scrubjay.prediction.walker.values.equality import compares_by_identity, needs_walking
from scrubjay.prediction.walker.values.iteration import Recorded, gather
from scrubjay.prediction.walker.values.members import (
    ARITHMETIC,
    METHODS,
    require_known,
    special,
    unknowable,
)

_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
NOT_IMPLEMENTED = Library("NotImplemented")
_EQUAL_VALUES_ARE_ONE = 0.85
"""Programs ask `is` of a string or a large number mostly when it is a constant of their own."""


def truth(frame: Frame, value: Object) -> Walk[bool]:
    if value is None or isinstance(value, bool):
        return value is True
    if method := special(frame, value, "__bool__") or special(frame, value, "__len__"):
        return (yield from truth(frame, (yield from calls.run(frame, method, value))))
    if isinstance(value, View):
        value = value.mapping
    if is_data(value):
        answer = frame.ask("call", "bool", value)
        if not isinstance(answer, bool):
            raise Abstention("The model's answer to a condition was neither True nor False.")
        return answer
    if quantities.is_quantity(value) and value.cls.name == "decimal.Decimal":
        return (yield from truth(frame, quantities.parts_of(frame, value)[1]))
    real = getattr(value.cls, "real", None) if isinstance(value, Unknown) else None
    if not isinstance(real, type) or hasattr(real, "__bool__") or hasattr(real, "__len__"):
        require_known(value)
    if isinstance(value, Class) and metaclass_defines(frame, value, "__bool__", "__len__"):
        raise unknowable(value)
    return True


def unary(frame: Frame, symbol: str, value: Object) -> Walk[Object]:
    if symbol == "not" and (isinstance(value, Instance | bool | None) or not is_data(value)):
        return not (yield from truth(frame, value))
    if method := special(frame, value, _UNARY.get(symbol, "")):
        return (yield from calls.run(frame, method, value))
    if is_data(value):
        return frame.ask("unary", symbol, value)
    require_known(value)
    raise error("TypeError")


def identical(frame: Frame, left: Object, right: Object) -> bool:
    left, right = (each.unknown if isinstance(each, Recorded) else each for each in (left, right))
    for one, other in ((left, right), (right, left)):
        is_open = (
            isinstance(one, Unknown) and one.value == GAP and (other is not None or not one.cls)
        )
        if (
            is_open
            or (is_placeholder(one) and other is not None)
            or (isinstance(one, Library) and not one.is_known)
        ):
            raise unknowable(one)
    if isinstance(left, Unknown) != isinstance(right, Unknown):
        # An object that was stale when one name read it is still the same object.
        numbers = [frame.world.heap.number_of(each) for each in (left, right)]
        return numbers[0] is not None and numbers[0] == numbers[1]
    if left is None or right is None or type(left) is not type(right):
        return left is right
    if isinstance(left, Library | Unknown | bool):
        return bool(left == right)
    if type(left) in (int, str, float, bytes):
        if left == right and not (isinstance(left, int) and -5 <= left <= 256):
            frame.world.calculator.assume("that equal values are one object", _EQUAL_VALUES_ARE_ONE)
        return bool(left == right)
    return left is right or (type(left) is tuple and not left and not right)


def equal(frame: Frame, left: Object, right: Object) -> Walk[bool]:
    return (yield from truth(frame, (yield from binary(frame, "==", left, right))))


def binary(frame: Frame, symbol: str, left: Object, right: Object) -> Walk[Object]:
    if symbol in ("is", "is not"):
        return identical(frame, left, right) == (symbol == "is")
    if symbol in ("in", "not in"):
        return (yield from containers.contains(frame, symbol, left, right))
    if isinstance(left, Instance) or isinstance(right, Instance):
        result = yield from _by_methods(frame, symbol, left, right)
        if result is not None:
            return result[0]
    return (yield from built_in_binary(frame, symbol, left, right))


def _by_methods(
    frame: Frame, symbol: str, left: Object, right: Object
) -> Walk[tuple[Object] | None]:
    name, reflected = METHODS[symbol]
    turns = [(left, right, name), (right, left, reflected)]
    both = isinstance(left, Instance) and isinstance(right, Instance)
    if both and symbol not in ARITHMETIC and left.cls in lineage(right.cls)[1:]:
        turns.reverse()
    elif symbol == "%" and isinstance(left, str) and not isinstance(left, Instance):
        return None
    for receiver, other, wanted in turns:
        method = special(frame, receiver, f"__{wanted}__")
        negates = method is None and wanted == "ne" and not is_data(receiver)
        if method := special(frame, receiver, "__eq__") if negates else method:
            result = yield from calls.run(frame, method, receiver, other)
            if not (isinstance(result, Library) and result == NOT_IMPLEMENTED):
                return ((not (yield from truth(frame, result))) if negates else result,)
    return None


def built_in_binary(frame: Frame, symbol: str, left: Object, right: Object) -> Walk[Object]:
    if isinstance(left, View) or isinstance(right, View):
        left, right = (yield from _as_set(frame, left)), (yield from _as_set(frame, right))
    if symbol == "%" and isinstance(left, str) and not is_plain(right):
        return (yield from formatting.percent(frame, left, right))
    if is_data(left) and is_data(right):
        return (yield from _on_data(frame, symbol, left, right))
    are_quantities = [quantities.is_quantity(each) or type(each) is int for each in (left, right)]
    if all(are_quantities) and symbol in quantities.SYMBOLS:
        return (yield from calls.substitute(frame, operate, symbol, left, right))
    if symbol in ("==", "!="):
        return _equal_objects(frame, left, right) == (symbol == "==")
    require_known(left, right)
    reals = [
        getattr(each, "real", each) if each is None or isinstance(each, Library) else 0
        for each in (left, right)
    ]
    if symbol == "|" and all(isinstance(each, type | UnionType | None) for each in reals):
        union = reduce(or_, reals)
        return Library(repr(union), found=union)
    if all(isinstance(each, Instance | None | int | float) for each in (left, right)):
        raise error("TypeError")
    raise unknowable(left)


def _on_data(frame: Frame, symbol: str, left: Object, right: Object) -> Walk[Object]:
    kind = next(
        (k for k in (list, tuple, dict) if isinstance(left, k) and isinstance(right, k)), None
    )
    if symbol in ("==", "!=") and any(_is_deque(each) for each in (left, right)):
        return symbol == "!="
    if symbol not in ARITHMETIC and kind and not (is_plain(left) and is_plain(right)):
        if symbol not in ("==", "!="):
            pair = yield from calls.substitute(frame, substitutes.deciding_pair, left, right)
            return (yield from binary(frame, symbol, *pair))
        if needs_walking(frame, left, right):
            same = yield from calls.substitute(frame, substitutes.equal, left, right)
            return same == (symbol == "==")
    elif isinstance(left, set | frozenset) and needs_walking(frame, left, right):
        raise Abstention("The members define their own equality, which the model cannot see.")
    return frame.ask("binary", symbol, left, right)


def _is_deque(value: Object) -> bool:
    return isinstance(value, Instance) and Library("collections.deque") in lineage(value.cls)


def _as_set(frame: Frame, value: Object) -> Walk[Object]:
    if not isinstance(value, View):
        return value
    if value.part == "values":
        raise unknowable(value)
    return frame.ask("call", "set", (yield from gather(frame, value)))


def _equal_objects(frame: Frame, left: Object, right: Object) -> bool:
    """Neither has a method that decides."""
    if isinstance(left, Method) and isinstance(right, Method):
        return left.receiver is right.receiver and bool(left.function == right.function)
    for one, other in ((left, right), (right, left)):
        is_standard = isinstance(getattr(getattr(one, "cls", None), "real", None), type)
        is_plainly_not = is_standard and other is None
        if isinstance(one, Unknown) and not compares_by_identity(one) and not is_plainly_not:
            raise unknowable(one)
    return identical(frame, left, right)


def in_place(frame: Frame, symbol: str, left: Object, right: Object) -> Walk[Object]:
    if method := special(frame, left, f"__i{ARITHMETIC[symbol]}__"):
        result = yield from calls.run(frame, method, left, right)
        if not (isinstance(result, Library) and result == NOT_IMPLEMENTED):
            return result
    if isinstance(left, list) and symbol == "+":
        yield from containers.call_method(frame, left, "extend", [right], {})
        return left
    result = yield from binary(frame, symbol, left, right)
    if isinstance(left, list) and isinstance(result, list):
        left[:] = result
    elif isinstance(left, set | dict) and isinstance(result, set | dict):
        left.clear()
        left.update(result)
    else:
        return result
    return left
