"""One thread's calls, each a bar under its caller."""

import zlib
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from scrubjay.recording.steps import Code
from scrubjay_app.gui.panes.names import code_name
from scrubjay_app.gui.panes.timeline.scale import Scale
from scrubjay_app.gui.shell.moving.overview import CallLayout
from scrubjay_app.gui.widgets.rows import printable
from scrubjay_app.gui.widgets.theme import theme

# Blues and greens. Violet belongs to predictions, and red to exceptions.
_HUES = (217, 199, 172, 228, 148, 186, 208)
NAMED_CALL = 13
_THINNEST = 2
_NARROWEST = 5
_Colors = NDArray[np.uint32]


def level_edges(height: float, levels: int) -> list[float]:
    """The top of each level, and then the bottom of the last.

    Where they cannot all be tall enough for a name, the outermost are, and the rest are thin.
    """
    named, thin = theme().px(NAMED_CALL), theme().px(3)
    even = min(theme().px(20), height / max(1, levels))
    tall = (
        0
        if even >= named
        else max(int((height - levels * thin) / (named - thin)), int(height / named / 2.5))
    )
    rest = (height - tall * named) / (levels - tall) if tall else even
    return [min(n, tall) * named + max(0, n - tall) * rest for n in range(levels + 1)]


def paint_thread(
    painter: QPainter, shape: CallLayout, thread: int, depths: range, area: QRectF, scale: Scale
) -> None:
    edges = level_edges(area.height(), len(depths))
    neutral = theme().color("border") if theme().dark else theme().color("raised").darker(108)
    colors = _site_colors(shape, neutral.name(), theme().dark)
    painter.setFont(theme().ui_font(11))
    drawn_to = 0.0
    for depth, top, bottom in zip(depths, edges, edges[1:], strict=False):
        # Deep recursion has more levels than pixels, so some levels stand for the rest.
        if top < drawn_to:
            continue
        drawn_to = max(bottom, top + _THINNEST)
        height = drawn_to - top
        gap = 1.5 if height > 7 else 0.5 if height > 3 else 0
        band = QRectF(area.left(), area.top() + top, area.width(), height - gap)
        calls = shape.calls(thread, depth, 0, scale.steps.stop)
        _paint_level(painter, shape, calls, band, scale, colors)


def pixels_run(shape: CallLayout, threads: Collection[int], scale: Scale) -> NDArray[np.bool_]:
    """For each column of pixels, whether one of these threads ran any of its steps."""
    starts, stops, owners = shape.turns(scale.steps)
    theirs = np.isin(owners, list(threads))
    edges = scale.pixel_edges()
    begun = np.searchsorted(starts[theirs], np.maximum(edges[1:], edges[:-1] + 1))
    return np.searchsorted(stops[theirs], edges[:-1], "right") < begun


def fill_pixels(painter: QPainter, area: QRectF, chosen: NDArray[np.bool_], color: QColor) -> None:
    _paint_strip(painter, area, np.where(chosen, color.rgba(), 0).astype(np.uint32))


def _paint_strip(painter: QPainter, area: QRectF, pixels: _Colors) -> None:
    data = pixels.tobytes()
    painter.drawImage(area, QImage(data, len(pixels), 1, QImage.Format.Format_ARGB32))


def _paint_level(
    painter: QPainter, shape: CallLayout, calls: range, band: QRectF, scale: Scale, colors: _Colors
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
    _paint_strip(painter, band, pixels)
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
        if painter.fontMetrics().horizontalAdvance(name) > room.width() and code.kind != "module":
            name = printable(code.name)
        text = painter.fontMetrics().elidedText(
            name, Qt.TextElideMode.ElideRight, int(room.width())
        )
        painter.setPen(theme().color("text"))
        text = text if text == name or len(text) > 3 else ""
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text)


@lru_cache(maxsize=1)
def _site_colors(shape: CallLayout, neutral: str, dark: bool) -> _Colors:
    """A function keeps its colour from run to run."""
    palette = [
        QColor.fromHsl(hue, 85, 76) if dark else QColor.fromHsl(hue, 175 if hue > 195 else 105, 205)
        for hue in _HUES
    ]

    def color(code: Code) -> int:
        number = zlib.crc32(code.qualified_name.encode(errors="replace")) % len(palette)
        return (QColor(neutral) if code.kind == "module" else palette[number]).rgba()

    return np.array([color(site.code) for site in shape.recording.sites], np.uint32)
