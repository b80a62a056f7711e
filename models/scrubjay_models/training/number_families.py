"""Random operations on numbers, and comparisons."""

import copy
import math
from typing import Any

from scrubjay_models.bundled.vocabulary import TYPES
from scrubjay_models.training.families import Keywords, OperationFamily, each, family
from scrubjay_models.training.values import Values

FAMILIES: list[OperationFamily] = []


@family(FAMILIES, "binary", {"+": 65, "-": 45})
def _add(r: Values, name: str) -> list[Any]:
    if r.chance(0.02):
        return r.sample([r.small(), r.chance(0.5)], 2)
    return [r.integer(), r.one_of(1, 1, r.small(), r.small(), r.integer(), r.integer())]


@family(FAMILIES, "binary", {"*": 22})
def _multiply(r: Values, name: str) -> list[Any]:
    factor = r.one_of(2, 10, r.between(0, 10), r.between(0, 12), r.small(), r.one_of(-1, 3, 100))
    other = r.one_of(r.small, r.integer)()
    return r.sample([other, r.integer() if r.chance(0.03) else factor], 2)


@family(FAMILIES, "binary", {"//": 16, "%": 20, "/": 6})
@family(FAMILIES, "call", {"divmod": 1.5})
def _divide(r: Values, name: str) -> list[Any]:
    divisor = r.one_of(2, 2, 10, r.between(1, 10), r.between(1, 10), r.between(0, 5), r.small())
    if r.chance(0.05):
        divisor = r.one_of(100, 100, 60, 26, 1000, r.integer())
    if r.chance(0.5 if name == "/" else 0.15):
        return [divisor * r.small(), divisor]
    # Each step of a long division has a quotient of one digit.
    return [r.between(0, 10 * abs(divisor)) if r.chance(0.4) else r.integer(), divisor]


@family(FAMILIES, "binary", {"//": 9, "%": 5})
def _one_digit_of_quotient(r: Values, name: str) -> list[Any]:
    divisor = r.between(2, 12)
    return [r.between(0, 10 * divisor - 1) * r.one_of(1, 1, 1, 1, -1), divisor]


@family(FAMILIES, "binary", each(0.7, "< > == != +") | each(0.3, "<= >= - *"))
@family(FAMILIES, "call", each(0.7, "min max"))
def _with_infinity(r: Values, name: str) -> list[Any]:
    other = r.one_of(r.small(), r.integer(), r.number())
    if r.chance(0.1 if name in ("+", "-") else 0.5):
        other = r.one_of(math.inf, math.inf, -math.inf)
    pair = r.sample([r.one_of(math.inf, math.inf, -math.inf), other], 2)
    if name in ("min", "max") and r.chance(0.3):
        return [r.choices([*pair, r.small(), r.small()], k=r.between(1, 6))]
    return pair


@family(FAMILIES, "call", {"float": 0.8} | each(0.1, "str format abs bool"))
@family(FAMILIES, "unary", {"-": 0.2})
def _infinity(r: Values, name: str) -> list[Any]:
    if name == "float":
        return [r.one_of("inf", "inf", "-inf", "-inf", "Inf", "infinity", "+inf", "-Infinity")]
    return [r.one_of(math.inf, -math.inf), *[""] * (name == "format")]


@family(FAMILIES, "binary", {"+": 8, "-": 5, "*": 6, "/": 3, "//": 0.6, "%": 0.6})
def _floats(r: Values, name: str) -> list[Any]:
    other = r.one_of(r.decimal(), r.small(), r.one_of(1, 2, 2, 10, 100, 0.5, 0, 2.0))
    return [r.decimal(), other] if r.chance(0.7) else [other, r.decimal()]


@family(FAMILIES, "binary", {"**": 3})
@family(FAMILIES, "call", each(0.4, "pow math.pow"))
def _power(r: Values, name: str) -> list[Any]:
    base, exponent = r.one_of(
        (r.small(), 2),
        (r.small(), 2),
        (r.one_of(2, 2, 10, -1), r.between(0, 12)),
        (r.between(-3, 10), r.between(-1, 4)),
        (r.between(0, 12) ** 2, 0.5),
    )
    return [base, exponent]


