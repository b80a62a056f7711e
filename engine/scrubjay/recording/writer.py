"""Turn the recorder's entries into the parts of a `.jay` file.

There are no keyframes of the whole heap. Each object's changes are filed under its own number,
and now and then it is written whole, so that reading one object never means reading the others.
"""

import sys
from array import array
from collections.abc import Callable
from importlib.util import decode_source
from typing import Any

from scrubjay.recorder import protocol
from scrubjay.recorder.protocol import FRAME_TYPE, FREE, NEW, NOT_A_STEP, SET, SPLICE, STALE
from scrubjay.recording.blocks import BUCKETS, PART, STEPS_IN_A_PART, pack_block, to_json
from scrubjay.recording.journal_reader import Entry

# An object is written whole again once replaying its changes would cost as much as its cells.
_COST_OF_A_PART = 1000
_COST_OF_A_CHANGE = 8
_MOST_CELLS_IN_A_PART = 500_000


class _Object:
    __slots__ = ("cells", "changes", "debt", "length", "part", "stale", "type")

    def __init__(self, part: int) -> None:
        self.type = self.length = self.debt = 0
        self.cells: list[Any] = []
        self.stale = False
        self.part = part
        self.changes: list[tuple[Any, ...]] = []


class Writer:
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.steps = 0
        self.facts: dict[str, Any] = {}
        self._write = write
        self._objects: dict[int, _Object] = {}
        self._highest = self._part = 0
        self._rows: dict[str, int] = {}
        self._start_part()

    def add(self, entries: list[Entry]) -> None:
        objects, rows = self._objects, self._steps
        for entry in entries:
            if entry[4] is not None:
                step = len(rows)
                for operation in entry[4]:
                    if operation[0] == SET:
                        _, number, position, cell = operation
                        target = objects[number]
                        if target.part != self._part:
                            self._carry_over(number, target)
                        target.cells[position] = cell
                        target.changes.append((step, position, cell))
                    else:
                        self._apply(step, operation)
                if entry[0] == NOT_A_STEP:
                    continue
            rows.append(entry)
            if len(rows) >= STEPS_IN_A_PART or self._cells > _MOST_CELLS_IN_A_PART:
                self.flush()
                rows = self._steps

    @property
    def steps_seen(self) -> int:
        return self.steps + len(self._steps)

    def flush(self) -> None:
        """Write what has been added as one part."""
        if not (self._steps or self._definitions or self._events):
            return
        summary = {
            "steps": len(self._steps),
            "highest": self._highest,
            "definitions": self._definitions,
            "events": sorted({event[0] for event in self._events}),
        }
        columns = array("I")
        for column in list(zip(*self._steps, strict=True))[:4]:
            columns.extend(array("I", column))
        sections = [
            to_json(summary),
            _little_endian(array("I", self._older)),
            _little_endian(columns),
            to_json(self._events) if self._events else b"",
            *(to_json(bucket) if bucket else b"" for bucket in self._buckets),
        ]
        self._write(pack_block(PART, sections))
        self.steps += len(self._steps)
        self._part += 1
        self._start_part()

    def _start_part(self) -> None:
        self._steps: list[Entry] = []
        self._buckets: list[dict[int, list[tuple[Any, ...]]]] = [{} for _ in range(BUCKETS)]
        self._older: list[int] = []
        self._definitions: list[tuple[str, object]] = []
        self._events: list[tuple[Any, ...]] = []
        self._cells = 0
        self._highest_before = self._highest

    def _carry_over(self, number: int, target: _Object) -> None:
        """An object from an earlier part changes for the first time in this one."""
        target.debt += _COST_OF_A_PART + _COST_OF_A_CHANGE * len(target.changes)
        target.part, target.changes = self._part, []
        if target.debt >= len(target.cells):
            target.debt = 0
            target.changes.append((-1, target.type, target.cells[:], target.length))
            self._cells += len(target.cells)
            if target.stale:
                target.changes.append((-1, True))
        self._buckets[number % BUCKETS][number] = target.changes
        self._older.append(number)

    def _apply(self, step: int, operation: tuple[Any, ...]) -> None:
        kind, number = operation[0], operation[1]
        if kind > FREE:
            self._apply_other(operation)
            return
        target = self._objects.get(number)
        if target is None:
            if kind != NEW:
                return
            target = self._objects[number] = _Object(self._part)
            self._buckets[number % BUCKETS][number] = target.changes
            if number > self._highest:
                self._highest = number
            elif number <= self._highest_before:
                self._older.append(number)
        if kind == FREE:
            del self._objects[number]
            if target.type != FRAME_TYPE:
                return
        if target.part != self._part:
            self._carry_over(number, target)
        if kind == NEW:
            _, _, target.type, cells, target.length = operation
            target.cells, target.stale = cells[:], False
            self._cells += len(cells)
        elif kind == SPLICE:
            _, _, start, stop, cells, target.length = operation
            target.cells[start:stop] = cells
            target.debt += len(cells)
            self._cells += len(cells)
        elif kind == STALE:
            target.stale = operation[2]
        target.changes.append((step, *operation[2:]))

    def _apply_other(self, operation: tuple[Any, ...]) -> None:
        step = self.steps_seen - 1
        match operation:
            case (protocol.DEFINE, table, index, row) if index == self._rows.get(table, 0):
                self._rows[table] = index + 1
                self._definitions.append((table, source_row(*row) if table == "files" else row))
            case (protocol.OUTPUT, line_step, stream, text):
                self._events.append(("output", step, step - line_step, stream, text))
                self._cells += len(text) // 16
            case (protocol.INPUT, data):
                self._events.append(("input", data.decode("latin-1")))
                self._cells += len(data) // 16
            case (protocol.NOTE, kind, data):
                self._events.append(("note", step, kind, data))
            case (protocol.FACT, name, value):
                self.facts[name] = value
                if name == "python_version":
                    self._definitions.append(("python", value))


def source_row(name: str, data: bytes) -> tuple[str, str]:
    try:
        return name, decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        return name, data.decode("utf-8", "replace").replace("\r\n", "\n")


def _little_endian(numbers: "array[int]") -> bytes:
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers.tobytes()
