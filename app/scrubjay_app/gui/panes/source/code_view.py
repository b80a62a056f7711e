"""The editor with a run drawn over it: the current line, breakpoints, values and loop counts."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextBlock,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from scrubjay_app.gui.panes.source.editor import Editor
from scrubjay_app.gui.panes.source.line_values import Remark
from scrubjay_app.gui.widgets.rows import printable
from scrubjay_app.gui.widgets.theme import theme

_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


@dataclass
class Overlay:
    current: int = 0
    current_tone: str = "accent"
    tints: Mapping[int, str] = field(default_factory=dict)
    remarks: Mapping[int, list[Remark]] = field(default_factory=dict)
    dimmed: Container[int] = ()
    breakpoints: Mapping[int, str] = field(default_factory=dict)
    """Each is "on", "off" or "conditional"."""
    pagers: Mapping[int, str] = field(default_factory=dict)
    """At a loop's first line: which iteration this is."""
    chosen: int = 0


@dataclass(frozen=True)
class PartlyWorkedOut:
    """A statement part of the way through being worked out, drawn in the source's place."""

    lines: range
    before: str
    part: str
    after: str
    outcome: str
    tone: str


class CodeView(Editor):
    line_clicked = Signal(int)
    margin_clicked = Signal(int)
    paged = Signal(int, int)
    """The loop's line and a direction."""
    menu_wanted = Signal(int, str, QPoint)
    """The line, the name under the pointer, and where on the screen."""
    tip_wanted = Signal(int, str, QPoint)
    typed_while_read_only = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.overlay = Overlay()
        self.stage: PartlyWorkedOut | None = None
        self._gutter = _Gutter(self)
        self._pagers: dict[int, QRectF] = {}
        self.viewport().setMouseTracking(True)
        self.updateRequest.connect(self._gutter.refresh)
        self.blockCountChanged.connect(self._fit_gutter)
        theme().changed.connect(self._fit_gutter)

    def show_overlay(self, overlay: Overlay) -> None:
        self.overlay = overlay
        self._fit_gutter()
        self.viewport().update()
        self._gutter.update()

    def show_stage(self, stage: PartlyWorkedOut | None) -> None:
        self.stage = stage
        self.viewport().update()

    def lines_in_view(self) -> list[tuple[int, QTextBlock, QRectF]]:
        blocks = self.blocks_in_view()
        if not blocks:
            return []
        first = self.blockBoundingGeometry(blocks[0]).translated(self.contentOffset())
        top, number, lines = first.top(), blocks[0].blockNumber() + 1, []
        width = self.viewport().width()
        for line, block in enumerate(blocks, number):
            height = self.blockBoundingRect(block).height()
            if not block.next().isValid():
                height -= self.document().documentMargin()
            lines.append((line, block, QRectF(0, top, width, height)))
            top += height
        return lines

    def paint_background(self, painter: QPainter, line: int, area: QRectF) -> None:
        overlay = self.overlay
        if line == overlay.current and overlay.current_tone == "accent":
            painter.fillRect(area, theme().color("current_line"))
        elif line == overlay.current:
            painter.fillRect(area, theme().tint(overlay.current_tone, 0.12))
        elif line in overlay.tints:
            painter.fillRect(area, theme().tint(overlay.tints[line], 0.11))
        elif line == overlay.chosen:
            painter.fillRect(area, theme().color("raised"))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.colour(self.blocks_in_view())
        lines = self.lines_in_view()
        with QPainter(self.viewport()) as painter:
            for line, _, area in lines:
                self.paint_background(painter, line, area)
        super().paintEvent(event)
        self._pagers = {}
        overlay = self.overlay
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, block, area in lines:
                if line in overlay.dimmed:
                    painter.fillRect(area, theme().tint("surface", 0.55))
                if self.stage and line in self.stage.lines:
                    self._paint_stage(painter, self.stage, line, block, area)
                elif line in overlay.remarks or line in overlay.pagers:
                    self._paint_line_end(painter, line, block, area)

    def _paint_stage(
        self, painter: QPainter, stage: PartlyWorkedOut, line: int, block: QTextBlock, area: QRectF
    ) -> None:
        if line != stage.lines.start:
            painter.fillRect(area, theme().tint("surface", 0.7))
            return
        painter.fillRect(area, theme().color("current_line"))
        painter.setFont(self.font())
        metrics, padding = QFontMetricsF(self.font()), theme().px(4)
        indent = block.text().expandtabs(4).removesuffix(block.text().lstrip().expandtabs(4))
        left = self.document().documentMargin() + metrics.horizontalAdvance(indent)
        left = min(left, area.width() / 3)
        room = area.width() - left - 5 * padding

        def fitted(text: str, share: float, cut: Qt.TextElideMode) -> str:
            nonlocal room
            text = metrics.elidedText(printable(text), cut, room * share)
            room -= metrics.horizontalAdvance(text)
            return text

        # The part and its value get their room first.
        outcome = fitted(f"→ {stage.outcome}", 0.5, Qt.TextElideMode.ElideRight)
        part = fitted(stage.part, 0.85, Qt.TextElideMode.ElideMiddle)
        before = fitted(stage.before, 1, Qt.TextElideMode.ElideLeft)
        after = fitted(stage.after, 1, Qt.TextElideMode.ElideRight)
        for text, ink, fill in (
            (before, "text", None),
            (part, "text", theme().color("surface")),
            (outcome, "on_accent", theme().color(stage.tone)),
            (after, "text", None),
        ):
            width = metrics.horizontalAdvance(text) + (2 * padding if fill else 0)
            box = QRectF(left, area.top() + 0.5, width, area.height() - 1)
            if fill:
                painter.setPen(theme().color(stage.tone))
                painter.setBrush(fill)
                painter.drawRect(box)
            painter.setPen(theme().color(ink))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
            left += width

    def _paint_line_end(
        self, painter: QPainter, line: int, block: QTextBlock, area: QRectF
    ) -> None:
        text_end = block.layout().lineAt(0).naturalTextWidth() if block.layout().lineCount() else 0
        left = self.contentOffset().x() + text_end + theme().px(16)
        font = theme().code_font(12)
        painter.setFont(font)
        metrics, padding = QFontMetricsF(font), theme().px(6)
        pager = self.overlay.pagers.get(line)
        remarks = [Remark(f"‹ {pager} ›", "accent", strong=True)] if pager else []
        for remark in remarks + self.overlay.remarks.get(line, []):
            room = area.right() - left - 2 * padding - 4
            text = metrics.elidedText(printable(remark.text), Qt.TextElideMode.ElideRight, room)
            # A name that has lost its value says nothing.
            if len(text) < min(len(remark.text), max(6, remark.text.find(" = ") + 6)):
                break
            width = metrics.horizontalAdvance(text) + 2 * padding
            box = QRectF(left, area.top() + 1, width + 1, area.height() - 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme().tint(remark.tone, 0.13 if remark.strong else 0.08))
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(theme().color(remark.tone))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
            if pager:
                self._pagers.setdefault(line, box)
            left += width + padding

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_gutter()
        if self.isReadOnly() and (line := self.overlay.chosen or self.overlay.current):
            self.reveal(line)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.isReadOnly():
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.selectAll()
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            bar = self.verticalScrollBar()
            bar.setValue(
                bar.value() + bar.pageStep() * (1 if event.key() == Qt.Key.Key_PageDown else -1)
            )
        else:
            if event.text().strip() and event.text().isprintable():
                self.typed_while_read_only.emit()
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pager := self._pager_at(event.position()):
            self.paged.emit(*pager)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if pager := self._pager_at(event.position()):
            self.paged.emit(*pager)
        else:
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        shape = Qt.CursorShape.ArrowCursor if self.isReadOnly() else Qt.CursorShape.IBeamCursor
        on_pager = self._pager_at(event.position())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if on_pager else shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = (
            event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        )
        line = self.line_at(event.position().y())
        if is_click and line and self.isReadOnly() and not self._pager_at(event.position()):
            self.line_clicked.emit(line)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.isReadOnly():
            super().contextMenuEvent(event)
        elif event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.menu_wanted.emit(
                self.overlay.chosen or self.overlay.current, "", event.globalPos()
            )
        elif line := self.line_at(event.pos().y()):
            self.menu_wanted.emit(line, self._name_at(event.pos()), event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            line = self.line_at(event.pos().y())
            self.tip_wanted.emit(line, self._name_at(event.pos()), event.globalPos())
            return True
        return super().viewportEvent(event)

    def line_at(self, y: float) -> int:
        """0 below the last line."""
        return next((line for line, _, a in self.lines_in_view() if a.top() <= y < a.bottom()), 0)

    def column_at(self, position: QPoint) -> int | None:
        """Of the character under the pointer. None past the end of the line."""
        cursor = self.cursorForPosition(position)
        if abs(self.cursorRect(cursor).x() - position.x()) > theme().px(10):
            return None
        text, at = cursor.block().text(), 0
        while (
            at < len(text)
            and len(text[:at].encode("utf-16-le", "replace")) < 2 * cursor.positionInBlock()
        ):
            at += 1
        return max(0, at - (self.cursorRect(cursor).x() > position.x()))

    def _name_at(self, position: QPoint) -> str:
        """Such as `node.left`, up to the part under the pointer."""
        text, at = self.cursorForPosition(position).block().text(), self.column_at(position)
        if at is None:
            return ""
        for match in _NAME.finditer(text):
            if match.start() <= at <= match.end():
                return text[match.start() : at] + text[at : match.end()].partition(".")[0]
        return ""

    def _pager_at(self, position: QPointF) -> tuple[int, int] | None:
        for line, box in self._pagers.items():
            if box.contains(position):
                return line, 1 if position.x() > box.center().x() else -1
        return None

    def _fit_gutter(self) -> None:
        width = theme().px(42 + 7.5 * max(2, len(str(self.blockCount()))))
        if self.viewportMargins().left() != width:
            self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.viewport().height())


