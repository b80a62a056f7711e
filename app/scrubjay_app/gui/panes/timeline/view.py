"""The timeline as a control: drag to scrub, turn the wheel to zoom."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from scrubjay.navigation.flow.imports import after_imports
from scrubjay_app.gui.panes.timeline.picture import (
    BETWEEN_TICKS,
    LANE,
    RULER,
    Band,
    Picture,
    paint_title,
    thread_title,
)
from scrubjay_app.gui.panes.timeline.scale import Scale, fitted, zoomed
from scrubjay_app.gui.panes.timeline.verdict_lane import VerdictLane
from scrubjay_app.gui.shell.contributions import Action
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.jobs import is_short
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.moving.overview import Overview
from scrubjay_app.gui.shell.moving.printed import Printed
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import column, icon_button, row, tip
from scrubjay_app.gui.widgets.theme import theme


class Timeline(FollowingPane):
    follows_fast_scrubbing = True

    height_wanted = Signal()

    def __init__(
        self, bench: Workbench, overview: Overview, marks: Marks, printed: Printed
    ) -> None:
        super().__init__(bench)
        self.steps = range(0)
        """The steps between its left and right edges."""
        self._overview = overview
        self.picture = Picture(bench, overview, marks, printed)
        # Features' lanes change far more often than the calls, so they are a layer of their own.
        self._drawn: QPixmap | None = None
        self._with_lanes: QPixmap | None = None
        self._followed = 0
        self._panning = False
        self._wanted_height = 0
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._thread_bands: list[Band] = []
        self._tests = VerdictLane(self.playhead)
        bench.lanes.append(self._tests)
        self._add_zoom_controls()
        self.playhead.horizon_changed.connect(self._show_what_matters)
        for signal in (
            overview.changed,
            marks.changed,
            printed.changed,
            theme().changed,
        ):
            signal.connect(self._repaint_all)
        bench.redrawn.connect(self._repaint_lanes)

    @property
    def scale(self) -> Scale:
        left = theme().px(82)
        width = self.width() - left - theme().px(40)
        is_hiding = self.playhead.horizon is not None
        return Scale(self.steps, left, max(1, round(width * (0.85 if is_hiding else 1))))

    def sizeHint(self) -> QSize:
        levels = self.picture.rows_wanted()
        lanes = len(self.picture.lanes()) + 1
        return QSize(400, theme().px(RULER + 7 + LANE * lanes + 16 * min(max(levels, 3), 7)))

    def minimumSizeHint(self) -> QSize:
        return QSize(200, theme().px(RULER + 7 + LANE * (len(self.picture.lanes()) + 2)))

    def refresh(self) -> None:
        step = self.playhead.step
        if step != self._followed and step not in self.steps:
            # Dragged past an edge, it slides. After a jump, it centres.
            beyond = step - (self.steps.start if step < self.steps.start else self.steps.stop - 1)
            is_near = abs(beyond) < len(self.steps) / 4
            self._pan_to(self.steps.start + beyond if is_near else step - len(self.steps) // 2)
        self._followed = step
        self._zoom_controls.setVisible(bool(self.steps))
        self.setAccessibleDescription(f"Step {step} of {self.playhead.last}")
        self.update()

    def show_all(self) -> None:
        self._show(self.playhead.visible)
        self._repaint_all()

    def show_steps(self, steps: range) -> None:
        """Fill the width with these, and a margin."""
        margin = max(6, len(steps) // 20)
        self._show(fitted(steps.start - margin, len(steps) + 2 * margin, self.playhead.visible))

    def _show_what_matters(self) -> None:
        """A suite opens on the failing test, and a program after its imports."""
        self.show_all()
        recording, step = self.playhead.recording, self.playhead.step
        if not recording or self.playhead.horizon is not None:
            return
        test = self._tests.at(step)
        if test and test.failed and not is_short(recording):
            self.show_steps(test.steps)
        elif (start := after_imports(recording)) <= step:
            self._show(range(start, len(recording)))

    def zoom(self, factor: float, around: float | None = None) -> None:
        around = self.playhead.step + 0.5 if around is None else around
        self._show(zoomed(self.steps, factor, around, self.playhead.visible))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._drawn is None or self._drawn.devicePixelRatio() != self.devicePixelRatio():
            self._drawn, self._with_lanes = self._draw(), None
            several = self.picture.has_threads()
            self._thread_bands = self.picture.bands(self.height(), self.steps) if several else []
        if self._with_lanes is None:
            self._with_lanes = self._drawn.copy()
            with QPainter(self._with_lanes) as painter:
                self.picture.paint_lanes(painter, self.height(), self.scale)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._with_lanes)
            if self.playhead.step in self.steps:
                self._paint_playhead(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._drawn = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() != Qt.MouseButton.LeftButton
            or event.position().x() < self.scale.left - 8
        ):
            event.ignore()
            return
        is_zoomed = self.steps != self.playhead.visible
        self._panning = is_zoomed and event.position().y() > self.height() - theme().px(9)
        if self._panning:
            self.mouseMoveEvent(event)
            return
        step, band = self._step_at(event.position()), self._band_at(event.position())
        mark = (
            self.picture.nearest_mark(step, self.scale) if band and band.title == "Events" else None
        )
        self.playhead.jump(mark[1] if mark else step)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            return
        if self._panning:
            whole = replace(self.scale, steps=self.playhead.visible)
            self._pan_to(whole.step_at(event.position().x()) - len(self.steps) // 2)
        else:
            self.playhead.scrub(self._step_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.playhead.rest()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        band, shape = self._band_at(event.position()), self._overview.shape
        step = self._step_at(event.position())
        call = self.picture.call_at(band, step, event.position().y() - band.top) if band else None
        if band and band.lane is self._tests and (test := self._tests.at(step)):
            self.show_steps(test.steps)
        elif shape is None or call is None:
            self.show_all()
        else:
            self.show_steps(range(int(shape.starts[call]), int(shape.ends[call]) + 1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        elif abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan_to(self.steps.start - round((turn.x() or turn.y()) / 960 * len(self.steps)))
        elif turn.y():
            self.zoom(1.4 ** (turn.y() / 120), self._step_at(event.position()) + 0.5)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            position = QPointF(event.pos())
            step, band = self.scale.step_at(position.x()), self._band_at(position)
            text = ""
            if step in self.steps:
                text = band.tip(step, position.y() - band.top, self.scale) if band else ""
                text = text or f"Step {step:,}"
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().event(event)

    def _step_at(self, position: QPointF) -> int:
        return self.scale.step_at(position.x())

    def _band_at(self, position: QPointF) -> Band | None:
        bands = self.picture.bands(self.height(), self.steps)
        return next((band for band in bands if 0 <= position.y() - band.top < band.height), None)

    def _pan_to(self, start: int) -> None:
        self._show(fitted(start, len(self.steps), self.playhead.visible))

    def _show(self, steps: range) -> None:
        if steps != self.steps:
            self.steps = steps
            self._drawn = None
            self.update()

    def _repaint_all(self) -> None:
        self._drawn = None
        self.update()
        if self._wanted_height != (wanted := self.sizeHint().height()):
            self._wanted_height = wanted
            self.updateGeometry()
            self.height_wanted.emit()

    def _repaint_lanes(self) -> None:
        self._with_lanes = None
        self.update()
        if self._wanted_height != self.sizeHint().height():
            self._repaint_all()

    def _draw(self) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatio())
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        pixmap.fill(theme().color("window"))
        scale, visible = self.scale, self.playhead.visible
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme().color("surface"))
            painter.drawRoundedRect(self.rect(), theme().px(9), theme().px(9))
            if not self.steps:
                painter.setFont(theme().ui_font())
                painter.setPen(theme().color("muted"))
                hint = "Once the run is recorded, drag along here to move through it."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, hint)
                return pixmap
            if self.steps != visible:
                whole = replace(scale, steps=visible)
                left, width = whole.x(self.steps.start), len(self.steps) * whole.step_width
                painter.setBrush(theme().color("faint"))
                painter.drawRoundedRect(QRectF(left, self.height() - 6, max(width, 8), 3), 1.5, 1.5)
            self.picture.paint(painter, self.height(), scale)
            if self.playhead.horizon is not None:
                self._paint_hidden_future(painter, scale)
        return pixmap

    def _paint_hidden_future(self, painter: QPainter, scale: Scale) -> None:
        left, top = scale.left + scale.width + 4, theme().px(RULER)
        area = QRectF(left, top, self.width() - theme().px(40) - left, self.height() - top - 8)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().color("raised"))
        painter.drawRoundedRect(area, 5, 5)
        painter.setPen(theme().color("muted"))
        painter.setFont(theme().ui_font(11))
        painter.drawText(
            area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, "The rest is hidden"
        )

    def _paint_playhead(self, painter: QPainter) -> None:
        px, x = theme().px, round(self.scale.x(self.playhead.step + 0.5))
        painter.fillRect(
            x - 1, px(RULER - 4), 2, self.height() - px(RULER + 1), theme().color("accent")
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._mark_running_thread(painter, x)
        painter.setFont(theme().ui_font(10))
        text = f"{self.playhead.step:,}"
        width = max(px(22), painter.fontMetrics().horizontalAdvance(text) + px(12))
        handle = QRectF(x - width / 2, px(3), width, px(15))
        for step in self.scale.ticks(px(BETWEEN_TICKS)):  # No number is left half covered.
            half = painter.fontMetrics().horizontalAdvance(f"{step:,}") / 2 + px(2)
            label = QRectF(self.scale.x(step + 0.5) - half, px(3), 2 * half, px(RULER - 7))
            if label.intersects(handle):
                painter.fillRect(label, theme().color("surface"))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().color("accent"))
        painter.drawRoundedRect(handle, px(7), px(7))
        painter.setPen(theme().color("on_accent"))
        painter.drawText(handle, Qt.AlignmentFlag.AlignCenter, text)

    def _mark_running_thread(self, painter: QPainter, x: int) -> None:
        state = self.playhead.state
        for band in self._thread_bands:
            if state and state.step.thread in band.threads:
                title = thread_title(state.recording, state.step.thread)
                paint_title(painter, band, title, self.scale, "accent")
                painter.setPen(theme().color("surface"))
                painter.setBrush(theme().color("accent"))
                radius = 4.5 * theme().zoom
                painter.drawEllipse(
                    QPointF(x, band.top + min(band.height, theme().px(19)) / 2), radius, radius
                )

    def _add_zoom_controls(self) -> None:
        controls = [
            ("plus", "Zoom the Timeline In", lambda: self.zoom(2), "Ctrl+]"),
            ("minus", "Zoom the Timeline Out", lambda: self.zoom(0.5), "Ctrl+["),
            ("fit", "Show the Whole Run", self.show_all, "Ctrl+\\"),
        ]
        buttons = [icon_button(icon, text, run, size=12) for icon, text, run, _ in controls]
        self._zoom_controls = QWidget()
        self._zoom_controls.setLayout(column(None, *buttons, None))
        self.setLayout(row(None, self._zoom_controls, margins=(0, 0, 5, 0)))
        for icon, text, run, keys in controls:
            self.bench.actions.add(
                Action(
                    f"timeline-{icon}",
                    text,
                    run,
                    menu="View",
                    keys=(keys,),
                    group="timeline",
                    enabled=lambda: bool(self.steps),
                )
            )
