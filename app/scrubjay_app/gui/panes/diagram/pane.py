"""The Objects pane."""

import math
from functools import cache

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from scrubjay.navigation.scanning import BACKWARD
from scrubjay.navigation.variables.places import Place
from scrubjay_app.gui.panes.diagram.boxes import MOST_OBJECTS, Box, Boxes, Key
from scrubjay_app.gui.panes.diagram.drawing import DiagramPainter
from scrubjay_app.gui.panes.diagram.placement import Placed, Placement
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.moving.overview import Overview
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, button, column, pop_up, row, tip
from scrubjay_app.gui.widgets.theme import theme

_LOOK_AHEAD = 30
_SMALLEST_SCALE = 0.7
"""Below this the words could not be read, so the pane scrolls instead."""


class Canvas(QWidget):
    def __init__(self, inquiry: Inquiry) -> None:
        super().__init__()
        self.placed: dict[Key, Placed] = {}
        self.scale = 1.0
        self._inquiry = inquiry
        self._picked: Key | None = None
        self.setMouseTracking(True)
        self.setAccessibleName("Diagram of frames and objects. Variables has the same as a tree.")

    def show_boxes(self, placed: dict[Key, Placed], room: QSize) -> None:
        """Shrunk to fit the room, in steps, so that it does not shiver as the program runs."""
        self.placed = placed
        right = max((each.area.right() for each in placed.values()), default=0)
        bottom = max((each.area.bottom() for each in placed.values()), default=0)
        width, height = right + 14, bottom + 8
        fitting = math.floor(min(room.width() / width, room.height() / height) * 20) / 20
        self.scale = min(theme().zoom, max(fitting, _SMALLEST_SCALE))
        self.setMinimumSize(int(width * self.scale), int(height * self.scale))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self.scale, self.scale)
            seen = painter.transform().inverted()[0].mapRect(QRectF(event.rect()))
            DiagramPainter(painter).paint(
                self.placed, seen.adjusted(-40, -40, 40, 40), self._picked
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        picked, place = self._at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if place else Qt.CursorShape.ArrowCursor)
        self.setToolTip(tip(f"{place}\nClick to see where it came from.") if place else "")
        if picked != self._picked:
            self._picked = picked
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (place := self._at(event.position())[1]):
            self._inquiry.origin_asked.emit(place)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if place := self._at(QPointF(event.pos()))[1]:
            pop_up(self, event.globalPos(), self._inquiry.value_menu(place))

    def _at(self, position: QPointF) -> tuple[Key | None, Place | None]:
        point = position / self.scale
        for key, each in self.placed.items():
            if each.area.contains(point):
                slots = zip(each.box.slots, each.cells, strict=True)
                return key, next((slot.place for slot, cell in slots if cell.contains(point)), None)
        return None, None


class ObjectsPane(FollowingPane):
    def __init__(self, bench: Workbench, overview: Overview, inquiry: Inquiry) -> None:
        super().__init__(bench)
        self.canvas = Canvas(inquiry)
        self._overview = overview
        self._placement = Placement()
        self._note = ElidedLabel(role="muted")
        self._tidy = button("Tidy", self._rearrange, flat=True)
        self._tidy.setToolTip("Boxes hold still while you step. This lays them out afresh.")
        scroller = self._scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName("Objects")
        scroller.setWidget(self.canvas)
        scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        footer = row(self._note, self._tidy, margins=(10, 0, 4, 0))
        footer.setStretch(0, 1)
        self.setLayout(column(scroller, footer))
        self.playhead.recording_changed.connect(self._placement.forget)

    def refresh(self) -> None:
        state, frame, shape = self.playhead.state, self.playhead.frame, self._overview.shape
        self._tidy.setEnabled(state is not None)
        room = self._scroller.maximumViewportSize()
        if state is None or frame is None:
            self.canvas.show_boxes({}, room)
            self._note.setText("Run the program to see its objects.")
            return
        step = shape.neighbour(state.frame, BACKWARD) if shape else None
        before = (
            shape.recording.state(step)
            if shape and step is not None and step in self.playhead.visible
            else None
        )
        boxes = Boxes(state, frame, before)

        @cache
        def soon() -> list[Box]:
            later = state.recording.state(min(state.step.index + _LOOK_AHEAD, self.playhead.last))
            return Boxes(later, later.frame, None).all

        self.canvas.show_boxes(self._placement.place(boxes.all, soon), room)
        notes = [f"The nearest {MOST_OBJECTS} objects."] if boxes.is_full else []
        notes += [f"{boxes.frames_left_out:,} calls are left out."] if boxes.frames_left_out else []
        self._note.setText(" ".join(notes))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.show_boxes(self.canvas.placed, self._scroller.maximumViewportSize())

    def _rearrange(self) -> None:
        self._placement.forget()
        self.refresh()
