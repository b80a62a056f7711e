"""Evaluating expressions, with a `line` step wherever CPython would give one."""

import ast
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Frame, Thrown, Walk, Yielded, error
from scrubjay.prediction.walker.language import comprehensions
from scrubjay.prediction.walker.objects import MISSING, Function, Library, Object, gap
from scrubjay.prediction.walker.syntax.routines import Comprehension, Definition, parameters
from scrubjay.prediction.walker.values import calls
from scrubjay.prediction.walker.values.attributes import get_attribute
from scrubjay.prediction.walker.values.containers import as_dict, get_item, hashable
from scrubjay.prediction.walker.values.formatting import formatted, joined
from scrubjay.prediction.walker.values.iteration import (
    END,
    Cursor,
    Generator,
    Recorded,
    drain,
    iterate,
)
from scrubjay.prediction.walker.values.operators import binary, truth, unary

SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.MatMult: "@", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&",
    ast.BitOr: "|", ast.BitXor: "^", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=",
    ast.Gt: ">", ast.GtE: ">=", ast.In: "in", ast.NotIn: "not in", ast.Is: "is",
    ast.IsNot: "is not", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~", ast.Not: "not",
}  # fmt: skip


def evaluate(frame: Frame, node: ast.expr) -> Walk[Object]:
    evaluator = _EVALUATORS.get(type(node))
    if evaluator is None:
        raise Abstention(f"The predictor does not follow `{type(node).__name__}` expressions.")
    override = frame.world.override
    return override(frame, node, evaluator) if override else evaluator(frame, node)


def _or_gap(frame: Frame, node: ast.expr, work: Walk[Object]) -> Walk[Object]:
    """An operation's result, or a gap if it cannot be known and the frame may go on without it."""
    return work if frame.gaps is None else _bridging(frame, node, work)


def _bridging(frame: Frame, node: ast.expr, work: Walk[Object]) -> Walk[Object]:
    try:
        return (yield from work)
    except Abstention as abstention:
        if frame.gaps is None:
            raise
        frame.gaps.append((node, str(abstention)))
        return gap(str(abstention))


def decide(frame: Frame, node: ast.expr, line: int) -> Walk[bool]:
    """Evaluate a condition of the statement on `line`. CPython compiles it to jumps."""
    dialect = frame.world.dialect
    if isinstance(node, ast.BoolOp):
        decisive = isinstance(node.op, ast.Or)
        for operand in node.values:
            if (yield from decide(frame, operand, line)) == decisive:
                return decisive
            line = jump_line(operand, line) if dialect.has_exact_lines else line
        return not decisive
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return not (yield from decide(frame, node.operand, line))
    value = yield from evaluate(frame, node)
    if not dialect.jumps_on_the_statements_line:
        yield from frame.at(node.lineno)
    elif dialect.has_exact_lines:
        yield from frame.at(jump_line(node, line))
    elif not isinstance(frame.routine.node, Comprehension):
        yield from frame.at(line)
    return (yield from truth(frame, value))


def jump_line(condition: ast.expr, line: int) -> int:
    """Before 3.12, a jump has the line of the latest comparison, or else the statement's."""
    if isinstance(condition, ast.BoolOp):
        return reduce(lambda so_far, each: jump_line(each, so_far), condition.values, line)
    if isinstance(condition, ast.UnaryOp) and isinstance(condition.op, ast.Not):
        return jump_line(condition.operand, line)
    return condition.lineno if isinstance(condition, ast.Compare) else line


def _literal(node: ast.expr) -> Object:
    """The value of a constant, a negative number or a tuple of them, or `MISSING`."""
    match node:
        case ast.Constant(value=value):
            return Library("Ellipsis") if value is ... else value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float())):
            with suppress(ValueError):
                return ast.literal_eval(node)
        case ast.Tuple(elts=elements):
            items = tuple(map(_literal, elements))
            return MISSING if any(item is MISSING for item in items) else items
    return MISSING


def _all_literal(nodes: Iterable[ast.expr | None]) -> bool:
    return all(node is not None and _literal(node) is not MISSING for node in nodes)


def _constant(frame: Frame, node: ast.expr) -> Walk[Object]:
    yield from frame.at(node.lineno)
    return _literal(node)


def _name(frame: Frame, node: ast.Name) -> Walk[Object]:
    yield from frame.at(node.lineno)
    return frame.load(node.id)


def evaluate_all(frame: Frame, nodes: Sequence[ast.expr]) -> Walk[list[Object]]:
    values = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            values += yield from drain(frame, (yield from evaluate(frame, node.value)))
        else:
            values.append((yield from evaluate(frame, node)))
    return values


