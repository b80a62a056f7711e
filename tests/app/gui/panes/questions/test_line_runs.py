from PySide6.QtCore import QPoint, Qt

from scrubjay_app.gui.panes.questions.line_runs import LineRunsPane
from tests.helpers.pane_samples import PROGRAM
from tests.helpers.window import click_row, idle, pane, step_at, texts


def test_a_click_on_a_line_lists_its_runs(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    view = bench.window.source.view
    y = next(area.center().y() for line, _, area in view.lines_in_view() if line == 6)
    qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=QPoint(60, int(y)))
    idle(qtbot, bench)
    runs = pane(bench, LineRunsPane)
    assert runs.caption.text() == "Line 6 of program.py ran 3 times"
    assert texts(runs.rows)[1].endswith("total = 14   price = 20  →  total = -8")
    click_row(qtbot, runs.rows, "price = 20")
    assert bench.playhead.step == step_at(recording, 6, visit=1)
