"""Finding steps by their site, frame, depth and thread, a block at a time."""

import functools
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.recording.recording import Columns, Recording
from scrubjay.recording.steps import Site

Direction: TypeAlias = Literal[1, -1]
FORWARD: Direction = 1
BACKWARD: Direction = -1

Steps: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

# Most answers are near, so a search starts with a small block and doubles it.
FIRST_BLOCK = 128
LARGEST_BLOCK = 65_536

T = TypeVar("T")


def per_recording(compute: Callable[[Recording], T]) -> Callable[[Recording], T]:
    """Keep the result while the recording lives. It must not refer to the recording."""
    results: WeakKeyDictionary[Recording, T] = WeakKeyDictionary()

    @functools.wraps(compute)
    def cached(recording: Recording) -> T:
        if recording not in results:
            results[recording] = compute(recording)
        return results[recording]

    return cached


def sites_where(recording: Recording, wanted: Callable[[Site], bool]) -> Mask:
    """A table to index with `Columns.site`."""
    return np.fromiter(map(wanted, recording.sites), np.bool_, len(recording.sites))


@dataclass(frozen=True)
class SiteTables:
    """What is most often asked of a site, each to be indexed with `Columns.site`."""

    line_number: Steps
    is_line: Mask
    is_call: Mask
    is_return: Mask
    begins_frame: Mask
    ends_frame: Mask


@per_recording
def site_tables(recording: Recording) -> SiteTables:
    return SiteTables(
        np.array([site.line for site in recording.sites], np.int64),
        sites_where(recording, lambda site: site.event == "line"),
        sites_where(recording, lambda site: site.event == "call"),
        sites_where(recording, lambda site: site.event == "return"),
        sites_where(recording, lambda site: site.event == "call" and site.detail != "resume"),
        sites_where(recording, lambda site: site.event == "return" and site.detail != "yield"),
    )


def blocks(
    start: int, stop: int, direction: Direction = FORWARD, monitor: Monitor = UNWATCHED
) -> Iterator[tuple[int, int]]:
    """Cover `range(start, stop)` with ranges, from the end that `direction` leaves."""
    size, done, total = FIRST_BLOCK, 0, stop - start
    while done < total:
        monitor.report(done, total)
        size = min(size, total - done)
        low = start + done if direction == FORWARD else stop - done - size
        yield low, low + size
        done += size
        size = min(size * 2, LARGEST_BLOCK)


def beyond(recording: Recording, index: int, direction: Direction) -> tuple[int, int]:
    """The start and stop of the steps on one side of `index`."""
    if direction == FORWARD:
        return max(index + 1, 0), len(recording)
    return 0, min(index, len(recording))


def matches(
    recording: Recording,
    test: Callable[[Columns], Mask],
    start: int,
    stop: int,
    direction: Direction = FORWARD,
    monitor: Monitor = UNWATCHED,
) -> Iterator[Steps]:
    """The steps that pass `test`, an array for each block, in the order of `direction`."""
    for low, high in blocks(start, stop, direction, monitor):
        found = np.flatnonzero(test(recording.columns(low, high)))
        if len(found):
            yield found[::direction].astype(np.int64) + low


def each_match(
    recording: Recording,
    test: Callable[[Columns], Mask],
    start: int,
    stop: int,
    direction: Direction = FORWARD,
    monitor: Monitor = UNWATCHED,
) -> Iterator[int]:
    for found in matches(recording, test, start, stop, direction, monitor):
        for index in found:
            monitor.check()
            yield int(index)


def all_matches(
    recording: Recording,
    test: Callable[[Columns], Mask],
    start: int,
    stop: int,
    monitor: Monitor = UNWATCHED,
) -> Steps:
    found = matches(recording, test, start, stop, FORWARD, monitor)
    return np.concatenate([np.empty(0, np.int64), *found])


def nearest(
    recording: Recording,
    test: Callable[[Columns], Mask],
    index: int,
    direction: Direction,
    monitor: Monitor = UNWATCHED,
) -> int | None:
    """The first step past `index` that passes `test`."""
    start, stop = beyond(recording, index, direction)
    return next(each_match(recording, test, start, stop, direction, monitor), None)


def latest(steps: Sequence[int], index: int) -> int:
    """The last of some ascending steps that is not after `index`, or -1."""
    position = bisect_right(steps, index)
    return int(steps[position - 1]) if position else -1


def following(steps: Sequence[int], index: int) -> int | None:
    """The first of some ascending steps that is after `index`."""
    position = bisect_right(steps, index)
    return int(steps[position]) if position < len(steps) else None
