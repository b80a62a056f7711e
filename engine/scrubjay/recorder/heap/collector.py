"""Keep the cycle collector from running more often than it would unrecorded.

It runs after so many allocations, and the recorder makes several for each of the program's. Left
alone, it would take a sixth of the time on a large program. So its threshold is raised in
proportion, and the program is told the one that it set.
"""

from __future__ import annotations

import gc
from gc import get_threshold, set_threshold
from operator import index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..stand_ins import StandIns

_FACTOR = 16
_LARGEST_THRESHOLD = 2**31 - 1


class Collector:
    def __init__(self) -> None:
        self._threshold: int | None = None

    def slow_down(self, stand_ins: StandIns) -> None:
        def get(_: object) -> tuple[int, ...]:
            first, *others = get_threshold()
            return (first if self._threshold is None else self._threshold, *others)

        def set(_: object, first: int, /, *others: int) -> None:
            set_threshold(first, *others)
            self._scale(index(first))

        stand_ins.put(gc, "get_threshold", get)
        stand_ins.put(gc, "set_threshold", set)
        self._scale(get_threshold()[0])

    def restore(self) -> None:
        if self._threshold is not None:
            set_threshold(self._threshold)
            self._threshold = None

    def _scale(self, threshold: int) -> None:
        self._threshold = threshold
        set_threshold(max(min(threshold * _FACTOR, _LARGEST_THRESHOLD), 0))
