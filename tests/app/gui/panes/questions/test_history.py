from scrubjay_app.gui.panes.questions.history import HistoryPane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from tests.helpers.pane_samples import PROGRAM
from tests.helpers.window import click_row, idle, pane, step_at, texts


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
