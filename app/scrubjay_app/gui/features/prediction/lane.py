"""The timeline's lane of matches, mismatches and abstentions. Each has a shape of its own."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import theme

# Strokes in a box from -1 to 1.
_TICK = (((-0.9, 0.1), (-0.3, 0.7)), ((-0.3, 0.7), (0.9, -0.7)))
_UNEQUAL = (((-1, -0.4), (1, -0.4)), ((-1, 0.4), (1, 0.4)), ((0.5, -1.1), (-0.5, 1.1)))
_DOT = (((-0.1, 0), (0.1, 0)),)


class PredictionLane:
    title = "Predicted"

    def __init__(self, bench: Workbench, predictions: Predictions) -> None:
        self._playhead = bench.playhead
        self._predictions = predictions

    def shown(self) -> bool:
        return self._predictions.shown

    def paint(self, painter: QPainter, area: QRectF, steps: range) -> None:
        import numpy as np

        from scrubjay.prediction.store import ABSTAINED, CONFIDENT_MISMATCH, MATCH, MISMATCH

        # A mark tells how a step turned out, which a lesson may be about to ask.
        hidden = self._playhead.horizon is not None
        if (filler := self._predictions.filler) is None or not steps or hidden:
            return
        marks = filler.marks[steps.start : steps.stop].copy()  # The job goes on writing.
        known = np.flatnonzero(marks)
        width = area.width() / len(steps)
        roomy = width >= theme().px(9)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, roomy)
        looks = (
            (MATCH, _TICK, 0.0, theme().tint("predicted", 0.6 if roomy else 1), 1.3),
            (ABSTAINED, _DOT, 0.18, theme().color("muted"), 2.2),
            (MISMATCH, _UNEQUAL, 0.5, theme().color("predicted"), 1.1),
            (CONFIDENT_MISMATCH, _UNEQUAL, 0.85, theme().color("text"), 1.6),
        )
        for mark, strokes, height, color, weight in looks:
            centres = area.left() + (known[marks[known] == mark] + 0.5) * width
            if roomy:
                painter.setPen(QPen(color, theme().px(10) * weight / 10, c=Qt.PenCapStyle.RoundCap))
                for x in centres.tolist():
                    _draw(painter, QPointF(x, area.center().y()), strokes)
                continue
            # Too narrow for signs: the height of a bar tells the marks apart.
            tall = max(area.height() * height, 1.0)
            for x in np.unique(np.floor(centres - width / 2)).tolist():
                wide = max(width + 1 if mark == MATCH else width - 1, 1.0 + (height > 0.2))
                painter.fillRect(QRectF(x, area.center().y() - tall / 2, wide, tall), color)
        painter.restore()

    def tip(self, step: int) -> str:
        from scrubjay.prediction.wording import SIGNS, summary

        comparison = self._predictions.comparison(step)
        if comparison is None:
            return "Go to this step to see its prediction."
        return f"{SIGNS[comparison.verdict]} {comparison.verdict}: {summary(comparison)}"


def _draw(
    painter: QPainter, centre: QPointF, strokes: tuple[tuple[tuple[float, float], ...], ...]
) -> None:
    size = theme().px(35) / 10
    for start, end in strokes:
        painter.drawLine(centre + QPointF(*start) * size, centre + QPointF(*end) * size)
