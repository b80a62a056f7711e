"""Paints boxes and arrows."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPainterPath, QPen, QPolygonF

from scrubjay_app.gui.panes.diagram.boxes import Key, Slot
from scrubjay_app.gui.panes.diagram.placement import CHARACTER, INDEX, TITLE, Placed
from scrubjay_app.gui.widgets.rows import printable
from scrubjay_app.gui.widgets.theme import theme

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_CENTRE = Qt.AlignmentFlag.AlignCenter


class DiagramPainter:
    def __init__(self, painter: QPainter) -> None:
        self._painter = painter
        self._code = _unzoomed(theme().code_font(), 12)
        self._index = _unzoomed(theme().code_font(), 9)
        self._title = _unzoomed(theme().ui_font(), 11)

    def paint(self, placed: dict[Key, Placed], seen: QRectF, picked: Key | None) -> None:
        for each in placed.values():
            if each.area.intersects(seen):
                self._box(each, each.box.key == picked)
        for each in placed.values():
            for slot, cell in zip(each.box.slots, each.cells, strict=True):
                if slot.target and cell.united(placed[slot.target].area).intersects(seen):
                    stands_out = slot.changed or picked in (slot.target, each.box.key)
                    self._arrow(each, cell, placed[slot.target].area, stands_out)

    def _box(self, placed: Placed, is_picked: bool) -> None:
        painter, box, area = self._painter, placed.box, placed.area
        edge = "accent" if is_picked or box.is_current else "border" if box.is_frame else "faint"
        fill = "current_line" if box.is_current else "raised" if box.is_frame else "surface"
        painter.setPen(theme().color(edge))
        painter.setBrush(theme().color(fill))
        painter.drawRoundedRect(area.adjusted(0.5, 0.5, 0.5, 0.5), 6, 6)
        title = QRectF(area.left() + 7, area.top() + 1, area.width() - 10, TITLE)
        painter.setFont(self._title)
        painter.setPen(theme().color("accent" if box.is_current else "muted"))
        text = painter.fontMetrics().elidedText(
            printable(box.title), Qt.TextElideMode.ElideRight, int(title.width())
        )
        painter.drawText(title, _LEFT, text)
        for slot, cell in zip(box.slots, placed.cells, strict=True):
            if slot.changed:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme().color("changed"))
                painter.drawRoundedRect(cell.adjusted(2, 2, -3, -1), 3, 3)
            if box.in_a_row:
                self._cell(slot, cell, is_first=cell.left() == area.left())
            else:
                label = QRectF(
                    area.left() + 7, cell.top(), cell.left() - area.left() - 7, cell.height()
                )
                self._text(label, slot.label, "muted", _LEFT)
                self._text(
                    cell.adjusted(5, 0, -3, 0), slot.text, "text" if slot.place else "muted", _LEFT
                )

    def _cell(self, slot: Slot, cell: QRectF, is_first: bool) -> None:
        painter = self._painter
        if not is_first:
            painter.fillRect(
                QRectF(cell.left(), cell.top() - 7, 1, cell.height() + 5), theme().color("border")
            )
        painter.setFont(self._index)
        painter.setPen(theme().color("faint"))
        painter.drawText(
            QRectF(cell.left(), cell.top() - INDEX + 2, cell.width(), INDEX), _CENTRE, slot.label
        )
        self._text(cell, slot.text, "text" if slot.place else "muted", _CENTRE)

    def _text(self, area: QRectF, text: str, tone: str, alignment: Qt.AlignmentFlag) -> None:
        fitting, text = int(area.width() / CHARACTER), printable(text)
        self._painter.setFont(self._code)
        self._painter.setPen(theme().color(tone))
        self._painter.drawText(
            area, alignment, text if len(text) <= fitting else f"{text[: fitting - 1]}…"
        )

    def _arrow(self, holder: Placed, cell: QRectF, target: QRectF, stands_out: bool) -> None:
        start = (
            cell.center() if holder.box.in_a_row else QPointF(cell.right() - 12, cell.center().y())
        )
        end, inward = _landing(start, target)
        reach = min(70.0, max(22.0, (end - start).manhattanLength() / 3))
        outward = QPointF(0, 1) if holder.box.in_a_row else QPointF(1, 0)
        path = QPainterPath(start)
        path.cubicTo(start + outward * reach, end - inward * (reach + 6), end - inward * 6)
        painter, color = self._painter, theme().tint("accent", 1 if stands_out else 0.6)
        painter.strokePath(path, QPen(color, 2 if stands_out else 1.2))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().color("accent"))
        painter.drawEllipse(start, 3, 3)
        back, side = end - inward * 7, QPointF(inward.y(), inward.x()) * 3.5
        painter.drawPolygon(QPolygonF([end, back + side, back - side]))


def _landing(start: QPointF, target: QRectF) -> tuple[QPointF, QPointF]:
    """Where an arrow meets its box, and its direction there."""
    if target.left() > start.x() + 8:
        is_level = target.top() + 10 < start.y() < target.bottom() - 8
        y = start.y() if is_level else target.top() + 10
        return QPointF(target.left(), y), QPointF(1, 0)
    if target.right() < start.x() - 40 and target.top() < start.y() < target.bottom():
        return QPointF(target.center().x(), target.bottom() + 1), QPointF(0, -1)
    return QPointF(target.right() + 1, target.top() + 10), QPointF(-1, 0)


def _unzoomed(font: QFont, pixels: int) -> QFont:
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font
