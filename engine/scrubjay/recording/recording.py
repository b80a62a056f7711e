"""An open recording."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import RecordingError
from scrubjay.recording.child_files import children_of, parent_from_json
from scrubjay.recording.ending import Ending, ending_from_json
from scrubjay.recording.format.damage import checked, damaged
from scrubjay.recording.format.parts import Parts
from scrubjay.recording.format.store import Store
from scrubjay.recording.settings import RunSettings, settings_from_json
from scrubjay.recording.state import State
from scrubjay.recording.steps import Lane, Site, Step


@dataclass(frozen=True, slots=True)
class Columns:
    """A run of steps as arrays, for searching. `site` indexes `Recording.sites`."""

    site: NDArray[np.int32]
    frame: NDArray[np.int32]
    depth: NDArray[np.int32]
    thread: NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Output:
    step: int
    """The last step before it was written, or -1. It is there to see from the next step on."""
    stream: Literal["stdout", "stderr", "stdin"]
    text: str
    line_step: int = -1
    """The step of the line that wrote it. It is earlier than `step` in `print(f())`."""


@dataclass(frozen=True, slots=True)
class Note:
    step: int
    """The last step before it was made, or -1."""
    data: Mapping[str, Any]


class Recording:
    """A run, step by step. Opening one runs nothing. It may be read from several threads."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.abspath(path))
        self._parts = Parts(path)
        self.store = Store(self._parts)
        self._decode_header(self._parts)

    @checked
    def _decode_header(self, parts: Parts) -> None:
        self.format = parts.format
        self.identity = bytes.fromhex(parts.head["identity"]).hex()
        self.python_version = self.store.tables.python_version
        self.sites: Sequence[Site] = self.store.tables.sites
        self.lanes: Sequence[Lane] = self.store.tables.lanes
        self.threads: Sequence[str] = [lane.name for lane in self.lanes]
        self.ending: Ending = ending_from_json(parts.tail, len(self))
        self.dropped = parts.cut.dropped
        """How many of the run's first steps were not kept."""
        self.opening = min(parts.cut.opening, len(self))
        """So many first steps stand for the calls that were under way at the cut. The values that
        they show are those at the cut."""
        self.has_end = parts.tail is not None
        self.parent = parent_from_json(parts.head.get("parent"))
        """Unless this is a child process's recording, None."""
        self.subject = str(parts.head.get("subject", "program"))
        """`program` or, if it was made from inside one, `block`, `cell` or `test`."""
        self._settings = settings_from_json(parts.head["settings"])
        script = parts.head["script"]
        script = {str(script[0]): str(script[1])} if script else {}
        self.sources: Mapping[str, str] = {**script, **self.store.tables.sources}
        """By absolute file name: the text that ran, with `\\n` for line ends."""
        main = [site.code.file for site in self.sites if site.code.module == "__main__"]
        self.main_file: str | None = next(iter([*main, *self.sources]), None)
        self._notes: dict[str, Sequence[Note]] = {}

    @classmethod
    def open(cls, path: Path | str) -> Self:
        """Raises `RecordingError`. A cut or damaged file opens up to the damage."""
        return cls(Path(path))

    def close(self) -> None:
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._parts.starts[-1]

    def __bool__(self) -> bool:
        return True

    @cached_property
    @checked
    def settings(self) -> RunSettings:
        """As it ran, with its seeds and the input that it read, so that it can be repeated."""
        data = b"".join(text.encode("latin-1") for (text,) in self._parts.events("input"))
        return replace(self._settings, input=data.decode("utf-8", "surrogateescape") or None)

    @cached_property
    def children(self) -> Sequence[Path]:
        """The recordings of the run's child processes that lie beside this one."""
        return children_of(self.path, self.identity) if self._settings.children else []

    @property
    def missing_steps(self) -> str | None:
        """If a line may have run with no step to show for it here, a sentence that says why."""
        if self.parent is not None:
            return "This recording is of one child process alone."
        if self.dropped:
            return f"The run's first {self.dropped:,} steps were not kept."
        if self.subject != "program":
            return f"This recording is of one {self.subject} alone."
        if self.ending.started_children and self._settings.children:
            return "The program's child processes have recordings of their own."
        if self.ending.started_children:
            return "Python child processes ran unrecorded."
        return None

    @cached_property
    @checked
    def output(self) -> Sequence[Output]:
        steps, streams = (
            range(-1, len(self)),
            {name: name for name in ("stdout", "stderr", "stdin")},
        )
        return [
            Output(steps[step + 1], streams[stream], text + "", steps[step - back + 1])  # type: ignore[arg-type]
            for step, back, stream, text in self._parts.events("output")
        ]

    def notes(self, kind: str) -> Sequence[Note]:
        """`test` for each test's result, `turtle` for each stroke of a drawing."""
        if kind not in self._notes:
            self._notes[kind] = self._decode_notes(kind)
        return self._notes[kind]

    @checked
    def _decode_notes(self, kind: str) -> Sequence[Note]:
        steps, notes = range(-1, len(self)), self._parts.events("note")
        return [Note(steps[n[0] + 1], dict(n[2])) for n in notes if n[1] == kind]

    def step(self, index: int) -> Step:
        if not 0 <= index < len(self):
            has = f"its steps are 0 to {len(self) - 1}" if len(self) else "it has no steps"
            raise RecordingError(f"The recording has no step {index}: {has}.")
        return self.store.step(int(index))

    def steps(self, start: int = 0, stop: int | None = None) -> Iterator[Step]:
        stop = len(self) if stop is None else min(stop, len(self))
        for first in range(max(start, 0), stop, 4096):
            block = self.columns(first, min(first + 4096, stop))
            rows = (block.site, block.frame, block.depth, block.thread)
            for index, (site, *rest) in enumerate(np.stack(rows, 1).tolist(), first):
                yield Step(index, self.sites[site], *rest)

    def columns(self, start: int = 0, stop: int | None = None) -> Columns:
        parts = self._parts
        start = max(start, 0)
        stop = max(start, len(self) if stop is None else min(stop, len(self)))
        rows = np.empty((4, stop - start), np.int32)
        wanted = range(parts.part_of(start), parts.part_of(stop - 1) + 1) if stop > start else ()
        read = parts.columns if len(wanted) <= 16 else parts.read_columns
        for part in wanted:
            first, block = parts.starts[part], read(part)
            low, high = max(start, first), min(stop, parts.starts[part + 1])
            rows[:, low - start : high - start] = block[:, low - first : high - first]
        if rows.size and not (
            rows.min() >= 0
            and rows[0].max() < len(self.sites)
            and rows[3].max() < len(self.threads)
        ):
            raise damaged()
        return Columns(*rows)

    def state(self, index: int) -> State:
        return State(self, self.step(index))

    def changes(
        self, number: int, name: str | None = None, within: range | None = None
    ) -> Sequence[int]:
        """The steps that first show a change of an object or a scope, or of one name in it.

        Some of them may turn out to have changed nothing.
        """
        return self.store.changes(number, name, range(len(self)) if within is None else within)

    def unseen(self, number: int, index: int) -> range | None:
        """If an object is stale at a step because unrecorded code changed it: the steps that may
        show it wrongly. The change came after `start - 1`, and `stop` is the first to show it."""
        return self.store.unseen(number, index)

    def changed_at(self, index: int) -> Sequence[int]:
        """The numbers of the objects and scopes that a step first shows changed."""
        return self.store.changed_at(self.step(index).index)

    def fingerprint(self, index: int) -> tuple[range, bytes]:
        """A run of steps around this one, and a digest of all that changes in it."""
        part = self._parts.part_of(self.step(index).index)
        return range(*self._parts.starts[part : part + 2]), self._parts.digest(part)
