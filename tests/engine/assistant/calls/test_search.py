import textwrap

import pytest

from scrubjay.assistant.calls.imitation import Imitator
from tests.helpers.called_functions import BELOW, WORDS, specified


def repaired(caller, solution, call, program):
    right, specification = specified(caller, solution, call)
    ticks = iter(range(10**6))  # A clock that counts rounds, so that no machine is too slow.
    imitator = Imitator(caller, right, [specification], lambda: next(ticks))
    version = imitator.repair(textwrap.dedent(program), 150).version
    return version and version.text


def test_statements_are_borrowed_in_the_programs_own_names(caller):
    program = """
    def count_words(sentence):
        seen = {}  # By word.
        for w in sentence.split():
            seen[w] += 1
        print(seen)
    """
    lines = repaired(caller, WORDS, "['The cat the']", program).split("\n")
    assert lines[2] == "    seen = {}  # By word."
    assert "    for w in sentence.lower().split():" in lines and "    return seen" in lines
    assert not any(name in line for line in lines[2:] for name in ("counts", "text", "word "))


def test_the_solution_is_never_pasted_over_another_approach(caller):
    program = (
        "def count_words(text):\n    size = len(text)\n    half = size // 2\n    return half\n"
    )
    assert repaired(caller, WORDS, "['The cat the']", program) is None


LOWEST = "def lowest(values, n):\n    return sorted(values)[:n]\n"
SHARED = """
def uses(room, bookings):
    return len([b for b in bookings if b[1] == room])
def is_shared(room, bookings):
    others = uses(room, bookings) - 1
    return others > 0
"""


@pytest.mark.parametrize(
    ("solution", "call", "program", "wanted"),
    [
        (
            LOWEST,
            "[[4, 1, 7], 2]",
            """
            def lowest(xs, k):
                for i in range(len(xs - 1)):
                    if xs[i] > xs[i + 1]:
                        xs[i], xs[i + 1] = xs[i + 1], xs[i]
                return xs
            """,
            [
                "    for _ in range(len(xs)):",
                "        for i in range(len(xs) - 1):",
                "    return xs[:k]",
            ],
        ),
        (
            BELOW,
            "[5, [1, 4, 9]]",
            """
            def below(x, xs):
                for i in range(1, len(xs)):
                    if xs[i - 1] < x <= xs[i]:
                        return i
                return len(xs)
            """,
            ["    if not xs or x <= xs[0]:", "        return 0"],
        ),
        (
            SHARED,
            "['A', [('Mon', 'A'), ('Tue', 'A'), ('Tue', 'B')]]",
            "def is_shared(r, rows):\n    return count(r, rows) > 1\n",
            ["def count(room, bookings):", "    return count(r, rows) > 1"],
        ),
    ],
)
def test_a_program_with_an_approach_of_its_own_keeps_it(caller, solution, call, program, wanted):
    assert set(wanted) <= set(repaired(caller, solution, call, program).split("\n"))