@family(FAMILIES, "binary", each(4, "& | ^") | each(2.5, "<< >>"))
def _bits(r: Values, name: str) -> list[Any]:
    if name in ("<<", ">>"):
        return [abs(r.small()), r.one_of(1, 1, r.between(0, 5))]
    if r.chance(0.1):
        return [r.chance(0.5), r.chance(0.5)]
    if r.chance(0.4):
        return [r.between(0, 15), r.between(0, 15)]
    return [abs(r.small()), r.one_of(1, 2 ** r.between(0, 6), r.between(0, 15), abs(r.small()))]


def _near(r: Values, value: Any) -> Any:
    """A value that is equal to this one, or differs from it a little."""
    if r.chance(0.5):
        return float(value) if type(value) is int and r.chance(0.04) else copy.deepcopy(value)
    if type(value) in (int, float):
        return value + r.one_of(1, -1, 1, -1, 2, -2, 10, -10, 100, r.small())
    if type(value) is str:
        return r.altered(value)
    if type(value) in (list, tuple):
        shuffled = r.sample(value, len(value))
        return type(value)(r.one_of(value[:-1], value[::-1], shuffled, [*value[:-1], r.small()]))
    if type(value) is dict:
        return dict(r.sample(list(value.items()), max(0, len(value) - r.chance(0.6))))
    return set(list(value)[1:]) if type(value) is set else r.oddment()


@family(FAMILIES, "binary", each(16, "< > ==") | each(9, "<= >= !="))
def _compare_numbers(r: Values, name: str) -> list[Any]:
    first = r.number()
    return [first, r.one_of(_near(r, first), _near(r, first), r.number(), r.small(), 0)]


@family(FAMILIES, "binary", {"==": 14, "!=": 6} | each(1.5, "< > <= >="))
def _compare_values(r: Values, name: str) -> list[Any]:
    maker = r.one_of(r.character, r.character, r.word, r.word, r.text, r.ordered())
    if r.chance(0.25 if name in ("==", "!=") else 0.05):
        maker = r.one_of(r.anything, r.oddment, r.items, r.collection)
    first = maker()
    return [first, _near(r, first) if r.chance(0.55) else maker()]


@family(FAMILIES, "binary", each(2, "< >") | each(0.5, "<= >="))
def _compare_fractions(r: Values, name: str) -> list[Any]:
    first = r.decimal()
    return r.sample([first, r.one_of(int(first), round(int(first) + r.random(), 1), r.number())], 2)


@family(FAMILIES, "binary", each(1.5, "< >") | each(0.3, "<= >="))
@family(FAMILIES, "call", each(0.8, "min max sorted"))
def _records(r: Values, name: str) -> list[Any]:
    columns = [r.one_of(r.small, r.small, r.word, r.word, r.decimal) for _ in range(r.one_of(2, 3))]
    rows = [tuple(column() for column in columns) for _ in range(r.between(2, 4))]
    if r.chance(0.3):
        rows[1] = (rows[0][0], *rows[1][1:])
    return [rows] if name.isalpha() else rows[:2]


@family(FAMILIES, "call", {"list": 2.5})
@family(FAMILIES, "binary", {"in": 1})
def _stepped_range(r: Values, name: str) -> list[Any]:
    start, step = r.small(), r.one_of(1, 1, -1, -1, 2, 2, -2, 3, 5, 10, r.between(2, 9))
    stop = start + r.between(0, 7 * abs(step)) * (1 if step > 0 else -1)
    sought = r.one_of(start, stop, start + r.between(-2, 7) * step, r.small())
    return [*[sought] * (name == "in"), range(start, stop, step)]


@family(FAMILIES, "unary", {"-": 4, "+": 0.2, "~": 0.4})
@family(FAMILIES, "call", {"abs": 3} | each(0.6, "math.floor math.ceil"))
@family(FAMILIES, "call", each(0.2, "math.trunc math.fabs"))
def _one_number(r: Values, name: str) -> list[Any]:
    fractional = r.chance(0.85 if name.startswith("math") else 0.15)
    return [(r.decimal() if fractional else r.integer()) * r.one_of(1, 1, -1)]


