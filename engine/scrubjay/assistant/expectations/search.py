"""Imagining variations, likeliest first, and weighing those under which the failure goes away."""

import ast
import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from scrubjay.assistant.expectations.proposals import Listing, Proposals
from scrubjay.assistant.expectations.scenes import LONGEST_SCENE, Setting, Stage, most_steps
from scrubjay.assistant.expectations.trial import Result
from scrubjay.assistant.expectations.variations import Reach, Variation, VariedProgram
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.errors import Cancelled
from scrubjay.prediction.asking.batches import side_by_side
from scrubjay.prediction.asking.memory import RememberingModel

_UNFOLLOWED = 3.0
_MOST_PUT_ASIDE = 150
_RIVALS_WITHIN = 3.0
"""Once something fits, variations are tried while they could come this near to its cost."""
_PATIENCE, _PATIENCE_COST = 5, 2.5
"""A walk that ran out of steps gets this many times as many, as if its edit cost this much more."""

# Evidence is in the units of an edit's cost. Each makes a variation e times less likely.
_SPOILS_A_CHECK = 4.0
_FAILS_A_LATER_CHECK = 2.0
_UNKNOWN_CHECK = 0.5
_MIDWAY = 1.0
_NEAR_MISS, _NEARNESS = 7.0, 3.0
_RUNAWAY = 10


@dataclass
class Fit:
    """A variation under which the failure goes away, or at least the result comes nearer."""

    variation: Variation
    setting: Setting
    cures: bool
    cost: float
    """How unlikely it is, by its edit, its line and the evidence."""
    steps: int
    """How many it took to get past the failure."""
    checks: list[Result] = field(default_factory=list)
    """How every other check that was imagined turned out."""


@dataclass(frozen=True)
class _Waiting:
    variation: Variation
    cost: float
    patience: int = 1
    listing: Listing | None = None
    """If it stands for a line's edits, which are listed once the walker is known to follow it."""


