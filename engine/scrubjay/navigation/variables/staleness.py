"""The stretches of a run in which the recorder did not know what an object held."""

from collections.abc import Iterable

from scrubjay.monitor import Monitor
from scrubjay.navigation.variables.changes import last_candidate
from scrubjay.recording.recording import Recording


def stale_since(
    recording: Recording, numbers: Iterable[int], index: int, monitor: Monitor
) -> int | None:
    """The step from which one of these objects has been possibly stale, if any is at `index`."""
    starts = []
    for number in numbers:
        start = index + 1
        while start > 0 and recording.store.heap_object(number, start - 1).stale:
            start = last_candidate(recording, [(number, None)], range(start), monitor)
        if start <= index:
            starts.append(max(start, 0))
    return min(starts, default=None)
