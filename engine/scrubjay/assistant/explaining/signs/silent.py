"""Mistakes that raise nothing: the line runs, and does not do what it seems to say."""

import ast
import re

from scrubjay.assistant.explaining.account import code, counted
from scrubjay.assistant.explaining.moment import Moment
from scrubjay.assistant.explaining.signs.mistake import Mistake, blame, raised
from scrubjay.assistant.explaining.signs.slips import missing_return
from scrubjay.navigation.flow.loops import loop_at
from scrubjay.source.names import called_name, is_place

_NEW_TEXT = (
    "upper",
    "lower",
    "strip",
    "replace",
    "title",
    "capitalize",
    "rstrip",
    "lstrip",
    "split",
)


def _is_true_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and bool(node.value) and node.value is not True


def or_with_a_value(moment: Moment) -> Mistake | None:
    if not isinstance(moment.statement, ast.If | ast.While):
        return None
    title = "A value where a comparison was meant"
    for node in moment.nodes:
        match node:
            case ast.BoolOp(
                op, [ast.Compare(left, [ast.Eq() | ast.NotEq() as kind], [one]), *rest]
            ):
                if not isinstance(one, ast.Constant) or not all(map(_is_true_literal, rest)):
                    continue
                evidence = f"{code(ast.unparse(rest[0]))} by itself counts as true, so "
                if isinstance(op, ast.Or):
                    evidence += f"{code(ast.unparse(node))} at {moment.where} is always true."
                else:
                    evidence += f"at {moment.where} it is never compared with anything."
                values = [one, *rest]
            case ast.Compare(
                left, [ast.Eq() | ast.NotEq() as kind], [ast.BoolOp(values=values) as both]
            ):
                if not all(map(_is_true_literal, values)):
                    continue
                evidence = (
                    f"{code(ast.unparse(both))} is just {moment.shown(both)}, so that is all "
                    f"that {moment.where} compares with."
                )
            case _:
                continue
        if moment.part(left):
            evidence += f" Here {code(ast.unparse(left))} is {moment.shown(left)}."
            word = "in" if isinstance(kind, ast.Eq) else "not in"
            meant = f"{ast.unparse(left)} {word} {ast.unparse(ast.Tuple(values))}"
            return blame(moment, title, evidence, f"Write {code(meant)}.")
    return None


def missing_brackets(moment: Moment) -> Mistake | None:
    statement = moment.statement
    used: list[ast.AST] = []
    for node in (statement, *moment.nodes):
        match node:
            case ast.Expr(value=value) | ast.If(test=value) | ast.While(test=value):
                used += [value] if node is statement and not _is_tried(moment) else []
            case ast.Compare(left=left, comparators=[right]):
                literal = isinstance(right, ast.Constant) and right.value is not None
                used += [left] if literal else []
            case ast.BinOp(left=left, right=right) if raised(moment):
                used += [left, right]
            case ast.Call(func=ast.Name(id="print"), args=arguments):
                used += arguments
            case ast.FormattedValue(value=value, conversion=-1):
                used.append(value)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Attribute(attr=method) as value):
                never_called = not any(
                    called_name(n) == name for n in ast.walk(moment.outline.tree)
                )
                used += [value] if method in _NEW_TEXT and never_called else []
    for node in used:
        part = moment.part(node) if isinstance(node, ast.Attribute | ast.Name) else None
        alone = isinstance(statement, ast.Expr) and node is statement.value
        # A variable that holds a method or a function is a callback, which may well be tested.
        direct = part is not None and part.type_name == "method" and _is_own_method(moment, node)
        if part and (direct or (alone and part.type_name == "function")):
            name = ast.unparse(node)
            evidence = f"{code(name)} at {moment.where} is the {part.type_name} itself, "
            evidence += "and nothing calls it."
            return blame(
                moment, "A call without its brackets", evidence, f"Write {code(f'{name}()')}."
            )
    return None


def missing_f(moment: Moment) -> Mistake | None:
    frame = moment.state.frame
    printed = (a for n in moment.nodes if called_name(n) == "print" for a in getattr(n, "args", ()))
    for text in (a.value for a in printed if isinstance(a, ast.Constant) and type(a.value) is str):
        names = re.findall(r"(?<![{$])\{(\w+)(?::[^{}\s]+)?\}", text)
        if names and all(name in frame.variables or name in frame.globals for name in names):
            evidence = f"{moment.where} prints {code(f'{{{names[0]}}}')} as it stands, "
            evidence += f"and not the value of {code(names[0])}."
            remedy = f"Put `f` before the opening quote: {code(f'f{text!r}')}."
            return blame(moment, "Braces without an `f`", evidence, remedy)
    return None


def _is_own_method(moment: Moment, node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and moment.heap_object(node) is None


def _is_tried(moment: Moment) -> bool:
    """Inside `try` or `with`, a bare expression may be there to see whether it raises."""
    line = moment.step.line
    blocks = (n for n in ast.walk(moment.outline.tree) if isinstance(n, ast.Try | ast.With))
    return any(n.lineno < line <= n.body[0].lineno and len(n.body) == 1 for n in blocks)


def result_thrown_away(moment: Moment) -> Mistake | None:
    if not isinstance(moment.statement, ast.Expr) or raised(moment) or _is_tried(moment):
        return None
    if isinstance(moment.statement.value, ast.BinOp | ast.Call) and missing_return(moment):
        return None
    node, title = moment.statement.value, "A result that is thrown away"
    match node:
        case ast.Compare(left=name, ops=[ast.Eq()], comparators=[right]) if is_place(name):
            title, verb, meant = "`==` where `=` was meant", "only compares", ast.unparse(right)
        case ast.BinOp(left=name, op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div()):
            verb, meant = f"works out {moment.shown(node)} and keeps it nowhere", ast.unparse(node)
        case ast.Call(func=ast.Attribute(value=name, attr=method)) if method in _NEW_TEXT:
            verb, meant = f"makes {moment.shown(node)} and keeps it nowhere", ast.unparse(node)
        case _:
            return None
    part = moment.part(name)
    plain = ("str",) if isinstance(node, ast.Call) else ("int", "float", "str", "bool", "list")
    if part is None or part.type_name not in plain or not is_place(name):
        return None
    text = ast.unparse(name)
    evidence = (
        f"{code(ast.unparse(node))} at {moment.where} {verb}, "
        f"so {code(text)} stays {moment.shown(name)}."
    )
    return blame(moment, title, evidence, f"To change it, write {code(f'{text} = {meant}')}.")


def return_inside_the_loop(moment: Moment) -> Mistake | None:
    loops = moment.outline.loops_around(moment.step.line)
    if not isinstance(moment.statement, ast.Return) or not loops or raised(moment):
        return None
    node = loops[-1]
    takes_the_first = len(node.body) == 1 and isinstance(node.body[0], ast.Return)
    goes_on = any(isinstance(part, ast.Continue | ast.Try) for part in ast.walk(node))
    if takes_the_first or goes_on or not _always_returns(node.body):
        return None
    loop = loop_at(moment.recording, moment.index, monitor=moment.monitor)
    size = moment.at(loop.begin).length(node.iter) if loop and isinstance(node, ast.For) else None
    if size == 1:
        return None
    evidence = f"{code(moment.source)} at {moment.where} ends the function in the loop's first pass"
    evidence += f", with {counted(size - 1, 'item')} still to go." if size else "."
    remedy = "If it should wait until the loop has finished, move it out of the loop."
    return blame(moment, "A return inside the loop", evidence, remedy)


def _always_returns(block: list[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_returns(last.body) and _always_returns(last.orelse)
    return isinstance(last, ast.Return)
