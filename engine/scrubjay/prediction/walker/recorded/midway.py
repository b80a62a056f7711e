"""Joining a frame midway: the loops, handlers and `with` blocks around a recorded line.

What they hold (an iterator, an exception, a context manager) is worked out from the past, and only
if the walk comes to need it.
"""

import ast
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Frame, Joined, Thrown, Walk
from scrubjay.prediction.walker.language import statements
from scrubjay.prediction.walker.language.expressions import evaluate
from scrubjay.prediction.walker.language.statements import reporting, run_block
from scrubjay.prediction.walker.objects import Object
from scrubjay.prediction.walker.recorded.past import Past
from scrubjay.prediction.walker.recorded.replay import (
    MOST_LAPS,
    FrameReplay,
    lost,
    recorded_exception,
)
from scrubjay.prediction.walker.values.iteration import Cursor, Recorded
from scrubjay.recording.steps import Step
from scrubjay.source.statements import Unit, block_lines, blocks, is_own_line, lines_of, path_to


class Midway:
    """For a frame whose latest own step is `latest`."""

    def __init__(self, frame: Frame, past: Past, latest: Step) -> None:
        self._frame = frame
        self._past = past
        self._number = latest.frame
        self._body: list[ast.stmt] = getattr(frame.routine.node, "body", [])
        if not frame.world.dialect.has_exact_lines and latest.event == "line":
            latest = self._before_clean_up(latest)
        self._path = path_to(self._body, past.line(latest))
        if not self._path:
            raise lost()
        self._thrown: Thrown | None = None
        self.first, before = self._start_of(self._path[-1], latest)
        """The step at which the statement began."""
        inner = (block_lines(block) for block in blocks(self._path[-1]))
        self._again = before is not None and past.line(before) in next(inner, ())

    def walk(self) -> Walk[Object]:
        """Runs on from the start of the statement."""
        return statements.returning(self._frame, self._block(self._body, self._path))

    def walk_raising(self, exception: Object) -> Walk[Object]:
        """Runs on from an exception in the statement."""
        self._thrown = Thrown(exception, reported=True)
        return self.walk()

    def _before_clean_up(self, latest: Step) -> Step:
        """Python 3.9 does its clean-up on a line of the block, which looks like a fresh start."""
        before = next(self._past.backward(self._number, latest.index - 1))
        path, line = path_to(self._body, self._past.line(latest)), self._past.line(before)
        if not path or isinstance(path[-1], ast.ExceptHandler):
            return latest
        if before.event == "exception":
            is_clean_up = any(isinstance(n, ast.With) and line in lines_of(n) for n in path)
        else:
            finals = [block_lines(n.finalbody) for n in path if isinstance(n, ast.Try)]
            is_jump = isinstance(path[-1], ast.Return | ast.Break | ast.Continue)
            is_clean_up = is_jump and any(line in f and path[-1].lineno not in f for f in finals)
        return before if is_clean_up else latest

    def _start_of(self, unit: Unit, latest: Step) -> tuple[int, Step | None]:
        """The first `line` step of this run of the unit, and the `line` step before that."""
        laps_on_one_line = (
            isinstance(unit, ast.For | ast.While) and unit.body[0].lineno == unit.lineno
        )
        first = None
        for step in self._past.backward(self._number, latest.index):
            if step.event != "line":
                continue
            if not is_own_line(unit, self._past.line(step)) or (laps_on_one_line and first):
                return (first or latest).index, step
            first = step
        return (first or latest).index, None

    def _block(self, block: Sequence[Unit], path: list[Unit]) -> Walk[None]:
        node, *inner = path
        assert isinstance(node, ast.stmt)
        yield from reporting(self._inside(node, inner) if inner else self._at(node))
        rest = block[block.index(node) + 1 :]
        yield from run_block(self._frame, [each for each in rest if isinstance(each, ast.stmt)])

    def _at(self, node: ast.stmt) -> Walk[None]:
        frame = self._frame
        if self._thrown is not None:
            return raising(lambda: self._thrown)
        if self._again and isinstance(node, ast.For):
            return statements.continue_for(frame, node, self._cursor(node, self.first - 1))
        is_tested = self._again and frame.world.dialect.tests_at_a_loops_end
        if is_tested and isinstance(node, ast.While) and node.body[0].lineno == node.lineno:
            return statements.continue_while(frame, node, run_block(frame, node.body))
        if self._again and isinstance(node, ast.With):
            return self._within(node, raising(partial(self._way_out, node, self.first - 1)))
        return statements.run_statement(frame, node)

    def _inside(self, node: ast.stmt, path: list[Unit]) -> Walk[None]:
        if isinstance(node, ast.Try):
            return self._in_try(node, path)
        block = next(block for block in blocks(node) if path[0] in block)
        body = self._block(block, path)
        if isinstance(node, ast.For) and block is node.body:
            return statements.continue_for(self._frame, node, self._cursor(node, self.first), body)
        if isinstance(node, ast.While) and block is node.body:
            return statements.continue_while(self._frame, node, body)
        if isinstance(node, ast.With):
            return self._within(node, body)
        if not isinstance(node, ast.If | ast.Match | ast.For | ast.While):
            raise lost()
        return body

    def _in_try(self, node: ast.Try, path: list[Unit]) -> Walk[None]:
        frame, (child, *inner) = self._frame, path
        if child in node.finalbody:
            yield from self._block(node.finalbody, path)
            start = self._arrival(block_lines(node.finalbody), self.first)
            return (yield from statements.go_on(frame, self._way_out(node, start - 1)))
        if not isinstance(child, ast.ExceptHandler):
            in_body = child in node.body
            body = self._block(node.body if in_body else node.orelse, path)
            body = statements.catch(frame, node, body) if in_body else body
        elif inner:
            body = self._block(child.body, inner)
            body = statements.handle(frame, child, self._caught(child), body)
        elif self._thrown:
            body = raising(lambda: self._thrown)
        else:
            rest = node.handlers[node.handlers.index(child) :]
            body = statements.choose_handler(frame, rest, self._caught(child)())
        return (yield from statements.protect(frame, node, body))

    def _arrival(self, lines: range, last: int) -> int:
        """The step at which the frame last came into these lines."""
        steps, _ = self._past.visit(self._number, last, lines.start, lines.stop - 1)
        if not len(steps):
            raise lost()
        return int(steps[0])

    def _caught(self, handler: ast.ExceptHandler) -> Callable[[], Object]:
        def exception() -> Object:
            start = self._arrival(lines_of(handler), self.first)
            return recorded_exception(self._frame.world, self._past, self._number, start)

        return cache(exception)

    def _again_from(self, first: int, last: int, walk: Callable[[Frame], Walk[Object]]) -> Object:
        """The value of a part of a statement that has already run."""
        twin = replace(self._frame, announced=None, lines_ahead=None)
        twin.joined = self._latest_join = Joined(self._past, self._number, first)
        return FrameReplay(twin, self._past, self._number, first, last).to_its_end(walk(twin))

    def _head(self, node: ast.For | ast.With) -> tuple[range, int, int]:
        """The lines of a block with its head, the step that entered it, and its body's first."""
        lines = range(node.lineno, lines_of(node.body[-1]).stop)
        steps, visited = self._past.visit(self._number, self.first, lines.start, lines.stop - 1)
        if not len(steps):
            raise lost()
        in_body = steps[1:][visited[1:] >= node.body[0].lineno]
        return lines, int(steps[0]), int(in_body[0]) if len(in_body) else self._past.present

    def _cursor(self, node: ast.For, last: int) -> Callable[[], Cursor]:
        def find() -> Cursor:
            in_body = [n for each in node.body for n in ast.walk(each) if isinstance(n, ast.Name)]
            if isinstance(name := node.iter, ast.Name) and name.id in self._frame.scope.names:
                is_rebound = any(n.id == name.id and isinstance(n.ctx, ast.Store) for n in in_body)
                if not is_rebound and isinstance(held := self._frame.load(name.id), Recorded):
                    return held
            lines, start, body_start = self._head(node)
            cursor: Cursor = self._again_from(
                start, body_start, lambda twin: statements.open_loop(twin, node)
            )
            if any(n.id in self._latest_join.iterators for n in in_body):
                raise Abstention("This loop's body takes items from the loop's own iterator.")
            steps, visited = self._past.visit(self._number, last, lines.start, lines.stop - 1)
            laps = np.flatnonzero(
                (visited[1:] == node.lineno) & (visited[:-1] >= node.body[0].lineno)
            )
            starts = [start, *(int(steps[lap + 1]) for lap in laps)]
            if not cursor.can_skip:
                return self._lap_by_lap(node, starts, last)
            cursor.skip(len(starts))
            if generators := cursor.generators():
                self._find_generators([each.frame for each in generators], starts[-1], last)
            return cursor

        return cache(find)

    def _lap_by_lap(self, node: ast.For, starts: list[int], last: int) -> Cursor:
        """For a `filter` or the like, whose place shows only by taking each item again."""
        if len(starts) > MOST_LAPS:
            raise Abstention(f"This loop has already gone round over {MOST_LAPS} times.")
        steps, lines = self._past.visit(self._number, last, node.lineno, lines_of(node).stop - 1)
        ends = [*steps[lines >= node.body[0].lineno].tolist(), last]
        cursors: list[Cursor] = []

        def take_an_item(twin: Frame) -> Walk[None]:
            if not cursors:
                cursors.append((yield from statements.open_loop(twin, node)))
            yield from twin.at(node.lineno)
            yield from cursors[0].advance(twin)

        for start in starts:
            self._again_from(start, ends[bisect_right(ends, start, hi=len(ends) - 1)], take_an_item)
        return cursors[0]

    def _find_generators(self, frames: list[Frame], lap_start: int, last: int) -> None:
        """They are the frames that yielded to the `for` line when this lap began."""
        own = self._past.step(lap_start)
        after = [step.index for step in self._own_since(lap_start, last)]
        calls = self._past.calls_between(own, min(after, default=last + 1))
        yields = [step for step in calls if step.detail == "yield"]
        if [step.function for step in yields] != [frame.routine.name for frame in frames]:
            raise lost()
        for frame, step in zip(frames, yields, strict=True):
            frame.recorded = step

    def _own_since(self, first: int, last: int) -> list[Step]:
        steps = []
        for step in self._past.backward(self._number, last):
            if step.index <= first:
                break
            steps.append(step)
        return steps

    def _within(self, node: ast.With, body: Walk[None]) -> Walk[None]:
        def open_up_to(number: int, twin: Frame) -> Walk[Object]:
            for item in node.items[: number + 1]:
                opened, _ = yield from statements.open_context(twin, node, item)
            return opened

        def manager(number: int) -> Object:
            _, start, body_start = self._head(node)
            calls = self._past.calls_between(self._past.step(start), body_start)
            entered = [s for s in calls if s.event == "call" and s.function == "__enter__"]
            if len(entered) != len(node.items):
                return self._again_from(start, body_start, partial(open_up_to, number))
            heap = self._frame.world.heap
            with heap.visiting(self._past.state(entered[number].index)):
                return heap.receiver_of(heap.state.frame)

        for number in reversed(range(len(node.items))):
            body = statements.within(self._frame, node, cache(partial(manager, number)), body)
        return body

    def _way_out(self, node: ast.With | ast.Try, last: int) -> Exception | None:
        """How control was leaving the block when its clean-up began."""
        for step in self._past.backward(self._number, last):
            path = path_to(self._body, self._past.line(step))
            if node not in path:
                break
            inner = path[path.index(node) + 1 :]
            unit = path[-1]
            if step.event == "exception" or isinstance(unit, ast.Raise | ast.ExceptHandler):
                world = self._frame.world
                exception = recorded_exception(world, self._past, self._number, step.index)
                thrown = Thrown(exception, reported=True)
                thrown.line = self._past.line(step)
                return thrown
            if isinstance(unit, ast.Return | ast.Break | ast.Continue):
                jump: statements.Jump
                if isinstance(unit, ast.Return):
                    jump = statements.Return(self._returned(unit, step, last))
                elif any(isinstance(each, ast.For | ast.While) for each in inner):
                    return None
                else:
                    jump = (
                        statements.Break() if isinstance(unit, ast.Break) else statements.Continue()
                    )
                jump.line = unit.lineno
                return jump
            if not _is_clean_up(inner):
                break
        return None

    def _returned(self, node: ast.Return, step: Step, last: int) -> Object:
        if (value := node.value) is None:
            return None
        first, _ = self._start_of(node, step)
        return self._again_from(first, last, lambda twin: evaluate(twin, value))


def _is_clean_up(path: list[Unit]) -> bool:
    pairs = pairwise(path)
    in_finally = any(
        isinstance(outer, ast.Try) and inner in outer.finalbody for outer, inner in pairs
    )
    return in_finally or (bool(path) and isinstance(path[-1], ast.With))


def raising(find: Callable[[], Exception | None]) -> Walk[None]:
    yield from ()
    if (exception := find()) is not None:
        raise exception
