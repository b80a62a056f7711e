"""Running statements. Each compound one comes in parts, so that `midway` can join it midway."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Frame, Raised, Thrown, Walk, error
from scrubjay.prediction.walker.language import comprehensions
from scrubjay.prediction.walker.language.assignment import assign, augment, delete
from scrubjay.prediction.walker.language.definitions import define, run_import
from scrubjay.prediction.walker.language.expressions import decide, discard, evaluate, hand_back
from scrubjay.prediction.walker.language.patterns import Bindings, matches
from scrubjay.prediction.walker.objects import (
    Class,
    Instance,
    Library,
    Object,
    Unknown,
)
from scrubjay.prediction.walker.syntax.routines import Comprehension
from scrubjay.prediction.walker.values.attributes import get_attribute
from scrubjay.prediction.walker.values.calls import call
from scrubjay.prediction.walker.values.classes import alternatives, is_instance, is_subclass
from scrubjay.prediction.walker.values.iteration import END, Cursor, iterate
from scrubjay.prediction.walker.values.members import require_known, unknowable
from scrubjay.prediction.walker.values.operators import truth
from scrubjay.source.statements import Unit, blocks


class Jump(Exception):
    """Control leaves a block early."""

    line = 0
    """Where from, once it has come to a `finally` block."""


class Break(Jump):
    pass


class Continue(Jump):
    pass


class Return(Jump):
    def __init__(self, value: Object) -> None:
        self.value = value


class Endless(Exception):
    """A loop has come back to a state that it was in before."""


def run_routine(frame: Frame) -> Walk[Object]:
    node = frame.routine.node
    if isinstance(node, Comprehension):
        return (yield from reporting(comprehensions.run(frame, node, frame.source)))
    if isinstance(node, ast.Lambda):
        return (yield from reporting(evaluate(frame, node.body)))
    assert isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
    body = node.body
    if isinstance(node, ast.ClassDef):
        yield from frame.at(frame.routine.first_line)
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node, clean=False) is not None:
        body = body[1:]
        if not body:
            yield from frame.at(node.lineno)
    return (yield from returning(frame, run_block(frame, body)))


def returning(frame: Frame, body: Walk[None]) -> Walk[Object]:
    try:
        yield from body
    except Return as finished:
        return finished.value
    if isinstance(node := frame.routine.node, ast.ClassDef):
        if _defers_annotations(frame) and any(isinstance(s, ast.AnnAssign) for s in node.body):
            yield from frame.at(frame.routine.first_line)
        # A class body hands back the cell that `super()` reads.
        names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        return Library("cell object") if {"super", "__class__"}.intersection(names) else None
    return None


def reporting(walk: Walk[Object]) -> Walk[Object]:
    """Give the `exception` step, once a frame, before any handler runs."""
    try:
        return (yield from walk)
    except Thrown as thrown:
        if not thrown.reported:
            thrown.reported = True
            yield Raised(thrown.exception)
        raise


def run_block(frame: Frame, block: Sequence[ast.stmt]) -> Walk[None]:
    for node in block:
        yield from reporting(run_statement(frame, node))


def run_statement(frame: Frame, node: ast.stmt) -> Walk[None]:
    runner = _RUNNERS.get(type(node))
    if runner is None:
        raise Abstention(f"The predictor does not follow `{type(node).__name__}` statements.")
    override = frame.world.override
    walk = override(frame, node, runner) if override else runner(frame, node)
    order = frame.table.orders.get(node) if frame.table else None
    return _in_order(frame, order, walk) if order else walk


def _in_order(frame: Frame, order: Sequence[int], walk: Walk[None]) -> Walk[None]:
    """Run a statement with its steps on just these lines, whatever lines the walker expects."""
    frame.lines_ahead = list(order)
    try:
        try:
            yield from walk
        except Jump:
            yield from frame.pass_lines(len(frame.lines_ahead))
            raise
        yield from frame.pass_lines(len(frame.lines_ahead))
    finally:
        frame.lines_ahead = None


def _expression(frame: Frame, node: ast.Expr) -> Walk[None]:
    if isinstance(node.value, ast.Yield):
        yield from hand_back(frame, node.value, listens=False)
    else:
        yield from evaluate(frame, node.value)
    if not frame.world.dialect.has_exact_lines:
        yield from frame.at(node.lineno)


def _assign(frame: Frame, node: ast.Assign) -> Walk[None]:
    value = yield from evaluate(frame, node.value)
    for target in node.targets:
        yield from assign(frame, target, value)


def _annotated(frame: Frame, node: ast.AnnAssign) -> Walk[None]:
    if node.value is not None:
        yield from assign(frame, node.target, (yield from evaluate(frame, node.value)))
    elif not frame.routine.is_function and not _defers_annotations(frame):
        yield from frame.at(node.lineno)


def _defers_annotations(frame: Frame) -> bool:
    """In a class body, where they then become a function of their own."""
    is_class = isinstance(frame.routine.node, ast.ClassDef)
    imports = (each for each in frame.routine.outline.tree.body if isinstance(each, ast.ImportFrom))
    as_text = (name.name == "annotations" for each in imports for name in each.names)
    return is_class and frame.world.dialect.defers_annotations and not any(as_text)


def _delete(frame: Frame, node: ast.Delete) -> Walk[None]:
    for target in node.targets:
        yield from delete(frame, target)


def _simple(frame: Frame, node: ast.stmt) -> Walk[None]:
    if not isinstance(node, ast.Global | ast.Nonlocal):
        yield from frame.at(node.lineno)
    if isinstance(node, ast.Break | ast.Continue):
        raise Break if isinstance(node, ast.Break) else Continue


def _return(frame: Frame, node: ast.Return) -> Walk[None]:
    value = (yield from evaluate(frame, node.value)) if node.value else None
    yield from frame.at(node.lineno)
    raise Return(value)


def _raise(frame: Frame, node: ast.Raise) -> Walk[None]:
    if node.exc is None:
        yield from frame.at(node.lineno)
        raise Thrown(frame.handling[-1](), True) if frame.handling else error("RuntimeError")
    exception = yield from evaluate(frame, node.exc)
    if node.cause:
        yield from evaluate(frame, node.cause)
    yield from frame.at(node.lineno)
    if isinstance(exception, Class | Library | Unknown):
        exception = yield from call(frame, exception, ())
    is_exception = is_instance(frame, exception, Library("BaseException"))
    require_known(exception)
    raise Thrown(exception) if is_exception else error("TypeError")


def _assert(frame: Frame, node: ast.Assert) -> Walk[None]:
    if not (yield from decide(frame, node.test, node.lineno)):
        yield from frame.at(node.lineno)
        arguments = ((yield from evaluate(frame, node.msg)),) if node.msg else ()
        yield from frame.at(node.lineno)
        known = None if frame.world.rewrites_asserts else arguments
        raise Thrown(Instance(Library("AssertionError"), arguments=known))


def _if(frame: Frame, node: ast.If) -> Walk[None]:
    yield from run_block(
        frame, node.body if (yield from decide(frame, node.test, node.lineno)) else node.orelse
    )


def _match(frame: Frame, node: ast.Match) -> Walk[None]:
    subject = yield from evaluate(frame, node.subject)
    for case in node.cases:
        found: Bindings = {}
        if (yield from matches(frame, case.pattern, subject, found)):
            for name in filter(None, found):
                frame.store(name, found[name])
            if case.guard is None or (yield from decide(frame, case.guard, case.guard.lineno)):
                return (yield from run_block(frame, case.body))
    return None


def lap(body: Walk[None]) -> Walk[bool]:
    """Run a loop's body once. False if it breaks out."""
    try:
        yield from body
    except Continue:
        pass
    except Break:
        return False
    return True


