"""The part of the timeline that stays the same while the playhead moves."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from scrubjay.navigation.flow.calls import CallTree, exception_name
from scrubjay.navigation.scanning import Steps
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.panes.timeline.flames import (
    NAMED_CALL,
    fill_pixels,
    level_edges,
    paint_thread,
    pixels_run,
)
from scrubjay_app.gui.panes.timeline.scale import Scale
from scrubjay_app.gui.shell.contributions import TimelineLane
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.moving.overview import CallLayout, Overview
from scrubjay_app.gui.shell.moving.printed import Printed
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.rows import printable
from scrubjay_app.gui.widgets.theme import theme

BETWEEN_TICKS = 90
RULER = 21
LANE = 16
_DEEP = 12
_THINNEST_THREAD = 13


@dataclass(frozen=True)
class Band:
    title: str
    top: float
    height: float
    paint: Callable[[QPainter, QRectF, Scale], None] | None
    tip: Callable[[int, float, Scale], str]
    """For a step, and a distance from the band's top."""
    threads: tuple[int, ...] = ()
    depths: range = range(0)
    """The levels of calls that it draws, if it is one thread's."""
    lane: TimelineLane | None = None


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

    def lanes(self) -> list[TimelineLane]:
        return [lane for lane in self._bench.lanes if self._bench.playhead.visible and lane.shown()]

    def has_threads(self) -> bool:
        """Within the horizon."""
        shape = self._overview.shape
        if shape is None or len(shape.depths) < 2:
            return False
        owners = shape.turns(self._bench.playhead.visible)[2]
        return bool((owners != owners[:1]).any())

    def rows_wanted(self) -> int:
        """How many levels of calls there should be room for, whatever the zoom."""
        shape, visible = self._overview.shape, self._bench.playhead.visible
        if shape is None:
            return 0
        depths = [shape.depths_in(thread, visible).stop for thread in islice(shape.depths, 8)]
        return sum(min(depth, 5) + (depth > _DEEP) for depth in depths)

    def bands(self, height: float, steps: range) -> list[Band]:
        px, lanes, shape = theme().px, self.lanes(), self._overview.shape
        bottom = height - px(LANE) * (len(lanes) + 1) - px(7)
        bands = self._thread_bands(shape, steps, px(RULER), bottom) if shape else []
        bands.append(Band("Events", bottom, px(LANE), self._paint_marks, self._describe_marks))
        for number, lane in enumerate(lanes, 1):
            top, tip = bottom + px(LANE) * number, partial(_lane_tip, lane)
            bands.append(Band(lane.title, top, px(LANE), None, tip, lane=lane))
        return bands

    def call_at(self, band: Band, step: int, y: float) -> int | None:
        shape = self._overview.shape
        if shape is None or not band.depths:
            return None
        depth = band.depths.start + bisect_right(level_edges(band.height, len(band.depths)), y) - 1
        return shape.call_around(band.threads[0], depth, step)

    def paint(self, painter: QPainter, height: float, scale: Scale) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_ruler(painter, height, scale)
        if self._overview.shape is None:
            room = QRectF(scale.left, 0, scale.width, height)
            painter.setFont(theme().ui_font())
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "Reading the calls…")
        for band in self.bands(height, scale.steps):
            paint_title(painter, band, band.title, scale, "muted")
            if band.paint:
                band.paint(painter, QRectF(scale.left, band.top, scale.width, band.height), scale)

    def paint_lanes(self, painter: QPainter, height: float, scale: Scale) -> None:
        for band in self.bands(height, scale.steps):
            if band.lane and scale.steps:
                area = QRectF(scale.left, band.top, scale.width, band.height)
                painter.save()
                painter.setClipRect(area)
                band.lane.paint(painter, area, scale.steps)
                painter.restore()

    def _thread_bands(
        self, shape: CallLayout, steps: range, top: float, bottom: float
    ) -> list[Band]:
        """A lane for each thread that runs in view. If there is no room, the quietest share one."""
        starts, stops, owners = shape.turns(steps)
        counts = np.bincount(owners, stops - starts)
        busiest = sorted(np.flatnonzero(counts).tolist(), key=lambda thread: -counts[thread])
        thinnest = theme().px(_THINNEST_THREAD)
        fitting = max(2, int((bottom - top) / thinnest))
        alone = len(busiest) if len(busiest) <= fitting else fitting - 1
        others = tuple(busiest[alone:])
        depths = {thread: shape.depths_in(thread, steps) for thread in sorted(busiest[:alone])}
        spare = bottom - top - thinnest * (alone + bool(others))
        weights = {thread: max(1, min(levels.stop, 5)) for thread, levels in depths.items()}
        bands = []
        for thread, levels in depths.items():
            height = thinnest + spare * weights[thread] / sum(weights.values())
            # Calls that last through the whole view say little, so they go first.
            first = min(levels.start, levels.stop - int(height / theme().px(NAMED_CALL)))
            bands.append(
                self._thread_band(shape, thread, range(max(0, first), levels.stop), top, height - 2)
            )
            top += height
        if others:
            bands.append(self._shared_band(shape, others, top, thinnest - 2))
        return bands

    def _thread_band(
        self, shape: CallLayout, thread: int, depths: range, top: float, height: float
    ) -> Band:
        several = self.has_threads()

        def paint(painter: QPainter, area: QRectF, scale: Scale) -> None:
            paint_thread(painter, shape, thread, depths, area, scale)
            if several:
                runs = pixels_run(shape, [thread], scale)
                fill_pixels(painter, area, runs, theme().tint("accent", 0.16))
                fill_pixels(painter, area, ~runs, theme().tint("surface", 0.7))

        def tip(step: int, y: float, scale: Scale) -> str:
            call = self._describe_call(shape, self.call_at(band, step, y))
            if not several:
                return call
            doing = "Running on" if shape.recording.step(step).thread == thread else "Waiting on"
            return f"{call}\n{doing} {shape.recording.threads[thread]}".strip()

        title = thread_title(shape.recording, thread) if several else "Calls"
        band = Band(title, top, height, paint, tip, threads=(thread,), depths=depths)
        return band

    def _shared_band(
        self, shape: CallLayout, threads: tuple[int, ...], top: float, height: float
    ) -> Band:
        def paint(painter: QPainter, area: QRectF, scale: Scale) -> None:
            fill_pixels(
                painter, area, pixels_run(shape, threads, scale), theme().tint("accent", 0.3)
            )

        def tip(step: int, y: float, scale: Scale) -> str:
            thread = shape.recording.step(step).thread
            return f"Running on {shape.recording.threads[thread]}" if thread in threads else ""

        return Band(f"{len(threads):,} more", top, height, paint, tip, threads=threads)

    def _describe_call(self, shape: CallLayout, number: int | None) -> str:
        visible = self._bench.playhead.visible
        if number is None or (call := shape.call(number)).start not in visible:
            return ""
        tree = CallTree(shape.recording)
        has_ended = call.end is not None and call.end in visible
        return f"{tree.label(call)} {tree.result(call) if has_ended else ''}".strip()

    def _paint_ruler(self, painter: QPainter, height: float, scale: Scale) -> None:
        painter.setFont(theme().ui_font(10))
        painter.setPen(theme().color("muted"))
        for step in scale.ticks(theme().px(BETWEEN_TICKS)):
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
        printing = self._printed.marked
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
            return f"{exception_name(recording.state(step))} at step {step:,}"
        return f"{name} at step {step:,}"


def _lane_tip(lane: TimelineLane, step: int, y: float, scale: Scale) -> str:
    return lane.tip(step)


def paint_title(painter: QPainter, band: Band, text: str, scale: Scale, tone: str) -> None:
    px = theme().px
    room = QRectF(px(10), band.top, scale.left - px(14), min(band.height, px(19)))
    painter.fillRect(room, theme().color("surface"))
    painter.setFont(theme().ui_font(11))
    painter.setPen(theme().color(tone))
    # Threads' names tend to differ only at the end.
    middle = Qt.TextElideMode.ElideMiddle
    title = painter.fontMetrics().elidedText(printable(text), middle, int(room.width()))
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, title)


def thread_title(recording: Recording, thread: int) -> str:
    return recording.threads[thread].partition(" (")[0]
