"""Follow a program's Python child processes, each into a recording of its own.

A child makes a journal in the run's folder, and we find it there (see `ChildRing`).
"""

import itertools
import os
import shutil
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from scrubjay.errors import RunError
from scrubjay.recorder.transport.protocol import (
    CHILD_PREFIX,
    LET_GO,
    LIMIT_STATUS,
    STOP,
)
from scrubjay.recording.capture.journal_reader import JournalReader
from scrubjay.recording.capture.recording_file import RecordingFile
from scrubjay.recording.child_files import child_path, numbered_children
from scrubjay.recording.ending import Ending, limit_reached, natural_ending
from scrubjay.recording.settings import RunSettings

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BETWEEN_SAVES = 0.25
_SECONDS_FOR_STRAGGLERS = 1.0


class _Child:
    def __init__(self, folder: Path, file: RecordingFile, pid: int) -> None:
        self.folder, self.file = folder, file
        self.journal = JournalReader(folder, exists=True)
        self.started = self.saved = time.monotonic()
        self._process: psutil.Process | None = None
        with suppress(psutil.Error):
            self._process = psutil.Process(pid)

    def is_running(self) -> bool:
        with suppress(psutil.Error):
            process = self._process
            return bool(process and process.is_running() and process.status() != "zombie")
        return False


class Children:
    def __init__(self, settings: RunSettings, folder: Path, path: Path, identity: str) -> None:
        """`path` and `identity` are those of the program's own recording."""
        self.paths: list[Path] = []
        """Of those that have ended. A child that ran none of the program's code has none."""
        self.limit: str | None = None
        """One that a child has passed."""
        self.problem: str | None = None
        self._settings, self._folder, self._path, self._identity = settings, folder, path, identity
        self._running: dict[str, _Child] = {}
        self._known: set[str] = set()
        self._names: dict[_Child, Path] = {}
        self._numbers = itertools.count(1)
        self._looked = 0.0
        self._is_stopping = False

    def follow(self) -> bool:
        """Do a little of the work. False if there was none to do."""
        now = time.monotonic()
        if now - self._looked > _SECONDS_BETWEEN_LOOKS:
            self._looked = now
            self._look()
        busy = [child for child in self._running.values() if child.journal.has_sealed_slot()]
        for child in self._running.values():
            if child in busy or now - child.saved > _SECONDS_BETWEEN_SAVES:
                child.saved = now
                self._copy(child, everything=child not in busy)
        return bool(busy)

    def stop(self) -> None:
        self._is_stopping = True
        for child in self._running.values():
            child.journal.words[STOP] = 1

    def finish(self) -> None:
        """The program has ended. Children that outlive it go on unrecorded."""
        deadline = time.monotonic() + _SECONDS_FOR_STRAGGLERS
        self._look()
        while self._running and time.monotonic() < deadline:
            if not self.follow():
                time.sleep(0.002)
        for name in list(self._running):
            self._finish(name, is_running=True)

    def close(self) -> None:
        for name in list(self._running):
            self._release(name)

    def _look(self) -> None:
        names = {name for name in os.listdir(self._folder) if name.startswith(CHILD_PREFIX)}
        for name in sorted(names - self._known):
            self._begin(name)
        self._known = names
        for name, child in list(self._running.items()):
            if not child.is_running():
                self._finish(name, is_running=False)

    def _begin(self, name: str) -> None:
        folder = self._folder / name
        pid = int(name.rpartition("-")[2])
        parent = {"identity": self._identity, "name": self._path.name, "pid": pid}
        try:
            file = RecordingFile(self._settings, child_path(self._path, 0), parent=parent)
            self._running[name] = _Child(folder, file, pid)
        except (OSError, RunError) as error:
            self.problem = f"A child process could not be recorded: {error}"
            shutil.rmtree(folder, ignore_errors=True)  # So that it does not wait for us.
        if self._is_stopping:
            self.stop()

    def _copy(self, child: _Child, everything: bool) -> None:
        child.file.copy(child.journal, everything)
        if child.file.steps and child not in self._names:
            self._names[child] = child_path(self._path, next(self._numbers))
            child.file.take_its_name(self._names[child])
        self.limit = self.limit or child.file.facts.get("limit")

    def _finish(self, name: str, is_running: bool) -> None:
        child = self._running[name]
        self._copy(child, everything=True)
        if child in self._names:
            seconds = round(time.monotonic() - child.started, 3)
            try:
                child.file.finish(replace(self._ending(child.file, is_running), seconds=seconds))
                self.paths.append(self._names.pop(child))
            except RunError as error:
                self.problem = str(error)
        self._release(name)

    def _release(self, name: str) -> None:
        child = self._running.pop(name)
        child.journal.words[LET_GO] = 1
        child.journal.close()
        child.file.close()
        shutil.rmtree(child.folder, ignore_errors=True)

    def _ending(self, file: RecordingFile, is_running: bool) -> Ending:
        """Only its parent is told a process's exit status, so we have the child's own word."""
        facts = file.facts
        if ending := file.own_ending(None):
            return ending
        if facts.get("limit"):
            return limit_reached(facts["limit"], self._settings.limits, LIMIT_STATUS)
        if "end" in facts:
            is_whole = facts["end"] == "finished"
            status = facts.get("status", 1 if "failure" in facts else 0 if is_whole else None)
            return natural_ending(facts, status, "The child process")
        if is_running:
            reason = "The child process was still running when the program ended."
        else:
            reason = "The child process was ended abruptly, as a pool's workers are when it closes."
        return Ending("stopped", None, reason)


def remove_earlier_children(path: Path) -> None:
    """They belong to the recording that is being replaced."""
    for child in numbered_children(path):
        with suppress(OSError):
            child.unlink()
