"""One run of one statement: which steps are its own, and the calls that it made."""

import ast
from dataclasses import dataclass

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.flow.calls import exception_name
from scrubjay.navigation.moves import running_line
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Mask, each_match, matches, site_tables
from scrubjay.recording.recording import Columns, Recording
from scrubjay.recording.steps import Step
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines, head_nodes

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)
_SUSPENSIONS = (ast.Await, ast.YieldFrom, ast.AsyncFor, ast.AsyncWith)


@dataclass(frozen=True)
class Extent:
    statement: ast.stmt
    first: Step
    last: Step | None
    """The frame's next step once it has run or raised. None if that is not to be seen."""
    before: Step | None
    """The frame's step before it."""
    stop: int
    """The first step that is no part of it."""


def extent_at(
    recording: Recording, index: int, stop: int | None = None, monitor: Monitor = UNWATCHED
) -> Extent | None:
    """Of the statement that a step is in. Nothing at or after `stop` is looked at.

    Python reports a statement again for each of its lines, for each turn of a comprehension from
    3.12 on, and around each `await`. All of that is one run.
    """
    step = recording.step(running_line(recording, index))
    statements = outline(recording, step.file).statements_at(step.line)
    if not statements or (step.event == "call" and step.detail != "resume"):
        return None
    statement, stop = statements[0], len(recording) if stop is None else stop
    lines = head_lines(statement)
    nodes = [n for each in statements for head in head_nodes(each) for n in ast.walk(head)]
    waits = any(isinstance(node, _SUSPENSIONS) for node in (statement, *nodes))
    loops_in_place = len(statements) > 1 and isinstance(statement, ast.For | ast.While)
    repeats = len(lines) > 1 or any(isinstance(node, _COMPREHENSIONS) for node in nodes)

    def is_within(other: Step) -> bool:
        if other.line not in lines:
            return False
        if other.event == "line":
            return repeats and not loops_in_place
        if other.event == "exception":
            return waits and exception_name(recording.state(other.index)).endswith("Iteration")
        return waits and other.detail in ("yield", "resume")

    tables = site_tables(recording)
    passed_over = tables.is_line & np.isin(tables.line_number, lines)
    passed_over &= repeats and not loops_in_place

    def own(columns: Columns) -> Mask:
        found: Mask = columns.frame == step.frame
        return found

    first, before = step, None
    for earlier in each_match(recording, own, 0, step.index, BACKWARD, monitor):
        before = recording.step(earlier)
        if not (is_within(before) or (first.event != "line" and before.event == "line")):
            break
        first, before = before, None
    later = each_match(
        recording, lambda c: own(c) & ~passed_over[c.site], step.index + 1, stop, FORWARD, monitor
    )
    last = next((other for other in map(recording.step, later) if not is_within(other)), None)
    return Extent(statement, first, last, before, last.index if last else stop)


def child_calls(
    recording: Recording, extent: Extent, most: int, monitor: Monitor = UNWATCHED
) -> list[tuple[Step, Step | None]]:
    """The first calls directly under it, each with its return or yield."""
    tables, step = site_tables(recording), extent.first
    edges = tables.is_call | tables.is_return

    def near(columns: Columns) -> Mask:
        under = (columns.depth == step.depth + 1) & (columns.thread == step.thread)
        found: Mask = edges[columns.site] & (under | (columns.frame == step.frame))
        return found

    calls: list[tuple[Step, Step | None]] = []
    suspended = False
    for found in matches(recording, near, step.index + 1, extent.stop, FORWARD, monitor):
        for edge in map(recording.step, found[: 4 * most].tolist()):
            if edge.frame == step.frame:
                suspended = edge.event == "return"  # Meanwhile other tasks run at the same depth.
            elif suspended:
                continue
            elif edge.event == "return" and calls:
                calls[-1] = calls[-1][0], edge
            elif len(calls) == most:
                return calls
            elif edge.event == "call":
                calls.append((edge, None))
        if len(found) > 4 * most:
            break
    return calls
