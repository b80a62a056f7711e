"""The tools that only report what was recorded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise

from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.moment import shortened
from scrubjay.assistant.explaining.trace import traced_line
from scrubjay.assistant.prompting import capped
from scrubjay.assistant.tools.replies import MOST_ROWS, VALUE_LIMIT, at, listing, patience
from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay.navigation import search as searching
from scrubjay.navigation.breakpoints import FunctionBreakpoint, why_never_tested
from scrubjay.navigation.flow.calls import Call, CallTree, call_text
from scrubjay.navigation.flow.guards import scope_of
from scrubjay.navigation.flow.lines import latest_runs
from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.navigation.log_points import LogPoint, log_lines
from scrubjay.navigation.scanning import each_match
from scrubjay.navigation.variables import history as histories
from scrubjay.navigation.variables import origins
from scrubjay.navigation.variables.naming import named_place
from scrubjay.recording.recording import Recording
from scrubjay.session import variables
from scrubjay.session.locations import find_file, find_line, split_location
from scrubjay.session.parts import is_definition
from scrubjay.session.session import Session
from scrubjay.session.stored_findings import StoredFindings
from scrubjay.source.outline import outline

_MOST_TESTS = 8
_MOST_FRAMES = 8
_MOST_ORIGINS = 14
_MOST_HANDINGS_ON = 20
_LINES_BEFORE, _LINES_AFTER = 14, 6


def summary(recording: Recording) -> str:
    settings, tests = recording.settings, verdicts(recording)
    program = str(settings.script) if settings.script else f"-m {settings.module}"
    lines = [
        capped(" ".join(["python", program, *settings.arguments]), 300)
        + f", in {settings.directory}",
        f"{len(recording)} steps, counted from 0. {recording.ending.reason}",
    ]
    if tests:
        counts = Counter(test.outcome for test in tests)
        lines.append(
            "Tests: " + ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
        )
        failed = [test for test in tests if test.failed]
        for test in failed[:_MOST_TESTS]:
            where = f"begins at step {test.steps.start}, fails at step {test.step}"
            lines.append(f"- {capped(test.name, 160)} {where}: {capped(test.problem, VALUE_LIMIT)}")
        lines += [f"- and {len(failed) - _MOST_TESTS} more failed"] * (len(failed) > _MOST_TESTS)
    elif output := "".join(each.text for each in recording.output[-50:])[-600:]:
        lines += ["The output ends:", output.rstrip()]
    lines += ["", Explainer(recording).ending().text]
    if stored := StoredFindings(recording).read():
        notes = [(step, note) for step, note in sorted(stored.bookmarks.items()) if note]
        lines += [f"A note left at step {step}: {capped(note, 300)}" for step, note in notes[:10]]
    return "\n".join(lines)


def explain(recording: Recording, step: int) -> str:
    """What happens at the step, the lines around it, and how the run got there."""
    state = recording.state(step)
    callers = [f"{f.code.name}, {at(recording, f.step)}" for f in state.stack[-2::-1]]
    lines = [f"In {state.frame.code.qualified_name}, {at(recording, step)}:"]
    lines += [Explainer(recording).step(step).text, "", source(recording, step)]
    lines += [f"called by {caller}" for caller in callers[:_MOST_FRAMES]]
    lines += [f"and {len(callers) - _MOST_FRAMES} more"] * (len(callers) > _MOST_FRAMES)
    return "\n".join(lines)


def source(recording: Recording, step: int) -> str:
    """The lines near a step, each with the step at which this call last ran it."""
    now, runs = recording.step(step), latest_runs(recording, step)
    text = outline(recording, now.file).lines
    first = max(now.site.code.first_line, now.line - _LINES_BEFORE, 1)
    scope, _ = scope_of(recording, now.file, now.line)
    last = min(now.line + _LINES_AFTER, (scope and scope.end_lineno) or len(text), len(text))
    shown = range(first, last + 1)
    return "\n".join(
        f"{'>' if line == now.line else ' '}{line:4} {capped(text[line - 1].rstrip(), 160)}"
        + (f"  # step {runs[line]}" if line in runs else "")
        for line in shown
        if text[line - 1].strip()
    )


def values(recording: Recording, step: int, expressions: Sequence[str] = ()) -> str:
    session = Session(recording, recording.step(step).index)
    state, frame = session.here()
    when = "before the line runs" if state.step.event == "line" else f"at its {state.step.event}"
    lines = [f"In {frame.code.qualified_name}, {at(recording, step)}, {when}:"]
    if not expressions:
        found = [variables.result(state), *variables.local_variables(state, frame)]
        data = [each for each in found if each and not is_definition(state, each.value)]
        lines += [f"{each.label} = {each.text(VALUE_LIMIT)}" for each in data[: 2 * MOST_ROWS]]
        lines += [f"… and {len(data) - 2 * MOST_ROWS} more"] * (len(data) > 2 * MOST_ROWS)
    for expression in expressions:
        try:
            lines += unfolded(session, expression)
        except ScrubjayError as error:
            lines.append(f"{expression}: {error}")
    return "\n".join(lines)


def unfolded(session: Session, expression: str) -> list[str]:
    """A value, and if its text had to be cut, its first parts."""
    text = session.evaluate(expression, 600)
    is_cut = "…" in text and session.value(expression) is not None
    if not is_cut or not (variable := session.variable(expression)).child_count:
        return [f"{expression} = {text}"]
    children = variable.children(0, MOST_ROWS)
    lines = [
        f"{expression}: {variable.type_text}",
        *(f"  {c.label} = {c.text(100)}" for c in children),
    ]
    return lines + [f"  … and {variable.child_count - MOST_ROWS} more"] * (
        variable.child_count > MOST_ROWS
    )


def history(recording: Recording, name: str, step: int | None = None, from_step: int = 0) -> str:
    variable = named_place(recording, name, step)
    if step is not None:
        variable = variable.pinned(recording.state(step))

    def find(monitor: Monitor) -> Iterator[tuple[int, str]]:
        for change in histories.history(recording, variable, from_step, monitor=monitor):
            value = f"= {shortened(change.text, VALUE_LIMIT)}" if change.bound else "is deleted"
            note = f" ({change.note})" if change.note else ""
            by = f"by {at(recording, change.cause)}"
            yield change.step, f"step {change.step}: {name} {value}{note}, {by}"

    return listing(find, f"{name} does not change from step {from_step} on.")


def origin(recording: Recording, step: int, name: str = "", most: int = _MOST_ORIGINS) -> str:
    """The tree of what went into a value, or into the step's line, nearest first."""
    state, monitor = recording.state(step), patience()
    if name:
        found = origins.origin(
            recording, Session(recording, step).place(name), step, monitor=monitor
        )
        if found is None:
            raise ScrubjayError(f"{name} has no value at step {step}.")
        roots = [found]
    elif state.step.event == "return" and state.step.detail != "unwind":
        roots = [origins.returned_origin(recording, step, monitor=monitor)]
    else:
        roots = origins.line_inputs(recording, step, monitor=monitor)
    inputs: dict[origins.Origin, list[origins.Origin]] = {}
    waiting = list(roots)
    with suppress(Cancelled):
        for each in waiting:
            if each not in inputs and len(waiting) < most:
                inputs[each] = _main_inputs(_maker(each))
                waiting += inputs[each]
    lines, pending = [], [(root, 0) for root in reversed(roots)]
    while pending:
        each, depth = pending.pop()
        lines.append("  " * depth + _origin_text(recording, each, follow=each in inputs))
        pending += [(earlier, depth + 1) for earlier in reversed(inputs.pop(each, []))]
    return "\n".join(lines) or "This line reads nothing that was recorded."


