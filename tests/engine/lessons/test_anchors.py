from scrubjay.lessons.tasks import anchor_at, find_step
from tests.helpers.lesson_tasks import SAMPLE


def test_every_line_step_has_an_anchor_that_leads_back_to_it(recording):
    for step in recording.steps():
        if step.event == "line":
            assert (
                find_step(anchor_at(recording, step.index, SAMPLE), SAMPLE, recording) == step.index
            )
