"""The recorder's end of the shared file that `protocol` describes."""

from __future__ import annotations

import mmap
import os
from os import _exit, getppid
from time import sleep

from .protocol import (
    COUNTS,
    FRAGMENTS,
    HEADER_BYTES,
    JOURNAL_FILE,
    LIMIT_STATUS,
    SEALED,
    SLOTS,
    STARTED,
    TAKEN,
)


class Ring:
    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, JOURNAL_FILE), "r+b") as file:
            self._use(mmap.mmap(file.fileno(), 0))
        self.words[STARTED] = 1
        self._parent = getppid()

    def put(self, data: bytes) -> None:
        if len(data) > self._room:
            self._seal()
        if len(data) <= self._room:
            # The counting comes first: a signal's exception can only arrive after the call.
            self._room -= len(data)
            self._count += 1
            self._memory.write(data)
            self.words[COUNTS + self._slot] = self._count
            return
        for start in range(0, len(data), self._slot_bytes):
            stop = start + self._slot_bytes
            self.words[FRAGMENTS + self._slot] = self._memory.write(data[start:stop])
            self.words[COUNTS + self._slot] = int(stop >= len(data))
            self._seal()

    def detach(self) -> None:
        """From now on write to nowhere. A forked child must leave its parent's journal alone."""
        self._use(mmap.mmap(-1, len(self._memory)))
        self.words[TAKEN] = 1 << 62

    def _use(self, memory: mmap.mmap) -> None:
        self._memory = memory
        self._slot_bytes = (len(memory) - HEADER_BYTES) // SLOTS
        self.words = memoryview(memory)[:HEADER_BYTES].cast("q")
        self._open_slot()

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
        self._count = 0
        self._room = self._slot_bytes
        self._memory.seek(HEADER_BYTES + self._slot * self._slot_bytes)
