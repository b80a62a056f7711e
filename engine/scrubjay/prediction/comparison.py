"""A prediction beside what really happened, part by part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.moves import step_into, step_out, step_over
from scrubjay.navigation.scanning import BACKWARD, FORWARD, nearest, sites_where
from scrubjay.prediction.parts import PredictedPart, parts_of
from scrubjay.prediction.predictions import (
    CONFIDENT,
    Action,
    Prediction,
    Predictor,
    Snapshot,
    is_inverse,
)
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.recording.recording import Recording

Verdict: TypeAlias = Literal["match", "mismatch", "abstained"]


@dataclass(frozen=True)
class Comparison:
    step: int
    action: Action
    target: int | None
    """The step that the action really leads to. None for the exit."""
    prediction: Prediction
    actual: Snapshot | None
    """None if the recording does not reach that far."""
    parts: tuple[PredictedPart, ...] = ()

    @property
    def differences(self) -> tuple[PredictedPart, ...]:
        return tuple(part for part in self.parts if not part.same)

    @property
    def verdict(self) -> Verdict:
        if not self.parts:
            return "abstained"
        return "mismatch" if self.differences else "match"

    @property
    def is_confident_mismatch(self) -> bool:
        return self.verdict == "mismatch" and self.prediction.confidence > CONFIDENT


def compare(
    recording: Recording,
    predictor: Predictor,
    step: int,
    action: Action = "step-over",
    line: int | None = None,
    monitor: Monitor = UNWATCHED,
) -> Comparison:
    """`line` is the breakpoint's, in the step's file. By default it is the step's own."""
    prediction = predictor.predict(recording, step, action, line, monitor.cancelled)
    return judge(recording, step, action, prediction, line, monitor.silent())


def predict_each(
    recording: Recording,
    predictor: Predictor,
    steps: Sequence[int],
    action: Action = "step-over",
    line: int | None = None,
    monitor: Monitor = UNWATCHED,
) -> Iterable[Prediction]:
    """All together if the predictor can do that, which is sooner, and else one by one."""
    if together := getattr(predictor, "predict_each", None):
        return list(together(recording, steps, action, line, monitor))
    return (predictor.predict(recording, step, action, line, monitor.cancelled) for step in steps)


def judge(
    recording: Recording,
    step: int,
    action: Action,
    prediction: Prediction,
    line: int | None = None,
    monitor: Monitor | None = None,
) -> Comparison:
    """Set a finished prediction beside the recording."""
    target = target_of(recording, step, action, line, monitor)
    actual = actual_at(recording, target, action)
    if prediction.state is None:
        return Comparison(step, action, target, prediction, actual)
    if actual is None:
        reason = "The recording does not reach the state that was predicted."
        return Comparison(step, action, target, replace(prediction, reason=reason), None)
    # Any one of the pasts on offer may be the true one.
    offers = [parts_of(offer, actual) for offer in (prediction.state, *prediction.alternatives)]
    parts = next((each for each in offers if all(part.same for part in each)), offers[0])
    return Comparison(step, action, target, prediction, actual, parts)


def target_of(
    recording: Recording,
    index: int,
    action: Action,
    line: int | None = None,
    monitor: Monitor | None = None,
) -> int | None:
    monitor = monitor or Monitor()
    direction = BACKWARD if is_inverse(action) else FORWARD
    step = recording.step(index)
    if action.endswith("step-into"):
        return step_into(recording, index, direction, monitor=monitor)
    if action.endswith("step-over"):
        return step_over(recording, index, direction, monitor=monitor)
    if action == "step-return":
        return step_out(recording, index, direction, monitor=monitor)
    if action == "inverse-step-call":
        return recording.state(index).frame.call_step
    if action == "continue":
        return None
    place = (step.file, step.line if line is None else line)
    on_line = sites_where(recording, lambda s: s.event == "line" and (s.code.file, s.line) == place)
    return nearest(
        recording, lambda c: on_line[c.site] & (c.thread == step.thread), index, FORWARD, monitor
    )


def actual_at(recording: Recording, target: int | None, action: Action) -> Snapshot | None:
    if target is not None:
        return recorded_snapshot(recording.state(target))
    ending = recording.ending
    if is_inverse(action):
        return None
    if ending.outcome in ("finished", "exited", "raised"):
        return Snapshot("exit", None, value="error" if ending.exit_code else "normal")
    # Running into a limit is the only sign of an endless run that a recording can hold.
    endless = ending.limit in ("steps", "seconds") and action in ("continue", "breakpoint")
    return Snapshot("exit", None, value="never") if endless else None
