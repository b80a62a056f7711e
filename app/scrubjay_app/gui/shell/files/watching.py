"""Notices saves, here or in another editor, and records again if the user has asked for that."""

import contextlib
import os
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from scrubjay.errors import ScrubjayError
from scrubjay.files import is_local_file
from scrubjay.source.source_file import SourceFile
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.workbench import Workbench

_MOST_FOLDERS = 40


class _Relay(FileSystemEventHandler):
    def __init__(self, watcher: "FileWatcher") -> None:
        self._watcher = watcher

    def on_any_event(self, event: FileSystemEvent) -> None:
        # Many editors save by renaming a new file over the old one.
        if event.event_type in ("modified", "created", "moved"):
            path = Path(os.fsdecode(event.dest_path or event.src_path))
            if path in self._watcher.files:
                self._watcher.touched.emit(path)


class FileWatcher(QObject):
    touched = Signal(object)

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.files: frozenset[Path] = frozenset()
        self._bench = bench
        self._records = False
        self._observer = Observer()
        self._watches: dict[Path, ObservedWatch] = {}
        self._pending: set[Path] = set()
        self._acted_on: dict[Path, str] = {}
        self._quiet = QTimer(self, singleShot=True, interval=200)
        self._quiet.timeout.connect(self._act)
        self.touched.connect(self._note)
        bench.documents.saved.connect(self._note)
        bench.documents.changed.connect(self._watch)
        bench.playhead.recording_changed.connect(self._watch)
        bench.runs.changed.connect(self._note_run)
        bench.files.opened.connect(self._switch_off)
        bench.closing.connect(self._close)
        bench.actions.add(
            Action(
                "record-on-save",
                "Record Again on Save",
                self._set_records,
                menu="Run",
                group="settings",
                checked=False,
                tip="With the same input and seeds, whichever editor saves the file.",
                enabled=lambda: bench.runs.settings is not None,
            )
        )

    def _set_records(self, on: bool) -> None:
        self._records = on

    def _switch_off(self) -> None:
        """Agreeing to run one program on every save is not agreeing to run the next."""
        self._records = False
        self._bench.actions["record-on-save"].setChecked(False)

    def _program_files(self) -> set[Path]:
        recording, settings = self._bench.playhead.recording, self._bench.runs.settings
        names = [
            *(recording.sources if recording is not None else ()),
            settings and settings.script,
        ]
        opened = self._bench.files.recent
        return {Path(name).resolve() for name in names if name and is_local_file(name, opened)}

    def _watch(self) -> None:
        self.files = frozenset(self._program_files() | set(self._bench.documents.paths))
        folders = sorted({file.parent for file in self.files})[:_MOST_FOLDERS]
        if folders and not self._observer.is_alive():
            self._observer.start()
        for folder in set(self._watches) - set(folders):
            with contextlib.suppress(KeyError):
                self._observer.unschedule(self._watches.pop(folder))
        for folder in set(folders) - set(self._watches):
            # The folder may be gone, or the system out of watches. Saving still checks the disk.
            with contextlib.suppress(OSError):
                self._watches[folder] = self._observer.schedule(_Relay(self), str(folder))

    def _note(self, path: Path) -> None:
        self._pending.add(path)
        self._quiet.start()

    def _note_run(self) -> None:
        """A run that starts now has the saved text, so those saves need no run of their own."""
        if self._bench.runs.running and self._records:
            self._acted_on = {path: _text_of(path) for path in self._program_files()}

    def _act(self) -> None:
        paths, self._pending = self._pending, set()
        for path in paths:
            self._bench.documents.reload(path)
        # Also for a file that is on screen as it ran, but was never opened to edit.
        self._bench.documents.changed.emit()
        if not self._records or self._bench.documents.unsaved():
            return
        if any(self._is_news(path) for path in paths & self._program_files()):
            self._bench.runs.record(keep_place=True)

    def _is_news(self, path: Path) -> bool:
        recording = self._bench.playhead.recording
        if self._bench.runs.running or recording is None:
            return _text_of(path) != self._acted_on.get(path)
        return _text_of(path) != recording.sources.get(str(path))

    def _close(self) -> None:
        self._quiet.stop()
        if self._observer.is_alive():
            self._observer.stop()
            self._observer.join(1)


def _text_of(path: Path) -> str:
    try:
        return SourceFile.read(path).text
    except ScrubjayError:
        return ""
