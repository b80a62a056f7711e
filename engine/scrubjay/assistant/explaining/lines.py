"""What one line did, with its real values."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator

from scrubjay.assistant.explaining.account import Fact, code, counted, listed
from scrubjay.assistant.explaining.moment import (
    BRIEF,
    MOST_CALLS,
    Moment,
    is_data,
    shortened,
    where,
)
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.flow.calls import call_text
from scrubjay.navigation.variables.changes import same_value
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.values import Ref
from scrubjay.source.names import is_place

_SHOWN = 4
_VERBS: dict[type[ast.AST], str] = {
    ast.Add: "adds {value} to {target}",
    ast.Sub: "subtracts {value} from {target}",
    ast.Mult: "multiplies {target} by {value}",
    ast.Div: "divides {target} by {value}",
}


def line_facts(moment: Moment) -> list[Fact]:
    told: set[str] = set()
    subject = moment.where[0].upper() + moment.where[1:]
    if moment.after is None:
        over = moment.stop == len(moment.recording)
        verb = "was running {} when the run ended" if over else "is about to run {}"
        return [Fact(f"{subject} {verb.format(_source(moment))}{_using(moment)}.", moment.index)]
    facts = [Fact(f"{subject} {_action(moment, moment.after, told)}.", moment.index)]
    facts += call_facts(moment)
    facts += _changes(moment, moment.after, told)
    facts += _output(moment)
    if moment.after.step.event == "exception":
        raised = code(moment.after.text(moment.after.value, 200))
        facts.append(Fact(f"It raises {raised}.", moment.end))
    return [*facts, *_workings(moment)]


def _source(moment: Moment) -> str:
    return code(capped(moment.source, 2 * BRIEF))


def _using(moment: Moment) -> str:
    reads = [f"{code(name)} = {code(text)}" for name, text in moment.reads()]
    return ", with " + listed(reads[: _SHOWN + 1]) if reads else ""


def _worked(moment: Moment, node: ast.expr) -> str:
    """An expression, and how it reads with its values."""
    text, filled = code(capped(ast.unparse(node), 2 * BRIEF)), moment.filled_in(node)
    if is_place(node) and filled:
        return f"{text} ({code(filled)})"
    return f"{text}, that is {code(filled)}" if filled else text + _using(moment)


def _action(moment: Moment, after: State, told: set[str]) -> str:
    statement = moment.statement
    alone = len(moment.outline.statements_at(moment.step.line)) == 1
    if moment.step.function.startswith("<") and moment.step.site.code.kind != "module":
        values = [f"{code(n)} = {code(t)}" for n, t in after.locals().items() if n.isidentifier()]
        return f"works through {_source(moment)}" + (f", with {listed(values)}" if values else "")
    match statement if alone and after.step.event != "exception" else None:
        case ast.AugAssign(target=target, op=op, value=value) if new := moment.text(target, after):
            told.add(ast.unparse(target))
            template = _VERBS.get(type(op), "updates {target} with {value}")
            known = moment.text(value) or moment.filled_in(value)
            amount = code(ast.unparse(value)) + (f" ({code(known)})" if known else "")
            verb = template.format(value=amount, target=code(ast.unparse(target)))
            return f"{verb}: {code(moment.text(target))} → {code(new)}"
        case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
            if value and (new := moment.text(target, after)):
                told.add(ast.unparse(target))
                return _assignment(moment, target, value, new)
        case ast.If(test=test, body=body) | ast.While(test=test, body=body):
            held = _enters(after, body)
            looping = isinstance(statement, ast.While)
            then = "the loop goes round" if looping and held else _next(moment, after)
            then = f"the loop ends and {then}" if looping and not held else then
            return f"tests {_worked(moment, test)}. That is {str(held).lower()}, so {then}"
        case ast.For(target=target, iter=items, body=body) | ast.AsyncFor(target, items, body):
            if not _enters(after, body):
                return f"finds nothing more in {code(ast.unparse(items))}, so the loop ends"
            names = [n for n in ast.walk(target) if isinstance(n, ast.Name)]
            told.update(name.id for name in names)
            values = [f"{code(n.id)} is {code(moment.text(n, after) or '…')}" for n in names]
            return f"takes the next item of {_worked(moment, items)}: {listed(values)}"
        case ast.Return(value=value) if after.step.event == "return":
            result = f"returns {code(after.text(after.value, BRIEF))}"
            plain = value is None or isinstance(value, ast.Constant)
            return result if value is None or plain else f"{result}, from {_origin(moment, value)}"
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            return f"defines the function {code(name)}. Its body runs only when it is called"
        case ast.ClassDef(name=name):
            return f"defines the class {code(name)}"
        case ast.Assert(test=test):
            return f"checks {_worked(moment, test)}, which holds"
        case ast.Break():
            return f"leaves the loop, so {_next(moment, after)}"
        case ast.Continue():
            return "skips the rest of this pass of the loop"
    return f"runs {_source(moment)}{_using(moment)}"


def _origin(moment: Moment, value: ast.expr) -> str:
    return code(ast.unparse(value)) if is_place(value) else _worked(moment, value)


def _assignment(moment: Moment, target: ast.expr, value: ast.expr, new: str) -> str:
    old, name = moment.text(target), ast.unparse(target)
    was = f" (it was {code(old)})" if old and old != new else ""
    shared = moment.heap_object(value)
    if shared and shared.kind in ("list", "dict", "set", "deque", "instance"):
        same = f"the same {shared.type_name} as {code(ast.unparse(value))}"
        return f"makes {code(name)} refer to {same}, {code(new)}. Nothing is copied"
    if isinstance(target, ast.Subscript) and (key := moment.text(target.slice)):
        name = f"{ast.unparse(target.value)}[{key}]"
    literal = not any(isinstance(part, ast.Name | ast.BinOp) for part in ast.walk(value))
    source = "" if literal else f", from {_origin(moment, value)}"
    return f"sets {code(name)} to {code(new)}{was}{source}"


def _enters(after: State, body: list[ast.stmt]) -> bool:
    inside = body[0].lineno <= after.step.line <= (body[-1].end_lineno or 0)
    return inside and after.step.event == "line"


def _next(moment: Moment, after: State) -> str:
    if after.step.event == "line":
        return f"line {after.step.line} runs next"
    return "the file ends" if moment.step.site.code.kind == "module" else "the function ends"


def call_name(recording: Recording, call: int) -> str:
    step = recording.step(call)
    return code(
        f"{step.function}(…)"
        if step.detail == "resume" or call < recording.opening  # Its arguments were dropped.
        else capped(call_text(recording, call), 2 * BRIEF)
    )


def outcome_of_call(moment: Moment, call: int) -> str:
    end = moment.return_of(call)
    if end is None:
        return "has not returned"
    if end.step.detail == "unwind":
        return "raises an exception"
    if not end.step.detail and end.value is None and moment.recording.step(call).detail == "resume":
        return "comes to its end"
    verb = "yields" if end.step.detail == "yield" else "returns"
    return f"{verb} {code(end.text(end.value, BRIEF))}"


def call_facts(moment: Moment) -> Iterator[Fact]:
    recording = moment.recording
    named = [
        call
        for call in moment.calls
        if recording.step(call).site.code.kind not in ("module", "class")
        and not recording.step(call).function.endswith(("comp>", "<genexpr>"))
        # When an `assert` fails, pytest asks for the text of what it compared.
        and not (isinstance(moment.statement, ast.Assert) and _is_for_its_text(recording, call))
        and not (recording.step(call).site.code.kind == "coroutine" and recording.step(call).detail)
    ]
    for call in named[:_SHOWN]:
        step = recording.step(call)
        verb = "resumes" if step.detail == "resume" else "calls"
        result = "" if step.function == "__init__" else f", which {outcome_of_call(moment, call)}"
        yield Fact(f"It {verb} {call_name(recording, call)}{result}.", call)
    if len(named) > _SHOWN:
        least = "at least " if len(moment.calls) == MOST_CALLS else ""
        yield Fact(f"It makes {least}{counted(len(named) - _SHOWN, 'more call')}.", named[_SHOWN])


def _is_for_its_text(recording: Recording, call: int) -> bool:
    return recording.step(call).function in ("__repr__", "__str__")


def _workings(moment: Moment) -> Iterator[Fact]:
    """The operations in turn, where there are several."""
    worked = moment.workings
    parts = [part for part in worked.parts if not is_place(part.node)] if worked else []
    if worked is None or len(parts) < 2:
        return
    steps = [
        f"{code(capped(worked.filled(part), BRIEF))} → "
        + (
            code(shortened(part.value))
            if part.value is not None
            else part.outcome.partition(":")[0]
        )
        for part in parts[-2 * _SHOWN :]
    ]
    skipped = "… " * (len(parts) > len(steps))
    yield Fact(f"A part at a time: {skipped}{'; '.join(steps)}.", moment.index)


def _changes(moment: Moment, after: State, told: set[str]) -> list[Fact]:
    before = moment.state
    old = {**before.frame.globals, **before.frame.variables}
    new = {**after.frame.globals, **after.frame.variables}
    facts = []
    if any(isinstance(node, ast.Await) for node in moment.nodes):  # Other tasks may have run.
        new = {name: value for name, value in after.frame.variables.items() if name not in old}
    in_place: dict[Ref, list[str]] = {}
    for name, value in new.items():
        moment.monitor.check()
        if not name.isidentifier() or name.startswith("__") or not is_data(after, value):
            continue
        if name in old and same_value(old[name], value):
            if isinstance(value, Ref) and _differs(moment, after, value):
                in_place.setdefault(value, []).append(name)
        elif name not in told:
            was = f" (it was {code(before.text(old[name], BRIEF))})" if name in old else ""
            text = f"{code(name)} is now {code(after.text(value, BRIEF))}{was}."
            facts.append(Fact(text, moment.end))
    for ref, names in in_place.items():
        if len(names) > 1 or names[0] not in {re.split(r"\W", target)[0] for target in told}:
            facts.append(Fact(_in_place(before, after, ref, names), moment.end))
    gone = before.frame.variables.keys() - after.frame.variables.keys()
    facts += [Fact(f"{code(name)} no longer exists.", moment.end) for name in sorted(gone)]
    return facts[: 2 * _SHOWN]


def _differs(moment: Moment, after: State, ref: Ref) -> bool:
    if moment.changed_in_place(ref):
        return True
    mentioned = {node.id for node in moment.nodes if isinstance(node, ast.Name)}
    nested = any(moment.state.frame.variables.get(name) == ref for name in mentioned)
    return nested and moment.state.text(ref) != after.text(ref)


def _in_place(before: State, after: State, ref: Ref, names: list[str]) -> str:
    old, new = before.text(ref, BRIEF), after.text(ref, BRIEF)
    first, second = before.object(ref), after.object(ref)
    fields = [n for n, v in second.fields.items() if n not in first.fields or first.fields[n] != v]
    if first.kind == "instance" and fields:
        how = listed(
            [f"{code(n)} is now {code(after.text(second.fields[n], BRIEF))}" for n in fields]
        )
    elif old != new:
        how = f"{code(old)} → {code(new)}"
    elif first.length != second.length:
        how = f"from {first.length:,} to {counted(second.length, 'item')}"
    else:
        how = "somewhere past what is shown here"
    if len(names) == 1:
        return f"{code(names[0])} changes in place: {how}."
    return f"{listed([*map(code, names)])} are one {second.type_name}, which changes: {how}."


def _output(moment: Moment) -> Iterator[Fact]:
    output = moment.recording.output
    first = bisect_left(output, moment.index, key=lambda part: part.step)
    parts = [part for part in output[first : first + 200] if part.step < moment.end]
    for stream, verb in (
        ("stdout", "prints"),
        ("stderr", "writes to standard error"),
        ("stdin", "reads"),
    ):
        text = "".join(part.text for part in parts if part.stream == stream)
        if text:
            shown = text.removesuffix("\n").replace("\n", "⏎")
            step = next(part.line_step for part in parts if part.stream == stream)
            yield Fact(f"It {verb} {code(capped(shown, 160)) if shown else 'an empty line'}.", step)


def called_from(moment: Moment, state: State) -> str:
    if len(state.stack) < 2:
        return ""
    caller = state.stack[-2]
    return where(moment.recording, caller.code.file, caller.line)
