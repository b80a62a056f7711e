"""Comprehensions and generator expressions."""

import ast
from collections.abc import Sequence

from scrubjay.prediction.walker import assignment, expressions
from scrubjay.prediction.walker.frames import Enter, Frame, Thrown, Walk, Yielded
from scrubjay.prediction.walker.iteration import END, Cursor, Generator, iterate
from scrubjay.prediction.walker.objects import MISSING, Scope, Thing
from scrubjay.prediction.walker.routines import Comprehension


def evaluate(frame: Frame, node: Comprehension) -> Walk[Thing]:
    routine = frame.routine.outline.routines[node]
    inlined = frame.world.dialect.inlines_comprehensions and not routine.is_generator
    if not inlined:
        yield from frame.at(node.lineno)
    iterable = yield from expressions.evaluate(frame, node.generators[0].iter)
    yield from frame.at(node.lineno)
    source = yield from iterate(frame, iterable)
    if inlined:
        return (yield from _inline(frame, node, source, routine.bound))
    closure = frame.scope if frame.routine.is_function else frame.scope.parent
    scope = Scope({}, routine.bound, closure)
    inner = Frame(frame.world, routine, scope, frame.globals, node.lineno, source=source)
    return Generator(inner) if routine.is_generator else (yield Enter(inner))


def _inline(frame: Frame, node: Comprehension, source: Cursor, names: set[str]) -> Walk[Thing]:
    """Its variables live in the enclosing frame, and hide any of the same names until it ends."""
    hidden = {name: frame.scope.names.pop(name, MISSING) for name in names}
    owned, frame.scope.owned = frame.scope.owned, {*frame.scope.owned, *names}

    def restore() -> None:
        frame.scope.owned = owned
        for name, value in hidden.items():
            frame.scope.names.pop(name, None)
            if value is not MISSING:
                frame.scope.names[name] = value

    try:
        result = yield from run(frame, node, source)
    except Thrown:
        restore()
        raise
    restore()
    return result


def run(frame: Frame, node: Comprehension, source: Cursor) -> Walk[Thing]:
    results: list[Thing] = []
    yield from _clause(frame, node, node.generators, source, results)
    if isinstance(node, ast.DictComp):
        return dict(results)
    if isinstance(node, ast.SetComp):
        return set(results)
    return results if isinstance(node, ast.ListComp) else None


def _clause(
    frame: Frame,
    node: Comprehension,
    clauses: Sequence[ast.comprehension],
    source: Cursor,
    results: list[Thing],
) -> Walk[None]:
    clause, *inner = clauses
    yield from frame.at(node.lineno)
    while (item := (yield from source.advance(frame))) is not END:
        yield from assignment.assign(frame, clause.target, item)
        for condition in clause.ifs:
            if not (yield from expressions.decide(frame, condition)):
                break
        else:
            if inner:
                iterable = yield from expressions.evaluate(frame, inner[0].iter)
                yield from _clause(
                    frame, node, inner, (yield from iterate(frame, iterable)), results
                )
            else:
                yield from _produce(frame, node, results)
        if frame.world.dialect.repeats_comprehensions_from_their_first_line:
            yield from frame.at(node.lineno)
        frame.jump_back()
        yield from frame.at(node.lineno)


def _produce(frame: Frame, node: Comprehension, results: list[Thing]) -> Walk[None]:
    if isinstance(node, ast.DictComp):
        key, value = yield from expressions.evaluate_all(frame, (node.key, node.value))
        results.append((expressions.hashable(frame, key), value))
        return
    value = yield from expressions.evaluate(frame, node.elt)
    if isinstance(node, ast.GeneratorExp):
        if frame.world.dialect.repeats_comprehensions_from_their_first_line:
            yield from frame.at(node.lineno)
        yield Yielded(value)
    else:
        results.append(
            expressions.hashable(frame, value) if isinstance(node, ast.SetComp) else value
        )