def _display(frame: Frame, node: ast.List | ast.Tuple | ast.Set) -> Walk[Object]:
    folded = (isinstance(node, ast.Tuple) or len(node.elts) > 2) and _all_literal(node.elts)
    items = (
        list(map(_literal, node.elts)) if folded else (yield from evaluate_all(frame, node.elts))
    )
    yield from frame.at(node.lineno)
    if isinstance(node, ast.Set):
        return {hashable(frame, item) for item in items}
    return items if isinstance(node, ast.List) else tuple(items)


def _dict(frame: Frame, node: ast.Dict) -> Walk[Object]:
    # Constant keys are loaded last, as one tuple. Long displays are built entry by entry.
    piecemeal = len(node.keys) > 15
    keys_last = len(node.keys) > 1 and not piecemeal and _all_literal(node.keys)
    result: dict[Object, Object] = {}
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        if piecemeal:
            yield from frame.at(node.lineno)
        if key_node is None:
            result |= yield from as_dict(frame, [(yield from evaluate(frame, value_node))], {})
            continue
        key = _literal(key_node) if keys_last else (yield from evaluate(frame, key_node))
        result[hashable(frame, key)] = yield from evaluate(frame, value_node)
    yield from frame.at(node.lineno)
    return result


def _unary(frame: Frame, node: ast.UnaryOp) -> Walk[Object]:
    if _literal(node) is not MISSING:
        return (yield from _constant(frame, node))
    operand = yield from evaluate(frame, node.operand)
    yield from frame.at(node.lineno)
    return (yield from unary(frame, SYMBOLS[type(node.op)], operand))


def _binary(frame: Frame, node: ast.BinOp) -> Walk[Object]:
    left = yield from evaluate(frame, node.left)
    right = yield from evaluate(frame, node.right)
    yield from frame.at(node.lineno)
    return (yield from _or_gap(frame, node, binary(frame, SYMBOLS[type(node.op)], left, right)))


def _boolean(frame: Frame, node: ast.BoolOp) -> Walk[Object]:
    for operand in node.values[:-1]:
        value = yield from evaluate(frame, operand)
        yield from frame.at(node.lineno)
        if (yield from truth(frame, value)) == isinstance(node.op, ast.Or):
            return value
    return (yield from evaluate(frame, node.values[-1]))


def _comparison(frame: Frame, node: ast.Compare) -> Walk[Object]:
    left = yield from evaluate(frame, node.left)
    result: Object = True
    for operator, operand in zip(node.ops, node.comparators, strict=True):
        if not (yield from truth(frame, result)):
            break
        right = yield from evaluate(frame, operand)
        yield from frame.at(node.lineno)
        result = yield from _or_gap(
            frame, node, binary(frame, SYMBOLS[type(operator)], left, right)
        )
        left = right
    return result


def _conditional(frame: Frame, node: ast.IfExp) -> Walk[Object]:
    chosen = node.body if (yield from decide(frame, node.test, node.lineno)) else node.orelse
    return (yield from evaluate(frame, chosen))


def attribute_line(frame: Frame, node: ast.expr) -> int:
    modern = isinstance(node, ast.Attribute) and frame.world.dialect.has_exact_lines
    return (node.end_lineno if modern else None) or node.lineno


def _attribute(frame: Frame, node: ast.Attribute) -> Walk[Object]:
    owner = yield from evaluate(frame, node.value)
    yield from frame.at(attribute_line(frame, node))
    name = frame.routine.mangled(node.attr)
    return (yield from _or_gap(frame, node, get_attribute(frame, owner, name)))


def _subscript(frame: Frame, node: ast.Subscript) -> Walk[Object]:
    container, key = yield from evaluate_all(frame, (node.value, node.slice))
    yield from frame.at(node.lineno)
    return (yield from _or_gap(frame, node, get_item(frame, container, key)))


def _slice(frame: Frame, node: ast.Slice) -> Walk[Object]:
    bounds = []
    for bound in (node.lower, node.upper, node.step):
        bounds.append(bound and (yield from evaluate(frame, bound)))
    return slice(*bounds)


def _call(frame: Frame, node: ast.Call) -> Walk[Object]:
    callee = yield from evaluate(frame, node.func)
    arguments = yield from evaluate_all(frame, node.args)
    keywords: dict[str, Object] = {}
    for keyword in node.keywords:
        value = yield from evaluate(frame, keyword.value)
        more = {keyword.arg: value} if keyword.arg else (yield from as_dict(frame, [value], {}))
        if not all(isinstance(name, str) and name not in keywords for name in more):
            raise error("TypeError")
        keywords |= more
    is_method = isinstance(node.func, ast.Attribute) and not _on_imported_name(frame, node.func)
    yield from frame.at(attribute_line(frame, node.func) if is_method else node.lineno)
    is_fed = bool(node.args) and isinstance(node.args[0], ast.GeneratorExp)
    consumer = callee.name if is_fed and isinstance(callee, Library) else ""
    generator = arguments[0] if is_fed else None
    if consumer in frame.world.dialect.inlined_consumers and len(arguments) == 1:
        arguments = [_InlinedLoop(arguments[0], node.lineno)]
    result = yield from _or_gap(frame, node, calls.call(frame, callee, arguments, keywords))
    if frame.gaps and frame.gaps[-1][0] is node:
        for each in (getattr(callee, "receiver", None), *arguments, *keywords.values()):
            if isinstance(each, Cursor):
                each.lose()
    elif consumer in ("any", "all", "next"):
        yield from discard(frame, generator)
    return result


