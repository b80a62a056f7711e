"""Arithmetic as on paper: columns, long multiplication, long division and the decimal point."""

from decimal import Decimal
from itertools import zip_longest
from typing import Any

from scrubjay.prediction.asking.pieces import Asker, Effect, Split

_LARGEST = 10**20
_MOST_PLACES = 4
_ROUNDS_AS_WRITTEN = 0.7
"""About how often floats such as 0.1, which binary cannot hold, act as decimals do."""
_FLOAT_DIGITS = 19
"""Enough significant digits to settle which float is meant."""


def _are_whole(*numbers: Any) -> bool:
    return all(type(number) is int and 0 < number < _LARGEST for number in numbers)


def _followed_by(number: Any, digit: object) -> int:
    return int(f"{number:d}{digit}")


def _in_columns(ask: Asker, left: Any, right: Any) -> Effect | None:
    """Addition or subtraction from the units up, with a carry or a borrow."""
    if type(left) is not int or type(right) is not int:
        return None
    if not 100 <= max(abs(left), abs(right)) < _LARGEST**2:
        return None
    symbol = "+" if (left < 0) == ((right < 0) == (ask.name == "+")) else "-"
    top, bottom, negative = abs(left), abs(right), left < 0
    if symbol == "-" and ask("binary", "<", top, bottom):
        top, bottom, negative = bottom, top, not negative
    digits, carry = "", 0
    for upper, lower in zip_longest(str(top)[::-1], str(bottom)[::-1], fillvalue="0"):
        below = ask("binary", "+", int(lower), carry) if carry else int(lower)
        borrows = symbol == "-" and ask("binary", "<", int(upper), below)
        column = f"{ask('binary', symbol, int('1' * borrows + upper), below):02d}"
        digits, carry = column[-1] + digits, int(borrows) or int(column[:-1])
    return Effect(int(f"{'-' * negative}{carry if symbol == '+' else ''}{digits}"))


def _multiply(ask: Asker, left: Any, right: Any) -> Effect | None:
    if not _are_whole(left, right) or max(left, right) < 10:
        return None
    long, short = (right, left) if 10 <= right < left or left < 10 else (left, right)
    first, *others = map(int, str(long))
    product = ask.again(first, short).value
    for digit in others:
        part = ask.again(digit, short).value
        product = ask("binary", "+", _followed_by(product, 0), part)
    return Effect(product)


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


def _divide(ask: Asker, number: Any, divisor: Any) -> Effect | None:
    if not _are_whole(number, divisor) or (ask.name == "//" and number < 100 and divisor < 10):
        return None
    quotient, left = "", 0
    for figure in str(number):
        digit, left = _divide_once(ask, _followed_by(left, figure), divisor)
        quotient += f"{digit:d}"
    if ask.name != "/":
        return Effect({"//": int(quotient), "%": left}.get(ask.name, (int(quotient), left)))
    quotient += "."
    while left and len(quotient.replace(".", "").lstrip("0")) < _FLOAT_DIGITS:
        digit, left = _divide_once(ask, _followed_by(left, 0), divisor)
        quotient += f"{digit:d}"
    return Effect(float(quotient))


def _power(ask: Asker, base: Any, exponent: Any) -> Effect | None:
    is_short_float = type(base) is float and exponent == 2
    if not _are_whole(exponent) or not 2 <= exponent <= 40:
        return None
    if not (_are_whole(base) or is_short_float):
        return None
    product = base
    for _ in range(1, exponent):
        product = ask("binary", "*", product, base)
    return Effect(product)


def _as_whole(number: float, places: int) -> int:
    """Its digits, with the point moved that many places to the right."""
    return int(Decimal(repr(number)).scaleb(places))


def _places(number: float) -> int:
    return len(repr(number).partition(".")[2].rstrip("0"))


