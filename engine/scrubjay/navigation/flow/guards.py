"""What decided whether a line ran: the conditions that let it in, or that kept it out."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.scanning import (
    BACKWARD,
    Mask,
    Steps,
    all_matches,
    each_match,
    site_tables,
    sites_where,
)
from scrubjay.navigation.workings.extent import extent_at
from scrubjay.recording.recording import Columns, Recording
from scrubjay.source.outline import outline
from scrubjay.source.statements import (
    Unit,
    block_lines,
    blocks,
    head_lines,
    head_nodes,
    lines_of,
    path_to,
)
from scrubjay.source.writes import (
    possibly_changed_object,
)

Kind: TypeAlias = Literal[
    "false", "true", "no items", "no exception", "other exception", "other case", "left", "uncalled"
]
Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_LOOK_BACK = 200_000


@dataclass(frozen=True)
class Guard:
    """
    | kind | `node` is |
    |---|---|
    | false, true | an `if` or `while`, whose test came out so |
    | no items | a `for` that had nothing to go through |
    | no exception, other exception | an `except` that was not needed, or did not match |
    | other case | a `match` |
    | left | where the block was left: a `return`, `break`, `continue`, or any that raised |
    | uncalled | a function that was defined and never called |
    """

    kind: Kind
    node: Unit
    file: str
    step: int | None
    times: int = 1


def scope_of(recording: Recording, file: str, line: int) -> tuple[Definition | None, list[Unit]]:
    """The function or class whose body holds a line, and the statements around it in that body."""
    scope: Definition | None = None
    path = path_to(outline(recording, file).tree.body, line)
    while path and isinstance(path[-1], Definition) and line >= path[-1].body[0].lineno:
        if path[-1].body[0].lineno == path[-1].lineno:
            break
        scope = path[-1]
        path = path_to(scope.body, line)
    return scope, path


def kept_out(
    recording: Recording,
    file: str,
    line: int,
    within: range,
    near: int,
    frame: int | None = None,
    *,
    monitor: Monitor = UNWATCHED,
) -> Guard | None:
    """What stopped the run closest to a line, among those steps, and in that frame if one is given.

    It is shown at its last step up to `near`. None if the line ran, or nothing led towards it.
    """
    scope, path = scope_of(recording, file, line)
    if not path:
        return None
    ran = _Ran(recording, file, scope, within, frame, monitor)
    if not len(ran.steps):
        if scope is None or frame is not None:
            return None
        outer = kept_out(recording, file, scope.lineno, within, near, monitor=monitor)
        return outer or Guard("uncalled", scope, file, None, 0)
    reached = [node for node in path if ran.any(lines_of(node))]
    if len(reached) == len(path):
        return None
    missed, holder = path[len(reached)], reached[-1] if reached else None
    body = (scope or outline(recording, file).tree).body
    block = next(each for each in (blocks(holder) if holder else [body]) if missed in each)
    if isinstance(missed, ast.ExceptHandler) and isinstance(holder, ast.Try | ast.TryStar):
        caught = any(ran.any(lines_of(handler)) for handler in holder.handlers)
        step, times = ran.nearest(lines_of(holder.body[0]), near)
        return Guard("other exception" if caught else "no exception", missed, file, step, times)
    before = [node for node in block[: block.index(missed)] if ran.any(lines_of(node))]
    if before:
        return ran.exit_from(lines_of(before[-1]), near)
    return None if holder is None else _not_entered(ran, holder, block, near)


def _not_entered(ran: "_Ran", holder: Unit, block: Sequence[Unit], near: int) -> Guard | None:
    head = head_lines(holder) if isinstance(holder, ast.stmt) else lines_of(holder)[:1]
    if block is getattr(holder, "orelse", None) and not isinstance(holder, ast.If):
        return ran.exit_from(block_lines(getattr(holder, "body", ())), near)
    step, times = ran.nearest(head, near)
    extent = None if step is None else extent_at(ran.recording, step)
    if extent and (extent.last is None or extent.last.event == "exception"):
        return Guard("left", holder, ran.file, step, times)
    kinds: dict[type, Kind] = {
        ast.If: "false" if block is getattr(holder, "body", None) else "true",
        ast.While: "false",
        ast.For: "no items",
        ast.AsyncFor: "no items",
        ast.ExceptHandler: "other exception",
        ast.Match: "other case",
    }
    return Guard(kinds.get(type(holder), "left"), holder, ran.file, step, times)


class _Ran:
    """The line steps of one function's body."""

    def __init__(
        self,
        recording: Recording,
        file: str,
        scope: Definition | None,
        within: range,
        frame: int | None,
        monitor: Monitor,
    ) -> None:
        self.recording, self.file = recording, file
        name, first = (scope.name, lines_of(scope).start) if scope else ("<module>", None)
        sites = sites_where(
            recording,
            lambda site: (
                (site.event, site.code.name, site.code.file) == ("line", name, file)
                and first in (None, site.code.first_line)
            ),
        )
        numbers: list[Steps] = [np.empty(0, np.int64)]
        frames: list[Steps] = [np.empty(0, np.int64)]

        def own(columns: Columns) -> Mask:
            found: Mask = sites[columns.site]
            found = found if frame is None else found & (columns.frame == frame)
            numbers.append(site_tables(recording).line_number[columns.site[found]])
            frames.append(columns.frame[found].astype(np.int64))
            return found

        stop = within.stop if sites.any() else within.start
        self.steps = all_matches(recording, own, within.start, stop, monitor)
        self._lines, self._frames = np.concatenate(numbers), np.concatenate(frames)

    def _in(self, lines: range) -> Mask:
        found: Mask = (self._lines >= lines.start) & (self._lines < lines.stop)
        return found

    def any(self, lines: range) -> bool:
        return bool(self._in(lines).any())

    def nearest(self, lines: range, near: int) -> tuple[int | None, int]:
        """A step on those lines, and how many times they were come to."""
        inside = self._in(lines)
        steps = self.steps[inside]
        if not len(steps):
            return None, 0
        again = inside[:-1] & inside[1:] & (self._frames[:-1] == self._frames[1:])
        return int((steps[steps <= near] if steps[0] <= near else steps)[-1]), int(
            len(steps) - again.sum()
        )

    def exit_from(self, lines: range, near: int) -> Guard | None:
        """The statement among those lines after which the next one was not begun."""
        step, _ = self.nearest(lines, near)
        if step is None:
            return None
        later = (self.steps >= step) & (self._frames == self.recording.step(step).frame)
        outside = np.flatnonzero(~self._in(lines)[later])
        last = int(self.steps[later][(outside[0] if len(outside) else 0) - 1])
        step, node = last, None
        # Python visits a `with` again, and runs a `finally`, on the way out.
        for index in self.steps[later & (self.steps <= last)][::-1][:20].tolist():
            found = outline(self.recording, self.file).statements_at(
                self.recording.step(index).line
            )
            if found and (node is None or isinstance(found[-1], _EXITS)):
                step, node = index, found[-1]
            if node and not isinstance(node, ast.With | ast.AsyncWith):
                break
        if node is None:
            return None
        return Guard("left", node, self.file, step, self.nearest(head_lines(node), step)[1])


