import pytest

from scrubjay.errors import Cancelled
from scrubjay.monitor import Monitor
from scrubjay.navigation.moves import step_into, step_out, step_over
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from tests.helpers.navigation_samples import step_on


def first(steps, test):
    return next((step.index for step in steps if test(step)), None)


def test_each_move_is_what_a_slow_search_finds(sample):
    steps = list(sample.steps())
    for here in steps:
        own = [step for step in steps if step.thread == here.thread]
        at = own.index(here)
        for direction, ahead, edge in (
            (FORWARD, own[at + 1 :], "return"),
            (BACKWARD, own[:at][::-1], "call"),
        ):
            assert step_into(sample, here.index, direction) == first(ahead, bool)
            depth = max(0, here.depth - (here.event == edge))
            over = first(ahead, lambda step, depth=depth: step.depth <= depth)
            assert step_over(sample, here.index, direction) == over
        if here.depth:
            calling = first(own[:at][::-1], lambda step, here=here: step.depth < here.depth)
            assert step_out(sample, here.index, BACKWARD) == calling
        if here.event != "return":
            end = first(own[at:], lambda s, h=here: (s.event, s.depth) == ("return", h.depth))
            assert step_out(sample, here.index, FORWARD) == end


def test_over_and_back_returns_to_the_same_line(sample):
    for step in sample.steps():
        if step.event == "line":
            assert step_over(sample, step_over(sample, step.index, FORWARD), BACKWARD) == step.index


def test_stepping_over_an_await_stays_in_the_coroutine(record_source):
    recording = record_source("""
        import asyncio
        async def task():
            await asyncio.sleep(0)
            return 1
        async def main():
            await asyncio.gather(task(), task())
        asyncio.run(main())
    """)
    start = step_on(recording, 3)
    after = recording.step(step_over(recording, start, FORWARD))
    assert (after.line, after.event, after.frame) == (4, "line", recording.step(start).frame)
    assert step_over(recording, after.index, BACKWARD) == start
    assert recording.state(step_out(recording, start, FORWARD)).value == 1


def test_a_long_move_reports_progress_and_can_be_cancelled(record_source):
    recording = record_source("def f():\n    for i in range(2000):\n        pass\nf()\ndone = 1")
    shares = []
    step_over(recording, 2, FORWARD, monitor=Monitor(shares.append))
    assert shares == sorted(shares) and 0 < shares[-1] <= 1
    with pytest.raises(Cancelled):
        step_over(recording, 2, FORWARD, monitor=Monitor(cancelled=lambda: True))
