"""Sentences for the misses that teach something."""

import pytest

from scrubjay.prediction.comparison import compare
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.operations import Answer
from scrubjay.prediction.surprises import surprise
from tests.helpers.oracle_model import Oracle

SCHOOL = {(0.1, 0.2): 0.3, (0.29, 100): 29.0, (2.5,): 3, (2.675, 2): 2.68, (-7, 2): -3}
SLIPS = {(0.1, 0.7): 0.9, (16, 8): 25, (0.5, 0.25): 0.7500000000000001}


class Person(Oracle):
    def answer_one(self, operation):
        known = {**SCHOOL, **SLIPS}.get(operation.operands)
        return super().answer_one(operation) if known is None else Answer(0.99, known)


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("0.1 + 0.2", "0.1 + 0.2 gives 0.30000000000000004, not 0.3."),
        ("0.1 + 0.2 == 0.3", "math.isclose"),
        ("int(0.29 * 100)", "just short of 29.0"),
        ("round(2.5)", "even neighbour"),
        ("round(2.675, 2)", "not quite halfway"),
        ("-7 // 2", "rounds down"),
        ("0.1 + 0.7", ""),
        ("16 + 8", ""),
        ("0.5 + 0.25", ""),
    ],
)
def test_only_a_miss_that_a_person_would_share_gets_a_sentence(record_source, expression, words):
    comparison = compare(record_source(f"x = {expression}"), NeuralPredictor(Person()), 1)
    assert comparison.verdict == "mismatch"
    assert words in surprise(comparison)
    assert bool(surprise(comparison)) == bool(words)
