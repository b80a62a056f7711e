from pathlib import Path

from scrubjay.navigation.moves import step_into, step_over
from tests.helpers.recorder_checks.pythons import every_python

TASKS = """
import asyncio
async def pause():
    await asyncio.sleep(0)
async def work(n):
    await pause()
    done.append(n)
async def main():
    await asyncio.gather(asyncio.create_task(work(1), name="first"), work(2))
done = []
asyncio.run(main())
end = 1
"""


def stacks(recording, line):
    steps = [s for s in recording.steps() if (s.line, s.event) == (line, "line")]
    return [
        (recording.threads[s.thread], [frame.code.name for frame in recording.state(s.index).stack])
        for s in steps
    ]


@every_python
def test_each_task_has_its_own_stack_and_lane(record_source, python):
    recording = record_source(TASKS, python=python)
    first, second = stacks(recording, 3)
    assert first == ("first (work)", ["work", "pause"])
    assert second[0].endswith("(work)") and second != first and second[1] == first[1]
    assert stacks(recording, 11) == [("MainThread", ["<module>"])]
    assert [(lane.kind, lane.thread) for lane in recording.lanes[1:]] == [("task", 0)] * 3


def test_stepping_into_goes_from_task_to_task_and_over_does_not(record_source):
    recording = record_source(TASKS)
    run = next(step.index for step in recording.steps() if step.line == 10)
    assert recording.step(step_into(recording, run, 1)).function == "main"
    assert recording.step(step_over(recording, run, 1)).line == 11


def test_each_greenlet_has_its_own_stack_and_lane(record_source):
    recording = record_source((Path(__file__).parents[1] / "samples" / "greenlets.py").read_text())
    assert stacks(recording, 5) == [("Greenlet-1", ["ping"])]
    assert stacks(recording, 8) == [("Greenlet-2", ["pong"])]
    assert stacks(recording, 12) == [("MainThread", ["<module>"])]
    step = next(step for step in recording.steps() if step.line == 6)
    assert recording.state(step.index).locals() == {"a": "[1, 2]"}
