"""Our end of the journal that the recorder writes (see `recorder/protocol.py`).

This is the only use of `marshal`: between our own two processes, never on a stored file.
"""

import marshal
import mmap
from pathlib import Path
from typing import Any, TypeAlias

from scrubjay.recorder.protocol import (
    COUNTS,
    FRAGMENTS,
    HEADER_BYTES,
    JOURNAL_FILE,
    SEALED,
    SLOTS,
    TAKEN,
)

Entry: TypeAlias = tuple[int, int, int, int, list[tuple[Any, ...]] | None]

_SLOT_SIZES = (1 << 17, 1 << 13, 1 << 9)


class JournalReader:
    def __init__(self, folder: Path) -> None:
        with (folder / JOURNAL_FILE).open("w+b", buffering=0) as file:
            # Real zeros, not a hole: a mapped page that the disk has no room for kills its writer.
            written = file.write(bytes(HEADER_BYTES + SLOTS * _SLOT_SIZES[0]))
            fitting = [size for size in _SLOT_SIZES if HEADER_BYTES + SLOTS * size <= written]
            if not fitting:
                raise OSError(f"there is no room in {folder.parent}")
            self._slot_bytes = fitting[0]
            file.truncate(HEADER_BYTES + SLOTS * self._slot_bytes)
            self._memory = mmap.mmap(file.fileno(), 0)
        self.words = memoryview(self._memory)[:HEADER_BYTES].cast("q")
        self._already_read = 0
        self._fragments: list[bytes] = []

    def has_sealed_slot(self) -> bool:
        return self.words[TAKEN] < self.words[SEALED]

    def take_sealed(self) -> list[Entry]:
        """Empty the oldest full slot."""
        words = self.words
        slot = words[TAKEN] % SLOTS
        if words[FRAGMENTS + slot]:
            self._fragments.append(self._bytes(slot)[: words[FRAGMENTS + slot]])
            entries = []
            if words[COUNTS + slot]:
                entries = [marshal.loads(b"".join(self._fragments))]
                self._fragments = []
        else:
            entries = self.peek()
        self._already_read = words[COUNTS + slot] = words[FRAGMENTS + slot] = 0
        words[TAKEN] += 1
        return entries

    def peek(self) -> list[Entry]:
        """The new entries of the oldest slot, which the recorder may still be filling."""
        slot = self.words[TAKEN] % SLOTS
        count = self.words[COUNTS + slot]
        if count == self._already_read or self.words[FRAGMENTS + slot]:
            return []
        entries: list[Entry] = marshal.loads(b"[" + count.to_bytes(4, "little") + self._bytes(slot))
        del entries[: self._already_read]
        self._already_read = count
        return entries

    def close(self) -> None:
        self.words.release()
        self._memory.close()

    def _bytes(self, slot: int) -> bytes:
        start = HEADER_BYTES + slot * self._slot_bytes
        return self._memory[start : start + self._slot_bytes]
