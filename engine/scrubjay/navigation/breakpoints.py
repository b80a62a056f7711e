"""Breakpoints that are set after the run, and work in both directions."""

import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeAlias

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.conditions import ConditionScan
from scrubjay.navigation.evaluating.recorded_data import RecordedData
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.flow.lines import line_sites
from scrubjay.navigation.flow.verdicts import failing_step, verdicts
from scrubjay.navigation.scanning import (
    FORWARD,
    Direction,
    Mask,
    Steps,
    beyond,
    blocks,
    each_match,
    sites_where,
)
from scrubjay.navigation.variables.history import history, last_change
from scrubjay.navigation.variables.places import Place
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Site
from scrubjay.recording.values import Opaque, Ref

_ENDS_A_LOOP = {"StopIteration", "StopAsyncIteration", "GeneratorExit"}


@dataclass(frozen=True)
class LineBreakpoint:
    file: str
    line: int
    condition: str = ""

    def hits(self, recording: Recording, steps: range, monitor: Monitor) -> Iterator[int]:
        sites = line_sites(recording, self.file, self.line)
        condition = Expression(self.condition) if self.condition.strip() else None
        for index in each_match(recording, lambda c: sites[c.site], *_span(steps), monitor):
            if _may_hold(condition, recording, index):
                yield index


@dataclass(frozen=True)
class FunctionBreakpoint:
    """Stops at the first line of each call."""

    name: str
    """Any end of the function's full name: `parse`, `Lexer.parse` or `sql.Lexer.parse`."""
    condition: str = ""

    def sites(self, recording: Recording) -> Mask:
        def is_call(site: Site) -> bool:
            full_name = f".{site.code.module}.{site.code.qualified_name}".replace(".<locals>", "")
            return site.event == "call" and not site.detail and full_name.endswith(f".{self.name}")

        return sites_where(recording, is_call)

    def hits(self, recording: Recording, steps: range, monitor: Monitor) -> Iterator[int]:
        sites, (start, stop, direction) = self.sites(recording), _span(steps)
        condition = Expression(self.condition) if self.condition.strip() else None
        # A call's first line is the next step, unless another thread got in between.
        for call in each_match(
            recording, lambda c: sites[c.site], max(0, start - 1), stop, direction, monitor
        ):
            follows = (
                call + 1 < len(recording)
                and recording.step(call + 1).frame == recording.step(call).frame
            )
            if (index := call + follows) in steps and _may_hold(condition, recording, index):
                yield index


@dataclass(frozen=True)
class FailureBreakpoint:
    """Stops at the exception that ended the program, and at each that failed a test."""

    def hits(self, recording: Recording, steps: range, monitor: Monitor) -> Iterator[int]:
        failures = {test.step for test in verdicts(recording) if test.failed}
        found = [
            step
            for step in {*failures, failing_step(recording)}
            if step is not None and step in steps
        ]
        return iter(sorted(found, reverse=steps.step < 0))


@dataclass(frozen=True)
class ExceptionBreakpoint:
    type_name: str = ""
    """With its subclasses. By default, every exception but those that merely end a loop."""

    def hits(self, recording: Recording, steps: range, monitor: Monitor) -> Iterator[int]:
        sites = sites_where(recording, lambda site: site.event == "exception")
        wanted = self.type_name.strip().rpartition(".")[2]
        for index in each_match(recording, lambda c: sites[c.site], *_span(steps), monitor):
            names = _exception_classes(recording.state(index))
            if wanted in names if wanted else names.isdisjoint(_ENDS_A_LOOP):
                yield index


@dataclass(frozen=True)
class ConditionBreakpoint:
    """Stops where the condition turns true, and where it can no longer be tested."""

    condition: str

    def hits(self, recording: Recording, steps: range, monitor: Monitor) -> Iterator[int]:
        start, stop, direction = _span(steps)
        scan = ConditionScan(recording, Expression(self.condition))
        turns = (index for index, _ in scan.turns(start, stop, monitor))
        return turns if direction == FORWARD else reversed(list(turns))


@dataclass(frozen=True)
class ValueBreakpoint:
    """Stops at the first step that shows a new value."""

    place: Place

    def hits(self, recording: Recording, steps: range, monitor: Monitor) -> Iterator[int]:
        start, stop, direction = _span(steps)
        if direction == FORWARD:
            changes = history(recording, self.place, start, stop, monitor=monitor)
            yield from (change.step for change in changes if change.seen)
            return
        while change := last_change(recording, self.place, stop - 1, monitor=monitor):
            if change.step < start:
                return
            yield (stop := change.step)


