"""A number over time. It holds each value until the next, as a variable does."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QWidget

from scrubjay_app.gui.panes.timeline.scale import Scale
from scrubjay_app.gui.shell.moving.marks import NO_STEPS
from scrubjay_app.gui.shell.moving.playhead import Playhead
from scrubjay_app.gui.widgets.theme import theme

_MOST_DOTS = 60


class Plot(QWidget):
    def __init__(self, playhead: Playhead) -> None:
        super().__init__()
        self._playhead = playhead
        self._drawn: tuple[object, QPixmap] | None = None
        self.setAccessibleName("Plot of the variable over time")
        self.clear()

    def clear(self) -> None:
        self._steps, self._values, self._drawn = NO_STEPS, np.empty(0), None
        self.hide()

    def extend(self, points: list[tuple[int, float]]) -> None:
        self._steps = np.append(self._steps, np.array([step for step, _ in points], np.int64))
        self._values = np.append(self._values, [value for _, value in points])
        self.setVisible(len(self._steps) > 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = (
            self.size(),
            self.devicePixelRatio(),
            len(self._steps),
            theme().hex("text"),
            theme().zoom,
        )
        if self._drawn is None or self._drawn[0] != look:
            self._drawn = (look, self._draw())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._drawn[1])
            if self._playhead.step in (scale := self._scale()).steps:
                x = round(scale.x(self._playhead.step))
                painter.fillRect(x, 2, 1, self.height() - 4, theme().color("muted"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._playhead.jump(self._step_at(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._playhead.scrub(self._step_at(event))

    def _step_at(self, event: QMouseEvent) -> int:
        scale = self._scale()
        step = scale.step_at(event.position().x())
        return min(max(step, scale.steps.start), scale.steps.stop - 1)

    def _scale(self) -> Scale:
        left = theme().px(62)
        steps = range(int(self._steps[0]), int(self._steps[-1]) + 1)
        return Scale(steps, left, max(1, self.width() - left - theme().px(12)))

    def _draw(self) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatio())
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        pixmap.fill(theme().color("surface"))
        scale, low, high = self._scale(), self._values.min(), self._values.max()
        top, bottom = theme().px(9), self.height() - theme().px(9)
        ys = bottom - (self._values - low) / ((high - low) or 1) * (bottom - top)
        with QPainter(pixmap) as painter:
            painter.setFont(theme().ui_font(10))
            painter.setPen(theme().color("muted"))
            for value, y in ((low, bottom), (high, top))[: 1 + (high > low)]:
                painter.fillRect(QRectF(scale.left, y, scale.width, 1), theme().color("border"))
                flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(QRectF(0, y - 20, scale.left - 7, 40), flags, f"{value:,.5g}")
            few = len(ys) <= _MOST_DOTS
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
            painter.setPen(QPen(theme().color("accent"), 1.5 * theme().zoom if few else 1))
            painter.drawPolyline(QPolygonF(self._outline(scale, ys)))
            painter.setBrush(theme().color("accent"))
            for step, y in zip(self._steps.tolist(), ys.tolist(), strict=True) if few else ():
                painter.drawEllipse(QPointF(scale.x(step), y), 2 * theme().zoom, 2 * theme().zoom)
        return pixmap

    def _outline(self, scale: Scale, ys: np.ndarray) -> list[QPointF]:
        """Where many changes share a pixel, their extremes stand for them."""
        firsts = np.unique(np.searchsorted(self._steps, scale.pixel_edges()[:-1]))
        firsts = firsts[firsts < len(ys)]
        lasts = np.append(firsts[1:], len(ys)) - 1
        columns = (
            self._steps[firsts],
            np.minimum.reduceat(ys, firsts),
            np.maximum.reduceat(ys, firsts),
            ys[lasts],
        )
        points, held = [], float(ys[0])
        for step, least, most, last in zip(*(each.tolist() for each in columns), strict=True):
            points += [QPointF(scale.x(step), y) for y in dict.fromkeys((held, least, most))]
            points.append(QPointF(scale.x(step), held := last))
        return points
