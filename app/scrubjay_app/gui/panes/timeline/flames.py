"""One thread's calls, each a bar under its caller."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from scrubjay.recording.steps import Code
from scrubjay_app.gui.panes.timeline.scale import Scale
from scrubjay_app.gui.shell.moving.overview import Shape
from scrubjay_app.gui.widgets.rows import printable
from scrubjay_app.gui.widgets.theme import theme

# Blues and greens. Violet belongs to predictions, and red to exceptions.
_HUES = (217, 199, 172, 228, 148, 186, 208)
_THINNEST = 2
_NARROWEST = 5
_Colors = NDArray[np.uint32]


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
    gap = 1.5 if height > 7 else 0.5 if height > 3 else 0
    neutral = theme().color("border") if theme().dark else theme().color("raised").darker(108)
    colors = _site_colors(shape, neutral.name(), theme().dark)
    painter.setFont(theme().ui_font(11))
    for depth in range(0, levels, every):
        band = QRectF(area.left(), area.top() + depth * height, area.width(), height * every - gap)
        calls = shape.calls(thread, depth, 0, scale.steps.stop)
        _paint_level(painter, shape, calls, band, scale, colors)


def _paint_level(
    painter: QPainter, shape: Shape, calls: range, band: QRectF, scale: Scale, colors: _Colors
) -> None:
    """Calls that are too small to be bars of their own are drawn together, a pixel at a time."""
    starts, ends = (steps[calls.start : calls.stop] for steps in (shape.starts, shape.ends))
    edges = scale.pixel_edges()
    # For each pixel, the first call that is not over by then, if it has begun.
    first = np.searchsorted(ends, edges[:-1])
    used = first < np.searchsorted(starts, np.maximum(edges[1:], edges[:-1] + 1))
    seen = first[used]
    is_bar = (ends[seen] - starts[seen] + 1) * scale.step_width >= _NARROWEST
    is_bar &= band.height() > 3
    pixels = np.zeros(len(used), np.uint32)
    pixels[used] = np.where(is_bar, 0, colors[shape.sites[starts[seen]]])
    data = pixels.tobytes()
    painter.drawImage(band, QImage(data, len(pixels), 1, QImage.Format.Format_ARGB32))
    bars = seen[is_bar & (np.diff(seen, prepend=-1) > 0)]
    for start, end in zip(starts[bars].tolist(), ends[bars].tolist(), strict=True):
        left, right = max(scale.x(start), band.left()), min(scale.x(end + 1), band.right())
        bar = QRectF(left, band.top(), max(1, right - left - 1.5), band.height())
        site = shape.sites[start]
        _paint_call(painter, shape.recording.sites[site].code, QColor(int(colors[site])), bar)


def _paint_call(painter: QPainter, code: Code, color: QColor, bar: QRectF) -> None:
    if bar.height() < 6 or bar.width() < 8:
        painter.fillRect(bar, color)
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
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


@lru_cache(maxsize=1)
def _site_colors(shape: Shape, neutral: str, dark: bool) -> _Colors:
    """A function keeps its colour from run to run."""
    palette = [
        QColor.fromHsl(hue, 85, 76) if dark else QColor.fromHsl(hue, 175 if hue > 195 else 105, 205)
        for hue in _HUES
    ]

    def color(code: Code) -> int:
        number = zlib.crc32(code.qualified_name.encode(errors="replace")) % len(palette)
        return (QColor(neutral) if code.kind == "module" else palette[number]).rgba()

    return np.array([color(site.code) for site in shape.recording.sites], np.uint32)
