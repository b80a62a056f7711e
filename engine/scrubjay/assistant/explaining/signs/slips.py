"""Mistakes with indices, results, numbers and names."""

import ast
import builtins
import math
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from scrubjay.assistant.edits.scope import Function
from scrubjay.assistant.explaining.account import code, counted
from scrubjay.assistant.explaining.moment import BRIEF, Moment, is_data, is_value
from scrubjay.assistant.explaining.signs.mistake import (
    CONTAINERS,
    Mistake,
    binding_of,
    blame,
    raised,
)
from scrubjay.navigation.variables.origins import origin, trail
from scrubjay.navigation.variables.places import variable_place
from scrubjay.recording.values import Ref
from scrubjay.source.names import called_name, names_in

_CHANGES_LOOKED_AT = 20
_IN_PLACE = ("sort", "reverse", "append", "extend", "insert", "remove", "add", "update", "clear")


def index_past_the_end(moment: Moment) -> Mistake | None:
    """Any loop over a list that is too short first fails one past its end. So the count itself
    must be seen to go exactly one too far, and the list must never have been longer."""
    for node in moment.nodes if raised(moment) == "IndexError" else ():
        if not isinstance(node, ast.Subscript):
            continue
        size, name = moment.length(node.value), ast.unparse(node.value)
        if not size or moment.value(node.slice) != size or _was_longer(moment, node.value, size):
            continue
        loop = _loop_going_too_far(moment, node, size)
        counted_from_one = isinstance(node.slice, ast.Constant) and size > 1
        if loop or counted_from_one or _is_its_length(moment, node.slice, name):
            evidence = f"index {size} is just past the {counted(size, 'item')} of {code(name)}."
            remedy = f"Indices run from 0 to {code(f'len({name}) - 1')}."
            remedy += f" End the loop at line {loop.lineno} one sooner." if loop else ""
            place = moment.step.file, loop.lineno if loop else moment.step.line, moment.index
            return Mistake("Off by one", *place, evidence, remedy)
    return None


def _was_longer(moment: Moment, node: ast.expr, size: int) -> bool:
    item, recording = moment.heap_object(node), moment.recording
    if item is None:
        return False
    changes = recording.changes(item.number, within=range(moment.index + 1))
    earlier = map(recording.state, [*changes[:1], *changes[-_CHANGES_LOOKED_AT:]])
    return any(state.object(Ref(item.number)).length > size for state in earlier)


def _is_its_length(moment: Moment, node: ast.expr, name: str) -> bool:
    made = binding_of(moment, node.id) if isinstance(node, ast.Name) else None
    value = made.statement.value if made and isinstance(made.statement, ast.Assign) else node
    return ast.unparse(value) == f"len({name})"


def _loop_going_too_far(moment: Moment, node: ast.Subscript, size: int) -> ast.stmt | None:
    name, counters = ast.unparse(node.value), names_in(node.slice)
    for loop in moment.outline.loops_around(moment.step.line)[::-1]:
        if isinstance(loop, ast.While):
            limits = [
                n
                for test in ast.walk(loop.test)
                if isinstance(test, ast.Compare)
                for n in test.comparators
            ]
            if names_in(loop.test) & counters and any(
                _is_its_length(moment, n, name) for n in limits
            ):
                return loop
        elif called_name(loop.iter) == "range" and names_in(loop.target) & counters:
            span, now = moment.value(loop.iter), moment.recorded(loop.target)
            lengths = {ast.unparse(n) for n in ast.walk(loop.iter) if called_name(n) == "len"}
            at_its_end = isinstance(span, range) and len(span) and now == max(span[0], span[-1])
            if at_its_end and lengths <= {f"len({name})"}:
                return loop
    return None


