from scrubjay.prediction.direct import DirectPredictor
from scrubjay.prediction.trajectories import sample_trajectories
from tests.helpers.dialogue_samples import SOURCE, Scripted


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
