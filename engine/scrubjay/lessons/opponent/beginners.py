"""What the neural debugger answers when it plays a beginner with one misconception.

A belief often goes wrong well before the question: `b = a` is three lines above `print(a)`. So the
model walks up to the question as well, from as early a step as it can follow. It reads nothing
of the recording after that step. A belief is given an answer only where it differs from the
model's own over the same walk, so a slip in arithmetic is never taken for a misconception.
"""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from scrubjay.lessons.opponent.guesses import ModelAnswer, guess_from
from scrubjay.lessons.opponent.mistaken_rules import RULES
from scrubjay.lessons.tasks import Task, next_line_step
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.asking.memory import RememberingModel
from scrubjay.prediction.operations import OperationModel
from scrubjay.prediction.what_if import Imagined, WhatIfChange, imagine
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step

_RUN_UP = 150
"""A walk starts between one and two times this many steps before the question."""
_LONGEST_WALK = 500
_MOST_RESTARTS = 8


class _Walk:
    """One imagined future, worked out only as far as anyone has looked."""

    def __init__(self, steps: Iterator[Imagined]) -> None:
        self._steps = islice(steps, _LONGEST_WALK)
        self._seen: list[Imagined] = []

    def after(self, skipped: int = 0) -> Iterator[Imagined]:
        for position in range(skipped, _LONGEST_WALK):
            self._seen += islice(self._steps, max(0, position + 1 - len(self._seen)))
            if position >= len(self._seen):
                return
            yield self._seen[position]


@dataclass(frozen=True)
class Belief:
    """What a beginner with one misconception answers."""

    guess: ModelAnswer
    differs: bool
    """From the model's own answer."""
    fresh: bool
    """Until the question, the beginner saw the variables just as they are."""


class Beginners:
    """For one recording. It keeps its walks, so later questions cost little."""

    def __init__(self, recording: Recording, model: OperationModel) -> None:
        self._recording = recording
        self._model = RememberingModel(model)
        source = "".join(recording.sources.values())
        self._relevant = [id for id, (_, sign) in RULES.items() if sign in source]
        self._walks: dict[tuple[int, str], tuple[_Walk, Callable[[], bool]]] = {}
        self._monitor = UNWATCHED
        self._lock = threading.Lock()

    def beliefs(self, task: Task, monitor: Monitor = UNWATCHED) -> list[Belief]:
        """For each misconception that the run touches on. Only `part` and `step` are used."""
        if task.part.kind == "before":
            return []
        with self._lock:
            self._monitor = monitor
            try:
                origin = self._origin(task.step)
                found = [self._belief(task, origin, id) for id in self._relevant]
            except BaseException:
                self._walks.clear()  # One of them has been cut short.
                raise
        return sorted(filter(None, found), key=lambda each: (not each.differs, not each.fresh))

    def wrong_answers(self, task: Task, monitor: Monitor = UNWATCHED) -> list[ModelAnswer]:
        return [belief.guess for belief in self.beliefs(task, monitor) if belief.differs]

    def _belief(self, task: Task, origin: int, id: str) -> Belief | None:
        belief = self._from(origin, task, id)
        if origin == task.step or (belief and belief.fresh):
            return belief
        # The beginner was lost earlier. A student sees the true variables, and starts from those.
        here = self._from(task.step, task, id) if self._walk(origin, id)[1]() else None
        if (here and here.differs) or task.part.kind == "next-line":
            return here
        return belief or here

    def _from(self, origin: int, task: Task, id: str) -> Belief | None:
        start = self._recording.step(task.step)
        (plain, _), (believed, applied) = self._walk(origin, ""), self._walk(origin, id)
        skipped = task.step - origin
        arrival = self._arrival(believed, origin, start)
        if arrival is None:
            return None
        theirs = guess_from(task.part, start, believed.after(arrival), unless_it_raises=True)
        own = guess_from(task.part, start, plain.after(skipped))
        if not (theirs.answer and own.answer and applied()):
            return None
        fresh = not skipped or _variables(believed, arrival) == _variables(plain, skipped)
        return Belief(replace(theirs, misconception=id), theirs.answer != own.answer, fresh)

    def _arrival(self, walk: _Walk, origin: int, start: Step) -> int | None:
        """How many imagined steps it takes to come to the same visit of the question's line."""
        steps = self._recording.steps(origin + 1, start.index + 1)
        visits = sum(step.site == start.site and step.depth == start.depth for step in steps)
        if not visits:
            return 0
        for count, imagined in enumerate(walk.after(), 1):
            visits -= _is_at(imagined, start)
            if not visits:
                return count
        return None

    def _origin(self, question: int) -> int:
        """The earliest step from which the model follows the run all the way to the question."""
        early = max(0, question // _RUN_UP - 1) * _RUN_UP
        origin = next_line_step(self._recording, early)
        for _ in range(_MOST_RESTARTS):
            if origin is None or origin >= question:
                break
            real = self._recording.steps(origin + 1, question + 1)
            followed = origin
            for step, imagined in zip(real, self._walk(origin, "")[0].after(), strict=False):
                if not _is_at(imagined, step):
                    break
                followed = step.index
            if followed == question:
                return origin
            origin = next_line_step(self._recording, followed)
        return question

    def _walk(self, origin: int, id: str) -> tuple[_Walk, Callable[[], bool]]:
        """With a way to ask whether the misconception has come into it so far."""
        if (origin, id) not in self._walks:
            rules = RULES[id][0]() if id else None
            change = WhatIfChange(rules=rules)
            steps = imagine(self._recording, self._model, origin, change, self._monitor)
            self._walks[origin, id] = _Walk(steps), lambda: bool(rules and rules.applied)
        return self._walks[origin, id]


def _is_at(imagined: Imagined, step: Step) -> bool:
    state = imagined.prediction.state
    place = state and (state.event, state.line, state.file, imagined.depth)
    return place == (step.event, step.line, step.file, step.depth)


def _variables(walk: _Walk, count: int) -> object:
    state = next(walk.after(count - 1)).prediction.state
    return state and state.locals
