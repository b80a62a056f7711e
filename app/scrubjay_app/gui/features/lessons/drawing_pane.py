"""A turtle program's drawing, as it was at the present step."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen, QPolygonF

from scrubjay.navigation.drawing import Drawing, DrawnShape, drawing_of
from scrubjay.recording.recording import Recording
from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import theme

_LARGEST_SCALE = 2.0


class DrawingPane(FollowingPane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.drawing = Drawing()
        bench.playhead.recording_changed.connect(self._load)

    def refresh(self) -> None:
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(300, 240)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            step = self.playhead.step
            if not self.drawing or not (shapes := list(self.drawing.at(step))):
                painter.setPen(theme().color("muted"))
                words = "What a turtle program draws appears here."
                if self.drawing:
                    painter.fillRect(self.rect(), _color(self.drawing.background(step)))
                    painter.setPen(Qt.GlobalColor.darkGray)
                    words = "Nothing is drawn at this step."
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, words
                )
                return
            left, top, right, bottom = self.drawing.bounds
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), _color(self.drawing.background(step)))
            scale = min(
                self.width() / (right - left),
                self.height() / (bottom - top),
                _LARGEST_SCALE * theme().zoom,
            )
            painter.translate(QRectF(self.rect()).center())
            painter.scale(scale, scale)
            painter.translate(-(left + right) / 2, -(top + bottom) / 2)
            for shape in shapes:
                _paint(painter, shape, 0.7 / scale)

    def _load(self) -> None:
        recording = self.playhead.recording
        if self.drawing:
            self.drawing = Drawing()
            self.bench.panes.hide("drawing")
        self.bench.jobs.cancel("drawing")
        if recording is not None:
            self._read(recording)

    def _read(self, recording: Recording) -> None:
        def arrive(drawing: Drawing) -> None:
            self.drawing = drawing
            if drawing:
                self.bench.panes.show("drawing")
            self.update()

        if recording.notes("turtle"):
            self.bench.jobs.start(lambda _: drawing_of(recording), arrive, key="drawing")


def _color(name: str) -> QColor:
    color = QColor.fromString(name)
    return color if color.isValid() else QColor("black" if name else "transparent")


def _paint(painter: QPainter, shape: DrawnShape, thinnest: float) -> None:
    points = [QPointF(*point) for point in shape.points]
    if shape.text:
        font = theme().ui_font()
        font.setPixelSize(round(shape.width))
        metrics = QFontMetricsF(font)
        shift = metrics.horizontalAdvance(shape.text) * {"center": 0.5, "right": 1}.get(
            shape.align, 0
        )
        painter.setFont(font)
        painter.setPen(_color(shape.fill))
        painter.drawText(points[0] - QPointF(shift, metrics.descent()), shape.text)
        return
    pen = QPen(_color(shape.stroke), max(shape.width, thinnest))
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(pen)
    if shape.fill:
        painter.setBrush(_color(shape.fill))
        painter.drawPolygon(QPolygonF(points))
    else:
        painter.drawPolyline(QPolygonF(points))
