"""Accounts of a call, a return and a loop."""

import ast
from collections.abc import Iterator

from scrubjay.assistant.explaining.account import Fact, code, counted, listed
from scrubjay.assistant.explaining.lines import call_name, called_from, outcome_of_call
from scrubjay.assistant.explaining.moment import (
    BRIEF,
    Moment,
    is_data,
)
from scrubjay.navigation.flow.loops import Loop, loop_at
from scrubjay.recording.state import State
from scrubjay.recording.values import Ref

_PASSES_SHOWN = 3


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
    elif step.detail == "yield" and step.site.code.kind == "coroutine":
        yield Fact(f"{name} waits at line {step.line}, and other tasks may run.", step.index)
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


def endless_loop(moment: Moment) -> tuple[Moment, Loop] | None:
    """Of the loops that the last step is in, the one that has gone round most."""
    found = []
    for frame in moment.state.stack[-5:]:
        inside = moment.at(frame.step)
        for node in inside.outline.loops_around(inside.step.line):
            loop = loop_at(moment.recording, inside.index, node.lineno, monitor=moment.monitor)
            found += [(inside, loop)] if loop else []
    return max(found, key=lambda pair: len(pair[1].starts), default=None)
