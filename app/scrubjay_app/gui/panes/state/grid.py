"""An array or a DataFrame as a table that follows the timeline, with changed cells marked."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QHeaderView, QTableView

from scrubjay.navigation.scanning import BACKWARD
from scrubjay.navigation.variables.places import Place, variable_place
from scrubjay.recording.grids import Grid
from scrubjay.recording.state import Frame, State
from scrubjay.recording.text import STALE
from scrubjay.recording.values import HeapObject, Ref, Value
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.overview import Overview
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, button, column, row, tip
from scrubjay_app.gui.widgets.theme import theme

_Role = Qt.ItemDataRole
_Index = QModelIndex | QPersistentModelIndex
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ROWS_MEASURED = 40
_COLUMNS_MEASURED = 200
_WIDEST_CHARACTERS = 28


class GridModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.grid: Grid | None = None
        self.changed = np.zeros((0, 0), np.bool_)
        self._before: Grid | None = None
        self._stale = False

    def show(self, grid: Grid | None, before: Grid | None, stale: bool) -> None:
        """The view keeps its place and its selection for as long as the size stays the same."""
        size = grid.kept if grid else (0, 0)
        is_resized = size != self.changed.shape
        if is_resized:
            self.beginResetModel()
        self.grid, self._before, self._stale = grid, before, stale
        self.changed = grid.changed_since(before) if grid and before else np.zeros(size, np.bool_)
        if is_resized:
            self.endResetModel()
        elif all(size):
            self.dataChanged.emit(self.index(0, 0), self.index(size[0] - 1, size[1] - 1))
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, size[0] - 1)
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, size[1] - 1)

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else int(self.changed.shape[0])

    def columnCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else int(self.changed.shape[1])

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if self.grid is None:
            return None
        at = (index.row(), index.column())
        if role == _Role.DisplayRole:
            return self.grid.text(*at)
        if role == _Role.BackgroundRole and self.changed[at]:
            return theme().color("changed")
        if role == _Role.ForegroundRole and self._stale:
            return theme().color("muted")
        if role == _Role.TextAlignmentRole and self.grid.column(at[1]).values.dtype.kind != "O":
            return _RIGHT
        if role == _Role.ToolTipRole:
            return tip(self.grid.text(*at) + STALE * self._stale + self._earlier(*at))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if self.grid is None:
            return None
        is_row = orientation == Qt.Orientation.Vertical
        if role == _Role.DisplayRole:
            text = self.grid.row_label(section) if is_row else self.grid.column_label(section)
            return text[1:-1] if text[:1] == text[-1:] == "'" else text
        if role == _Role.ToolTipRole and not is_row:
            return tip(self.grid.column(section).dtype)
        if role == _Role.TextAlignmentRole:
            return (
                _RIGHT
                if is_row or self.grid.column(section).values.dtype.kind != "O"
                else Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
            )
        return None

    def _earlier(self, line: int, position: int) -> str:
        now, before = self.grid, self._before
        if not (now and before and self.changed[line, position] and now.shape == before.shape):
            return ""
        return f"\nBefore the last line: {before.text(line, position)}"


class _Table(QTableView):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would copy only the current cell."""
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        lines: dict[int, list[str]] = {}
        for index in sorted(self.selectedIndexes(), key=lambda each: (each.row(), each.column())):
            lines.setdefault(index.row(), []).append(index.data())
        QApplication.clipboard().setText("\n".join(map("\t".join, lines.values())))


