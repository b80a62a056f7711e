"""Comprehensions and generator expressions."""

import ast

from scrubjay.prediction.walker.frames import Frame, Thrown, Walk, Yielded
from scrubjay.prediction.walker.language import assignment, expressions
from scrubjay.prediction.walker.objects import MISSING, Object, Scope
from scrubjay.prediction.walker.syntax.routines import Comprehension
from scrubjay.prediction.walker.values.containers import hashable
from scrubjay.prediction.walker.values.entering import enter
from scrubjay.prediction.walker.values.iteration import END, Cursor, Generator, iterate


def evaluate(frame: Frame, node: Comprehension) -> Walk[Object]:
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
    return Generator(inner) if routine.is_generator else (yield from enter(inner))


def _inline(frame: Frame, node: Comprehension, source: Cursor, names: set[str]) -> Walk[Object]:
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


def run(frame: Frame, node: Comprehension, source: Cursor) -> Walk[Object]:
    results: list[Object] = []
    dialect = frame.world.dialect
    if dialect.opens_generator_expressions_on_their_line or not isinstance(node, ast.GeneratorExp):
        yield from frame.at(node.lineno)
    yield from _clause(frame, node, 0, source, results)
    if isinstance(node, ast.GeneratorExp):
        return None
    yield from frame.at(node.lineno if dialect.inlines_comprehensions else _tail_line(frame, node))
    if isinstance(node, ast.DictComp):
        return dict(results)
    return set(results) if isinstance(node, ast.SetComp) else results


def _clause(
    frame: Frame, node: Comprehension, number: int, source: Cursor, results: list[Object]
) -> Walk[None]:
    clause, inner = node.generators[number], node.generators[number + 1 :]
    modern = frame.world.dialect.loops_on_the_iterables_line
    head = clause.iter.lineno if modern else node.lineno
    yield from frame.at(head)
    while (item := (yield from source.advance(frame))) is not END:
        yield from assignment.assign(frame, clause.target, item)
        for condition in clause.ifs:
            if not (yield from expressions.decide(frame, condition, node.lineno)):
                break
        else:
            if inner:
                iterable = yield from expressions.evaluate(frame, inner[0].iter)
                cursor = yield from iterate(frame, iterable)
                yield from _clause(frame, node, number + 1, cursor, results)
            else:
                yield from _produce(frame, node, results)
        yield from frame.at(_tail_line(frame, node))
        frame.jump_back()
        yield from frame.at(head)


def _tail_line(frame: Frame, node: Comprehension) -> int:
    """The line of the code that keeps an item and jumps back for the next."""
    if frame.world.dialect.inlines_comprehensions:
        return (node.key if isinstance(node, ast.DictComp) else node.elt).lineno
    if not frame.world.dialect.has_exact_lines:
        return frame.line
    line = node.lineno
    for clause in node.generators:
        for condition in clause.ifs:
            line = expressions.jump_line(condition, line)
    return line


def _produce(frame: Frame, node: Comprehension, results: list[Object]) -> Walk[None]:
    if isinstance(node, ast.DictComp):
        key, value = yield from expressions.evaluate_all(frame, (node.key, node.value))
        results.append((hashable(frame, key), value))
        return
    value = yield from expressions.evaluate(frame, node.elt)
    yield from frame.at(_tail_line(frame, node))
    if isinstance(node, ast.GeneratorExp):
        yield Yielded(value)
    elif isinstance(node, ast.SetComp):
        results.append(hashable(frame, value))
    else:
        results.append(value)
