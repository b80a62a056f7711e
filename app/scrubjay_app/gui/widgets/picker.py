"""A list that pops up, and narrows as the user types."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from scrubjay_app.gui.widgets.basic import column
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row
from scrubjay_app.gui.widgets.theme import theme

_MOST_ROWS = 12
_MOVES = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


class Picker(QFrame):
    def __init__(self, owner: QWidget, hint: str, find: Callable[[str], list[Row]]) -> None:
        """`find` gives the rows for what has been typed. Choosing one calls its `run`."""
        super().__init__(owner, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setObjectName("picker")
        self.entry = QLineEdit(placeholderText=hint)
        self.entry.setAccessibleName(hint)
        self.rows = RowList("Matches")
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._find = find
        self._found: list[Row] = []
        self._current = 0
        self.setLayout(column(self.entry, self.rows, margins=(6, 6, 6, 6), spacing=4))
        self.entry.textChanged.connect(self._filter)
        self.entry.returnPressed.connect(lambda: self._choose(self._current))
        self._filter("")

    def pop_up(self, position: QPoint) -> None:
        rows = max(2, min(len(self._found), _MOST_ROWS))
        self.resize(
            theme().px(460), self.entry.sizeHint().height() + rows * self.rows.look.height + 20
        )
        self.move(position)
        self.show()
        self.entry.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if by := _MOVES.get(Qt.Key(event.key())):
            self._highlight(max(0, min(self._current + by, len(self._found) - 1)))
        else:
            super().keyPressEvent(event)

    def _filter(self, typed: str) -> None:
        self._found = self._find(typed)
        self._highlight(0)

    def _highlight(self, current: int) -> None:
        def make(number: int) -> Row:
            return replace(
                found[number], current=number == current, run=lambda: self._choose(number)
            )

        found, self._current = self._found, current
        self.rows.set_rows(len(found), make, "Nothing matches.")
        self.rows.reveal(current)

    def _choose(self, number: int) -> None:
        if number < len(self._found) and (run := self._found[number].run):
            self.close()
            run()
