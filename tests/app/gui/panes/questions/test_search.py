from PySide6.QtCore import Qt

from scrubjay_app.gui.panes.questions.search import SearchPane
from tests.helpers.pane_samples import PROGRAM
from tests.helpers.window import idle, pane, step_at


def test_search_by_condition_value_and_function(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    box = bench.window.toolbar.search

    def search(query):
        box.setText(query)
        qtbot.keyClick(box, Qt.Key_Return)
        idle(qtbot, bench)
        return bench.playhead.step

    assert search("total < 0") == step_at(recording, 7, visit=1)
    assert search("-41") == step_at(recording, 7, visit=2)
    calls = [step_at(recording, 2, visit) - 1 for visit in range(3)]
    search("fee")
    assert [h.step for h in pane(bench, SearchPane).hits if h.kind == "call"] == calls
    search("no such thing")
    assert pane(bench, SearchPane).caption.text() == "no such thing: nothing found"
