from tests.helpers.pane_samples import PROGRAM
from tests.helpers.window import idle, step_at


def test_values_stand_beside_lines_and_lines_that_never_ran_are_dimmed(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 7, visit=1))
    idle(qtbot, bench)
    overlay = bench.window.source.view.overlay
    remarks = {line: found[0].text for line, found in overlay.remarks.items()}
    assert remarks == {5: "price = 20", 6: "total = -8", 7: "total = -8"}
    assert overlay.dimmed == {9}
