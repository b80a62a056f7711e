"""With a horizon set, nothing in the window tells what comes after it."""

from PySide6.QtWidgets import QLabel

from scrubjay.navigation.variables.places import find_place
from scrubjay_app.gui.shell.contributions import LineTarget
from scrubjay_app.gui.widgets.row_list import RowList
from tests.helpers.window import idle, step_at, texts

PROGRAM = """
def grow(n):
    n = n * 111
    print(n)
    return n

value = 7
for _ in range(2):
    value = grow(value)
raise KeyError(value)
"""


def everything_shown(bench, qtbot):
    state, inquiry = bench.playhead.state, bench.window.inquiry
    inquiry.history_asked.emit(find_place(state, "n"))
    inquiry.runs_asked.emit(LineTarget(state.step.file, 2))
    inquiry.inputs_asked.emit()
    idle(qtbot, bench)
    shown = list(bench.notices.texts)
    for action in bench.actions:
        if action.id.startswith("pane."):
            action.run()
            idle(qtbot, bench)
            visible = [rows for rows in bench.window.findChildren(RowList) if rows.isVisible()]
            shown += [text for rows in visible for text in texts(rows)]
    shown += [label.text() for label in bench.window.findChildren(QLabel) if label.isVisible()]
    remarks = bench.window.source.view.overlay.remarks.values()
    return "\n".join([*shown, *(remark.text for found in remarks for remark in found)])


def test_no_pane_shows_the_future_until_it_is_revealed(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    now = step_at(recording, 2)
    bench.playhead.set_horizon(now)
    bench.window.inquiry.search_asked.emit("777")
    idle(qtbot, bench)
    for action in ("end", "continue", "step-over", "next-exception", "next-iteration", "record"):
        bench.actions[action].trigger()
        assert not bench.runs.running
        idle(qtbot, bench)
    assert bench.playhead.step == now
    assert bench.window.timeline.steps == range(now + 1)
    hidden = everything_shown(bench, qtbot)
    assert "n = 7" in hidden
    assert not any(secret in hidden for secret in ("777", "86247", "KeyError"))
    bench.playhead.set_horizon(None)
    revealed = everything_shown(bench, qtbot)
    assert all(secret in revealed for secret in ("777", "86247", "KeyError"))
