from scrubjay_app.gui.panes.questions.calls import CallsPane
from tests.helpers.pane_samples import PROGRAM
from tests.helpers.window import click_row, pane, step_at, texts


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