class GridPane(FollowingPane):
    def __init__(self, bench: Workbench, overview: Overview, inquiry: Inquiry) -> None:
        super().__init__(bench)
        self._overview = overview
        self._place: Place | None = None
        self._sized_for: object = None
        self.choice = QComboBox()
        self.choice.setAccessibleName("Array to show")
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.caption = ElidedLabel(role="muted")
        self.next_change = button("", self._go_to_next_change, flat=True)
        self.next_change.setToolTip("Go to the next changed cell")
        self.table = _Table()
        self.model = GridModel(self.table)
        self.table.setModel(self.model)
        self.table.setAccessibleName("Grid")
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setWordWrap(False)
        self.table.setMinimumHeight(theme().px(130))
        self.table.setCornerButtonEnabled(False)
        self.table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        top = row(self.choice, self.caption, self.next_change, margins=(8, 4, 8, 4), spacing=10)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.table))
        self.choice.activated.connect(lambda: self.show_grid(self.choice.currentData()))
        inquiry.grid_asked.connect(self.show_grid)
        overview.changed.connect(self.refresh_if_seen)

    def show_grid(self, place: Place) -> None:
        self._place = place
        self.bench.panes.show("grid")
        self.refresh()

    def refresh(self) -> None:
        state, frame = self.playhead.state, self.playhead.frame
        offered = _grid_variables(state, frame) if state and frame else []
        place = self._place = self._place or next(iter(offered), None)
        item = None
        if state and frame and place:
            # The same name in this call comes first, so that it can be followed from call to call.
            here = replace(place, scope=variable_place(frame, place.name).scope)
            place = here if _grid_at(here, state) else place
            item = _grid_at(place, state)
        self._offer([*offered, place] if place and place not in offered else offered, place)
        if not (state and frame and place and item and item.grid):
            self.model.show(None, None, False)
            nothing = "Arrays and DataFrames show here, with the cells that the last line changed."
            self.caption.setText("There is no such array at this step." if place else nothing)
        else:
            earlier = self._previous(frame)
            before = _grid_at(place, earlier) if earlier else None
            stale = item.stale or place.is_stale(state)
            self.model.show(item.grid, before.grid if before else None, stale)
            self.caption.setText(_summary(item.grid, item.type_name) + STALE * stale)
            self._fit(item.grid, place)
        count = int(self.model.changed.sum())
        self.next_change.setText(f"{count:,} changed")
        self.next_change.setVisible(count > 0)
        if count and not self._sees_a_change():
            self.table.scrollTo(self._changed_cell(0), QTableView.ScrollHint.PositionAtCenter)

    def _previous(self, frame: Frame) -> State | None:
        shape = self._overview.shape
        step = shape.neighbour(frame, BACKWARD) if shape else None
        return None if shape is None or step is None else shape.recording.state(step)

    def _offer(self, places: list[Place], current: Place | None) -> None:
        if places != [self.choice.itemData(number) for number in range(self.choice.count())]:
            self.choice.clear()
            for place in places:
                self.choice.addItem(str(place), place)
        self.choice.setCurrentIndex(places.index(current) if current else -1)
        self.choice.setVisible(bool(places))

    def _fit(self, grid: Grid, place: Place) -> None:
        """Columns only ever widen while one array is shown, so that scrubbing shakes nothing."""
        font, (rows, width) = theme().code_font(12), grid.kept
        self.table.setFont(font)
        metrics, header = self.table.fontMetrics(), self.table.horizontalHeader()
        self.table.verticalHeader().setDefaultSectionSize(metrics.height() + theme().px(6))
        header.setVisible(len(grid.shape) > 1)
        key = (str(place), theme().zoom)
        is_new, self._sized_for = key != self._sized_for, key
        for position in range(min(width, _COLUMNS_MEASURED)):
            changed = np.flatnonzero(self.model.changed[:, position])[:1].tolist()
            sample = [*range(min(rows, _ROWS_MEASURED)), *changed]
            texts = [grid.column_label(position), *(grid.text(at, position) for at in sample)]
            longest = min(max(5, *map(len, texts)), _WIDEST_CHARACTERS)
            wanted = metrics.horizontalAdvance("0" * longest) + theme().px(20)
            header.resizeSection(
                position, wanted if is_new else max(wanted, header.sectionSize(position))
            )

    def _sees_a_change(self) -> bool:
        table, corner = self.table, self.table.viewport().rect().bottomRight()
        bottom, right = table.rowAt(corner.y()), table.columnAt(corner.x())
        rows = slice(max(table.rowAt(0), 0), bottom if bottom >= 0 else None)
        columns = slice(max(table.columnAt(0), 0), right if right >= 0 else None)
        return bool(self.model.changed[rows, columns].any())

    def _changed_cell(self, start: int) -> QModelIndex:
        """The first from a position, counted row by row. It goes round at the end."""
        cells = np.flatnonzero(self.model.changed)
        position = int(cells[int(cells.searchsorted(start)) % len(cells)])
        return self.model.index(*divmod(position, self.model.columnCount()))

    def _go_to_next_change(self) -> None:
        now = self.table.currentIndex()
        start = now.row() * self.model.columnCount() + now.column() + 1 if now.isValid() else 0
        self.table.setCurrentIndex(self._changed_cell(start))


def _grid_object(state: State, value: Value) -> HeapObject | None:
    item = state.object(value) if isinstance(value, Ref) else None
    return item if item and item.grid else None


def _grid_at(place: Place, state: State) -> HeapObject | None:
    route = place.route(state)
    return _grid_object(state, route[-1]) if len(route) > len(place.path) else None


def _grid_variables(state: State, frame: Frame) -> list[Place]:
    variables = {**frame.variables, **frame.globals, **frame.variables}
    names = [name for name, value in variables.items() if _grid_object(state, value)]
    return [variable_place(frame, name) for name in names if name.isidentifier()]


def _summary(grid: Grid, type_name: str) -> str:
    size = " × ".join(f"{length:,}" for length in grid.shape)
    parts = [f"{type_name} of {size}" if size else type_name]
    if grid.kind != "DataFrame":
        parts.append(grid.columns[0].dtype)
    rows, width = grid.kept
    if unread := next((each.unread for each in grid.columns if each.unread), ""):
        parts.append(f"{'a column' if rows else 'its contents'} could not be read: {unread}")
    elif not grid.is_whole and grid.kind == "DataFrame":
        parts.append(f"only the first {rows:,} rows of {width:,} columns were kept")
    elif not grid.is_whole:
        kept = len(grid.columns[0].values)
        parts.append(f"only the first {kept:,} of {math.prod(grid.shape):,} were kept")
    if not grid.is_watched:
        parts.append("changes to the rest are not seen")
    return " · ".join(parts)
