"""The part of the timeline that stays the same while the playhead moves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from scrubjay.navigation.calls import CallTree, exception_name
from scrubjay.navigation.scanning import Steps
from scrubjay_app.gui.panes.timeline.flames import level_height, paint_thread
from scrubjay_app.gui.panes.timeline.scale import Scale
from scrubjay_app.gui.shell.contributions import Lane
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.moving.overview import Overview, Shape
from scrubjay_app.gui.shell.moving.printed import Printed
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.rows import printable
from scrubjay_app.gui.widgets.theme import theme

RULER = 21
LANE = 16
_MOST_THREADS = 12


@dataclass(frozen=True)
class Band:
    title: str
    top: float
    height: float
    paint: Callable[[QPainter, QRectF, Scale], None] | None
    tip: Callable[[int, float, Scale], str]
    """For a step, and a distance from the band's top."""
    thread: int | None = None
    lane: Lane | None = None


@dataclass(frozen=True)
class _MarkKind:
    name: str
    steps: Steps
    tone: str
    outline: tuple[tuple[float, float], ...] = ()
    """A dot if there is none."""


class Picture:
    def __init__(
        self, bench: Workbench, overview: Overview, marks: Marks, printed: Printed
    ) -> None:
        self._bench = bench
        self._overview = overview
        self._marks = marks
        self._printed = printed

    def lanes(self) -> list[Lane]:
        return [lane for lane in self._bench.lanes if self._bench.playhead.visible and lane.shown()]

    def levels(self) -> dict[int, int]:
        """How many levels of calls each thread has within the horizon."""
        shape, playhead = self._overview.shape, self._bench.playhead
        if shape is None:
            return {}
        if playhead.horizon is None:
            return shape.depths
        reached = {
            thread: sum(
                bool(shape.calls(thread, d, 0, playhead.visible.stop)) for d in range(depth)
            )
            for thread, depth in shape.depths.items()
        }
        return {thread: depth for thread, depth in reached.items() if depth}

    def bands(self, height: float) -> list[Band]:
        px, lanes, shape = theme().px, self.lanes(), self._overview.shape
        bottom = height - px(LANE) * (len(lanes) + 1) - px(7)
        bands = self._thread_bands(shape, px(RULER), bottom) if shape else []
        bands.append(Band("Events", bottom, px(LANE), self._paint_marks, self._describe_marks))
        for number, lane in enumerate(lanes, 1):
            top, tip = bottom + px(LANE) * number, partial(_lane_tip, lane)
            bands.append(Band(lane.title, top, px(LANE), None, tip, lane=lane))
        return bands

    def call_at(self, band: Band, step: int, y: float) -> int | None:
        shape = self._overview.shape
        if shape is None or band.thread is None:
            return None
        depth = int(y / level_height(band.height, self.levels()[band.thread]))
        return shape.call_around(band.thread, depth, step)

    def paint(self, painter: QPainter, height: float, scale: Scale) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_ruler(painter, height, scale)
        if self._overview.shape is None:
            room = QRectF(scale.left, 0, scale.width, height)
            painter.setFont(theme().ui_font())
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "Reading the calls…")
        for band in self.bands(height):
            painter.setFont(theme().ui_font(11))
            painter.setPen(theme().color("muted"))
            room = QRectF(
                theme().px(10),
                band.top,
                scale.left - theme().px(14),
                min(band.height, theme().px(19)),
            )
            # Threads' names tend to differ only at the end.
            title = painter.fontMetrics().elidedText(
                printable(band.title), Qt.TextElideMode.ElideMiddle, int(room.width())
            )
            if band.height >= theme().px(10):
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, title)
            if band.paint:
                band.paint(painter, QRectF(scale.left, band.top, scale.width, band.height), scale)

    def paint_lanes(self, painter: QPainter, height: float, scale: Scale) -> None:
        for band in self.bands(height):
            if band.lane and scale.steps:
                area = QRectF(scale.left, band.top, scale.width, band.height)
                painter.save()
                painter.setClipRect(area)
                band.lane.paint(painter, area, scale.steps)
                painter.restore()

    def _thread_bands(self, shape: Shape, top: float, bottom: float) -> list[Band]:
        levels = self.levels()
        weights = {thread: min(depth, 5) for thread, depth in levels.items()}
        unit = (bottom - top) / max(1, sum(weights.values()))
        bands: list[Band] = []
        for thread, weight in weights.items():
            title = (
                shape.recording.threads[thread].partition(" (")[0] if len(levels) > 1 else "Calls"
            )
            gap = 2 if len(levels) <= _MOST_THREADS else 0

            def paint(painter: QPainter, area: QRectF, scale: Scale, thread: int = thread) -> None:
                paint_thread(painter, shape, thread, levels[thread], area, scale)

            def tip(step: int, y: float, scale: Scale, position: int = len(bands)) -> str:
                call = self._describe_call(shape, self.call_at(bands[position], step, y))
                name = shape.recording.threads[bands[position].thread or 0]
                return f"{call}\non {name}".strip() if len(levels) > 1 else call

            bands.append(Band(title, top, unit * weight - gap, paint, tip, thread))
            top += unit * weight
        return bands

    def _describe_call(self, shape: Shape, number: int | None) -> str:
        visible = self._bench.playhead.visible
        if number is None or (call := shape.call(number)).start not in visible:
            return ""
        tree = CallTree(shape.recording)
        has_ended = call.end is not None and call.end in visible
        return f"{tree.label(call)} {tree.result(call) if has_ended else ''}".strip()

    def _paint_ruler(self, painter: QPainter, height: float, scale: Scale) -> None:
        painter.setFont(theme().ui_font(10))
        painter.setPen(theme().color("muted"))
        for step in scale.ticks(theme().px(90)):
            x = scale.x(step + 0.5)
            if x < scale.left + scale.width - theme().px(20):
                room = QRectF(x - 60, 3, 120, theme().px(RULER) - 5)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, f"{step:,}")
        for x in scale.places(self._marks.answers, 2).tolist():
            line = QRectF(x - 1, theme().px(RULER - 4), 2, theme().px(3))
            painter.fillRect(line, theme().color("accent"))

    def _mark_kinds(self) -> list[_MarkKind]:
        shape, marks = self._overview.shape, self._marks
        # What the line at the horizon prints is still to come.
        printing = self._printed.steps
        if self._bench.playhead.horizon is not None:
            printing = printing[: np.searchsorted(printing, self._bench.playhead.last)]
        ribbon = ((-3.5, -5), (3.5, -5), (3.5, 5), (0, 2), (-3.5, 5))
        return [
            _MarkKind("Output", printing, "good", ((0, -3.5), (4, 3.5), (-4, 3.5))),
            _MarkKind("Breakpoint", marks.hits, "bad"),
            _MarkKind(
                "Bookmark", np.array(sorted(marks.findings.bookmarks), np.int64), "warning", ribbon
            ),
            _MarkKind(
                "Exception",
                shape.exceptions if shape else marks.hits[:0],
                "bad",
                ((0, -5.5), (5.5, 0), (0, 5.5), (-5.5, 0)),
            ),
        ]

    def _paint_marks(self, painter: QPainter, area: QRectF, scale: Scale) -> None:
        y, zoom = area.center().y(), theme().zoom
        painter.fillRect(QRectF(area.left(), round(y), area.width(), 1), theme().color("border"))
        painter.setPen(Qt.PenStyle.NoPen)
        for kind in self._mark_kinds():
            painter.setBrush(theme().color(kind.tone))
            outline = QPolygonF([QPointF(dx * zoom, dy * zoom) for dx, dy in kind.outline])
            for x in scale.places(kind.steps, theme().px(7)).tolist():
                if kind.outline:
                    painter.drawPolygon(outline.translated(x, y))
                else:
                    painter.drawEllipse(QPointF(x, y + 0.5), 3.2 * zoom, 3.2 * zoom)

    def nearest_mark(self, step: int, scale: Scale) -> tuple[str, int] | None:
        reach = int(theme().px(6) / scale.step_width)
        for kind in reversed(self._mark_kinds()):
            low, high = np.searchsorted(
                kind.steps, [step - reach, min(step + reach + 1, scale.steps.stop)]
            )
            if low < high:
                near = kind.steps[low:high]
                return kind.name, int(near[np.abs(near - step).argmin()])
        return None

    def _describe_marks(self, step: int, y: float, scale: Scale) -> str:
        found, recording = self.nearest_mark(step, scale), self._bench.playhead.recording
        if found is None or recording is None:
            return ""
        name, step = found
        if name == "Exception":
            return f"{exception_name(recording, step)} at step {step:,}"
        return f"{name} at step {step:,}"


def _lane_tip(lane: Lane, step: int, y: float, scale: Scale) -> str:
    return lane.tip(step)
