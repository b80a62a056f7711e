"""Statements of the wrong kind, in the wrong place, or not wanted."""

import ast
import itertools
import re
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.parsed import Parsed, blocks_of, is_docstring
from scrubjay.assistant.edits.scope import EditScope, Function, parameters
from scrubjay.source.names import called_name, names_in
from scrubjay.source.statements import lines_of

_LOOPS = ast.For | ast.While
_KEPT = ast.Raise | ast.Assert | ast.Import | ast.ImportFrom | Function | ast.ClassDef


def statement_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.stmt) or is_docstring(node):
        return
    yield from _other_kind(scope, node)
    yield from _swapped_names(scope, node)
    if isinstance(node, Function):
        yield from _mutable_defaults(scope.parsed, node)
        if isinstance(scope.owner, ast.ClassDef) and "self" not in parameters(node):
            yield _with_self(scope.parsed, node)
    if isinstance(node, ast.Assign):
        yield from _renamed(scope, node)
    if isinstance(node, _KEPT) or not scope.parsed.stands_alone(node):
        return
    block = next(b for b in blocks_of(scope.parsed.parents[node]) if node in b)
    yield from _removed(scope.parsed, node, block)
    yield from _moved(scope.parsed, node, block)


def _other_kind(scope: EditScope, node: ast.stmt) -> Iterator[Edit]:
    parsed = scope.parsed
    start, end = parsed.start(node), parsed.end(node)

    def starting(old: str, new: str, cost: float, why: str, cures: str = "") -> Edit:
        return Edit(cost, node.lineno, start, start + len(old), new, why, cures)

    whole = parsed.text[start:end]
    in_loop = any(isinstance(ancestor, _LOOPS) for ancestor in parsed.ancestors(node))
    match node:
        case ast.Break():
            yield starting(whole, "continue", 2, "`break` should have been `continue`")
        case ast.Continue():
            edit = starting(whole, "break", 2, "`continue` should have been `break`")
            yield edit._replace(removes=True)
        case ast.Return() if in_loop:
            yield starting("return", "yield", 4, "`return` should have been `yield`", "TypeError")
            for word in ("continue", "break"):
                yield starting(whole, word, 5, "a function returned too early")
        case ast.If() if whole.startswith("elif"):
            yield starting("elif", "if", 3, "two tests were not alternatives")
        case ast.If():
            yield starting("if", "elif", 3, "two tests should have been alternatives")
            yield starting("if", "while", 3.5, "something happened once and should repeat")
        case ast.While():
            edit = starting("while", "if", 4.5, "something repeated and should happen once")
            yield edit._replace(removes=True)
        case ast.Expr(value=value):
            yield from _unused_result(scope, node, value)
        case ast.Assign(value=ast.Call(func=ast.Attribute(attr=method)) as call):
            if method in ("append", "extend", "insert", "remove", "add", "update", "shuffle"):
                why = f"`{method}()` works in place and returns `None`"
                yield starting(whole, parsed.source(call), 0.5, why)
        case ast.Assign(value=ast.BinOp(left=ast.List(elts=[row]), op=ast.Mult()) as rows):
            if not isinstance(row, ast.Constant):
                text = f"[{parsed.source(row)} for _ in range({parsed.source(rows.right)})]"
                yield parsed.replace(rows, text, 0.5, "every row was the same object")


def _unused_result(scope: EditScope, node: ast.stmt, value: ast.expr) -> Iterator[Edit]:
    parsed = scope.parsed
    start = parsed.start(node)
    if isinstance(scope.owner, Function):
        if called_name(value) == "print" and isinstance(value, ast.Call) and value.args:
            text, why = f"return {parsed.source(value.args[-1])}", "a result was only printed"
            yield Edit(3, node.lineno, start, parsed.end(node), text, why, "TypeError")
        else:
            yield Edit(2, node.lineno, start, start, "return ", "`return` was missing", "TypeError")
    if called_name(value) != "print":
        for name in scope.reach(node):
            cost = 2.5 if name in names_in(value) else 5
            yield Edit(cost, node.lineno, start, start, f"{name} = ", "a result was thrown away")
        for place in getattr(value, "args", ())[:3]:
            if isinstance(place, ast.Attribute | ast.Subscript):
                text = f"{parsed.source(place)} = "
                yield Edit(2, node.lineno, start, start, text, "a result was thrown away")
    yield from _not_run(scope, node, value)


