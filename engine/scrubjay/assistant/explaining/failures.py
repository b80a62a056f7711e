"""The account of an exception: what went wrong, where, and what led to it."""

import ast
import itertools
from collections.abc import Iterator

from scrubjay.assistant.explaining import causes
from scrubjay.assistant.explaining.account import Fact, code, listed
from scrubjay.assistant.explaining.causes import Lead
from scrubjay.assistant.explaining.errors.exceptions import explain_exception, message_at
from scrubjay.assistant.explaining.lines import call_facts, call_name, called_from
from scrubjay.assistant.explaining.moment import Moment, shortened, where
from scrubjay.navigation.flow.calls import exception_name
from scrubjay.navigation.flow.children import raised_in_child
from scrubjay.navigation.flow.guards import scope_of
from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.navigation.moves import caller_step
from scrubjay.navigation.scanning import (
    BACKWARD,
    FORWARD,
    each_match,
    nearest,
    site_tables,
    sites_where,
)
from scrubjay.navigation.variables.origins import line_inputs, part_inputs
from scrubjay.recording.recording import Recording

_FRAMES_SHOWN = 2
_UNWINDING_FOLLOWED = 1200
_CAUSES_SHOWN = 4
_CAUSES_SHOWN_FOR_A_CHECK = 8
_UNWINDS_TRIED = 200
_SIGNALS = ("StopIteration", "StopAsyncIteration", "GeneratorExit", "CancelledError", "SystemExit")


def first_raise(moment: Moment, index: int) -> int:
    """Back from where an exception is passing through, to where it was raised."""
    recording = moment.recording
    error, found = recording.state(index).value, index
    for earlier in range(index - 1, max(-1, index - _UNWINDING_FOLLOWED), -1):
        step = recording.step(earlier)
        if step.event == "exception" and recording.state(earlier).value == error:
            found = earlier
        elif step.detail != "unwind":
            break
    return found


def exception_text(moment: Moment, index: int) -> str:
    message = message_at(moment, index)
    name = exception_name(moment.recording.state(index))
    return code(shortened(f"{name}: {message}" if message else name, 300))


def exception_account(moment: Moment, index: int, with_causes: bool = True) -> Iterator[Fact]:
    """`moment` is the line that raised, and `index` its `exception` step."""
    recording, state = moment.recording, moment.recording.state(index)
    failure = recording.ending.failure
    failure = failure if failure and failure.step == index else None
    test = next((each for each in verdicts(recording) if each.failed and each.step == index), None)
    yield Fact(
        f"{code(moment.source)} at {moment.where} raises {exception_text(moment, index)}.", index
    )
    moment = moment.from_its_start()
    plain, is_check = explain_exception(moment, index), exception_name(state) == "AssertionError"
    if plain is not None:
        yield Fact(plain.happened, moment.index if plain.step is None else plain.step)
    elif reads := [
        f"{code(name)} = {code(text)}" for name, text in moment.reads() if name != "self"
    ]:
        yield Fact(f"There, {listed(reads[:5])}.", moment.index)
    if is_check and moment.compared:
        difference = causes.first_difference(*map(moment.value, moment.compared))
        yield from [Fact(difference, moment.index)] if difference else ()
    yield from call_facts(moment)
    if library := (failure and failure.library) or (test and test.library):
        yield _in_a_child(recording, library) or _inside_a_library(library)
    yield from _stack_facts(moment)
    if failure is None and test is None:
        yield from _catch(moment, index)
    elif failure and moment.stop == len(recording):
        yield Fact("Nothing catches it, so the program ends.")
    if not with_causes:
        return
    tests = {state.stack[0].code.file} if test else set()
    tests |= {moment.step.file} if test and is_check and "test" in moment.step.file else set()
    tests = tests if len(tests) < len(recording.sources) else set()
    leads = _leads(moment, index, plain.blamed if plain else None)
    earlier = _being_handled(moment) if isinstance(moment.statement, ast.Raise) else None
    if earlier is not None:
        yield Fact("It is raised while handling an earlier one:")
        yield from exception_account(moment.at(earlier), earlier)
        return
    cited: list[int] = []
    limit = _CAUSES_SHOWN_FOR_A_CHECK if is_check or test else _CAUSES_SHOWN
    if isinstance(moment.statement, ast.Raise) or (test and moment.step.file not in tests):
        for fact, more in causes.condition_leads(moment, tests):
            yield fact
            cited.append(fact.step or 0)
            leads = more if isinstance(moment.statement, ast.Raise) else leads + more
    yield from causes.cause_facts(moment, leads, limit, tests, cited)
    if test is not None:
        yield from causes.only_when_failing(moment, test, tests)
    elif plain and plain.advice:
        yield Fact(plain.advice, None, "advice")


def _leads(moment: Moment, index: int, blamed: ast.AST | None) -> list[Lead]:
    recording, monitor = moment.recording, moment.monitor
    failing = moment.workings and moment.workings.failing
    blamed = blamed or (failing.node if failing else None)
    parts = causes.sides_of(moment) or ([(blamed, "")] if blamed else [])
    leads = [
        Lead(origin, wrong)
        for node, wrong in parts
        for origin in part_inputs(recording, index, node, monitor=monitor)
    ]
    leads = leads or [Lead(origin) for origin in line_inputs(recording, index, monitor=monitor)]
    return [lead for lead in leads if lead.origin.step <= index]


