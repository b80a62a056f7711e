"""Imagining variations, likeliest first, and weighing those under which the failure goes away."""

import ast
import heapq
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from scrubjay.assistant.expectations.proposals import Listing, Proposals
from scrubjay.assistant.expectations.scenes import LONGEST_SCENE, Setting, Stage, most_steps
from scrubjay.assistant.expectations.trial import Result
from scrubjay.assistant.expectations.variations import Reach, Variation, VariedProgram
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.assistant.fixing.judging.outcome import FileLine
from scrubjay.errors import Cancelled
from scrubjay.prediction.asking.batches import side_by_side
from scrubjay.prediction.asking.memory import RememberingModel

_UNFOLLOWED = 3.0
_FIRST_WALKS = 6
_SHORT_SCENE, _LENGTH = 150, 0.8
_ENOUGH_VERDICTS, _LIKELY_EDIT = 3, 2.5
_MOST_PUT_ASIDE, _MOST_BEING_PREPARED = 150, 4
_RIVALS_WITHIN = 3.0
"""Once something fits, variations are tried while they could come this near to its cost."""
_PATIENCE, _PATIENCE_COST = 5, 2.5
"""A walk that ran out of steps gets this many times as many, as if its edit cost this much more."""

# Evidence is in the units of an edit's cost. Each makes a variation e times less likely.
_SPOILS_A_CHECK = 4.0
_FAILS_A_LATER_CHECK = 2.0
_UNKNOWN_CHECK = 0.5
_UNSEEN_TEST, _MOST_UNSEEN = 0.5, 3
_MIDWAY = 1.0
_OUTCOME_UNKNOWN = 0.5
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
    is_finished: bool = True
    """False if it gets past a crash, but could not be followed from there to a check or the end."""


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
        self._begun = self._ended = 0
        self._verdicts = Counter[FileLine]()
        self._open: set[FileLine] = set()
        """Lines with a likely edit that led where the walker cannot follow."""
        self._put_aside: dict[Reach, list[_Waiting]] = {}
        self._prepared: dict[Reach, Setting | None] = {}
        self._stage = stage
        self._queue: list[tuple[float, int, _Waiting]] = []
        self._order = itertools.count()
        self._seen: set[tuple[str, int]] = set()
        self._ceiling = self._last_turn = math.inf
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
    def tried(self) -> set[FileLine]:
        """The lines for which several edits were followed all the way to the failure."""
        return {p for p, count in self._verdicts.items() if count >= _ENOUGH_VERDICTS} - self._open

    @property
    def obstacle(self) -> str | None:
        """Why the walker never came to the failure, if it never did."""
        found = [each for each in self._prepared.values() if each]
        if not self._prepared or any(each.is_faithful for each in found):
            return None
        return next((each.control.reason for each in found if each.control.reason), "")

    def run(self, model: RememberingModel, report: Callable[[], None]) -> bool:
        """False if it had to stop with variations left that were worth trying."""
        try:
            # Unlike a generator, `map` can give more after it has once given none.
            side_by_side(model, map(self._next_job, itertools.repeat(report)))
        except Cancelled:
            return False
        return True

    def _next_job(self, report: Callable[[], None]) -> Callable[[RememberingModel], None]:
        """A variation is put aside while another walk finds the scenes for its reach."""
        while self._has_room():
            report()
            if self._stage.must_stop():
                raise Cancelled
            if not self._queue or self._queue[0][0] >= self._last_turn:
                break
            priority, _, waiting = heapq.heappop(self._queue)
            reach = waiting.variation.reach
            turn = waiting.cost + self._delay(waiting.variation)
            if priority < turn:
                self._push(turn, waiting)
            elif reach in self._put_aside:
                self._put_aside[reach].append(waiting)
            elif reach not in self._prepared:
                self._put_aside[reach] = [waiting]
                return partial(self._prepare, reach)
            elif not (setting := self._prepared[reach]) or setting.control.result == "passed":
                continue
            elif not setting.is_faithful and priority < turn + _UNFOLLOWED:
                # Where the walker cannot follow the recorded program, an edit seldom helps it.
                self._push(turn + _UNFOLLOWED, waiting)
            elif waiting.listing:
                self.propose(self._proposals.listed(waiting.listing))
            elif waiting.patience > 1 or self._is_new(waiting.variation):
                self._begun += 1
                return partial(self._try, waiting)
        raise StopIteration

    def _delay(self, variation: Variation) -> float:
        """Of two that are as likely, the one that is quicker to imagine goes first."""
        # An edit outside any function has its whole file parsed again, at about a step a line.
        parsing = 0 if variation.function else variation.base.sources[variation.file].count("\n")
        steps = self._stage.distance(variation.reach) + parsing
        return _LENGTH * math.log(max(steps / _SHORT_SCENE, 1))

    def _has_room(self) -> bool:
        """Walks that share their time may all be unfinished when it is up, so begin with few."""
        if self._begun - self._ended >= _FIRST_WALKS + self._ended // 4:
            return False
        waiting = sum(map(len, self._put_aside.values()))
        return waiting < _MOST_PUT_ASIDE and len(self._put_aside) < _MOST_BEING_PREPARED

    def _prepare(self, reach: Reach, model: RememberingModel) -> None:
        self._prepared[reach] = self._stage.setting(reach, model)
        for waiting in self._put_aside.pop(reach):
            self._push(waiting.cost, waiting)

    def _is_new(self, variation: Variation) -> bool:
        key = variation.file, hash(variation.text)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _try(self, waiting: _Waiting, model: RememberingModel) -> None:
        self._imagine(waiting, model)
        self._ended += 1

    def _imagine(self, waiting: _Waiting, model: RememberingModel) -> None:
        setting = self._prepared[waiting.variation.reach]
        assert setting is not None
        try:
            version = VariedProgram(waiting.variation)
        except (SyntaxError, ValueError, RecursionError):
            return
        self.imagined += waiting.patience == 1
        stage, place = self._stage, (waiting.variation.file, waiting.variation.edit.line)
        steps = most_steps(setting.scene) * waiting.patience
        walk = stage.walk(setting.scene, version, model, steps)
        trial = walk.through_scene()
        may_be_endless = trial.result == "unfinished" and _may_be_endless(
            waiting.variation, trial.deepest - setting.control.deepest
        )
        if trial.result == "unfinished" and steps < LONGEST_SCENE:
            self._try_later(waiting, may_be_endless)
        if waiting.patience > 1:
            self.fits = [fit for fit in self.fits if fit.variation is not waiting.variation]
        escapes = setting.is_faithful and trial.outlives(setting.scene) and not may_be_endless
        cures = trial.result == "passed" or escapes
        self._verdicts[place] += trial.result == "failed" and setting.is_whole
        if (
            trial.result in ("unknown", "unfinished")
            and waiting.variation.edit.cost <= _LIKELY_EDIT
        ):
            self._open.add(place)
        cost = waiting.cost + _MIDWAY * (not setting.is_whole) + _uncertainty_cost(trial.confidence)
        if not cures:
            was = setting.control.nearness
            gain = (trial.nearness - was) / max(1 - was, 0.01) if setting.is_faithful else 0
            cost += _NEAR_MISS - _NEARNESS * gain
            if gain <= 0 or cost >= min(self._ceiling, self._nearest.get(place, math.inf)):
                return
            self._nearest[place] = cost
        fit = Fit(waiting.variation, setting, cures, cost, trial.steps, ["passed"] * trial.passed)
        fit.cost += _OUTCOME_UNKNOWN * escapes
        fit.is_finished = not escapes
        self.fits.append(fit)
        try:
            self._cross_examine(fit, version, model)
            if fit.checks.count("failed") > 1 or fit.cost > self._ceiling:
                fit.cost += _FAILS_A_LATER_CHECK
            elif not escapes:
                walk.past_scene()
        except Cancelled:
            fit.cost += _UNKNOWN_CHECK
            raise
        finally:
            for result, confidence in trial.later:
                _weigh(fit, result, confidence, _FAILS_A_LATER_CHECK)
        if fit.cost + _RIVALS_WITHIN < self._ceiling:
            self._ceiling = fit.cost + _RIVALS_WITHIN
            self._last_turn = self._ceiling + self._delay(fit.variation)

    def _cross_examine(self, fit: Fit, version: VariedProgram, model: RememberingModel) -> None:
        """Imagine it in the checks that passed and in other failures, while it stands a chance."""
        stage, reach = self._stage, fit.variation.reach
        # Until some are imagined, the other tests that ran its line may all be against it.
        doubt = _UNSEEN_TEST * min(stage.count_tests(reach) - 1, _MOST_UNSEEN)
        fit.cost += doubt
        turns = itertools.zip_longest(
            stage.witnesses(reach, model), stage.other_failures(reach, model)
        )
        for scene in filter(None, itertools.chain.from_iterable(turns)):
            trial = stage.walk(scene, version, model, 2 * most_steps(scene)).through_scene()
            penalty = _FAILS_A_LATER_CHECK if scene.fails else _SPOILS_A_CHECK
            if not trial.outlives(scene):
                _weigh(fit, trial.result, trial.confidence, penalty)
            if doubt > 0:
                fit.cost, doubt = fit.cost - _UNSEEN_TEST, doubt - _UNSEEN_TEST
            if fit.cost - doubt > self._ceiling or fit.checks.count("failed") > 1:
                return

    def _try_later(self, waiting: _Waiting, may_be_endless: bool) -> None:
        again = _Waiting(waiting.variation, waiting.cost, waiting.patience * _PATIENCE)
        tries = math.log(again.patience, _PATIENCE)
        wait = _PATIENCE_COST * (tries - 0.8 * (not may_be_endless))
        self._push(waiting.cost + self._delay(waiting.variation) + wait, again)


def _may_be_endless(variation: Variation, deeper_by: int) -> bool:
    """With no `while` and no runaway recursion, a walk that ran out of steps is only long."""
    nodes = ast.walk(variation.function or variation.base.outline(variation.file).tree)
    return deeper_by > _RUNAWAY or any(isinstance(node, ast.While) for node in nodes)


def _weigh(fit: Fit, result: Result, confidence: float, penalty: float) -> None:
    """A check that fails counts for less where the model was unsure of its answers."""
    fit.checks.append(result)
    if result == "failed":
        fit.cost += max(-math.log(1 - confidence * (1 - math.exp(-penalty))), _UNKNOWN_CHECK)
    elif result != "passed":
        fit.cost += _UNKNOWN_CHECK


def _uncertainty_cost(confidence: float) -> float:
    return -0.5 * math.log(max(confidence, 1e-3))
