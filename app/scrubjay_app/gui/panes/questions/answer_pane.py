"""The shape that the answers share: a line that restates the question, over a list."""

from PySide6.QtGui import QHideEvent, QShowEvent

from scrubjay.navigation.scanning import Steps
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.marks import NO_STEPS, Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, column, row
from scrubjay_app.gui.widgets.row_list import RowList


class AnswerPane(FollowingPane):
    """An answer belongs to one recording and one horizon, and goes with them."""

    def __init__(self, bench: Workbench, marks: Marks, id: str, name: str, hint: str) -> None:
        super().__init__(bench)
        self.steps = NO_STEPS
        """Those of the answer. The timeline marks them while this pane is in view."""
        self._marks = marks
        self.id = id
        self.hint = hint
        self.rows = RowList(name)
        self.caption = ElidedLabel(role="muted")
        self.top = row(self.caption, margins=(10, 2, 6, 3))
        self.top.setStretch(0, 1)
        self.body = row(self.rows, spacing=0)
        self.setLayout(column(self.top, self.body))
        self.playhead.horizon_changed.connect(self.clear)
        self.playhead.recording_changed.connect(lambda: bench.panes.hide(id))

    def begin(self, caption: str) -> None:
        self.clear()
        self.caption.setText(caption)
        self.bench.panes.show(self.id)

    def clear(self) -> None:
        self.bench.jobs.cancel(self.id)
        self.caption.clear()
        self.mark(NO_STEPS)
        self.forget()
        self.rows.show_rows([], self.hint)

    def forget(self) -> None:
        """Drop whatever else the answer holds."""

    def mark(self, steps: Steps) -> None:
        self.steps = steps
        if self.isVisible():
            self._marks.show_answers(steps)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._marks.show_answers(self.steps)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._marks.answers is self.steps:
            self._marks.show_answers(NO_STEPS)

    def placeholder(self) -> str:
        return "" if self.caption.text() else self.hint
