import pytest

from scrubjay.prediction.comparison import compare
from scrubjay.prediction.direct import DirectPredictor
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.transcript_model import TranscriptModel
from scrubjay_app.model_choice import Models
from tests.helpers.dialogue_samples import SOURCE, Scripted, at_line
from tests.helpers.real_models import smollm


def test_the_direct_predictor_is_not_shown_the_answer(record_source):
    recording, model = record_source(SOURCE), Scripted("line 3: xs.append(size)\nsize = 42")
    comparison = compare(recording, DirectPredictor(model), at_line(recording, 2))
    assert (comparison.verdict, comparison.prediction.confidence) == ("match", 0.5)
    assert "42" not in model.heard[0]


@pytest.mark.parametrize(("tuned", "turns"), [(False, 5), (True, 1)])
def test_only_a_stock_model_is_shown_examples(record_source, tuned, turns):
    model = Scripted("")
    model.knows_trajectories = tuned
    DirectPredictor(model).predict(record_source(SOURCE), 2)
    assert model.turns == turns


def test_a_reply_that_is_no_state_is_an_abstention(record_source):
    assert (
        compare(record_source(SOURCE), DirectPredictor(Scripted("Sure!")), 2).verdict == "abstained"
    )


def test_a_real_language_model_predicts_both_ways(record_source):
    recording = record_source("x = 1\ny = x + 1\nz = y")
    with Models() as models:
        model = models.language_model(str(smollm()))
        walked = compare(recording, NeuralPredictor(TranscriptModel(model)), at_line(recording, 2))
        direct = DirectPredictor(model).predict(recording, at_line(recording, 2))
    assert walked.prediction.state.locals["y"] == walked.prediction.chain[0].answer
    assert 0 < walked.prediction.confidence < 1
    assert (direct.state.line, direct.state.locals["x"]) == (3, "1")
