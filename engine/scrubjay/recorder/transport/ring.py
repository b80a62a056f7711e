"""The recorder's end of the shared file that `protocol` describes."""

from __future__ import annotations

import mmap
import os
from os import _exit, getpid, getppid
from time import sleep

from .protocol import (
    COUNTS,
    FRAGMENTS,
    HEADER_BYTES,
    JOURNAL_FILE,
    LIMIT_STATUS,
    SEALED,
    SLOTS,
    TAKEN,
)


class Ring:
    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, JOURNAL_FILE), "r+b") as file:
            self._use(mmap.mmap(file.fileno(), 0))
        self._process, self._parent = getpid(), getppid()

    def put(self, data: bytes) -> None:
        if getpid() != self._process:
            self.detach()
        size = len(data)
        if size > self._end - self._at:
            self._seal()
        if size <= self._end - self._at:
            # No calls from here on, so that a signal's exception cannot come in between.
            self._memory[self._at : self._at + size] = data
            self._at += size
            self.words[COUNTS + self._slot] += 1
            return
        for start in range(0, size, self._slot_bytes):
            fragment = data[start : start + self._slot_bytes]
            self._memory[self._at : self._at + len(fragment)] = fragment
            self.words[FRAGMENTS + self._slot] = len(fragment)
            self.words[COUNTS + self._slot] = int(start + self._slot_bytes >= size)
            self._seal()

    def detach(self) -> None:
        """From now on write to nowhere. A forked child must leave its parent's journal alone."""
        self._process = getpid()
        self._use(mmap.mmap(-1, len(self._memory)))
        self.words[TAKEN] = 1 << 62

    def _use(self, memory: mmap.mmap) -> None:
        self._memory = memory
        self._slot_bytes = (len(memory) - HEADER_BYTES) // SLOTS
        self.words = memoryview(memory)[:HEADER_BYTES].cast("q")
        self._slot, self._at, self._end = 0, HEADER_BYTES, HEADER_BYTES + self._slot_bytes

    def _seal(self) -> None:
        words = self.words
        # The wait comes first, so that the open slot is never one that has yet to be emptied.
        while words[SEALED] + 1 - words[TAKEN] >= SLOTS:
            if getppid() != self._parent:
                _exit(LIMIT_STATUS)
            sleep(0.001)
        words[SEALED] += 1
        self._slot = words[SEALED] % SLOTS
        self._at = HEADER_BYTES + self._slot * self._slot_bytes
        self._end = self._at + self._slot_bytes
