from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QToolTip

from tests.helpers.window import bench, idle, open_source, step_at

__all__ = ["bench", "open_source"]

PROGRAM = "def f(n):\n    return n * 4 + 1\na, b, c = 2, 3, 4\nx = a + b * f(c)\nprint(x - 1)\n"


def press(qtbot, bench, key, times=1):
    view = bench.window.source.view
    for _ in range(times):
        qtbot.keyClick(view, key)
        idle(qtbot, bench)
    stage = view.stage
    return stage and f"{stage.before}<{stage.part} → {stage.outcome}>{stage.after}"


def test_a_line_is_stepped_through_a_part_at_a_time_in_both_directions(qtbot, bench, open_source):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 4))
    forward, back = Qt.Key.Key_BracketRight, Qt.Key.Key_BracketLeft
    assert press(qtbot, bench, forward, 4) == "x = 2 + 3 * <f(4) → 17>"
    assert press(qtbot, bench, forward, 2) == "x = <2 + 51 → 53>"
    assert press(qtbot, bench, forward) is None
    assert bench.playhead.step == step_at(recording, 5)
    assert press(qtbot, bench, back, 2) == "x = 2 + <3 * 17 → 51>"
    bench.playhead.seek(0)
    assert bench.window.source.view.stage is None


def test_a_lesson_hides_the_parts_of_a_line_that_has_not_run(qtbot, bench, open_source):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 4))
    bench.playhead.set_horizon(bench.playhead.step)
    assert press(qtbot, bench, Qt.Key.Key_F6) is None
    assert bench.playhead.step == step_at(recording, 4)


def test_the_part_under_the_pointer_shows_its_value(qtbot, bench, open_source):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 5))
    view = bench.window.source.view
    cursor = QTextCursor(view.document().findBlockByNumber(3))
    cursor.movePosition(QTextCursor.MoveOperation.Right, n=len("x = a + b *"))
    point = view.cursorRect(cursor).center()
    view.tip_wanted.emit(4, "", view.viewport().mapToGlobal(point))
    qtbot.waitUntil(lambda: "b * f(c) → 3 * 17 → 51" in QToolTip.text())
