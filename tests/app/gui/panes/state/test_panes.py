"""The variables, the diagram, the table and the watches."""

import itertools
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from scrubjay_app.gui.panes.diagram.pane import ObjectsPane
from scrubjay_app.gui.panes.state.trace_table import TraceTablePane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from scrubjay_app.gui.panes.state.watches import WatchesPane
from scrubjay_app.gui.widgets.rows import from_focus, text_start
from scrubjay_app.gui.widgets.theme import RESOURCES
from tests.helpers.window import click_row, pane, step_at, texts

PROGRAMS = Path(__file__).parents[4] / "programs"
CHAIN = """
class Node:
    def __init__(self, value, rest):
        self.value = value
        self.rest = rest

head = None
for i in range(4):
    head = Node(i, head)
row = [0, 0]
grid = [row, row]
row[1] = 7
done = True
"""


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


def test_the_list_model_keeps_qts_rules(bench, open_source, qtmodeltester):
    recording = open_source(CHAIN)
    qtmodeltester.check(pane(bench, VariablesPane).rows.model())
    counts = set()
    for step in range(len(recording)):
        bench.playhead.seek(step)
        counts.add(len(pane(bench, VariablesPane).rows))
    assert len(counts) > 3


def test_a_list_of_a_million_items_is_shown_a_page_at_a_time(bench, open_source, qtbot):
    open_source("xs = list(range(1_000_000))\ndone = True\n", step=2)
    rows = pane(bench, VariablesPane).rows
    click_row(qtbot, rows, "xs")
    assert len(rows) < 110
    while any("Show more" in text for text in texts(rows)):
        click_row(qtbot, rows, "Show more")
    assert "990,000 more were not recorded" in texts(rows)


def test_the_diagram_shows_aliases_and_chains(bench, open_source):
    open_source(CHAIN)
    bench.actions["end"].trigger()
    placed = pane(bench, ObjectsPane).canvas.placed
    targets = {slot.label: slot.target for slot in next(iter(placed.values())).box.slots}
    assert [slot.target for slot in placed[targets["grid"]].box.slots] == [targets["row"]] * 2
    values, key = [], targets["head"]
    while key:
        value, rest = placed[key].box.slots
        values.append(value.text)
        key = rest.target
    assert values == ["3", "2", "1", "0"]


def test_the_diagram_marks_a_change_but_not_a_new_name_for_an_old_list(bench, open_source):
    recording = open_source("grid = [[0, 0]]\nrow = grid[0]\nrow[1] = 7\ndone = True\n")
    canvas = pane(bench, ObjectsPane).canvas
    for line, marked in ((3, ["row"]), (4, ["1"])):
        bench.playhead.seek(step_at(recording, line))
        slots = [slot for each in canvas.placed.values() for slot in each.box.slots]
        assert [slot.label for slot in slots if slot.changed] == marked


def test_the_diagram_holds_still_and_nothing_overlaps(bench, open_source):
    recording = open_source(CHAIN)
    canvas, corners = pane(bench, ObjectsPane).canvas, {}
    for step in [*range(len(recording)), *reversed(range(len(recording)))]:
        bench.playhead.seek(step)
        for first, second in itertools.combinations(canvas.placed.values(), 2):
            assert not first.area.intersects(second.area)
        for key, each in canvas.placed.items():
            if not each.box.is_frame:
                assert corners.setdefault(key, each.area.topLeft()) == each.area.topLeft()
    assert len(corners) == 6 and not canvas.grab().isNull()


def test_a_new_node_appears_beside_the_parent_that_it_is_about_to_get(bench, open_source):
    recording = open_source((RESOURCES / "examples" / "tree.py").read_text())
    canvas = pane(bench, ObjectsPane).canvas
    for step in range(step_at(recording, 32)):
        bench.playhead.seek(step)
    nodes = [each for each in canvas.placed.values() if not each.box.is_frame]
    links = [(n, canvas.placed[s.target]) for n in nodes for s in n.box.slots if s.target]
    assert len(links) == 5
    assert all(child.area.left() > parent.area.right() for parent, child in links)


@pytest.mark.parametrize(
    "name", ["awkward_values", "coroutines", "half_built", "made_at_run_time", "runaway_recursion"]
)
def test_every_pane_can_draw_an_awkward_program(bench, open_source, name):
    recording = open_source((PROGRAMS / f"{name}.py").read_text(encoding="utf-8"))
    panes = itertools.cycle(["variables", "objects", "table"])
    for step in range(len(recording) - 1, 0, -max(1, len(recording) // 9)):
        bench.panes.show(next(panes))
        bench.playhead.seek(step)
        bench.window.repaint()
        assert bench.window.source.view.overlay.current == max(1, recording.step(step).line)
    assert not any("bug of its own" in text for text in bench.notices.texts)


def test_the_table_writes_down_each_change(bench, open_source):
    open_source("total = 0\nfor n in [4, 5]:\n    total += n\n")
    table = pane(bench, TraceTablePane).rows
    assert [column.title for column in table.columns] == ["Line", "total", "n"]
    assert texts(table) == ["1  0", "2  4", "3  4", "2  5", "3  9", "2"]


def test_watches_follow_and_run_nothing(bench, open_source, qtbot, tmp_path):
    recording = open_source(CHAIN)
    watches = pane(bench, WatchesPane)
    for text in ("sum(row) + head.value", f"open({str(tmp_path / 'made')!r}, 'w')"):
        watches.entry.setText(text)
        qtbot.keyClick(watches.entry, Qt.Key_Return)
    bench.playhead.seek(step_at(recording, 11))
    assert watches.rows.row(0).cell_text(1) == "3"
    bench.actions["end"].trigger()
    assert watches.rows.row(0).cell_text(1) == "10"
    assert texts(watches.rows) and not (tmp_path / "made").exists()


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
