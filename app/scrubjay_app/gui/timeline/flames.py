"""One thread's calls, each a bar under its caller."""

import zlib

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from scrubjay.recording.steps import Code
from scrubjay_app.gui.overview import Shape
from scrubjay_app.gui.rows import printable
from scrubjay_app.gui.theme import theme
from scrubjay_app.gui.timeline.scale import Scale

# Blues and greens. Violet belongs to predictions, and red to exceptions.
_HUES = (217, 199, 172, 228, 148, 186, 208)
_THINNEST = 2
_NARROWEST = 5


def level_height(height: float, levels: int) -> float:
    return min(theme().px(20), height / max(1, levels))


def code_name(code: Code) -> str:
    if code.kind == "module":
        return code.file.replace("\\", "/").rpartition("/")[2]
    return code.qualified_name.rpartition("<locals>.")[2]


def paint_thread(
    painter: QPainter, shape: Shape, thread: int, levels: int, area: QRectF, scale: Scale
) -> None:
    height = level_height(area.height(), levels)
    # Deep recursion has more levels than pixels, so some levels stand for the rest.
    every = max(1, int(np.ceil(_THINNEST / height)))
    painter.setFont(theme().ui_font(11))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, height > 3)
    for depth in range(0, levels, every):
        gap = 1.5 if height > 7 else 0.5 if height > 3 else 0
        band = QRectF(area.left(), area.top() + depth * height, area.width(), height * every - gap)
        _paint_level(painter, shape, shape.calls(thread, depth, 0, scale.steps.stop), band, scale)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _paint_level(painter: QPainter, shape: Shape, calls: range, band: QRectF, scale: Scale) -> None:
    starts, ends = (steps[calls.start : calls.stop] for steps in (shape.starts, shape.ends))
    edges = scale.pixel_edges()
    # For each pixel, the first call that is not over by then, if it has begun.
    first = np.searchsorted(ends, edges[:-1])
    used = first < np.searchsorted(starts, np.maximum(edges[1:], edges[:-1] + 1))
    seen = first[used]
    seen = seen[np.diff(seen, prepend=-1) > 0]
    wide = seen[(ends[seen] - starts[seen] + 1) * scale.step_width >= _NARROWEST]
    used[used] = (ends[first[used]] - starts[first[used]] + 1) * scale.step_width < _NARROWEST
    crowded = np.flatnonzero(np.diff(used, prepend=False, append=False))
    sites = shape.recording.sites
    for low, high in crowded.reshape(-1, 2).tolist():
        code = sites[shape.sites[starts[first[low]]]].code
        painter.fillRect(
            QRectF(band.left() + low, band.top(), high - low, band.height()), _fill(code)
        )
    for start, end in zip(starts[wide].tolist(), ends[wide].tolist(), strict=True):
        left, right = max(scale.x(start), band.left()), min(scale.x(end + 1), band.right())
        bar = QRectF(left, band.top(), max(1, right - left - 1.5), band.height())
        _paint_call(painter, sites[shape.sites[start]].code, bar)


def _paint_call(painter: QPainter, code: Code, bar: QRectF) -> None:
    if bar.height() < 6 or bar.width() < 8:
        painter.fillRect(bar, _fill(code))
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_fill(code))
    painter.drawRoundedRect(bar, 3, 3)
    if bar.height() >= theme().px(11) and bar.width() > theme().px(30):
        room = bar.adjusted(theme().px(5), 0, -2, 0)
        name = printable(code_name(code))
        text = painter.fontMetrics().elidedText(
            name, Qt.TextElideMode.ElideRight, int(room.width())
        )
        painter.setPen(theme().color("text"))
        text = text if text == name or len(text) > 3 else ""
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)


def _fill(code: Code) -> QColor:
    if code.kind == "module":
        return theme().color("border")
    hue = _HUES[zlib.crc32(code.qualified_name.encode(errors="replace")) % len(_HUES)]
    return (
        QColor.fromHsl(hue, 85, 76)
        if theme().dark
        else QColor.fromHsl(hue, 175 if hue > 195 else 105, 205)
    )
