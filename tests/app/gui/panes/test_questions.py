"""One click, one answer."""

from PySide6.QtCore import QPoint, Qt

from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.panes.questions.calls import CallsPane
from scrubjay_app.gui.panes.questions.history import HistoryPane
from scrubjay_app.gui.panes.questions.line_runs import LineRunsPane
from scrubjay_app.gui.panes.questions.origins import OriginsPane
from scrubjay_app.gui.panes.questions.search import SearchPane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from tests.helpers.window import click_row, idle, pane, step_at, texts

PROGRAM = """
def fee(amount):
    return amount // 10

total = 25
for price in [10, 20, 30]:
    total -= price + fee(price)
    print("left:", total)
if total > 0:
    print("in credit")
done = True
"""


def test_a_click_on_a_value_goes_to_its_last_change_and_on_back(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.actions["end"].trigger()
    click_row(qtbot, pane(bench, VariablesPane).rows, "total", cell=1)
    idle(qtbot, bench)
    assert bench.playhead.step == step_at(recording, 6, visit=2)
    origins = bench.window.findChild(OriginsPane)
    assert origins.isVisible()
    found = [origins.rows.row(n).cell_text(0) for n in range(len(origins.rows))]
    assert found[0] == "total = -41"
    assert set(found[1:]) == {"total = -8", "price = 30", "fee(…) = 3"}
    click_row(qtbot, origins.rows, "fee(…)")
    idle(qtbot, bench)
    assert bench.playhead.step == step_at(recording, 2, visit=2)
    assert any(text.startswith("amount = 30") for text in texts(origins.rows))


def test_the_history_of_a_number_has_a_plot(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.actions["end"].trigger()
    menu = pane(bench, VariablesPane).rows.row(1).menu()
    next(choice for choice in menu if choice.text == "Show Every Change").run()
    idle(qtbot, bench)
    history = pane(bench, HistoryPane)
    assert [text.split()[-1] for text in texts(history.rows)] == ["25", "14", "-8", "-41"]
    assert history.plot.isVisible() and not history.plot.grab().isNull()
    click_row(qtbot, history.rows, "-8")
    assert bench.playhead.step == step_at(recording, 7, visit=1)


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


def test_values_stand_beside_lines_and_lines_that_never_ran_are_dimmed(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 7, visit=1))
    idle(qtbot, bench)
    overlay = bench.window.source.view.overlay
    remarks = {line: found[0].text for line, found in overlay.remarks.items()}
    assert remarks == {5: "price = 20", 6: "total = -8", 7: "total = -8"}
    assert overlay.dimmed == {9}


def greyed(rows):
    return [rows.row(n).cells[0][0].tone == "faint" for n in range(len(rows))]


def test_output_rewinds_and_a_click_finds_the_step_that_printed_it(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    output = pane(bench, OutputPane).rows
    assert greyed(output) == [True, True, True]
    bench.actions["end"].trigger()
    assert texts(output) == ["left: 14", "left: -8", "left: -41"]
    click_row(qtbot, output, "-8")
    assert bench.playhead.step == step_at(recording, 7, visit=1)
    assert greyed(output) == [False, True, True]


def test_a_long_line_of_output_wraps_and_loses_nothing(bench, open_source):
    open_source("for i in range(100):\n    print(i, end=' ')\n")
    bench.actions["end"].trigger()
    lines = texts(pane(bench, OutputPane).rows)
    assert len(lines) > 2
    assert "".join(lines) == "".join(f"{i} " for i in range(100))


def test_the_call_tree_has_arguments_and_results(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    calls = pane(bench, CallsPane).rows
    assert texts(calls) == ["program.py", *(f"fee({n}0)  → {n}" for n in (1, 2, 3))]
    click_row(qtbot, calls, "fee(20)")
    assert bench.playhead.step == step_at(recording, 2, visit=1) - 1


def test_many_calls_are_paged_around_the_playhead(bench, open_source):
    recording = open_source("def f(n):\n    return n\nfor i in range(500):\n    f(i)\n")
    bench.playhead.seek(step_at(recording, 2, visit=250))
    shown = texts(pane(bench, CallsPane).rows)
    assert (shown[1], shown[2], shown[-1]) == ("200 earlier", "f(200)  → 200", "200 later")


def test_deep_recursion_shows_the_calls_near_the_playhead(bench, open_source):
    recording = open_source("def f(n):\n    return n and f(n - 1)\nf(500)\n")
    bench.playhead.seek(step_at(recording, 2, visit=-1))
    shown = texts(pane(bench, CallsPane).rows)
    assert (shown[0], shown[1], shown[-1]) == ("Inside 421 more calls", "f(80)  → 0", "f(0)  → 0")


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