Breakpoint: TypeAlias = (
    LineBreakpoint
    | FunctionBreakpoint
    | FailureBreakpoint
    | ExceptionBreakpoint
    | ConditionBreakpoint
    | ValueBreakpoint
)


def next_hit(
    recording: Recording,
    breakpoints: Iterable[Breakpoint],
    index: int,
    direction: Direction,
    *,
    until: int | None = None,
    monitor: Monitor = UNWATCHED,
) -> int | None:
    """The nearest step past `index`, and not past `until`, at which any of them stops."""
    start, stop = beyond(recording, index, direction)
    if until is not None:
        start, stop = (start, until + 1) if direction == FORWARD else (until, stop)
    breakpoints = list(breakpoints)
    # Block by block, so that a breakpoint that never hits cannot hold up one that is near.
    for low, high in blocks(start, stop, direction, monitor):
        steps = range(low, high)[::direction]
        firsts = [next(b.hits(recording, steps, monitor.silent()), None) for b in breakpoints]
        if found := [step for step in firsts if step is not None]:
            return min(found) if direction == FORWARD else max(found)
    return None


def why_untested(state: State, breakpoints: Iterable[Breakpoint]) -> str:
    """What to tell the user on stopping here, if a condition could not be tested. Else empty."""
    here = (state.step.file, state.step.line)
    for each in breakpoints:
        is_here = isinstance(each, LineBreakpoint) and (each.file, each.line) == here
        if isinstance(each, FunctionBreakpoint):
            step = range(state.step.index, state.step.index + 1)
            is_here = any(True for _ in each.hits(state.recording, step, UNWATCHED))
        condition = getattr(each, "condition", "").strip()
        applies = condition and (is_here or isinstance(each, ConditionBreakpoint))
        if applies and (doubt := Expression(condition).test(state).doubt):
            return f"{condition} could not be tested here. {doubt}"
    return ""


def why_never_tested(
    recording: Recording, breakpoint: Breakpoint, *, monitor: Monitor = UNWATCHED
) -> str:
    """What to tell the user if its condition is an error every time, as a misspelt name is.

    An error counts as false, so such a breakpoint would pass for one whose case never came up.
    """
    if not isinstance(breakpoint, LineBreakpoint | FunctionBreakpoint):
        return ""
    text, error = breakpoint.condition.strip(), None
    if not text:
        return ""
    condition, visits = Expression(text), replace(breakpoint, condition="")
    for index in visits.hits(recording, range(len(recording)), monitor):
        test = condition.test(recording.state(index))
        if test.error is None or test.doubt:
            return ""
        error = error or test.error
    return f"{text} is an error every time. The first: {error}" if error else ""


def all_hits(
    recording: Recording,
    breakpoints: Iterable[Breakpoint],
    limit: int = 100_000,
    *,
    monitor: Monitor = UNWATCHED,
) -> Steps:
    """The first `limit` steps at which any of them stops."""
    steps = range(len(recording))
    found = {hit for b in breakpoints for hit in islice(b.hits(recording, steps, monitor), limit)}
    return np.array(sorted(found)[:limit], np.int64)


def _may_hold(condition: Expression | None, recording: Recording, index: int) -> bool:
    """As in pdb, a condition that cannot be tested stops: passing by would call it false."""
    test = condition.test(recording.state(index)) if condition else None
    return test is None or test.holds or bool(test.doubt)


def _span(steps: range) -> tuple[int, int, Direction]:
    """A range that may run backward, as its start, its stop and a direction."""
    if steps.step > 0:
        return steps.start, steps.stop, 1
    return steps.stop + 1, steps.start + 1, -1


def _exception_classes(state: State) -> set[str]:
    if not isinstance(state.value, Ref):
        return {getattr(state.value, "type_name", "")}
    exception = state.object(state.value)
    names = {exception.type_name}
    for owner in RecordedData(state).lineage(exception):
        if owner.kind == "class":
            names.add(owner.label.rpartition(".")[2])
            names |= {b.name.rpartition(".")[2] for b in owner.items if isinstance(b, Opaque)}
    known = [getattr(builtins, name, None) for name in names]
    bases = {base.__name__ for cls in known if isinstance(cls, type) for base in cls.__mro__}
    return names | (bases or {"Exception", "BaseException"})
