"""Walking one version of the program through one scene, to see how its checks turn out."""

import ast
import copy
import difflib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, Protocol, TypeAlias

from scrubjay.assistant.edits.parsed import blocks_of
from scrubjay.assistant.expectations.checks import Check, CheckTracker, TestCode
from scrubjay.assistant.expectations.variations import RecordedProgram, VariedProgram
from scrubjay.errors import Cancelled
from scrubjay.monitor import Monitor
from scrubjay.prediction.abstention import DEAD_ENDS, reason_for
from scrubjay.prediction.asking.calculator import Calculator
from scrubjay.prediction.asking.memory import RememberingModel
from scrubjay.prediction.neural import exit_snapshot
from scrubjay.prediction.walker.frames import Frame, Thrown
from scrubjay.prediction.walker.language.statements import Endless, Jump, returning, run_block
from scrubjay.prediction.walker.machine import Event, Machine
from scrubjay.prediction.walker.recorded.past import FrameIndex, Past
from scrubjay.prediction.walker.recorded.resumption import Resumption
from scrubjay.prediction.walker.world import World
from scrubjay.source.statements import path_to

Result: TypeAlias = Literal["passed", "failed", "ended", "unknown", "unfinished"]
"""`ended` is the end of the test or script. A walk that runs out of steps is `unfinished`."""
Version: TypeAlias = RecordedProgram | VariedProgram

MOST_LATER_CHECKS = 12
_MOST_LATER_FAILURES = 2
_LATER_STEPS = 600


class ValueJudge(Protocol):
    def __call__(self, world: World, event: Event, line: int) -> bool | None:
        """Whether the value is as wanted, once a step shows that."""


@dataclass(frozen=True)
class Scene:
    """A stretch of the recording to imagine again."""

    start: int
    length: int
    """How many steps it took when it was recorded."""
    depth: int
    """That of the test's own frame."""
    under_way: tuple[Check, int] | None
    """The check that `start` is in, and its depth."""
    passed: int
    """How many checks passed on the way."""
    fails: bool = False
    """Whether it then comes to a failure: that of `check`, a wrong value, or else a crash."""
    is_endless: bool = False
    crashes: bool = False
    """Whether its failure is an exception that no check raised."""
    check: Check | None = None
    make_judge: Callable[[], ValueJudge] | None = None


@dataclass
class VariationTrial:
    result: Result = "unknown"
    """Of the scene: `passed` if its checks still pass and its failure has gone."""
    passed: int = 0
    """How many of the checks that had passed did so again."""
    steps: int = 0
    confidence: float = 1.0
    """The model's, in the answers that decided the result."""
    reason: str = ""
    nearness: float = -0.5
    """If the failing check came to a verdict, how alike its two sides were, from 0 to 1."""
    deepest: int = 0
    later: list[tuple[Result, float]] = field(default_factory=list)
    """Checks that the recorded run never came to, each with the model's confidence."""

    def outlives(self, scene: Scene) -> bool:
        """Whether it came to no verdict, but got as far as a run that crashed, and did not."""
        is_open = self.result in ("unknown", "unfinished") and self.passed == scene.passed
        return is_open and scene.crashes and not scene.is_endless and self.steps >= scene.length


def past_at(index: FrameIndex, start: int) -> Past:
    """One that remembers what it reads, since every variation reads the same."""
    past = Past(index, start)
    for name in ("step", "state", "call_of", "visit", "calls_between"):
        setattr(past, name, lru_cache(maxsize=512)(getattr(past, name)))
    return past


def begin(past: Past, version: Version, calculator: Calculator) -> tuple[World, Iterator[Event]]:
    past = copy.copy(past)
    past.index = copy.copy(past.index)
    past.index.program = version
    world = World.at(past, calculator)
    world.notices_endless_loops = True
    return world, Resumption(world, past).events()


@dataclass(frozen=True)
class Allowance:
    """For each check. Steps alone would not hold back a list that doubles on every lap."""

    steps: int
    questions: int
    must_stop: Callable[[], bool]


class _Spent(Exception):
    """The walk has asked all the questions that it may."""


class _WatchingCalculator(Calculator):
    compared: tuple[Any, ...] = ()
    """The operands of the latest `==`."""

    def compute(
        self, kind: Any, name: str, operands: tuple[Any, ...], keywords: Mapping[str, Any]
    ) -> Any:
        if name == "==":
            self.compared = operands
        return super().compute(kind, name, operands, keywords)


def _likeness(compared: tuple[Any, ...]) -> float:
    """From 0 to 1, of the two sides of an `==` that was false."""
    if len(compared) != 2 or type(compared[0]) is not type(compared[1]):
        return 0.0
    if isinstance(compared[0], float) and math.isclose(*compared, rel_tol=1e-3):
        return 1.0
    if not isinstance(compared[0], str | list | tuple | dict):
        return 0.2
    parts = (islice(each.items() if isinstance(each, dict) else each, 100) for each in compared)
    left, right = ([*map(repr, each)] for each in parts)
    return 0.2 + 0.8 * difflib.SequenceMatcher(None, left, right).ratio()


