"""Why a line did not run, and which conditions let one run."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.explaining.account import Fact, code, counted
from scrubjay.assistant.explaining.moment import BRIEF, Moment, where
from scrubjay.assistant.explaining.values import condition_text, origin_facts
from scrubjay.assistant.prompting import capped
from scrubjay.navigation.flow.calls import exception_name
from scrubjay.navigation.flow.guards import Guard, kept_out, let_in, scope_of, skipped_assignments
from scrubjay.navigation.flow.lines import line_runs
from scrubjay.navigation.scanning import latest
from scrubjay.navigation.variables.origins import line_inputs
from scrubjay.source.names import called_names
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines, head_nodes, lines_of

_CALLERS_SHOWN = 2
_CALLERS_FOLLOWED = 2


def why_not_facts(here: Moment, file: str, line: int, pointed: bool) -> Iterator[Fact]:
    """With `pointed`, a line that ran at other times is explained for the call at `here`."""
    recording, place = here.recording, where(here.recording, file, line)
    _, path = scope_of(recording, file, line)
    if not path:
        yield Fact(f"There is no code at {place}.")
        return
    node = path[-1]
    source = code(capped(outline(recording, file).text(node.lineno), 2 * BRIEF))
    lines = head_lines(node) if isinstance(node, ast.stmt) else [node.lineno]
    found = (line_runs(recording, file, each, monitor=here.monitor) for each in lines)
    runs = next((steps for each in found if len(steps := each[each < here.stop])), None)
    everything = range(here.stop)
    if runs is None and recording.missing_steps:
        yield Fact(f"{source} at {place} has no step here. {recording.missing_steps}")
        if recording.parent or recording.ending.started_children:
            return
        guard = kept_out(recording, file, line, everything, here.index, monitor=here.monitor)
    elif runs is None:
        never = "never ran" if here.stop == len(recording) else "has not run"
        guard = kept_out(recording, file, line, everything, here.index, monitor=here.monitor)
        yield Fact(f"{source} at {place} {never}.")
    else:
        nearest = max(int(runs[0]), latest(runs.tolist(), here.index))
        frame, guard = here.state.frame, None
        if pointed and frame.code == recording.step(nearest).site.code:
            guard = kept_out(recording, file, line, everything, here.index, frame.number)
        but = ", but not in this call" if guard else ""
        yield Fact(f"{source} at {place} did run, {counted(len(runs), 'time')}{but}.", nearest)
    if guard is not None:
        yield from _guard_facts(here, guard, _CALLERS_FOLLOWED)


def _guard_facts(here: Moment, guard: Guard, callers: int) -> Iterator[Fact]:
    yield Fact(f"{reason(here, guard)}.", guard.step)
    if guard.kind == "uncalled":
        yield from _why_uncalled(here, guard, callers)
    if guard.step is None or guard.kind in ("no exception", "other exception"):
        return
    step = guard.step
    if guard.kind == "left":
        after = here.at(step).after
        raised = after is not None and after.step.event == "exception"
        outer = [] if raised else let_in(here.recording, step, monitor=here.monitor)
        for test in itertools.islice(outer, 1):
            yield Fact(f"It got there because {reason(here, test)}.", test.step)
            step = test.step or step
        if step == guard.step and not raised:
            return
    yield from origin_facts(here, line_inputs(here.recording, step, monitor=here.monitor), 3)


def _why_uncalled(here: Moment, guard: Guard, depth: int) -> Iterator[Fact]:
    recording, name = here.recording, getattr(guard.node, "name", "")
    callers = [
        (file, node.lineno)
        for file, text in recording.sources.items()
        if name in text
        for node in ast.walk(outline(recording, file).tree)
        if isinstance(node, ast.stmt) and name in called_names(head_nodes(node))
        if file != guard.file or node.lineno not in lines_of(guard.node)
    ]
    if not callers and not name.startswith("__"):
        yield Fact("No line of the recorded files calls it by that name.")
    callers.sort(key=lambda caller: caller[0] != guard.file)
    everything, told = range(here.stop), 0
    for file, line in callers[:10] if depth else ():
        outer = kept_out(recording, file, line, everything, here.index, monitor=here.monitor)
        if outer is not None and told < _CALLERS_SHOWN:
            told += 1
            yield Fact(
                f"A call of that name, at {where(recording, file, line)}, did not run either."
            )
            yield from itertools.islice(_guard_facts(here, outer, depth - 1), 3)


def reason(here: Moment, guard: Guard) -> str:
    """A clause, with no full stop."""
    node, place = guard.node, where(here.recording, guard.file, guard.node.lineno)
    source = code(capped(outline(here.recording, guard.file).text(node.lineno), 2 * BRIEF))
    if guard.step is None:
        return f"{code(getattr(node, 'name', source))}, at {place}, was never called"
    moment = here.at(guard.step).from_its_start()
    always = f" all {guard.times:,} times" if guard.times > 1 else ""
    match guard.kind, node:
        case "false" | "true", ast.If(test=test) | ast.While(test=test):
            return condition_text(moment, test, guard.kind, guard.times)
        case "no items", ast.For(iter=items) | ast.AsyncFor(iter=items):
            filled = None if isinstance(items, ast.Name) else moment.filled_in(items)
            named = code(ast.unparse(items)) + (f", that is {code(filled)}," if filled else "")
            return f"{named} was empty{always}, so the loop at {place} never ran"
        case "no exception", _:
            return f"Nothing in the `try` raised an exception that reached {source} at {place}"
        case "other exception", _:
            return f"What the `try` raised was not for {source} at {place}"
        case "other case", ast.Match(subject=subject):
            was = f"{code(ast.unparse(subject))} at {place} was {moment.shown(subject)}"
            return f"{was}, which did not choose that case"
    after = moment.after
    if after is None:
        over = here.stop == len(here.recording)
        return f"The run {'ended' if over else 'is still'} in {source} at {place}"
    if after.step.event == "exception":
        return f"{source} at {place} raised {code(exception_name(after))} first"
    verbs: dict[type, str] = {
        ast.Return: "ended the call",
        ast.Break: "left the loop",
        ast.Continue: "skipped the rest of the pass",
    }
    if after.step.detail == "yield":
        return f"{source} at {place} paused the generator, and no more was asked of it"
    return (
        f"{source} at {place} {verbs.get(type(node), 'was as far as it got')}{always or ' first'}"
    )


def never_set(moment: Moment, name: str) -> tuple[str, int | None] | None:
    """Why a variable has no value, if a line that would have set it was kept from running."""
    start = moment.state.frame.call_step if moment.step.site.code.kind == "function" else 0
    for loop in ast.walk(moment.function or moment.outline.tree):
        if isinstance(loop, ast.For) and any(
            getattr(n, "id", "") == name for n in ast.walk(loop.target)
        ):
            within, inside = range(start, moment.index), loop.body[0].lineno
            guard = kept_out(
                moment.recording, moment.step.file, inside, within, moment.index, moment.step.frame
            )
            if guard is not None and guard.kind == "no items":
                return f"{reason(moment, guard)} and {code(name)} was never set.", guard.step
    for line, guard in skipped_assignments(moment.recording, name, start, moment.index):
        joint = " and" if guard.kind == "no items" else f", so line {line} did not run and"
        return f"{reason(moment, guard)}{joint} {code(name)} was never set.", guard.step
    return None
