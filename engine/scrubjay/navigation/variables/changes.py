"""When an object or a variable may have changed, and whether it really did."""

import time
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeAlias

from scrubjay.monitor import Monitor
from scrubjay.navigation.scanning import (
    BACKWARD,
    FORWARD,
    LARGEST_BLOCK,
    Direction,
    blocks,
    following,
    latest,
    per_recording,
)
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.values import HeapObject, Value

Subject: TypeAlias = tuple[int, str | None]
"""An object or a scope, and one name in it or all of it."""

_FIRST_REACH = 2_048
_QUICK_SECONDS = 0.01
_MOST_LOGS = 50_000


class _Log:
    """One subject's changes, read outward from where they are asked for.

    A busy subject has millions, and reading them all could not be cancelled.
    """

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._known = (range(0), array("q"))
        self._reach = _FIRST_REACH

    def latest(self, recording: Recording, steps: range, monitor: Monitor) -> int:
        read, found = self._around(recording, steps[-1])
        while (step := latest(found, steps[-1])) < 0 and read.start > steps.start:
            monitor.check()
            more = range(max(0, read.start - self._reach), read.start)
            read, found = range(more.start, read.stop), self._read(recording, more) + found
            self._known = read, found
        return step if step >= steps.start else -1

    def first(self, recording: Recording, steps: range, monitor: Monitor) -> int | None:
        read, found = self._around(recording, steps.start)
        while (step := following(found, steps.start - 1)) is None and read.stop < steps.stop:
            monitor.check()
            # What lies far behind a forward walk is dropped.
            more = range(read.stop, min(len(recording), read.stop + self._reach))
            kept = found[-_FIRST_REACH:]
            start = read.start if len(kept) == len(found) else kept[0]
            read, found = range(start, more.stop), kept + self._read(recording, more)
            self._known = read, found
        return step if step is not None and step < steps.stop else None

    def _around(self, recording: Recording, index: int) -> tuple[range, "array[int]"]:
        known = self._known
        if index not in known[0]:
            self._reach = _FIRST_REACH
            near = range(max(0, index - _FIRST_REACH), min(len(recording), index + _FIRST_REACH))
            known = self._known = near, self._read(recording, near)
        return known

    def _read(self, recording: Recording, steps: range) -> "array[int]":
        started = time.thread_time()
        found = array("q", recording.changes(*self._subject, steps))
        quick = time.thread_time() - started < _QUICK_SECONDS
        self._reach = (
            min(self._reach * 4, len(recording)) if quick else min(self._reach, LARGEST_BLOCK)
        )
        return found


@per_recording
def _logs(recording: Recording) -> dict[Subject, _Log]:
    return {}


def _log(recording: Recording, subject: Subject) -> _Log:
    logs = _logs(recording)
    if len(logs) > _MOST_LOGS:
        logs.clear()
    return logs.get(subject) or logs.setdefault(subject, _Log(subject))


def first_candidate(
    recording: Recording, subjects: Sequence[Subject], steps: range, monitor: Monitor
) -> int | None:
    """The first of `steps` at which any subject may have changed."""
    for span in _spans(steps, FORWARD, subjects, monitor):
        found = [_log(recording, subject).first(recording, span, monitor) for subject in subjects]
        if known := [step for step in found if step is not None]:
            return min(known)
    return None


def last_candidate(
    recording: Recording, subjects: Sequence[Subject], steps: range, monitor: Monitor
) -> int:
    """The last of `steps` at which any subject may have changed, or -1."""
    for span in _spans(steps, BACKWARD, subjects, monitor):
        found = [_log(recording, subject).latest(recording, span, monitor) for subject in subjects]
        if max(found) >= 0:
            return max(found)
    return -1


def _spans(
    steps: range, direction: Direction, subjects: Sequence[Subject], monitor: Monitor
) -> Iterable[range]:
    """Several subjects go together, so that one that never changes holds up none that does."""
    if len(subjects) < 2:
        return [steps] if steps and subjects else []
    return (range(*span) for span in blocks(steps.start, steps.stop, direction, monitor.silent()))


def same_value(first: Value, second: Value) -> bool:
    """Stricter than `==`: 1, 1.0 and True differ, as do 0.0 and -0.0."""
    if type(first) is not type(second):
        return False
    if isinstance(first, float | complex | range):
        return repr(first) == repr(second)
    return first == second


def parts_of(item: HeapObject) -> list[Value]:
    return [*item.items, *chain.from_iterable(item.entries), *item.fields.values()]


class Contents:
    """An object at one step, left as stored: decoding a long list at each change would be slow."""

    def __init__(self, state: State, number: int) -> None:
        self._stored = state.recording.store.cells(number, state.step.index)
        cells = self._stored.cells
        parts = [cell for cell in cells if type(cell) is list] if list in map(type, cells) else ()
        self.links: set[int] = {cell[0] for cell in parts if len(cell) == 1}
        """The numbers of the objects in it."""

    def same_as(self, other: "Contents") -> bool:
        """Becoming possibly stale is no change, but 1 becoming 1.0 is."""
        ours, theirs = ((each.length, each.cells) for each in (self._stored, other._stored))
        return ours == theirs and repr(ours) == repr(theirs)
