"""Every change of a variable: new bindings, changes in place, and changes deep inside it."""

import heapq
import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from scrubjay.navigation.changes import changes_of, parts_of, same_contents, same_value
from scrubjay.navigation.moves import cause_of
from scrubjay.navigation.places import Field, Place
from scrubjay.navigation.scanning import UNWATCHED, Monitor, following, latest
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.values import HeapObject, Ref, Value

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
    while (index := watcher.next_candidate()) is not None and index < stop:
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
        candidates = chain(
            _route_changes(recording, place, route), (changes_of(recording, n) for n in parts)
        )
        index = max(latest(steps, index) for steps in candidates)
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
    for number in parts:
        steps = changes_of(recording, number)
        if latest(steps, index) == index and (
            steps[0] == index
            or not same_contents(
                *(recording.state(i).object(Ref(number)) for i in (index - 1, index))
            )
        ):
            return True
    return False


# What a place holds: one value, or none. None itself is a value.
_Held = tuple[Value, ...]


def _held(place: Place, route: list[Value]) -> _Held:
    return tuple(route[len(place.path) :])


def _same(first: _Held, second: _Held) -> bool:
    return len(first) == len(second) and all(map(same_value, first, second))


def _route_changes(
    recording: Recording, place: Place, route: list[Value]
) -> Iterator[Sequence[int]]:
    if not place.owner:
        yield changes_of(recording, place.scope, place.name)
    if place.keeper:
        yield changes_of(recording, place.keeper.number)
    for owner, part in zip(route, place.path, strict=False):
        if isinstance(owner, Ref):
            yield changes_of(
                recording, owner.number, part.name if isinstance(part, Field) else None
            )


def _children(item: HeapObject) -> set[int]:
    return {part.number for part in parts_of(item) if type(part) is Ref}


def _reachable(
    state: State, roots: Iterable[Value], monitor: Monitor, known: Container[int] = ()
) -> dict[int, HeapObject]:
    """The objects that make up `roots`, but for those in or behind `known`."""
    found: dict[int, HeapObject] = {}
    pending = [root.number for root in roots if isinstance(root, Ref)]
    outermost = set() if known else set(pending)
    while pending:
        number = pending.pop()
        if number not in found and number not in known:
            monitor.check()
            item = state.object(Ref(number))
            if item.kind not in _NOT_DATA or number in outermost:
                found[number] = item
                pending += _children(item)
    return found


class _Watcher:
    """Follows a place forward, reading only the steps at which something in it changed."""

    def __init__(self, recording: Recording, place: Place, index: int, monitor: Monitor) -> None:
        self._recording = recording
        self._place = place
        self._monitor = monitor
        self._index = index
        self._route: list[Value] = []
        self._parts: dict[int, HeapObject] = {}
        self._links: dict[int, set[int]] = {}
        self._due: list[tuple[int, int]] = []
        self.held: _Held = ()
        if 0 <= index < len(recording):
            self.advance(recording.state(index))

    def next_candidate(self) -> int | None:
        route = _route_changes(self._recording, self._place, self._route)
        steps = [following(changes, self._index) for changes in route]
        steps += [step for step, _ in self._due[:1]]
        return min((step for step in steps if step is not None), default=None)

    def advance(self, state: State) -> bool:
        """Move to a later state, and say whether the place changed."""
        self._index = state.step.index
        self._route = self._place.route(state)
        held = _held(self._place, self._route)
        if _same(held, self.held):
            return self._update_parts(state)
        self.held = held
        self._parts, self._links, self._due = {}, {}, []
        self._watch(_reachable(state, held, self._monitor))
        # A variable that goes with its frame has not changed.
        return bool(self._route) or self._index == latest(
            changes_of(self._recording, self._place.scope, self._place.name), self._index
        )

    def _watch(self, objects: dict[int, HeapObject]) -> None:
        for number, item in objects.items():
            self._parts[number] = item
            self._links[number] = _children(item)
            if (step := following(changes_of(self._recording, number), self._index)) is not None:
                heapq.heappush(self._due, (step, number))

    def _update_parts(self, state: State) -> bool:
        due: set[int] = set()
        while self._due and self._due[0][0] <= self._index:
            due.add(heapq.heappop(self._due)[1])
        changed = let_go = False
        for number in due & self._parts.keys():
            before, links = self._parts[number], self._links[number]
            self._watch({number: state.object(Ref(number))})
            changed |= not same_contents(before, self._parts[number])
            let_go |= not links <= self._links[number]
            added = map(Ref, self._links[number] - links)
            self._watch(_reachable(state, added, self._monitor, self._parts))
        if let_go:
            self._forget_unreachable()
        return changed

    def _forget_unreachable(self) -> None:
        kept: set[int] = set()
        frontier = {value.number for value in self.held if isinstance(value, Ref)}
        while frontier:
            kept |= frontier
            frontier = set().union(*(self._links.get(number, ()) for number in frontier)) - kept
        for number in self._parts.keys() - kept:
            del self._parts[number], self._links[number]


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