def item_never_visited(moment: Moment) -> Mistake | None:
    for loop in moment.outline.loops_around(moment.step.line)[-1:]:
        if not isinstance(loop, ast.For) or called_name(loop.iter) != "range":
            continue
        span, counter = moment.value(loop.iter), ast.unparse(loop.target)
        around = list(ast.walk(moment.function or moment.outline.tree))
        for node in ast.walk(loop):
            if not isinstance(node, ast.Subscript) or ast.unparse(node.slice) != counter:
                continue
            name, size = ast.unparse(node.value), moment.length(node.value)
            uses = [
                n for n in around if isinstance(n, ast.Subscript) and ast.unparse(n.value) == name
            ]
            if not size or any(ast.unparse(use.slice) != counter for use in uses):
                continue
            for short, end, missed in (
                (range(1, size), "first", 0),
                (range(size - 1), "last", size - 1),
            ):
                if (
                    size > 1
                    and span == short
                    and len(moment.outline.loops_around(loop.lineno)) == 1
                ):
                    evidence = (
                        f"{code(ast.unparse(loop.iter))} at line {loop.lineno} never gives "
                        f"{missed}, so the {end} item of {code(name)} is left out."
                    )
                    remedy = f"To visit them all, use {code(f'range(len({name}))')}."
                    place = moment.step.file, loop.lineno, moment.index
                    return Mistake("Off by one", *place, evidence, remedy)
    return None


def kept_none(moment: Moment) -> Mistake | None:
    match moment.statement:
        case (
            ast.Assign(value=ast.Call(func=ast.Attribute(value=whole, attr=method)))
            | ast.Return(value=ast.Call(func=ast.Attribute(value=whole, attr=method)))
        ) if method in _IN_PLACE:
            item, name = moment.heap_object(whole), ast.unparse(whole)
            if item and item.kind in CONTAINERS and item.type_module in ("builtins", "collections"):
                evidence = (
                    f"{code(f'{name}.{method}()')} changes {code(name)} in place and returns "
                    f"`None`, and `None` is what {moment.where} keeps."
                )
                remedy = f"Call it on a line of its own, and then use {code(name)}."
                remedy = f"Write {code(f'sorted({name})')} instead." if method == "sort" else remedy
                return blame(moment, f"Keeping the result of {method}()", evidence, remedy)
    return None


def missing_return(moment: Moment) -> Mistake | None:
    after, function = moment.after, moment.function
    if not (after and function) or after.step.event != "return" or len(after.stack) < 2:
        return None
    if (
        isinstance(moment.statement, ast.Return)
        or after.frame.code.kind != "function"
        or after.step.detail
    ):
        return None
    caller = moment.at(after.stack[-2].step)
    discarded = caller.statement.value if isinstance(caller.statement, ast.Expr) else None
    calls = [n for n in caller.nodes if called_name(n) == function.name and n is not discarded]
    if not calls or function.name in ("main", "__init__"):
        return None
    evidence = (
        f"{code(function.name)} ends after {moment.where} without a `return`, so "
        f"{code(ast.unparse(calls[0]))} at {caller.where} gives `None`."
    )
    never = not any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
    dropped = (
        isinstance(moment.statement, ast.Expr)
        and called_name(moment.statement.value) == function.name
    )
    if not (never or dropped) and _means_none(function, caller.nodes, calls[0]):
        return None
    prints = any(called_name(node) == "print" for node in ast.walk(function))
    if never and prints:
        evidence = f"{code(function.name)} prints its result, and that returns nothing. So "
        evidence += f"{code(ast.unparse(calls[0]))} at {caller.where} gives `None`."
        remedy = "`print` only shows a value. To hand it to the caller, use `return`."
        return blame(moment, "`print` where `return` was meant", evidence, remedy)
    remedy = "End every path through the function with `return` and its result."
    return blame(moment, "A missing return", evidence, remedy, never or dropped)


def _means_none(function: Function, callers_nodes: Iterable[ast.AST], call: ast.AST) -> bool:
    """Whether the function says that it may give `None`, or its caller asks whether it did."""
    said = (ast.get_docstring(function) or "") + ast.unparse(function.returns or ast.Pass())
    return bool(re.search(r"\b(None|Optional)\b", said)) or any(
        call in ast.iter_child_nodes(node)
        and (isinstance(node, ast.BoolOp) or " None" in ast.unparse(node))
        for node in callers_nodes
        if isinstance(node, ast.BoolOp | ast.Compare)
    )


def _is_numeral(value: object) -> bool:
    return isinstance(value, str) and value.strip().lstrip("-").replace(".", "", 1).isdigit()


def _number_uses(moment: Moment) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    for node in (moment.statement, *moment.nodes):
        match node:
            case ast.BinOp(left=a, right=b) | ast.AugAssign(target=a, value=b):
                yield from ((a, b), (b, a))
            case ast.Compare(left=a, comparators=[b], ops=[op]) if not isinstance(op, ast.In):
                yield from ((a, b), (b, a))
            case ast.Call(func=ast.Name(id="range"), args=arguments):
                yield from ((argument, None) for argument in arguments)


