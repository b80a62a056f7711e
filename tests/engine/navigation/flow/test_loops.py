import pytest

from scrubjay.navigation.flow.loops import loop_at, same_line_in
from tests.helpers.navigation_samples import step_on


@pytest.mark.parametrize(
    ("loop", "iterations"),
    [
        ("for i in range(4):\n    n += 1", 4),
        ("for i in range(\n    4\n):\n    n += 1", 4),
        ("while n < 4:\n    n += 1", 4),
        ("while True:\n    n += 1\n    if n == 3:\n        break", 3),
        (
            "for i in range(5):\n    n += 1\n    if i % 2:\n        continue\n    [j for j in 'a']",
            5,
        ),
        ("for i in range(2):\n    n += 1\nelse:\n    pass", 2),
        ("for i in range(3): n += 1", 3),
        ("for i in range(9):\n    n += 1\n    1 / (2 - i)", 3),
    ],
)
def test_a_loop_is_divided_into_its_iterations(record_source, loop, iterations):
    recording = record_source(f"n = 0\n{loop}\ndone = 1\n")
    found = loop_at(recording, step_on(recording, 2))
    assert [recording.state(step).lookup("n") for step in found.starts] == list(range(iterations))
    assert loop_at(recording, step_on(recording, 1)) is None


def test_paging_through_nested_loops_keeps_the_line(record_source):
    recording = record_source("""
        for row in range(3):
            for column in range(row + 1):
                cell = row, column
    """)
    here = step_on(recording, 3, 3)
    inner, outer = loop_at(recording, here), loop_at(recording, here, line=1)
    assert (len(inner.starts), inner.iteration(here)) == (2, 1)
    assert (len(outer.starts), outer.iteration(here)) == (3, 1)
    assert same_line_in(recording, inner, 0, here) == step_on(recording, 3, 2)
    assert same_line_in(recording, outer, 2, here) == step_on(recording, 3, 4)
