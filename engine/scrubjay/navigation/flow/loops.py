"""One time through a loop, divided into its iterations."""

import ast
from collections import deque
from dataclasses import dataclass

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import (
    BACKWARD,
    FORWARD,
    Mask,
    Steps,
    blocks,
    each_match,
    nearest,
    per_recording,
    site_tables,
)
from scrubjay.recording.recording import Columns, Recording
from scrubjay.recording.steps import Step
from scrubjay.source.outline import outline


@dataclass(frozen=True, eq=False)
class Loop:
    line: int
    frame: int
    begin: int
    """Its first step."""
    starts: Steps
    """The first step of each iteration. The test that ends the loop begins none."""
    end: int
    """Its last step."""

    def iteration(self, index: int) -> int:
        """Which iteration a step is in, from 0."""
        return max(0, int(np.searchsorted(self.starts, index, "right")) - 1)


@per_recording
def _recent_loops(recording: Recording) -> deque[Loop]:
    return deque(maxlen=8)


def loop_at(
    recording: Recording, index: int, line: int | None = None, *, monitor: Monitor = UNWATCHED
) -> Loop | None:
    """The innermost loop that a step is in, or the one around it that is headed at `line`."""
    step = recording.step(index)
    around = outline(recording, step.file).loops_around(step.line)
    nodes = [node for node in around if line in (None, node.lineno)]
    if not nodes:
        return None
    if step.function.startswith("<") and step.site.code.kind != "module":
        # A comprehension or a lambda: the loop belongs to the frame that holds it.
        caller = recording.state(index).frame.caller_step
        return None if caller is None else loop_at(recording, caller, line, monitor=monitor)
    for loop in list(_recent_loops(recording)):
        same = (loop.frame, loop.line) == (step.frame, nodes[-1].lineno)
        if same and loop.begin <= index <= loop.end:
            return loop
    found = _measure(recording, step, nodes[-1], monitor)
    if found is not None:
        _recent_loops(recording).append(found)
    return found


def same_line_in(recording: Recording, loop: Loop, iteration: int, index: int) -> int:
    """The step of another iteration on the line of `index`, or its start if it skips that line."""
    if not len(loop.starts):
        return loop.begin
    iteration = max(0, min(iteration, len(loop.starts) - 1))
    start = int(loop.starts[iteration])
    stop = int(loop.starts[iteration + 1]) if iteration + 1 < len(loop.starts) else loop.end + 1
    tables = site_tables(recording)
    sites = tables.is_line & (tables.line_number == recording.step(index).line)
    found = each_match(recording, lambda c: (c.frame == loop.frame) & sites[c.site], start, stop)
    return next(found, start)


def _measure(
    recording: Recording, step: Step, node: ast.For | ast.AsyncFor | ast.While, monitor: Monitor
) -> Loop | None:
    tables = site_tables(recording)
    last_line = node.body[-1].end_lineno or node.lineno
    within = (tables.line_number >= node.lineno) & (tables.line_number <= last_line)
    outside = (tables.is_line & ~within) | tables.begins_frame | tables.ends_frame

    def leaves(columns: Columns) -> Mask:
        found: Mask = (columns.frame == step.frame) & outside[columns.site]
        return found

    before = nearest(recording, leaves, step.index, BACKWARD, monitor.silent())
    after = nearest(recording, leaves, step.index - 1, FORWARD, monitor.silent())
    start = 0 if before is None else before + 1
    stop = len(recording) if after is None else after
    steps, lines = _line_steps(recording, step.frame, start, stop, monitor)
    if not len(steps):
        return None
    starts = steps[_begins_iteration(lines, node)]
    return Loop(node.lineno, step.frame, int(steps[0]), starts, stop - 1)


def _line_steps(
    recording: Recording, frame: int, start: int, stop: int, monitor: Monitor
) -> tuple[Steps, Steps]:
    tables = site_tables(recording)
    steps, lines = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for low, high in blocks(start, stop, FORWARD, monitor):
        columns = recording.columns(low, high)
        found = np.flatnonzero((columns.frame == frame) & tables.is_line[columns.site])
        steps.append(found + low)
        lines.append(tables.line_number[columns.site[found]])
    return np.concatenate(steps), np.concatenate(lines)


def _begins_iteration(lines: Steps, node: ast.For | ast.AsyncFor | ast.While) -> Mask:
    body_line = node.body[0].lineno
    in_head = lines < body_line
    if not in_head.any():
        # The loop is on one line, or is a `while True:` that leaves no step of its own.
        begins: Mask = lines == lines[0]
        if body_line == node.lineno:
            begins[-1] = False
        return begins
    begins = in_head.copy()
    begins[1:] &= ~in_head[:-1]
    in_body = np.flatnonzero(~in_head)
    begins[in_body[-1] if len(in_body) else 0 :] = False
    return begins
