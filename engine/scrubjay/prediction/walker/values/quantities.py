"""Decimals, dates and durations, taken apart into whole numbers and put together again.

The model knows none of these types, but it knows their parts. `substitutes.quantities` does the
arithmetic on them. Here they are only read off and written down:

    an int       its value, and 0
    a Decimal    its digits as a number, and its exponent
    a date       year, month and day
    a datetime   those, and the second of the day (given as hour, minute and second)
    a timedelta  days and seconds
"""

import datetime
import re
from collections.abc import Sequence
from decimal import Decimal

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Frame
from scrubjay.prediction.walker.objects import Library, Object, Unknown
from scrubjay.recording.values import LibraryValue, library_value

SYMBOLS = frozenset({"+", "-", "*", "==", "!=", "<", "<=", ">", ">="})
_KINDS = (Decimal, datetime.date, datetime.datetime, datetime.timedelta)
_PLAIN_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_PRECISION = 28


def _real(value: Object) -> Object:
    is_held = isinstance(value, Unknown) and isinstance(value.value, LibraryValue)
    return value.value.python if is_held else value


def is_quantity(value: Object) -> bool:
    return isinstance(value, Unknown) and type(_real(value)) in _KINDS


def parts_of(frame: Frame, value: Object) -> list[Object]:
    real = _real(value)
    name = "int" if type(real) is int else f"{type(real).__module__}.{type(real).__name__}"
    if type(real) is int:
        return [name, real, 0]
    if type(real) is Decimal and real.is_finite() and not (real.is_zero() and real.is_signed()):
        sign, digits, exponent = real.as_tuple()
        if len(digits) <= _PRECISION:
            return [name, int("-" * sign + "".join(map(str, digits))), exponent]
    elif type(real) is datetime.date:
        return [name, real.year, real.month, real.day]
    elif type(real) is datetime.timedelta and not real.microseconds:
        return [name, real.days, real.seconds]
    elif type(real) is datetime.datetime and not (real.tzinfo or real.microsecond):
        second = real.hour
        for smaller in (real.minute, real.second):
            second = frame.ask("binary", "+", frame.ask("binary", "*", second, 60), smaller)
        return [name, real.year, real.month, real.day, second]
    raise Abstention(f"The model does not know this {type(real).__name__}.")


def made_of(frame: Frame, name: str, numbers: Sequence[Object]) -> Unknown:
    numbers = [n for each in numbers for n in (each if type(each) is tuple else (each,))]
    kind = name.rpartition(".")[2]
    if not all(type(each) is int for each in numbers):
        raise Abstention(f"The predictor makes a {kind} only of whole numbers.")
    if kind == "Decimal":
        has_own_context = frame.world.heap.program.mentioning("context(")
        if has_own_context or abs(numbers[0]) >= 10**_PRECISION:
            raise Abstention("The predictor does not follow the rounding of decimals.")
        return _held(Decimal(f"{numbers[0]}E{numbers[1]}"))
    try:
        return _held(getattr(datetime, kind)(*numbers))
    except (ValueError, OverflowError):
        raise Abstention(f"The predictor cannot write these numbers as a {kind}.") from None


def written_decimal(literal: Object) -> Unknown | None:
    """`Decimal("1.50")` and `Decimal(3)` are only ways to write one."""
    is_plain = type(literal) is int or (type(literal) is str and _PLAIN_DECIMAL.fullmatch(literal))
    return _held(Decimal(literal)) if is_plain else None


def _held(real: object) -> Unknown:
    reason = f"The model does not know values of type {type(real).__name__}."
    return Unknown(library_value(real), reason, Library.of(type(real)))
