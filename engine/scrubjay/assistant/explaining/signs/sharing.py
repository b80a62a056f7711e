"""Mistakes that come of two parts of a program sharing one object."""

import ast
from collections import deque
from collections.abc import Iterator

from scrubjay.assistant.explaining.account import code, counted, listed
from scrubjay.assistant.explaining.moment import BRIEF, Moment, is_data
from scrubjay.assistant.explaining.signs.mistake import (
    CONTAINERS,
    Mistake,
    binding_of,
    blame,
)
from scrubjay.recording.values import HeapObject, Ref, Value
from scrubjay.source.names import called_name, is_place

_SLOTS = 50
_OBJECTS_LOOKED_AT = 200


def _changed(moment: Moment) -> Iterator[tuple[ast.expr, HeapObject]]:
    """The containers that the line names and changes in place."""
    for node in moment.nodes:
        if not is_place(node) or (item := moment.heap_object(node)) is None:
            continue
        if item.kind in CONTAINERS and moment.changed_in_place(Ref(item.number)):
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
                evidence += " changes them all."
                return blame(binding_of(moment, name) or moment, "Aliasing", evidence, remedy)
        frame = moment.state.frame
        names = [n for n, value in {**frame.globals, **frame.variables}.items() if value == ref]
        for name in names if len(names) > 1 else ():
            match (made := binding_of(moment, name)) and made.statement:
                case ast.Assign(value=ast.Name(id=other)) if made and other in names:
                    evidence = (
                        f"{code(made.source)} at {made.where} did not copy the {item.kind}, so "
                        f"{moment.where} changes both {code(name)} and {code(other)}."
                    )
                    remedy = f"For a separate one, write {code(f'{name} = {other}.copy()')}."
                    return blame(made, "Aliasing", evidence, remedy)
    return None


def shared_by_copies(moment: Moment) -> Mistake | None:
    """A shallow copy of a dictionary or an object shares the containers inside it."""
    for node, item in _changed(moment):
        holder = moment.heap_object(node.value) if hasattr(node, "value") else None
        slots = (
            [label for label, value in _slots(holder) if value == Ref(item.number)]
            if holder
            else []
        )
        if holder is None or holder.kind not in ("dict", "instance") or not slots:
            continue
        twins = [
            path + slots[0]
            for path, other in _named_objects(moment)
            if other.number != holder.number and other.type_name == holder.type_name
            if (slots[0], Ref(item.number)) in _slots(other)
        ]
        if twins:
            evidence = (
                f"{code(ast.unparse(node))} is the same {item.kind} as "
                f"{listed([*map(code, twins[:3])])}, so {moment.where} changes them all."
            )
            remedy = "A shallow copy shares what is inside it. "
            remedy += f"Give each its own {item.kind}, or use `copy.deepcopy`."
            return blame(moment, f"A shared {item.kind}", evidence, remedy, certain=False)
    return None


def shared_by_the_class(moment: Moment) -> Mistake | None:
    for node in moment.nodes:
        owner = moment.heap_object(node.value) if isinstance(node, ast.Attribute) else None
        name = getattr(node, "attr", "")
        if owner is None or owner.cls is None or name in owner.fields or not name.islower():
            continue
        held = moment.state.object(owner.cls).fields.get(name)
        if (
            isinstance(held, Ref)
            and (kind := moment.state.object(held).kind) in CONTAINERS
            and moment.changed_in_place(held)
        ):
            evidence = (
                f"{code(name)} was made once, in the class, so {moment.where} changes it for "
                f"every {code(owner.type_name)}."
            )
            remedy = f"For one each, set {code(f'self.{name}')} in `__init__`."
            return blame(moment, f"A shared {kind}", evidence, remedy, certain=False)
    return None


def _slots(item: HeapObject) -> list[tuple[str, Value]]:
    entries = [(f"[{k!r}]", v) for k, v in item.entries[:_SLOTS] if isinstance(k, str | int)]
    items = [(f"[{position}]", value) for position, value in enumerate(item.items[:_SLOTS])]
    return entries + items + [(f".{name}", value) for name, value in item.fields.items()]


def _named_objects(moment: Moment) -> Iterator[tuple[str, HeapObject]]:
    """The data that the variables hold, nearest first, each with a way to write it."""
    state = moment.state
    seen: set[Ref] = set()
    scopes = [state.frame.globals, *(frame.variables for frame in state.stack[-3:])]
    pending = deque(pair for scope in scopes for pair in scope.items())
    while pending and len(seen) < _OBJECTS_LOOKED_AT:
        path, value = pending.popleft()
        if isinstance(value, Ref) and value not in seen and is_data(state, value):
            seen.add(value)
            yield path, state.object(value)
            pending += [(path + label, part) for label, part in _slots(state.object(value))]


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
        if not isinstance(value, Ref) or called.object(value).kind not in CONTAINERS:
            continue
        changes = moment.recording.changes(value.number, within=range(called.step.index))
        used_before = len(changes) > 1
        if used_before and value in _defaults(moment) and name not in ("memo", "cache"):
            evidence = (
                f"the default of {code(name)} was made once, at line {function.lineno}. This call "
                f"starts with what earlier calls left in it: {code(called.text(value, BRIEF))}."
            )
            remedy = f"Use {code(f'{name}=None')}, and make a new one inside the function."
            place = moment.step.file, function.lineno, called.step.index
            return Mistake("A mutable default", *place, evidence, remedy)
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
        if not items or not item or not moment.after or item.kind not in CONTAINERS:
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
