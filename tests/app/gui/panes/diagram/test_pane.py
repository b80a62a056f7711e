import itertools

from scrubjay_app.gui.panes.diagram.pane import ObjectsPane
from scrubjay_app.gui.widgets.theme import RESOURCES
from tests.helpers.state_samples import CHAIN
from tests.helpers.window import pane, step_at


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
