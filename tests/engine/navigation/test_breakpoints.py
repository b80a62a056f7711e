import pytest

from scrubjay.navigation.breakpoints import (
    ConditionBreakpoint,
    ExceptionBreakpoint,
    LineBreakpoint,
    ValueBreakpoint,
    all_hits,
    next_hit,
    why_never_tested,
)
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from scrubjay.navigation.variables.places import find_place


def test_breakpoints_stop_at_the_same_steps_in_both_directions(sample):
    breakpoints = [
        LineBreakpoint(sample.main_file, 5),
        LineBreakpoint(sample.main_file, 7, "n > 0"),
        ExceptionBreakpoint(),
        ConditionBreakpoint("total % 2"),
        ValueBreakpoint(find_place(sample.state(0), "total")),
        ValueBreakpoint(find_place(sample.state(0), "b")),
    ]
    hits = all_hits(sample, breakpoints).tolist()
    for direction, index in ((FORWARD, -1), (BACKWARD, len(sample))):
        visited = []
        while (index := next_hit(sample, breakpoints, index, direction)) is not None:
            visited.append(index)
        assert visited == hits[::direction]


@pytest.mark.parametrize(
    ("text", "is_told"),
    [("m > 0", True), ("n > 99", False), ("1 / n > 9", False), ("", False)],
)
def test_a_condition_that_always_fails_is_told_from_a_false_one(record_source, text, is_told):
    recording = record_source("for n in range(3):\n    print(n)\n")
    breakpoint = LineBreakpoint(recording.main_file, 2, text)
    assert bool(why_never_tested(recording, breakpoint)) == is_told


@pytest.mark.parametrize("text", ["total % 2", "n == 1", "len(a) > 2", "len(shared) == 2"])
def test_a_condition_stops_where_looking_at_every_step_sees_it_turn(sample, text):
    condition, held, turns = Expression(text), {}, []
    module_names = {n for i in range(len(sample)) for n in sample.state(i).frame.globals}
    for step in sample.steps():
        own = set(step.site.code.variables)
        if condition.names <= own | module_names:
            key = step.frame if condition.names & own else "globals"
            holds = condition.holds_at(sample.state(step.index))
            turns += [step.index] * (holds and not held.get(key))
            held[key] = holds
    assert all_hits(sample, [ConditionBreakpoint(text)]).tolist() == turns


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("", [3, 5, 7]),
        ("LookupError", [3, 5]),
        ("Mine", [5]),
        ("ValueError", []),
        ("Exception", [3, 5, 7]),
    ],
)
def test_an_exception_breakpoint_takes_subclasses(record_source, name, lines):
    recording = record_source("""
        class Mine(KeyError): pass
        try:
            [][0]
        except IndexError:
            try: raise Mine
            except KeyError: pass
        1 / 0
    """)
    hits = all_hits(recording, [ExceptionBreakpoint(name)])
    assert [recording.step(index).line for index in hits] == lines
