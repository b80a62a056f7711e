"""Accounts of a call, a loop, an exception, and the way a run ended."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.edits.scope import names_in
from scrubjay.assistant.explaining.account import Fact, code, counted, listed
from scrubjay.assistant.explaining.lines import call_facts, call_name, called_from, outcome_of_call
from scrubjay.assistant.explaining.moment import (
    BRIEF,
    UNKNOWN,
    Moment,
    exception_name,
    is_data,
    where,
)
from scrubjay.assistant.explaining.values import origin_facts
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.loops import Loop, loop_at
from scrubjay.navigation.origins import Origin, handed_on, line_inputs, statement_start
from scrubjay.navigation.scanning import each_match, site_tables
from scrubjay.navigation.verdicts import verdicts
from scrubjay.recording.state import State
from scrubjay.recording.values import Ref

_PASSES_SHOWN = 3
_FRAMES_SHOWN = 2
_MAKERS_SHOWN = 3
_UNWINDING_FOLLOWED = 300


def call_account(moment: Moment) -> Iterator[Fact]:
    """Of the call that the moment is in."""
    recording, call = moment.recording, moment.state.frame.call_step
    state = recording.state(call)
    if state.frame.code.kind in ("module", "class"):
        name = state.frame.code.module if state.frame.code.kind == "module" else state.step.function
        what = "The program" if name == "__main__" else f"The body of {code(name)}"
        yield Fact(f"{what} starts to run, from its first line.", call)
        return
    verb = "is resumed" if state.step.detail == "resume" else "is called"
    caller = called_from(moment, state)
    yield Fact(f"{call_name(recording, call)} {verb}{caller and ' from '}{caller}.", call)
    depth = sum(frame.code == state.frame.code for frame in state.stack)
    if depth > 1:
        yield Fact(f"It is recursive, and this call is {depth} deep.")
    end = moment.return_of(call)
    if end is not None:
        steps = counted(end.step.index - call, "step")
        result = outcome_of_call(moment, call)
        yield Fact(f"After {steps} it {result}, at line {end.step.line}.", end.step.index)
        for name, value in state.frame.variables.items():
            if isinstance(value, Ref) and state.step.function != "__init__":
                old, new = state.text(value, BRIEF), end.text(value, BRIEF)
                if old != new and is_data(state, value):
                    text = f"It changes what came in as {code(name)}: {code(old)} → {code(new)}."
                    yield Fact(text, end.step.index)


def return_account(moment: Moment, state: State) -> Iterator[Fact]:
    step, caller = state.step, called_from(moment, state)
    if step.site.code.kind in ("module", "class") and step.detail != "unwind":
        yield Fact(f"The last line of this {step.site.code.kind} has run.", step.index)
        return
    name, to = call_name(moment.recording, state.frame.call_step), caller and f" to {caller}"
    value = code(state.text(state.value, BRIEF))
    if step.detail == "unwind":
        yield Fact(f"{name} ends without a result: an exception is passing{to}.", step.index)
    elif step.detail == "yield":
        yield Fact(f"{name} pauses at line {step.line} and hands {value}{to}.", step.index)
    elif isinstance(moment.statement, ast.Return) or step.function.startswith("<"):
        yield Fact(f"{name} returns {value}{to}, from {code(moment.source)}.", step.index)
    else:
        yield Fact(f"{name} reaches its end, and so returns {value}{to}.", step.index)


def loop_account(moment: Moment, loop: Loop) -> Iterator[Fact]:
    recording = moment.recording
    starts = loop.starts[: loop.iteration(moment.stop - 1) + 1]
    ended = loop.end + 1 < moment.stop
    head = f"The loop {code(moment.outline.text(loop.line))} at line {loop.line}"
    passes = counted(len(starts), "pass", "passes")
    yield Fact(f"{head} {'makes' if ended else 'has made'} {passes}.", loop.begin)
    if not len(starts):
        return
    count = len(starts)
    shown = sorted({*range(min(_PASSES_SHOWN, count)), loop.iteration(moment.index), count - 1})
    ends = {n: int(starts[n + 1]) if n + 1 < count else loop.end + 1 for n in shown}
    for number, end in ends.items():
        if end < moment.stop and recording.step(end).frame == loop.frame:
            first, last = recording.state(int(starts[number])), recording.state(end)
            changes = listed(_differences(first, last)[:4]) or "no variable changes"
            yield Fact(f"Pass {number + 1:,}: {changes}.", int(starts[number]))
    if ended:
        yield _way_out(moment, loop)
    elif moment.stop == len(recording):
        yield from _why_endless(moment, loop)


def _differences(first: State, last: State) -> list[str]:
    old = {name: first.text(value, 40) for name, value in first.frame.variables.items()}
    new = {n: last.text(v, 40) for n, v in last.frame.variables.items() if is_data(last, v)}
    return [f"{code(name)} = {code(text)}" for name, text in new.items() if old.get(name) != text]


def _way_out(moment: Moment, loop: Loop) -> Fact:
    last = moment.at(loop.end)
    if last.after and last.after.step.event == "exception":
        return Fact(f"An exception at line {last.step.line} ends it.", last.end)
    match last.statement:
        case ast.Break() | ast.Return():
            return Fact(f"{code(last.source)} at line {last.step.line} ends it.", last.index)
        case ast.While(test=test):
            return Fact(
                f"It ends when {code(last.filled_in(test) or last.source)} is false.", last.index
            )
    return Fact("It ends when there are no more items.", last.index)


def _why_endless(moment: Moment, loop: Loop) -> Iterator[Fact]:
    if len(loop.starts) < 3:
        return
    earlier, later = (moment.at(int(step)) for step in loop.starts[-2:])
    if isinstance(later.statement, ast.While):
        test = later.statement.test
        reads = list(later.reads())
        same = [
            f"{code(n)} stays {code(text)}" for n, text in reads if (n, text) in earlier.reads()
        ]
        verdict = f"{code(ast.unparse(test))} is still true at the last pass"
        if same and len(same) == len(reads):
            yield Fact(f"{verdict}, and nothing in it changes: {listed(same)}.", later.index)
        elif filled := later.filled_in(test):
            yield Fact(f"{verdict}: {code(filled)}.", later.index)


def first_raise(moment: Moment, index: int) -> int:
    """Back from where an exception is passing through, to where it was raised."""
    recording = moment.recording
    error, found = recording.state(index).value, index
    for earlier in range(index - 1, max(-1, index - 4 * _UNWINDING_FOLLOWED), -1):
        step = recording.step(earlier)
        if step.event == "exception" and recording.state(earlier).value == error:
            found = earlier
        elif step.detail != "unwind":
            break
    return found


def exception_account(moment: Moment, index: int) -> Iterator[Fact]:
    """`moment` is the line that raised."""
    state = moment.recording.state(index)
    failure = moment.recording.ending.failure
    fatal = failure is not None and failure.step == index
    said = f"{failure.type_name}: {failure.message}".rstrip(": ") if failure and fatal else None
    said = said or next((t.problem for t in verdicts(moment.recording) if t.step == index), None)
    raised = code((said or state.text(state.value, 200))[:300])
    yield Fact(f"{code(moment.source)} at {moment.where} raises {raised}.", index)
    moment = moment.at(statement_start(moment.recording, moment.index, monitor=moment.monitor))
    reads = [f"{code(name)} = {code(text)}" for name, text in moment.reads()]
    cause = _cause(moment, exception_name(state))
    if cause or reads:
        yield Fact(cause[0] if cause else f"There, {listed(reads[:5])}.", moment.index)
    yield from call_facts(moment)
    frames = [frame for frame in state.stack[1:] if not frame.code.name.startswith("<")]
    for frame in frames[::-1][:_FRAMES_SHOWN]:
        caller = called_from(moment, moment.recording.state(frame.call_step))
        call = call_name(moment.recording, frame.call_step)
        yield Fact(f"That is inside {call}, called from {caller}.", frame.call_step)
    if len(frames) > _FRAMES_SHOWN:
        yield Fact(f"In all, {len(frames):,} calls are under way.")
    if fatal and moment.stop == len(moment.recording):
        yield Fact("Nothing catches it, so the program ends.")
    elif not fatal:
        yield from _catch(moment, index)
    origins = line_inputs(moment.recording, index, monitor=moment.monitor)
    origins = [item for item in origins if item.step <= index and item.kind != "initial"]
    if exception_name(state) == "AssertionError" and (result := _result_checked(origins)):
        yield from _how_made(moment, result)
        return
    blamed = [item for item in origins if cause and item.label in names_in(cause[1])]
    yield from origin_facts(moment, blamed or origins, 3)


def _result_checked(origins: list[Origin]) -> Origin | None:
    """What a failed check got from the program, directly or by way of a variable."""
    chains = (handed_on(item) for item in origins)
    results = [chain for chain in chains if any(item.kind == "returned" for item in chain)]
    return max((chain[0] for chain in results), key=lambda item: item.step, default=None)


def _how_made(moment: Moment, result: Origin) -> Iterator[Fact]:
    """Past the wrappers that only hand a result on, to the lines that worked it out."""
    chain = [item for item in handed_on(result) if item.kind not in ("argument", "initial")]
    for item in chain[-_MAKERS_SHOWN:-1]:
        yield from origin_facts(moment, [item], 1)
    yield from origin_facts(moment, chain[-1:], 4)


def _catch(moment: Moment, index: int) -> Iterator[Fact]:
    thread, is_line = moment.step.thread, site_tables(moment.recording).is_line
    lines = each_match(
        moment.recording, lambda c: is_line[c.site] & (c.thread == thread), index, moment.stop
    )
    for step in map(moment.recording.step, itertools.islice(lines, 1)):
        if moment.at(step.index).source.startswith("except"):
            place = where(moment.recording, step.file, step.line)
            yield Fact(f"It goes to the {code('except')} at {place}.", step.index)


def _cause(moment: Moment, error: str) -> tuple[str, ast.AST] | None:
    """What exactly went wrong, and the part of the line whose values are to blame."""
    for node in moment.nodes:
        match node:
            case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod(), right=right):
                if error == "ZeroDivisionError" and moment.value(right) == 0:
                    filled = moment.filled_in(right)
                    how = f", that is {code(filled)}," if filled and filled != "0" else ""
                    return f"The divisor {code(ast.unparse(right))}{how} is `0`.", right
            case ast.Subscript(slice=part) if not isinstance(part, ast.Slice):
                if text := _bad_subscript(moment, node, error):
                    return text, ast.Tuple([part, node.value])
            case ast.Compare(left=left, comparators=[right]) if error == "AssertionError":
                sides = [moment.value(left), moment.value(right)]
                if not any(side is UNKNOWN for side in sides):
                    one, other = (code(capped(repr(side), BRIEF)) for side in sides)
                    return f"The left side is {one} and the right side is {other}.", node
    return None


def _bad_subscript(moment: Moment, node: ast.Subscript, error: str) -> str | None:
    name, key, size = (
        code(ast.unparse(node.value)),
        moment.value(node.slice),
        length(moment, node.value),
    )
    if key is UNKNOWN or size is None:
        return None
    if error == "IndexError" and isinstance(key, int) and not -size <= key < size:
        extent = f"so its last index is {size - 1}" if size else "so it has no indices"
        return f"The index is {code(key)}, but {name} has {counted(size, 'item')}, {extent}."
    if error == "KeyError" and moment.recorded(node) is UNKNOWN:
        missing = code(capped(repr(key), BRIEF))
        return f"{name} is {code(moment.text(node.value))}, with no key {missing}."
    return None


def length(moment: Moment, node: ast.expr) -> int | None:
    if item := moment.heap_object(node):
        return item.length if item.kind in ("list", "tuple", "deque", "dict") else None
    value = moment.recorded(node)
    return len(value) if isinstance(value, str | bytes) else None


def endless_loop(moment: Moment) -> tuple[Moment, Loop] | None:
    """Of the loops that the last step is in, the one that has gone round most."""
    found = []
    for frame in moment.state.stack[-5:]:
        inside = moment.at(frame.step)
        for node in inside.outline.loops_around(inside.step.line):
            loop = loop_at(moment.recording, inside.index, node.lineno, monitor=moment.monitor)
            found += [(inside, loop)] if loop else []
    return max(found, key=lambda pair: len(pair[1].starts), default=None)
