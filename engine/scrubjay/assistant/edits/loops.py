"""Loops that go the wrong way, nest in the wrong order, or leave their last piece of work."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.parsed import SUM, Parsed, blocks_of, is_docstring
from scrubjay.assistant.edits.scope import LIST, EditScope, Function
from scrubjay.source.names import called_name, names_in
from scrubjay.source.statements import lines_of

_DEEPEST_NEST = 3
_LEAVING = ast.Return | ast.Break | ast.Continue | ast.For | ast.While


def loop_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.For):
        yield from _other_direction(scope.parsed, node)
        yield from _other_nesting(scope.parsed, node)
    if isinstance(node, ast.For | ast.While) and scope.parsed.stands_alone(node):
        yield from _last_group(scope.parsed, node)
        yield from _one_pass_only(scope, node)
    if isinstance(node, ast.While):
        yield from _step_left_outside(scope.parsed, node)
        yield from _leftovers(scope, node)
        yield from _looking_ahead(scope.parsed, node)


def _other_direction(parsed: Parsed, loop: ast.For) -> Iterator[Edit]:
    items, why = loop.iter, "a loop went in the wrong direction"
    match items:
        case ast.Call(ast.Name("range"), [stop]):
            text = f"range({_shifted(parsed, stop, -1)}, -1, -1)"
        case ast.Call(ast.Name("range"), [start, stop]):
            text = f"range({_shifted(parsed, stop, -1)}, {_shifted(parsed, start, -1)}, -1)"
        case ast.Call(ast.Name("range"), [start, stop, ast.UnaryOp(ast.USub(), ast.Constant(1))]):
            low, high = _shifted(parsed, stop, 1), _shifted(parsed, start, 1)
            text = f"range({high})" if low == "0" else f"range({low}, {high})"
        case ast.Name() | ast.Attribute() | ast.Subscript():
            text = f"reversed({parsed.source(items)})"
        case _:
            return
    yield parsed.replace(items, text, 3 if called_name(items) else 4, why)


def _shifted(parsed: Parsed, node: ast.expr, by: int) -> str:
    """As a person would write it: one less than `n + 1` is `n`."""
    match node:
        case ast.Constant(int(value)):
            return str(value + by)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return str(by - value)
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int(value))):
            node, by = left, by + (value if isinstance(sign, ast.Add) else -value)
    term = parsed.operand(node, SUM)
    return f"{term} {'+' if by > 0 else '-'} {abs(by)}" if by else term


def _other_nesting(parsed: Parsed, outer: ast.For) -> Iterator[Edit]:
    nest = [outer]
    while len(nest) < _DEEPEST_NEST and isinstance(inner := nest[-1].body[0], ast.For):
        if len(nest[-1].body) > 1:
            break
        nest.append(inner)
    spans = [(parsed.start(loop), parsed.end(loop.iter)) for loop in nest]
    heads = [parsed.text[start:end] for start, end in spans]
    gaps = [parsed.text[end:start] for (_, end), (start, _) in itertools.pairwise(spans)]
    for order in itertools.permutations(range(len(nest))):
        pairs = itertools.combinations(order, 2)
        if not any(names_in(nest[a].iter) & names_in(nest[b].target) for a, b in pairs):
            text = "".join(heads[i] + gap for i, gap in zip(order, [*gaps, ""], strict=True))
            why = "loops were nested in the wrong order"
            yield Edit(3, outer.lineno, spans[0][0], spans[-1][1], text, why)


def _one_pass_only(scope: EditScope, loop: ast.For | ast.While) -> Iterator[Edit]:
    """A pass over a list that moves, or picks out, one item has to be made once for each."""
    parsed, function = scope.parsed, scope.owner
    if not isinstance(function, Function) or loop not in function.body:
        return
    body, indent = function.body, parsed.indent(loop)
    at = body.index(loop)
    after = list(itertools.takewhile(lambda s: not isinstance(s, ast.Return), body[at:]))
    for name in scope.holding(loop, LIST):
        if name not in names_in(loop.iter if isinstance(loop, ast.For) else loop.test):
            continue
        runs: list[tuple[str, ast.stmt, ast.stmt]] = []
        runs += [(f"for _ in range(len({name}))", loop, loop)] * _changes(loop, name)
        if any(_changes(statement, name) for statement in after[1:]):
            firsts = (s for s in body[max(0, at - 2) : at + 1] if not is_docstring(s))
            runs += [(f"while {name}", first, after[-1]) for first in firsts]
        for head, first, last in runs:
            if parsed.stands_alone(first) and parsed.stands_alone(last):
                step = indent.removeprefix(parsed.indent(function))
                text = f"{indent}{head}:\n{parsed.moved(first, indent + step, last)}"
                why = "one pass was made where many are needed"
                yield Edit(3.5, loop.lineno, *parsed.whole_lines(first, last), text, why)


def _changes(statement: ast.stmt, name: str) -> bool:
    """Whether it moves or takes out items of that list."""
    for node in ast.walk(statement):
        match node:
            case (
                ast.Subscript(ast.Name(whole), _, ast.Store() | ast.Del())
                | ast.Name(whole, ast.Store())
                | ast.Attribute(ast.Name(whole), "pop" | "remove" | "insert")
            ) if whole == name:
                return True
    return False


def _last_group(parsed: Parsed, loop: ast.For | ast.While) -> Iterator[Edit]:
    """What a loop does whenever a group ends, it has to do once more for the last group."""
    own = names_in(loop.target) if isinstance(loop, ast.For) else set()
    for part in ast.walk(loop):
        if not isinstance(part, ast.If | ast.Expr | ast.Assign | ast.AugAssign):
            continue
        if not isinstance(parsed.parents[part], ast.If) or not parsed.stands_alone(part):
            continue
        leaves = any(isinstance(inner, _LEAVING) for inner in ast.walk(part))
        if leaves or names_in(part) & own or parsed.source(part).startswith("elif"):
            continue
        text, why = parsed.moved(part, parsed.indent(loop)), "the last group was left out"
        if len(names_in(part)) > 1:
            yield parsed.insert(lines_of(loop).stop, text, 3.5, why, loop.lineno)


def _step_left_outside(parsed: Parsed, loop: ast.While) -> Iterator[Edit]:
    """The lines after a loop that never ends never run, so they are no suspects themselves."""
    block = next(b for b in blocks_of(parsed.parents[loop]) if loop in b)
    following = block[block.index(loop) + 1 :][:3]
    for last in following if not loop.orelse and parsed.stands_alone(loop.body[0]) else ():
        if not all(map(parsed.stands_alone, following)) or isinstance(last, _LEAVING):
            break
        if (
            names_in(last) & names_in(loop.test)
            and called_name(getattr(last, "value", last)) != "print"
        ):
            text = parsed.moved(following[0], parsed.indent(loop.body[0]), last)
            span, why = parsed.whole_lines(following[0], last), "the loop's step was not indented"
            yield Edit(1.5, loop.lineno, *span, text, why, "never ends")
            break


def _leftovers(scope: EditScope, loop: ast.While) -> Iterator[Edit]:
    """A loop over two things stops at the end of either, and leaves the rest of the other."""
    parsed, texts = scope.parsed, []
    parts = [part for statement in loop.body for part in ast.walk(statement)]
    match loop.test:
        case ast.BoolOp(ast.And(), [ast.Name(a), ast.Name(b)]):
            links = (p for p in parts if isinstance(p, ast.Attribute))
            texts = [f"{parsed.source(p)} = {a} or {b}" for p in links if type(p.ctx) is ast.Store]
            rests = [f"{a} or {b}"]
        case ast.BoolOp(ast.And(), tests):
            rests = [rest for test in tests if (rest := _rest(parsed, test))]
            rests += [" + ".join(rests)] if len(rests) > 1 else []
        case _:
            return
    for part in parts:
        match part:
            case ast.Call(ast.Attribute(whole, "append")):
                texts += [f"{parsed.source(whole)}.extend({rest})" for rest in rests]
    for text in dict.fromkeys(texts):
        line, why = f"{parsed.indent(loop)}{text}\n", "what a loop left over was dropped"
        yield parsed.insert(lines_of(loop).stop, line, 3.5, why, loop.lineno)


def _rest(parsed: Parsed, test: ast.expr) -> str:
    match test:
        case ast.Compare(index, [ast.Lt()], [ast.Call(ast.Name("len"), [whole])]):
            return f"{parsed.operand(whole)}[{parsed.source(index)}:]"
    return ""


def _looking_ahead(parsed: Parsed, loop: ast.While) -> Iterator[Edit]:
    """A body that follows two links needs the first of them to be there."""
    for part in ast.walk(loop):
        match part:
            case ast.Attribute(ast.Attribute(ast.Name(name)) as link) if name != "self":
                if name in names_in(loop.test) and not isinstance(loop.test, ast.BoolOp):
                    at, text = parsed.end(loop.test), f" and {parsed.source(link)}"
                    why = "a link was followed without looking whether it is there"
                    yield Edit(2, link.lineno, at, at, text, why, "AttributeError")
