"""Every change of a variable: new bindings, changes in place, and changes deep inside it."""

import heapq
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.moves import cause_of
from scrubjay.navigation.variables.changes import (
    Contents,
    Subject,
    first_candidate,
    last_candidate,
    same_value,
)
from scrubjay.navigation.variables.places import Field, Place
from scrubjay.navigation.variables.staleness import stale_since
from scrubjay.recording.grid_text import change_text
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.text import STALE, marked
from scrubjay.recording.values import LibraryValue, Ref, Value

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
    stale: bool = False
    """The value is possibly stale, and `text` says so."""
    seen: bool = True
    """False where nothing was seen to change: from here on, the value is possibly stale."""
    since: int | None = None
    """If the recorder had not been looking: the change was made at this step or after it, and
    perhaps not by the line of `cause`."""
    unrecorded: bool = False
    """It is known to have been made by unrecorded code, at some moment from `since` on."""
    part: str = ""
    """For an array or a DataFrame, which of its cells changed."""
    before_cut: bool = False
    """The value is older than the steps that were kept, so what made it is not known."""

    @property
    def note(self) -> str:
        """What a history says beside the value."""
        if not self.seen:
            return "may have changed unseen from here on"
        if self.before_cut:
            return "set before the steps that were kept"
        when = f"between steps {self.since:,} and {self.step:,}" if self.since is not None else ""
        return ", ".join(filter(None, (self.part, when, "by unrecorded code" * self.unrecorded)))


def history(
    recording: Recording,
    place: Place,
    start: int = 0,
    stop: int | None = None,
    *,
    monitor: Monitor = UNWATCHED,
) -> Iterator[Change]:
    """The changes first shown by steps in `range(start, stop)`, oldest first.

    If the value is possibly stale when it is last there, a final one that is not `seen` says so.
    """
    stop = len(recording) if stop is None else min(stop, len(recording))
    watcher = _Watcher(recording, place, start - 1, monitor.silent())
    while (index := watcher.next_candidate(stop)) is not None:
        monitor.report(index - start, stop - start)
        state = recording.state(index)
        before, owners, parts = watcher.held, watcher.owners, watcher.parts
        if watcher.advance(state):
            altered = watcher.altered if _same(before, watcher.held) else ()
            change = _change(recording, place, state, before)
            yield _dated(recording, change, [*owners, *altered], monitor)
        elif before and not watcher.held:
            yield from _last_doubt(recording, place, [*owners, *parts], start, index - 1, monitor)
    if watcher.held:
        numbers = [*watcher.owners, *watcher.parts]
        yield from _last_doubt(recording, place, numbers, start, stop - 1, monitor)


def _last_doubt(
    recording: Recording, place: Place, numbers: list[int], start: int, last: int, monitor: Monitor
) -> Iterator[Change]:
    since = stale_since(recording, numbers, last, monitor)
    if since is not None:
        latest = last_change(recording, place, last, monitor=monitor)
        if latest is not None and since > latest.step and since >= start:
            state = recording.state(since)
            if held := _held(place, place.route(state)):
                doubt = _change(recording, place, state, held)
                yield replace(doubt, text=marked(doubt.text, True), stale=True, seen=False, part="")


def last_change(
    recording: Recording, place: Place, index: int, *, monitor: Monitor = UNWATCHED
) -> Change | None:
    """The latest change that `index` or an earlier step shows. It is marked if the value is
    possibly stale at `index`, since it may then not be the latest."""
    doubtful: bool | None = None
    while index >= 0:
        monitor.check()
        state = recording.state(index)
        route = place.route(state)
        held = _held(place, route)
        parts = _reachable(state, held, monitor)
        if doubtful is None:
            doubtful = place.is_stale(state) or any(state.object(Ref(n)).stale for n in parts)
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
        earlier = place.route(recording.state(index - 1)) if index else []
        before = _held(place, earlier)
        altered = _altered(recording, index, parts) if _same(before, held) else []
        if altered or not _same(before, held):
            change = _change(recording, place, state, before)
            change = _dated(recording, change, [*place.owners(earlier), *altered], monitor)
            return (
                replace(change, text=marked(change.text, True), stale=True) if doubtful else change
            )
        index -= 1
    return None


