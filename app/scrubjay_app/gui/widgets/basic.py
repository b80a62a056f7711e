"""Small pieces that every pane builds from. Text given to them is never read as HTML."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QObject, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QMessageBox,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from scrubjay_app.gui.widgets.theme import theme


@dataclass(frozen=True)
class Choice:
    """A button on a notice, or an item of a context menu."""

    text: str
    run: Callable[[], object]


class ElidedLabel(QLabel):
    """One line that gives way to its neighbours, and whose changes move nothing."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, text)


class _IconKeeper(QObject):
    """Gives a button its icon again when the theme changes."""

    def __init__(self, owner: QAbstractButton, name: str, tone: str, size: int) -> None:
        super().__init__(owner)
        self._look = (name, tone, size)
        self._dress()
        theme().changed.connect(self._dress)

    def _dress(self) -> None:
        name, tone, size = self._look
        if isinstance(owner := self.parent(), QAbstractButton):
            owner.setIcon(theme().icon(name, tone))
            owner.setIconSize(QSize(theme().px(size), theme().px(size)))


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` is muted, heading, title, code or problem."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    made.setText(text)
    return made


def button(
    text: str, run: Callable[[], object], primary: bool = False, icon: str = "", flat: bool = False
) -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("primary", primary)
    made.setFlat(flat)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: run())
    if icon:
        _IconKeeper(made, icon, "on_accent" if primary else "accent" if flat else "text", 15)
    return made


def icon_button(
    icon: str, name: str, run: Callable[[], object], tone: str = "muted", size: int = 14
) -> QToolButton:
    made = QToolButton()
    made.setAccessibleName(name)
    made.setToolTip(tip(name))
    made.clicked.connect(lambda: run())
    _IconKeeper(made, icon, tone, size)
    return made


def card() -> QFrame:
    made = QFrame()
    made.setObjectName("card")
    return made


def tip(text: str) -> str:
    """A tooltip that shows exactly this text."""
    if not text:
        return ""
    wrapping = "pre" if max(map(len, text.splitlines())) < 70 else "pre-wrap"
    return _as_written(text[:2000], wrapping)


def _as_written(text: str, wrapping: str) -> str:
    return f'<p style="white-space: {wrapping}">{html.escape(text)}</p>'


def literal(text: str) -> str:
    """For a button or a menu, which would take `&` as a mnemonic."""
    return text.replace("&", "&&")


Part = QWidget | QLayout | None
Margins = tuple[int, int, int, int]


def row(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 6) -> QBoxLayout:
    """Side by side. None is a stretch."""
    return _fill(QHBoxLayout(), parts, margins, spacing)


def column(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margins, spacing)


def _fill(layout: QBoxLayout, parts: Iterable[Part], margins: Margins, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def when_on_screen(window: QWidget, run: Callable[[], object]) -> None:
    """At once if the window has been drawn. A window opened sooner is stacked behind it."""
    if (handle := window.windowHandle()) and handle.isExposed():
        run()
    else:
        QTimer.singleShot(50, window, lambda: when_on_screen(window, run))


def pop_up(owner: QWidget, position: QPoint, choices: Iterable[Choice]) -> None:
    """A context menu at a place on the screen."""
    menu = QMenu(owner)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for choice in choices:
        menu.addAction(literal(choice.text), choice.run)
    if not menu.isEmpty():
        menu.popup(position)


def ask(owner: QWidget, question: str, detail: str, *answers: str) -> str | None:
    """The answer that the user chose, or None for Cancel. The first answer is the default."""
    box = QMessageBox(owner)
    box.setWindowTitle("Scrubjay")
    box.setTextFormat(Qt.TextFormat.RichText)
    heading = f'<h3 style="font-weight: 600">{html.escape(question)}</h3>'
    box.setText(heading + _as_written(detail, "pre-wrap"))
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next(
        (a for a, b in zip(answers, buttons, strict=True) if box.clickedButton() is b), None
    )


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet looks at, which Qt does not notice by itself."""
    widget.style().unpolish(widget)
    widget.setProperty(name, value)
    widget.style().polish(widget)


def size_dialog(dialog: QWidget, width: int, height: int) -> None:
    """To that size before zoom, or less on a small screen, so that its buttons stay in reach."""
    room = dialog.screen().availableSize() - QSize(20, 60)
    dialog.resize(QSize(theme().px(width), theme().px(height)).boundedTo(room))
