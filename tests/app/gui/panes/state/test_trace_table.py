from scrubjay_app.gui.panes.state.trace_table import TraceTablePane
from tests.helpers.window import pane, texts


def test_the_table_writes_down_each_change(bench, open_source):
    open_source("total = 0\nfor n in [4, 5]:\n    total += n\n")
    table = pane(bench, TraceTablePane).rows
    assert [column.title for column in table.columns] == ["Line", "total", "n"]
    assert texts(table) == ["1  0", "2  4", "3  4", "2  5", "3  9", "2"]
