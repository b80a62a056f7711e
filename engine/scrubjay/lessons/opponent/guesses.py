"""The neural debugger's answer to a question. It is shown no more than the student is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from scrubjay.lessons.lesson import Part
from scrubjay.lessons.tasks import Task
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.operations import OperationModel
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.what_if import Imagined, WhatIfChange, imagine
from scrubjay.prediction.wording import percent
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step

STEPS_IMAGINED = 600


@dataclass(frozen=True)
class ModelAnswer:
    answer: tuple[str, ...]
    """Empty if it abstains."""
    note: str
    """How sure it is, or why it abstains. Empty if there was nothing to compute."""
    misconception: str = ""
    """The one that it was held to, if it played a beginner."""


class _Abstains(Exception):
    pass


def guess(
    task: Task,
    recording: Recording,
    model: OperationModel,
    monitor: Monitor = UNWATCHED,
) -> ModelAnswer:
    """Only `task.part` and `task.step` are used: never its truth, or where that is revealed."""
    start = recording.step(task.step)
    if task.part.kind != "before":
        future = imagine(recording, model, task.step, WhatIfChange(), monitor)
        return guess_from(task.part, start, future)
    past = NeuralPredictor(model).predict(
        recording, task.step, "inverse-step-over", cancelled=monitor.cancelled
    )
    return guess_from(task.part, start, [Imagined(past, start.depth)])


def guess_from(
    part: Part, start: Step, steps: Iterable[Imagined], unless_it_raises: bool = False
) -> ModelAnswer:
    """Read the answer off the steps that are imagined to follow `start`."""
    guesser = _Guesser(part, start, steps, unless_it_raises)
    ask = {
        "next-line": guesser.next_line,
        "value": guesser.value,
        "before": guesser.before,
        "output": guesser.output,
        "result": guesser.result,
        "table": guesser.table,
    }[part.kind]
    try:
        answer = tuple(ask())
        return ModelAnswer(
            answer, f"{percent(guesser.confidence)} sure" if guesser.computed else ""
        )
    except _Abstains as reason:
        return ModelAnswer((), str(reason))


class _Guesser:
    def __init__(
        self, part: Part, start: Step, steps: Iterable[Imagined], unless_it_raises: bool
    ) -> None:
        self._part = part
        self._start = start
        self._steps = steps
        self._unless_it_raises = unless_it_raises and part.kind in ("value", "result", "table")
        self._printed = ""
        self.confidence = 1.0
        self.computed = False

    def next_line(self) -> Iterator[str]:
        for state, _ in self._future():
            if state.event == "line":
                yield str(state.line)
                return
        raise _Abstains("It expects the program to end.")

    def value(self) -> Iterator[str]:
        yield from self._columns(self._on_this_level(self._future()))

    def output(self) -> Iterator[str]:
        future = self._future()
        if self._part.to_end:
            for _ in future:
                pass
        else:
            self._on_this_level(future)
        yield self._printed.rstrip("\n") or "(nothing)"

    def result(self) -> Iterator[str]:
        future = self._future()
        while (state := self._on_this_level(future)).event != "return":
            pass
        yield state.value or "None"

    def table(self) -> Iterator[str]:
        future, start = self._future(), self._start
        depths, rows = [start.depth], 0
        for state, depth in future:
            if depths and depth == depths[-1]:
                depths.pop()
                yield from self._columns(state)
                if (rows := rows + 1) == self._part.rows:
                    return
            if (state.event, state.line, state.function) == ("line", start.line, start.function):
                depths.append(depth)
        raise _Abstains("It expects the line to run fewer times.")

    def before(self) -> Iterator[str]:
        yield from self._columns(next(self._future())[0])

    def _future(self) -> Iterator[tuple[Snapshot, int]]:
        for imagined in islice(self._steps, STEPS_IMAGINED):
            state = imagined.prediction.state
            if state is None:
                raise _Abstains(imagined.prediction.reason)
            self.confidence = imagined.prediction.confidence
            self.computed |= imagined.prediction.needs_model
            self._printed += imagined.output
            if state.event == "exit":
                return
            raises = state.event == "exception" and imagined.depth <= self._start.depth
            if raises and self._unless_it_raises:
                raise _Abstains("It expects an exception.")
            yield state, imagined.depth
        raise _Abstains("That is too many steps ahead for it.")

    def _on_this_level(self, future: Iterator[tuple[Snapshot, int]]) -> Snapshot:
        for state, depth in future:
            if depth <= self._start.depth:
                return state
        raise _Abstains("It expects the program to end.")

    def _columns(self, state: Snapshot) -> Iterator[str]:
        for name in self._part.of:
            if name not in state.locals:
                raise _Abstains("It predicts only the variables of the running function.")
            yield state.locals[name]
