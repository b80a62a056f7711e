import pytest

from scrubjay.assistant.calls.differences import find_counterexample
from tests.helpers.called_functions import BELOW, WORDS, specified


@pytest.mark.parametrize(
    ("solution", "calls", "program", "said"),
    [
        (BELOW, ["[5, [1, 9]]"], BELOW.replace(">=", ">"), "`below(0, [0])` returns `1`, and"),
        (BELOW, ["[5, [1, 9]]"], "def below(n, xs):\n    return sum(x < n for x in xs)", "None"),
        (BELOW, ["[5, [1, 9]]"], "def below(n, xs):\n    while True: xs += xs + [1]", "never ends"),
        (WORDS, [], WORDS.replace(".lower()", ""), "should return"),
        ("def f(xs):\n    xs.sort()", ["[[2, 1]]"], "def f(xs):\n    xs = sorted(xs)", "leave"),
        (
            "def f(n):\n    print(n * 2)",
            ["[3]"],
            "def f(n):\n    print(n + 2)",
            "should print `'0'`",
        ),
        (
            "def f(x):\n    return [x]",
            ["[3]"],
            "def f(x, a=[]):\n    a += [x]\n    return a",
            "After",
        ),
        ("def f(x):\n    return x * 0.3", ["[3]"], "def f(x):\n    return x * 0.1 * 3", "None"),
        (
            "def f(n):\n    if n > 90:\n        raise ValueError\n    return n",
            ["[3]"],
            "def f(n):\n    return n",
            "`f(91)` returns `91`, and should raise `ValueError`.",
        ),
    ],
)
def test_the_smallest_difference_is_found(caller, solution, calls, program, said):
    right, specification = specified(caller, solution, *calls)
    assert said in str(find_counterexample(caller, program, right, specification))
