"""Working out an iterator that a recorded variable holds.

A recording shows only `<list_iterator object>`: neither what it goes over nor how far it has got.
Both follow from the past. The walker goes back to where the iterator came from, which is an
assignment, a caller's argument or a function's result, and makes it again. Then it goes through
the statements that have used the variable since. If the iterator has been handed to other code on
the way, there is no telling what was taken from it, and the walker abstains.

A generator of the program's own is easier, once it has yielded: its place is its recorded frame's.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Enter, Finished, Frame, Joined, Walk
from scrubjay.prediction.walker.language.expressions import decide, evaluate
from scrubjay.prediction.walker.objects import Library, Object, Unknown
from scrubjay.prediction.walker.recorded.past import Past
from scrubjay.prediction.walker.recorded.replay import MOST_LAPS, FrameReplay, lost
from scrubjay.prediction.walker.syntax.routines import Definition
from scrubjay.prediction.walker.values.iteration import Cursor, Generator, Recorded
from scrubjay.prediction.walker.world import World
from scrubjay.recording.steps import Step
from scrubjay.recording.values import Ref
from scrubjay.source.names import names_bound_by
from scrubjay.source.statements import Unit, blocks, head_nodes, is_own_line, lines_of, path_to

_MOST_FOUND = 40
_KEEPING = ("append", "appendleft", "add", "insert", "put", "setdefault")


class IteratorFinder:
    def __init__(self, world: World, call_at: Callable[[Past], Enter]) -> None:
        self._world = world
        self._call_at = call_at
        """The imagined call that leads to a past's last step."""
        self._found = 0

    def in_variable(self, frame: Frame, name: str, unknown: Unknown) -> Object:
        """As it was when the frame's present statement began."""
        joined = frame.joined
        assert joined is not None
        if name not in joined.iterators:
            if not _is_iterator(unknown) or not _is_private(frame, name):
                return unknown
            find = partial(self._from_variable, frame, joined, name, unknown)
            joined.iterators[name] = self._deferred(unknown, find)
        cursor = joined.iterators[name]
        # The name may since have been given another one, which is as unknown as ever.
        held = joined.past.state(joined.first).frame.variables.get(name)
        is_same = unknown.value in (held, cursor.unknown.value)
        return cursor if is_same or self._world.heap.state.step.index > joined.first else unknown

    def returned(self, past: Past, step: Step, unknown: Unknown) -> Object:
        if not _is_iterator(unknown) or step.detail:
            return unknown
        return self._deferred(unknown, partial(self._from_return, past, step))

    def _deferred(self, unknown: Unknown, find: Callable[[], Object]) -> Recorded:
        def checked() -> Cursor:
            self._found += 1
            try:
                found = find() if self._found < _MOST_FOUND else None
            except Abstention:
                found = None
            if not isinstance(found, Cursor):
                raise Abstention(unknown.reason)
            return found

        return Recorded(unknown, checked)

    def _from_return(self, past: Past, step: Step) -> Object:
        with self._world.heap.visiting(past.state(step.index)):
            frame = self._world.frame_for(self._world.heap.state.frame)
        if isinstance(node := frame.routine.node, ast.Lambda):
            expression, first = node.body, past.call_of(step)
        else:
            unit = path_to(getattr(node, "body", ()), past.line(step))[-1]
            if not isinstance(unit, ast.Return) or unit.value is None:
                raise lost()
            steps, _ = past.visit(step.frame, step.index, unit.lineno, lines_of(unit).stop - 1)
            expression, first = unit.value, int(steps[0])
        joined = Joined(past, step.frame, first)
        return _again(frame, joined, step.index, lambda twin: evaluate(twin, expression))

    def _from_variable(self, frame: Frame, joined: Joined, name: str, unknown: Unknown) -> Object:
        past = joined.past
        uses = list(_uses(frame, joined, name))
        binds = [n for n, (unit, _, _) in enumerate(uses) if name in _names(unit, bound=True)]
        since = uses[binds[-1] + 1 :] if binds else uses
        if generator := self._by_its_yields(joined, unknown, since):
            return generator
        if binds:
            unit, first, last = uses[binds[-1]]
            if not isinstance(unit, ast.Assign) or not isinstance(unit.targets[0], ast.Name):
                raise lost()
            made_at = Joined(past, joined.number, first)
            cursor = _again(frame, made_at, last, lambda twin: evaluate(twin, unit.value))
        else:
            start = Past(past.index, past.call_of(past.step(joined.first)))
            with self._world.heap.visiting(start.state(start.present)):
                cursor = self._call_at(start).frame.arguments.get(name)
        if isinstance(cursor, Cursor):
            held = Recorded(unknown, lambda: cursor)
            self._catch_up(frame, joined, name, held, since)
            return held.found()
        return None

    def _by_its_yields(
        self, joined: Joined, unknown: Unknown, uses: list[tuple[Unit, int, int]]
    ) -> Generator | None:
        past, heap = joined.past, self._world.heap
        if not uses or unknown.cls != Library("generator") or not isinstance(unknown.value, Ref):
            return None
        _, first, last = uses[-1]
        label = past.state(joined.first).object(unknown.value).label
        returns = [s for s in past.calls_between(past.step(first), last) if s.event == "return"]
        own = [s for s in returns if s.site.code.kind == "generator" and s.function != "<genexpr>"]
        own = [s for s in own if label.endswith((f" {s.function}>", f".{s.function}>"))]
        if len({step.frame for step in own}) != 1:
            return None
        with heap.visiting(past.state(own[-1].index)):
            frame = self._world.frame_for(heap.state.frame)
        frame.recorded = own[-1]
        return Generator(frame, None if own[-1].detail == "yield" else Finished(None))

    def _catch_up(
        self,
        frame: Frame,
        joined: Joined,
        name: str,
        held: Recorded,
        uses: list[tuple[Unit, int, int]],
    ) -> None:
        replayed = 0
        for number, (unit, first, last) in enumerate(uses):
            is_lap = isinstance(unit, ast.For) and isinstance(unit.iter, ast.Name)
            if is_lap and number + 1 < len(uses) and uses[number + 1][0] is unit and held.can_skip:
                held.skip(1)
                continue
            replayed += 1
            if replayed > MOST_LAPS or not (is_lap or _only_takes_from(unit, name)):
                raise lost()
            at = Joined(joined.past, joined.number, first, {name: held})
            if isinstance(_again(frame, at, last, partial(_use, unit, held)), Cursor):
                raise lost()


