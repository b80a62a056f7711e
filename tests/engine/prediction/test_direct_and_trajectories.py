"""The direct predictor, trajectories, and a language model that answers operations."""

import math

import pytest

from scrubjay.language_model import Piece
from scrubjay.prediction.comparison import compare, target_of
from scrubjay.prediction.dialogue import read_state, state_text
from scrubjay.prediction.direct import DirectPredictor
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.prediction.trajectories import sample_trajectories
from scrubjay.prediction.transcript_model import TranscriptModel
from scrubjay_app.model_choice import Models
from tests.helpers.real_models import smollm

SOURCE = """\
def grow(xs):
    size = 17 + 25
    xs.append(size)
    del size
    return xs

grow([1])
"""


class Scripted:
    name = identity = "scripted"
    context_tokens = 2_000
    knows_trajectories = False

    def __init__(self, text):
        self.text, self.heard = text, []

    def count_tokens(self, text):
        return len(text) // 3

    def reply(self, messages, sampling, monitor=None):
        self.turns = len(messages)
        self.heard.append(messages[-1].text + sampling.prefill)
        yield Piece(self.text, math.log(0.5))


def at_line(recording, line):
    return next(step.index for step in recording.steps() if step.line == line)


def test_a_state_reads_back_as_it_was_written(record_source):
    recording = record_source(SOURCE)
    for step in recording.steps(0, len(recording) - 1):
        target = target_of(recording, step.index, "step-into")
        before, after = (recorded_snapshot(recording.state(i)) for i in (step.index, target))
        same_frame = recording.step(target).frame == step.frame
        text = state_text(recording.sources, after, before if same_frame else None)
        assert read_state(text, before) == after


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


def test_trajectories_open_with_what_the_direct_predictor_asks(record_source):
    recording, model = record_source(SOURCE), Scripted("")
    for step in range(len(recording)):
        DirectPredictor(model).predict(recording, step)
    trajectories = list(sample_trajectories(recording, 60, seed=1))
    openings = {each["messages"][0]["text"] for each in trajectories}
    assert trajectories == list(sample_trajectories(recording, 60, seed=1))
    assert {each["direction"] for each in trajectories} == {"forward", "inverse"}
    assert {text for text in openings if text.endswith("\nstep over")} <= set(model.heard)
    assert any(text.endswith("\nstep over") for text in openings)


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


def test_a_real_language_model_predicts_both_ways(record_source):
    recording = record_source("x = 1\ny = x + 1\nz = y")
    with Models() as models:
        model = models.language_model(str(smollm()))
        walked = compare(recording, NeuralPredictor(TranscriptModel(model)), at_line(recording, 2))
        direct = DirectPredictor(model).predict(recording, at_line(recording, 2))
    assert walked.prediction.state.locals["y"] == walked.prediction.chain[0].answer
    assert 0 < walked.prediction.confidence < 1
    assert (direct.state.line, direct.state.locals["x"]) == (3, "1")