def _altered(recording: Recording, index: int, parts: Iterable[int]) -> list[int]:
    changed = set(recording.changed_at(index)).intersection(parts)
    before, after = recording.state(max(index - 1, 0)), recording.state(index)
    return [n for n in changed if not Contents(before, n).same_as(Contents(after, n))]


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
        self.parts: dict[int, Contents] = {}
        self._due: list[tuple[int, int]] = []
        self.held: _Held = ()
        self.altered: list[int] = []
        """The parts that the latest move found changed."""
        if 0 <= index < len(recording):
            self.advance(recording.state(index))

    @property
    def owners(self) -> list[int]:
        return self._place.owners(self._route)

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
        self.parts, self._due = {}, []
        self._watch(_reachable(state, held, self._monitor))
        # A variable that goes with its frame has not changed.
        binding: list[Subject] = [(self._place.scope, self._place.name)]
        return bool(self._route) or self._first(binding, self._index, self._index + 1) is not None

    def _watch(self, objects: dict[int, Contents]) -> None:
        for number, item in objects.items():
            self.parts[number] = item
            step = self._first([(number, None)], self._index + 1, len(self._recording))
            if step is not None:
                heapq.heappush(self._due, (step, number))

    def _update_parts(self, state: State) -> bool:
        due: set[int] = set()
        while self._due and self._due[0][0] <= self._index:
            due.add(heapq.heappop(self._due)[1])
        self.altered, let_go = [], False
        for number in due & self.parts.keys():
            before, now = self.parts[number], Contents(state, number)
            self._watch({number: now})
            self.altered += [] if before.same_as(now) else [number]
            let_go |= not before.links <= now.links
            added = map(Ref, now.links - before.links)
            self._watch(_reachable(state, added, self._monitor, self.parts))
        if let_go:
            self._forget_unreachable()
        return bool(self.altered)

    def _forget_unreachable(self) -> None:
        kept: set[int] = set()
        frontier = {value.number for value in self.held if isinstance(value, Ref)}
        while frontier:
            kept |= frontier
            parts = (self.parts[number] for number in frontier & self.parts.keys())
            frontier = set().union(*(part.links for part in parts)) - kept
        for number in self.parts.keys() - kept:
            del self.parts[number]


def _dated(recording: Recording, change: Change, numbers: list[int], monitor: Monitor) -> Change:
    """If one of the objects concerned was in doubt until now, the change may be older."""
    since = stale_since(recording, numbers, change.step - 1, monitor)
    if since is None:
        return change
    unrecorded = any(recording.unseen(number, change.step - 1) for number in numbers)
    return replace(change, since=since, unrecorded=unrecorded)


def _change(recording: Recording, place: Place, state: State, before: _Held) -> Change:
    step, held = state.step, _held(place, place.route(state))
    is_argument = step.event == "call" and place.scope == state.frame.scope and not before
    before_cut = recording.dropped > 0 and step.index < max(recording.opening, 1)
    cause = None if is_argument or before_cut else cause_of(recording, step.index)
    maker = step if cause is None else recording.step(cause)
    text = place.text_at(state) if held else ""
    in_place = _same(before, held)
    return Change(
        step=step.index,
        cause=maker.index,
        file=maker.file,
        line=maker.line,
        text=text,
        number=_plottable(held[0]) if held else None,
        bound=bool(held),
        in_place=in_place,
        stale=text.endswith(STALE),
        before_cut=before_cut,
        part=_changed_cells(state, held[0]) if in_place and held and step.index else "",
    )


def _changed_cells(state: State, value: Value) -> str:
    if not isinstance(value, Ref) or (grid := state.object(value).grid) is None:
        return ""
    before = state.recording.state(state.step.index - 1).object(value).grid
    return "" if before is None else change_text(before, grid)


def _plottable(value: Value) -> float | None:
    number = value.python if isinstance(value, LibraryValue) else value
    if not isinstance(number, Real | Decimal) or isinstance(number, np.timedelta64):
        return None
    try:
        return float(number) if abs(float(number)) < 1e300 else None
    except (OverflowError, ValueError):
        return None
