"""Our end of the journal that the recorder writes (see `recorder/protocol.py`).

This is the only use of `marshal`: between our own two processes, never on a stored file.
"""

import marshal
import mmap
from pathlib import Path
from typing import Any, TypeAlias

from scrubjay.recorder.transport.protocol import (
    COUNTS,
    FRAGMENTS,
    HEADER_BYTES,
    JOURNAL_FILE,
    SEALED,
    SLOT_BYTES,
    SLOTS,
    TAKEN,
)

Batch: TypeAlias = tuple[bytes, list[tuple[Any, ...]], list[int], list[tuple[Any, ...]]]

_SLOT_SIZES = (SLOT_BYTES, 1 << 13, 1 << 9)


class JournalReader:
    def __init__(self, folder: Path, exists: bool = False) -> None:
        """A child process makes its own."""
        with (folder / JOURNAL_FILE).open("r+b" if exists else "w+b", buffering=0) as file:
            if not exists:
                # Real zeros, not a hole: a mapped page that the disk has no room for is fatal.
                written = file.write(bytes(HEADER_BYTES + SLOTS * SLOT_BYTES))
                fitting = [size for size in _SLOT_SIZES if HEADER_BYTES + SLOTS * size <= written]
                if not fitting:
                    raise OSError(f"there is no room in {folder.parent}")
                file.truncate(HEADER_BYTES + SLOTS * fitting[0])
            self._memory = mmap.mmap(file.fileno(), 0)
        self.slot_bytes = (len(self._memory) - HEADER_BYTES) // SLOTS
        self.words = memoryview(self._memory)[:HEADER_BYTES].cast("q")
        self._already_read = 0
        self._fragments: list[bytes] = []

    def has_sealed_slot(self) -> bool:
        return self.words[TAKEN] < self.words[SEALED]

    def take_sealed(self) -> list[Batch]:
        """Empty the oldest full slot."""
        words = self.words
        slot = words[TAKEN] % SLOTS
        if words[FRAGMENTS + slot]:
            self._fragments.append(self._bytes(slot)[: words[FRAGMENTS + slot]])
            batches = []
            if words[COUNTS + slot]:
                batches = [marshal.loads(b"".join(self._fragments))]
                self._fragments = []
        else:
            batches = self.peek()
        self._already_read = words[COUNTS + slot] = words[FRAGMENTS + slot] = 0
        words[TAKEN] += 1
        return batches

    def peek(self) -> list[Batch]:
        """The new batches of the oldest slot, which the recorder may still be filling."""
        slot = self.words[TAKEN] % SLOTS
        count = self.words[COUNTS + slot]
        if count == self._already_read or self.words[FRAGMENTS + slot]:
            return []
        batches: list[Batch] = marshal.loads(b"[" + count.to_bytes(4, "little") + self._bytes(slot))
        del batches[: self._already_read]
        self._already_read = count
        return batches

    def close(self) -> None:
        self.words.release()
        self._memory.close()

    def _bytes(self, slot: int) -> bytes:
        start = HEADER_BYTES + slot * self.slot_bytes
        return self._memory[start : start + self.slot_bytes]
