"""Random access to the parts of an open `.jay` file. Nothing is unpacked until it is asked for."""

import functools
import hashlib
import json
import os
import threading
from bisect import bisect_right
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import RecordingError
from scrubjay.files import open_replaceable
from scrubjay.recorder.transport.protocol import ROW_BYTES, WINDOW
from scrubjay.recording.format import blocks
from scrubjay.recording.format.blocks import Block, from_json, inflate, json_member
from scrubjay.recording.format.cells import CellChange
from scrubjay.recording.format.damage import checked
from scrubjay.recording.format.dropped_start import DroppedStart
from scrubjay.recording.format.recent import Recent

_LARGEST_SUMMARY = 64 << 20
_MOST_OLDER = 16 << 20
_MOST_STEPS_PER_BYTE = 100
_PART_BITS = 24
_CACHED_CHANGES = 20_000


class Parts:
    def __init__(self, path: Path) -> None:
        self.head: Any = None
        self.tail: Any = None
        self.starts = [0]
        """The first step of each part, and then the number of steps."""
        self.definitions: list[tuple[str, Any]] = []
        self.unchecked: int | None = None
        """The first step that hindsight had yet to confirm when the recording ended."""
        self.cut = DroppedStart()
        self._blocks: list[Block] = []
        self._highest: list[int] = []
        self._events: dict[str, list[int]] = {}
        self._lock = threading.Lock()
        self._file = _open(path)
        self.columns = functools.lru_cache(64)(self.read_columns)
        self._texts = functools.lru_cache(96)(self._read_text)
        self._changes = Recent(self._read_changes, _CACHED_CHANGES)
        try:
            self.format = blocks.check_signature(self._file, str(path))
            self._read_summaries(path)
        except BaseException:
            self._file.close()
            raise

    def close(self) -> None:
        self._file.close()

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self.close()

    def part_of(self, step: int) -> int:
        return bisect_right(self.starts, step) - 1

    def window(self, part: int) -> int:
        """The step that the offsets in a part count from."""
        start = self.starts[part]
        return start - (start + self.cut.dropped) % WINDOW if part else 0

    def parts_with(self, number: int) -> list[int]:
        """The parts, in order, in which an object or a frame appears or changes."""
        born = bisect_right(self._highest, number - 1)
        if not 0 < number < 1 << 32 or born == len(self._highest):
            return []
        bounds = np.array([number << _PART_BITS, (number + 1) << _PART_BITS], np.int64)
        low, high = self._older.searchsorted(bounds)
        later: list[int] = (self._older[low:high] & ((1 << _PART_BITS) - 1)).tolist()
        return [born, *later]

    @checked
    def events(self, kind: str) -> list[list[Any]]:
        found = []
        for part in self._events.get(kind, ()):
            events = from_json(self._section(self._blocks[part], blocks.EVENTS))
            found += [event[1:] for event in events if event[0] == kind]
        return [self.cut.event(kind, event) for event in found] if self.cut else found

    def digest(self, part: int) -> bytes:
        offsets = self._blocks[part].offsets
        return hashlib.sha256(self._read(offsets[blocks.FIRST_BUCKET], offsets[-1])).digest()

    @checked
    def read_columns(self, part: int) -> NDArray[np.uint32]:
        """Four rows: site, frame, depth and thread."""
        steps = self.starts[part + 1] - self.starts[part]
        data = self._section(self._blocks[part], blocks.COLUMNS, ROW_BYTES * steps)
        return np.frombuffer(data, "<u4").reshape(steps, 4).T

    @checked
    def bucket(self, part: int, bucket: int) -> dict[int, list[CellChange]]:
        stored = json.loads(self._read_text(part, bucket))
        return {int(number): _as_changes(changes) for number, changes in stored.items()}

    def changes(self, number: int, part: int) -> list[CellChange]:
        """Those of one object or frame."""
        return self._changes.get((number, part))

    @checked
    def _read_changes(self, place: tuple[int, int]) -> tuple[list[CellChange], int]:
        number, part = place
        changes = _as_changes(json_member(self._texts(part, number % blocks.BUCKETS), number) or [])
        return changes, 10 + len(changes) + sum(map(_cells_in, changes[:1])) // 4

    def _read_text(self, part: int, bucket: int) -> str:
        data = self._section(self._blocks[part], blocks.FIRST_BUCKET + bucket)
        return data.decode("utf-8", "surrogatepass") or "{}"

    def _section(self, block: Block, index: int, most: int = blocks.LARGEST_SECTION) -> bytes:
        return inflate(self._read(*block.offsets[index : index + 2]), most)

    def _read(self, start: int, stop: int) -> bytes:
        with self._lock:
            if self._file.closed:
                raise RecordingError("The recording has been closed. Open it again.")
            self._file.seek(start)
            return self._file.read(stop - start)

    @checked
    def _read_summaries(self, path: Path) -> None:
        size = os.fstat(self._file.fileno()).st_size
        older: list[NDArray[np.int64]] = [np.empty(0, np.int64)]
        for block in blocks.sound_blocks(self._file, size):
            data = from_json(self._section(block, blocks.SUMMARY, _LARGEST_SUMMARY))
            if (block.tag == blocks.HEAD) != (self.head is None):
                break
            if block.tag == blocks.HEAD:
                self.head = data
            elif block.tag == blocks.TAIL:
                self.tail = data
                break
            else:
                numbers = np.frombuffer(self._section(block, blocks.OLDER, _MOST_OLDER), "<u4")
                older.append(numbers.astype(np.int64) << _PART_BITS | len(self._blocks))
                self._add_part(block, data)
        if self.head is None:
            raise RecordingError(f"{path} is damaged at its very start. Record the program again.")
        self._older = np.sort(np.concatenate(older))

    def _add_part(self, block: Block, summary: dict[str, Any]) -> None:
        steps = summary["steps"]
        room = _MOST_STEPS_PER_BYTE * (
            block.offsets[blocks.COLUMNS + 1] - block.offsets[blocks.COLUMNS]
        )
        if "cut" in summary and not self._blocks:
            self.cut = DroppedStart(**summary["cut"])
        else:
            room = min(WINDOW, room)
        if type(steps) is not int or not 0 <= steps <= room:
            raise ValueError("a part cannot hold that many steps")
        for kind in summary["events"]:
            self._events.setdefault(kind, []).append(len(self._blocks))
        self.definitions += [(table, row) for table, row in summary["definitions"]]
        self.starts.append(self.starts[-1] + steps)
        unchecked = summary.get("unchecked")
        self.unchecked = None if unchecked is None else self.cut.since(int(unchecked))
        self._highest.append(int(summary["highest"]))
        self._blocks.append(block)


def _as_changes(stored: Any) -> list[CellChange]:
    """Each is a list that begins with an offset. The rest is checked when it is applied."""
    if type(stored) is not list or not {int}.issuperset(map(type, map(itemgetter(0), stored))):
        raise ValueError("not a list of changes")
    return stored


def _cells_in(change: CellChange) -> int:
    return sum(len(field) for field in change if isinstance(field, list))


def _open(path: Path) -> BinaryIO:
    if path.is_dir():
        raise RecordingError(f"{path} is a folder. Name a .jay file.")
    if path.exists() and not path.is_file():
        raise RecordingError(f"{path} is not an ordinary file. Name a .jay file.")
    try:
        return open_replaceable(path)
    except FileNotFoundError:
        raise RecordingError(f"There is no file {path}. Check the name and the folder.") from None
    except OSError as error:
        raise RecordingError(f"Cannot read {path}: {error.strerror}.") from error
