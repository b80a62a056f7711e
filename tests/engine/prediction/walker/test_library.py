"""Law: with a model that is always right, a library does in the walker what it does in Python."""

import random
import re

import pytest

from scrubjay.prediction.operations import Answer, NoAnswer
from scrubjay.prediction.simulation import Simulator
from tests.helpers.oracle_model import Oracle

SET_UP = """
import bisect, copy, functools, heapq, math, operator, re, string, textwrap
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Hashable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import accumulate, chain, combinations, combinations_with_replacement, compress
from itertools import count, cycle, dropwhile, filterfalse, groupby, islice, pairwise
from itertools import permutations, product, repeat, starmap, takewhile, tee, zip_longest
from numbers import Number
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import cast
import posixpath

Point = namedtuple("Point", "x y", defaults=[0])

@dataclass(frozen=True)
class Card:
    rank: int
    marks: tuple = field(default_factory=tuple)

@functools.total_ordering
class Size:
    def __init__(self, n): self.n = n
    def __eq__(self, other): return self.n == other.n
    def __lt__(self, other): return self.n < other.n
    def __hash__(self): return hash(self.n)

class Letters(Sequence):
    def __len__(self): return 3
    def __getitem__(self, index): return "abc"[index]
    @functools.cached_property
    def first(self): return self[0]

def after(made, method, *arguments):
    getattr(made, method)(*arguments)
    return made

def f(value):
    return value
"""

EXPRESSIONS = """
[list(islice("abcdefg", *bounds)) for bounds in [(2,), (1, None), (1, 6, 2), (5, 2), (None,)]]
list(zip(count(5, 2), cycle("ab"), repeat(0, 3)))
list(accumulate([1, 2, 3])), list(accumulate([2, 3], operator.mul, initial=5))
list(chain.from_iterable(["ab", [1]])), list(compress("abc", [1, 0, 1])), list(pairwise("abc"))
[list(pick(bool, [1, 0, 2])) for pick in (takewhile, dropwhile, filterfalse)]
list(zip_longest("ab", "c", fillvalue=0)), list(starmap(pow, [(2, 3)])), list(product("ab", [1, 2]))
[list(pick("abc", 2)) for pick in (permutations, combinations, combinations_with_replacement)]
[(k, list(g)) for k, g in groupby("aAbba", str.lower)], [k for k, _ in groupby([1, 1, 2])]
[list(each) for each in tee(iter("ab"))], list(iter([3, 2, 1].pop, 3))
heapq.nsmallest(2, [5, 1, 4, 2]), list(heapq.merge([1, 4], [2, 3])), bisect.bisect([1, 3, 5], 3)
functools.reduce(max, [1, 3, 2], 0), functools.partial(int, base=2)("101")
functools.reduce(max, [])
operator.attrgetter("x", "y")(Point(1)), operator.itemgetter(1)("ab"), operator.index(True)
Point(1)._asdict(), Point._make("ab"), repr(Point(1, 2)), sorted([Point(2), Point(1)])
after(deque("abc", 3), "extendleft", "xy"), after(deque("abc"), "rotate", -1), deque() == []
after(OrderedDict(a=1, b=2), "move_to_end", "b", False), OrderedDict(a=1, b=2) == {"b": 2, "a": 1}
Counter("abb") - Counter("b"), Counter("abb")["z"], sorted(Counter(a=2).elements())
defaultdict(int, a=1)["b"], ChainMap({"a": 1}, {"b": 2})["b"], dict(ChainMap({"a": 1}), c=3)
Card(1) == Card(1), Card(1) in [Card(2)], repr(Card(3)), (Card(1), 1) == (Card(1), 2)
Size(1) >= Size(2), Size(1) <= Size(1), max([Size(1), Size(3)]).n, (Size(1), 2) < (Size(1), 3)
Letters().index("c"), "b" in Letters(), list(reversed(Letters())), Letters().first
isinstance(Letters(), Sized), isinstance([], Hashable), isinstance(1.5, Number | Mapping)
isinstance(True, (str, (int, bytes))), isinstance(None, int | None), issubclass(Point, Sequence)
slice(None, -9, -1).indices(4), slice(1, 9).indices(4), frozenset("a") <= frozenset("ab")
copy.copy(Size(2)).n, copy.deepcopy({"a": [(1, [2])]}), math.isinf(-1e999), math.isfinite(2)
textwrap.dedent("  a\\n   b"), string.capwords("ab cd"), re.escape("a.b c")
"%s|%5r|%d%%" % (Card(1), "a", 2), "{c.rank:>3}{0}".format([Card(2)], c=Card(1))
posixpath.join("a", "b/", "c.txt"), posixpath.basename("/a/b"), posixpath.splitext("a/b.c")
cast(Sequence[str], ["a"]), "n" in Size.__dict__, "__eq__" in Size.__dict__
sum([Decimal("1.50"), Decimal(2)]) * Decimal("-0.1"), 3 - Decimal("0.25"), not Decimal("0.0")
Decimal("1.0") == 1, Decimal("1.1") in [Decimal("1.10")], max(Decimal("2.5"), Decimal(3))
timedelta(hours=-1) * 3, timedelta(weeks=1) > timedelta(6), date(2000, 1, 2) != date(2000, 1, 2)
hasattr(Size(1), "m"), getattr(len, "m", 0), callable(Size), callable(Size(1)), Size.__name__
""".strip().splitlines()


