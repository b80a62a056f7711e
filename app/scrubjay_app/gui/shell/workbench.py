"""All that a pane or a feature knows of the window."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from scrubjay_app.gui.shell.actions import Actions
from scrubjay_app.gui.shell.contributions import (
    FileType,
    LineMark,
    LineTarget,
    TimelineLane,
    Tone,
    ValueTarget,
    VariableColumn,
    WelcomeEntry,
)
from scrubjay_app.gui.shell.docks import Panes
from scrubjay_app.gui.shell.files.documents import Documents
from scrubjay_app.gui.shell.files.opening import Files
from scrubjay_app.gui.shell.jobs import Jobs
from scrubjay_app.gui.shell.moving.playhead import Playhead
from scrubjay_app.gui.shell.notices import Notices
from scrubjay_app.gui.shell.preferences import Preferences
from scrubjay_app.gui.shell.running.runs import Runs
from scrubjay_app.gui.widgets.basic import Choice

T = TypeVar("T")


class Workbench(QObject):
    line_clicked = Signal(object)
    """A `LineTarget`."""
    line_wanted = Signal(str, int, bool)
    """For the source pane: the file, the line, and whether to edit it."""
    line_marks_changed = Signal()
    welcome_changed = Signal()
    redrawn = Signal()
    """A lane or a column has news."""
    closing = Signal()
    """Stop your processes. The jobs have been cancelled."""

    def __init__(self, window: QMainWindow, preferences: Preferences) -> None:
        super().__init__(window)
        self.window = window
        """Only as the parent of a dialog."""
        self.preferences = preferences
        self.playhead = Playhead(self)
        self.jobs = Jobs(self)
        self.notices = Notices()
        self.playhead.recording_changed.connect(self.notices.hold_back)
        self.actions = Actions(window)
        self.panes = Panes(self.actions, preferences, self)
        self.documents = Documents(window, self.notices)
        self.runs = Runs(
            window,
            playhead=self.playhead,
            jobs=self.jobs,
            documents=self.documents,
            notices=self.notices,
        )
        self.files = Files(
            preferences,
            playhead=self.playhead,
            runs=self.runs,
            documents=self.documents,
            notices=self.notices,
        )

        self.variable_columns: list[VariableColumn] = []
        self.lanes: list[TimelineLane] = []
        self.line_marks: dict[str, Sequence[LineMark]] = {}
        self.welcome_entries: list[WelcomeEntry] = []
        self.value_menus: list[Callable[[ValueTarget], Sequence[Choice]]] = []
        self.line_menus: list[Callable[[LineTarget], Sequence[Choice]]] = []
        self.ready_checks: list[Callable[[], bool]] = []
        """A screenshot waits until they are all true."""
        self.close_checks: list[Callable[[], bool]] = []
        """Asked before the window closes. False keeps it open."""
        self._services: list[object] = []
        self._redraw = QTimer(self, singleShot=True, interval=60)

        self._redraw.timeout.connect(self._redraw_at_rest)
        self.jobs.failed.connect(lambda message: self.notify(message, "bad"))
        self.playhead.recording_changed.connect(lambda: self.dismiss("failure"))
        self.playhead.moved.connect(self.jobs.give_way)
        self.playhead.moved.connect(self._refresh_actions)
        self.files.script_opened.connect(self.edit)
        self.runs.changed.connect(self.actions.refresh)
        self.documents.changed.connect(self.actions.refresh)

    def add_variable_column(self, column: VariableColumn) -> None:
        self.variable_columns.append(column)
        self.redraw()

    def add_lane(self, lane: TimelineLane) -> None:
        self.lanes.append(lane)
        self.redraw()

    def add_welcome_entry(self, entry: WelcomeEntry) -> None:
        self.welcome_entries.append(entry)
        self.welcome_changed.emit()

    def add_file_type(self, file_type: FileType) -> None:
        self.files.types.append(file_type)

    def provide(self, service: object) -> None:
        self._services.append(service)

    def find(self, kind: type[T]) -> T | None:
        return next((service for service in self._services if isinstance(service, kind)), None)

    def redraw(self) -> None:
        if not self._redraw.isActive():
            self._redraw.start()

    def mark_lines(self, owner: str, marks: Sequence[LineMark]) -> None:
        """Replace this owner's marks."""
        if list(marks) != list(self.line_marks.get(owner, ())):
            self.line_marks[owner] = tuple(marks)
            self.line_marks_changed.emit()

    def show_line(self, file: str, line: int) -> None:
        self.line_wanted.emit(file, line, False)

    def edit(self, file: str, line: int = 0) -> None:
        """Put the file in the editor, with the cursor on that line."""
        self.line_wanted.emit(file, line, True)

    def open(self, path: Path, step: int | None = None) -> bool:
        return self.files.open_or_say_why(path, step)

    def notify(
        self, text: str, tone: Tone = "accent", choices: Sequence[Choice] = (), key: str = ""
    ) -> None:
        self.notices.show_notice(text, tone, choices, key)

    def dismiss(self, key: str) -> None:
        self.notices.dismiss(key)

    def say(self, text: str) -> None:
        self.window.statusBar().showMessage(text, 5000)

    def _refresh_actions(self) -> None:
        if not self.playhead.scrubbing_fast:
            self.actions.refresh()

    def _redraw_at_rest(self) -> None:
        if self.playhead.scrubbing_fast:
            self._redraw.start()
        else:
            self.redrawn.emit()
