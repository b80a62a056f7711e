"""Presentation mode: large type, high contrast, few panes, and a clicker's two keys."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt

from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction, nearest, site_tables
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.workbench import Workbench

if TYPE_CHECKING:
    from scrubjay_app.gui.features.lessons.student import Student


class Presenter(QObject):
    def __init__(self, bench: Workbench, student: Callable[[], "Student | None"]) -> None:
        super().__init__(bench)
        self._bench = bench
        self._student = student
        self._window_state = Qt.WindowState.WindowNoState
        bench.panes.presenting_changed.connect(self._follow)

    def actions(self) -> list[Action]:
        def presenting() -> bool:
            return self._bench.panes.presenting

        return [
            Action(
                "present",
                "Presentation Mode",
                self.present,
                menu="Lesson",
                keys=("Ctrl+Shift+P",),
                group="present",
                checked=False,
                tip="Large type for a projector. Page Down and Page Up move, and Esc leaves.",
            ),
            Action(
                "present.next",
                "Presenting: Next",
                lambda: self.move(FORWARD),
                keys=("PgDown",),
                enabled=presenting,
            ),
            Action(
                "present.back",
                "Presenting: Back",
                lambda: self.move(BACKWARD),
                keys=("PgUp",),
                enabled=presenting,
            ),
            Action(
                "present.leave",
                "Presenting: Leave",
                lambda: self.present(False),
                keys=("Esc",),
                enabled=presenting,
            ),
        ]

    def present(self, on: bool) -> None:
        panes, window = self._bench.panes, self._bench.window
        if not on:
            panes.present(None)
        elif not panes.presenting:
            self._window_state = window.windowState()
            window.setWindowState(self._window_state | Qt.WindowState.WindowFullScreen)
            student = self._student()
            named = student.named_panes() if student else []
            state = [id for id in panes.in_front() if id in ("objects", "table")] or ["variables"]
            extra = [id for id in ("lesson", "drawing") if panes.is_shown(id)]
            panes.present([*state, "output", *named, *extra])
            for id in reversed([*extra, *named]):
                panes.show(id)

    def move(self, direction: Direction) -> None:
        """In a lesson: start, reveal, next page. Otherwise: the next line to run."""
        student = self._student()
        if student is None:
            self._step(direction)
        elif student.attempt is None:
            if direction == FORWARD and not student.is_quiz and not self._bench.runs.running:
                student.start()
        elif direction == FORWARD and student.attempt.is_open:
            student.pages.reveal()
        else:
            student.go(direction)

    def _step(self, direction: Direction) -> None:
        playhead = self._bench.playhead
        if recording := playhead.recording:
            tables = site_tables(recording)
            stops = ~(tables.is_call | tables.is_return)
            found = nearest(recording, lambda c: stops[c.site], playhead.step, direction)
            playhead.seek(found if found is not None else len(recording) * direction)

    def _follow(self) -> None:
        presenting = self._bench.panes.presenting
        if not presenting and self._bench.window.isFullScreen():
            self._bench.window.setWindowState(self._window_state)
        self._bench.actions["present"].setChecked(presenting)
        self._bench.actions.refresh()
