from scrubjay.monitor import UNWATCHED
from scrubjay.navigation.flow.calls import CallTree
from scrubjay_app.gui.shell.moving.overview import CallLayout
from tests.helpers.timeline_samples import THREADS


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
