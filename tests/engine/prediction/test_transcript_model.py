import pytest

from scrubjay.prediction.comparison import compare
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.transcript_model import TranscriptModel
from tests.helpers.dialogue_samples import SOURCE, Scripted, at_line


@pytest.mark.parametrize(
    ("line", "reply", "verdict"),
    [
        (2, "42", "match"),
        (3, "(None, [1, 42])", "match"),
        (3, "[1]", "abstained"),
        (2, "exit()", "abstained"),
    ],
)
def test_a_language_model_can_answer_operations(record_source, line, reply, verdict):
    recording, predictor = record_source(SOURCE), NeuralPredictor(TranscriptModel(Scripted(reply)))
    assert compare(recording, predictor, at_line(recording, line)).verdict == verdict