def _in_a_child(recording: Recording, library: str) -> Fact | None:
    """A pool raises its worker's exception again, and its own code explains nothing."""
    if raised := raised_in_child(recording) if recording.children else None:
        return Fact(f"{raised.sentence} That is in {code(raised.path.name)}.")
    is_pool = library.startswith(
        ("multiprocessing.pool:get", "multiprocessing.pool:next", "concurrent.futures._base")
    )
    if is_pool and recording.ending.started_children and not recording.settings.children:
        return Fact(
            "It was passed on from a worker, and child processes were not recorded. To see the "
            f"line that raised it, record again with {code('--children')}."
        )
    return None


def _inside_a_library(library: str) -> Fact:
    module, _, function = library.partition(":")
    package = module.partition(".")[0]
    return Fact(
        f"It was raised inside {code(f'{module}.{function}')}, whose code was not recorded. "
        f"To see inside it, record again with {code(f'--include {package}')}.",
        library=package,
    )


def _stack_facts(moment: Moment) -> Iterator[Fact]:
    recording = moment.recording
    frames = [frame for frame in moment.state.stack[1:] if not frame.code.name.startswith("<")]
    for frame in frames[::-1][:_FRAMES_SHOWN]:
        caller = called_from(moment, recording.state(frame.call_step))
        call = call_name(recording, frame.call_step)
        yield Fact(f"That is inside {call}, called from {caller}.", frame.call_step)
    if len(frames) > _FRAMES_SHOWN:
        yield Fact(f"In all, {len(frames):,} calls are under way.")


def _last_exception(moment: Moment, frame: int, before: int) -> int | None:
    raises = sites_where(moment.recording, lambda site: site.event == "exception")
    return nearest(
        moment.recording, lambda c: raises[c.site] & (c.frame == frame), before, BACKWARD
    )


def _being_handled(moment: Moment) -> int | None:
    _, path = scope_of(moment.recording, moment.step.file, moment.step.line)
    if not any(isinstance(node, ast.ExceptHandler) for node in path):
        return None
    found = _last_exception(moment, moment.step.frame, moment.index)
    return None if found is None else first_raise(moment, found)


def _catch(moment: Moment, index: int) -> Iterator[Fact]:
    recording, thread = moment.recording, moment.step.thread
    is_line = site_tables(recording).is_line
    lines = each_match(
        recording, lambda c: is_line[c.site] & (c.thread == thread), index, moment.stop
    )
    for step in map(recording.step, itertools.islice(lines, 1)):
        unwinds = (s for s in recording.steps(index, step.index) if s.detail == "unwind")
        swallowed = next((s for s in unwinds if _is_swallowed(moment, s.index)), None)
        if swallowed is not None:
            text = (
                f"It leaves {code(swallowed.function)}, and code that was not recorded catches it."
            )
            yield Fact(text, swallowed.index)
        elif moment.at(step.index).source.startswith("except"):
            place = where(recording, step.file, step.line)
            yield Fact(f"It goes to the {code('except')} at {place}.", step.index)


def _is_swallowed(moment: Moment, unwind: int) -> bool:
    """The exception left a recorded frame, and the recorded frame under it never saw it."""
    recording, step = moment.recording, moment.recording.step(unwind)
    if not step.depth:
        return step.site.code.kind != "module" and unwind < len(recording) - 1
    frame = recording.step(caller_step(recording, unwind)).frame
    following = nearest(recording, lambda c: c.frame == frame, unwind, FORWARD, moment.monitor)
    return following is not None and recording.step(following).event != "exception"


def caught_by_a_library(moment: Moment, within: range) -> Iterator[int]:
    """The program's exceptions that a framework, a pool or an event loop caught, latest first."""
    recording = moment.recording
    unwinds = sites_where(recording, lambda s: s.detail == "unwind" and s.code.name[:2] != "__")
    reported = {test.step for test in verdicts(recording)}
    reported |= {recording.ending.failure.step} if recording.ending.failure else set()  # type: ignore[arg-type]
    tested = [test.steps for test in verdicts(recording)]
    stop = within.stop if unwinds.any() else within.start
    found = each_match(
        recording, lambda c: unwinds[c.site], within.start, stop, BACKWARD, moment.monitor
    )
    for step in map(recording.step, itertools.islice(found, _UNWINDS_TRIED)):
        is_a_test = not step.depth and any(step.index in steps for steps in tested)
        if is_a_test or not _is_swallowed(moment, step.index):
            continue
        raised = _last_exception(moment, step.frame, step.index)
        caller = moment.at(caller_step(recording, step.index)).source.lower() if step.depth else ""
        expected = any(word in caller for word in ("raises", "hasattr(", "getattr("))
        if raised is None or expected or exception_name(recording.state(raised)) in _SIGNALS:
            continue
        if (raised := first_raise(moment, raised)) not in reported:
            yield raised
