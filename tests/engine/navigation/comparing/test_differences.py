import pytest

from scrubjay.navigation.comparing.differences import first_difference, matching_step
from scrubjay.source.line_map import line_map
from tests.helpers.navigation_samples import step_on

PROGRAM = """\
def average(marks):
    total = 0
    for mark in marks:
        total += mark
    return total / len(marks)
thing = object()
print("Average:", average([1, 2, 6]))
"""


def test_a_run_does_not_differ_from_itself(sample):
    assert first_difference(sample, sample) is None
    steps = [step.index for step in sample.steps()]
    assert [matching_step(sample, sample, index) for index in steps[::9]] == steps[::9]


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("    total = 0\n", "    # Start.\n\n    unused = 1\n    total = 0\n", None, ""),
        ("total += mark", "total = total + mark", None, ""),
        ("total += mark", "total += mark % 5", "value", "After line 4, total is 4, not 9."),
        ("/ len", "// len", "value", "average returns 3, not 3.0."),
        ("in marks:", "in marks[:2]:", "path", "goes to line 5 where the old one goes to line 4"),
        ("/ len(marks)", "/ 0", "path", "raises ZeroDivisionError"),
        (
            "Average:",
            "Mean:",
            "output",
            "prints 'Mean: 3.0' where the old one prints 'Average: 3.0'",
        ),
        ("object()\n", "object()\nprint(1)\n", "output", "prints '1'"),
        ("thing =", "thing ==== ", "path", "The new run ends"),
    ],
)
def test_the_first_difference_after_an_edit(record_source, old, new, kind, words):
    difference = first_difference(record_source(PROGRAM), record_source(PROGRAM.replace(old, new)))
    assert (difference and difference.kind) == kind
    assert kind is None or words in difference.text


def test_a_change_deep_in_a_long_run_and_a_long_list_is_found(record_source):
    text = (
        "xs = [0] * 3000\nfor i in range(5000):\n    if i % 500 == 0:\n        xs[-1] = i == {}\n"
    )
    old, new = record_source(text.format(-5)), record_source(text.format(4500))
    difference = first_difference(old, new)
    assert difference.kind == "value"
    assert new.state(difference.new_step).lookup("i") == 4500


def test_the_place_is_kept_through_an_edit_even_after_the_paths_part(record_source):
    old = record_source(PROGRAM)
    here = step_on(old, 4, 2)
    shifted = record_source("import math\n" + PROGRAM.replace("+= mark", "+= mark * 2"))
    assert matching_step(old, shifted, here) == step_on(shifted, 5, 2)
    longer = record_source(PROGRAM.replace("6]", "6, 7, 8]"))
    assert matching_step(old, longer, step_on(old, 5)) == step_on(longer, 5)


def test_lines_are_followed_through_an_edit():
    old, new = "a = 1\nb = f(a)\nc = 3\nd = 4", "# Top\na = 1\nz = 0\nb = f(a, z)\nd = 4"
    assert line_map(old, new).items() >= {1: 2, 2: 4, 4: 5}.items()
    assert 3 not in line_map(old, new)