def let_in(recording: Recording, index: int, *, monitor: Monitor = UNWATCHED) -> Iterator[Guard]:
    """The tests in its own function that led to a step, latest first.

    They are those that it is under, and those before it that could have left its block.
    """
    step = recording.step(index)
    scope, path = scope_of(recording, step.file, step.line)
    if not path or step.function != (scope.name if scope else "<module>"):
        return
    tests: dict[int, ast.If | ast.While] = {}
    block: Sequence[Unit] = (scope or outline(recording, step.file).tree).body
    for node, inner in zip(path, [*path[1:], None], strict=True):
        for earlier in block[: block.index(node)]:
            tests |= {test.lineno: test for test in ast.walk(earlier) if _can_leave(test)}  # type: ignore[attr-defined, misc]
        if inner is not None:
            block = next(each for each in blocks(node) if inner in each)
            tests |= {node.lineno: node} if isinstance(node, ast.If | ast.While) else {}
    tables = site_tables(recording)
    heads = tables.is_line & np.isin(tables.line_number, list(tests))
    start, below = max(0, index - _LOOK_BACK) if tests else index, step.line
    for found in each_match(
        recording,
        lambda c: (c.frame == step.frame) & heads[c.site],
        start,
        index,
        BACKWARD,
        monitor,
    ):
        test = tests[recording.step(found).line]
        if test.lineno < below and (held := outcome_of(recording, found)) is not None:
            below = test.lineno
            yield Guard("true" if held else "false", test, step.file, found)
        if below == min(tests):
            return


def _can_leave(node: ast.AST) -> bool:
    """A check that raises is left out: passing it is how nearly every line is reached."""
    return isinstance(node, ast.If) and any(
        isinstance(branch[-1], ast.Return | ast.Continue | ast.Break)
        for branch in (node.body, node.orelse)
        if branch
    )


def outcome_of(recording: Recording, index: int) -> bool | None:
    """Whether the test of an `if` or `while` held, going by where the run went next."""
    extent = extent_at(recording, index)
    if extent is None or extent.last is None or extent.last.event == "exception":
        return None
    body = block_lines(getattr(extent.statement, "body", ()))
    if not body or body.start == extent.statement.lineno:
        return None
    return extent.last.event == "line" and extent.last.line in body


def skipped_assignments(
    recording: Recording, name: str, since: int, index: int, *, monitor: Monitor = UNWATCHED
) -> Iterator[tuple[int, Guard]]:
    """Lines of a step's function that would have changed `name` after `since`, had they run."""
    step = recording.step(index)
    scope, _ = scope_of(recording, step.file, step.line)
    source = outline(recording, step.file)
    loops = source.loops_around(step.line)
    last = lines_of(loops[0]).stop if loops else step.line
    within = range(max(since, index - _LOOK_BACK), index + 1)
    for line in range(scope.lineno + 1 if scope else 1, last):
        statement = source.statement_at(line)
        if statement and statement.lineno == line and _changes(statement, name):
            guard = kept_out(recording, step.file, line, within, index, step.frame, monitor=monitor)
            if guard is None or guard.step is None:
                continue
            # A loop that was under way at `since` only came to its end.
            looping = isinstance(guard.node, ast.For | ast.AsyncFor | ast.While)
            if not (looping and _was_inside(recording, step.frame, since, guard.node)):
                yield line, guard


def _was_inside(recording: Recording, frame: int, index: int, node: Unit) -> bool:
    start = max(0, index - _LOOK_BACK)
    last = next(each_match(recording, lambda c: c.frame == frame, start, index, BACKWARD), None)
    return last is not None and recording.step(last).line in lines_of(node)


def _changes(statement: ast.stmt, name: str) -> bool:
    heads = [statement, *(node for head in head_nodes(statement) for node in ast.walk(head))]
    stored = (node for node in heads if isinstance(getattr(node, "ctx", None), ast.Store))
    changed = filter(None, map(possibly_changed_object, heads))
    return any(ast.unparse(node) == name for node in (*stored, *changed))