def _while(frame: Frame, node: ast.While) -> Walk[None]:
    if (yield from decide(frame, node.test, node.lineno)):
        yield from continue_while(frame, node, run_block(frame, node.body))
    else:
        yield from run_block(frame, node.orelse)


def continue_while(frame: Frame, node: ast.While, body: Walk[None]) -> Walk[None]:
    unconditional = isinstance(node.test, ast.Constant) and bool(node.test.value)
    dialect, laps, earlier = frame.world.dialect, 0, None
    while (yield from lap(body)):
        if not dialect.tests_at_a_loops_end:
            frame.jump_back()
        tested = not unconditional or dialect.has_exact_lines
        if tested and not (yield from decide(frame, node.test, node.lineno)):
            return (yield from run_block(frame, node.orelse))
        if dialect.tests_at_a_loops_end:
            frame.jump_back()
        body = run_block(frame, node.body)
        laps += 1
        if laps >= 8 and frame.world.notices_endless_loops and not frame.routine.outline.is_library:
            # Brent's cycle finding: compare each lap with the latest whose number is a power of 2.
            now = frame.world.fingerprint(frame)
            if now is not None and now == earlier:
                raise Endless
            earlier = now if laps.bit_count() == 1 else earlier
    return None


def open_loop(frame: Frame, node: ast.For) -> Walk[Cursor]:
    iterable = yield from evaluate(frame, node.iter)
    yield from frame.at(node.lineno)
    return (yield from iterate(frame, iterable))


def _for(frame: Frame, node: ast.For) -> Walk[None]:
    cursor = yield from open_loop(frame, node)
    yield from continue_for(frame, node, lambda: cursor)


def continue_for(
    frame: Frame, node: ast.For, cursor: Callable[[], Cursor], body: Walk[None] | None = None
) -> Walk[None]:
    """Go on from the `for` line, or from within the body. `cursor` is called once it is needed."""
    while body is None or (yield from lap(body)):
        if body is not None:
            frame.jump_back()
        yield from frame.at(node.lineno)
        if (item := (yield from cursor().advance(frame))) is END:
            return (yield from run_block(frame, node.orelse))
        yield from assign(frame, node.target, item)
        body = run_block(frame, node.body)
    if isinstance(node.iter, ast.Call | ast.GeneratorExp) and frame.world.steps_into_calls:
        yield from discard(frame, cursor())
    return None


