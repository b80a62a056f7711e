"""The timeline's lane of predictions. It is quiet, since a miss is usually the model's own.

Matches are a hairline, an abstention is a gap in it, and a mismatch is a small tick.
"""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import theme


class PredictionLane:
    title = "Predicted"

    def __init__(self, bench: Workbench, predictions: Predictions) -> None:
        self._playhead = bench.playhead
        self._predictions = predictions

    def shown(self) -> bool:
        return self._predictions.shown

    def paint(self, painter: QPainter, area: QRectF, steps: range) -> None:
        import numpy as np

        from scrubjay.prediction.store import CONFIDENT_MISMATCH, MATCH, MISMATCH

        # A mark tells how a step turned out, which a lesson may be about to ask.
        hidden = self._playhead.horizon is not None
        if (filler := self._predictions.filler) is None or not steps or hidden:
            return
        marks = filler.marks[steps.start : steps.stop].copy()  # The job goes on writing.
        known = np.flatnonzero(marks)
        width = area.width() / len(steps)
        looks = (
            (MATCH, 0.0, theme().tint("predicted", 0.3)),
            (MISMATCH, 0.2, theme().tint("predicted", 0.35)),
            (CONFIDENT_MISMATCH, 0.4, theme().tint("predicted", 0.55)),
        )
        for mark, height, color in looks:
            lefts = area.left() + known[marks[known] == mark] * width
            tall = max(area.height() * height, 1.0)
            wide = width if mark == MATCH else min(width, theme().px(2))
            columns = np.unique(np.floor(lefts + (width - wide) / 2)).tolist()
            for x, following in zip(columns, [*columns[1:], math.inf], strict=False):
                box = QRectF(
                    x,
                    round(area.center().y() - tall / 2),
                    min(math.ceil(wide), following - x),
                    round(tall),
                )
                painter.fillRect(box, color)

    def tip(self, step: int) -> str:
        from scrubjay.prediction.surprises import surprise
        from scrubjay.prediction.wording import SIGNS, summary

        comparison = self._predictions.comparison(step)
        if comparison is None:
            return "Go to this step to see its prediction."
        text = f"{SIGNS[comparison.verdict]} {comparison.verdict}: {summary(comparison)}"
        return f"{text}\n{surprise(comparison)}".strip()
