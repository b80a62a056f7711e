import pytest
from PySide6.QtCore import Qt

from scrubjay_app.gui.panes.state.variables import VariablesPane
from scrubjay_app.gui.widgets.rows import from_focus, text_start
from tests.helpers.state_samples import CHAIN
from tests.helpers.window import click_row, pane, step_at, texts


def changed(rows):
    found = (rows.row(number) for number in range(len(rows)))
    return [row.cell_text(0) for row in found if len(row.cells) > 1 and row.cells[1][0].wash]


def test_the_tree_stays_unfolded_and_marks_what_changed(bench, open_source, qtbot):
    recording = open_source(CHAIN)
    rows = pane(bench, VariablesPane).rows
    bench.playhead.seek(step_at(recording, 11))
    click_row(qtbot, rows, "row")
    assert "[1]  0  7" in texts(rows)
    bench.playhead.seek(0)
    bench.playhead.seek(step_at(recording, 12))
    assert "[1]  7" in texts(rows)
    assert changed(rows) == ["row", "[1]", "grid"]


def test_the_tree_unfolds_by_keyboard(bench, open_source, qtbot):
    open_source("xs = [5, 6]\ndone = True\n", step=2)
    rows = pane(bench, VariablesPane).rows
    bench.actions["pane.variables"].trigger()
    for key in (Qt.Key_Home, Qt.Key_Down, Qt.Key_Right):
        qtbot.keyClick(rows, key)
    assert texts(rows)[1:4] == ["xs  [5, 6]", "[0]  5", "[1]  6"]
    assert rows.model().index(2, 0).data(Qt.AccessibleTextRole) == "[0]  5"
    assert bench.playhead.step == 2


def test_a_list_of_a_million_items_is_shown_a_page_at_a_time(bench, open_source, qtbot):
    open_source("xs = list(range(1_000_000))\ndone = True\n", step=2)
    rows = pane(bench, VariablesPane).rows
    click_row(qtbot, rows, "xs")
    assert len(rows) < 110
    while any("Show more" in text for text in texts(rows)):
        click_row(qtbot, rows, "Show more")
    assert "990,000 more were not recorded" in texts(rows)


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("[1, 4, 9, 16, 25, 36]", "[1, 4, 9, 16, 25, 36, 49]", "…36, 49]"),
        ("{'ann': 31, 'bob': 42}", "{'ann': 31, 'bob': 43}", "…43}"),
        ("[1, 4, 9, 16, 25, 36]", "[2, 4, 9, 16, 25, 36]", "[2, 4, 9, 16, 25, 36]"),
        ("'abcdefghijklm'", "'abcdefghijklmn'", "…ghijklmn'"),
    ],
)
def test_a_next_value_that_is_cut_keeps_what_changes(bench, open_source, qtbot, old, new, shown):
    open_source(f"x = {old}\nx = {new}\n", step=2)
    rows = pane(bench, VariablesPane).rows
    qtbot.waitUntil(lambda: rows.row(1).cell_text(2) == new)
    [span] = rows.row(1).cells[2]
    assert from_focus(span.text, span.focus, 10) == shown


def test_a_long_name_is_whole_on_a_projector(bench, open_source, qtbot):
    open_source("running_total = 5\ndone = True\n", step=2)
    bench.panes.present(["variables"])
    rows = pane(bench, VariablesPane).rows
    qtbot.waitUntil(lambda: rows.width() < 400)
    room = rows.edges()[1] - rows.edges()[0] - text_start(rows.row(1))
    assert room > rows.look.character_width * len("running_total ")
    bench.panes.present(None)
