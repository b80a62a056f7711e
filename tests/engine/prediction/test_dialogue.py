from scrubjay.prediction.comparison import target_of
from scrubjay.prediction.dialogue import read_state, state_text
from scrubjay.prediction.snapshots import recorded_snapshot
from tests.helpers.dialogue_samples import SOURCE


def test_a_state_reads_back_as_it_was_written(record_source):
    recording = record_source(SOURCE)
    for step in recording.steps(0, len(recording) - 1):
        target = target_of(recording, step.index, "step-into")
        before, after = (recorded_snapshot(recording.state(i)) for i in (step.index, target))
        same_frame = recording.step(target).frame == step.frame
        text = state_text(recording.sources, after, before if same_frame else None)
        assert read_state(text, before) == after
