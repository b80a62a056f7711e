"""How each classic mistake shows in one run of one line. Each needs the run, not only the text."""

import ast
import builtins
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from scrubjay.assistant.edits.scope import called_name, names_in
from scrubjay.assistant.explaining.account import code, counted
from scrubjay.assistant.explaining.events import length
from scrubjay.assistant.explaining.moment import BRIEF, Moment, exception_name, is_data, is_value
from scrubjay.navigation.origins import origin, trail
from scrubjay.navigation.places import variable_place
from scrubjay.navigation.reads import is_place
from scrubjay.recording.values import HeapObject, Ref

_CONTAINERS = ("list", "dict", "set", "deque")
_IN_PLACE = ("sort", "reverse", "append", "extend", "insert", "remove", "add", "update", "clear")


@dataclass(frozen=True)
class Mistake:
    name: str
    file: str
    line: int
    step: int
    evidence: str
    remedy: str
    certain: bool = True
    """False if correct programs do this too, so that it is worth saying only after a failure."""


def _at(moment: Moment, name: str, evidence: str, remedy: str, certain: bool = True) -> Mistake:
    step = moment.step
    return Mistake(name, step.file, step.line, moment.index, evidence, remedy, certain)


def _raised(moment: Moment) -> str:
    after = moment.after
    return exception_name(after) if after and after.step.event == "exception" else ""


def _made(moment: Moment, name: str) -> Moment | None:
    """The line that last bound a name, whatever has been done to its object since."""
    place = variable_place(moment.state.frame, name)
    bound = [s for s in moment.recording.changes(place.scope, name)[:1000] if s <= moment.index]
    found = origin(moment.recording, place, bound[-1], monitor=moment.monitor) if bound else None
    return moment.at(found.step) if found else None


def _changed(moment: Moment) -> Iterator[tuple[ast.expr, HeapObject]]:
    """The containers that the line names and changes in place."""
    for node in moment.nodes:
        if not is_place(node) or (item := moment.heap_object(node)) is None:
            continue
        if item.kind in _CONTAINERS and moment.changed_in_place(Ref(item.number)):
            yield node, item


def aliasing(moment: Moment) -> Mistake | None:
    for node, item in _changed(moment):
        ref = Ref(item.number)
        if isinstance(node, ast.Subscript) and (rows := moment.heap_object(node.value)):
            times = list(rows.items).count(ref)
            if times > 1:
                name = ast.unparse(node.value)
                evidence = f"{code(name)} holds one {item.kind} {times} times, so {moment.where}"
                remedy = "Make each one separately, as in `[[0] * width for _ in range(height)]`."
                made = _made(moment, name) or moment
                return _at(made, "Aliasing", f"{evidence} changes them all.", remedy)
        frame = moment.state.frame
        names = [n for n, value in {**frame.globals, **frame.variables}.items() if value == ref]
        for name in names if len(names) > 1 else ():
            match (made := _made(moment, name)) and made.statement:
                case ast.Assign(value=ast.Name(id=other)) if made and other in names:
                    evidence = (
                        f"{code(made.source)} at {made.where} did not copy the {item.kind}, so "
                        f"{moment.where} changes both {code(name)} and {code(other)}."
                    )
                    remedy = f"For a separate one, write {code(f'{name} = {other}.copy()')}."
                    return _at(made, "Aliasing", evidence, remedy)
    return None


def _defaults(moment: Moment) -> Iterator[object]:
    state = moment.state
    reach = [value for frame in state.stack[-3:] for value in frame.variables.values()]
    objects = [
        state.object(v) for v in (*reach, *state.frame.globals.values()) if isinstance(v, Ref)
    ]
    methods = [c.fields.get(moment.step.function) for c in objects if c.kind == "class"]
    for item in objects + [state.object(v) for v in methods if isinstance(v, Ref)]:
        if item.kind == "function" and item.label == state.frame.code.qualified_name:
            for holder in (item.fields.get("__defaults__"), item.fields.get("__kwdefaults__")):
                if isinstance(holder, Ref):
                    yield from state.object(holder).items
                    yield from (value for _, value in state.object(holder).entries)


def mutable_default(moment: Moment) -> Mistake | None:
    function = moment.function
    given = [*function.args.defaults, *function.args.kw_defaults] if function else []
    if not function or not any(
        isinstance(d, ast.List | ast.Dict | ast.Set | ast.Call) for d in given
    ):
        return None
    called = moment.recording.state(moment.state.frame.call_step)
    for name in called.frame.code.parameters:
        value = called.frame.variables.get(name)
        if not isinstance(value, Ref) or called.object(value).kind not in _CONTAINERS:
            continue
        changes = moment.recording.changes(value.number)
        used_before = len(changes) > 1 and changes[1] < called.step.index
        if used_before and value in _defaults(moment) and name not in ("memo", "cache"):
            evidence = (
                f"the default of {code(name)} was made once, at line {function.lineno}. This call "
                f"starts with what earlier calls left in it: {code(called.text(value, BRIEF))}."
            )
            remedy = f"Use {code(f'{name}=None')}, and make a new one inside the function."
            place = moment.step.file, function.lineno, called.step.index
            return Mistake("A mutable default", *place, evidence, remedy)
    return None


