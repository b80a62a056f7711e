"""The bundled predictor: the walker does the bookkeeping, and a small model computes."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.abstention import DEAD_ENDS, Abstention, reason_for
from scrubjay.prediction.asking.batches import side_by_side
from scrubjay.prediction.asking.calculator import Calculator, RememberingModel
from scrubjay.prediction.inverse.pasts import offer_pasts
from scrubjay.prediction.operations import OperationModel
from scrubjay.prediction.partial import PartlyKnown, the_rest
from scrubjay.prediction.predictions import Action, Prediction, Snapshot, is_inverse
from scrubjay.prediction.walker.frames import Thrown
from scrubjay.prediction.walker.language.statements import Endless
from scrubjay.prediction.walker.machine import Event, limited
from scrubjay.prediction.walker.objects import Object, is_a
from scrubjay.prediction.walker.recorded.past import FrameIndex, Past
from scrubjay.prediction.walker.recorded.resumption import Resumption
from scrubjay.prediction.walker.syntax.program import Program
from scrubjay.prediction.walker.world import World
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step

WALKER_VERSION = 4
"""Part of the identity. Raise it when the walker's answers change, to drop kept ones."""


class NeuralPredictor:
    """For one thread at a time. With `crops` off, an operation is only ever asked whole."""

    def __init__(self, model: OperationModel, crops: bool = True) -> None:
        self.operation_model = model
        self._model = RememberingModel(model)
        self._crops = crops
        self._index: FrameIndex | None = None

    @property
    def identity(self) -> str:
        return f"{self._model.identity}/walker-{WALKER_VERSION}{'' if self._crops else '-whole'}"

    def predict(
        self,
        recording: Recording,
        step: int,
        action: Action = "step-over",
        line: int | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Prediction:
        return self._predict(
            recording, step, action, line, Monitor(cancelled=cancelled), self._model
        )

    def predict_each(
        self,
        recording: Recording,
        steps: Iterable[int],
        action: Action = "step-over",
        line: int | None = None,
        monitor: Monitor = UNWATCHED,
    ) -> list[Prediction]:
        """As `predict` for each step, but sooner: the model gets their questions in batches."""
        jobs = (partial(self._predict, recording, step, action, line, monitor) for step in steps)
        return side_by_side(self._model, jobs)

    def _predict(
        self,
        recording: Recording,
        step: int,
        action: Action,
        line: int | None,
        monitor: Monitor,
        model: RememberingModel,
    ) -> Prediction:
        if self._index is None or self._index.recording is not recording:
            self._index = FrameIndex(recording, Program(recording.sources))
        calculator = Calculator(model, self._crops, monitor)
        past = Past(self._index, step)
        world = World.at(past, calculator)
        try:
            if is_inverse(action):
                return offer_pasts(world, action)
            return account(calculator, _forward(world, past, action, line))
        except PartlyKnown as known:
            return replace(account(calculator, None, str(known)), missing=known.missing)
        except DEAD_ENDS as dead_end:
            return account(calculator, None, reason_for(dead_end))


def account(calculator: Calculator, state: Snapshot | None, reason: str = "") -> Prediction:
    chain = tuple(calculator.workings.values())
    return Prediction(
        state,
        confidence=calculator.confidence if state else 0.0,
        reason=reason,
        needs_model=calculator.was_needed or state is None,
        chain=chain,
        cropped=any(working.cropped for working in chain),
    )


def _forward(world: World, past: Past, action: Action, line: int | None) -> Snapshot:
    world.notices_endless_loops = action in ("continue", "breakpoint")
    world.steps_into_calls = action == "step-into"
    start = past.step(past.present)
    arrived = _goal(start, action, line)
    resumption = Resumption(world, past)
    gaps: list[tuple[ast.expr, str]] = []
    if action == "step-over" and start.event == "line":
        resumption.top().gaps = gaps
    try:
        event = next(filter(arrived, limited(resumption.events())), None)
        state = world.snapshot(event, allows_gaps=bool(gaps)) if event else None
    except Endless:
        if not gaps:
            return Snapshot("exit", None, value="never")
        state = None
    except DEAD_ENDS:
        if not gaps:
            raise
        state = None
    if gaps:
        if state is None:
            raise Abstention(gaps[0][1])
        raise the_rest(resumption.top(), start.line, gaps, state)
    return state or exit_snapshot(resumption.machine.result)


def _goal(start: Step, action: Action, line: int | None) -> Callable[[Event], bool]:
    leaving = start.event == "return"
    if action == "step-into" or (leaving and start.depth == 0 and action.startswith("step")):
        return lambda event: True
    if action == "step-over" or (action == "step-return" and leaving):
        return lambda event: event.depth <= start.depth - leaving
    if action == "step-return":
        return lambda event: event.depth <= start.depth and event.kind == "return"
    place = ("line", start.file, start.line if line is None else line)
    return lambda event: (
        action == "breakpoint"
        and (event.kind, event.frame.routine.outline.file, event.frame.line) == place
    )


def exit_snapshot(result: Object) -> Snapshot:
    failed = isinstance(result, Thrown)
    if failed and is_a(result.exception, "SystemExit"):
        failed = result.exception.arguments not in ((), (0,), (None,))
    return Snapshot("exit", None, value="error" if failed else "normal")
