"""Forms that the bundled model has seldom met: it must be right, or else not sure."""

import copy

import pytest

from scrubjay.prediction.asking.calculator import Calculator, OperationFailed, RememberingModel
from scrubjay.prediction.predictions import CONFIDENT
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import PACKAGED, Weights
from tests.helpers.oracle_model import Oracle

CODES = {f"%{letter}": number for number, letter in enumerate("aAwdbBmyYHIpMSfzjU")}
TAKEN_APART = [
    ("binary", "==", {"a": 0, "b": 3, "c": 1, "d": 4}, {"a": 0, "b": 3, "c": 1, "d": 7}),
    ("binary", "==", [{"b": 8, "d": 3}], [{"d": 3, "b": 8}]),
    ("binary", "!=", {0, 2, 5, 7}, {0, 2, 3, 5, 7}),
    ("binary", "==", [[6, 1], []], [[6, 1.0], []]),
    ("binary", "<", [4], [3]),
    ("subscript", "get", CODES, "%I"),
    ("subscript", "get", b"Foo", 0),
    ("subscript", "get", "a\nb\r\nc\rd", 6),
    ("binary", "&", 4, 31),
    ("method", "format", "{0:<9s}", "data"),
    ("call", "format", "ab", ">12"),
    ("method", "lower", b"Ss"),
    ("method", "split", b"a b", b" "),
    ("method", "find", "a\nb\r\nc", "\r"),
    ("method", "split", "a\r\nb", "\r\n"),
    ("method", "startswith", "a\nb\r\nc", "\r\n", 3),
    ("method", "find", "a,b,c", ",", 2),
    ("method", "endswith", "/usr/lib", "li", 4, 7),
    ("method", "join", "", {"c": 9, "a": 8}),
    ("call", "bool", range(3, 2)),
    ("call", "sorted", range(2, 6)),
]
DOUBTED = [
    ("method", "decode", b"zckzah", "punycode"),
    ("method", "isnumeric", "²"),
    ("call", "str", ["a", "line\n"]),
    ("call", "min", 22),
    ("call", "int", "1_0"),
    ("call", "format", 3083625, "g"),
    ("binary", "<", set(), {5}),
    ("binary", "%", "%.1f", 12),
]


@pytest.fixture(scope="module")
def bundled():
    return BundledModel(Weights.read(PACKAGED))


def answer(model, kind, name, *operands, crops=True):
    calculator = Calculator(RememberingModel(model), crops=crops)
    try:
        result = repr(calculator.compute(kind, name, copy.deepcopy(operands), {}))
    except OperationFailed as failure:
        result = failure.name
    return result, calculator.confidence


@pytest.mark.parametrize("operation", TAKEN_APART, ids=repr)
def test_it_is_asked_in_familiar_pieces(bundled, operation):
    expected, _ = answer(Oracle(), *operation, crops=False)
    assert answer(Oracle(), *operation) == (expected, 1.0)
    assert answer(bundled, *operation)[0] == expected


@pytest.mark.parametrize("operation", DOUBTED, ids=repr)
def test_a_wrong_answer_is_not_confident(bundled, operation):
    result, confidence = answer(bundled, *operation)
    assert result == answer(Oracle(), *operation, crops=False)[0] or confidence < CONFIDENT
