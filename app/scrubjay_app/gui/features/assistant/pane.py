"""The Assistant pane. It shows one page at a time, and knows nothing of what is on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QTextBrowser, QWidget

from scrubjay_app.gui.features.assistant import markup
from scrubjay_app.gui.widgets.basic import Choice, ElidedLabel, button, column, icon_button, row
from scrubjay_app.gui.widgets.theme import theme


@dataclass(frozen=True, eq=False)
class Page:
    html: Callable[[], str]
    """Called again when the theme changes."""
    title: str = ""
    """A page with a title stays until it is closed."""
    choices: Sequence[Choice] = ()
    primary: bool = False
    """Whether the first choice is the thing to do next."""


class AssistantPane(QWidget):
    explain_pressed = Signal()
    fix_pressed = Signal()
    more_pressed = Signal()
    asked = Signal(str)
    link_clicked = Signal(str)
    dismissed = Signal()
    came_into_view = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.page = Page(str)
        self.title = ElidedLabel(role="heading")
        self.view = QTextBrowser(openLinks=False, openExternalLinks=False)
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setAccessibleName("The assistant's answer")
        self.view.anchorClicked.connect(lambda url: self.link_clicked.emit(url.toString()))
        self.explain = button("Explain", self.explain_pressed.emit, icon="sparkle")
        self.fix = button("Fix", self.fix_pressed.emit, icon="wrench")
        self.more = icon_button("more", "More from the assistant", self.more_pressed.emit)
        self.question = QLineEdit(placeholderText="Ask about this run…")
        self.question.setAccessibleName("A question about this run")
        self.question.returnPressed.connect(self._ask)
        self.buttons: list[QPushButton] = []
        self._choices = row()
        self._head = QWidget()
        close = icon_button("close", "Close this answer", self.dismissed.emit)
        self._head.setLayout(row(self.title, self._choices, close, margins=(10, 4, 6, 0)))
        self.title.setSizePolicy(self.question.sizePolicy())
        controls = row(self.explain, self.fix, self.question, self.more, margins=(8, 4, 6, 6))
        self.setLayout(column(self._head, self.view, controls))
        theme().changed.connect(self._draw)
        self.show_page(self.page)

    def show_page(self, page: Page, keep_place: bool = False) -> None:
        old, self.page = self.page, page
        self.title.setText(page.title)
        self._head.setVisible(bool(page.title))
        if [choice.text for choice in old.choices] != [choice.text for choice in page.choices]:
            self._make_buttons()
        self._draw()
        if not keep_place:
            self.view.verticalScrollBar().setValue(0)

    def scroll_to_end(self) -> None:
        self.view.verticalScrollBar().setValue(self.view.verticalScrollBar().maximum())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.came_into_view.emit()

    def _make_buttons(self) -> None:
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        self.buttons = [self._button(number) for number in range(len(self.page.choices))]
        for new in self.buttons:
            self._choices.addWidget(new)

    def _button(self, number: int) -> QPushButton:
        text, primary = self.page.choices[number].text, self.page.primary and number == 0
        return button(text, lambda: self.page.choices[number].run(), primary, flat=not primary)

    def _draw(self) -> None:
        place = self.view.verticalScrollBar().value()
        self.view.document().setDefaultStyleSheet(markup.style_sheet())
        self.view.document().setDocumentMargin(theme().px(8))
        self.view.setHtml(self.page.html())
        self.view.verticalScrollBar().setValue(place)

    def _ask(self) -> None:
        if question := self.question.text().strip():
            self.question.clear()
            self.asked.emit(question)
