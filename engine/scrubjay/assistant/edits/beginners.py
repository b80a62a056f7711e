"""Slips that only someone new to Python makes."""

import ast
import re
from collections.abc import Iterator

from scrubjay.assistant.edits.edit import Edit, joined
from scrubjay.assistant.edits.parsed import NOT, binding, blocks_of, is_docstring
from scrubjay.assistant.edits.scope import LIST, NUMBER, SEQUENCES, EditScope, Function, parameters
from scrubjay.source.names import called_name, names_in
from scrubjay.source.statements import lines_of

_IN_PLACE = ("append", "extend", "insert", "remove", "sort", "reverse")
_IS_EMPTY = re.compile(r"not (\w+)|len\((\w+)\) (?:== 0|< 1)|(\w+) == (?:\[\]|\(\)|'')")
_ON_LISTS = ("max", "min", "sum", "len", "sorted")
_METHODS = {name for kind in (list, str, dict, set) for name in dir(kind) if name[0] != "_"}


def beginner_edits(scope: EditScope, node: ast.AST) -> Iterator[Edit]:
    parsed = scope.parsed
    match node:
        case ast.Subscript(ast.Attribute(attr=method) as called, index) if method in _METHODS:
            text, why = f"{parsed.source(called)}({parsed.source(index)})", "a call needs `( )`"
            yield parsed.replace(node, text, 0.5, why, cures="TypeError")
        case ast.Call(ast.Name(name), [ast.Name(function)], []) if (
            name in scope.bound and function in _ON_LISTS and function not in scope.bound
        ):
            why = "a function and its argument were the wrong way round"
            yield parsed.replace(node, f"{function}({name})", 0.5, why, cures="TypeError")
        case ast.Subscript(ast.Name("list" | "tuple" | "str" as name) as whole) if (
            name not in scope.bound
        ):
            for other in scope.holding(node, *SEQUENCES):
                cost = 0.5 if scope.bound.get(other) == 0 else 1.5
                yield parsed.replace(whole, other, cost, f"`{name}` is a type, not a variable")
        case ast.Call(ast.Name(name), [index], []) if name in scope.bound:
            text, why = f"{name}[{parsed.source(index)}]", "an index needs `[ ]`"
            yield parsed.replace(node, text, 1, why, cures="TypeError")
        case ast.Expr(
            ast.BinOp(ast.Name() | ast.Subscript() as target, ast.Sub() | ast.Add() as op)
        ):
            why = "a value was worked out and not stored"
            sign = "+" if isinstance(op, ast.Add) else "-"
            for symbol in (f"{sign}=", "="):  # `=` shares a key with `+`, and is next to `-`.
                yield from parsed.operator_after(target, symbol, 0.8, why)
        case ast.Expr(ast.Attribute() as method):
            yield parsed.replace(
                method, f"{parsed.source(method)}()", 0.5, "a method was not called"
            )
        case ast.Call(ast.Name(), [ast.BinOp() as inside], []):
            yield from _bracket_too_late(scope, node, inside)
        case ast.BinOp(whole, ast.Add(), item) | ast.AugAssign(whole, ast.Add(), item):
            yield from _item_added_to_list(scope, whole, item)
            yield from (
                _item_added_to_list(scope, item, whole) if isinstance(node, ast.BinOp) else ()
            )
        case ast.Constant("True" | "False" | "None" as word):
            yield parsed.replace(node, word, 0.5, f"`{word}` was in quotes, which makes it text")
        case ast.Call(ast.Attribute(whole, method)) if method in _IN_PLACE:
            yield from _in_place_call(scope, node, whole, method)
        case ast.Assign([ast.Name() | ast.Subscript() as target], ast.Name() | ast.Subscript()):
            # Setting a loop's own variable, as the last thing in a block, does nothing.
            is_last = any(node is block[-1] for block in blocks_of(parsed.parents[node]))
            cost = 0.5 if is_last and parsed.source(target) in scope.loop_variables(node) else 2.5
            yield parsed.swap(target, node.value, cost, "an assignment was the wrong way round")
        case ast.Compare(left, [operator], [right]):
            yield from _comparison(scope, node, left, operator, right)
            yield from _part_kept_for_whole(scope, left, right)
            yield from _part_kept_for_whole(scope, right, left)
        case ast.Name(name, ast.Load()) if name not in scope.defined:
            yield from _undefined_throughout(scope, node)
        case ast.Name(name, ast.Load()) if name in scope.bound:
            yield from _part_of_item(scope, node)
        case ast.For(ast.Name()):
            yield from _used_after_loop(scope, node)
        case ast.FunctionDef():
            yield from _other_parameters(scope, node)
    if isinstance(node, ast.stmt) and isinstance(scope.owner, Function):
        yield from _never_started(scope, node, scope.owner)
        yield from _result_after(scope, node, scope.owner)


