from dataclasses import replace

from scrubjay.lessons.opponent.guesses import guess
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import Weights
from tests.helpers.oracle_model import Oracle


def test_the_neural_debugger_is_as_right_as_its_model(recording, tasks):
    asked = [task for task in tasks if task.part.kind in ("next-line", "result", "value", "output")]
    blind = [replace(task, truth=(), reveal=0) for task in asked]
    assert [guess(task, recording, Oracle()).answer for task in blind] == [t.truth for t in asked]
    untrained = guess(blind[1], recording, BundledModel(Weights.untrained()))
    assert untrained.answer != asked[1].truth
