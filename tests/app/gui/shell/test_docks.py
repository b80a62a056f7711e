"""Panes that are moved, floated, widened and put back."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QLabel

from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.shell.contributions import Pane
from scrubjay_app.gui.widgets.basic import when_on_screen
from tests.helpers.window import idle, pane, shown_window


def dock(bench, id):
    return bench.window.findChild(QDockWidget, id)


def add_wide_pane(bench):
    bench.panes.add(Pane("wide", "Wide", QLabel(), place="left", width=350, survives_reset=True))


def test_a_floating_pane_has_an_edge_and_passes_on_the_arrow_keys(bench, open_source, qtbot):
    open_source("x = 1\ny = 2\n", step=1)
    rows, output = pane(bench, OutputPane).rows, dock(bench, "output")
    output.setFloating(True)
    qtbot.keyClick(rows, Qt.Key_Right)
    assert bench.playhead.step == 2
    picture = output.widget().grab().toImage()
    assert picture.pixelColor(0, 10) != picture.pixelColor(4, 10)


def test_resetting_keeps_what_the_user_is_working_on(bench, open_source):
    add_wide_pane(bench)
    open_source("x = 1\n")
    bench.panes.reset()
    assert not bench.panes.is_shown("wide")
    for id in ("wide", "history"):
        bench.panes.show(id)
    bench.panes.enlarge("objects")
    bench.panes.reset()
    assert dock(bench, "wide").widget().isVisible() and not bench.panes.is_shown("history")


def test_a_pane_left_open_at_closing_gives_back_its_room(bench, open_source, qapp, qtbot):
    add_wide_pane(bench)
    recording = open_source("x = 1\n")
    qtbot.waitUntil(lambda: 120 < dock(bench, "stack").width() < 260)
    bench.panes.show("wide")
    qtbot.waitUntil(lambda: dock(bench, "stack").width() > 300)
    dock(bench, "output").setFloating(True)
    bench.window.close()
    for window in shown_window(qapp, qtbot):
        add_wide_pane(again := window.bench)
        again.open(recording.path)
        qtbot.waitUntil(dock(again, "output").isFloating)
        qtbot.waitUntil(lambda again=again: dock(again, "stack").width() < 260)
        assert dock(again, "output").isVisible()


def test_the_output_pane_makes_room_for_a_conversation(bench, qtbot, tmp_path):
    (tmp_path / "ask.py").write_text("input('Name? ')\n")
    bench.open(tmp_path / "ask.py")
    output = pane(bench, OutputPane)
    bench.runs.record()
    qtbot.waitUntil(output.entry.isVisible, timeout=60_000)
    qtbot.waitUntil(lambda: output.rows.height() >= 4 * output.rows.look.height)
    bench.runs.stop()
    idle(qtbot, bench)


def test_a_second_window_waits_for_the_first(qtbot):
    first, second = QLabel(), QLabel()
    for window in (first, second):
        qtbot.addWidget(window)
    when_on_screen(first, second.show)
    assert not second.isVisible()
    first.show()
    qtbot.waitUntil(second.isVisible)