def _in_place_call(
    scope: EditScope, call: ast.Call, whole: ast.expr, method: str
) -> Iterator[Edit]:
    """`f(items.remove(x))` passes `None`. The call needs a line of its own."""
    parsed = scope.parsed
    statement = next(a for a in parsed.ancestors(call) if isinstance(a, ast.stmt))
    if isinstance(statement, ast.Return | ast.Assign) and parsed.stands_alone(statement):
        start, why = parsed.start(statement), f"`{method}()` works in place and returns `None`"
        before = parsed.text[start : parsed.start(call)]
        text = f"{parsed.source(call)}\n{parsed.indent(statement)}{before}{parsed.source(whole)}"
        cost = 3 if method in ("sort", "reverse") else 1.5  # Those have plainer cures.
        yield Edit(cost, call.lineno, start, parsed.end(call), text, why, "TypeError")


def _comparison(
    scope: EditScope, node: ast.Compare, left: ast.expr, operator: ast.cmpop, right: ast.expr
) -> Iterator[Edit]:
    parsed = scope.parsed
    if isinstance(right, ast.List | ast.Tuple) and not right.elts:
        negation = "not " if isinstance(operator, ast.Eq | ast.Is) else ""
        why = "an empty list and an empty tuple are not equal"
        yield parsed.replace(node, negation + parsed.operand(left, NOT), 1.5, why, NOT)
    if all(scope.may_be(side, LIST) and names_in(side) for side in (left, right)):
        for index in ("0", "1"):
            between = parsed.text[parsed.end(left) : parsed.end(right)]
            text, why = f"[{index}]{between}[{index}]", "whole items were compared, not a part"
            yield Edit(3.5, node.lineno, parsed.end(left), parsed.end(right), text, why)


def _bracket_too_late(scope: EditScope, call: ast.Call, inside: ast.BinOp) -> Iterator[Edit]:
    """`len(items - 1)` for `len(items) - 1`."""
    parsed, name = scope.parsed, called_name(call)
    if name in ("len", "int", "str", "sum", "max", "min", "abs"):
        rest = parsed.text[parsed.end(inside.left) : parsed.end(inside)]
        text, why = f"{name}({parsed.source(inside.left)}){rest}", "a bracket was closed too late"
        cost = 1 if name == "len" else 3.5
        yield parsed.replace(call, text, cost, why, binding(inside), "TypeError")


def _item_added_to_list(scope: EditScope, whole: ast.expr, item: ast.expr) -> Iterator[Edit]:
    """`+` joins two lists, or two tuples, and so one item needs brackets of its own."""
    is_item = isinstance(item, ast.Name | ast.Call) or (
        isinstance(item, ast.Subscript) and not isinstance(item.slice, ast.Slice)
    )
    if is_item and (scope.kinds(whole) == {LIST} or called_name(whole) == scope.name):
        for template in ("[{}]", "({},)"):
            text, why = template.format(scope.parsed.source(item)), "`+` needs a list, not an item"
            edit = scope.parsed.replace(item, text, 3, why, cures="TypeError")
            is_bracketed = (
                scope.parsed.text[edit.start - 1] + scope.parsed.text[edit.end :][:1] == "()"
            )
            yield edit._replace(start=edit.start - is_bracketed, end=edit.end + is_bracketed)


