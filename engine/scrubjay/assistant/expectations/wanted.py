"""A value that is known to be wrong, and finding the same moment in an imagined run."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from scrubjay.assistant.expectations.episodes import WRONG_VALUE, RunFailure
from scrubjay.errors import ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay.navigation.scanning import FORWARD, all_matches, nearest, sites_where
from scrubjay.navigation.variables.origins import Origin, origin, returned_origin
from scrubjay.navigation.variables.places import find_place
from scrubjay.prediction.asking.stand_ins import is_plain
from scrubjay.prediction.literals import read_literal
from scrubjay.prediction.walker.language.expressions import evaluate
from scrubjay.prediction.walker.machine import Event, finish
from scrubjay.prediction.walker.world import World
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step
from scrubjay.source.parsing import parse_expression

Accepts = Callable[[World, Event], bool]


@dataclass(frozen=True)
class Wanted:
    """What the user says that a value should have been."""

    step: int
    expression: str
    """Such as `total` or `rows[0].name`. Empty for what the step's call returns."""
    literal: str


@dataclass(frozen=True)
class WrongValue:
    recording: Recording
    step: Step
    """A line or a return."""
    accepts: Accepts
    sentence: str
    expression: str = ""
    since: int = 0
    """The call's first step, where a right version says what that call should give."""
    other_calls: tuple["WrongValue", ...] = ()
    """What it says of other calls, whether or not they went wrong."""

    @property
    def failure(self) -> RunFailure:
        return RunFailure(self.step.index, WRONG_VALUE, self.sentence, self.since)

    def origins(self, monitor: Monitor) -> list[Origin]:
        recording, index = self.recording, self.step.index
        if self.expression:
            place = find_place(recording.state(index), self.expression)
            return list(filter(None, [origin(recording, place, index, monitor=monitor)]))
        is_result = self.step.event == "return" and self.step.detail != "unwind"
        return [returned_origin(recording, index, monitor=monitor)] if is_result else []

    def watch_from(self, start: int) -> Callable[[], "_Watcher"]:
        """An edit changes step numbers, so the moment is found by counting calls and visits."""
        recording, step = self.recording, self.step
        code, called = step.site.code, recording.state(step.index).frame.call_step
        calls = sites_where(recording, lambda site: site.event == "call" and site.code == code)
        visits = sites_where(recording, lambda site: site == step.site)
        call = all_matches(
            recording, lambda c: calls[c.site] & (c.depth == step.depth), start + 1, called + 1
        )
        own = all_matches(
            recording, lambda c: visits[c.site] & (c.frame == step.frame), called, len(recording)
        ).tolist()
        is_last_lap = len(own) > 1 and own[-1] == step.index
        visit = None if is_last_lap else sum(start < each <= step.index for each in own)
        return lambda: _Watcher(self, len(call), visit)


class _Watcher:
    def __init__(self, wrong: WrongValue, calls: int, visits: int | None) -> None:
        """With `visits` None it is the last that counts, however many there are."""
        self._wrong, self._calls, self._visits = wrong, calls, visits
        self._latest = False

    def __call__(self, world: World, event: Event, line: int) -> bool | None:
        step = self._wrong.step
        if event.depth != step.depth or event.frame.routine.name != step.function:
            return None
        self._calls -= event.kind == "call"
        if self._calls:
            return None
        if event.kind == "return":
            is_wanted = step.event != "line" or not self._wrong.expression
            return self._wrong.accepts(world, event) if is_wanted else self._latest
        if event.kind != "line" or not self._wrong.expression or step.event != "line":
            return None
        if line == step.line and self._visits is None:
            self._latest = self._wrong.accepts(world, event)
        elif line == step.line and self._visits is not None:
            self._visits -= 1
            return None if self._visits else self._wrong.accepts(world, event)
        return None


def call_end(recording: Recording, step: Step) -> Step | None:
    """The step at which this step's call returns, or is left by an exception."""
    ends = sites_where(recording, lambda site: site.event == "return")
    own = nearest(
        recording, lambda c: ends[c.site] & (c.frame == step.frame), step.index - 1, FORWARD
    )
    return None if own is None else recording.step(own)


def wrong_value(recording: Recording, wanted: Wanted) -> WrongValue:
    """Raises `ScrubjayError` if there is no such value, or if it is as wanted already."""
    step, expression = recording.step(wanted.step), wanted.expression.strip()
    literal = read_literal(wanted.literal)
    if not expression:
        if (end := call_end(recording, step)) is None:
            raise ScrubjayError("That call never returned, so it has no result to correct.")
        step, state = end, recording.state(end.index)
        actual, subject = state.value_text(), f"{step.function}() should have returned"
    elif step.event in ("call", "exception"):
        raise ScrubjayError("Point at a value at a line or a return, not at a call or exception.")
    else:
        state = recording.state(step.index)
        if not (place := find_place(state, expression)).route(state):
            raise ScrubjayError(f"There is no {expression} at step {step.index}.")
        actual, subject = place.text_at(state), f"{expression} should have been"
    if actual == repr(literal):
        raise ScrubjayError(f"That is the value that it has at step {step.index}. Give another.")

    def accepts(world: World, event: Event) -> bool:
        value = event.value
        if expression:
            twin = replace(event.frame)
            value = finish(twin, evaluate(twin, parse_expression(expression)))
        elif event.unwinding:
            return False
        if isinstance(value, float) and isinstance(literal, int | float):
            return math.isclose(value, literal, rel_tol=1e-6)
        return is_plain(value) and bool(value == literal)

    sentence = f"At step {step.index:,}, {subject} {literal!r}."
    return WrongValue(recording, step, accepts, sentence, expression)
