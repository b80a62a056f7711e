"""Putting an expectation into words. It is always a guess, and says so."""

import ast
from collections.abc import Sequence

from scrubjay.assistant.expectations.parting import Parting
from scrubjay.assistant.expectations.search import Fit
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.moves import step_over
from scrubjay.navigation.scanning import FORWARD
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.recording.recording import Recording
from scrubjay.source.outline import outline

GUESS_NOTE = "This is a guess: the neural debugger imagined it, and nothing was run."
_LONGEST, _MOST_VARIABLES = 120, 3


def both_sides(recording: Recording, parting: Parting) -> tuple[str, str]:
    """What was expected and what happened, each telling only of what differs."""
    step = recording.step(parting.step)
    statement = outline(recording, step.file).statement_at(step.line)
    states = parting.expected, parting.actual
    goes_elsewhere = len({(s.event, s.event == "line" and s.line, s.function) for s in states}) > 1
    before = recorded_snapshot(recording.state(parting.step))
    unchanged = {_binding(before, part.name) for part in parting.parts}
    sides = []
    for state in states:
        names = [part.name for part in parting.parts if part.kind == "variable"]
        names = [] if state.event == "call" else names[:_MOST_VARIABLES]
        words = [_binding(state, name) for name in names]
        if goes_elsewhere:
            words = [each for each in words if each not in unchanged]
        if goes_elsewhere or not words or any(part.kind == "value" for part in parting.parts):
            is_in_frame = goes_elsewhere and state.function == step.function
            then = (is_in_frame and _branch(statement, state, states)) or _event(state)
            words.append("and " * bool(words) + then)
        sides.append(", ".join(words))
    return sides[0], sides[1]


def what_came_next(recording: Recording, index: int) -> str:
    """What a recorded line did, where there is no imagined one to set beside it."""
    if (after := step_over(recording, index, FORWARD)) is None:
        return "the recording ends"
    before, state = (recorded_snapshot(recording.state(each)) for each in (index, after))
    changed = [name for name, text in state.locals.items() if before.locals.get(name) != text]
    words = [_binding(state, name) for name in changed[:_MOST_VARIABLES]]
    return ", ".join([*words, "and " * bool(words) + _event(state)])


def _binding(state: Snapshot, name: str) -> str:
    text = state.locals.get(name)
    return f"{name} is not set" if text is None else f"{name} = {capped(text, _LONGEST)}"


def _branch(statement: ast.stmt | None, state: Snapshot, both: Sequence[Snapshot]) -> str:
    """Empty unless the two differ in whether they enter the statement's block."""
    if not isinstance(statement, ast.For | ast.While | ast.If):
        return ""
    block = range(statement.body[0].lineno, (statement.body[-1].end_lineno or 0) + 1)
    entering = [each for each in both if each.event == "line" and each.line in block]
    if len(entering) != 1 or state.event in ("exception", "call"):
        return ""
    if isinstance(statement, ast.If):
        return f"the condition is {'true' if state is entering[0] else 'false'}"
    return "the loop goes on" if state is entering[0] else "the loop ends"


def _event(state: Snapshot) -> str:
    if state.event == "line":
        return f"line {state.line} comes next"
    if state.event == "call":
        return f"{call_text(state.function, list(state.locals.items()))} is called"
    if state.value is None:
        return f"{state.function} passes the exception on"
    if state.event == "exception":
        return f"{capped(state.value, _LONGEST)} is raised"
    if state.function == "<module>":
        return "the program ends"
    return f"{state.function} returns {capped(state.value, _LONGEST)}"


def call_text(function: str, arguments: Sequence[tuple[str, str]]) -> str:
    texts = (capped(text, _LONGEST // 2) for name, text in arguments if name not in ("self", "cls"))
    return f"{function}({', '.join(texts)})"


def support(fit: Fit) -> str:
    checks, is_whole = fit.checks, fit.setting.is_whole
    passed, failed = checks.count("passed"), checks.count("failed")
    text = "Imagined so" if is_whole else "Imagined so from this run of the line on"
    if not fit.is_finished:
        text += ", the run gets past the failure, though what comes of it is not known"
    else:
        text += (
            ", the failure goes away" if fit.cures else ", the check still fails, though by less"
        )
    if passed + failed == 1:
        return f"{text}. The other check {'passes' if passed else 'fails'}."
    if failed:
        return f"{text}. Of {passed + failed} other checks, {passed or 'none'} would pass."
    return f"{text}. {f'{passed} other checks pass' if passed else 'No other check bears it out'}."