def _try(frame: Frame, node: ast.Try) -> Walk[None]:
    yield from frame.at(node.lineno)
    yield from protect(frame, node, catch(frame, node, run_block(frame, node.body)))


def protect(frame: Frame, node: ast.Try, body: Walk[None]) -> Walk[None]:
    """Run `body`, and then the `finally` block however it ends."""
    try:
        yield from body
    except (Jump, Thrown) as leaving:
        if isinstance(leaving, Jump):
            leaving.line = leaving.line or frame.line
        yield from run_block(frame, node.finalbody)
        yield from go_on(frame, leaving)
    yield from run_block(frame, node.finalbody)


def go_on(frame: Frame, leaving: Exception | None) -> Walk[None]:
    """After a `finally` block, carry on with the jump or the exception that it held up."""
    if isinstance(leaving, Jump) and not frame.world.dialect.has_exact_lines:
        yield from frame.at(leaving.line)
    if leaving is not None:
        raise leaving


def catch(frame: Frame, node: ast.Try, body: Walk[None]) -> Walk[None]:
    try:
        yield from body
    except Thrown as thrown:
        exception = thrown.exception
    else:
        return (yield from run_block(frame, node.orelse))
    return (yield from choose_handler(frame, node.handlers, exception))


def choose_handler(
    frame: Frame, handlers: Sequence[ast.ExceptHandler], exception: Object
) -> Walk[None]:
    for handler in handlers:
        yield from frame.at(handler.lineno)
        if handler.type is None or _catches(
            frame, (yield from evaluate(frame, handler.type)), exception
        ):
            if handler.name:
                frame.store(handler.name, exception)
            body = run_block(frame, handler.body)
            return (yield from handle(frame, handler, lambda: exception, body))
    raise Thrown(exception, reported=True)


def _catches(frame: Frame, wanted: Object, exception: Object) -> bool:
    if not isinstance(exception, Instance):
        raise unknowable(exception)
    return any(is_subclass(frame, exception.cls, cls) for cls in alternatives(wanted))


def handle(
    frame: Frame, handler: ast.ExceptHandler, exception: Callable[[], Object], body: Walk[None]
) -> Walk[None]:
    def leave() -> None:
        frame.handling.pop()
        if handler.name:
            frame.unbind(handler.name)

    frame.handling.append(exception)
    try:
        yield from body
    except (Jump, Thrown):
        leave()
        raise
    leave()


def _with(frame: Frame, node: ast.With, first: int = 0) -> Walk[None]:
    if first == len(node.items):
        return (yield from run_block(frame, node.body))
    item = node.items[first]
    manager, value = yield from open_context(frame, node, item)
    if item.optional_vars:
        yield from assign(frame, item.optional_vars, value)
    return (yield from within(frame, node, lambda: manager, _with(frame, node, first + 1)))


def open_context(frame: Frame, node: ast.With, item: ast.withitem) -> Walk[tuple[Object, Object]]:
    """The manager, and what its `__enter__` gives."""
    manager = yield from evaluate(frame, item.context_expr)
    yield from frame.at(node.lineno)
    return manager, (
        yield from call(frame, (yield from _context_method(frame, manager, "__enter__")), ())
    )


def _context_method(frame: Frame, manager: Object, name: str) -> Walk[Object]:
    try:
        return (yield from get_attribute(frame, manager, name))
    except Thrown:
        raise Abstention("This does not seem to be a context manager.") from None


def within(
    frame: Frame, node: ast.With, manager: Callable[[], Object], body: Walk[None]
) -> Walk[None]:
    def leave(*details: Object) -> Walk[Object]:
        if frame.world.dialect.has_exact_lines:
            yield from frame.at(node.lineno)
        elif details[0] is not None:
            frame.jump_back()
            yield from frame.at(_last_statement(node).lineno)
        return (
            yield from call(
                frame, (yield from _context_method(frame, manager(), "__exit__")), details
            )
        )

    try:
        yield from body
    except Jump:
        yield from leave(None, None, None)
        raise
    except Thrown as thrown:
        exception, thrown.line = thrown.exception, thrown.line or frame.line
        kind = exception.cls if isinstance(exception, Instance) else exception
        if not (
            yield from truth(
                frame, (yield from leave(kind, exception, Library("traceback object")))
            )
        ):
            frame.line = thrown.line if frame.world.dialect.has_exact_lines else frame.line
            raise
    else:
        yield from leave(None, None, None)


def _last_statement(node: Unit) -> Unit:
    inner = [block for block in blocks(node) if block]
    return _last_statement(inner[-1][-1]) if inner else node


_RUNNERS: dict[type, Callable[[Frame, Any], Walk[None]]] = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _annotated,
    ast.AugAssign: augment,
    ast.Delete: _delete,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.If: _if,
    ast.Match: _match,
    ast.While: _while,
    ast.For: _for,
    ast.Try: _try,
    ast.With: _with,
    **dict.fromkeys((ast.Pass, ast.Break, ast.Continue, ast.Global, ast.Nonlocal), _simple),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), define),
    **dict.fromkeys((ast.Import, ast.ImportFrom), run_import),
}
