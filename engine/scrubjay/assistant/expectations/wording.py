"""Putting an expectation into words. It is always a guess, and says so."""

import ast
import re
from collections.abc import Sequence

from scrubjay.assistant.expectations.episodes import Episode
from scrubjay.assistant.expectations.parting import Parting
from scrubjay.assistant.expectations.search import Fit
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.moves import step_over
from scrubjay.navigation.scanning import FORWARD
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.recording.recording import Recording
from scrubjay.recording.text import shared_start
from scrubjay.source.outline import outline

GUESS_NOTE = "This is a guess: the neural debugger imagined it, and nothing was run."
_LONGEST, _SHOWN_WHOLE, _MOST_VARIABLES = 120, 60, 3
_ITEM_BEGINS = re.compile(", ")


def both_sides(recording: Recording, parting: Parting) -> tuple[str, str]:
    """What was expected and what happened, each telling only of what differs."""
    step = recording.step(parting.step)
    statement = outline(recording, step.file).statement_at(step.line)
    states = parting.expected, parting.actual
    goes_elsewhere = len({(s.event, s.event == "line" and s.line, s.function) for s in states}) > 1
    before = recorded_snapshot(recording.state(parting.step))
    sides = []
    for state, other in (states, states[::-1]):
        names = [part.name for part in parting.parts if part.kind == "variable"]
        names = [] if state.event == "call" else names[:_MOST_VARIABLES]
        if goes_elsewhere:
            names = [name for name in names if state.locals.get(name) != before.locals.get(name)]
        words = [_binding(state, name, other) for name in names]
        if goes_elsewhere or not words or any(part.kind == "value" for part in parting.parts):
            is_in_frame = goes_elsewhere and state.function == step.function
            then = (is_in_frame and _branch(statement, state, states)) or _event(state, other)
            words.append("and " * bool(words) + then)
        sides.append(", ".join(words))
    return sides[0], sides[1]


def what_came_next(recording: Recording, index: int) -> str:
    """What a recorded line did, where there is no imagined one to set beside it."""
    if (after := step_over(recording, index, FORWARD)) is None:
        return "the recording ends"
    before, state = (recorded_snapshot(recording.state(each)) for each in (index, after))
    changed = [name for name, text in state.locals.items() if before.locals.get(name) != text]
    words = [_binding(state, name, before) for name in changed[:_MOST_VARIABLES]]
    return ", ".join([*words, "and " * bool(words) + _event(state, before)])


def _binding(state: Snapshot, name: str, other: Snapshot) -> str:
    if (text := state.locals.get(name)) is None:
        return f"{name} is not set"
    return f"{name} = {_beside(text, other.locals.get(name))}"


def _beside(text: str, other: str | None) -> str:
    """Of a long value, only the items or fields in which it differs from the other."""
    if other is None or other == text or max(len(text), len(other)) <= _SHOWN_WHOLE:
        return capped(text, _LONGEST)
    start = shared_start(text, other)
    stop = len(text) - shared_start(text[start:][::-1], other[start:][::-1])
    begins = [found.end() for found in _ITEM_BEGINS.finditer(text, 0, start)]
    first = max([start - _SHOWN_WHOLE // 2, 0, *begins[-1:]])
    ends = _ITEM_BEGINS.search(text, stop)
    last = min(ends.start() if ends else len(text), stop + _SHOWN_WHOLE // 2)
    return "…" * (first > 0) + capped(text[first:last], _LONGEST) + "…" * (last < len(text))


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


def _event(state: Snapshot, other: Snapshot) -> str:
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
    return f"{state.function} returns {_beside(state.value, other.value)}"


def call_text(function: str, arguments: Sequence[tuple[str, str]]) -> str:
    texts = (capped(text, _LONGEST // 2) for name, text in arguments if name not in ("self", "cls"))
    return f"{function}({', '.join(texts)})"


def support(fit: Fit, first: Episode) -> str:
    checks, is_whole = fit.checks, fit.setting.is_whole
    passed, failed = checks.count("passed"), checks.count("failed")
    text = "Imagined so" if is_whole else "Imagined so from this run of the line on"
    if (episode := fit.setting.episode) is not first:
        text += f" in {episode.name.rpartition('::')[2]}, which failed too"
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
