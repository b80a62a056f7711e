"""What a row of a `RowList` holds, and how it is drawn."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from scrubjay_app.gui.widgets.basic import Choice
from scrubjay_app.gui.widgets.theme import theme

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_DRAWN = 400
INDENT = 13
PADDING = 10


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    tone: str = "text"
    code: bool = True
    italic: bool = False
    wash: str = ""
    """The colour of a patch behind it."""
    focus: int = 0
    """Where the part that matters starts. If the text must be cut, that part is kept in view."""
    shorter: str | None = None
    """Shown instead where the next span would be cut. On a badge, where the row's name would."""
    is_name: bool = False
    """It is cut in the middle, since names such as those of tests often differ only at the end."""


@dataclass(slots=True)
class Row:
    cells: Sequence[Sequence[Span]]
    depth: int | None = None
    """In a tree. It also leaves room for the fold mark."""
    unfolded: bool | None = None
    """None if there is nothing to unfold."""
    toggle: Callable[[], object] | None = None
    run: Callable[[], object] | None = None
    """On a click or Enter."""
    link: int | None = None
    """The one cell that takes the click. Elsewhere, a click folds or unfolds."""
    menu: Callable[[], Sequence[Choice]] | None = None
    remove: Callable[[], object] | None = None
    """On Delete."""
    badge: Span | None = None
    current: bool = False
    tips: Sequence[str | Callable[[], str]] = ()
    """For each cell. By default, the cell's own text."""

    def cell_text(self, cell: int) -> str:
        return "".join(span.text for span in self.cells[cell]) if cell < len(self.cells) else ""

    def tip(self, cell: int) -> str:
        given = self.tips[cell] if cell < len(self.tips) else ""
        return (given() if callable(given) else given) or self.cell_text(cell) or self.text()

    def text(self) -> str:
        texts = [
            *map(self.cell_text, range(len(self.cells))),
            self.badge.text if self.badge else "",
        ]
        return "  ".join(filter(None, texts))


@dataclass(frozen=True)
class RowColumn:
    title: str = ""
    share: float = 1.0
    width: int = 0
    """Before zoom. It takes the place of `share`."""
    tone: str = "muted"


def printable(text: str) -> str:
    """One line of bounded length, in which nothing is hidden or changes direction."""
    text = text[:_LONGEST_DRAWN]
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda m: ascii(m[0])[1:-1], text)


