"""Step into, over and out, in both directions. A move stays on its thread."""

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction, nearest, site_tables
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step


def step_into(
    recording: Recording, index: int, direction: Direction, *, monitor: Monitor = UNWATCHED
) -> int | None:
    """Tasks and greenlets take turns on their thread, so this goes from one to the next."""
    lanes = recording.lanes
    thread = lanes[recording.step(index).thread].thread
    if not 0 <= index + direction < len(recording):
        return None
    if len(lanes) == 1 or lanes[recording.step(index + direction).thread].thread == thread:
        return index + direction
    beside = np.array([lane.thread == thread for lane in lanes])
    return nearest(recording, lambda c: beside[c.thread], index, direction, monitor)


def step_over(
    recording: Recording, index: int, direction: Direction, *, monitor: Monitor = UNWATCHED
) -> int | None:
    """The next step on this level, or one level up at its end.

    In a coroutine that is its own next step, whatever other tasks ran during an `await`.
    """
    step = recording.step(index)
    if step.site.code.kind == "coroutine":
        found = _over_awaits(recording, step, direction, monitor)
        if found is not None:
            return found
    if _at_edge(step, direction):
        return _in_caller(recording, step, direction, monitor)
    return _at_most(recording, step, step.depth, direction, monitor)


def step_out(
    recording: Recording, index: int, direction: Direction, *, monitor: Monitor = UNWATCHED
) -> int | None:
    """Forward, this frame's return or yield; from there, the caller. Backward, the calling line."""
    step = recording.step(index)
    if direction == BACKWARD and step.depth > 0:
        return _in_caller(recording, step, direction, monitor)
    if _at_edge(step, direction) and not step.is_await:
        return _in_caller(recording, step, direction, monitor)
    tables = site_tables(recording)
    if step.site.code.kind == "coroutine":
        edge = tables.ends_frame if direction == FORWARD else tables.begins_frame
    else:
        edge = tables.is_return if direction == FORWARD else tables.is_call
    return nearest(
        recording, lambda c: (c.frame == step.frame) & edge[c.site], index, direction, monitor
    )


def cause_of(recording: Recording, index: int) -> int | None:
    """The step whose line was running just before `index`, and so made what `index` first shows.

    After a call has returned, that is the calling line again: `x = f()` binds `x` last.
    """
    before = step_into(recording, index, BACKWARD)
    if before is None:
        return None
    step = recording.step(before)
    if step.event == "return" and step.depth > 0:
        step = recording.step(caller_step(recording, before))
    return running_line(recording, step.index)


def caller_step(recording: Recording, index: int) -> int:
    """Where the caller of a step's frame is waiting. An outermost frame gives its own call."""
    frame = recording.state(index).frame
    return frame.call_step if frame.caller_step is None else frame.caller_step


def running_line(recording: Recording, index: int) -> int:
    """The latest step, up to `index`, at which its frame began a line or was called or resumed."""
    step = recording.step(index)
    if step.event in ("line", "call"):
        return index
    tables = site_tables(recording)
    begins = tables.is_line | tables.is_call
    found = nearest(recording, lambda c: (c.frame == step.frame) & begins[c.site], index, BACKWARD)
    return index if found is None else found


def _at_edge(step: Step, direction: Direction) -> bool:
    return step.event == ("return" if direction == FORWARD else "call")


def _at_most(
    recording: Recording, step: Step, depth: int, direction: Direction, monitor: Monitor
) -> int | None:
    return nearest(
        recording,
        lambda c: (c.thread == step.thread) & (c.depth <= depth),
        step.index,
        direction,
        monitor,
    )


def _in_caller(
    recording: Recording, step: Step, direction: Direction, monitor: Monitor
) -> int | None:
    if step.depth == 0:
        return step_into(recording, step.index, direction, monitor=monitor)
    if direction == BACKWARD:
        return caller_step(recording, step.index)
    return _at_most(recording, step, step.depth - 1, direction, monitor)


def _over_awaits(
    recording: Recording, step: Step, direction: Direction, monitor: Monitor
) -> int | None:
    if _at_edge(step, direction) and not step.is_await:
        return None
    index: int | None = step.index
    while index is not None:
        index = nearest(recording, lambda c: c.frame == step.frame, index, direction, monitor)
        if index is not None and not recording.step(index).is_await:
            break
    return index