def _part_kept_for_whole(scope: EditScope, part: ast.expr, best: ast.expr) -> Iterator[Edit]:
    """`if row[1] > best: best = row` holds a field in `best` at first, and a whole row later."""
    match part, best:
        case ast.Subscript(_, ast.Constant(key)), ast.Name(name):
            parsed, field = scope.parsed, f"[{scope.parsed.source(part.slice)}]"
        case _:
            return
    changes = []
    for node in scope.nodes:
        match node:
            case ast.Assign([ast.Name(target)], ast.Subscript(whole, ast.Constant(index))):
                if (target, index) == (name, key):
                    changes.append(parsed.replace_by(node.value, whole, 0, ""))
            case ast.Name(used) if used == name and isinstance(parsed.parents[node], ast.Compare):
                changes.append(parsed.replace(node, name + field, 0, ""))
    if len(changes) < 2:
        return
    loops = (node for node in parsed.ancestors(best) if isinstance(node, ast.For))
    later = [use for loop in list(loops)[:1] for use in _uses_after(scope, loop)]
    picked = [parsed.replace(use, name, 0, "") for use in later]
    why = f"`{name}` held a part of an item where the whole was needed"
    for parts in [changes] + [changes + picked] * bool(picked):
        edit = joined(parsed.text, parts)
        yield edit._replace(cost=2.5, line=best.lineno, why=why, cures="TypeError")


def _part_of_item(scope: EditScope, node: ast.Name) -> Iterator[Edit]:
    parent = scope.parsed.parents[node]
    if isinstance(parent, ast.Compare | ast.Assign) and scope.kinds(node) & {LIST}:
        why = "a whole item stood where a part of it belongs"
        yield scope.parsed.replace(node, f"{node.id}[1]", 4, why, cures="TypeError")


def _renamed(scope: EditScope, uses: list[ast.Name], name: str, cost: float, why: str) -> Edit:
    parsed = scope.parsed
    spans = ((use.lineno, parsed.start(use), parsed.end(use)) for use in uses)
    return joined(parsed.text, [Edit(cost, *span, name, why, "NameError") for span in spans])


def _undefined_throughout(scope: EditScope, node: ast.Name) -> Iterator[Edit]:
    """Code that was copied from elsewhere, with its names changed only in places."""
    uses = [n for n in scope.nodes if isinstance(n, ast.Name) and n.id == node.id]
    if node is uses[0] and node.id not in scope.reach(node):
        for name in scope.reach(node):
            cost = 1 if scope.bound.get(name) == 0 else 1.5  # A parameter is the likeliest.
            yield _renamed(scope, uses, name, cost, "a name was never defined")


def _never_started(scope: EditScope, node: ast.stmt, function: Function) -> Iterator[Edit]:
    """A count or a list is added to, and was never given its first value."""
    match node:
        case ast.AugAssign(ast.Name(name), operator) | ast.Assign(
            [ast.Name(name)], ast.BinOp(ast.Name(), operator)
        ) if scope.bound.get(name) == node.lineno and name in _read_by(node):
            values = ["1"] if isinstance(operator, ast.Mult) else ["0", "[]", '""']
            error = "UnboundLocalError"
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "add" as how))):
            values = [] if name in scope.defined else ["set()" if how == "add" else "[]"]
            error = "NameError"
        case _:
            return
    parsed = scope.parsed
    top = next(part for part in (node, *parsed.ancestors(node)) if part in function.body)
    assert isinstance(top, ast.stmt)
    for rank, value in enumerate(values if parsed.stands_alone(top) else ()):
        cost = 3 if name in scope.module.bound else 1 + rank / 2
        line, why = f"{parsed.indent(top)}{name} = {value}\n", f"`{name}` had no starting value"
        yield parsed.insert(lines_of(top).start, line, cost, why, node.lineno)._replace(cures=error)


def _read_by(node: ast.Assign | ast.AugAssign) -> set[str]:
    return names_in(node if isinstance(node, ast.AugAssign) else node.value)


