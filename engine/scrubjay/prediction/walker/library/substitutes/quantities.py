"""Decimals, dates and durations, worked out as whole numbers."""

from typing import Any

from scrubjay.prediction.walker.library.substitutes.registry import abstain, stands_for

_MONTHS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_DAY = 86_400
_DATE, _MOMENT, _DURATION = "datetime.date", "datetime.datetime", "datetime.timedelta"
_DECIMAL = "decimal.Decimal"


def parts_of(quantity: Any) -> Any:
    """The walker gives its class's name and its numbers, as `values.quantities` describes."""
    raise NotImplementedError


def made_of(name: str, *numbers: Any) -> Any:
    """The opposite of `parts_of`."""
    raise NotImplementedError


def operate(symbol: str, left: Any, right: Any) -> Any:
    name, *ours = parts_of(left)
    other, *theirs = parts_of(right)
    if _DECIMAL in (name, other) and name in (_DECIMAL, "int") and other in (_DECIMAL, "int"):
        return _on_decimals(symbol, ours[0], ours[1], theirs[0], theirs[1])
    if name == other and symbol not in ("+", "-", "*"):
        return _compare(symbol, ours, theirs)
    if symbol == "+" and name == _DURATION and other in (_DATE, _MOMENT):
        return operate("+", right, left)
    if symbol in ("+", "-") and other == _DURATION and name in (_DATE, _MOMENT, _DURATION):
        return _shifted(name, ours, theirs, symbol == "+")
    if symbol == "-" and name == other and name in (_DATE, _MOMENT):
        seconds = ours[3] - theirs[3] if name == _MOMENT else 0
        return duration(_days_between(theirs, ours), seconds)
    if symbol == "*" and (name, other) in ((_DURATION, "int"), ("int", _DURATION)):
        span, times = (ours, theirs[0]) if name == _DURATION else (theirs, ours[0])
        return duration(span[0] * times, span[1] * times)
    return abstain(f"The model does not know {symbol} for these values.")


def _compare(symbol: str, left: Any, right: Any) -> Any:
    if symbol in ("==", "!="):
        return left == right if symbol == "==" else left != right
    if symbol in ("<", ">"):
        return left < right if symbol == "<" else left > right
    return left <= right if symbol == "<=" else left >= right


def _on_decimals(symbol: str, left: int, place: int, right: int, other_place: int) -> Any:
    if symbol == "*":
        product = left * right
        if product == 0 and (left < 0 or right < 0):
            abstain("The model does not know the sign of a decimal zero.")
        return made_of(_DECIMAL, product, place + other_place)
    while place > other_place:
        left, place = left * 10, place - 1
    while other_place > place:
        right, other_place = right * 10, other_place - 1
    if symbol in ("+", "-"):
        return made_of(_DECIMAL, left + right if symbol == "+" else left - right, place)
    return _compare(symbol, left, right)


@stands_for(_DURATION)
def duration(
    days: Any = 0, seconds: Any = 0, *rest: Any, minutes: Any = 0, hours: Any = 0, weeks: Any = 0,
    **finer: Any,
) -> Any:  # fmt: skip
    if rest or finer:
        abstain("The predictor does not follow parts of a second.")
    if weeks or hours or minutes:
        days, seconds = days + weeks * 7, seconds + (hours * 60 + minutes) * 60
    while seconds < 0:
        days, seconds = days - 1, seconds + _DAY
    while seconds >= _DAY:
        days, seconds = days + 1, seconds - _DAY
    return made_of(_DURATION, days, seconds)


@stands_for(_DATE)
def date(year: Any, month: Any, day: Any) -> Any:
    return made_of(_DATE, year, month, day)


@stands_for(_MOMENT)
def moment(
    year: Any, month: Any, day: Any, hour: Any = 0, minute: Any = 0, second: Any = 0, *rest: Any,
    **finer: Any,
) -> Any:  # fmt: skip
    if rest or finer:
        abstain("The predictor does not follow time zones or parts of a second.")
    return made_of(_MOMENT, year, month, day, (hour, minute, second))


@stands_for("datetime.datetime.date")
def date_of(self: Any) -> Any:
    return made_of(_DATE, self.year, self.month, self.day)


def _shifted(name: str, start: Any, span: Any, is_later: bool) -> Any:
    days, seconds = span if is_later else (0 - span[0], 0 - span[1])
    if name == _DURATION:
        return duration(start[0] + days, start[1] + seconds)
    if name == _MOMENT:
        _, days, seconds = parts_of(duration(days, start[3] + seconds))
    year, month, day = start[0], start[1], start[2] + days
    while day < 1:
        year, month = (year, month - 1) if month > 1 else (year - 1, 12)
        day += _days_in(year, month)
    while day > _days_in(year, month):
        day -= _days_in(year, month)
        year, month = (year, month + 1) if month < 12 else (year + 1, 1)
    if name == _DATE:
        return made_of(name, year, month, day)
    return made_of(name, year, month, day, (seconds // 3600, seconds // 60 % 60, seconds % 60))


def _days_between(first: Any, last: Any) -> Any:
    if last[0] < first[0]:
        return 0 - _days_between(last, first)
    years = [337 + _days_in(year, 2) for year in range(first[0], last[0])]
    return sum(years) + _day_of_year(last) - _day_of_year(first)


def _day_of_year(parts: Any) -> Any:
    return sum([_days_in(parts[0], month) for month in range(1, parts[1])]) + parts[2]


def _days_in(year: int, month: int) -> int:
    is_leap = month == 2 and year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return 29 if is_leap else _MONTHS[month - 1]