@pytest.fixture(scope="module")
def simulator():
    return Simulator(SET_UP, Oracle())


def outcomes(simulator, expression):
    names = {"__name__": "imported"}
    exec(SET_UP, names)
    try:
        expected = repr(eval(expression, names))
    except Exception as error:
        expected = type(error).__name__
    simulation = simulator.simulate(f"f(({expression}))")
    return simulation.value or simulation.exception or simulation.reason, expected


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_it_gives_what_python_gives(simulator, expression):
    predicted, expected = outcomes(simulator, expression)
    assert predicted == expected


def test_dates_are_worked_out_as_python_does(simulator):
    chance = random.Random(0)

    def some(kind):
        time = "" if kind == "date" else f", {chance.randrange(24)}, {chance.randrange(60)}, 7"
        year = chance.choice([1899, 1900, 1901]) if chance.random() < 0.2 else 1904
        return f"{kind}({year}, {chance.randint(1, 12)}, {chance.randint(1, 28)}{time})"

    for kind in ("date", "datetime") * 10:
        span = f"timedelta({chance.randint(-400, 400)}, hours={chance.randint(-30, 30)})"
        a, b = some(kind), some(kind)
        predicted, expected = outcomes(
            simulator, f"{a} + {span}, {a} - {span}, {a} - {b}, {a} < {b}"
        )
        assert predicted == expected


def random_pattern(chance, depth=0):
    atoms = ["a", "b", "B", " ", ".", r"\d", r"\W", r"\s", "[a-c]", "[^a1]", r"[\dB]"]
    parts = []
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.15:
            parts.append(chance.choice(["^", "$", r"\b", r"\B", "(?=a)", "(?!b)", "(?<=a)"]))
            continue
        atom = chance.choice(atoms)
        if depth < 2 and chance.random() < 0.3:
            options = [random_pattern(chance, depth + 1) for _ in range(chance.randint(1, 2))]
            atom = f"({chance.choice(['', '?:'])}{'|'.join(options)})"
        parts.append(atom + chance.choice(["", "", "", "*", "+", "?", "*?", "+?", "{1,2}"]))
    return "".join(parts)


def test_random_patterns_match_as_they_do_in_python():
    chance, simulator = random.Random(0), Simulator("import re\ndef f(x): return x", Oracle())
    for _ in range(300):
        pattern, flags = random_pattern(chance), chance.choice([0, 0, re.I.value, re.M.value])
        text = "".join(chance.choices("aabB1 \n", k=chance.randint(1, 7)))
        call = chance.choice(["findall(", "split(", r"sub('<\\g<0>>', ", "match(", "fullmatch("])
        expression = f"re.compile({pattern!r}, {flags}).{call}{text!r})"
        assert simulator.simulate(f"f({expression})").value == repr(eval(expression)), expression


class Mute:
    identity = "mute"

    def answer(self, operations):
        return [NoAnswer("mute") for _ in operations]


@pytest.mark.parametrize(
    "expression",
    ["re.match('a', 'a')", "heapq.nsmallest(1, [2, 1])", "functools.reduce(operator.add, [1, 2])"],
)
def test_the_model_still_does_the_computing(expression):
    simulation = Simulator(SET_UP, Mute()).simulate(f"f({expression})")
    assert (simulation.value, simulation.exception) == (None, None)


def test_letters_for_objects_never_yield_an_error_about_types():
    class Objecting(Oracle):
        def answer_one(self, operation):
            return Answer(1.0, exception="TypeError")

    simulation = Simulator(SET_UP, Objecting()).simulate("f([f] + [f])")
    assert (simulation.exception, "does not know the types" in simulation.reason) == (None, True)