def _use(unit: Unit, cursor: Cursor, frame: Frame) -> Walk[Object]:
    """The part of a statement that may take items."""
    match unit:
        case ast.For():
            yield from frame.at(unit.lineno)
            yield from cursor.advance(frame)
            return None
        case ast.If() | ast.While():
            return (yield from decide(frame, unit.test, unit.lineno))
        case ast.Assign() | ast.AugAssign() | ast.Expr():
            return (yield from evaluate(frame, unit.value))
    raise lost()


def _again(frame: Frame, at: Joined, last: int, walk: Callable[[Frame], Walk[Object]]) -> Object:
    twin = replace(frame, announced=None, lines_ahead=None, joined=at)
    return FrameReplay(twin, at.past, at.number, at.first, last).to_its_end(walk(twin))


def _is_iterator(unknown: Unknown) -> bool:
    real = getattr(unknown.cls, "real", None)
    is_plain = isinstance(real, type) and real.__module__ in ("builtins", "itertools")
    return is_plain and hasattr(real, "__next__") and isinstance(unknown.value, Ref)


def _is_private(frame: Frame, name: str) -> bool:
    """Whether it is a variable that only this frame's own statements can reach."""
    routine = frame.routine
    if name not in routine.bound or not isinstance(getattr(routine.node, "body", None), list):
        return False
    inner = (each for each in routine.outline.routines.values() if each.parent is routine)
    bodies = (each.node for each in inner if isinstance(each.node, Definition | ast.ClassDef))
    if routine.is_function:
        return not any(name in each.free for each in inner)
    return not any(getattr(node, "id", "") == name for body in bodies for node in ast.walk(body))


def _names(unit: Unit, bound: bool = False) -> set[str]:
    parts = head_nodes(unit) if isinstance(unit, ast.stmt) else ()
    nodes = [node for part in parts for node in ast.walk(part)]
    if bound:
        return {name for node in nodes for name in names_bound_by(node)}
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _units(block: Object) -> Iterator[Unit]:
    for unit in block:
        yield unit
        for inner in blocks(unit):
            yield from _units(inner)


def _uses(frame: Frame, joined: Joined, name: str) -> Iterator[tuple[Unit, int, int]]:
    """Each run so far of a statement that has the name in it, with its first step and the next."""
    units = [
        unit for unit in _units(getattr(frame.routine.node, "body", ())) if name in _names(unit)
    ]
    by_line = {line: unit for unit in units for line in lines_of(unit) if is_own_line(unit, line)}
    steps, lines = joined.past.visit(joined.number, joined.first, 0, 1 << 31)
    steps, lines = np.append(steps[steps < joined.first], joined.first), lines[steps < joined.first]
    start = None
    for at in np.flatnonzero(np.isin(lines, list(by_line))).tolist():
        unit, start = by_line[lines[at]], at if start is None else start
        following = by_line.get(lines[at + 1]) if at + 1 < len(lines) else None
        if following is not unit or lines[at + 1] == lines[at]:
            yield unit, int(steps[start]), int(steps[at + 1])
            start = None


def _only_takes_from(unit: Unit, name: str) -> bool:
    """Whether the name is only ever an argument, as in `next(name)`, or unpacked or tested."""
    assert isinstance(unit, ast.stmt)
    nodes = [node for part in head_nodes(unit) for node in ast.walk(part)]
    allowed: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") not in _KEEPING:
            allowed += [*node.args, getattr(node.func, "value", node)]
        elif isinstance(node, ast.Compare | ast.Starred | ast.comprehension):
            allowed += ast.iter_child_nodes(node)
    return all(node in allowed for node in nodes if getattr(node, "id", "") == name)
