from PySide6.QtCore import QPoint, Qt

from scrubjay_app.gui.panes.state.variables import VariablesPane
from tests.helpers.timeline_samples import THREADS
from tests.helpers.window import pane, step_at, texts


def test_dragging_scrubs_and_zooming_keeps_the_playhead_in_view(bench, open_source, qtbot):
    recording = open_source(THREADS)
    timeline = bench.window.timeline

    def point(step):
        return QPoint(round(timeline.scale.x(step + 0.5)), 8)

    qtbot.mousePress(timeline, Qt.LeftButton, pos=point(20))
    assert bench.playhead.step == 20
    qtbot.mouseMove(timeline, point(70))
    assert bench.playhead.step == 70
    qtbot.mouseRelease(timeline, Qt.LeftButton, pos=point(70))
    for _ in range(3):
        bench.actions["timeline-plus"].trigger()
    assert 70 in timeline.steps and len(timeline.steps) < len(recording) / 7
    bench.actions["end"].trigger()
    assert len(recording) - 1 in timeline.steps
    assert not timeline.grab().isNull()
    bench.actions["timeline-fit"].trigger()
    assert timeline.steps == range(len(recording))


def test_details_catch_up_when_a_long_drag_rests(bench, open_source, qtbot):
    recording = open_source("n = 0\nwhile n < 1000:\n    n += 1\n")
    rows = pane(bench, VariablesPane).rows
    bench.playhead.scrub(step_at(recording, 3, visit=500))
    assert texts(rows)[1] == "n  500"
    qtbot.waitUntil(lambda: texts(rows)[1] == "n  500  501")
