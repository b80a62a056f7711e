"""The cells of one object or frame at any step: its latest whole copy, plus the changes since."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Any

from scrubjay.recording.blocks import BUCKETS
from scrubjay.recording.parts import Parts

# A change's length says what it is. Its first item is its step within the part.
_ENDED, _STALE, _SET, _WHOLE, _SPLICE = 1, 2, 3, 4, 5
_MOST_CURSORS = 2048
_MOST_CELLS = 4_000_000


@dataclass(slots=True)
class Cells:
    type: int = -1
    """-1 before it exists."""
    cells: list[Any] = field(default_factory=list)
    length: int = 0
    stale: bool = False
    ended: bool = False

    def apply(self, change: list[Any]) -> None:
        size = len(change)
        if size == _SET:
            self.cells[change[1]] = change[2]
        elif size == _SPLICE:
            _, start, stop, cells, self.length = change
            self.cells[start:stop] = cells
        elif size == _WHOLE:
            self.type, self.cells, self.length = change[1], list(change[2]), change[3]
            self.stale = False
        elif size == _STALE:
            self.stale = bool(change[1])
        else:
            self.ended = True

    def copy(self) -> "Cells":
        return Cells(self.type, self.cells[:], self.length, self.stale, self.ended)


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

    def changes(self, number: int, watched: Callable[[Cells], object] | None = None) -> list[int]:
        """The steps at which it changes, or at which `watched` gives something new."""
        if watched is None:
            return list(dict.fromkeys(step for step, _ in self._history(number)))
        cells, steps = Cells(), []
        last: object = []
        for step, change in self._history(number):
            cells.apply(change)
            now = watched(cells)
            if now is not last and not now == last == [] and step not in steps[-1:]:
                steps.append(step)
            last = now
        return steps

    def changed_in(self, part: int) -> dict[int, list[int]]:
        """For each step of a part, the numbers that change at it."""
        found: dict[int, list[int]] = {}
        start = self._parts.starts[part]
        for bucket in range(BUCKETS):
            for number, changes in self._parts.bucket(part, bucket).items():
                for offset in {change[0] for change in changes if len(change) != _ENDED} - {-1}:
                    found.setdefault(start + offset, []).append(int(number))
        return found

    def _history(self, number: int) -> Iterator[tuple[int, list[Any]]]:
        for part in self._parts.parts_with(number):
            start = self._parts.starts[part]
            for change in self._changes_in(number, part):
                if change[0] >= 0 and len(change) != _ENDED:
                    yield start + change[0], change

    def _changes_in(self, number: int, part: int) -> list[list[Any]]:
        return self._parts.bucket(part, number % BUCKETS).get(str(number), [])

    def _seek(self, number: int, step: int, cursor: _Cursor | None) -> _Cursor:
        starts, parts = self._parts.starts, self._parts.parts_with(number)
        count = bisect_right(parts, self._parts.part_of(step))
        following = starts[parts[count]] if count < len(parts) else starts[-1]
        if not count:
            return _Cursor(Cells(), -1, 0, range(following))
        if cursor is not None and (cursor.steps.start > step or cursor.part < 0):
            cursor = None
        first, skip, cells = count - 1, 0, Cells()
        resume = -1 if cursor is None else bisect_left(parts, cursor.part)
        while first > max(resume, 0) and not self._starts_whole(number, parts[first]):
            first -= 1
        if cursor is not None and first == resume:
            skip, cells = cursor.applied, cursor.cells.copy()
        for part in parts[first:count]:
            changes = self._changes_in(number, part)
            applied = bisect_right(changes, step - starts[part], key=itemgetter(0))
            for change in islice(changes, skip, applied):
                cells.apply(change)
            skip = 0
        since = starts[part] + max(changes[applied - 1][0], 0) if applied else starts[part]
        until = starts[part] + changes[applied][0] if applied < len(changes) else following
        return _Cursor(cells, part, applied, range(since, until))

    def _starts_whole(self, number: int, part: int) -> bool:
        changes = self._changes_in(number, part)
        return bool(changes) and changes[0][0] < 0
