"""The steps at which an object may not be as recorded (see `recorder/tracing/rescans.py`)."""

from bisect import bisect_right
from functools import cached_property
from operator import index
from typing import Any

from scrubjay.recorder.transport.protocol import UNSEEN
from scrubjay.recording.format.damage import checked
from scrubjay.recording.format.parts import Parts


class Hindsight:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def interval_at(self, number: int, step: int) -> range | None:
        """The steps around this one during which unrecorded code changed an object, at some
        moment that is not known. The step after them is the first to show the change."""
        intervals = self._intervals.get(number, ())
        at = bisect_right(intervals, step, key=lambda interval: interval.start) - 1
        return intervals[at] if at >= 0 and step in intervals[at] else None

    def is_unchecked(self, step: int) -> bool:
        """The run was cut short before the recorder had checked everything for this step."""
        return self._parts.unchecked is not None and step >= self._parts.unchecked

    def starts(self, number: int, within: range) -> list[int]:
        """The steps at which an object becomes stale."""
        firsts = [interval.start for interval in self._intervals.get(number, ())]
        return [
            step for step in (*firsts, self._parts.unchecked) if step is not None and step in within
        ]

    @cached_property
    def _intervals(self) -> dict[int, list[range]]:
        found: dict[int, list[range]] = {}
        for number, start, stop in sorted(map(_unseen, self._parts.events(UNSEEN))):
            intervals = found.setdefault(number, [])
            if intervals and start < intervals[-1].stop:
                last = intervals.pop()
                start, stop = last.start, max(stop, last.stop)
            intervals.append(range(start, stop))
        return found


@checked
def _unseen(event: list[Any]) -> tuple[int, int, int]:
    number, start, stop = map(index, event)
    return number, start, stop
