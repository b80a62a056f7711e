import threading

import pytest

from scrubjay.errors import Cancelled
from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.batches import side_by_side
from scrubjay.prediction.asking.calculator import Calculator, RememberingModel
from scrubjay.prediction.neural import NeuralPredictor
from tests.helpers.oracle_model import Oracle


class Counting(Oracle):
    batches = 0

    def answer(self, operations):
        self.batches += 1
        return super().answer(operations)


def test_steps_predicted_together_are_the_same_and_take_fewer_batches(record_source):
    recording = record_source("xs = []\nfor i in range(40):\n    xs.append(i * 3 + 100)")
    steps, alone, together = range(len(recording)), Counting(), Counting()
    predictor = NeuralPredictor(alone)
    expected = [predictor.predict(recording, step) for step in steps]
    assert NeuralPredictor(together).predict_each(recording, steps) == expected
    assert together.batches * 10 < alone.batches


def test_a_text_that_has_grown_huge_is_not_asked_piece_by_piece():
    calculator = Calculator(RememberingModel(Oracle()))
    with pytest.raises(Abstention, match="too large"):
        calculator.compute("method", "join", (" ", "x" * 20_000), {})


def test_a_failing_job_stops_the_others_and_leaves_no_thread():
    def add(model):
        return Calculator(model).compute("binary", "+", (1, 2), {})

    def fail(model):
        raise Cancelled

    threads = threading.active_count()
    with pytest.raises(Cancelled):
        side_by_side(RememberingModel(Oracle()), [add, add, fail, add])
    assert threading.active_count() == threads
    assert side_by_side(RememberingModel(Oracle()), []) == []


def test_a_remembered_result_is_never_a_shared_list():
    calculator = Calculator(RememberingModel(Oracle()))
    first, second = (calculator.compute("method", "split", ("a b",), {}) for _ in range(2))
    assert first == second
    assert first is not second
