from scrubjay_app.gui.panes.state.variables import VariablesPane
from tests.helpers.state_samples import CHAIN
from tests.helpers.window import pane


def test_the_list_model_keeps_qts_rules(bench, open_source, qtmodeltester):
    recording = open_source(CHAIN)
    qtmodeltester.check(pane(bench, VariablesPane).rows.model())
    counts = set()
    for step in range(len(recording)):
        bench.playhead.seek(step)
        counts.add(len(pane(bench, VariablesPane).rows))
    assert len(counts) > 3