@family(FAMILIES, "call", {"int": 8, "float": 2.5})
def _to_number(r: Values, name: str) -> list[Any]:
    if name == "int" and r.chance(0.05):
        return [format(abs(r.small()), "b"), 2]
    whole = str(r.integer())
    odd = r.one_of(r.word(), f" {whole}\n", "0" + whole, r.altered(whole), r.chance(0.5), None)
    return [r.one_of(whole, whole, whole[-1], r.decimal(), r.integer(), str(r.number()), odd)]


@family(FAMILIES, "call", {"round": 3.5})
def _round(r: Values, name: str) -> list[Any]:
    value = r.one_of(r.decimal(), r.decimal(), r.random() * r.small(), r.number())
    return [value, *[r.one_of(2, 2, 2, 1, 1, 0, 3)] * r.chance(0.6)]


@family(FAMILIES, "call", each(1.2, "math.sqrt bin") | each(0.4, "math.isqrt hex oct"))
@family(FAMILIES, "method", {"bit_length": 0.2})
def _natural(r: Values, name: str) -> list[Any]:
    return [r.between(0, 20) ** 2 if "sqrt" in name and r.chance(0.6) else r.small()]


@family(FAMILIES, "call", each(0.3, "math.factorial math.log2 math.log10"))
def _tabled(r: Values, name: str) -> list[Any]:
    n = r.between(-1, 10)
    return [{"math.log2": 2**n, "math.log10": 10 ** (n // 2)}.get(name, n)]


@family(FAMILIES, "call", {"math.gcd": 1.2} | each(0.2, "math.lcm math.comb math.hypot"))
def _two_naturals(r: Values, name: str) -> list[Any]:
    factor = r.between(1, 8) if name == "math.gcd" else 1
    return [factor * r.between(0, 12), factor * r.between(0, 8)]


@family(FAMILIES, "method", {"is_integer": 0.2})
def _whole(r: Values, name: str) -> list[Any]:
    return [r.decimal()]


@family(FAMILIES, "call", {"range": 18})
def _range(r: Values, name: str) -> list[Any]:
    start, stop = r.one_of(0, 1, r.small(), r.integer()), r.one_of(r.small(), r.integer(), -1, 0)
    if r.chance(0.01):
        stop = r.scalar()
    step = r.one_of(-1, -1, 2, r.small())
    return r.choice([[stop], [stop], [start, stop], [start, stop, step]])


@family(FAMILIES, "call", each(3.5, "min max"))
def _extreme_of_few(r: Values, name: str) -> list[Any]:
    maker = r.one_of(r.small, r.integer, r.number, r.ordered())
    return [maker() for _ in range(r.one_of(2, 2, 2, 2, 3))]


@family(FAMILIES, "call", {"sum": 4, "math.prod": 0.2})
def _total(r: Values, name: str) -> list[Any]:
    digit, flag = (lambda: r.between(0, 9)), (lambda: r.chance(0.5))
    maker = r.one_of(*[r.small] * 4, digit, digit, digit, flag, lambda: 1, r.number)
    numbers = r.items(3, r.scalar if r.chance(0.02) else maker)[:16]
    if name == "sum" and r.chance(0.05):
        return [[r.items(2, r.small)[:3] for _ in range(r.between(0, 3))], []]
    if r.chance(0.04):
        return [numbers, r.one_of(r.small(), Keywords(start=r.small()))]
    return [tuple(numbers) if r.chance(0.08) else numbers]


@family(FAMILIES, "call", {"bool": 12, "type": 1.5})
@family(FAMILIES, "unary", {"not": 7})
def _any_value(r: Values, name: str) -> list[Any]:
    if r.chance(0.35):
        return [r.one_of(0, 0.0, "", [], (), {}, set(), None, False, True, True, False)]
    return [r.one_of(r.anything, r.anything, r.collection)()]


@family(FAMILIES, "call", {"isinstance": 5})
def _instance(r: Values, name: str) -> list[Any]:
    value = r.number() if r.chance(0.2) else r.anything()
    if r.chance(0.15):
        return [value, r.one_of((int, float), (float, int), (list, tuple), (int, float, str))]
    if r.chance(0.15):
        return [r.one_of(value, r.word().encode(), r.counting()), tuple(r.sample(TYPES, 3))]
    kind = type(value) if r.chance(0.4) else r.choice(TYPES[:8])
    return [value, tuple(r.sample([kind, r.choice(TYPES[:8])], 2)) if r.chance(0.2) else kind]
