"""One thread of the program, and the lanes that take turns on it.

A *lane* is a stack of recorded frames. A thread has one of its own, and one more for each asyncio
task and each greenlet that runs recorded code on it.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .frames import Frame


class Thread:
    __slots__ = (
        "_waiting_lanes",
        "calls_until_check",
        "disturbed",
        "greenlet",
        "lane",
        "number",
        "outer_lanes",
        "top",
        "tripwire",
    )

    def __init__(self, number: int) -> None:
        self.number = self.lane = number
        self.top: Frame | None = None
        """The innermost frame of the lane that is running."""
        self._waiting_lanes: dict[int, Frame] = {}
        self.outer_lanes: dict[int, int] = {}
        """For each task that is running, the lane to go back to when it stops."""
        self.greenlet = 0
        """The address of the one that made the latest step."""
        self.calls_until_check = 0
        self.tripwire: object = None
        self.disturbed = False
        """The program has used `sys.settrace`, so its frames may have lost our trace function."""

    def switch(self, lane: int) -> None:
        if self.top is not None:
            self._waiting_lanes[self.lane] = self.top
        self.lane, self.top = lane, self._waiting_lanes.pop(lane, None)

    def frames(self) -> Iterator[Frame]:
        """The recorded frames of the lane that is running, innermost first."""
        return _outward(self.top)

    def frames_of_every_lane(self) -> Iterator[Frame]:
        for top in (self.top, *self._waiting_lanes.values()):
            yield from _outward(top)


def _outward(frame: Frame | None) -> Iterator[Frame]:
    while frame is not None:
        yield frame
        frame = frame.parent
