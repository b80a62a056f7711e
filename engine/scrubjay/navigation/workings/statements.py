"""Which expressions a run of a statement works out, and what the recording says they came to."""

import ast
import contextlib
import itertools
from bisect import bisect_left
from collections.abc import Sized
from typing import Any

from scrubjay.errors import ScrubjayError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.flow.calls import exception_name
from scrubjay.navigation.workings import pure
from scrubjay.navigation.workings.evaluator import (
    TEXT_LIMIT,
    Evaluated,
    Evaluator,
    ReachedException,
)
from scrubjay.navigation.workings.extent import Extent, child_calls, extent_at
from scrubjay.navigation.workings.objects import ProgramMethod
from scrubjay.navigation.workings.parts import NOT_DATA, LinePart, Workings
from scrubjay.navigation.workings.replay import MOST_CALLS, LineReplay, StandIn, Unsettled
from scrubjay.recording.recording import Recording
from scrubjay.recording.values import Cut, Opaque, Ref
from scrubjay.source.outline import outline
from scrubjay.source.parsing import parse_literal, parse_quietly
from scrubjay.source.statements import head_lines

_DEFERRED = ast.Lambda | ast.GeneratorExp | ast.Yield
_SCALARS = (bool, int, float, complex, str, bytes, range, type(None))


def workings(
    recording: Recording, index: int, stop: int | None = None, *, monitor: Monitor = UNWATCHED
) -> Workings | None:
    """Of the statement that a step is in. None if it has no parts or does not end before `stop`."""
    extent = extent_at(recording, index, stop, monitor)
    if extent is None or (extent.last is None and extent.stop < len(recording)):
        return None
    first, last = extent.first, extent.last
    raised = (
        exception_name(recording.state(last.index)) if last and last.event == "exception" else ""
    )
    replay = LineReplay(recording, extent, child_calls(recording, extent, MOST_CALLS, monitor))
    lines = head_lines(extent.statement)
    source = outline(recording, first.file)
    statements = source.statements_at(lines.start)
    if first.function.startswith("<") and first.site.code.kind != "module":
        statements = _lambda_body(extent)
    root = ast.Module(statements, [])
    evaluator = Evaluator(replay, root, raised, _typed(recording, extent))
    try:
        ran_whole = _Statements(evaluator, replay, extent).run(statements)
    except ReachedException:
        pass
    else:
        checks = isinstance(extent.statement, ast.Raise) or raised == "AssertionError"
        if (raised and not checks) or last is None:
            del evaluator.results[evaluator.reached + 1 :]
        elif ran_whole and len(statements) == 1 and evaluator.results and not raised:
            _settle(recording, extent, statements[0], evaluator.results)
    text = "\n".join(source.lines[lines.start - 1 : lines.stop - 1])
    parts = _parts(evaluator.results, text, lines.start, raised, root)
    return (
        Workings(first.index, extent.stop, first.file, lines.start, text, parts) if parts else None
    )


def _lambda_body(extent: Extent) -> list[ast.stmt]:
    """A lambda's steps are on the line of the statement that holds it."""
    found = [node for node in ast.walk(extent.statement) if isinstance(node, ast.Lambda)]
    found = [node for node in found if node.body.lineno <= extent.first.line]
    is_lambda = extent.first.function == "<lambda>" and len(found) == 1
    return [ast.Return(found[0].body)] if is_lambda else []


def _typed(recording: Recording, extent: Extent) -> list[str]:
    if "input" not in (getattr(node, "id", "") for node in ast.walk(extent.statement)):
        return []
    output = recording.output
    start = bisect_left(output, extent.first.index, key=lambda part: part.step)
    parts = itertools.takewhile(lambda part: part.step < extent.stop, output[start : start + 200])
    read = [part for part in parts if part.stream == "stdin"]
    own = [p.text for p in read if recording.step(p.line_step).frame == extent.first.frame]
    return [line.removesuffix("\r") for line in "".join(own).split("\n")[:-1]]


