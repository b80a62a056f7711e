import ast

import pytest

from scrubjay.assistant.calls.inputs import Inputs, size_of
from tests.helpers.called_functions import BELOW, specified

CHEAPEST = "def cheapest(items):\n    return min(items, key=lambda item: item[1])[0]\n"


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
