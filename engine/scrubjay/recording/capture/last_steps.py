"""Write only the last steps of a run, however long it is.

The writer knows every live object as it is now. So at any moment it can write an *opening*: a part
with all the definitions and a whole copy of each object, from which a recording can start (see
`format/cut.py`). After each N steps it makes one and puts it aside. N steps later the file is
replaced by that opening and the parts that followed it, so it always holds from N to 2N steps.

For a small N that would mean copying the heap hundreds of times a second. So batches wait in
memory between saves, and those that are already too old by then are never written at all.
"""

import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from scrubjay.recorder.transport.protocol import (
    CALL_STEP,
    CALLER_STEP,
    NOTE,
    OUTPUT,
    ROW_BYTES,
    WINDOW,
)
from scrubjay.recording.capture.journal_reader import Batch
from scrubjay.recording.capture.writer import Buckets, Writer, pack_part
from scrubjay.recording.format.blocks import BUCKETS
from scrubjay.recording.format.dropped_start import DroppedStart

_SECONDS_BETWEEN_SAVES = 0.25
_MOST_TIME_IN_OPENINGS = 0.1
"""As a share of the run's."""
_MOST_BYTES_WAITING = 16 << 20
_WORDS_IN_A_ROW = ROW_BYTES // 4
_DEPTH = slice(8, 12)


class _Step(NamedTuple):
    number: int
    row: bytes


class _Opening(NamedTuple):
    cut: DroppedStart
    block: bytes


