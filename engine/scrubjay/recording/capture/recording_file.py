"""A `.jay` file while it is being written: its head, its parts as the steps come, and its tail."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from scrubjay.errors import RunError
from scrubjay.recorder.transport.protocol import LIMIT_STATUS, STARTED
from scrubjay.recording.capture.destination import Destination
from scrubjay.recording.capture.journal_reader import Batch, JournalReader
from scrubjay.recording.capture.last_steps import LastStepsWriter
from scrubjay.recording.capture.writer import Writer, source_row
from scrubjay.recording.ending import Ending, limit_reached
from scrubjay.recording.format.blocks import HEAD, SIGNATURE, TAIL, pack_block, to_json
from scrubjay.recording.settings import RunSettings, settings_to_json


class _FileIsFull(Exception):
    pass


class RecordingFile:
    """A full disk raises nothing: the file ends there, and `own_ending` says why."""

    def __init__(self, settings: RunSettings, path: Path, **head: object) -> None:
        self.identity = os.urandom(16).hex()
        self.is_full = False
        self._limits = settings.limits
        self._error: OSError | None = None
        self._file = Destination(path)
        self._has_name = False
        self._writer = Writer(self._write_part)
        if settings.keep_last is not None:
            self._writer = LastStepsWriter(self._write_part, self._start_again, settings.keep_last)
        head = {"identity": self.identity, "settings": settings_to_json(settings), **head}
        self._head = SIGNATURE + pack_block(HEAD, [to_json({"script": None, **head})])
        try:
            if settings.keep_last is not None and self._file.is_device:
                raise RunError(f"To keep only the last steps, {path} must be an ordinary file.")
            self._file.write(self._head)
        except (OSError, RunError):
            self.close()
            raise

    @property
    def facts(self) -> dict[str, Any]:
        """What the recorder has reported about the run as a whole."""
        facts, cut = dict(self._writer.facts), self._writer.cut
        if "failure" in facts:
            facts["failure"] = cut.failure(facts["failure"])
        if "gap" in facts:
            facts["gap"] = (cut.since(facts["gap"][0]), facts["gap"][1])
        return facts

    @property
    def steps(self) -> int:
        """So far, with those that have been dropped."""
        return self._writer.steps if self.has_stopped else self._writer.steps_received

    @property
    def dropped(self) -> int:
        return self._writer.cut.dropped

    @property
    def has_stopped(self) -> bool:
        return self.is_full or self._error is not None

    def take_its_name(self, path: Path | None = None) -> None:
        """Until then, an older recording of that name is left alone."""
        if not self._has_name:
            self._has_name = True
            with self._noting_errors():
                self._file.take_its_name(path)

    def add(self, batches: list[Batch], size: int) -> None:
        if not self.has_stopped:
            with self._noting_errors():
                self._writer.add(batches, size)

    def save(self) -> None:
        if not self.has_stopped:
            with self._noting_errors():
                self._writer.save()

    def copy(self, journal: JournalReader, everything: bool) -> None:
        """From the journal to the file: one full slot, or all that there is."""
        if not journal.words[STARTED]:
            return
        while journal.has_sealed_slot():
            self.add(journal.take_sealed(), journal.slot_bytes)
            if not everything:
                return
        if everything:
            self.add(journal.peek(), 0)
            self.save()

    def own_ending(self, exit_code: int | None) -> Ending | None:
        """If the file has ended before the run did."""
        if self._error is not None:
            cause = self._error.strerror
            reason = f"The recording ends early: {cause}. Make room, or write it somewhere else."
            return Ending("cut-short", exit_code, reason)
        return limit_reached("file_bytes", self._limits, LIMIT_STATUS) if self.is_full else None

    def finish(self, ending: Ending) -> Ending:
        """The result is the ending as the file has it."""
        ending = replace(ending, started_children="children" in self.facts)
        with suppress(OSError):
            self._file.take_its_name()
            self._file.write(pack_block(TAIL, [to_json(asdict(ending))]))
        self._file.require_its_name()
        return ending

    def close(self) -> None:
        """A file that never took its name is removed."""
        self._file.close()

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
            if self._has_name:  # It may have been started again.
                self._file.take_its_name()
        except _FileIsFull:
            self.is_full = True
        except OSError as error:
            self._error = error

    def _start_again(self, opening: bytes, later_bytes: int) -> None:
        self._file.start_again(self._head + opening, later_bytes)

    def _write_part(self, data: bytes) -> None:
        if self._file.size + len(data) > self._limits.file_bytes:
            raise _FileIsFull
        self._file.write(data)


def script_row(settings: RunSettings) -> tuple[str, str] | None:
    """For the head, since a script with a syntax error never reaches the recorder."""
    script = settings.script
    if script is None or not script.is_file() or script.suffix in (".pyc", ".pyz", ".zip"):
        return None
    return source_row(str(script), script.read_bytes())