def from_focus(text: str, focus: int, room: int) -> str:
    """Without its start, if `room` characters of that would end before `focus` is reached."""
    if not 3 < room < len(text) or focus < room - 3:
        return text
    item = text.rfind(" ", max(0, focus - room // 2), focus + 2) + 1
    start = min(item or focus - 1, len(text) - room + 1)
    # Half of a number would read as another number.
    if start < item:
        start = text.index(" ", start - 1) + 1
    return f"…{text[start:]}" if start > 1 else text


def note_row(text: str, run: Callable[[], object] | None = None, depth: int | None = None) -> Row:
    """A remark, or a link, across all the columns."""
    return Row([[Span(text, "accent" if run else "muted", code=False)]], depth=depth, run=run)


def column_edges(columns: Sequence[RowColumn], width: int) -> list[int]:
    padding = theme().px(PADDING)
    fixed = sum(theme().px(column.width) for column in columns)
    shares = sum(column.share for column in columns if not column.width) or 1
    free = max(0, width - padding - theme().px(4) - fixed)
    edges = [padding]
    for column in columns:
        edges.append(edges[-1] + (theme().px(column.width) or int(free * column.share / shares)))
    return edges


def text_start(row: Row) -> int:
    """How far the first cell is indented."""
    return 0 if row.depth is None else theme().px(INDENT * row.depth + 11)


class RowPainter:
    """Made again when the theme changes."""

    def __init__(self) -> None:
        self.height = theme().px(23)
        self._gap = theme().px(8)
        self._fonts: dict[tuple[bool, bool], tuple[QFont, QFontMetrics]] = {}
        for code in (False, True):
            for italic in (False, True):
                font = theme().code_font() if code else theme().ui_font(12)
                font.setItalic(italic)
                self._fonts[code, italic] = (font, QFontMetrics(font))
        self.character_width = self._fonts[True, False][1].horizontalAdvance("0" * 100) / 100
        self._baseline = (self.height + self._fonts[True, False][1].capHeight()) // 2

    def back(self, painter: QPainter, area: QRect, color: str, outline: bool = False) -> None:
        painter.setPen(theme().color("accent") if outline else Qt.PenStyle.NoPen)
        painter.setBrush(theme().color(color))
        radius = theme().px(5)
        painter.drawRoundedRect(QRectF(area).adjusted(3.5, 0.5, -3.5, -0.5), radius, radius)

    def row(
        self, painter: QPainter, row: Row, top: int, edges: Sequence[int], hovered: int | None
    ) -> None:
        end = edges[-1]
        if row.badge:
            end = self._badge(painter, row, row.badge, top, edges)
        if row.unfolded is not None:
            size = theme().px(12)
            icon = theme().icon("chevron-down" if row.unfolded else "chevron-right", "muted")
            left = edges[0] + text_start(row) - size - theme().px(2)
            icon.paint(painter, left, top + (self.height - size) // 2, size, size)
        for cell, spans in enumerate(row.cells):
            left = edges[cell] + (0 if cell else text_start(row))
            # Text may run on into empty cells.
            after = next((n for n in range(cell + 1, len(row.cells)) if row.cells[n]), None)
            right = end if after is None else min(end, edges[after] - self._gap)
            stop = self.spans(painter, spans, left, right, top)
            if hovered is not None and hovered == cell == row.link and stop > left:
                painter.fillRect(
                    left, top + self._baseline + 3, stop - left, 1, painter.pen().color()
                )

    def _badge(
        self, painter: QPainter, row: Row, badge: Span, top: int, edges: Sequence[int]
    ) -> int:
        """Draw it at the right, and return where the cells must end."""
        end, room = edges[-1] - self._gap, (edges[-1] - edges[0]) * 2 // 5
        if badge.shorter is not None:
            name = next((span for span in row.cells[0] if span.shorter is None), Span(""))
            spare = end - edges[0] - text_start(row) - self._width(name) - self._gap
            # A few letters of a value are worth having. Half of a place is not.
            needed = self._width(badge) if badge.shorter else min(self._width(badge), 5 * self._gap)
            if spare < needed:
                badge = replace(badge, text=badge.shorter)
            else:
                room = spare if badge.shorter else min(room, spare)
        if not badge.text:
            return edges[-1]
        width = min(self._width(badge) + 1, room + 1)
        self.spans(painter, [replace(badge, shorter=None)], end - width, end, top)
        return end - width - self._gap // 2

    def _width(self, span: Span) -> int:
        return self._fonts[span.code, span.italic][1].horizontalAdvance(printable(span.text))

    def spans(
        self, painter: QPainter, spans: Sequence[Span], left: int, right: int, top: int
    ) -> int:
        for number, span in enumerate(spans):
            font, metrics = self._fonts[span.code, span.italic]
            text = printable(span.text)
            if (
                span.shorter is not None
                and sum(map(self._width, spans[number : number + 2])) > right - left
            ):
                text = printable(span.shorter)
            width = metrics.horizontalAdvance(text)
            is_cut = width > right - left
            if is_cut:
                text = from_focus(text, span.focus, int((right - left) / self.character_width))
                modes = Qt.TextElideMode
                where = modes.ElideMiddle if span.is_name else modes.ElideRight
                text = metrics.elidedText(text, where, right - left)
                width = metrics.horizontalAdvance(text)
            if span.wash and width:
                painter.setPen(Qt.PenStyle.NoPen)
                is_patch = span.wash == "changed"
                painter.setBrush(theme().tint(span.wash, 1 if is_patch else 0.18))
                painter.drawRoundedRect(left - 2, top + 3, width + 4, self.height - 6, 3, 3)
            painter.setFont(font)
            painter.setPen(theme().color(span.tone))
            painter.drawText(left, top + self._baseline, text)
            left += width
            if is_cut:
                break
        return left
