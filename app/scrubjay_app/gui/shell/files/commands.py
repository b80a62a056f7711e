"""The File and Run menus."""

import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from scrubjay.errors import ScrubjayError
from scrubjay.recording.child_files import child_path
from scrubjay.recording.settings import default_limits
from scrubjay_app.gui.panes.source.pane import SourcePane
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.files.opening import is_untitled
from scrubjay_app.gui.shell.running.stored_settings import store_settings
from scrubjay_app.gui.shell.welcome import examples
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import literal


class FileCommands(QObject):
    def __init__(self, bench: Workbench, source: SourcePane) -> None:
        super().__init__(bench)
        self._bench = bench
        self._source = source
        for action in (*self._file_actions(), *self._run_actions()):
            bench.actions.add(action)
        source.mode_changed.connect(bench.actions.refresh)
        self._recent = bench.actions.menu("File/Open Recent", "open")
        self._recent.aboutToShow.connect(self._list_recent)
        for entry in examples(bench):
            bench.actions.menu("File/Open Example", "open").addAction(entry.title, entry.run)

    def save_recording(self, destination: Path) -> None:
        recording = self._bench.playhead.recording
        if recording is None or destination.resolve() == recording.path.resolve():
            return

        def copy() -> None:
            try:
                shutil.copyfile(recording.path, destination)
                for number, child in enumerate(recording.children, 1):
                    shutil.copy(child, child_path(destination, number))
            except OSError as error:
                raise ScrubjayError(f"Cannot save {destination}: {error.strerror}.") from None

        def done(_: None) -> None:
            self._bench.files.remember(destination)
            self._bench.say(f"Saved {destination}")

        self._bench.jobs.start(lambda job: copy(), done, title="Saving the recording")

    def _file_actions(self) -> list[Action]:
        bench = self._bench

        def has_file() -> bool:
            return bench.runs.settings is not None or bench.playhead.recording is not None

        def has_recording() -> bool:
            return bench.playhead.recording is not None and bench.playhead.horizon is None

        return [
            Action(
                "new",
                "New Script",
                bench.files.open_new,
                menu="File",
                keys=("Ctrl+N",),
                group="open",
            ),
            Action(
                "open",
                "Open…",
                self._open,
                menu="File",
                keys=("Ctrl+O",),
                icon="open",
                tip="A script, a recording or a lesson.",
                group="open",
            ),
            Action(
                "save",
                "Save",
                self._save,
                menu="File",
                keys=("Ctrl+S",),
                group="save",
                enabled=lambda: bool(bench.documents.unsaved()) or self._is_untitled(),
            ),
            Action(
                "save-as",
                "Save As…",
                self._save_as,
                menu="File",
                keys=("Ctrl+Shift+S",),
                group="save",
                enabled=has_file,
            ),
            Action(
                "save-recording",
                "Save Recording…",
                self._ask_where_to_save,
                menu="File",
                group="save",
                enabled=has_recording,
            ),
            Action(
                "close",
                "Close",
                self._close,
                menu="File",
                keys=("Ctrl+W",),
                group="last",
                enabled=has_file,
            ),
            Action("quit", "Quit", bench.window.close, menu="File", keys=("Ctrl+Q",), group="last"),
        ]

    def _run_actions(self) -> list[Action]:
        bench, runs = self._bench, self._bench.runs

        def is_ready() -> bool:
            return runs.settings is not None and not runs.running

        def can_repeat() -> bool:
            return is_ready() and bench.playhead.recording is not None

        def is_script() -> bool:
            return is_ready() and runs.settings is not None and runs.settings.script is not None

        again = "With the same input and seeds. It keeps your place and shows the first difference."
        return [
            Action(
                "record",
                "Record",
                runs.record,
                menu="Run",
                keys=("Ctrl+R",),
                tip="Run the program and keep every step.",
                enabled=is_ready,
            ),
            Action(
                "record-again",
                "Record Again and Compare",
                partial(runs.record, keep_place=True),
                menu="Run",
                keys=("Ctrl+Shift+R",),
                tip=again,
                enabled=can_repeat,
            ),
            Action(
                "record-tests",
                "Record with pytest",
                self._record_tests,
                menu="Run",
                tip="Run this file's tests.",
                enabled=is_script,
            ),
            Action(
                "stop",
                "Stop",
                runs.stop,
                menu="Run",
                keys=("Shift+F5",),
                tip="End the program and keep the steps so far.",
                enabled=lambda: runs.running,
            ),
            Action(
                "run-settings",
                "Run Settings…",
                self._edit_settings,
                menu="Run",
                keys=("Ctrl+U",),
                icon="settings",
                tip="Arguments, input, interpreter and limits.",
                group="settings",
                enabled=is_ready,
            ),
        ]

    def _folder(self) -> Path:
        recent = [path for path in self._bench.files.recent if not is_untitled(path)]
        return recent[0].parent if recent else Path.cwd()

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._bench.files.recent:
            self._recent.addAction(literal(str(path)), partial(self._bench.open, path))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _open(self) -> None:
        patterns = {
            kind.name: " ".join(f"*{s}" for s in kind.suffixes) for kind in self._bench.files.types
        }
        patterns = {"Scrubjay's files": " ".join(patterns.values()), **patterns, "All files": "*"}
        filters = ";;".join(f"{name} ({pattern})" for name, pattern in patterns.items())
        if name := QFileDialog.getOpenFileName(
            self._bench.window, "Open", str(self._folder()), filters
        )[0]:
            self._bench.open(Path(name))

    def _ask_for_path(self, title: str, suggestion: Path, then: Callable[[Path], object]) -> None:
        dialog = QFileDialog(self._bench.window, title, str(suggestion), f"*{suggestion.suffix}")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suggestion.suffix[1:])
        chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
        dialog.deleteLater()
        try:
            if chosen:
                then(Path(chosen))
        except OSError as error:
            self._bench.notify(f"Cannot write {chosen}: {error.strerror}.", "bad")
        except ScrubjayError as error:
            self._bench.notify(str(error), "bad")

    def _is_untitled(self) -> bool:
        return bool(self._source.file) and is_untitled(Path(self._source.file))

    def _save(self) -> None:
        if self._is_untitled():
            self._save_as()
        else:
            self._bench.documents.save_all()

    def _save_as(self) -> None:
        def save(path: Path) -> None:
            old = Path(self._source.file)
            self._bench.documents.save_copy(old, path)
            if self._bench.open(path) and is_untitled(old) and not is_untitled(path):
                old.unlink(missing_ok=True)

        self._ask_for_path("Save As", self._folder() / os.path.basename(self._source.file), save)

    def _ask_where_to_save(self) -> None:
        name = self._bench.runs.name.removeprefix("-m ").removesuffix(".py") or "run"
        self._ask_for_path("Save Recording", self._folder() / f"{name}.jay", self.save_recording)

    def _close(self) -> None:
        if self._bench.documents.may_close():
            self._bench.files.close()

    def _record_tests(self) -> None:
        runs = self._bench.runs
        if (settings := runs.settings) and settings.script:
            tests = replace(
                settings, script=None, module="pytest", arguments=(str(settings.script),)
            )
            if settings.limits.steps == default_limits().steps:
                steps = default_limits("pytest").steps
                tests = replace(tests, limits=replace(settings.limits, steps=steps))
            runs.choose(tests, runs.trusted)
            runs.record()

    def _edit_settings(self) -> None:
        from scrubjay_app.gui.shell.running.run_dialog import RunDialog

        runs = self._bench.runs
        if runs.settings is not None:
            dialog = RunDialog(self._bench, runs.settings)
            if dialog.exec():
                runs.choose(dialog.settings, runs.trusted)
                if runs.trusted:
                    store_settings(self._bench.preferences, dialog.settings)
            dialog.deleteLater()
