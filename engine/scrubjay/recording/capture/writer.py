"""Turn the recorder's batches into the parts of a `.jay` file.

There are no keyframes of the whole heap. Each object's changes are filed under its own number,
and now and then it is written whole, so that reading one object never means reading the others.
"""

import sys
from array import array
from collections import defaultdict
from collections.abc import Callable
from importlib.util import decode_source
from typing import Any, TypeAlias

from scrubjay.recorder.transport import protocol
from scrubjay.recorder.transport.protocol import ROW_BYTES, WINDOW
from scrubjay.recording.capture.journal_reader import Batch
from scrubjay.recording.format.blocks import BUCKETS, PART, pack_block, to_json
from scrubjay.recording.format.cells import COPY, ENDED, SAME_CELLS, CellChange, Cells
from scrubjay.recording.format.dropped_start import DroppedStart

Buckets: TypeAlias = list[dict[int, list[CellChange]]]

# An object is copied again once replaying its changes would cost as much as reading its cells.
_COST_OF_A_PART = 1000
_COST_OF_A_CHANGE = 8
_MOST_BYTES_FOR_A_PART = 4 << 20
_STDERR_KEPT = 2000


class _Live:
    """An object that may change again."""

    __slots__ = ("copied_in", "debt", "now", "unapplied")

    def __init__(self, unapplied: list[CellChange]) -> None:
        self.now = Cells()
        self.unapplied = unapplied
        """Its latest part's changes. Most objects have no next part, and so never need them."""
        self.debt = 0
        """0 if its cells are still as in the copy."""
        self.copied_in: int | None = None

    def catch_up(self) -> None:
        changes, self.unapplied = self.unapplied, []
        if changes and (self.now.apply(changes) or self.debt):
            self.debt += _COST_OF_A_PART + _COST_OF_A_CHANGE * len(changes)


class Writer:
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.steps = 0
        """Those that have been written."""
        self.facts: dict[str, Any] = {}
        self.cut = DroppedStart()
        """Where the file now starts."""
        self._write = write
        self._live: dict[int, _Live | list[CellChange]] = {}
        """One that has been in a single part is there as just its changes."""
        self._highest = self._part = 0
        self._table_sizes: dict[str, int] = {}
        self._unchecked: int | None = None
        self._start_part()

    @property
    def steps_seen(self) -> int:
        return self.steps + len(self._rows) // ROW_BYTES

    @property
    def steps_received(self) -> int:
        return self.steps_seen

    def save(self) -> None:
        """Put all that has been added in the file."""
        self.flush()

    def add(self, batches: list[Batch], size: int) -> None:
        """`size` is roughly the bytes that they took in the journal."""
        for rows, changes, freed, messages in batches:
            by_number = self._changes
            for change in changes:
                by_number[change[0]].append(change[1:])
            self._rows += rows
            self._freed += freed
            for message in messages:
                self._take(message)
            if rows and self.steps_seen % WINDOW == 0:
                self.flush()
        self._size += size
        if self._size > _MOST_BYTES_FOR_A_PART:
            self.flush()

    def flush(self) -> None:
        """Write what has been added as one part."""
        if not (self._rows or self._definitions or self._events or self._has_news):
            return
        buckets: Buckets = [{} for _ in range(BUCKETS)]
        older = array("I")
        highest, live = self._highest, self._live
        for number, changes in self._changes.items():
            if number <= highest:
                older.append(number)
                changes = self._carry(number, changes)
            elif len(changes[-1]) != ENDED:
                live[number] = changes
            buckets[number % BUCKETS][number] = changes
        self._highest = max(self._highest, max(self._changes, default=0))
        if sys.byteorder == "big":
            older.byteswap()
        self._write_part(self._summary(), older.tobytes(), buckets)
        # What was dropped between two steps may yet have changes for the second.
        for number in self._freed_before:
            self._live.pop(number, None)
        self.steps = self.steps_seen
        self._part += 1
        self._start_part(self._freed)

    def _summary(self) -> dict[str, Any]:
        return {
            "steps": len(self._rows) // ROW_BYTES,
            "highest": self._highest,
            "definitions": self._definitions,
            "events": sorted({event[0] for event in self._events}),
            "unchecked": self._unchecked,
        }

    def _write_part(self, summary: dict[str, Any], older: bytes, buckets: Buckets) -> None:
        self._write(pack_part(summary, older, bytes(self._rows), self._events, buckets))

    def _now(self, number: int, forget_copy: bool = False) -> Cells:
        """A live object as the written parts leave it. Later parts will not refer to a copy of it
        that has been forgotten."""
        live = self._live[number]
        if not isinstance(live, _Live):
            live = self._live[number] = _Live(live)
        live.catch_up()
        if forget_copy:
            live.copied_in = None
        return live.now

    def _start_part(self, freed_before: list[int] | None = None) -> None:
        self._rows = bytearray()
        self._changes: defaultdict[int, list[CellChange]] = defaultdict(list)
        self._freed_before = freed_before or []
        self._freed: list[int] = []
        self._definitions: list[tuple[str, object]] = []
        self._events: list[tuple[Any, ...]] = []
        self._size, self._has_news = 0, False

    def _carry(self, number: int, changes: list[CellChange]) -> list[CellChange]:
        """Keep up with an object that spans parts, and start its changes with a copy if due."""
        live = self._live.get(number)
        if not isinstance(live, _Live):
            live = self._live[number] = _Live(live or [])
        live.catch_up()
        start: list[CellChange] = []
        if live.debt == 0 and live.copied_in is not None:
            start = [(SAME_CELLS, live.copied_in, live.now.length)]
        elif live.now.type >= 0 and live.debt >= len(live.now.cells):
            start = [(COPY, live.now.type, live.now.cells[:], live.now.length)]
            live.debt, live.copied_in = 0, self._part
        if start and live.now.stale:
            start.append((COPY, True))
        live.unapplied = changes
        if len(changes[-1]) == ENDED:
            del self._live[number]
        return start + changes if start else changes

    def _take(self, message: tuple[Any, ...]) -> None:
        match message:
            case (protocol.DEFINE, table, index, row):
                if index == self._table_sizes.get(table, 0):
                    self._table_sizes[table] = index + 1
                    self._definitions.append((table, source_row(*row) if table == "files" else row))
            case (protocol.INPUT, data):
                self._events.append((protocol.INPUT, data.decode("latin-1")))
            case (protocol.UNCHECKED, step):
                self._unchecked, self._has_news = step, True
            case (protocol.FACT, name, value):
                self.facts[name] = value
            case (protocol.OUTPUT, _, _, "stderr", text):
                self.facts["stderr"] = (self.facts.get("stderr", "") + text)[-_STDERR_KEPT:]
                self._events.append(message)
            case _:
                self._events.append(message)


def pack_part(
    summary: dict[str, Any], older: bytes, rows: bytes, events: list[Any], buckets: Buckets
) -> bytes:
    sections = [to_json(section) if section else b"" for section in (events, *buckets)]
    return pack_block(PART, [to_json(summary), older, rows, *sections])


def source_row(name: str, data: bytes) -> tuple[str, str]:
    try:
        return name, decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        return name, data.decode("utf-8", "replace").replace("\r\n", "\n")
