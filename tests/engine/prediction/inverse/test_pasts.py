import pytest

from scrubjay.prediction.comparison import compare
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.snapshots import recorded_snapshot
from tests.benchmarks.neural_real_pasts import leads_to
from tests.helpers.oracle_model import Oracle

DEFINITION = """\
def f(n, text, xs):
    total = 3
    for x in (4, 9):
        total += x * n
        xs.append(total)
    n, total = total, n + total
    text = text + "!"
    last = xs.pop()
    if last > 5:
        text = text[:-1]
    return [x + 1 for x in xs]
"""
SOURCE = DEFINITION + "f(2, 'hi', [1])"


def inside(recording):
    return [step for step in recording.steps() if step.depth]


@pytest.mark.parametrize("action", ["inverse-step-into", "inverse-step-over"])
def test_the_true_past_is_offered_wherever_nothing_was_lost(record_source, action):
    recording, predictor = record_source(SOURCE), NeuralPredictor(Oracle())
    missed = {
        recording.step(comparison.target).line
        for step in inside(recording)
        if (comparison := compare(recording, predictor, step.index, action)).verdict != "match"
    }
    assert missed <= {10}


def test_a_past_that_is_not_the_true_one_still_leads_to_the_present(record_source):
    recording = record_source(SOURCE)
    step = next(step.index for step in inside(recording) if step.line == 11)
    prediction = NeuralPredictor(Oracle()).predict(recording, step, "inverse-step-into")
    pasts = [prediction.state, *prediction.alternatives]
    present = recorded_snapshot(recording.state(step))
    assert len(pasts) > 1
    assert leads_to(DEFINITION, pasts[0], present)
    assert not leads_to(DEFINITION, recorded_snapshot(recording.state(step - 3)), present)


def test_the_offers_depend_only_on_the_present(record_source):
    offers = []
    for start in (5, 6):
        recording = record_source(f"def f(n):\n    n = n // 10\n    return n\nf({start}\n)")
        step = next(step.index for step in inside(recording) if step.line == 3)
        offers.append(NeuralPredictor(Oracle()).predict(recording, step, "inverse-step-into"))
    assert offers[0] == offers[1]


def test_the_call_is_found_by_walking_candidates_forward(record_source):
    recording = record_source(
        "def f(xs, n):\n    xs.append(n)\n    n += 0\n    return n\nf([1], 7)"
    )
    comparison = compare(
        recording, NeuralPredictor(Oracle()), inside(recording)[-1].index, "inverse-step-call"
    )
    assert comparison.verdict == "match"
    assert comparison.prediction.state.locals == {"xs": "[1]", "n": "7"}


def test_the_first_step_has_no_past(record_source):
    recording = record_source("x = 1")
    assert (
        compare(recording, NeuralPredictor(Oracle()), 0, "inverse-step-into").verdict == "abstained"
    )
