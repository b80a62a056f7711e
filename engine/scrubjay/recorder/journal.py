"""The recorder's end of the journal that `protocol` describes."""

from __future__ import annotations

import mmap
import os
from marshal import dumps
from os import _exit, getppid
from time import sleep

from .protocol import (
    COUNTS,
    DEFINE,
    FRAGMENTS,
    HEADER_BYTES,
    JOURNAL_FILE,
    LIMIT_STATUS,
    MARSHAL_VERSION,
    NOT_A_STEP,
    SEALED,
    SLOTS,
    STARTED,
    TAKEN,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Journal:
    def __init__(self, folder: str, on_alarm: Callable[[], None]) -> None:
        with open(os.path.join(folder, JOURNAL_FILE), "r+b") as file:
            self._memory = mmap.mmap(file.fileno(), 0)
        self.words = memoryview(self._memory)[:HEADER_BYTES].cast("q")
        self.words[STARTED] = 1
        self._slot_bytes = (len(self._memory) - HEADER_BYTES) // SLOTS
        self.operations: list[tuple[object, ...]] = []
        """What has changed since the last step. It goes out with the next."""
        self.steps = 0
        self.alarm = 0
        """`on_alarm` is called before this step is written."""
        self._on_alarm = on_alarm
        self._parent = getppid()
        self._rows: dict[str, int] = {}
        self._write = self._memory.write
        self._open_slot()

    def step(self, site: int, frame: int, depth: int, thread: int) -> int:
        """Write a step and return its index."""
        index = self.steps
        if index >= self.alarm:
            self._on_alarm()
        operations = self.operations
        if operations:
            data = dumps((site, frame, depth, thread, operations), MARSHAL_VERSION)
            del operations[:]
        else:
            data = dumps((site, frame, depth, thread, None), MARSHAL_VERSION)
        # This is `_put`, spelled out because it runs for every step. The counting comes first:
        # a signal's exception can only arrive after the call.
        self._room -= len(data)
        self.steps = index + 1
        if self._room < 0:
            self._overflow(data)
        else:
            self._count += 1
            self._write(data)
            self.words[self._count_word] = self._count
        return index

    def send(self, *operation: object) -> None:
        """Write an operation now, between steps."""
        self._put(dumps((NOT_A_STEP, 0, 0, 0, [operation]), MARSHAL_VERSION))

    def define(self, table: str, row: object) -> int:
        """Add a row to one of the recording's tables and return its index."""
        index = self._rows.get(table, 0)
        self.operations.append((DEFINE, table, index, row))
        self._rows[table] = index + 1
        return index

    def detach(self) -> None:
        """From now on write to nowhere. A forked child must leave its parent's journal alone."""
        self._memory = mmap.mmap(-1, len(self._memory))
        self._write = self._memory.write
        self.words = memoryview(self._memory)[:HEADER_BYTES].cast("q")
        self.words[TAKEN] = 1 << 62
        self._open_slot()

    def _put(self, data: bytes) -> None:
        self._room -= len(data)
        if self._room < 0:
            self._overflow(data)
        else:
            self._count += 1
            self._write(data)
            self.words[self._count_word] = self._count

    def _overflow(self, data: bytes) -> None:
        self._seal()
        if len(data) <= self._slot_bytes:
            self._put(data)
            return
        for start in range(0, len(data), self._slot_bytes):
            fragment = data[start : start + self._slot_bytes]
            self._write(fragment)
            self.words[FRAGMENTS + self._slot] = len(fragment)
            self.words[self._count_word] = int(start + self._slot_bytes >= len(data))
            self._seal()

    def _seal(self) -> None:
        words = self.words
        # The wait comes first, so that the open slot is never one that has yet to be emptied.
        while words[SEALED] + 1 - words[TAKEN] >= SLOTS:
            if getppid() != self._parent:
                _exit(LIMIT_STATUS)
            sleep(0.001)
        words[SEALED] += 1
        self._open_slot()

    def _open_slot(self) -> None:
        self._slot = self.words[SEALED] % SLOTS
        self._count_word = COUNTS + self._slot
        self._count = 0
        self._room = self._slot_bytes
        self._memory.seek(HEADER_BYTES + self._slot * self._slot_bytes)
