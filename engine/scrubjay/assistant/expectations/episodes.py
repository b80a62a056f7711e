"""The stretches of a recording that say what was meant: each test, or a script's whole run."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from scrubjay.assistant.expectations.checks import Check, CheckTracker, TestCode
from scrubjay.assistant.fixing.judging.outcome import NEVER_ENDS
from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.navigation.scanning import (
    BACKWARD,
    Mask,
    Steps,
    blocks,
    each_match,
    nearest,
    sites_where,
)
from scrubjay.recording.recording import Recording

WRONG_VALUE = "wrong value"
_MOST_TEST_STEPS = 100_000
"""Steps in the tests' own frames. Checks that come later than this are not looked at."""


@dataclass(frozen=True)
class RunFailure:
    step: int
    kind: str
    """An exception's name, `never ends` or `wrong value`."""
    sentence: str
    since: int = 0
    """Nothing before this step is in question."""


@dataclass(frozen=True)
class CheckRun:
    check: Check
    depth: int
    first: int
    last: int
    """The step that shows how it went."""
    passed: bool


class Episode:
    """One test or one script's run, up to its failure if it has one."""

    def __init__(
        self, survey: "Survey", name: str, steps: range, failure: RunFailure | None = None
    ) -> None:
        self.name = name
        self.failure = failure
        self.steps = range(steps.start, failure.step + 1) if failure else steps
        self._survey = survey

    @cached_property
    def outermost(self) -> tuple[int, int]:
        """The call step and the depth of the test's own frame. Its fixtures have others."""
        ends = [self.failure.step] if self.failure else [run.first for run in self.check_runs]
        stack = self._survey.recording.state(ends[0] if ends else self.steps.start).stack
        own = [(f.call_step, depth) for depth, f in enumerate(stack) if f.call_step in self.steps]
        return own[0] if own else (self.steps.start, 0)

    @cached_property
    def check_runs(self) -> list[CheckRun]:
        """A check that was under way at the failure is the last, and has not passed."""
        recording, tests = self._survey.recording, self._survey.tests
        thread = recording.step(self.steps[-1]).thread
        checking = self._survey.checking_sites
        span = self.steps.start, self.steps.stop
        found = each_match(recording, lambda c: checking[c.site] & (c.thread == thread), *span)
        runs, tracker, first = [], CheckTracker(), 0
        for step in map(recording.step, islice(found, _MOST_TEST_STEPS)):
            passed = tracker.ends(step.event, step.line, step.depth, step.detail == "unwind")
            if tracker.check and passed is not None:
                runs.append(CheckRun(tracker.check, tracker.depth, first, step.index, passed))
                tracker.begin(None, 0)
            if tracker.check is None and step.event == "line":
                tracker.begin(tests.check_at(step.file, step.function, step.line), step.depth)
                first = step.index
        if tracker.check and self.failure:
            runs.append(CheckRun(tracker.check, tracker.depth, first, self.failure.step, False))
        return runs

    @cached_property
    def failed_check(self) -> CheckRun | None:
        last = self.check_runs[-1] if self.check_runs else None
        return last if last and not last.passed and last.last == self.steps[-1] else None

    @cached_property
    def stretches(self) -> list[tuple[range, bool]]:
        """The steps that led up to each check or to the failure, and whether it passed."""
        ends = [(run.last, run.passed) for run in self.check_runs]
        if self.failure and not self.failed_check:
            ends.append((self.steps.stop, False))
        starts = [self.steps.start, *(end for end, _ in ends)]
        return [(range(s, end), passed) for s, (end, passed) in zip(starts, ends, strict=False)]

    @cached_property
    def sites(self) -> Steps:
        return self._survey.sites_in(self.steps)


class Survey:
    """A recording's episodes. `failing` is empty if nothing went wrong in it."""

    def __init__(self, recording: Recording, failure: RunFailure | None = None) -> None:
        self.recording = recording
        self.tests = TestCode(recording)
        self.failing: list[Episode] = []
        self.passing: list[Episode] = []
        for episode in self._episodes(failure):
            (self.failing if episode.failure else self.passing).append(episode)

    def _episodes(self, given: RunFailure | None) -> Iterator[Episode]:
        recording = self.recording
        tests = [each for each in verdicts(recording) if each.steps and each.steps.start >= 0]
        tests = [each for each in tests if each.steps.stop <= len(recording)]
        failed = [each for each in tests if each.failed and each.step in each.steps]
        if given:
            around = [each for each in tests if given.step in each.steps]
            name, steps = (around[0].name, around[0].steps) if around else ("", range(given.step))
            yield Episode(self, name, range(max(steps.start, given.since), steps.stop), given)
        elif failed:
            for test in failed:
                sentence = f"{test.name} failed" + f": {test.problem}" * bool(test.problem) + "."
                failure = RunFailure(test.step, test.problem.partition(":")[0], sentence)
                yield Episode(self, test.name, test.steps, failure)
        elif ending := _ending_failure(recording):
            start = tests[-1].steps.stop if tests and tests[-1].steps.stop <= ending.step else 0
            yield Episode(self, "", range(start, len(recording)), ending)
        for test in tests:
            if test.outcome == "passed" and not (given and given.step in test.steps):
                yield Episode(self, test.name, test.steps)

    @cached_property
    def checking_sites(self) -> Mask:
        """All those of the functions that hold a check."""
        sites, at = self.recording.sites, self.tests.check_at
        codes = {id(s.code) for s in sites if at(s.code.file, s.code.name, s.line)}
        return sites_where(self.recording, lambda site: id(site.code) in codes)

    def sites_in(self, steps: range) -> Steps:
        parts = [
            np.unique(self.recording.columns(*block).site)
            for block in blocks(steps.start, steps.stop)
        ]
        return np.unique(np.concatenate([np.empty(0, np.int64), *parts]))


def _ending_failure(recording: Recording) -> RunFailure | None:
    ending, last = recording.ending, len(recording) - 1
    if last < 0:
        return None
    if ending.failure and ending.failure.type_name != "KeyboardInterrupt":
        step = ending.failure.step
        return None if step is None else RunFailure(step, ending.failure.type_name, ending.reason)
    if ending.failure or ending.outcome in ("limit", "stopped"):
        return RunFailure(last, NEVER_ENDS, "The run was stopped before it ended.")
    if ending.outcome == "exited" and ending.exit_code:
        raising = sites_where(recording, lambda site: site.event == "exception")
        step = nearest(recording, lambda c: raising[c.site], len(recording), BACKWARD)
        if step is not None and (recording.state(step).value_text() or "").startswith("SystemExit"):
            return RunFailure(step, "SystemExit", ending.reason)
    return None
