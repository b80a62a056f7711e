"""A list or a flattened tree of any length, whose rows are made only when they are drawn.

Qt's item views call into Python about ten times a cell, which is too slow to scrub. This one keeps
a real model for the keyboard and screen readers, and draws all its rows in a single call.
"""

from collections.abc import Callable, Sequence

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QToolTip, QWidget

from scrubjay_app.gui.widgets.basic import pop_up, tip
from scrubjay_app.gui.widgets.rows import Row, RowColumn, RowPainter, Span, column_edges, text_start
from scrubjay_app.gui.widgets.theme import theme

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_RETURNING = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class _Model(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.count = 0
        self._make: Callable[[int], Row] = lambda _: Row([])
        self._made: dict[int, Row] = {}

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self.row(index.row()).text() if role in _TEXT_ROLES and index.isValid() else None

    def row(self, number: int) -> Row:
        if number not in self._made:
            if len(self._made) > 1000:
                self._made.clear()
            self._made[number] = self._make(number)
        return self._made[number]

    def replace(self, count: int, make: Callable[[int], Row]) -> None:
        # Not a reset, which would lose the scroll position and the keyboard's place.
        if count < self.count:
            self.beginRemoveRows(_ROOT, count, self.count - 1)
            self.count = count
            self.endRemoveRows()
        self._make, self._made = make, {}
        if count > self.count:
            self.beginInsertRows(_ROOT, self.count, count - 1)
            self.count = count
            self.endInsertRows()


class RowList(QTableView):
    resized = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.placeholder = ""
        self.columns: Sequence[RowColumn] = [RowColumn()]
        self.header: QWidget = _Header(self)
        """The columns' titles, for the owner to put above the list."""
        self._rows = _Model(self)
        self._hovered: tuple[int, int] | None = None
        self._by_keyboard = False
        self.setModel(self._rows)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(40, 24)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._restyle()
        theme().changed.connect(self._restyle)

    def __len__(self) -> int:
        return self._rows.count

    def __bool__(self) -> bool:
        return True

    def row(self, number: int) -> Row:
        return self._rows.row(number)

    def set_rows(self, count: int, make: Callable[[int], Row], placeholder: str = "") -> None:
        self.placeholder = placeholder
        self._rows.replace(count, make)
        self.viewport().update()

    def show_rows(self, rows: Sequence[Row], placeholder: str = "") -> None:
        self.set_rows(len(rows), rows.__getitem__, placeholder)

    def set_columns(self, columns: Sequence[RowColumn]) -> None:
        if columns != self.columns:
            self.columns = columns
            self.header.update()

    def reveal(self, number: int) -> None:
        """Scroll only if that row is out of sight."""
        first = self.verticalScrollBar().value()
        fitting = max(1, self.viewport().height() // self.look.height)
        if not first <= number < first + fitting:
            self.updateGeometries()
            self.verticalScrollBar().setValue(number - fitting // 2)

    def edges(self) -> list[int]:
        return column_edges(self.columns, self.viewport().width())

    def characters_fitting(self) -> int:
        """Across all the columns, in the font for code."""
        edges = self.edges()
        return int((edges[-1] - edges[0]) / self.look.character_width) - 1

    def paintEvent(self, event: QPaintEvent) -> None:
        area, height, edges = self.viewport().rect(), self.look.height, self.edges()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not len(self):
                painter.setPen(theme().color("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(14, 0, -14, 0), flags, self.placeholder)
                return
            first = max(0, self.rowAt(0))
            focused = self.currentIndex().row() if self.hasFocus() and self._by_keyboard else None
            tops = range(self.rowViewportPosition(first), area.height(), height)
            for number, top in zip(range(first, len(self)), tops, strict=False):
                row = self.row(number)
                cell = self._hovered[1] if self._hovered and self._hovered[0] == number else None
                if (
                    row.current
                    or number == focused
                    or (cell is not None and (row.run or row.toggle))
                ):
                    color = "current_line" if row.current else "raised"
                    self.look.back(
                        painter, QRect(0, top, area.width(), height), color, number == focused
                    )
                self.look.row(painter, row, top, edges, cell)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.header.update()
        self.resized.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in _RETURNING:
            self._by_keyboard = event.reason() != Qt.FocusReason.MouseFocusReason
        super().focusInEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._cell_at(event.position().toPoint()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._by_keyboard = False
        super().mousePressEvent(event)
        position = event.position().toPoint()
        if event.button() != Qt.MouseButton.LeftButton or not (found := self._cell_at(position)):
            return
        row = self.row(found[0])
        on_fold = position.x() < self.edges()[0] + text_start(row)
        if row.toggle and (on_fold or not row.run or row.link not in (None, found[1])):
            row.toggle()
        elif row.run and row.link in (None, found[1]):
            row.run()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has done the work, and may have put another row under the pointer."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, number = event.key(), self.currentIndex().row()
        row = self.row(number) if 0 <= number < len(self) else Row([])
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (run := row.run or row.toggle):
            run()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            if self._by_keyboard and row.toggle and row.unfolded == (key == Qt.Key.Key_Left):
                row.toggle()
            else:
                event.ignore()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and row.remove:
            row.remove()
        elif event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(row.text())
        elif event.text() and event.text().isprintable():
            # Qt would search every row for the typed letter.
            event.ignore()
        else:
            self._by_keyboard = True
            super().keyPressEvent(event)
            # At either end Qt passes the key on, and the window would move in time.
            event.setAccepted(key != Qt.Key.Key_Escape)
            self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        number = self.currentIndex().row() if by_key else self.rowAt(event.pos().y())
        if 0 <= number < len(self) and (menu := self.row(number).menu):
            pop_up(self, event.globalPos(), menu())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            found = self._cell_at(event.pos())
            text = self.row(found[0]).tip(found[1]) if found else ""
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().viewportEvent(event)

    def _cell_at(self, position: QPoint) -> tuple[int, int] | None:
        number = self.rowAt(position.y())
        if not 0 <= number < len(self):
            return None
        cell = sum(edge <= position.x() for edge in self.edges()[1:-1])
        cells = self.row(number).cells
        while cell and (cell >= len(cells) or not cells[cell]):
            cell -= 1
        return number, cell

    def _hover(self, found: tuple[int, int] | None) -> None:
        if found != self._hovered:
            self._hovered = found
            row = self.row(found[0]) if found else Row([])
            is_link = found and row.run and row.link in (None, found[1])
            shape = Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.ArrowCursor
            self.viewport().setCursor(shape)
            self.viewport().update()

    def _restyle(self) -> None:
        self.look = RowPainter()
        self.verticalHeader().setDefaultSectionSize(self.look.height)
        self.header.setFixedHeight(self.look.height)


class _Header(QWidget):
    def __init__(self, rows: RowList) -> None:
        super().__init__()
        self._rows = rows

    def paintEvent(self, event: QPaintEvent) -> None:
        edges = self._rows.edges()
        with QPainter(self) as painter:
            for column, left, right in zip(self._rows.columns, edges, edges[1:], strict=False):
                title = Span(column.title, column.tone, code=False)
                self._rows.look.spans(painter, [title], left, right - 4, 0)
