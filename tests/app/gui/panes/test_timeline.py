import random

from PySide6.QtCore import QPoint, Qt

from scrubjay.monitor import UNWATCHED
from scrubjay.navigation.flow.calls import CallTree
from scrubjay_app.gui.panes.state.variables import VariablesPane
from scrubjay_app.gui.panes.timeline.scale import Scale, zoomed
from scrubjay_app.gui.shell.moving.overview import CallLayout
from tests.helpers.window import pane, step_at, texts

THREADS = """
import threading

def count(n):
    for i in range(n):
        yield fib(i)

def fib(n):
    if n == 4:
        raise ValueError
    return n if n < 2 else fib(n - 1) + fib(n - 2)

def work():
    try:
        print(list(count(6)))
    except ValueError:
        pass

threads = [threading.Thread(target=work) for _ in range(2)]
for thread in threads:
    thread.start()
work()
for thread in threads:
    thread.join()
"""


def test_the_shape_agrees_with_the_steps(record_source):
    recording = record_source(THREADS)
    shape, tree = CallLayout(recording, UNWATCHED), CallTree(recording)
    steps = list(recording.steps())
    assert len(shape.depths) == 3
    assert sorted(shape.starts) == [step.index for step in steps if step.event == "call"]
    for number, start in enumerate(shape.starts.tolist()):
        assert shape.call(number) == tree.at(start)
        children = [shape.call(n) for n in shape.children(number, len(recording))]
        assert children == tree.children(tree.at(start))
    for step in steps:
        frame = recording.state(step.index).frame
        assert (
            shape.starts[shape.call_around(step.thread, step.depth, step.index)] == frame.call_step
        )
        own = [other.index for other in steps if other.frame == step.frame]
        at = own.index(step.index)
        assert shape.neighbour(frame, 1) == (None if step.event == "return" else own[at + 1])
        assert shape.neighbour(frame, -1) == (None if step.event == "call" else own[at - 1])


def test_a_step_is_found_where_it_is_drawn_at_any_zoom():
    chance = random.Random(5)
    for _ in range(300):
        whole = steps = range(chance.choice([1, 7, 500, 3_000_000_000]))
        for _ in range(5):
            steps = zoomed(steps, chance.choice([0.5, 1.4, 40]), chance.choice(steps), whole)
            assert steps and steps[0] in whole and steps[-1] in whole
            scale, step = Scale(steps, 80, 900), chance.choice(steps)
            assert scale.step_at(scale.x(step + 0.5)) == step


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
