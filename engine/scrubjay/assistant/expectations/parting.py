"""The first step at which an imagined run parts from the recorded one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from scrubjay.assistant.expectations.expectation import ImaginedStep
from scrubjay.assistant.expectations.scenes import Stage
from scrubjay.assistant.expectations.trial import Version, begin
from scrubjay.assistant.expectations.variations import Variation, VariedProgram
from scrubjay.navigation.variables.origins import statement_start
from scrubjay.prediction.abstention import DEAD_ENDS
from scrubjay.prediction.asking.calculator import Calculator
from scrubjay.prediction.parts import PredictedPart, parts_of
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.prediction.walker.language.statements import Endless
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import is_expression_name
from scrubjay.source.outline import outline

LONGEST_FUTURE = 300


@dataclass(frozen=True)
class Parting:
    step: int
    """The recorded line from which the two go on differently."""
    expected: Snapshot
    """Its line is numbered as in the recording."""
    actual: Snapshot
    parts: tuple[PredictedPart, ...]
    """The variables and results that differ."""
    future: tuple[ImaginedStep, ...]


@dataclass(frozen=True)
class _Moment:
    state: Snapshot
    depth: int
    number: int
    """A recorded step, or a place in the list of imagined ones."""


def find_parting(
    stage: Stage, variation: Variation, start: int, steps: int, calculator: Calculator
) -> Parting | None:
    """None if nothing differs in so many steps, but for what the model gets wrong either way."""
    recording = stage.survey.recording
    shown: list[ImaginedStep] = []
    varied = _imagined(stage, VariedProgram(variation), start, steps, calculator, shown)
    control = _imagined(stage, stage.program, start, steps, calculator, [])
    surviving = set(variation.recorded_lines.values())

    def survives(moment: _Moment) -> bool:
        state = moment.state
        is_gone = state.line in variation.replaced_lines and state.line not in surviving
        return not (is_gone and state.event == "line" and state.file == variation.file)

    def statements(moments: Iterator[_Moment]) -> Iterator[_Moment]:
        return _statement_by_statement(recording, start, filter(survives, moments))

    recorded, controls = statements(_recorded(recording, start)), statements(control)
    agreed = 0
    for actual, expected in zip(recorded, statements(varied), strict=False):
        unedited = next(controls, None)
        parts = _differences(expected.state, actual.state)
        if unedited and _place(unedited.state) == _place(actual.state):
            edits_doing = {part.name for part in _differences(expected.state, unedited.state)}
            parts = tuple(part for part in parts if part.name in edits_doing)
        if parts or _place(expected.state) != _place(actual.state):
            for _ in islice(varied, LONGEST_FUTURE):
                pass
            step = _line_before(recording, actual.number, start)
            return Parting(step, expected.state, actual.state, parts, tuple(shown[agreed:]))
        agreed = expected.number + 1
    return None


def _place(state: Snapshot) -> tuple[str, str, int | None]:
    return state.event, state.function, state.line if state.event == "line" else None


def _differences(one: Snapshot, other: Snapshot) -> tuple[PredictedPart, ...]:
    """A call that only one of them makes has its own variables, which say nothing of the other."""
    if one.function != other.function or (one.event == "call") != (other.event == "call"):
        return ()
    kinds = ("variable", "value") if one.event == other.event else ("variable",)
    return tuple(part for part in parts_of(one, other) if part.kind in kinds and not part.same)


def _statement_by_statement(
    recording: Recording, start: int, moments: Iterator[_Moment]
) -> Iterator[_Moment]:
    """One `line` moment for each run of a statement, at its first line."""

    def first_line(file: str, line: int | None) -> int | None:
        statement = outline(recording, file).statement_at(line or 0)
        return statement.lineno if statement else line

    stack = recording.state(start).stack
    running = {depth: first_line(f.code.file, f.line) for depth, f in enumerate(stack)}
    if recording.step(start).event == "call":
        running[len(stack) - 1] = None
    for moment in moments:
        state = moment.state
        if state.event == "call":
            running[moment.depth] = None
        if state.event != "line":
            yield moment
        elif running.get(moment.depth) != (line := first_line(state.file, state.line)):
            running[moment.depth] = line
            yield replace(moment, state=replace(state, line=line))


def _recorded(recording: Recording, start: int) -> Iterator[_Moment]:
    thread = recording.step(start).thread
    for step in recording.steps(start + 1):
        if step.thread == thread and not is_expression_name(step.function):
            yield _Moment(recorded_snapshot(recording.state(step.index)), step.depth, step.index)


def _imagined(
    stage: Stage,
    version: Version,
    start: int,
    steps: int,
    calculator: Calculator,
    shown: list[ImaginedStep],
) -> Iterator[_Moment]:
    """Those on lines that the recording also has. `shown` gets them all."""
    with suppress(Endless, *DEAD_ENDS):
        world, events = begin(stage.past_at(start), version, calculator)
        world.steps_into_calls = True
        for event in islice(events, steps):
            if is_expression_name(event.frame.routine.name):
                continue
            state = world.snapshot(event)
            number, source = version.recorded_line(event.frame), version.source_line(event.frame)
            place = state.event, state.file, number, source, state.function, event.depth
            shown.append(ImaginedStep(*place, dict(state.locals), state.value))
            if number is not None or state.event != "line":
                yield _Moment(replace(state, line=number), event.depth, len(shown) - 1)


def _line_before(recording: Recording, index: int, start: int) -> int:
    """The start of the statement that led to this step, with any calls that it made."""
    step = recording.step(index)
    state = recording.state(index)
    if step.event == "call" and state.frame.caller_step is not None:
        callers = [frame for frame in state.stack[:-1] if not is_expression_name(frame.code.name)]
        return statement_start(recording, callers[-1].step) if callers else start
    for earlier in map(recording.step, range(index - 1, state.frame.call_step - 1, -1)):
        if earlier.frame == step.frame and earlier.event == "line":
            return statement_start(recording, earlier.index)
    return state.frame.call_step
