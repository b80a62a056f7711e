"""What the panes that show an imagined future share."""

from collections.abc import Iterator, Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSlider

from scrubjay_app.gui.shell.following_pane import FollowingPane
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, icon_button, row
from scrubjay_app.gui.widgets.row_list import RowList
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span
from scrubjay_app.gui.widgets.theme import theme


class ImaginedPane(FollowingPane):
    """It has a dashed frame, so that it is never taken for the run, and a slider of its own."""

    def __init__(self, bench: Workbench, id: str) -> None:
        super().__init__(bench)
        self.id = id
        self.place = ElidedLabel(role="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Imagined step")
        self.slider.valueChanged.connect(self.follow_slider)
        self.rows = RowList("Imagined variables")
        self.rows.set_columns([RowColumn(share=0.6), RowColumn(share=1.4)])
        back = icon_button("chevron-left", "Previous imagined step", lambda: self.move_by(-1))
        forth = icon_button("chevron-right", "Next imagined step", lambda: self.move_by(1))
        self.controls = row(back, self.slider, forth)

    def move_by(self, steps: int) -> None:
        self.slider.setValue(self.slider.value() + steps)

    def follow_slider(self) -> None:
        self.refresh()
        for mark in self.bench.line_marks.get(self.id, ()):
            self.bench.show_line(mark.file, mark.line)

    def hideEvent(self, event: QHideEvent) -> None:
        self.bench.mark_lines(self.id, [])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme().color("predicted"), 1.5, Qt.PenStyle.DashLine))
            radius = theme().px(8)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(5, 3, -5, -5), radius, radius)


def code_row(line: int | None, code: str) -> Row:
    """The source pane shows the code as it was recorded, so an imagined line is shown here."""
    return Row([[Span(f"{line or '+'}  ", "muted"), Span(code, "predicted", italic=True)]])


def variable_rows(now: Mapping[str, str], before: Mapping[str, str] | None) -> Iterator[Row]:
    for name, text in now.items():
        if not text.startswith(("<function ", "<class ", "<module ")):
            changed = before is not None and before.get(name) != text
            value = Span(text, "predicted", italic=True, wash="predicted" if changed else "")
            yield Row([[Span(name)], [value]])