class Walk:
    def __init__(
        self,
        past: Past,
        tests: TestCode,
        scene: Scene,
        version: Version,
        model: RememberingModel,
        allowance: Allowance,
    ) -> None:
        self.questions = 0
        """How many it has asked that were more than a repeat."""
        self._tests = tests
        self._scene = scene
        self._version = version
        self._calculator = _WatchingCalculator(
            model, monitor=Monitor(cancelled=self._count_question)
        )
        self._allowance = allowance
        self._past = past
        self._tracker = CheckTracker(*scene.under_way or ())
        self._judge = scene.make_judge() if scene.make_judge else None
        self._judged: bool | None = None
        self._events: Iterator[Event] | None = None
        self._latest_check: Check | None = None
        self._checker: tuple[Frame, int, int] | None = None
        """The frame, depth and line of the latest check that began."""
        self._raised: object = None
        self._is_over = False
        self._trial = VariationTrial()

    def _count_question(self) -> bool:
        self.questions += 1
        if self.questions > self._allowance.questions:
            raise _Spent
        return not self.questions % 16 and self._allowance.must_stop()

    def through_scene(self) -> VariationTrial:
        trial, scene = self._trial, self._scene
        while trial.passed < scene.passed:
            if (result := self._next()) != "passed":
                return self._decided("failed" if result == "ended" else result)
            trial.passed += 1
        return self._decided(self._failure_result() if scene.fails else "passed")

    def _decided(self, result: Result) -> VariationTrial:
        self._trial.result, self._trial.confidence = result, self._calculator.confidence
        return self._trial

    def _failure_result(self) -> Result:
        scene, result = self._scene, self._next()
        if scene.make_judge:
            while result == "passed" and self._judged is None:
                result = self._next()
            return "failed" if result == "ended" else result
        if scene.check:
            # A check that never runs has not been passed.
            if result != "failed" or self._latest_check != scene.check:
                is_dodged = result in ("passed", "ended") and self._latest_check != scene.check
                return "failed" if is_dodged else result
            if self._is_assertion():
                self._trial.nearness = _likeness(self._calculator.compared)
                self._skip_statement()
            return result
        if result == "failed" and self._latest_check and self._is_assertion():
            self._trial.later.append(("failed", self._calculator.confidence))
            self._skip_statement()
            return "passed"
        return "passed" if result == "ended" else result

    def _is_assertion(self) -> bool:
        return getattr(getattr(self._raised, "cls", None), "name", "") == "AssertionError"

    def past_scene(self) -> None:
        """Go on to the checks that the failure kept from running. Each may fail by itself."""
        trial, allowance = self._trial, self._allowance
        steps = max(allowance.steps, _LATER_STEPS)
        allowance = replace(allowance, questions=max(allowance.questions, _LATER_STEPS))
        while not self._is_over and len(trial.later) < MOST_LATER_CHECKS:
            self._calculator.start_afresh()
            self._allowance, self.questions = replace(allowance, steps=trial.steps + steps), 0
            result = self._next()
            if result == "ended":
                return
            trial.later.append((result, self._calculator.confidence))
            if result != "passed":
                if sum(each != "passed" for each, _ in trial.later) >= _MOST_LATER_FAILURES:
                    return
                self._skip_statement()

    def _skip_statement(self) -> None:
        """Go on after the check that did not pass, or after the loop that it is in."""
        if self._checker is None:
            self._is_over = True
            return
        (frame, depth, line), self._checker = self._checker, None
        rest = _statements_after(frame.routine.node, line)
        frame.walk = returning(frame, run_block(frame, rest))
        self._events, self._is_over = Machine(depth=depth).resume(frame), not rest
        self._tracker.begin(None, 0)

    def _next(self) -> Result:
        """Walk until a check is over."""
        trial = self._trial
        self._latest_check = None
        try:
            if self._is_over:
                return "ended"
            if self._events is None:
                self._world, self._events = begin(self._past, self._version, self._calculator)
            for event in self._events:
                trial.steps += 1
                if (result := self._see(event)) is not None:
                    return result
                self._calculator.compared, trial.deepest = (), max(trial.deepest, event.depth)
                if trial.steps >= self._allowance.steps:
                    return "unfinished"
                if not trial.steps % 64 and self._allowance.must_stop():
                    raise Cancelled
        except _Spent:
            return "unfinished"
        except (Endless, Jump):  # A `break` outside any loop parses, but does not compile.
            return "failed"
        except DEAD_ENDS as dead_end:
            trial.reason = reason_for(dead_end)
            return "unknown"
        self._is_over = True
        return "ended"

    def _see(self, event: Event) -> Result | None:
        tracker, frame = self._tracker, event.frame
        if not self._judge and tracker.check and event.depth > tracker.depth:
            return None
        line = self._version.recorded_line(frame) or 0
        if self._judge and (judged := self._judge(self._world, event, line)) is not None:
            self._judge, self._judged = None, judged
            self._is_over = event.kind == "return" and event.depth <= self._scene.depth
            return "passed" if judged else "failed"
        file = frame.routine.outline.file
        result: Result | None = None
        if event.kind == "exception":
            self._raised = event.value
        if tracker.check and event.depth == tracker.depth:
            self._checker = self._checker or (frame, event.depth, frame.line)
        passed = tracker.ends(event.kind, line, event.depth, event.unwinding)
        if passed is not None:
            self._latest_check = tracker.check
            tracker.begin(None, 0)
            result = "passed" if passed else "failed"
        if event.kind == "line" and tracker.check is None:
            tracker.begin(self._tests.check_at(file, frame.routine.name, line), event.depth)
            if tracker.check:
                self._checker = frame, event.depth, frame.line
        if event.kind == "return" and event.depth <= self._scene.depth:
            self._is_over = True
            crashed = event.unwinding and exit_snapshot(Thrown(self._raised)).value == "error"
            return result or ("failed" if crashed else "ended")
        return result


def _statements_after(owner: ast.AST, line: int) -> list[ast.stmt]:
    rest: list[ast.stmt] = []
    for node in path_to(getattr(owner, "body", ()), line):
        block = next(block for block in blocks_of(owner) if node in block)
        assert isinstance(node, ast.stmt)
        rest = block[block.index(node) + 1 :] + rest
        if not isinstance(node, ast.If):
            break
        owner = node
    return rest
