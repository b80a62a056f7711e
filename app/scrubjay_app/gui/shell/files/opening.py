"""Opening scripts, recordings and examples, and the list of recent files."""

import itertools
import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from scrubjay import paths
from scrubjay.errors import RecordingError, ScrubjayError
from scrubjay.interpreters import project_python
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import RunSettings
from scrubjay.session.first_look import first_look
from scrubjay_app.gui.shell.contributions import FileType
from scrubjay_app.gui.shell.files.documents import Documents
from scrubjay_app.gui.shell.moving.playhead import Playhead
from scrubjay_app.gui.shell.notices import Notices
from scrubjay_app.gui.shell.preferences import Preferences
from scrubjay_app.gui.shell.running.runs import Runs
from scrubjay_app.gui.shell.running.stored_settings import stored_settings
from scrubjay_app.gui.widgets.theme import RESOURCES

_RECENT_KEPT = 10
_SCRIPT_SUFFIXES = (".py", ".pyw")


class Files(QObject):
    opened = Signal()
    script_opened = Signal(str)

    def __init__(
        self,
        preferences: Preferences,
        *,
        playhead: Playhead,
        runs: Runs,
        documents: Documents,
        notices: Notices,
    ) -> None:
        super().__init__(runs.parent())
        self._preferences = preferences
        self._playhead = playhead
        self._runs = runs
        self._documents = documents
        self._notices = notices
        self.types = [
            FileType("Python scripts", _SCRIPT_SUFFIXES, self._open_script),
            FileType("Recordings", (".jay",), self._open_recording),
        ]

    @property
    def recent(self) -> list[Path]:
        names: list[object] = self._preferences.get("recent", [])
        return [Path(name) for name in names if isinstance(name, str) and os.path.exists(name)]

    def open(self, path: Path, step: int | None = None) -> None:
        """Runs nothing."""
        path = Path(os.path.abspath(path))
        if not os.path.exists(path):
            raise ScrubjayError(f"There is no file at {path}. Check its name and folder.")
        known = next((kind for kind in self.types if path.suffix.lower() in kind.suffixes), None)
        if known is None and not path.is_file():
            raise ScrubjayError(f"{path} is a folder or a device. Open a .py or .jay file.")
        documents = self._documents
        if set(documents.unsaved()) - {path.resolve()} and not documents.may_close():
            return
        self._notices.dismiss("")
        (known.open if known else self._open_unknown)(path)
        if step is not None:
            self._go_to(path, step)
        self.remember(path)
        self.opened.emit()

    def open_or_say_why(self, path: Path, step: int | None = None) -> bool:
        try:
            self.open(path, step)
        except ScrubjayError as error:
            self._notices.show_notice(str(error), "bad")
            return False
        return True

    def remember(self, path: Path) -> None:
        if _examples_folder() not in path.parents:
            recent = [path, *(other for other in self.recent if other != path)]
            self._preferences.set("recent", [str(each) for each in recent[:_RECENT_KEPT]])

    def open_example(self, name: str) -> None:
        """Open the user's own copy. One that they have changed is left alone, beside a new one."""
        original = (RESOURCES / "examples" / name).read_bytes()
        try:
            for number in itertools.count(1):
                copy = _examples_folder() / str(number) / name
                if not copy.exists() or copy.read_bytes() == original:
                    break
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(original)
        except OSError:
            copy = self._runs.new_path().with_name(name)
            copy.write_bytes(original)
        self.open_or_say_why(copy)

    def open_new(self) -> None:
        """An empty script, at once. It stays in our own folder until it is given a name."""
        try:
            folder = _untitled_folder()
            folder.mkdir(parents=True, exist_ok=True)
        except OSError:
            folder = self._runs.new_path().parent
        for number in itertools.count(1):
            path = folder / ("untitled.py" if number == 1 else f"untitled_{number}.py")
            is_edited = path.resolve() in self._documents.unsaved()
            if not is_edited and not (path.exists() and path.stat().st_size):
                break
        path.touch()
        self.open_or_say_why(path)

    def close(self) -> None:
        self._switch(None, None)

    def _go_to(self, path: Path, step: int) -> None:
        recording = self._playhead.recording
        if recording is None:
            raise ScrubjayError(f"{path.name} has no steps until it is recorded. Add --record.")
        self._playhead.seek(recording.step(step).index)

    def _open_unknown(self, path: Path) -> None:
        try:
            self._open_recording(path)
        except RecordingError:
            self._open_script(path)

    def _open_script(self, path: Path) -> None:
        path = self._documents.open(path).file.path
        self._documents.reload(path)
        default = RunSettings(script=path, directory=path.parent, python=project_python(path))
        self._switch(stored_settings(self._preferences, default), None)
        self.script_opened.emit(str(path))

    def _open_recording(self, path: Path) -> None:
        recording = Recording.open(path)
        afresh = replace(
            recording.settings, hash_seed=None, random_seed=None, input=None, edit=None
        )
        self._switch(afresh, recording)

    def _switch(self, settings: RunSettings | None, recording: Recording | None) -> None:
        self._runs.abandon()
        self._notices.dismiss("run")
        self._runs.choose(settings, trusted=recording is None)
        self._playhead.load(recording, first_look(recording) if recording else 0)


def is_untitled(path: Path) -> bool:
    return path.resolve().parent == _untitled_folder().resolve()


def _untitled_folder() -> Path:
    return paths.data_folder() / "untitled"


def _examples_folder() -> Path:
    return paths.data_folder() / "examples"
