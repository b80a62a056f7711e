"""Arrays and DataFrames as a grid, and what the tree of variables says of a part."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from scrubjay_app.gui.panes.state.grid import GridPane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from tests.helpers.window import click_row, idle, pane, step_at, texts

STALE_SAMPLE = Path(__file__).parents[4] / "engine/recording/samples/format-1-stale.jay"
PROGRAM = """
import numpy as np, pandas as pd
grid = np.zeros((300, 40), np.float32)
grid[250, 3] = np.nan
table = pd.DataFrame({"name": ["<b>x", "y"], "mark": [1.5, 2.0]}, index=["p", "q"])
table.loc["q", "mark"] = 9
long = np.arange(50_000)
done = True
"""


def marked_cells(model):
    cells = ((r, c) for r in range(model.rowCount()) for c in range(model.columnCount()))
    return [at for at in cells if model.data(model.index(*at), Qt.ItemDataRole.BackgroundRole)]


def test_a_grid_follows_the_timeline_and_marks_what_changed(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.playhead.jump(step_at(recording, 4))
    click_row(qtbot, pane(bench, VariablesPane).rows, "grid", 1)
    view = bench.window.findChild(GridPane)
    model, cell = view.model, view.model.index(250, 3)
    assert view.isVisible() and view.caption.text() == "ndarray of 300 × 40 · float32"
    assert (cell.data(), marked_cells(model)) == ("nan", [(250, 3)])
    assert view.table.viewport().rect().intersects(view.table.visualRect(cell))
    bench.playhead.jump(step_at(recording, 3))
    assert (cell.data(), marked_cells(model)) == ("0.0", [])
    bench.playhead.jump(step_at(recording, 2))
    assert (model.rowCount(), view.caption.text()) == (0, "There is no such array at this step.")

    bench.playhead.jump(step_at(recording, 6))
    view.show_grid(view.choice.itemData(view.choice.findText("table")))
    assert marked_cells(model) == [(1, 1)]
    assert model.headerData(1, Qt.Orientation.Vertical) == "q"
    view.table.selectAll()
    qtbot.keyClick(view.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "'<b>x'\t1.5\n'y'\t9.0"

    bench.playhead.jump(step_at(recording, 7))
    view.show_grid(view.choice.itemData(view.choice.findText("long")))
    assert view.caption.text().endswith("only the first 20,000 of 50,000 were kept")


def test_the_parts_of_a_stale_value_are_marked(bench, qtbot):
    bench.files.open(STALE_SAMPLE, 4209)
    idle(qtbot, bench)
    rows = pane(bench, VariablesPane).rows
    next(rows.row(n) for n, text in enumerate(texts(rows)) if text.startswith("counts")).toggle()
    assert any("['the']" in text and "384 (possibly stale)" in text for text in texts(rows))
