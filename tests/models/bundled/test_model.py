"""The packaged weights, run by NumPy."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from scrubjay.prediction.operations import Answer, NoAnswer, Operation
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import PACKAGED, Weights
from scrubjay_models.training.evaluation import generated, mark


@pytest.fixture(scope="module")
def model():
    return BundledModel(Weights.read(PACKAGED))


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (Operation("binary", "+", (12, 7)), {"value": 19}),
        (Operation("binary", "<", (3, 10)), {"value": True}),
        (Operation("subscript", "get", ("scrub", -2)), {"value": "u"}),
        (Operation("subscript", "get", ([1, 2], 2)), {"exception": "IndexError"}),
        (Operation("subscript", "set", ({"a": 1}, "b", 2)), {"changed": {"a": 1, "b": 2}}),
        (Operation("method", "split", ("a,b", ",")), {"value": ["a", "b"]}),
        (Operation("method", "pop", ([4, 5, 6],)), {"value": 6, "changed": [4, 5]}),
        (Operation("call", "float", ("-inf",)), {"value": float("-inf")}),
        (Operation("call", "min", (float("inf"), 7)), {"value": 7}),
        (Operation("call", "sorted", ([3, 1, 2],)), {"value": [1, 2, 3]}),
    ],
)
def test_everyday_operations(model, operation, expected):
    [answer] = model.answer([operation])
    assert answer == Answer(answer.confidence, **expected)
    assert 0.5 < answer.confidence <= 1


def test_the_weights_do_the_work_and_their_confidence_means_something(model):
    questions = generated(400, seed=1)
    marks = mark(model, questions)
    confident = [each.right for each in marks if each.confidence > 0.9]
    assert sum(each.right for each in marks) > 0.85 * len(marks)
    assert sum(confident) > 0.97 * len(confident) > 0
    assert sum(each.right for each in mark(BundledModel(Weights.untrained()), questions)) < 10


def test_a_batch_or_several_threads_give_the_answers_of_single_questions(model):
    operations = [operation for _, operation in generated(50, seed=2)]
    with ThreadPoolExecutor(3) as pool:
        singles = [answer for [answer] in pool.map(lambda o: model.answer([o]), operations)]
    for single, batched in zip(singles, model.answer(operations), strict=True):
        if isinstance(single, Answer):
            assert batched.confidence == pytest.approx(single.confidence, abs=1e-3)
            single = Answer(batched.confidence, single.value, single.changed, single.exception)
        assert single == batched


def test_an_unknown_operation_keeps_its_place_in_a_batch(model):
    unknown, known = model.answer(
        [Operation("call", "input", ()), Operation("call", "len", ("abc",))]
    )
    assert unknown == NoAnswer("the model has not learned input")
    assert known.value == 3
    assert model.answer([]) == []