def _uses_after(scope: EditScope, loop: ast.For) -> list[ast.Name]:
    """Where a loop's variable is read after it, unless it is also set there."""
    name, stop = getattr(loop.target, "id", ""), lines_of(loop).stop
    later = [
        n for n in scope.nodes if isinstance(n, ast.Name) and n.id == name and n.lineno >= stop
    ]
    return later if all(isinstance(use.ctx, ast.Load) for use in later) else []


def _used_after_loop(scope: EditScope, loop: ast.For) -> Iterator[Edit]:
    """After a loop its variable holds the last item, not the one that the loop picked out."""
    later, why = _uses_after(scope, loop), "the loop's own variable was used after it"
    stored = (n for n in ast.walk(loop) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    lists = [name for name in scope.holding(loop, LIST) if name in names_in(loop.iter)]
    for other in dict.fromkeys(n.id for n in stored if later and n.id != later[0].id):
        places = [f"{name}.index({other})" for name in lists if called_name(loop.iter) == "range"]
        for text in [other] * (len(later) > 1) + places:
            yield _renamed(scope, later, text, 2.5, why)._replace(cures="")


def _other_parameters(scope: EditScope, function: ast.FunctionDef) -> Iterator[Edit]:
    given = function.args.args
    if len(given) == 2 and given[0].arg != "self" and not function.args.defaults:
        parsed = scope.parsed
        text = f"{parsed.source(given[1])}, {parsed.source(given[0])}"
        span = parsed.start(given[0]), parsed.end(given[1])
        yield Edit(4, function.lineno, *span, text, "two parameters were the wrong way round")


def _results_if_empty(loop: ast.stmt) -> Iterator[ast.expr]:
    """What a loop says it returns if the list that it goes over is empty."""
    names = names_in(loop.iter) if isinstance(loop, ast.For) else set()
    for node in ast.walk(loop):
        match node:
            case ast.If(test, [ast.Return(ast.expr() as result)]):
                empty = _IS_EMPTY.fullmatch(ast.unparse(test))
                if empty and not names.isdisjoint(empty.groups()):
                    yield result


def _result_after(scope: EditScope, node: ast.stmt, function: Function) -> Iterator[Edit]:
    """The last statement of a function, where the answer is missing or comes too soon."""
    parsed = scope.parsed
    real = [s for s in function.body if not isinstance(s, ast.Pass) and not is_docstring(s)]
    if not real or node is not real[-1] or isinstance(node, ast.Return):
        return
    indent, why = parsed.indent(node), "nothing was returned when the function reached its end"
    returned = [n.value for n in scope.nodes if isinstance(n, ast.Return) and n.value]
    options = {parsed.source(value): 3.5 for value in returned}
    if any(scope.may_be(value, NUMBER) for value in returned):
        sized = [n for n in parameters(function) if scope.kinds_of_name(n) & {*SEQUENCES}]
        options |= {f"len({name})": 3 for name in sized}
    if isinstance(node, ast.FunctionDef):
        given = (name if name in scope.bound else "0" for name in parameters(node))
        line = f"{indent}return {node.name}({', '.join(given)})\n"
        yield parsed.insert(lines_of(node).stop, line, 1, "a helper was never called", node.lineno)
    for result in _results_if_empty(node):
        line = f"{indent}return {parsed.source(result)}\n"
        why_not = "the empty case was tested inside the loop, which does not run then"
        yield parsed.insert(lines_of(node).stop, line, 1.5, why_not, node.lineno)
    for text, cost in options.items():
        if "\n" not in text:
            line = f"{indent}return {text}\n"
            yield parsed.insert(lines_of(node).stop, line, cost, why, node.lineno)
    for part in ast.walk(node):
        if isinstance(part, ast.Expr) and called_name(part.value) == "print":
            shown = re.fullmatch(r"print\((\w+)\)", parsed.source(part))
            last = lines_of(part).stop == lines_of(node).stop
            if shown and last and part is not node and parsed.stands_alone(part):
                span, text = parsed.whole_lines(part), f"{indent}return {shown[1]}\n"
                yield Edit(2, part.lineno, *span, text, "a result was only printed", "TypeError")
