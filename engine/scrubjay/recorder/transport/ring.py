"""The recorder's end of the shared file that `protocol` describes."""

from __future__ import annotations

import mmap
import os
from os import _exit, getpid, getppid
from time import sleep, time_ns

from ..paths import isfile
from .protocol import (
    CHILD_PREFIX,
    COUNTS,
    FRAGMENTS,
    HEADER_BYTES,
    JOURNAL_FILE,
    LET_GO,
    LIMIT_STATUS,
    SEALED,
    SLOT_BYTES,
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
            if not self._is_still_read():
                return
            sleep(0.001)
        words[SEALED] += 1
        self._slot = words[SEALED] % SLOTS
        self._at = HEADER_BYTES + self._slot * self._slot_bytes
        self._end = self._at + self._slot_bytes

    def _is_still_read(self) -> bool:
        if getppid() != self._parent:
            _exit(LIMIT_STATUS)
        return True


class ChildRing(Ring):
    """A child process makes a journal of its own in the run's folder, where the writer finds it.

    It may outlive the run, as a daemon does, and then goes on unrecorded.
    """

    def __init__(self, run_folder: str) -> None:
        """Raises OSError if the run is over, or the disk is full."""
        name = f"{CHILD_PREFIX}{time_ns()}-{getpid()}"
        draft, folder = os.path.join(run_folder, f".{name}"), os.path.join(run_folder, name)
        os.mkdir(draft)
        with open(os.path.join(draft, JOURNAL_FILE), "wb") as file:
            file.write(bytes(HEADER_BYTES + SLOTS * SLOT_BYTES))
        os.rename(draft, folder)
        super().__init__(folder)
        self._file = os.path.join(folder, JOURNAL_FILE)

    def _is_still_read(self) -> bool:
        if isfile(self._file) and not self.words[LET_GO]:
            return True
        self.detach()
        self.words[LET_GO] = 1
        return False
