from scrubjay_app.gui.panes.questions.origins import OriginsPane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from tests.helpers.pane_samples import PROGRAM
from tests.helpers.window import click_row, idle, pane, step_at, texts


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
