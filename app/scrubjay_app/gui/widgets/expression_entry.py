"""A line to type expressions in, with completion and a history."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView

from scrubjay_app.gui.widgets.theme import theme

_Key = Qt.Key


class ExpressionEntry(QLineEdit):
    """Tab completes a name, and Up and Down bring back what was entered before."""

    entered = Signal(str)

    def __init__(
        self, name: str, hint: str, complete: Callable[[str], tuple[str, list[str]]]
    ) -> None:
        """`complete` gives the word that a text ends in, and the names that could replace it."""
        super().__init__(placeholderText=hint)
        self.setAccessibleName(name)
        self._complete = complete
        self._history: list[str] = []
        self._recalled = 0
        self._names = QStringListModel(self)
        self._completer = QCompleter(self._names, self)
        self._list = QListView()
        self._completer.setPopup(self._list)
        self._completer.setWidget(self)
        self._completer.activated.connect(self._insert)
        self.returnPressed.connect(self._enter)

    def event(self, event: QEvent) -> bool:
        # Before Qt moves the focus. In an empty line, Tab still does that.
        is_press = event.type() == QEvent.Type.KeyPress
        if (
            is_press
            and isinstance(event, QKeyEvent)
            and event.key() == _Key.Key_Tab
            and self.text()
        ):
            if self._is_offering():
                self._insert(self._list.currentIndex().data())
            else:
                self._offer(take_the_only_one=True)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, was_offering = event.key(), self._is_offering()
        if was_offering and key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Escape):
            event.ignore()  # These are the list's.
        elif key in (_Key.Key_Up, _Key.Key_Down) and not was_offering:
            self._recall(-1 if key == _Key.Key_Up else 1)
        else:
            super().keyPressEvent(event)
            if was_offering and event.text():
                self._offer(take_the_only_one=False)

    def _is_offering(self) -> bool:
        return self._list.isVisible()

    def _offer(self, take_the_only_one: bool) -> None:
        _, names = self._complete(self.text()[: self.cursorPosition()])
        if len(names) == 1 and take_the_only_one:
            self._insert(names[0])
        elif names:
            self._names.setStringList(names)
            self._list.setFont(theme().code_font())
            area = self.cursorRect()
            area.setWidth(self._list.sizeHintForColumn(0) + theme().px(30))
            self._completer.complete(area)
            self._list.setCurrentIndex(self._completer.completionModel().index(0, 0))
        else:
            self._list.hide()

    def _insert(self, name: str) -> None:
        word, _ = self._complete(self.text()[: self.cursorPosition()])
        self._list.hide()
        self.insert(name[len(word) :])

    def _enter(self) -> None:
        if text := self.text().strip():
            self._history = [*(old for old in self._history if old != text), text]
            self._recalled = len(self._history)
            self.entered.emit(text)

    def _recall(self, by: int) -> None:
        if (position := self._recalled + by) in range(len(self._history) + 1):
            self._recalled = position
            self.setText([*self._history, ""][position])