def _maker(found: origins.Origin) -> origins.Origin:
    """Past the calls and assignments that only handed the value on."""
    for _ in range(_MOST_HANDINGS_ON):
        same = [each for each in found.inputs() if each.text == found.text]
        if not same:
            break
        found = max(same, key=lambda each: each.step)
    return found


def _main_inputs(found: origins.Origin) -> list[origins.Origin]:
    """A generator's many yields would crowd out the rest, so its last two stand for them."""
    by_label: dict[str, list[origins.Origin]] = {}
    for each in found.inputs():
        by_label.setdefault(each.label, []).append(each)
    return [each for same in by_label.values() for each in same[-2:]]


def _origin_text(recording: Recording, found: origins.Origin, follow: bool) -> str:
    maker = _maker(found) if follow else found
    text = f"{found.label} = {shortened(found.text, 100)}"
    if maker.label != found.label:
        text += f", handed on unchanged from {maker.label}"
    return f"{text}, {maker.kind} at {at(recording, maker.step)}: {capped(maker.source, 120)}"


def calls(
    recording: Recording, function: str = "", step: int | None = None, from_step: int = 0
) -> str:
    """A function's calls, or the calls made by the one that a step is in."""
    tree = CallTree(recording)

    def row(call: Call) -> tuple[int, str]:
        span = f"steps {call.start}-{'' if call.end is None else call.end}"
        return call.start, f"{span}: {tree.label(call)} {tree.result(call)}".rstrip()

    def of_function(monitor: Monitor) -> Iterator[tuple[int, str]]:
        sites = FunctionBreakpoint(function).sites(recording)
        for start in each_match(
            recording, lambda c: sites[c.site], from_step, len(recording), monitor=monitor
        ):
            yield row(tree.at(start, monitor=monitor))

    def within(monitor: Monitor) -> Iterator[tuple[int, str]]:
        parent = None if step is None else tree.at(recording.state(step).frame.call_step)
        for start in tree.child_starts(parent, from_step, monitor):
            yield row(tree.at(start, monitor=monitor))

    if function:
        return listing(of_function, f"No function called {function} runs from step {from_step} on.")
    return listing(within, "It makes no recorded calls.")