def _decimals(ask: Asker, left: Any, right: Any) -> Effect | None:
    """As whole numbers, with the point put back afterwards."""
    numbers = (left, right)
    if not all(type(n) in (int, float) and 1e-4 <= abs(n) < 1e9 for n in numbers):
        return None
    if float not in map(type, numbers) or max(map(_places, numbers)) > _MOST_PLACES:
        return None
    places = [*map(_places, numbers)] if ask.name == "*" else [max(map(_places, numbers))] * 2
    result = ask.again(*map(_as_whole, numbers, places)).value
    if any(Decimal(number) != Decimal(repr(number)) for number in numbers):
        ask.assumptions["the last digit of a float"] = _ROUNDS_AS_WRITTEN
    if ask.name == "/":
        return Effect(float(result))
    return Effect(float(f"{result:d}e-{sum(places) if ask.name == '*' else places[0]}"))


def _signed(ask: Asker, left: Any, right: Any) -> Effect | None:
    if type(left) is not int or type(right) is not int or min(left, right) >= 0:
        return None
    size = ask.again(abs(left), abs(right)).value
    return Effect(size if max(left, right) < 0 else ask("unary", "-", size))


def _truths(ask: Asker, *operands: Any) -> Effect | None:
    if bool not in map(type, operands):
        return None
    return ask.again(*(ask("call", "int", n) if type(n) is bool else n for n in operands))


def _hexadecimal(ask: Asker, number: int) -> list[int]:
    """Its digits in base 16, from the units up."""
    digits = []
    while ask("binary", ">=", number, 16):
        smaller, digit = ask("binary", "//", number, 16), ask("binary", "%", number, 16)
        if not 0 < smaller < number:
            raise ValueError("the model's answers do not agree")
        number = smaller
        digits.append(digit)
    return [*digits, number]


def _bitwise(ask: Asker, left: Any, right: Any) -> Effect | None:
    """Four bits at a time, since the model reads numbers in decimal."""
    if (
        not all(type(n) is int and 0 <= n < _LARGEST for n in (left, right))
        or max(left, right) < 16
    ):
        return None
    pairs = zip_longest(_hexadecimal(ask, left), _hexadecimal(ask, right), fillvalue=0)
    result, *lower = [ask.again(*pair).value for pair in pairs][::-1]
    for digit in lower:
        result = ask("binary", "+", ask("binary", "*", result, 16), digit)
    return Effect(result)


def _shift(ask: Asker, number: Any, places: Any) -> Effect | None:
    if not _are_whole(number, places) or places > 36:
        return None
    power = ask("binary", "**", 2, places)
    return Effect(ask("binary", "*" if ask.name == "<<" else "//", number, power))


def _hex(ask: Asker, number: Any) -> Effect | None:
    if not _are_whole(number) or number < 16:
        return None
    digits = reversed(_hexadecimal(ask, number))
    return Effect("0x" + "".join(ask("subscript", "get", "0123456789abcdef", n) for n in digits))


def _order(ask: Asker, left: Any, right: Any) -> Effect | None:
    """The longer number is the greater, and otherwise the first digits that differ decide."""
    if not all(type(n) is int and n >= 0 for n in (left, right)) or max(left, right) < 100:
        return None
    pairs = [
        (len(str(left)), len(str(right))),
        *zip(*(map(int, str(n)) for n in (left, right)), strict=False),
    ]
    return ask.again(*next((pair for pair in pairs if not ask("binary", "==", *pair)), pairs[-1]))


def _first_of(*splits: Split) -> Split:
    return lambda *arguments: next(filter(None, (split(*arguments) for split in splits)), None)


SPLITS: dict[tuple[str, str], Split] = {
    ("binary", "+"): _first_of(_in_columns, _decimals, _truths),
    ("binary", "-"): _first_of(_in_columns, _decimals, _truths),
    ("binary", "*"): _first_of(_multiply, _decimals, _signed),
    ("binary", "/"): _first_of(_divide, _decimals, _signed),
    ("binary", "//"): _divide,
    ("binary", "%"): _divide,
    ("call", "divmod"): _divide,
    ("binary", "**"): _power,
    ("call", "hex"): _hex,
    **{("binary", symbol): _bitwise for symbol in "&|^"},
    **{("binary", symbol): _shift for symbol in ("<<", ">>")},
    **{("binary", symbol): _order for symbol in ("<", "<=", ">", ">=", "==", "!=")},
}
