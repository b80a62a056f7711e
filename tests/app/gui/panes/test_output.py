from scrubjay_app.gui.panes.output import OutputPane
from tests.helpers.pane_samples import PROGRAM
from tests.helpers.window import click_row, pane, step_at, texts


def greyed(rows):
    return [rows.row(n).cells[0][0].tone == "faint" for n in range(len(rows))]


def test_output_rewinds_and_a_click_finds_the_step_that_printed_it(bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    output = pane(bench, OutputPane).rows
    assert greyed(output) == [True, True, True]
    bench.actions["end"].trigger()
    assert texts(output) == ["left: 14", "left: -8", "left: -41"]
    click_row(qtbot, output, "-8")
    assert bench.playhead.step == step_at(recording, 7, visit=1)
    assert greyed(output) == [False, True, True]


def test_a_long_line_of_output_wraps_and_loses_nothing(bench, open_source):
    open_source("for i in range(100):\n    print(i, end=' ')\n")
    bench.actions["end"].trigger()
    lines = texts(pane(bench, OutputPane).rows)
    assert len(lines) > 2
    assert "".join(lines) == "".join(f"{i} " for i in range(100))
