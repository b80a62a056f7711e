"""Choosing where to imagine from.

A walk is only worth trusting where the walker gets the recorded program right, so each scene is
first walked with no edit. It has to fail where the recording failed, and pass where that passed.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import islice

import numpy as np

from scrubjay.assistant.expectations.episodes import Episode, Survey
from scrubjay.assistant.expectations.trial import (
    Allowance,
    Scene,
    VariationTrial,
    Version,
    Walk,
    past_at,
)
from scrubjay.assistant.expectations.variations import Reach, RecordedProgram
from scrubjay.assistant.expectations.wanted import WrongValue
from scrubjay.assistant.fixing.judging.outcome import NEVER_ENDS
from scrubjay.navigation.scanning import BACKWARD, FORWARD, Direction, Mask, each_match, sites_where
from scrubjay.navigation.variables.origins import statement_start
from scrubjay.prediction.asking.memory import RememberingModel
from scrubjay.prediction.walker.recorded.past import FrameIndex
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_lines

LONGEST_SCENE = 3_000
_MOST_QUESTIONS = 3_000
_ENDLESS = (NEVER_ENDS, "RecursionError")
_ENDLESS_LENGTH = 30
"""What a loop that never ended is taken to need, at first."""
_FAILING_TESTS = 4
_VERDICTS = ("AssertionError", "Failed", "SystemExit")
_UNLIKE = 12
_WITNESSES, _LONGEST_WITNESS = 8, 1_000


@dataclass(frozen=True)
class Setting:
    """A scene of a failure, as the walker managed it with no edit."""

    scene: Scene
    episode: Episode
    control: VariationTrial
    is_faithful: bool
    """Whether it came to the failure."""
    is_whole: bool
    """False if the line had already run, unedited, on the way to the failure."""


class Stage:
    """Finds the scenes for each reach once, and walks versions of the program through them."""

    def __init__(
        self,
        survey: Survey,
        must_stop: Callable[[], bool],
        first_change: int | None,
        wrong: WrongValue | None,
    ) -> None:
        self.survey = survey
        self.program = RecordedProgram(survey.recording)
        self.past_at = cache(partial(past_at, FrameIndex(survey.recording, self.program)))
        self.must_stop = must_stop
        self._first_change = len(survey.recording) if first_change is None else first_change
        self._wrong = wrong
        self._controls: dict[tuple[int, int], VariationTrial] = {}
        self._settings: dict[Reach, Setting] = {}
        self._stretches: dict[Reach, list[tuple[Episode, range]]] = {}
        self._starts_found: dict[tuple[Reach, int], list[int]] = {}
        self._blocked: list[tuple[range, VariationTrial]] = []
        """The steps that a walk took before it had to abstain. One from there would too."""
        self._heaviest = 0
        """The most questions that the recorded program has needed in a scene."""
        self._distances: dict[Reach, int] = {}
        self._masks: dict[Reach, Mask] = {}
        first, *others = survey.failing
        self._failing = [first, *sorted(others, key=lambda episode: len(episode.steps))]

    def walk(self, scene: Scene, version: Version, model: RememberingModel, steps: int) -> Walk:
        allowance = Allowance(steps, steps + 2 * self._heaviest, self.must_stop)
        return Walk(self.past_at(scene.start), self.survey.tests, scene, version, model, allowance)

    def latest_run(self, file: str, line: int) -> int | None:
        """The start of the line's statement when it last ran before a failure."""
        recording = self.survey.recording
        statement = outline(recording, file).statement_at(line)
        reach = Reach(file, None, head_lines(statement) if statement else range(0), True)
        runs = (self._run(reach, range(each.steps.stop), BACKWARD) for each in self._failing)
        return next((statement_start(recording, run) for run in runs if run is not None), None)

    def setting(self, reach: Reach, model: RememberingModel) -> Setting | None:
        """The most telling of a few failures that the edit could bear on."""
        found = []
        for each in self._settings_of(reach, model):
            found.append(each)
            if each.is_faithful and each.is_whole:
                break
        best = min(found, key=lambda each: (not each.is_faithful, not each.is_whole), default=None)
        if best:
            self._settings[reach] = best
        return best

    def other_failures(self, reach: Reach, model: RememberingModel) -> Iterator[Scene]:
        own = self._settings[reach].episode
        found = self._settings_of(reach, model)
        return (each.scene for each in found if each.is_faithful and each.episode is not own)

    def _settings_of(self, reach: Reach, model: RememberingModel) -> Iterator[Setting]:
        covering = (each for each in self._failing if self._mask(reach)[each.sites].any())
        found = (self._setting(reach, each, model) for each in islice(covering, _FAILING_TESTS))
        return filter(None, found)

    def distance(self, reach: Reach) -> int:
        """About how many steps a walk would take, from its first run to the failure."""
        if reach not in self._distances:
            episode = next((e for e in self._failing if self._mask(reach)[e.sites].any()), None)
            run = next(self._runs_to_try(reach, episode), None) if episode else None
            is_finite = episode and episode.failure and episode.failure.kind not in _ENDLESS
            steps = episode.steps.stop - run[0] if episode and run and is_finite else 0
            self._distances[reach] = min(steps, LONGEST_SCENE)
        return self._distances[reach]

    def count_tests(self, reach: Reach) -> int:
        """How many tests ran it, whether they passed or failed."""
        mask = self._mask(reach)
        return sum(bool(mask[each.sites].any()) for each in (*self._failing, *self.survey.passing))

    def _setting(self, reach: Reach, episode: Episode, model: RememberingModel) -> Setting | None:
        assert episode.failure is not None
        is_endless = episode.failure.kind in _ENDLESS
        tried = []
        for run, is_whole in self._runs_to_try(reach, episode):
            for start in self._starts(reach, episode, run):
                scene = self._scene(episode, start, episode.steps[-1])
                if is_endless:
                    scene = replace(scene, length=_ENDLESS_LENGTH, is_endless=True)
                if scene.length <= LONGEST_SCENE:
                    control = self._control(scene, model)
                    fails = control.result in ("failed", "unfinished" if is_endless else "")
                    is_faithful = fails and control.passed == scene.passed
                    tried.append(Setting(scene, episode, control, is_faithful, is_whole))
                    if is_faithful:
                        return tried[-1]
        return max(tried, key=lambda each: each.scene.start + each.control.steps, default=None)

    def _runs_to_try(self, reach: Reach, episode: Episode) -> Iterator[tuple[int, bool]]:
        """The line's first run that can matter, and then later ones, which are less to follow."""
        whole = range(episode.outermost[0], episode.steps.stop)
        last = range(max(whole.start, episode.stretches[-1][0].start), whole.stop)
        carries_over = episode is not self._failing[0] or self._first_change < last.start
        runs = [self._run(reach, whole)] * carries_over + [self._run(reach, last)]
        runs = [run for run in runs if run is not None] or [self._run(reach, whole)]
        runs.append(self._run(reach, whole, BACKWARD))
        for number, run in enumerate(dict.fromkeys(runs)):
            if run is not None:
                yield run, number == 0

    def _mask(self, reach: Reach) -> Mask:
        if reach not in self._masks:
            self._masks[reach] = sites_where(
                self.survey.recording,
                lambda s: s.line in reach.lines and s.event == "line" and s.code.file == reach.file,
            )
        return self._masks[reach]

    def _run(self, reach: Reach, steps: range, direction: Direction = FORWARD) -> int | None:
        mask, recording = self._mask(reach), self.survey.recording
        found = each_match(recording, lambda c: mask[c.site], steps.start, steps.stop, direction)
        return next(found, None)

    def _starts(self, reach: Reach, episode: Episode, run: int) -> list[int]:
        if (reach, run) not in self._starts_found:
            self._starts_found[reach, run] = list(self._find_starts(reach, episode, run))
        return self._starts_found[reach, run]

    def _find_starts(self, reach: Reach, episode: Episode, run: int) -> Iterator[int]:
        """The latest first: the statement, its function's call, and the test's own statement."""
        recording = self.survey.recording
        stack = recording.state(run).stack[episode.outermost[1] :]
        frames = [frame for frame in stack if frame.code.file == reach.file]
        is_own = not stack[-1].code.name.startswith("<") or stack[-1].code.kind == "module"
        if is_own and (reach.within_statement or not reach.function):
            yield statement_start(recording, run)
        calls = [
            f.call_step for f in frames if reach.function and f.code.first_line in reach.function
        ]
        yield from calls[:1]
        tests = [f for f in stack[:-1] if f.line in self.survey.tests.lines(f.code.file)]
        for frame in (tests or stack[:-1])[-1:]:
            yield statement_start(recording, frame.step)

    def _scene(self, episode: Episode, start: int, last: int) -> Scene:
        runs = [run for run in episode.check_runs if start < run.last <= last]
        under_way = next(((run.check, run.depth) for run in runs[:1] if run.first <= start), None)
        scene = Scene(start, last - start, episode.outermost[1], under_way, len(runs))
        if episode.failure is None or last < episode.failure.step:
            return scene
        failed = episode.failed_check
        scene = replace(scene, passed=len(runs) - (failed is not None), fails=True)
        if self._wrong:
            return replace(scene, make_judge=self._wrong.watch_from(start))
        crashes = episode.failure.kind not in _VERDICTS
        return replace(scene, check=failed.check if failed else None, crashes=crashes)

    def _control(self, scene: Scene, model: RememberingModel) -> VariationTrial:
        key = scene.start, scene.passed + scene.fails
        if blocked := next((t for steps, t in self._blocked if scene.start in steps), None):
            return self._controls.get(key, blocked)
        if key not in self._controls:
            steps = most_steps(scene)
            questions = steps if scene.is_endless else _MOST_QUESTIONS
            allowance = Allowance(steps, questions, self.must_stop)
            walk = Walk(
                self.past_at(scene.start), self.survey.tests, scene, self.program, model, allowance
            )
            trial = self._controls[key] = walk.through_scene()
            if trial.result == "unknown" and not trial.passed:
                self._blocked.append((range(scene.start, scene.start + trial.steps), trial))
            self._heaviest = max(self._heaviest, walk.questions * (not scene.is_endless))
        return self._controls[key]

    def witnesses(self, reach: Reach, model: RememberingModel) -> Iterator[Scene]:
        """Scenes whose checks passed, and which the edit must not spoil.

        Short ones come first, and those that ran the failing test's lines: a lucky edit is likelier
        to spoil these.
        """
        if reach not in self._stretches:
            failed = self._settings[reach].episode.sites

            def unlikeness(passed: tuple[Episode, range]) -> float:
                shared = np.intersect1d(passed[0].sites, failed, assume_unique=True)
                return _UNLIKE * (1 - len(shared) / len(failed)) + math.log(len(passed[1]) + 1)

            stretches = sorted(self._passed_stretches(reach), key=unlikeness)
            self._stretches[reach] = stretches[: 3 * _WITNESSES]
        yield from self._other_calls
        scenes = (self._witness(reach, *each, model) for each in self._stretches[reach])
        yield from islice(filter(None, scenes), _WITNESSES)

    @cached_property
    def _other_calls(self) -> list[Scene]:
        scenes = []
        for call in self._wrong.other_calls if self._wrong else ():
            length, judge = (
                min(call.step.index - call.since, _LONGEST_WITNESS),
                call.watch_from(call.since),
            )
            scenes.append(
                Scene(call.since, length, call.step.depth, None, 0, True, make_judge=judge)
            )
        return scenes

    def _passed_stretches(self, reach: Reach) -> Iterator[tuple[Episode, range]]:
        setting = self._settings[reach]
        for steps, passed in setting.episode.stretches[-10 * _WITNESSES :]:
            if passed and steps.stop <= setting.scene.start:
                yield setting.episode, steps
        mask = self._mask(reach)
        yield from ((e, e.steps) for e in self.survey.passing if np.any(mask[e.sites]))

    def _witness(
        self, reach: Reach, episode: Episode, steps: range, model: RememberingModel
    ) -> Scene | None:
        run = self._run(reach, range(max(steps.start, episode.outermost[0]), steps.stop))
        for start in self._starts(reach, episode, run) if run is not None else ():
            scene = self._scene(episode, start, steps.stop)
            scene = replace(scene, length=min(scene.length, _LONGEST_WITNESS))
            if scene.passed and (passed := self._control(scene, model).passed):
                return replace(scene, passed=passed)
        return None


def most_steps(scene: Scene) -> int:
    """At a first try. Most variations that take longer than this never end."""
    return 2 * scene.length + 150
