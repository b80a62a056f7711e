"""Long multiplication and long division, a digit at a time as on paper."""

from typing import Any

from scrubjay.prediction.asking.pieces import Asker, Outcome, Plan

_LARGEST = 10**12
_FLOAT_DIGITS = 19
"""Enough significant digits to settle which float is meant."""


def _are_whole(*numbers: Any) -> bool:
    return all(type(number) is int and 0 < number < _LARGEST for number in numbers)


def _followed_by(number: Any, digit: object) -> int:
    return int(f"{number:d}{digit}")


def _multiply(ask: Asker, left: Any, right: Any) -> Outcome | None:
    if not _are_whole(left, right) or max(left, right) < 10:
        return None
    long, short = (right, left) if 10 <= right < left or left < 10 else (left, right)
    first, *others = str(long)
    product = ask.again(int(first), short).value
    for digit in others:
        part = ask.again(int(digit), short).value
        product = ask("binary", "+", _followed_by(product, 0), part)
    return Outcome(product)


def _divide_once(ask: Asker, number: int, divisor: int) -> tuple[int, int]:
    """One digit of a quotient, and what is left."""
    if divisor < 10 or ask("binary", "<", number, divisor):
        digit = ask("binary", "//", number, divisor) if divisor < 10 else 0
    else:
        fits = (d for d in range(9, 0, -1) if ask("binary", "<=", _times(ask, d, divisor), number))
        digit = next(fits, 1)
    left = ask("binary", "-", number, _times(ask, digit, divisor)) if digit else number
    if not 0 <= left < divisor:
        raise ValueError("the model's answers do not agree")
    return digit, left


def _times(ask: Asker, digit: int, number: int) -> Any:
    return ask("binary", "*", digit, number)


def _divide(ask: Asker, number: Any, divisor: Any) -> Outcome | None:
    if not _are_whole(number, divisor) or (ask.name == "//" and number < 100 and divisor < 10):
        return None
    quotient, left = "", 0
    for figure in str(number):
        digit, left = _divide_once(ask, _followed_by(left, figure), divisor)
        quotient += f"{digit:d}"
    if ask.name != "/":
        return Outcome({"//": int(quotient), "%": left}.get(ask.name, (int(quotient), left)))
    quotient += "."
    while left and len(quotient.replace(".", "").lstrip("0")) < _FLOAT_DIGITS:
        digit, left = _divide_once(ask, _followed_by(left, 0), divisor)
        quotient += f"{digit:d}"
    return Outcome(float(quotient))


def _power(ask: Asker, base: Any, exponent: Any) -> Outcome | None:
    if not _are_whole(base, exponent) or not 2 <= exponent <= 40:
        return None
    product = base
    for _ in range(1, exponent):
        product = ask("binary", "*", product, base)
    return Outcome(product)


PLANS: dict[tuple[str, str], Plan] = {
    ("binary", "*"): _multiply,
    ("binary", "/"): _divide,
    ("binary", "//"): _divide,
    ("binary", "%"): _divide,
    ("call", "divmod"): _divide,
    ("binary", "**"): _power,
}