def input_as_number(moment: Moment) -> Mistake | None:
    for node, partner in _number_uses(moment):
        value = moment.recorded(node)
        if not isinstance(node, ast.Name) or not _is_numeral(value):
            continue
        other = moment.value(partner) if partner else 0
        typed_too = isinstance(partner, ast.Name) and _is_numeral(other)
        if not typed_too and type(other) not in (int, float):
            continue
        place = variable_place(moment.state.frame, node.id)
        start = origin(moment.recording, place, moment.index, monitor=moment.monitor)
        for _, item in trail([start] if start else [], 5):
            if "input(" in item.source:
                evidence = (
                    f"`input()` at line {item.line} gave {code(node.id)} the text "
                    f"{code(repr(value))}, and {moment.where} uses it as if it were a number."
                )
                remedy = "Convert it first: `int(input(…))` or `float(input(…))`."
                return blame(moment.at(item.step), "input() used as a number", evidence, remedy)
    return None


def float_comparison(moment: Moment) -> Mistake | None:
    for node in moment.nodes:
        match node:
            case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq()], comparators=[right]):
                a, b = moment.value(left), moment.value(right)
                if isinstance(a, int | float) and isinstance(b, int | float) and a != b:
                    small = max(abs(a), abs(b)) < 1e300 and float in (type(a), type(b))
                    if small and math.isclose(a, b, abs_tol=1e-12):
                        evidence = (
                            f"{code(a)} and {code(b)} differ only by rounding, "
                            f"so at {moment.where} they are not equal."
                        )
                        remedy = "Compare with `math.isclose(a, b)`."
                        return blame(moment, "Comparing floats", evidence, remedy)
    return None


def shadowed_name(moment: Moment) -> Mistake | None:
    frame, error, title = moment.state.frame, raised(moment), "A shadowed name"
    for node in moment.nodes if error else ():
        match node:
            case ast.Call(func=ast.Name(id=name) as called) if error == "TypeError":
                value = moment.recorded(called)
                defined = any(getattr(n, "name", "") == name for n in moment.outline.tree.body)
                if (
                    (defined or hasattr(builtins, name))
                    and is_value(value)
                    and is_data(moment.state, value)
                ):
                    made = binding_of(moment, name) or moment
                    evidence = (
                        f"{code(made.source)} at {made.where} hides the function {code(name)}."
                    )
                    return blame(made, title, evidence, "Give the variable another name.")
            case ast.Name(id=name) if error == "UnboundLocalError":
                if (
                    name in frame.code.variables
                    and name not in frame.variables
                    and name in frame.globals
                ):
                    evidence = (
                        f"{code(frame.code.name)} assigns to {code(name)}, which makes it a local "
                        "variable with no value yet, hiding the global one."
                    )
                    remedy = f"Pass it in and return it, or declare {code(f'global {name}')}."
                    return blame(moment, title, evidence, remedy)
            case ast.Attribute(value=ast.Name(id=name) as owner) if error == "AttributeError":
                item = moment.heap_object(owner)
                own = any(PurePath(file).name == f"{name}.py" for file in moment.recording.sources)
                if item and item.kind == "module" and own and name in sys.stdlib_module_names:
                    evidence = f"your file {code(f'{name}.py')} hides Python's module of that name."
                    return blame(moment, title, evidence, "Rename the file.")
    return _lost_global(moment, title)


def _lost_global(moment: Moment, title: str) -> Mistake | None:
    frame, function = moment.state.frame, moment.function
    match moment.statement:
        case ast.Assign(targets=[ast.Name(id=name)]) if function and name in frame.globals:
            uses = [n for n in ast.walk(function) if isinstance(n, ast.Name) and n.id == name]
            unread = all(isinstance(use.ctx, ast.Store) for use in uses)
            if unread and name in frame.code.variables and name != "_":
                kept = code(moment.state.text(frame.globals[name], BRIEF))
                evidence = f"this makes a new local {code(name)}. The global one stays {kept}."
                return blame(
                    moment, title, evidence, f"Return it, or declare {code(f'global {name}')}."
                )
    return None
