"""Every change of a variable: new bindings, changes in place, and changes deep inside it."""

import heapq
import math
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.changes import (
    Contents,
    Subject,
    first_candidate,
    last_candidate,
    same_value,
)
from scrubjay.navigation.moves import cause_of
from scrubjay.navigation.places import Field, Place
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.values import Ref, Value

# What a function, a class or a module holds is no part of a list that merely refers to it.
_NOT_DATA = ("function", "method", "class", "module")


@dataclass(frozen=True)
class Change:
    step: int
    """The first step that shows it."""
    cause: int
    """The step whose line made it. For an argument, the call."""
    file: str
    line: int
    text: str
    number: float | None
    """The new value, if it can be plotted."""
    bound: bool
    """False if it was deleted."""
    in_place: bool
    """The place still holds the same object."""


def history(
    recording: Recording,
    place: Place,
    start: int = 0,
    stop: int | None = None,
    *,
    monitor: Monitor = UNWATCHED,
) -> Iterator[Change]:
    """The changes first shown by steps in `range(start, stop)`, oldest first."""
    stop = len(recording) if stop is None else min(stop, len(recording))
    watcher = _Watcher(recording, place, start - 1, monitor.silent())
    while (index := watcher.next_candidate(stop)) is not None:
        monitor.report(index - start, stop - start)
        state = recording.state(index)
        before = watcher.held
        if watcher.advance(state):
            yield _change(recording, place, state, before, watcher.held)


def next_change(
    recording: Recording, place: Place, index: int, *, monitor: Monitor = UNWATCHED
) -> Change | None:
    """The first change that a step after `index` shows."""
    return next(history(recording, place, index + 1, monitor=monitor), None)


def last_change(
    recording: Recording, place: Place, index: int, *, monitor: Monitor = UNWATCHED
) -> Change | None:
    """The latest change that `index` or an earlier step shows."""
    while index >= 0:
        monitor.check()
        state = recording.state(index)
        route = place.route(state)
        held = _held(place, route)
        parts = _reachable(state, held, monitor)
        steps = range(index + 1)
        for number in parts:
            latest = last_candidate(recording, [(number, None)], steps, monitor)
            steps = steps[max(0, latest - steps.start) :]
        latest = last_candidate(recording, _route_subjects(place, route), steps, monitor)
        index = max(latest, steps.start if parts else -1)
        if index < 0:
            break
        state = recording.state(index)
        held = _held(place, place.route(state))
        before = _held(place, place.route(recording.state(index - 1))) if index else ()
        if not _same(before, held) or _changed_within(recording, index, parts):
            return _change(recording, place, state, before, held)
        index -= 1
    return None


def _changed_within(recording: Recording, index: int, parts: Iterable[int]) -> bool:
    changed = set(recording.changed_at(index)).intersection(parts)
    before, after = recording.state(max(index - 1, 0)), recording.state(index)
    return any(not Contents(before, n).same_as(Contents(after, n)) for n in changed)


# What a place holds: one value, or none. None itself is a value.
_Held = tuple[Value, ...]


def _held(place: Place, route: list[Value]) -> _Held:
    return tuple(route[len(place.path) :])


def _same(first: _Held, second: _Held) -> bool:
    return len(first) == len(second) and all(map(same_value, first, second))


def _route_subjects(place: Place, route: list[Value]) -> list[Subject]:
    subjects: list[Subject] = [] if place.owner else [(place.scope, place.name)]
    if place.keeper:
        subjects.append((place.keeper.number, None))
    for owner, part in zip(route, place.path, strict=False):
        if isinstance(owner, Ref):
            subjects.append((owner.number, part.name if isinstance(part, Field) else None))
    return subjects


def _reachable(
    state: State, roots: Iterable[Value], monitor: Monitor, known: Container[int] = ()
) -> dict[int, Contents]:
    """The objects that make up `roots`, but for those in or behind `known`."""
    found: dict[int, Contents] = {}
    pending = [root.number for root in roots if isinstance(root, Ref)]
    outermost = set() if known else set(pending)
    while pending:
        number = pending.pop()
        if number not in found and number not in known:
            monitor.check()
            if state.object(Ref(number)).kind not in _NOT_DATA or number in outermost:
                found[number] = Contents(state, number)
                pending += found[number].links
    return found


class _Watcher:
    """Follows a place forward, reading only the steps at which something in it changed."""

    def __init__(self, recording: Recording, place: Place, index: int, monitor: Monitor) -> None:
        self._recording = recording
        self._place = place
        self._monitor = monitor
        self._index = index
        self._route: list[Value] = []
        self._parts: dict[int, Contents] = {}
        self._due: list[tuple[int, int]] = []
        self.held: _Held = ()
        if 0 <= index < len(recording):
            self.advance(recording.state(index))

    def next_candidate(self, stop: int) -> int | None:
        due = min([stop, *(step for step, _ in self._due[:1])])
        sooner = self._first(_route_subjects(self._place, self._route), self._index + 1, due)
        return due if sooner is None and due < stop else sooner

    def _first(self, subjects: list[Subject], start: int, stop: int) -> int | None:
        return first_candidate(self._recording, subjects, range(start, stop), self._monitor)

    def advance(self, state: State) -> bool:
        """Move to a later state, and say whether the place changed."""
        self._index = state.step.index
        self._route = self._place.route(state)
        held = _held(self._place, self._route)
        if _same(held, self.held):
            return self._update_parts(state)
        self.held = held
        self._parts, self._due = {}, []
        self._watch(_reachable(state, held, self._monitor))
        # A variable that goes with its frame has not changed.
        binding: list[Subject] = [(self._place.scope, self._place.name)]
        return bool(self._route) or self._first(binding, self._index, self._index + 1) is not None

    def _watch(self, objects: dict[int, Contents]) -> None:
        for number, item in objects.items():
            self._parts[number] = item
            step = self._first([(number, None)], self._index + 1, len(self._recording))
            if step is not None:
                heapq.heappush(self._due, (step, number))

    def _update_parts(self, state: State) -> bool:
        due: set[int] = set()
        while self._due and self._due[0][0] <= self._index:
            due.add(heapq.heappop(self._due)[1])
        changed = let_go = False
        for number in due & self._parts.keys():
            before, now = self._parts[number], Contents(state, number)
            self._watch({number: now})
            changed |= not before.same_as(now)
            let_go |= not before.links <= now.links
            added = map(Ref, now.links - before.links)
            self._watch(_reachable(state, added, self._monitor, self._parts))
        if let_go:
            self._forget_unreachable()
        return changed

    def _forget_unreachable(self) -> None:
        kept: set[int] = set()
        frontier = {value.number for value in self.held if isinstance(value, Ref)}
        while frontier:
            kept |= frontier
            parts = (self._parts[number] for number in frontier & self._parts.keys())
            frontier = set().union(*(part.links for part in parts)) - kept
        for number in self._parts.keys() - kept:
            del self._parts[number]


def _change(recording: Recording, place: Place, state: State, before: _Held, held: _Held) -> Change:
    step = state.step
    is_argument = step.event == "call" and place.scope == state.frame.scope and not before
    cause = None if is_argument else cause_of(recording, step.index)
    maker = step if cause is None else recording.step(cause)
    text = state.text(held[0]) if held else ""
    number = _plottable(held[0]) if held else None
    return Change(
        step.index,
        maker.index,
        maker.file,
        maker.line,
        text,
        number,
        bool(held),
        _same(before, held),
    )


def _plottable(value: Value) -> float | None:
    if isinstance(value, int | float) and abs(value) < 1e300 and not math.isnan(value):
        return float(value)
    return None