def index_past_the_end(moment: Moment) -> Mistake | None:
    for node in moment.nodes if _raised(moment) == "IndexError" else ():
        if not isinstance(node, ast.Subscript):
            continue
        if (size := length(moment, node.value)) and moment.value(node.slice) == size:
            name = ast.unparse(node.value)
            evidence = f"index {size} is just past the {counted(size, 'item')} of {code(name)}."
            loops = moment.outline.loops_around(moment.step.line)
            heads = [(n, getattr(n, "target", None) or getattr(n, "test", n)) for n in loops]
            lines = [n.lineno for n, head in heads if names_in(head) & names_in(node.slice)]
            remedy = f"Indices run from 0 to {code(f'len({name}) - 1')}."
            remedy += f" End the loop at line {lines[-1]} one sooner." if lines else ""
            place = moment.step.file, (lines or [moment.step.line])[-1], moment.index
            return Mistake("Off by one", *place, evidence, remedy)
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
            name, size = ast.unparse(node.value), length(moment, node.value)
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


def changed_while_looping(moment: Moment) -> Mistake | None:
    for loop in moment.outline.loops_around(moment.step.line):
        items = getattr(loop, "iter", None)
        if isinstance(items, ast.Call) and called_name(items) in (
            "enumerate",
            "items",
            "keys",
            "values",
        ):
            items = items.args[0] if items.args else getattr(items.func, "value", None)
        item = moment.heap_object(items) if items else None
        if not items or not item or not moment.after or item.kind not in _CONTAINERS:
            continue
        now = moment.after.object(Ref(item.number)).length
        leaves = isinstance(
            moment.outline.statement_at(moment.after.step.line), ast.Break | ast.Return
        )
        if not leaves and (now < item.length or (now > item.length and item.kind != "list")):
            name = ast.unparse(items)
            effect = (
                "later items move up and one is skipped"
                if item.kind == "list"
                else "Python stops it"
            )
            evidence = (
                f"{code(moment.source)} takes {code(name)} from {item.length} to "
                f"{counted(now, 'item')} while the loop at line {loop.lineno} is going through it, "
                f"so {effect}."
            )
            remedy = f"Loop over a copy, {code(f'list({name})')}, or build a new {item.kind}."
            place = moment.step.file, loop.lineno, moment.index
            return Mistake(
                f"Changing a {item.kind} while looping over it", *place, evidence, remedy
            )
    return None


def kept_none(moment: Moment) -> Mistake | None:
    match moment.statement:
        case (
            ast.Assign(value=ast.Call(func=ast.Attribute(value=whole, attr=method)))
            | ast.Return(value=ast.Call(func=ast.Attribute(value=whole, attr=method)))
        ) if method in _IN_PLACE:
            item, name = moment.heap_object(whole), ast.unparse(whole)
            if (
                item
                and item.kind in _CONTAINERS
                and item.type_module in ("builtins", "collections")
            ):
                evidence = (
                    f"{code(f'{name}.{method}()')} changes {code(name)} in place and returns "
                    f"`None`, and `None` is what {moment.where} keeps."
                )
                remedy = f"Call it on a line of its own, and then use {code(name)}."
                remedy = f"Write {code(f'sorted({name})')} instead." if method == "sort" else remedy
                return _at(moment, f"Keeping the result of {method}()", evidence, remedy)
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
    remedy = "End every path through the function with `return` and its result."
    return _at(moment, "A missing return", evidence, remedy, never or dropped)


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
                return _at(moment.at(item.step), "input() used as a number", evidence, remedy)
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
                        return _at(moment, "Comparing floats", evidence, remedy)
    return None


def shadowed_name(moment: Moment) -> Mistake | None:
    frame, error, title = moment.state.frame, _raised(moment), "A shadowed name"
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
                    made = _made(moment, name) or moment
                    evidence = (
                        f"{code(made.source)} at {made.where} hides the function {code(name)}."
                    )
                    return _at(made, title, evidence, "Give the variable another name.")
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
                    return _at(moment, title, evidence, remedy)
            case ast.Attribute(value=ast.Name(id=name) as owner) if error == "AttributeError":
                item = moment.heap_object(owner)
                own = any(PurePath(file).name == f"{name}.py" for file in moment.recording.sources)
                if item and item.kind == "module" and own and name in sys.stdlib_module_names:
                    evidence = f"your file {code(f'{name}.py')} hides Python's module of that name."
                    return _at(moment, title, evidence, "Rename the file.")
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
                return _at(
                    moment, title, evidence, f"Return it, or declare {code(f'global {name}')}."
                )
    return None


SIGNS: tuple[Callable[[Moment], Mistake | None], ...] = (
    index_past_the_end,
    kept_none,
    missing_return,
    input_as_number,
    shadowed_name,
    float_comparison,
    changed_while_looping,
    mutable_default,
    aliasing,
    item_never_visited,
)
