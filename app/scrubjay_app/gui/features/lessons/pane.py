"""The Lesson pane: a heading, a page that scrolls, and buttons that stay in view."""

import html
import re

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QLabel, QLayout, QScrollArea, QWidget

from scrubjay_app.gui.shell.docks import Panes
from scrubjay_app.gui.widgets.basic import Part, column, label
from scrubjay_app.gui.widgets.theme import theme

PLAYS_BEGINNER = "model plays a beginner"
"""The name of a preference."""

_MARKUP = re.compile(r"`([^`]+)`|(?<![\w*])\*\*(?=\S)(.+?)(?<=\S)\*\*(?![\w*])")


class Prose(QLabel):
    """A lesson's words. `Backticks` mark code, **stars** bold and dashes a list."""

    def __init__(self, text: str, tone: str = "text", strong: bool = False) -> None:
        super().__init__()
        self.words = text
        self._tone, self._strong = tone, strong
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setAccessibleName(text)
        self.setMinimumWidth(1)
        self._dress()
        theme().changed.connect(self._dress)

    def _dress(self) -> None:
        style = f"color: {theme().hex(self._tone)}; font-weight: {600 if self._strong else 400}"
        paragraphs = [self._paragraph(text) for text in self.words.split("\n\n")]
        gap = f'<div style="font-size: {theme().px(5)}px">&nbsp;</div>'
        self.setText(f'<div style="{style}">{gap.join(paragraphs)}</div>')

    def _paragraph(self, text: str) -> str:
        blocks = []
        for line in text.split("\n"):
            words = _MARKUP.sub(_marked_up, html.escape(line.removeprefix("- "), quote=False))
            if line.startswith("- "):
                indent = theme().px(11)
                style = f"margin-left: {indent}px; text-indent: -{indent}px"
                blocks.append(f'<div style="{style}">•&nbsp;{words}</div>')
            else:
                blocks.append(f"<div>{words}</div>")
        return "".join(blocks)


def _marked_up(found: re.Match[str]) -> str:
    if found[1]:
        family = theme().code_font().family()
        return f"<span style=\"font-family: '{family}'\">{found[1]}</span>"
    return f"<b>{_MARKUP.sub(_marked_up, found[2])}</b>"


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