class _Statements:
    def __init__(self, evaluator: Evaluator, replay: LineReplay, extent: Extent) -> None:
        self._evaluator = evaluator
        self._replay = replay
        self._extent = extent

    def run(self, statements: list[ast.stmt]) -> bool:
        """There are several in `a = 1; b = 2` and `if x: y = 1`. False if any is left out."""
        return bool(statements) and all(map(self._run, statements))

    def _run(self, statement: ast.stmt) -> bool:
        value = self._evaluator.value
        match statement:
            case ast.Assign(targets=targets, value=node):
                self._store(targets, value(node))
            case ast.AnnAssign(target=target, value=ast.expr() as node):
                self._store([target], value(node))
            case ast.AugAssign():
                self._update(statement)
            case ast.Expr(value=node):
                value(node)
            case ast.Return(value=ast.expr() as node) | ast.Raise(exc=ast.expr() as node):
                value(node)
            case ast.Match(subject=node) if self._is_entered(statement):
                value(node)
            case ast.If(test=test) | ast.While(test=test):
                return self._holds(value(test)) is True
            case ast.Assert(test=test, msg=message):
                if self._holds(value(test)) is False and message:
                    value(message)
            case ast.For(iter=node) | ast.AsyncFor(iter=node) if self._is_entered(statement):
                value(node)
                return False
            case ast.With(items=items) | ast.AsyncWith(items=items) if self._is_entered(statement):
                value(items[0].context_expr)
                return False
            case ast.Delete(targets=targets):
                self._store(targets, Unsettled("it was deleted"))
            case _:
                return False
        return True

    def _is_entered(self, statement: ast.stmt) -> bool:
        """Python comes back to a `for` for each item, and to a `with` to leave it."""
        before = self._extent.before
        if before is None or (before.event == "call" and not before.detail):
            return True
        return not statement.lineno <= before.line <= (statement.end_lineno or 0)

    def _holds(self, value: Any) -> bool | None:
        try:
            return self._evaluator.truth(value)
        except Exception:  # It is unknown, or the line raised here.
            self._replay.lose_track()
            return None

    def _store(self, targets: list[ast.expr], value: Any) -> None:
        for target in targets:
            if isinstance(target, ast.Name):
                self._replay.bound[target.id] = value
                continue
            if isinstance(target, ast.Subscript | ast.Attribute):
                self._evaluator.value(target.value)
            if isinstance(target, ast.Subscript):
                self._evaluator.value(target.slice)
            self._replay.lose_track()
            for node in ast.walk(target):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    self._replay.bound[node.id] = Unsettled("it changed during the line")

    def _update(self, statement: ast.AugAssign) -> None:
        evaluator, replay = self._evaluator, self._replay
        old, amount = evaluator.value(statement.target), evaluator.value(statement.value)

        def work() -> Any:
            left, right = evaluator.real(old), evaluator.real(amount)
            if isinstance(left, list) and isinstance(statement.op, ast.Add):
                return [*left, *pure.items_of(replay, right)]
            if isinstance(left, StandIn):
                raise Unsettled("it may have been changed in place")
            return pure.binary(replay, statement.op, left, right)

        new = evaluator.noted(statement, work)
        if isinstance(statement.target, ast.Name) and type(new) in _SCALARS:
            replay.bound[statement.target.id] = new
        else:
            replay.lose_track()


def _settle(
    recording: Recording, extent: Extent, statement: ast.stmt, results: list[Evaluated]
) -> None:
    """A value that is assigned or returned is in the recording, whether or not it was worked out.

    If the two differ, something went unseen, and nothing that was worked out is to be trusted.
    """
    assert extent.last is not None
    end, final = recording.state(extent.last.index), results[-1]
    match statement:
        case (
            ast.Assign(targets=[ast.Name(id=name), *_], value=node)
            | ast.AnnAssign(target=ast.Name(id=name), value=node)
            | (ast.AugAssign(target=ast.Name(id=name)) as node)
        ) if node is final.node and len(recording.threads) == 1:
            try:
                value = end.lookup(name)
            except KeyError:
                return
        case ast.Return() if extent.last.event == "return" and not extent.last.detail:
            value = end.value
        case _:
            return
    if type(final.value) in _SCALARS and type(value) in _SCALARS:
        for result in results if repr(final.value) != repr(value) else ():
            if not (isinstance(result.node, ast.Name | ast.Constant) or result.call is not None):
                result.value = Unsettled()
                result.text, result.unknown = None, "working it out again gave another result"
    final.value, final.state, final.text = value, end, end.text(value, TEXT_LIMIT)
    final.unknown = ""


