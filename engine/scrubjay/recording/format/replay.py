"""The cells of one object or frame at any step: its latest whole copy, plus the changes since."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import index, itemgetter

from scrubjay.recording.format.blocks import BUCKETS
from scrubjay.recording.format.cells import COPY, ENDED, SAME_CELLS, CellChange, Cells
from scrubjay.recording.format.damage import checked, index_below
from scrubjay.recording.format.parts import Parts

_MOST_CURSORS = 4096
_MOST_CELLS = 2_000_000


@dataclass(frozen=True, slots=True)
class _Cursor:
    """Where the last request for an object left off. The next is usually close by."""

    cells: Cells
    part: int
    applied: int
    steps: range
    """The steps for which `cells` is right."""


class Replay:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._cursors: dict[int, _Cursor] = {}
        self._cursor_cells = 0
        self._lock = threading.Lock()

    def at(self, number: int, step: int) -> Cells:
        """Shared, so never change it."""
        cursor = self._cursors.get(number)
        if cursor is None or step not in cursor.steps:
            cursor = self._seek(number, step, cursor)
            with self._lock:
                self._cursor_cells += len(cursor.cells.cells)
                if len(self._cursors) > _MOST_CURSORS or self._cursor_cells > _MOST_CELLS:
                    self._cursors, self._cursor_cells = {}, 0
                self._cursors[number] = cursor
        return cursor.cells

    def has_ended(self, frame: int, step: int) -> bool:
        for part in self._parts.parts_with(frame)[-1:]:
            for change in self._parts.changes(frame, part)[-1:]:
                return len(change) == ENDED and bool(self._parts.window(part) + change[0] < step)
        return False

    def changes(
        self, number: int, within: range, watched: Callable[[Cells], object] | None = None
    ) -> list[int]:
        """The steps at which it changes, or at which `watched` gives a new cell."""
        if watched is None:
            return list(dict.fromkeys(step for step, _ in self._history(number, within)))
        cells = self.at(number, within.start - 1).copy() if within.start > 0 else Cells()
        steps: list[int] = []
        last = watched(cells) if cells.type >= 0 else []
        # Between two changes of one step the cells may not fit together, so look only after all.
        for step, changes in groupby(self._history(number, within), key=itemgetter(0)):
            _apply(cells, [change for _, change in changes])
            now = watched(cells)
            if now is not last and not now == last == []:
                steps.append(step)
            last = now
        return steps

    def changed_in(self, part: int) -> dict[int, list[int]]:
        """For each step of a part, the numbers that change at it."""
        found: dict[int, list[int]] = {}
        window = self._parts.window(part)
        for bucket in range(BUCKETS):
            for number, changes in self._parts.bucket(part, bucket).items():
                for offset in {change[0] for change in changes if _is_news(change)}:
                    found.setdefault(window + offset, []).append(number)
        return found

    def _history(self, number: int, within: range) -> Iterator[tuple[int, CellChange]]:
        parts = self._parts.parts_with(number)
        first, last = self._parts.part_of(within.start), self._parts.part_of(within.stop - 1)
        for part in parts[bisect_left(parts, first) : bisect_right(parts, last)]:
            window = self._parts.window(part)
            for change in filter(_is_news, self._parts.changes(number, part)):
                if window + change[0] in within:
                    yield window + change[0], change

    def _seek(self, number: int, step: int, cursor: _Cursor | None) -> _Cursor:
        starts, parts = self._parts.starts, self._parts.parts_with(number)
        count = bisect_right(parts, self._parts.part_of(step))
        following = starts[parts[count]] if count < len(parts) else starts[-1]
        if not count:
            return _Cursor(Cells(), -1, 0, range(following))
        if cursor is not None and (cursor.steps.start > step or cursor.part < 0):
            cursor = None
        resume = -1 if cursor is None else bisect_left(parts, cursor.part)
        first = count - 1
        while first > max(resume, 0) and not self._starts_whole(number, parts[first]):
            first -= 1
        if cursor is not None and first == resume:
            skip, cells = cursor.applied, cursor.cells.copy()
        else:
            skip, cells = self._start(number, parts[first])
        for part in parts[first:count]:
            changes, window = self._parts.changes(number, part), self._parts.window(part)
            applied = bisect_right(changes, step - window, key=itemgetter(0))
            _apply(cells, changes[skip:applied])
            skip = 0
        since = max(window + changes[applied - 1][0], starts[part]) if applied else starts[part]
        until = window + changes[applied][0] if applied < len(changes) else following
        return _Cursor(cells, part, applied, range(since, until))

    def _starts_whole(self, number: int, part: int) -> bool:
        return any(change[0] <= COPY for change in self._parts.changes(number, part)[:1])

    def _start(self, number: int, part: int) -> tuple[int, Cells]:
        """How many of a part's changes to skip, and the cells to apply the rest to."""
        cells = Cells()
        for change in self._parts.changes(number, part)[:1]:
            if change[0] == SAME_CELLS:
                original, length = _reference(change)
                copied_in = index_below(part, original - self._parts.cut.parts_dropped)
                _apply(cells, self._parts.changes(number, copied_in)[:1])
                cells.length = length
                return 1, cells
        return 0, cells


@checked
def _apply(cells: Cells, changes: Sequence[CellChange]) -> None:
    cells.apply(changes)
    if type(cells.type) is not int or type(cells.length) is not int:
        raise ValueError("a type and a length are numbers")


@checked
def _reference(change: CellChange) -> tuple[int, int]:
    """The part that has the whole copy, and the length since."""
    return index(change[1]), index(change[2])


def _is_news(change: CellChange) -> bool:
    return change[0] >= 0 and len(change) != ENDED