def _not_run(scope: EditScope, node: ast.stmt, value: ast.expr) -> Iterator[Edit]:
    """Calling a generator does nothing until its items are asked for."""
    start = scope.parsed.start(node)
    if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in scope.nodes):
        why = "a generator's items were not passed on"
        if isinstance(value, ast.Call):
            yield Edit(2, node.lineno, start, start, "yield from ", why)
        elif isinstance(value, ast.Yield) and value.value:
            yield Edit(2.5, node.lineno, start, start + len("yield"), "yield from", why)


def _swapped_names(scope: EditScope, node: ast.stmt) -> Iterator[Edit]:
    """One variable for another, or the two for each other, all through a line."""
    parsed = scope.parsed
    line, start = parsed.lines[node.lineno - 1], parsed.line_start(node.lineno)
    uses = [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and n.lineno == node.lineno]
    if isinstance(node, _KEPT) or '"' in line or "'" in line or "#" in line:
        return
    for old in sorted({name for name in uses if uses.count(name) > 1 and name in scope.variables}):
        for new in scope.holding(node, *scope.kinds_of_name(old)):
            for names in ({old: new}, {old: new, new: old}):
                text = "".join(names.get(part, part) for part in re.split(r"([.]?\w+)", line))
                why = "the wrong variable was used"
                yield Edit(4.5, node.lineno, start, start + len(line), text, why)


def _renamed(scope: EditScope, node: ast.Assign) -> Iterator[Edit]:
    """A variable that hides a function which is still called."""
    parsed, name = scope.parsed, getattr(node.targets[0], "id", "")
    uses = [part for part in scope.nodes if isinstance(part, ast.Name) and part.id == name]
    values = [use for use in uses if use is not getattr(parsed.parents[use], "func", None)]
    if len(values) < len(uses):
        ends = sorted(map(parsed.end, values))
        text = "".join(
            f"_value{parsed.text[a:b]}" for a, b in itertools.pairwise([*ends, ends[-1]])
        )
        why = f"a variable hid the function `{name}`"
        yield Edit(1, node.lineno, ends[0], ends[-1], text, why, "TypeError")


def _with_self(parsed: Parsed, method: Function) -> Edit:
    at = parsed.text.index("(", parsed.start(method)) + 1
    text = "self" if parsed.text[at] == ")" else "self, "
    return Edit(0.5, method.lineno, at, at, text, "a method lacked its `self`", "TypeError")


