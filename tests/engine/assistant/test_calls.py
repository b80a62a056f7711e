import ast
import random
import textwrap

import pytest

from scrubjay.assistant.calls.caller import Caller
from scrubjay.assistant.calls.definitions import Definitions, asserted_examples
from scrubjay.assistant.calls.differences import find_counterexample
from scrubjay.assistant.calls.imitation import Imitator
from scrubjay.assistant.calls.inputs import Inputs, size_of
from scrubjay.assistant.calls.messages import ExampleCall
from scrubjay.assistant.calls.specification import RightVersion
from scrubjay.assistant.edits.minimising import hunks_between, minimised, with_hunks

BELOW = """
def below(limit, marks):
    count = 0
    for mark in marks:
        if mark >= limit:
            break
        count += 1
    return count
"""
WORDS = """
def count_words(text):
    counts = {}
    for word in text.lower().split():
        if word not in counts:
            counts[word] = 0
        counts[word] += 1
    return counts
"""
CHEAPEST = "def cheapest(items):\n    return min(items, key=lambda item: item[1])[0]\n"


@pytest.fixture(scope="module")
def caller(tmp_path_factory):
    with Caller(tmp_path_factory.mktemp("calls")) as made:
        yield made


def specified(caller, solution, *calls):
    right = RightVersion(solution)
    name = list(right.functions)[-1]
    return right, right.specify(caller, name, {name: calls})


def repaired(caller, solution, call, program):
    right, specification = specified(caller, solution, call)
    ticks = iter(range(10**6))  # A clock that counts rounds, so that no machine is too slow.
    imitator = Imitator(caller, right, [specification], lambda: next(ticks))
    version = imitator.repair(textwrap.dedent(program), 60).version
    return version and version.text


@pytest.mark.parametrize(
    "known",
    [
        "[[3, 1], 'ab c']",
        "[[('a', 1), ('b', 2)], 2.5]",
        "[{'a': [1]}, {1, 2}]",
        "[[[1, 0], [0, 1]]]",
    ],
)
def test_inputs_keep_their_types_and_shrinking_ends(known):
    inputs = Inputs([known])
    made = inputs.made(40)
    assert len(made) > 20 and made == Inputs([known]).made(40)
    call = made[-1]
    while smaller := inputs.smaller(call):
        assert size_of(smaller[-1]) < size_of(call)
        call = smaller[0]
    for text in (*made, call):
        assert [*map(type, ast.literal_eval(text))] == [*map(type, ast.literal_eval(known))]


@pytest.mark.parametrize(
    ("solution", "call", "assumptions"),
    [
        (BELOW, "[5, [1, 4, 9]]", ["`marks` is sorted"]),
        (BELOW, "[5, [4, 1, 9]]", []),
        ("def total(xs):\n    return sum(x for x in xs if x > xs[0] * 0)", "[[1, 2, 3]]", []),
        ("def twice(xs):\n    return xs + xs", "[[1, 2, 3]]", []),
        (CHEAPEST, "[[('tea', 3)]]", ["no two items of `items` are equal at index 1"]),
        (CHEAPEST, "[[('tea', 3), ('jam', 3)]]", []),
        (
            "def head(xs, n):\n    return xs[:n]",
            "[[3, 1], 1]",
            ["`n` is at most the length of `xs`"],
        ),
    ],
)
def test_inputs_keep_to_the_checks_only_where_it_matters(caller, solution, call, assumptions):
    assert specified(caller, solution, call)[1].assumptions == assumptions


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


def test_a_call_that_ends_the_process_is_the_one_blamed(caller):
    text = "import os\ndef f(n):\n    return n or os._exit(1)"
    seen = caller.observe(text, [ExampleCall("f", f"[{n}]", "1") for n in (1, 0, 1)])
    assert [one.right for one in seen] == [True, False]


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


def test_only_definitions_are_loaded_and_the_rest_comes_back():
    text = "LIMIT = 3\nn = int(input())\ndef f(n):\n    return n + LIMIT\nwhile True:\n    f(n)\n"
    definitions, names = Definitions(text), {}
    exec(definitions.text, names)
    assert names["f"](1) == 4
    moved = "import math\n" + definitions.text
    assert definitions.restored(moved) == "import math\n" + text


def test_asserts_become_examples():
    examples, complete = asserted_examples("XS = [1]\nassert f(XS, 2) == 3\nassert m.g() is None")
    assert ([e.call for e in examples], complete) == (["f([1], 2)", "g()"], True)
    assert not asserted_examples("assert f(1) == 1\nassert f(2) > 1")[1]


@pytest.mark.parametrize("seed", range(20))
def test_a_change_is_cut_down_to_the_lines_that_are_needed(seed):
    chance = random.Random(seed)
    old = [f"line {n}" for n in range(15)]
    new = [line if chance.random() < 0.5 else f"new {line}" for line in old]
    texts = {"a": "\n".join(old)}
    hunks = hunks_between("a", texts["a"], "\n".join(new))
    assert with_hunks(texts, hunks) == {"a": "\n".join(new)}
    needed = {chance.choice([line for line in new if line not in old])}
    least = minimised(texts, hunks, lambda changed: needed <= set(changed["a"].split("\n")))
    assert set(least["a"].split("\n")) - set(old) == needed
    assert len(set(old) - set(least["a"].split("\n"))) <= 1
