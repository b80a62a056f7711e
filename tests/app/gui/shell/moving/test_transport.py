"""Keys, buttons and breakpoints move the playhead, and every pane follows it."""

from PySide6.QtCore import QPoint, Qt

from scrubjay.navigation.breakpoints import ExceptionBreakpoint, LineBreakpoint, ValueBreakpoint
from scrubjay.navigation.variables.places import find_place
from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.panes.state.stack import StackPane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from tests.helpers.window import click_row, idle, pane, step_at, texts

PROGRAM = """
def double(n):
    twice = n * 2
    return twice

total = 0
for i in range(4):
    total += double(i)
    print("total", total)
try:
    {}["k"]
except KeyError:
    pass
"""
CTRL, SHIFT, ALT = Qt.ControlModifier, Qt.ShiftModifier, Qt.AltModifier


def press(qtbot, bench, key, modifiers=Qt.NoModifier):
    qtbot.keyClick(bench.window.focusWidget(), key, modifiers)
    idle(qtbot, bench)
    step = bench.playhead.state.step
    return step.event, step.line


def test_the_usual_keys_step_both_ways(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 7))
    assert press(qtbot, bench, Qt.Key_F10) == ("line", 8)
    assert press(qtbot, bench, Qt.Key_F10, CTRL) == ("line", 7)
    assert press(qtbot, bench, Qt.Key_F11) == ("call", 1)
    assert press(qtbot, bench, Qt.Key_Right) == ("line", 2)
    assert press(qtbot, bench, Qt.Key_F11, SHIFT) == ("return", 3)
    assert press(qtbot, bench, Qt.Key_Left) == ("line", 3)
    assert press(qtbot, bench, Qt.Key_F11, CTRL | SHIFT) == ("line", 7)
    assert press(qtbot, bench, Qt.Key_Down) == ("line", 8)
    assert press(qtbot, bench, Qt.Key_F8) == ("exception", 10)
    assert press(qtbot, bench, Qt.Key_Left, ALT) == ("line", 8)
    assert press(qtbot, bench, Qt.Key_Right, ALT) == ("exception", 10)
    assert press(qtbot, bench, Qt.Key_Home)[0] == "call"


def test_every_pane_follows(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 3, visit=2))
    assert bench.window.source.view.overlay.current == 3
    stack = pane(bench, StackPane).rows
    assert texts(stack) == ["double  line 3", "program.py  line 7"]
    variables = pane(bench, VariablesPane).rows
    assert texts(variables)[:3] == ["line  3  return", "n  2", "twice  4"]
    output = pane(bench, OutputPane).rows
    assert texts(output) == ["total 0", "total 2", "total 6", "total 12"]
    assert [output.row(n).cells[0][0].tone for n in range(3)] == ["text", "text", "faint"]
    click_row(qtbot, stack, "program.py")
    assert bench.window.source.view.overlay.current == 7
    assert "total  2" in texts(variables)


def test_a_click_in_the_margin_stops_continue_both_ways(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    view = bench.window.source.view
    y = next(area.center().y() for line, _, area in view.lines_in_view() if line == 8)
    qtbot.mouseClick(view.childAt(5, int(y)), Qt.LeftButton, pos=QPoint(5, int(y)))
    assert view.overlay.breakpoints == {8: "on"}
    for key, modifiers, visit in [
        (Qt.Key_F5, Qt.NoModifier, 0),
        (Qt.Key_F5, Qt.NoModifier, 1),
        (Qt.Key_F5, CTRL, 0),
    ]:
        press(qtbot, bench, key, modifiers)
        assert bench.playhead.step == step_at(recording, 8, visit)
    press(qtbot, bench, Qt.Key_F5, CTRL)
    assert bench.playhead.step == 0


def test_conditional_exception_and_value_breakpoints(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    marks = bench.window.marks
    twice = find_place(recording.state(step_at(recording, 3, 1)), "twice")
    marks.findings.add(ValueBreakpoint(twice))
    marks.findings.add(LineBreakpoint(recording.main_file, 7, "total > 2"))
    marks.findings.add(ExceptionBreakpoint("LookupError"))
    expected = [
        step_at(recording, 3, 1),
        step_at(recording, 7, 3),
        step_at(recording, 10, event="exception"),
    ]
    for step in [*expected, len(recording) - 1]:
        press(qtbot, bench, Qt.Key_F5)
        assert bench.playhead.step == step
    for step in reversed(expected):
        press(qtbot, bench, Qt.Key_F5, CTRL)
        assert bench.playhead.step == step
    assert marks.hits.tolist() == expected


def test_playing_runs_to_a_breakpoint_and_pauses(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.window.marks.findings.toggle_line(recording.main_file, 8)
    idle(qtbot, bench)
    for _ in range(4):
        bench.actions["faster"].trigger()
    press(qtbot, bench, Qt.Key_Space)
    assert bench.actions["play"].text().startswith("Pause")
    qtbot.waitUntil(lambda: bench.actions["play"].text().startswith("Play"))
    assert bench.playhead.step == step_at(recording, 8)


def test_paging_through_a_loop_stays_on_the_line(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 8))
    press(qtbot, bench, Qt.Key_Right, SHIFT)
    assert bench.playhead.step == step_at(recording, 8, 1)
    qtbot.waitUntil(lambda: bench.window.source.view.overlay.pagers == {6: "2 of 4"})


def test_bookmarks(bench, open_source, qtbot):
    open_source(PROGRAM, step=9)
    press(qtbot, bench, Qt.Key_B, CTRL)
    press(qtbot, bench, Qt.Key_End)
    press(qtbot, bench, Qt.Key_F7, CTRL)
    assert bench.playhead.step == 9


def test_continue_says_when_it_stops_for_a_condition_it_cannot_test(bench, open_source, qtbot):
    recording = open_source("class Odd:\n    __len__ = lambda _: 1\nodd = Odd()\nx = 1\ny = 2", 0)
    bench.playhead.findings.add(LineBreakpoint(recording.main_file, 4, "len(odd) > 5"))
    bench.actions["continue"].trigger()
    idle(qtbot, bench)
    assert bench.playhead.step == step_at(recording, 4)
    assert "could not be tested here" in bench.window.statusBar().currentMessage()