@dataclass(eq=False)
class _InlinedLoop(Cursor):
    """Gives the step of jumping back for each item after the first."""

    source: Cursor
    line: int
    has_begun: bool = False

    def advance(self, frame: Frame) -> Walk[Object]:
        if self.has_begun:
            frame.jump_back()
            yield from frame.at(self.line)
        self.has_begun = True
        return (yield from self.source.advance(frame))


def _on_imported_name(frame: Frame, node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Name) and isinstance(
        frame.globals.names.get(node.value.id), Library
    )


def discard(frame: Frame, generator: Object) -> Walk[None]:
    """Python closes a generator when the last reference to it goes."""
    reported = frame.world.dialect.reports_closing_idle_generators
    if isinstance(generator, Generator) and reported:
        with suppress(Thrown):
            yield from generator.close(frame)


def _f_string(frame: Frame, node: ast.JoinedStr) -> Walk[Object]:
    parts = []
    for part in node.values:
        if not isinstance(part, ast.FormattedValue):
            yield from frame.at(node.lineno)
            parts.append(_literal(part))
            continue
        value = yield from evaluate(frame, part.value)
        specification = (yield from evaluate(frame, part.format_spec)) if part.format_spec else ""
        conversion = chr(part.conversion) if part.conversion >= 0 else ""
        parts.append((yield from formatted(frame, value, specification, conversion)))
    yield from frame.at(node.lineno)
    return joined(frame, parts)


def _named(frame: Frame, node: ast.NamedExpr) -> Walk[Object]:
    value = yield from evaluate(frame, node.value)
    yield from frame.at(node.lineno)
    frame.store(node.target.id, value)
    return value


def make_function(frame: Frame, node: Definition) -> Walk[Function]:
    function = Function(frame.routine.outline.routines[node], frame.globals)
    function.closure = frame.scope if frame.routine.is_function else frame.scope.parent
    function.defaults = tuple((yield from evaluate_all(frame, node.args.defaults)))
    if node.args.defaults:
        yield from frame.at(node.lineno)
    for parameter, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
        if default is not None:
            function.keyword_defaults[parameter.arg] = yield from evaluate(frame, default)
    for annotation in (*(p.annotation for p in parameters(node.args)), getattr(node, "returns", 0)):
        if isinstance(annotation, ast.expr) and not frame.world.dialect.defers_annotations:
            yield from frame.at(node.lineno)
            yield from frame.at(annotation.lineno)
    yield from frame.at(node.lineno)
    return function


def hand_back(frame: Frame, node: ast.Yield, listens: bool = True) -> Walk[Object]:
    value = (yield from evaluate(frame, node.value)) if node.value else None
    yield from frame.at(node.lineno)
    return (yield Yielded(value, listens))


def _delegate(frame: Frame, node: ast.YieldFrom) -> Walk[Object]:
    cursor = yield from iterate(frame, (yield from evaluate(frame, node.value)))
    yield from frame.at(node.lineno)
    while (item := (yield from cursor.advance(frame))) is not END:
        if (yield Yielded(item)) is not None:
            raise Abstention("The predictor does not follow values sent through `yield from`.")
    cursor = cursor.found() if isinstance(cursor, Recorded) else cursor
    return cursor.finished.value if isinstance(cursor, Generator) and cursor.finished else None


def _comprehension(frame: Frame, node: Any) -> Walk[Object]:
    return comprehensions.evaluate(frame, node)


_EVALUATORS: dict[type, Callable[[Frame, Any], Walk[Object]]] = {
    ast.Constant: _constant,
    ast.Name: _name,
    ast.List: _display,
    ast.Tuple: _display,
    ast.Set: _display,
    ast.Dict: _dict,
    ast.UnaryOp: _unary,
    ast.BinOp: _binary,
    ast.BoolOp: _boolean,
    ast.Compare: _comparison,
    ast.IfExp: _conditional,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Call: _call,
    ast.JoinedStr: _f_string,
    ast.NamedExpr: _named,
    ast.Lambda: make_function,
    ast.Yield: hand_back,
    ast.YieldFrom: _delegate,
    ast.ListComp: _comprehension,
    ast.SetComp: _comprehension,
    ast.DictComp: _comprehension,
    ast.GeneratorExp: _comprehension,
}