class _Gutter(QWidget):
    def __init__(self, view: CodeView) -> None:
        super().__init__(view)
        self._view = view
        self._hovered = 0
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip("Click to set a breakpoint (F9)")

    def refresh(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        overlay, px = self._view.overlay, theme().px
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme().code_font(12))
            for line, _, area in self._view.lines_in_view():
                area.setWidth(self.width())
                self._view.paint_background(painter, line, area)
                is_current = line == overlay.current
                painter.setPen(theme().color(overlay.current_tone if is_current else "faint"))
                numbers = area.adjusted(0, 0, -px(19), 0)
                painter.drawText(numbers, Qt.AlignmentFlag.AlignRight | _MIDDLE, str(line))
                if is_current:
                    size, icon = px(15), theme().icon("play", overlay.current_tone)
                    top = round(area.center().y() - size / 2)
                    icon.paint(painter, self.width() - px(17), top, size, size)
                if line in overlay.breakpoints or line == self._hovered:
                    self._paint_dot(painter, overlay.breakpoints.get(line, ""), area)

    def _paint_dot(self, painter: QPainter, kind: str, area: QRectF) -> None:
        color = theme().tint("bad", {"": 0.25, "off": 0.4}.get(kind, 1.0))
        hollow = kind in ("conditional", "off")
        painter.setPen(QPen(color, theme().px(2)) if hollow else Qt.PenStyle.NoPen)
        painter.setBrush(Qt.BrushStyle.NoBrush if hollow else color)
        radius = theme().zoom * (3.8 if hollow else 4.8)
        painter.drawEllipse(QPointF(theme().px(12), area.center().y()), radius, radius)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._view.line_at(event.position().y())
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = 0
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line = self._view.line_at(event.position().y())
        if line and event.button() == Qt.MouseButton.LeftButton:
            self._view.margin_clicked.emit(line)
