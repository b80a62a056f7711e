"""The way in to every exact account. It applies what a lesson allows, and keeps answers quick."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from scrubjay.assistant.explaining import events
from scrubjay.assistant.explaining.account import Account, Fact, code, counted
from scrubjay.assistant.explaining.conditions import why_not_facts
from scrubjay.assistant.explaining.errors import plain_error
from scrubjay.assistant.explaining.failures import (
    caught_by_a_library,
    exception_account,
    first_raise,
)
from scrubjay.assistant.explaining.lines import line_facts
from scrubjay.assistant.explaining.mistakes import find_mistakes, mistakes_in_run
from scrubjay.assistant.explaining.moment import Moment, where
from scrubjay.assistant.explaining.signs.mistake import Mistake
from scrubjay.assistant.explaining.values import value_account
from scrubjay.assistant.permission import EVERYTHING, NotAllowed, Permission
from scrubjay.assistant.prompting import capped
from scrubjay.errors import Cancelled, RecordingError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.flow.calls import exception_name
from scrubjay.navigation.flow.loops import loop_at
from scrubjay.navigation.flow.verdicts import Verdict, failing_step, verdicts
from scrubjay.navigation.variables.origins import Origin, line_inputs, origin, trail
from scrubjay.navigation.variables.places import Place
from scrubjay.recording.recording import Recording

if TYPE_CHECKING:
    from scrubjay.prediction.comparison import Comparison

PATIENCE = 3.0
"""Seconds of processor time, after which an account is given as far as it has got."""
_TESTS_SHOWN = 4
_ORIGINS_NEAR = 8
_LONG_RUN = 5000
_GLANCE_SECONDS = 0.04
"""In a long run, how far back mistakes are looked for from a line that did not fail."""


class Explainer:
    def __init__(
        self,
        recording: Recording,
        permission: Permission = EVERYTHING,
        monitor: Monitor = UNWATCHED,
        on_fact: Callable[[Fact], None] = lambda _: None,
    ) -> None:
        """`on_fact` gets each fact as it is found, so that the first can be shown at once."""
        permission.require("explain")
        self.recording = recording
        self.permission = permission
        horizon = permission.horizon
        self.stop = len(recording) if horizon is None else min(horizon + 1, len(recording))
        self._caller = monitor
        self._on_fact = on_fact
        self._deadline = float("inf")
        self.monitor = monitor.until(lambda: time.thread_time() > self._deadline)

    def moment(self, index: int) -> Moment:
        if not 0 <= index < len(self.recording):
            extent = f"0 to {len(self.recording) - 1}" if len(self.recording) else "none"
            raise RecordingError(f"There is no step {index}. This recording's steps are {extent}.")
        if not self.permission.shows(index):
            raise NotAllowed("That step is still hidden. Answer the question first.")
        return Moment(self.recording, index, self.stop, self.monitor)

    def account(self, title: str, step: int | None, facts: Iterable[Fact]) -> Account:
        self._deadline = time.thread_time() + PATIENCE
        found: list[Fact] = []
        with contextlib.suppress(Cancelled):
            for fact in facts:
                if fact not in found and (fact.step is None or self.permission.shows(fact.step)):
                    found.append(fact)
                    self._on_fact(fact)
        self._deadline = float("inf")
        self._caller.check()
        return Account(title, found or [Fact("That is too far back to find quickly.")], step)

    def step(self, index: int, comparison: "Comparison | None" = None) -> Account:
        """Whatever happens at that step: a line, a call, a return or an exception."""
        moment = self.moment(index)
        title = where(self.recording, moment.step.file, self.recording.step(index).line)
        facts = self.step_facts(index, comparison)
        return self.account(title[0].upper() + title[1:], index, facts)

    def step_facts(
        self, index: int, comparison: "Comparison | None" = None, brief: bool = False
    ) -> Iterator[Fact]:
        """`brief` leaves out the search for mistakes."""
        moment, state = self.moment(index), self.recording.state(index)
        if state.step.event == "exception" and exception_name(state) != "StopIteration":
            yield from self._exception_facts(first_raise(moment, index), brief)
            return
        if state.step.event == "call":
            yield from events.call_account(moment)
        elif state.step.event == "return":
            yield from events.return_account(moment, state)
        else:
            yield from line_facts(moment)
        if index == len(self.recording) - 1 and self.recording.ending.outcome in (
            "limit",
            "stopped",
        ):
            yield from self.ending_facts()
        if comparison is not None and (comparison.target or self.stop) < self.stop:
            from scrubjay.assistant.explaining.mismatches import mismatch_account

            yield from mismatch_account(comparison)
        yield from () if brief else self.mistakes(index)

    def _exception_facts(self, index: int, brief: bool, nested: bool = False) -> Iterator[Fact]:
        """An exception that a framework caught, in a call that the line depends on, comes first
        among the causes: it is why the line got no proper result."""
        moment, advice = self.moment(index), []
        caught = None if brief or nested else self._caught_before(moment)
        for fact in exception_account(moment.at(index), index, with_causes=caught is None):
            if fact.kind == "advice":
                advice.append(fact)
            else:
                yield fact
        if caught is not None:
            yield Fact("Before that, an exception was raised that did not reach this line:")
            yield from self._exception_facts(caught, brief, nested=True)
            return
        mistakes = [] if brief else list(self.mistakes(index))
        yield from mistakes or advice * self.permission.allows("full")

    def _caught_before(self, moment: Moment) -> int | None:
        test = next((t for t in verdicts(self.recording) if moment.index in t.steps), None)
        within = range(test.steps.start if test else self.permission.first, moment.end)
        caught = next(caught_by_a_library(moment, within), None)
        if caught is None or caught >= moment.index:
            return None
        inputs = line_inputs(self.recording, moment.index, monitor=self.monitor)
        for _, item in trail(inputs, _ORIGINS_NEAR):
            maker = moment.at(item.step).from_its_start()
            if maker.index < caught < maker.end:
                return caught
        return None

    def why_not(self, file: str, line: int, index: int | None = None) -> Account:
        """The conditions that kept a line from running, as near to step `index` as they were."""
        place = where(self.recording, file, line)
        facts = self.why_not_facts(file, line, index)
        account = self.account(f"Why {place} did not run", None, facts)
        return replace(account, step=next(iter(account.steps), None))

    def why_not_facts(self, file: str, line: int, index: int | None) -> Iterator[Fact]:
        if not self.stop:
            yield from self.ending_facts()
            return
        failing = failing_step(self.recording) if self.permission.horizon is None else None
        near = next(step for step in (index, failing, self.stop - 1) if step is not None)
        yield from why_not_facts(self.moment(near), file, line, pointed=index is not None)

    def slips(self) -> list[Fact]:
        """The mistakes of a run that raised nothing, each followed by its remedy."""
        facts = self.account("", None, self.slip_facts()).facts
        return [fact for fact in facts if fact.kind != "fact"]

    def slip_facts(self) -> Iterator[Fact]:
        if self.permission.allows("hints"):
            yield from self._told(mistakes_in_run(self.recording, self.monitor, self.stop))

    def loop(self, index: int) -> Account:
        return self.account("This loop", index, self.loop_facts(index))

    def loop_facts(self, index: int) -> Iterator[Fact]:
        moment = self.moment(index)
        loop = loop_at(self.recording, moment.index, monitor=self.monitor)
        if loop is None:
            yield Fact(f"{code(moment.source)} is not in a loop.", index)
            return
        yield from events.loop_account(moment, loop)
        first_passes = range(loop.begin, min(loop.end + 1, loop.begin + 60, self.stop))
        lines = {
            step.line: step.index
            for step in self.recording.steps(first_passes.start, first_passes.stop)
            if step.frame == loop.frame
        }
        for step in list(lines.values())[:8]:
            yield from list(self.mistakes(step))[:2]

    def call(self, index: int) -> Account:
        moment = self.moment(index)
        return self.account("This call", moment.state.frame.call_step, events.call_account(moment))

    def value(self, index: int, place: Place) -> Account:
        return self.account(f"Why {place} has this value", index, self.value_facts(index, place))

    def value_facts(self, index: int, place: Place) -> Iterator[Fact]:
        yield from value_account(self.moment(index), place, index)
        found = origin(self.recording, place, index, monitor=self.monitor)
        yield from self.mistakes(index, [found] if found else [])

    def ending(self) -> Account:
        self.permission.require_future()
        step = failing_step(self.recording)
        step = len(self.recording) - 1 if step is None else step
        return self.account("How the run ended", step if step >= 0 else None, self.ending_facts())

    def ending_facts(self) -> Iterator[Fact]:
        recording, ending = self.recording, self.recording.ending
        if ending.failure and ending.failure.step is not None:
            yield from self.step_facts(ending.failure.step)
        elif not len(recording) or ending.failure:
            yield Fact(ending.reason)
            if plain := plain_error(recording):
                yield Fact(plain.happened)
                yield from [Fact(plain.advice, None, "advice")] * self.permission.allows("full")
        elif (tests := verdicts(recording)) and ending.outcome in ("finished", "exited"):
            yield from self._test_run_facts(tests)
        else:
            last = self.moment(len(recording) - 1)
            yield Fact(ending.reason, len(recording) - 1)
            endless = events.endless_loop(last) if ending.outcome in ("limit", "stopped") else None
            if endless:
                yield from events.loop_account(*endless)
            for caught in itertools.islice(caught_by_a_library(last, range(self.stop)), 1):
                yield Fact("On the way, an exception was raised that did not end it:")
                yield from self._exception_facts(caught, brief=False, nested=True)
            yield from self.slip_facts()

    def _test_run_facts(self, tests: list[Verdict]) -> Iterator[Fact]:
        failed = [test for test in tests if test.failed]
        if not failed:
            yield Fact(f"{counted(len(tests), 'test')} ran, and none failed.")
            yield Fact(self.recording.ending.reason, len(self.recording) - 1)
            return
        yield Fact(f"{len(failed):,} of {counted(len(tests), 'test')} failed.")
        failed.sort(key=lambda test: not self._shows_failure(test))
        yield from self.failed_test_facts(failed[0])
        for test in failed[1 : 1 + _TESTS_SHOWN]:
            problem = code(capped(test.problem or test.outcome, 120))
            text = f"{code(test.name)} fails too: {problem}."
            yield Fact(text, test.step if 0 <= test.step < self.stop else None)

    def _shows_failure(self, test: Verdict) -> bool:
        return 0 <= test.step < self.stop and self.recording.step(test.step).event == "exception"

    def failed_test_facts(self, test: Verdict) -> Iterator[Fact]:
        if self._shows_failure(test):
            yield Fact(f"{code(test.name)} fails:")
            yield from self.step_facts(test.step)
        else:
            problem = code(capped(test.problem or test.outcome, 200))
            yield Fact(f"{code(test.name)} fails outside the recorded code: {problem}.")

    def mistakes(self, index: int, origins: list[Origin] | None = None) -> Iterator[Fact]:
        if not self.permission.allows("hints"):
            return
        monitor = self.monitor
        if len(self.recording) > _LONG_RUN and self.recording.step(index).event != "exception":
            deadline = time.thread_time() + _GLANCE_SECONDS
            monitor = self._caller.until(lambda: time.thread_time() > deadline)
        with contextlib.suppress(Cancelled):
            yield from self._told(find_mistakes(self.recording, index, monitor, self.stop, origins))

    def _told(self, mistakes: Iterable[Mistake]) -> Iterator[Fact]:
        for mistake in mistakes:
            if self.permission.shows(mistake.step):
                yield Fact(f"{mistake.name}: {mistake.evidence}", mistake.step, "mistake")
                if self.permission.allows("full"):
                    yield Fact(mistake.remedy, None, "remedy")