class LastStepsWriter(Writer):
    def __init__(
        self, write: Callable[[bytes], None], start_again: Callable[[bytes, int], None], keep: int
    ) -> None:
        """`start_again` replaces the file by an opening and so many bytes from its end."""
        super().__init__(write)
        self._start_again, self._keep = start_again, keep
        self._waiting: deque[tuple[Batch, int]] = deque()
        self._waiting_steps = self._waiting_bytes = 0
        self._is_skipping = False
        self._all_definitions: list[tuple[str, Any]] = []
        self._frames: dict[int, tuple[_Step, _Step]] = {}
        """For each that has not ended: its latest call, and its latest step."""
        self._next: _Opening | None = None
        self._bytes_since = self._opened_at = 0
        self._opening_seconds = 0.0
        self._saved_at = time.monotonic()

    @property
    def steps_received(self) -> int:
        return self.steps_seen + self._waiting_steps

    def add(self, batches: list[Batch], size: int) -> None:
        for batch in batches:
            self._waiting.append((batch, size // len(batches)))
            self._waiting_steps += _steps_in(batch)
            self._waiting_bytes += size // len(batches)
        if self._waiting_steps >= self._keep:
            self._is_skipping |= self.steps_received - self.cut.dropped > 2 * self._keep
        while (
            self._is_skipping and self._waiting_steps - _steps_in(self._waiting[0][0]) >= self._keep
        ):
            self._pass_on()
        pause = max(_SECONDS_BETWEEN_SAVES, self._opening_seconds / _MOST_TIME_IN_OPENINGS)
        if time.monotonic() - self._saved_at > pause or self._waiting_bytes > _MOST_BYTES_WAITING:
            self.save()

    def save(self) -> None:
        if self._is_skipping:
            self._skip_part_of_a_batch(self._waiting_steps - self._keep)
            self.flush()
            self._is_skipping = False
            self._open_with(self._opening(), 0)
        while self._waiting:
            self._pass_on()
            if self.steps_seen - self._opened_at >= self._keep:
                self.flush()
                if self._next is not None:
                    self._open_with(self._next, self._bytes_since)
                self._next, self._bytes_since = self._opening(), 0
        self.flush()
        self._saved_at = time.monotonic()

    def flush(self) -> None:
        rows, first = bytes(self._rows), self.steps
        self._all_definitions += self._definitions
        super().flush()
        numbers = memoryview(rows).cast("I")[1::_WORDS_IN_A_ROW].tolist()
        latest = dict(zip(numbers, range(first, self.steps), strict=True))

        def step(number: int) -> _Step:
            start = (number - first) * ROW_BYTES
            return _Step(number, rows[start : start + ROW_BYTES])

        for frame in latest.keys() & self._frames.keys():
            if frame not in self._live:
                del self._frames[frame]
        for frame in latest.keys() & self._live.keys():
            call = self._now(frame).cells[CALL_STEP]
            self._frames[frame] = (
                step(call) if call >= first else self._frames[frame][0],
                step(latest[frame]),
            )

    def _write_part(self, summary: dict[str, Any], older: bytes, buckets: Buckets) -> None:
        if not self._is_skipping:
            block = pack_part(summary, older, bytes(self._rows), self._events, buckets)
            self._write(block)
            self._bytes_since += len(block)

    def _pass_on(self) -> None:
        batch, size = self._waiting.popleft()
        self._waiting_steps -= _steps_in(batch)
        self._waiting_bytes -= size
        super().add([batch], size)

    def _skip_part_of_a_batch(self, steps: int) -> None:
        """Of the oldest that is waiting."""
        if steps <= 0:
            return
        (rows, changes, freed, messages), size = self._waiting.popleft()
        stop = self.steps_seen + steps

        def is_kept(message: tuple[Any, ...]) -> bool:
            return message[0] in (OUTPUT, NOTE) and message[1] >= stop - 1

        early = [change for change in changes if change[1] < stop % WINDOW]
        late = [change for change in changes if change[1] >= stop % WINDOW]
        others = [each for each in messages if each[0] not in (OUTPUT, NOTE)]
        super().add([(rows[: steps * ROW_BYTES], early, [], [])], 0)
        self._waiting_steps -= steps
        kept = (rows[steps * ROW_BYTES :], late, freed, [*others, *filter(is_kept, messages)])
        self._waiting.appendleft((kept, size))

    def _open_with(self, opening: _Opening, later_bytes: int) -> None:
        self._start_again(opening.block, later_bytes)
        self.cut, self._next = opening.cut, None

    def _opening(self) -> _Opening:
        """Just after a flush."""
        started = time.monotonic()
        steps, suspended = self._steps_to_stand_on()
        places = {step.number: index for index, step in enumerate(steps)}
        buckets: Buckets = [{} for _ in range(BUCKETS)]
        for number in self._live:
            now, offset = self._now(number, forget_copy=True), 0
            cells = now.cells
            if number in self._frames:
                offset, cells = places[self._frames[number][0].number], cells[:]
                if number in suspended or places.get(cells[CALLER_STEP], offset) >= offset:
                    cells[CALLER_STEP] = -1
            if now.type >= 0:
                whole = (offset, now.type, cells, now.length)
                buckets[number % BUCKETS][number] = [whole, *[(offset, True)] * now.stale]
        cut = {"step": self.steps, "part": self._part, "opening": list(places)}
        summary = {
            **self._summary(),
            "steps": len(steps),
            "definitions": self._all_definitions,
            "cut": cut,
        }
        block = pack_part(summary, b"", b"".join(step.row for step in steps), [], buckets)
        self._opened_at, self._opening_seconds = self.steps, time.monotonic() - started
        return _Opening(DroppedStart(self.steps, self._part, list(places)), block)

    def _steps_to_stand_on(self) -> tuple[list[_Step], set[int]]:
        """Also the frames that are suspended. They come first, as they are on no stack."""
        details = [row[3] for table, row in self._all_definitions if table == "sites"]
        suspended: set[int] = set()
        resting: list[_Step] = []
        running: set[_Step] = set()
        for frame, steps in self._frames.items():
            if details[int.from_bytes(steps[1].row[:4], "little")] == "yield":
                suspended.add(frame)
                resting += [_Step(number, _at_depth_0(row)) for number, row in steps]
            else:
                running.update(steps)
        return [*resting, *sorted(running)], suspended


def _steps_in(batch: Batch) -> int:
    return len(batch[0]) // ROW_BYTES


def _at_depth_0(row: bytes) -> bytes:
    return row[: _DEPTH.start] + bytes(4) + row[_DEPTH.stop :]
