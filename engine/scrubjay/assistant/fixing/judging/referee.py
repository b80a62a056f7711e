"""Deciding whether a candidate is a fix, whoever proposed it."""

import itertools
import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.diagnosis.baseline import spread
from scrubjay.assistant.fixing.diagnosis.evidence import Evidence, record_version
from scrubjay.assistant.fixing.judging.checker import Checker, run_for_real
from scrubjay.assistant.fixing.judging.guards import objection_to_run, objection_to_text
from scrubjay.assistant.fixing.judging.outcome import CheckResults, Fault
from scrubjay.assistant.fixing.judging.suite import Suite, SuiteResult
from scrubjay.assistant.fixing.report import News
from scrubjay.assistant.fixing.workspace.project import Texts
from scrubjay.monitor import Monitor

_RUNS_IF_RANDOM = 5


class Referee:
    def __init__(
        self, case: Case, checker: Checker, folder: Path, tell: Callable[[News], None]
    ) -> None:
        self.case = case
        self.checker = checker
        self.tell = tell
        self.deadline = float("inf")
        self.tried = 0
        self.suite = Suite(case)
        self.refused: list[str] = []
        """For each candidate that met the goal and broke other tests, one of those."""
        self._folder = folder
        self._numbers = itertools.count()
        self._telling_tests: list[str] = []
        self._second_screen: Checker | None = None

    @property
    def monitor(self) -> Monitor:
        """For work that must end with this stage of the search."""
        return Monitor(cancelled=self.must_stop)

    def must_stop(self) -> bool:
        return self.case.monitor.is_cancelled() or self.case.clock() > self.deadline

    def has_time(self) -> bool:
        self.case.monitor.check()
        return not self.must_stop()

    def judge(self, candidate: Candidate) -> CheckResults:
        """A watched run. An edit that passes only by cheating fails, with the reason."""
        case = self.case
        objection = objection_to_text(case, candidate)
        if objection is None:
            seconds = max(1.0 + 3 * case.cpu_seconds, 10 * case.stall_seconds)
            outcome = self.checker.check(candidate.texts, seconds, watch=True)
            if case.focus:
                self._remember([name for name, passed in outcome.tests.items() if not passed])
            objection = objection_to_run(case, candidate, outcome) if outcome.passed else None
            if objection is None:
                return outcome
        return CheckResults((False,), (Fault("no fix", objection),))

    def _remember(self, failed: Sequence[str]) -> None:
        if failed and self.case.uses_harness:
            self._telling_tests += spread(list(failed), 3)
            self.close()
            self._second_screen = Checker(self.case, self._telling_tests, launch=self.suite.launch)

    def check_suite(self, candidate: Candidate, seconds: float) -> SuiteResult:
        result = self.suite.check(candidate.texts, seconds)
        self.refused += result.broken[:1]
        self._remember([name for name in result.broken if "::" in name or name.count(".") > 1])
        return result

    def fails_as_others_did(self, candidate: Candidate) -> bool:
        """Whether it fails a test that earlier candidates failed. Quicker than a whole suite."""
        if self._second_screen is None:
            return False
        seconds = 1 + 3 * self.case.cpu_seconds
        return not self._second_screen.check(candidate.texts, seconds, most_failures=0).passed

    def close(self) -> None:
        if self._second_screen is not None:
            self._second_screen.close()

    def confirm(self, candidate: Candidate) -> CheckResults:
        """Run the goal's own command in a fresh copy, and again if chance may have helped."""
        case, texts = self.case, candidate.texts
        if case.goal.value:  # No command can see the value, so a fresh traced process does.
            with closing(Checker(case, fork=False)) as checker:
                return checker.check(texts, case.run_seconds)
        names = set(case.loaded or [case.goal.name]) & case.project.sources.keys()
        random = any("random" in case.project.text(name, texts) for name in names)
        started = time.monotonic()
        for _ in range(_RUNS_IF_RANDOM if random else 2):
            outcome = self._run_once(texts, seeded=random and case.goal.random_seed is not None)
            if not outcome.passed or time.monotonic() - started > min(1.5, case.budget / 20):
                break
        return outcome

    def _run_once(self, texts: Texts, seeded: bool) -> CheckResults:
        if seeded and self.case.uses_harness:
            with closing(Checker(self.case, fork=False)) as checker:
                return checker.check(texts, self.case.run_seconds, watch=True)
        return run_for_real(self.case, texts, self.case.run_seconds)[0]

    def record(
        self, texts: Texts, outcome: CheckResults, name: str = "", script: str = ""
    ) -> Evidence | None:
        """With a `script`, that file is run in place of the goal's command."""
        path = self._folder / f"{name or f'attempt-{next(self._numbers)}'}.jay"
        return record_version(self.case, texts, next(iter(outcome.faults), None), path, script)

    def describe(self, outcome: CheckResults) -> str:
        """The first failure, in words that a person or a model can act on."""
        if outcome.passed:
            return "It passes."
        fault = next(iter(outcome.faults), Fault("a failure"))
        if fault.kind == "no fix":
            return f"That is no fix: {fault.message}."
        check = fault.check
        if fault.kind == "AssertionError" and check and re.search("returned|yielded", fault.call):
            return f"`{check}` failed: {fault.call}."
        what = str(replace(fault, message=fault.message.rstrip(".")))
        return f"`{check}` failed: {what}." if check else f"{what[0].upper()}{what[1:]}."