def _mutable_defaults(parsed: Parsed, function: Function) -> Iterator[Edit]:
    given = function.args
    pairs = [
        *zip(given.args[::-1], given.defaults[::-1], strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    first = next((s for s in function.body if not is_docstring(s)), None)
    for argument, default in pairs:
        if first and isinstance(default, ast.List | ast.Dict | ast.Set | ast.Call):
            indent, at = parsed.indent(first), parsed.line_start(lines_of(first).start)
            step = indent.removeprefix(parsed.indent(function))
            fresh = f"{indent}{step}{argument.arg} = {parsed.source(default)}\n"
            between = parsed.text[parsed.end(default) : at]
            text = f"None{between}{indent}if {argument.arg} is None:\n{fresh}"
            why = "a default value is made once and shared by every call"
            yield Edit(0.5, first.lineno, parsed.start(default), at, text, why)


def _removed(parsed: Parsed, node: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    indent, why = parsed.indent(node), "a statement was not wanted"
    if len(block) > 1 and not any(isinstance(part, _KEPT) for part in ast.walk(node)):
        cost = 5.5 if isinstance(node, _LOOPS) else 4
        yield Edit(cost, node.lineno, *parsed.whole_lines(node), "", why, removes=True)
    pair = block[block.index(node) :][:2]
    if len(block) > len(pair) == 2 and all(isinstance(one, ast.Assign) for one in pair):
        span = parsed.whole_lines(*pair)
        yield Edit(4.2, node.lineno, *span, "", "two statements were not wanted", removes=True)
    if isinstance(node, ast.If) and parsed.source(node).startswith("if"):
        for kept in (node.body, node.orelse):
            if kept and parsed.stands_alone(kept[0]):
                text = re.sub(r"^(\s*)elif\b", r"\1if", parsed.moved(kept[0], indent, kept[-1]))
                span = parsed.whole_lines(node)
                yield Edit(
                    4.5, node.lineno, *span, text, "a condition was not wanted", removes=True
                )
        if node.orelse and parsed.indent(node.orelse[0]) != indent:
            span = parsed.line_start(lines_of(node.body[-1]).stop), parsed.whole_lines(node)[1]
            yield Edit(4.5, node.orelse[0].lineno, *span, "", why, removes=True)
            yield from _else_after_loop(parsed, node, block, span)


def _else_after_loop(
    parsed: Parsed, node: ast.If, block: list[ast.stmt], span: tuple[int, int]
) -> Iterator[Edit]:
    loop = parsed.parents[node]
    if isinstance(loop, _LOOPS) and node is block[-1]:
        text = parsed.moved(node.orelse[0], parsed.indent(loop), node.orelse[-1])
        yield Edit(2, node.orelse[0].lineno, *span, text, "a loop gave up at its first item")


def _moved(parsed: Parsed, node: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    start, end = parsed.whole_lines(node)
    parent, index = parsed.parents[node], block.index(node)
    why = "a statement was indented wrongly"
    if isinstance(parent, _LOOPS | ast.If | ast.With) and len(block) > 1:
        outside = parsed.moved(node, parsed.indent(parent))
        if node is block[-1]:
            stop = parsed.whole_lines(parent)[1]
            text = parsed.text[end:stop] + outside
            yield Edit(2, node.lineno, start, stop, text, why, "never ends")
        else:
            top = parsed.whole_lines(parent)[0]
            text = outside + parsed.text[top:start]
            yield Edit(3, node.lineno, top, end, text, "something was set up again on every pass")
    rest = block[index:]
    if index and len(rest) > 1 and isinstance(parent, _LOOPS | ast.If):
        last, stop = parsed.whole_lines(rest[-1])[1], parsed.whole_lines(parent)[1]
        text = parsed.text[last:stop] + parsed.moved(node, parsed.indent(parent), rest[-1])
        yield Edit(3, node.lineno, start, stop, text, "statements were indented wrongly")
    before = block[index - 1] if index else None
    while isinstance(before, _LOOPS | ast.If | ast.With):
        before = (getattr(before, "orelse", None) or before.body)[-1]
        text = parsed.moved(node, parsed.indent(before))
        early = isinstance(node, ast.Return)
        yield Edit(3, node.lineno, start, end, text, why, cures="never ends", removes=early)
        for final in itertools.takewhile(lambda s: not isinstance(s, ast.Return), rest[1:4]):
            text, span = (
                parsed.moved(node, parsed.indent(before), final),
                parsed.whole_lines(node, final),
            )
            yield Edit(
                3.3, node.lineno, *span, text, "statements were indented wrongly", "never ends"
            )
    for distance, after in enumerate(block[index + 1 : index + 5]):
        if isinstance(after, _KEPT) or not parsed.stands_alone(after):
            break
        yield from _moved_down(parsed, node, after, distance)


def _moved_down(parsed: Parsed, node: ast.stmt, after: ast.stmt, distance: int) -> Iterator[Edit]:
    start, end = parsed.whole_lines(node)
    top, stop = parsed.whole_lines(after)
    indent, why = parsed.indent(node), "statements were in the wrong order"
    own, other = parsed.moved(node, indent), parsed.moved(after, indent)
    between = parsed.text[end:top]
    if not isinstance(after, ast.Return | ast.Break | ast.Continue):
        early = isinstance(node, ast.Return)
        yield Edit(
            3.5 + distance, node.lineno, start, stop, between + other + own, why, removes=early
        )
        if distance:
            yield Edit(3.5 + distance, after.lineno, start, stop, other + own + between, why)
    if isinstance(after, _LOOPS) and isinstance(node, ast.Assign):
        inside = parsed.line_start(after.body[0].lineno)
        text = parsed.text[end:inside] + parsed.moved(node, parsed.indent(after.body[0]))
        yield Edit(3.5, node.lineno, start, inside, text, "a value was not reset on each pass")
    if isinstance(node, ast.Assign) and isinstance(after, ast.Assign) and not distance:
        parts = itertools.chain(node.targets, after.targets, (node.value, after.value))
        a, b, x, y, *more = (parsed.operand(part, 1) for part in parts)
        if not more and a in y:
            why = "a value was overwritten before it was read"
            text = f"{a}, {b} = {x}, {y}"
            yield Edit(2.5, node.lineno, parsed.start(node), parsed.end(after), text, why)
