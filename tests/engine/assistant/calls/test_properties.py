import pytest

from scrubjay.assistant.calls.messages import ExampleCall
from scrubjay.assistant.calls.properties import Properties


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ("sorted(xs)", ""),
        ("sorted(set(xs))", ""),
        ("sorted(xs)[1:]", "though every result in the tests has every item of its argument."),
        ("xs", "though every result in the tests rises."),
        ("xs.sort()", "returns `None`, which no test wants."),
        ("xs[9]", "raises IndexError."),
    ],
)
def test_a_further_call_is_held_to_what_the_tests_results_have_in_common(caller, body, doubt):
    lists = ([3, 1, 2], [9, 4, 6, 5], [2, 8, 7], [])
    properties = Properties([ExampleCall("f", repr([xs]), repr(sorted(xs))) for xs in lists])
    further = ExampleCall("f", "[[5, 0, 5]]")
    (seen,) = caller.observe(f"def f(xs):\n    return {body}", [further])
    said = properties.doubt(further, seen)
    assert said.endswith(doubt) and bool(said) == bool(doubt)