class ExpectationSearch:
    def __init__(self, stage: Stage, suspects: Sequence[Suspect]) -> None:
        self.fits: list[Fit] = []
        self.imagined = 0
        self._put_aside: dict[Reach, list[_Waiting]] = {}
        self._prepared: dict[Reach, list[Setting]] = {}
        self._stage = stage
        self._queue: list[tuple[float, int, _Waiting]] = []
        self._order = itertools.count()
        self._seen: set[tuple[str, int]] = set()
        self._ceiling = math.inf
        self._nearest: dict[tuple[str, int], float] = {}
        self._proposals = Proposals(stage)
        self.propose(self._proposals.first(suspects))
        for cost, place, listing in self._proposals.later(suspects):
            self._push(cost, _Waiting(place, cost, listing=listing))

    def propose(self, variations: Iterable[tuple[float, Variation]]) -> None:
        for cost, variation in variations:
            self._push(cost, _Waiting(variation, cost))

    def _push(self, priority: float, waiting: _Waiting) -> None:
        heapq.heappush(self._queue, (priority, next(self._order), waiting))

    @property
    def obstacle(self) -> str | None:
        """Why the walker never came to the failure, if it never did."""
        found = [each for settings in self._prepared.values() for each in settings]
        if not self._prepared or any(each.is_faithful for each in found):
            return None
        return next((each.control.reason for each in found if each.control.reason), "")

    def run(self, model: RememberingModel, report: Callable[[], None]) -> bool:
        """False if it had to stop with variations left that were worth trying."""
        try:
            while side_by_side(model, self._jobs(report)):
                pass
        except Cancelled:
            return False
        return True

    def _jobs(self, report: Callable[[], None]) -> Iterator[Callable[[RememberingModel], None]]:
        """A variation is put aside while another walk finds the scenes for its reach."""
        while sum(map(len, self._put_aside.values())) < _MOST_PUT_ASIDE:
            report()
            if self._stage.must_stop():
                raise Cancelled
            if not self._queue or self._queue[0][0] >= self._ceiling:
                return
            priority, _, waiting = heapq.heappop(self._queue)
            reach = waiting.variation.reach
            if reach in self._put_aside:
                self._put_aside[reach].append(waiting)
            elif reach not in self._prepared:
                self._put_aside[reach] = [waiting]
                yield partial(self._prepare, reach)
            elif not (settings := self._prepared[reach]) or settings[0].control.result == "passed":
                continue
            elif not settings[0].is_faithful and priority < waiting.cost + _UNFOLLOWED:
                # Where the walker cannot follow the recorded program, an edit seldom helps it.
                self._push(waiting.cost + _UNFOLLOWED, waiting)
            elif waiting.listing:
                self.propose(self._proposals.listed(waiting.listing))
            elif waiting.patience > 1 or self._is_new(waiting.variation):
                yield partial(self._try, waiting)

    def _prepare(self, reach: Reach, model: RememberingModel) -> None:
        self._prepared[reach] = self._stage.settings(reach, model)
        for waiting in self._put_aside.pop(reach):
            self._push(waiting.cost, waiting)

    def _is_new(self, variation: Variation) -> bool:
        key = variation.file, hash(variation.text)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _try(self, waiting: _Waiting, model: RememberingModel) -> None:
        settings = self._prepared[waiting.variation.reach]
        try:
            version = VariedProgram(waiting.variation)
        except (SyntaxError, ValueError, RecursionError):
            return
        self.imagined += waiting.patience == 1
        stage, setting = self._stage, settings[0]
        steps = most_steps(setting.scene) * waiting.patience
        walk = stage.walk(setting.scene, version, model, steps)
        trial = walk.through_scene()
        if trial.result == "unfinished" and steps < LONGEST_SCENE:
            self._try_later(waiting, trial.deepest - setting.control.deepest)
        cures = trial.result == "passed"
        cost = waiting.cost + _MIDWAY * (not setting.is_whole) + _uncertainty_cost(trial.confidence)
        if not cures:
            was = setting.control.nearness
            gain = (trial.nearness - was) / max(1 - was, 0.01) if setting.is_faithful else 0
            cost += _NEAR_MISS - _NEARNESS * gain
            place = waiting.variation.file, waiting.variation.edit.line
            if gain <= 0 or cost >= min(self._ceiling, self._nearest.get(place, math.inf)):
                return
            self._nearest[place] = cost
        fit = Fit(waiting.variation, setting, cures, cost, trial.steps, ["passed"] * trial.passed)
        self.fits.append(fit)
        try:
            self._cross_examine(fit, version, settings[1:], model)
            if fit.checks.count("failed") < 2 and fit.cost <= self._ceiling:
                walk.past_scene()
            else:
                fit.cost += _FAILS_A_LATER_CHECK
        except Cancelled:
            fit.cost += _UNKNOWN_CHECK
            raise
        finally:
            for result, confidence in trial.later:
                _weigh(fit, result, confidence, _FAILS_A_LATER_CHECK)
        self._ceiling = min(self._ceiling, fit.cost + _RIVALS_WITHIN)

    def _cross_examine(
        self, fit: Fit, version: VariedProgram, failures: list[Setting], model: RememberingModel
    ) -> None:
        """Imagine it in the checks that passed and in other failures, while it stands a chance."""
        stage, others = self._stage, [each.scene for each in failures if each.is_faithful]
        for scene in (*stage.witnesses(fit.variation.reach, model), *others):
            trial = stage.walk(scene, version, model, 2 * most_steps(scene)).through_scene()
            penalty = _FAILS_A_LATER_CHECK if scene.fails else _SPOILS_A_CHECK
            _weigh(fit, trial.result, trial.confidence, penalty)
            if fit.cost > self._ceiling or fit.checks.count("failed") > 1:
                return

    def _try_later(self, waiting: _Waiting, deeper_by: int) -> None:
        """With no `while` and no runaway recursion, it is only long."""
        variation = waiting.variation
        nodes = ast.walk(variation.function or variation.base.outline(variation.file).tree)
        may_be_endless = deeper_by > _RUNAWAY or any(isinstance(n, ast.While) for n in nodes)
        again = _Waiting(variation, waiting.cost, waiting.patience * _PATIENCE)
        tries = math.log(again.patience, _PATIENCE)
        self._push(waiting.cost + _PATIENCE_COST * (tries - 0.8 * (not may_be_endless)), again)


def _weigh(fit: Fit, result: Result, confidence: float, penalty: float) -> None:
    """A check that fails counts for less where the model was unsure of its answers."""
    fit.checks.append(result)
    if result == "failed":
        fit.cost += max(-math.log(1 - confidence * (1 - math.exp(-penalty))), _UNKNOWN_CHECK)
    elif result != "passed":
        fit.cost += _UNKNOWN_CHECK


def _uncertainty_cost(confidence: float) -> float:
    return -0.5 * math.log(max(confidence, 1e-3))
