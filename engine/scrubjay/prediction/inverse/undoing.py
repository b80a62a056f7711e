"""Proposing what the things that a statement wrote held before it ran."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.inverse.variations import variations
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk
from scrubjay.prediction.walker.language.assignment import assign, delete
from scrubjay.prediction.walker.language.expressions import SYMBOLS, evaluate
from scrubjay.prediction.walker.machine import finish
from scrubjay.prediction.walker.objects import MISSING, Object
from scrubjay.prediction.walker.syntax.routines import Comprehension
from scrubjay.source.names import names_bound_by
from scrubjay.source.statements import Unit
from scrubjay.source.writes import (
    Write,
    nodes_run_by,
    writes_of,
)

_OPPOSITE = {"+": "-", "-": "+", "*": "//", "//": "*", "/": "*", "^": "^", ">>": "<<", "<<": ">>"}
_MOST_OPTIONS = 24


@dataclass(frozen=True)
class Earlier:
    """`place` held `value`, or nothing if that is `MISSING`."""

    place: ast.expr
    value: Object
    in_place: bool = False

    def restore(self, frame: Frame) -> Walk[None]:
        if self.value is MISSING:
            return (yield from delete(frame, self.place))
        held = (yield from evaluate(frame, self.place)) if self.in_place else None
        value = self.value.copy() if isinstance(self.value, list | dict | set) else self.value
        if isinstance(held, list) and isinstance(value, list):
            held[:] = value
        elif isinstance(held, dict | set) and isinstance(held, type(value)):
            held.clear()
            held.update(value)
        else:
            yield from assign(frame, self.place, value)
        return None


def restore(frame: Frame, proposal: Sequence[Earlier]) -> Walk[None]:
    for earlier in proposal:
        yield from earlier.restore(frame)


def value_of(frame: Frame, node: ast.expr, given: Sequence[Earlier] = ()) -> Object:
    """In the present state but for `given`. Changes nothing. `MISSING` if it cannot be told."""
    heap = frame.world.heap
    with heap.visiting(heap.state):
        try:
            finish(frame, restore(frame, given))
            value = finish(frame, evaluate(frame, node))
        except Abstention:
            return MISSING
    return MISSING if isinstance(value, Thrown) else value


def proposals(frame: Frame, unit: Unit) -> Iterator[Sequence[Earlier]]:
    """The likeliest first."""
    writes = list(writes_of(unit))
    pool = _pool(frame, unit, writes)
    options = [list(_options(frame, unit, write, writes, pool)) for write in writes[:3]]
    numbered = itertools.product(*(list(enumerate(each[:_MOST_OPTIONS])) for each in options))
    for choice in sorted(numbered, key=lambda choice: sum(rank for rank, _ in choice)):
        yield [earlier for _, earlier in choice if earlier is not None]


def _pool(frame: Frame, unit: Unit, writes: list[Write]) -> list[Object]:
    """What the statement stored or was given, the ends of what it wrote, and anything near."""
    calls = [node for node in nodes_run_by(unit) if isinstance(node, ast.Call)]
    nodes = [write.place for write in writes if not write.in_place]
    nodes += [
        each for call in calls for each in call.args if isinstance(each, ast.Name | ast.Constant)
    ]
    nodes += [w.source.slice for w in writes if isinstance(w.source, ast.Subscript) and w.in_place]
    values = [value_of(frame, node) for node in nodes]
    for written in (value_of(frame, write.place) for write in writes):
        if isinstance(written, str | list | tuple) and written:
            values += [written[-1], written[0]]
    values += [value for value in frame.variables().values() if isinstance(value, int | str)]
    return [value for value in [*values, 0] if value is not MISSING]


def _same(one: ast.AST, other: ast.AST) -> bool:
    return ast.unparse(one) == ast.unparse(other)


def _reads(node: ast.AST | None, place: ast.expr) -> bool:
    return node is not None and any(
        type(each) is type(place) and _same(each, place) for each in ast.walk(node)
    )


def _options(
    frame: Frame, unit: Unit, write: Write, writes: list[Write], pool: list[Object]
) -> Iterator[Earlier | None]:
    """None stands for no change."""
    place = write.place
    readers = [other for other in writes if _reads(other.source, place)]
    if not readers:
        yield from _overwritten(frame, unit, place)
        return
    # In `a, b = b, a + b`, the present `a` is the earlier `b`, which the sum needs.
    moved = [
        Earlier(other.source, value_of(frame, other.place))
        for other in writes
        if isinstance(other.source, ast.Name) and other.source is not other.place
    ]
    solver = _Solver(frame, place, [each for each in moved if each.value is not MISSING])
    for reader in readers:
        assert reader.source is not None
        for value in solver.solve(reader.source, value_of(frame, reader.place)):
            yield Earlier(place, value, write.in_place)
    if isinstance(write.source, ast.Name) and isinstance(write.source.ctx, ast.Del):
        yield from (Earlier(place, value) for value in pool)
    yield None
    for value in variations(value_of(frame, place), pool):
        yield Earlier(place, value, write.in_place)
    if not isinstance(place, ast.Name):
        yield Earlier(place, MISSING)


def _overwritten(frame: Frame, unit: Unit, place: ast.expr) -> Iterator[Earlier | None]:
    """Any earlier value fits, so offer those that the source suggests."""
    if not isinstance(place, ast.Name):
        is_slot = isinstance(place, ast.Subscript) and isinstance(
            value_of(frame, place.value), list
        )
        yield from (None, Earlier(place, 0)) if is_slot else (Earlier(place, MISSING), None)
        return
    before = [
        node
        for node in ast.walk(frame.routine.node)
        if 0 < getattr(node, "lineno", 0) < unit.lineno and not isinstance(node, Comprehension)
    ]
    for node in reversed(before):
        match node:
            case ast.Assign(targets=[ast.Name(id=place.id)], value=ast.Constant(value=value)):
                yield Earlier(place, value)
    bound = (
        getattr(node, "arg", None) == place.id or place.id in names_bound_by(node)
        for node in before
    )
    yield from (None,) if any(bound) else (Earlier(place, MISSING), None)


@dataclass(frozen=True)
class _Solver:
    """Finds earlier values of `place` by asking the model the reverse of each operation."""

    frame: Frame
    place: ast.expr
    given: Sequence[Earlier]

    def solve(self, source: ast.expr, result: Object) -> Iterator[Object]:
        if is_data(result) and _same(source, self.place):
            yield result
        elif is_data(result):
            with suppress(Abstention, Thrown):
                for inner, value in self._reverse(source, result):
                    yield from self.solve(inner, value)

    def _reverse(self, source: ast.expr, result: Object) -> Iterator[tuple[ast.expr, Object]]:
        frame = self.frame
        known = partial(value_of, frame, given=self.given)
        match source:
            case ast.BinOp(left=left, op=operator, right=right):
                on_left = _reads(left, self.place)
                inner, other = (left, known(right)) if on_left else (right, known(left))
                symbol = SYMBOLS[type(operator)]
                for value in _reverse_operator(frame, symbol, result, other, on_left):
                    yield inner, value
            case ast.Call(func=ast.Attribute(value=inner, attr="append"), args=[_]):
                yield inner, _without_end(frame, result, 1, True)
            case ast.Call(func=ast.Attribute(value=inner, attr="extend"), args=[more]):
                size = frame.ask("call", "len", known(more))
                yield inner, _without_end(frame, result, size, True)
            case ast.Call(func=ast.Attribute(value=inner, attr="replace"), args=[old, new, *_]):
                yield inner, result
                yield inner, frame.ask("method", "replace", result, known(new), known(old))
            case ast.Call(func=ast.Attribute(value=inner, attr="split"), args=[separator]):
                yield inner, frame.ask("method", "join", known(separator), result)


def _without_end(frame: Frame, whole: Object, size: Object, at_end: bool) -> Object:
    if not isinstance(size, int) or not size:
        return whole
    return frame.ask("subscript", "get", whole, slice(None, -size) if at_end else slice(size, None))


def _reverse_operator(
    frame: Frame, symbol: str, result: Object, known: Object, on_left: bool
) -> Iterator[Object]:
    if isinstance(result, str | list | tuple):
        if symbol == "+":
            yield _without_end(frame, result, frame.ask("call", "len", known), on_left)
    elif symbol == "-" and not on_left:
        yield frame.ask("binary", "-", known, result)
    elif symbol in _OPPOSITE and (on_left or symbol in "+*^"):
        exact = symbol == "*" and isinstance(result, float)
        yield frame.ask("binary", "/" if exact else _OPPOSITE[symbol], result, known)