def _parts(
    results: list[Evaluated], text: str, line: int, raised: str, root: ast.AST
) -> list[LinePart]:
    lines = [each.encode(errors="surrogatepass") for each in text.split("\n")]
    starts = [0, *itertools.accumulate(len(each) + 1 for each in text.split("\n"))]

    def offset(number: int | None, column: int | None) -> int:
        row = min(max((number or line) - line, 0), len(lines) - 1)
        return starts[row] + len(lines[row][:column].decode(errors="replace"))

    nodes = list(ast.walk(root))
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    owners = [node.value for node in nodes if isinstance(node, ast.Attribute)]
    formats = [node.format_spec for node in nodes if isinstance(node, ast.FormattedValue)]
    quoted = [n for f in nodes if isinstance(f, ast.FormattedValue) for n in ast.walk(f)]
    parts = []
    for result in results:
        node = result.node
        start = offset(node.lineno, node.col_offset)
        stop = offset(node.end_lineno, node.end_col_offset)
        source, type_name = text[start:stop], _type_name(result)
        misplaced = node in quoted and not _spells(source, node)  # Before 3.12, in an f-string.
        is_object = isinstance(result.value, Ref | StandIn) and _length(result) is None
        minor = (
            _is_literal(node)
            or isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue | _DEFERRED)
            or node in formats
            or (node in called and not isinstance(node, ast.Call | ast.Subscript))
            or (node in owners and isinstance(node, ast.Name) and is_object)
            or (node in owners and source == "super()")
            or (isinstance(node, ast.Name) and type_name in ("function", "class", "module"))
        )
        parts.append(
            LinePart(
                node=node,
                start=start,
                stop=stop,
                source=ast.unparse(node) if misplaced else source,
                value=result.text,
                unknown=result.unknown,
                raises=raised if result.raised else "",
                call=result.call,
                type_name=type_name,
                length=_length(result),
                data=_data(result),
                minor=misplaced or (minor and not result.raised),
            )
        )
    return parts


def _spells(source: str, node: ast.AST) -> bool:
    parsed = parse_quietly(f"({source})")
    return parsed is not None and ast.unparse(parsed) == ast.unparse(node)


def _is_literal(node: ast.AST) -> bool:
    literal = ast.Constant | ast.List | ast.Tuple | ast.Set | ast.Dict | ast.Load | ast.USub
    return all(isinstance(part, literal | ast.UnaryOp) for part in ast.walk(node))


def _recorded(result: Evaluated) -> Any:
    return result.value.recorded if isinstance(result.value, StandIn) else result.value


def _type_name(result: Evaluated) -> str:
    value = _recorded(result)
    if isinstance(value, Unsettled) or result.raised:
        return ""
    if isinstance(value, Ref):
        item = result.state.object(value)
        is_code = item.kind in ("function", "class", "module", "method")
        return item.kind if is_code else item.type_name
    if isinstance(value, Opaque) and value.name:
        return "module" if value.type_name == "module" else "function"
    if isinstance(value, ProgramMethod | pure.BuiltinCallable):
        return "function" if getattr(value, "owner", value) is None else "method"
    if isinstance(value, pure.Lazy):
        return repr(value)[1:].split()[0]
    return result.state.type_name(value)


def _length(result: Evaluated) -> int | None:
    value = _recorded(result)
    if isinstance(value, Ref):
        item = result.state.object(value)
        is_container = item.kind in ("list", "tuple", "deque", "dict", "set", "frozenset")
        return item.length if is_container and not item.stale and result.text else None
    if isinstance(value, Cut):
        return None if value.type_name == "int" else value.length
    with contextlib.suppress(OverflowError):
        return len(value) if isinstance(value, Sized) else None
    return None


def _data(result: Evaluated) -> Any:
    value = _recorded(result)
    if result.text is None:
        return NOT_DATA
    if type(value) in _SCALARS:
        return value
    if isinstance(value, Ref) and len(result.text) < TEXT_LIMIT:
        with contextlib.suppress(ScrubjayError):
            return result.state.python(value)
    elif type(value) in (list, tuple, dict, set):
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            return parse_literal(result.text)
    return NOT_DATA