def trace(recording: Recording, step: int, from_step: int = 0) -> str:
    """Each line that the step's call ran, with the variables that it changed."""
    frame = recording.state(step).frame

    def find(monitor: Monitor) -> Iterator[tuple[int, str]]:
        end = CallTree(recording).at(frame.call_step, monitor=monitor).end
        first, stop = (
            max(from_step, frame.call_step + 1),
            len(recording) if end is None else end + 1,
        )
        steps = each_match(
            recording, lambda c: c.frame == frame.number, first, stop, monitor=monitor
        )
        states = map(recording.state, chain(steps, [stop - 1]))
        for state, after in pairwise(states):
            after = after if after.step.frame == frame.number else state
            index, line = state.step.index, state.step.line
            yield index, f"step {index}, line {line}: {traced_line(recording, state, after)}"

    rows = listing(find, f"It runs no line from step {from_step} on.", most=2 * MOST_ROWS)
    return f"{call_text(recording, frame.call_step)}, {at(recording, frame.call_step)}:\n{rows}"


def search(recording: Recording, query: str, from_step: int = 0) -> str:
    def find(monitor: Monitor) -> Iterator[tuple[int, str]]:
        for hit in searching.search(recording, query, from_step, monitor=monitor):
            yield (
                hit.step,
                f"{at(recording, hit.step)} {hit.kind}: {shortened(hit.text, VALUE_LIMIT)}",
            )

    return listing(find, f"Nothing was found from step {from_step} on.")


def log(
    recording: Recording, location: str, message: str, when: str = "", from_step: int = 0
) -> str:
    point = LogPoint(*find_line(recording, location), message, when)
    steps = range(from_step, len(recording))

    def find(monitor: Monitor) -> Iterator[tuple[int, str]]:
        for line in log_lines(recording, [point], steps, monitor=monitor):
            yield line.step, f"step {line.step}: {shortened(line.text, 300)}"
        if problem := why_never_tested(recording, point.breakpoint, monitor=monitor):
            raise ScrubjayError(problem)

    return listing(find, f"It prints nothing from step {from_step} on.")


def why_not(recording: Recording, location: str, step: int | None = None) -> str:
    name, line = split_location(location)
    return Explainer(recording).why_not(find_file(recording, name), line, step).text
