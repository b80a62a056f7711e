"""The Lesson pane: a heading, a page that scrolls, and buttons that stay in view."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QLayout, QScrollArea, QWidget

from scrubjay_app.gui.shell.docks import Panes
from scrubjay_app.gui.widgets.basic import Part, column, label
from scrubjay_app.gui.widgets.theme import theme

PLAYS_BEGINNER = "model plays a beginner"
"""The name of a preference."""


class LessonPane(QWidget):
    def __init__(self, panes: Panes) -> None:
        super().__init__()
        self._panes = panes
        self._page = QWidget()
        self._scroll = QScrollArea()
        self.setLayout(column(self._page))

    def open(self) -> None:
        """Bring it forward, with all of its side but a few rows of the call stack."""
        panes, was_shown = self._panes, self._panes.is_shown("lesson")
        panes.show("lesson")
        if not was_shown:
            QTimer.singleShot(0, self, self._take_room)

    def _take_room(self) -> None:
        area = self._panes.area
        docks = [area.findChild(QDockWidget, name) for name in ("stack", "lesson")]
        shown = [dock for dock in docks if dock and dock.isVisible()]
        if len(shown) == 2:
            room, stack = sum(dock.height() for dock in shown), theme().px(104)
            area.resizeDocks(shown, [stack, room - stack], Qt.Orientation.Vertical)

    def show_page(self, head: Part, body: list[Part], foot: QLayout, to_end: bool = False) -> None:
        """`to_end` scrolls to what was added last."""
        inside = QWidget()
        stretch: list[Part] = [] if any(_grows(part) for part in body) else [None]
        inside.setLayout(column(*body, *stretch, margins=(10, 2, 10, 4), spacing=9))
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(inside)
        page = QWidget()
        top = column(head, margins=(10, 4, 10, 6))
        page.setLayout(column(top, self._scroll, column(foot, margins=(10, 6, 10, 2))))
        old, self._page = self._page, page
        if layout := self.layout():
            layout.replaceWidget(old, page)
        old.hide()
        old.setParent(None)
        old.deleteLater()
        page.show()
        if to_end:
            QTimer.singleShot(0, page, self._scroll_to_end)

    def show_idle(self) -> None:
        words = "No lesson is open. The Lesson menu has some, and can quiz you on any run."
        self.show_page(column(), [label(words, "muted", True)], column())

    def _scroll_to_end(self) -> None:
        bar = self._scroll.verticalScrollBar()
        bar.setValue(bar.maximum())


def _grows(part: Part) -> bool:
    return isinstance(part, QWidget) and bool(part.property("grows"))
