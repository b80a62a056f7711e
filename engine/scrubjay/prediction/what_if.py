"""An imagined future after a change to a variable or to the source. Nothing is executed."""

import ast
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from scrubjay.errors import ScrubjayError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.abstention import DEAD_ENDS, reason_for
from scrubjay.prediction.asking.calculator import Calculator, RememberingModel
from scrubjay.prediction.literals import read_literal
from scrubjay.prediction.neural import account, exit_snapshot
from scrubjay.prediction.operations import OperationModel
from scrubjay.prediction.predictions import Prediction, Snapshot
from scrubjay.prediction.walker.frames import Frame, Override
from scrubjay.prediction.walker.language.statements import Endless, run_statement
from scrubjay.prediction.walker.machine import finish
from scrubjay.prediction.walker.recorded.past import FrameIndex, Past
from scrubjay.prediction.walker.recorded.resumption import Resumption
from scrubjay.prediction.walker.syntax.program import Program
from scrubjay.prediction.walker.syntax.routines import FileRoutines
from scrubjay.prediction.walker.world import World
from scrubjay.recording.recording import Recording


@dataclass(frozen=True)
class WhatIfChange:
    variables: Mapping[str, str] = field(default_factory=dict)
    """Python literals for names, bound in the step's frame."""
    source: str | None = None
    """New text for the step's file."""
    rules: Override | None = None
    """Python as someone wrongly believes it to be."""

    def values(self) -> dict[str, object]:
        """Raises `ScrubjayError` if any part of the change cannot be read."""
        try:
            FileRoutines("the source", self.source or "")
        except (SyntaxError, ValueError, RecursionError) as error:
            raise ScrubjayError(f"The edited source is not valid Python: {error}.") from None
        return {_checked(name): read_literal(text) for name, text in self.variables.items()}


@dataclass(frozen=True)
class Imagined:
    prediction: Prediction
    """Its chain is this step's alone. Its confidence is that of the whole branch so far."""
    depth: int
    output: str = ""
    """What was printed on the way to it."""


def imagine(
    recording: Recording,
    model: OperationModel | RememberingModel,
    step: int,
    change: WhatIfChange,
    monitor: Monitor = UNWATCHED,
) -> Iterator[Imagined]:
    """Each step after `step`, without end if need be. The last is an exit or an abstention.

    Raises `ScrubjayError` at once if the change cannot be read.
    """
    file = recording.step(step).file
    values = change.values()
    edits = {} if change.source is None else {file: change.source}
    past = Past(FrameIndex(recording, Program(recording.sources, edits)), step)
    memory = model if isinstance(model, RememberingModel) else RememberingModel(model)
    return _branch(past, Calculator(memory, monitor=monitor), values, change.rules)


def _checked(name: str) -> str:
    if not name.isidentifier():
        raise ScrubjayError(f"{name!r} is not a variable's name. Choose one such as `total`.")
    return name


def _branch(
    past: Past, calculator: Calculator, values: Mapping[str, object], rules: Override | None
) -> Iterator[Imagined]:
    world = World.at(past, calculator)
    world.override = rules
    world.notices_endless_loops = world.steps_into_calls = True
    output = world.output = []
    counted: dict[str, float] = {}
    confidence, depth = 1.0, past.step(past.present).depth

    def imagined(state: Snapshot | None, reason: str = "") -> Imagined:
        nonlocal confidence
        for key, working in calculator.workings.items():
            if key not in counted:
                confidence *= counted.setdefault(key, working.confidence)
        prediction = replace(
            account(calculator, state, reason), confidence=confidence * bool(state)
        )
        printed = "".join(output)
        output.clear()
        calculator.start_afresh()
        return Imagined(prediction, depth, printed)

    try:
        resumption = Resumption(world, past)
        _define_new_functions(world, past)
        for name, value in values.items():
            resumption.bind(name, value)
        for event in resumption.events():
            calculator.check_cancelled()
            depth = event.depth
            yield imagined(world.snapshot(event))
        yield imagined(exit_snapshot(resumption.machine.result))
    except Endless:
        yield imagined(Snapshot("exit", None, value="never"))
    except DEAD_ENDS as dead_end:
        yield imagined(None, reason_for(dead_end))


def _define_new_functions(world: World, past: Past) -> None:
    """Those that an edit adds above the place that the module has reached."""
    state = world.heap.state
    file, outermost = state.step.file, state.stack[0]
    program = past.index.program
    if not program.is_edited(file):
        return
    outline, scope = program.outline(file), world.heap.globals_of(file)
    is_running = (outermost.code.file, outermost.code.kind) == (file, "module")
    reached = program.line(file, outermost.line) if is_running else math.inf
    frame = Frame(world, outline.module, scope, scope)
    for node in outline.tree.body:
        is_new = isinstance(node, ast.FunctionDef) and node.name not in scope.names
        if is_new and node.lineno < reached:
            finish(frame, run_statement(frame, node))
