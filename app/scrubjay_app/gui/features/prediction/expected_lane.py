"""The timeline's lane that marks where the run went wrong."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from scrubjay_app.gui.features.prediction.expectations import Expectations
from scrubjay_app.gui.widgets.theme import theme


class ExpectedLane:
    title = "Expected"

    def __init__(self, expectations: Expectations) -> None:
        self._expectations = expectations

    def shown(self) -> bool:
        return self._expectations.fitting is not None

    def paint(self, painter: QPainter, area: QRectF, steps: range) -> None:
        """A line for as long as the run was as expected, a diamond where it left, then dashes."""
        if (shown := self._expectations.fitting) is None or not steps:
            return
        x = area.left() + (shown.step - steps.start + 0.5) * area.width() / len(steps)
        y, words = area.center().y(), "went wrong here?"
        if shown.step not in steps:
            x, words = area.left(), f"went wrong at step {shown.step:,}?"
            words = f"← {words}" if shown.step < steps.start else f"{words} →"
        size, color = theme().px(6), theme().color("predicted")
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme().ui_font(11))
        room = painter.fontMetrics().horizontalAdvance(words) + 2 * size
        # The words go before the diamond, since the playhead mostly waits after it, at the failure.
        is_before = x - size - room > area.left()
        left, right = (x - size - room, x) if is_before else (x, x + size + room)
        calm = QPen(theme().tint("predicted", 0.3), 1)
        painter.setPen(calm)
        painter.drawLine(QPointF(area.left(), y), QPointF(left, y))
        painter.setPen(QPen(color, 1.5, Qt.PenStyle.DashLine) if shown.step < steps.stop else calm)
        painter.drawLine(QPointF(right, y), QPointF(area.right(), y))
        painter.setPen(color)
        box = QRectF(left + size * (not is_before), area.top(), room, area.height())
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)
        if shown.step in steps:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(color)
            corners = ((x, y - size), (x + size, y), (x, y + size), (x - size, y))
            painter.drawPolygon([QPointF(*corner) for corner in corners])
        painter.restore()

    def tip(self, step: int) -> str:
        if (shown := self._expectations.fitting) is None:
            return ""
        where = f"A guess: it went wrong at step {shown.step:,}, on line {shown.line}."
        return f"{where}\nExpected: {shown.expected}\nActual: {shown.actual}"
