"""Where the boxes go. A box keeps its place from step to step unless another grows into it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF

from scrubjay_app.gui.panes.diagram.boxes import Box, Key

# The diagram is laid out in these units and drawn to the theme's zoom.
CHARACTER = 7.2
TITLE = 20
ROW = 21
INDEX = 13
_PADDING = 7
_FRAME_WIDTH = 150
_MARGIN = 10
_ACROSS = 32
_DOWN = 12
_LONGEST_LABEL = 14
_PLACES_KEPT = 5000


@dataclass(frozen=True)
class Placed:
    box: Box
    area: QRectF
    cells: list[QRectF]
    """Where each slot's value goes."""


class Placement:
    def __init__(self) -> None:
        self._corners: dict[Key, QPointF] = {}

    def forget(self) -> None:
        self._corners.clear()

    def place(self, boxes: list[Box], soon: Callable[[], list[Box]]) -> dict[Key, Placed]:
        """`soon` gives the boxes of a little later, so that a new node can start by its parent."""
        objects = [box for box in boxes if not box.is_frame]
        known = sum(box.key in self._corners for box in objects)
        # After a long jump the old picture is no help.
        if len(objects) - known > max(3, known) or len(self._corners) > _PLACES_KEPT:
            self.forget()
        placed: dict[Key, Placed] = {}
        top: float = _MARGIN
        for box in boxes:
            if box.is_frame:
                placed[box.key] = _shape(box, QPointF(_MARGIN, top))
                top = placed[box.key].area.bottom() + _DOWN
        taken: list[QRectF] = []
        old = [box for box in objects if box.key in self._corners]
        for box in sorted(old, key=lambda b: (self._corners[b.key].y(), self._corners[b.key].x())):
            placed[box.key] = self._settle(box, self._corners[box.key], taken)
        for box in objects:
            if box.key not in placed:
                placed[box.key] = self._settle(box, _first_corner(box, placed, soon), taken)
        return placed

    def _settle(self, box: Box, corner: QPointF, taken: list[QRectF]) -> Placed:
        area = _shape(box, corner).area
        while blocker := next((t for t in taken if t.intersects(area)), None):
            area.moveTop(blocker.bottom())
        taken.append(area.adjusted(-4, 0, 4, _DOWN))
        self._corners[box.key] = area.topLeft()
        return _shape(box, area.topLeft())


def _first_corner(box: Box, placed: dict[Key, Placed], soon: Callable[[], list[Box]]) -> QPointF:
    def holders(among: Iterable[Box]) -> list[Placed]:
        holding = (each for each in among if any(slot.target == box.key for slot in each.slots))
        return [placed[each.key] for each in holding if each.key in placed]

    now = holders(each.box for each in placed.values())
    holder = next((each for each in now if not each.box.is_frame), None)
    holder = holder or next((each for each in holders(soon()) if not each.box.is_frame), now[0])
    area = holder.area
    if holder.box.is_frame:
        row = [slot.target for slot in holder.box.slots].index(box.key)
        return QPointF(area.right() + _ACROSS, max(_MARGIN, holder.cells[row].top() - TITLE))
    if holder.box.in_a_row:
        return QPointF(area.right() + _DOWN, area.bottom() + _DOWN / 2)
    return QPointF(area.right() + _ACROSS, area.top())


def _width(characters: int) -> float:
    return round(characters * CHARACTER) + 2 * _PADDING


def _shape(box: Box, corner: QPointF) -> Placed:
    left, top = corner.x(), corner.y() + TITLE
    least = min(len(box.title), 26) * 6.4 + 2 * _PADDING
    if box.in_a_row and box.slots:
        cells, x = [], left
        for slot in box.slots:
            cells.append(QRectF(x, top + INDEX - 4, _width(max(2, len(slot.text))), ROW))
            x = cells[-1].right()
        return Placed(
            box, QRectF(left, corner.y(), max(least, x - left), TITLE + INDEX - 2 + ROW), cells
        )
    labels = _width(min(_LONGEST_LABEL, max((len(slot.label) for slot in box.slots), default=0)))
    values = _width(max([4, *(len(slot.text) for slot in box.slots)]))
    if box.is_frame:
        labels = min(labels, _FRAME_WIDTH * 0.62)
    width = _FRAME_WIDTH if box.is_frame else max(least, labels + values)
    cells = [
        QRectF(left + labels, top + ROW * n, width - labels, ROW) for n in range(len(box.slots))
    ]
    return Placed(box, QRectF(left, corner.y(), width, TITLE + ROW * len(cells) + 3), cells)
