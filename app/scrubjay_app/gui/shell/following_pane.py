"""The base of every pane that shows something of the current step."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import theme


class FollowingPane(QWidget):
    """A widget whose `refresh` is called when there is something new to show, if it is in view."""

    follows_fast_scrubbing = False
    """Whether it is quick and needed enough to keep up with `Playhead.scrubbing_fast`."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench = bench
        self.playhead = bench.playhead
        bench.playhead.moved.connect(self.refresh_if_seen)
        theme().changed.connect(self.refresh_if_seen)

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_if_seen(self) -> None:
        if (self.follows_fast_scrubbing or not self.playhead.scrubbing_fast) and self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()
