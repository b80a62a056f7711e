"""From a recording to its expectations."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from scrubjay.assistant.expectations import like as reference
from scrubjay.assistant.expectations.episodes import Survey
from scrubjay.assistant.expectations.expectation import (
    FITS,
    DifferingVariable,
    Expectation,
    ExpectationReport,
)
from scrubjay.assistant.expectations.parting import find_parting
from scrubjay.assistant.expectations.scenes import Stage
from scrubjay.assistant.expectations.search import ExpectationSearch, Fit
from scrubjay.assistant.expectations.suspects import rank
from scrubjay.assistant.expectations.wanted import Wanted, WrongValue, wrong_value
from scrubjay.assistant.expectations.weighing import WeighedLine, weigh
from scrubjay.assistant.expectations.wording import both_sides, support, what_came_next
from scrubjay.assistant.fixing.diagnosis.clues import clues_at
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.assistant.permission import EVERYTHING, Permission
from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.navigation.variables.origins import line_inputs
from scrubjay.prediction.asking.calculator import Calculator
from scrubjay.prediction.asking.memory import RememberingModel
from scrubjay.prediction.operations import OperationModel
from scrubjay.recording.recording import Recording
from scrubjay.source.outline import outline

BUDGET = 10.0
MOST_EXPECTATIONS = 5
# Shares of the budget, each counted from its start.
_CLUES_BY, _REFERENCE_BY, _SEARCH_BY = 0.15, 0.6, 0.88
_WORTH_A_MENTION = 0.01
_NO_SUSPECTS = "Nothing fits: only tests ran, or the source is too new for this Python to read."
_NOTHING_FAILED = "Nothing failed in this run, so there is no sign of what was meant."


class _Deadlines:
    def __init__(self, budget: float, clock: Callable[[], float], monitor: Monitor) -> None:
        self._budget, self._clock, self._monitor = budget, clock, monitor
        self._start = clock()

    def at(self, share: float) -> Callable[[], bool]:
        """Says whether to stop: that share of the budget is spent, or the caller has cancelled."""
        end = self._start + share * self._budget
        return lambda: self._clock() > end or self._monitor.is_cancelled()

    def report(self) -> None:
        self._monitor.report(int(1000 * (self._clock() - self._start) / self._budget), 1000)


def expect(
    recording: Recording,
    model: OperationModel,
    *,
    wanted: Wanted | None = None,
    like: Mapping[str, str] | None = None,
    budget: float = BUDGET,
    permission: Permission = EVERYTHING,
    monitor: Monitor = UNWATCHED,
    clock: Callable[[], float] = time.monotonic,
) -> ExpectationReport:
    """`like` is the right text of some of the recording's files. `budget` is in seconds.

    With only hints allowed, it says where and what was expected, but not how to get there.
    """
    permission.require("hints")
    permission.require_future()
    if not 0 < budget < math.inf:
        raise ScrubjayError("The budget is a number of seconds, more than 0.")
    deadlines, memory = _Deadlines(budget, clock, monitor), RememberingModel(model)
    if like is not None and wanted is None:
        findings = _compare_with(recording, like, memory, deadlines)
    else:
        wrong = wrong_value(recording, wanted) if wanted else None
        findings = _search(recording, wrong, like or {}, memory, deadlines)
    monitor.check()
    if permission.allows("full"):
        return findings
    hints = (
        replace(e, meant=None, edit=None, future=(), support="") for e in findings.expectations
    )
    return replace(findings, expectations=tuple(hints))


def _compare_with(
    recording: Recording, like: Mapping[str, str], model: RememberingModel, deadlines: _Deadlines
) -> ExpectationReport:
    comparison = reference.ReferenceComparison(recording, like)
    call = comparison.first_difference(model, deadlines.at(_REFERENCE_BY))
    if call is None:
        findings = _search(recording, None, like, model, deadlines)
        note = comparison.summary + f" {findings.note}" * bool(findings.failure)
        return replace(findings, note=findings.note if findings.guesses else note)
    findings = _search(recording, call.wrong_value, like, model, deadlines)
    whole, others = call.expectation, findings.guesses
    if others and others[0].confidence > 0.5:
        results = {"call": whole.call, "expected": whole.expected, "actual": whole.actual}
        sure = whole.confidence * others[0].confidence
        whole, others = replace(others[0], **results, confidence=sure), others[1:]  # type: ignore[arg-type]
    others = tuple(replace(e, confidence=e.confidence * whole.confidence) for e in others)
    return replace(findings, expectations=(whole, *others)[:MOST_EXPECTATIONS], note="")


def _search(
    recording: Recording,
    wrong: WrongValue | None,
    like: Mapping[str, str],
    model: RememberingModel,
    deadlines: _Deadlines,
) -> ExpectationReport:
    survey = Survey(recording, wrong.failure if wrong else None)
    if not survey.failing or (failure := survey.failing[0].failure) is None:
        unseen = recording.ending.failure or recording.ending.exit_code != 0
        return ExpectationReport((), note=_unseen(recording) if unseen else _NOTHING_FAILED)
    briefly = Monitor(cancelled=deadlines.at(_CLUES_BY))
    origins = partial(line_inputs, recording, failure.step, monitor=briefly)
    clues = clues_at(
        recording, failure.step, partial(wrong.origins, briefly) if wrong else origins, briefly
    )
    if not (suspects := rank(survey, clues)):
        return ExpectationReport((), failure.sentence, _NO_SUSPECTS)
    stage = Stage(survey, deadlines.at(_SEARCH_BY), clues.first_change, wrong)
    search = ExpectationSearch(stage, suspects)
    search.propose(reference.differences(stage.program, like))
    is_complete = search.run(model, deadlines.report)
    lines = _one_for_a_statement(recording, weigh(suspects, search.fits, search.tried))
    expectations = tuple(_expectations(stage, lines, model, deadlines))
    return ExpectationReport(
        expectations,
        failure.sentence,
        _note(expectations, search, is_complete),
        tuple((suspect.file, suspect.line) for suspect in suspects),
        search.imagined,
    )


def _one_for_a_statement(recording: Recording, lines: Sequence[WeighedLine]) -> list[WeighedLine]:
    """The likeliest few. A statement's other lines would only crowd out other statements."""
    kept: dict[object, WeighedLine] = {}
    for each in lines:
        file, line = each.place
        kept.setdefault(outline(recording, file).statement_at(line) or each.place, each)
        if len(kept) == MOST_EXPECTATIONS:
            break
    return list(kept.values())


def _unseen(recording: Recording) -> str:
    return f"{recording.ending.reason} No recorded line failed, so there is none to imagine from."


def _note(expectations: Sequence[Expectation], search: ExpectationSearch, is_complete: bool) -> str:
    if any(each.is_imagined for each in expectations):
        return (
            "" if expectations[0].confidence >= FITS else "Nothing fits well. These come nearest."
        )
    if search.obstacle is not None:
        reason = search.obstacle or "It is too many steps away, or the model got a value wrong."
        return f"Nothing fits: the neural debugger cannot follow this run to its failure. {reason}"
    text = f"Nothing fits: under none of {search.imagined:,} variations does the failure go away."
    return text if is_complete else f"{text} There was no time for more."


def _expectations(
    stage: Stage, lines: Sequence[WeighedLine], model: RememberingModel, deadlines: _Deadlines
) -> Iterator[Expectation]:
    most, share = 1.0, math.inf
    for line in lines:
        told = None
        if line.fits:
            # The model has given these answers already, so the likeliest is always worth telling.
            calculator = Calculator(model, monitor=Monitor(cancelled=deadlines.at(share)))
            with suppress(Cancelled):
                each = (
                    _tell(stage, fit, line.confidence(fit), calculator) for fit in line.fits[:3]
                )
                told = next(filter(None, each), None)
            share = 1
        if told is None and line.suspect and (line.share >= _WORTH_A_MENTION or most == 1):
            told = _only_suspected(stage, line.suspect, line.confidence(None))
        if told:
            most = min(most, told.confidence)
            yield replace(told, confidence=most)


def _only_suspected(stage: Stage, suspect: Suspect, confidence: float) -> Expectation | None:
    if (step := stage.latest_run(suspect.file, suspect.line)) is None:
        return None
    return Expectation(
        step=step,
        file=suspect.file,
        line=suspect.line,
        source=suspect.source,
        meant=None,
        expected="not known",
        actual=what_came_next(stage.survey.recording, step),
        confidence=confidence,
        support=f"Only a suspect: {'; '.join(suspect.reasons)}.",
        is_imagined=False,
    )


def _tell(stage: Stage, fit: Fit, confidence: float, calculator: Calculator) -> Expectation | None:
    recording, variation = stage.survey.recording, fit.variation
    parting = find_parting(stage, variation, fit.setting.scene.start, fit.steps, calculator)
    if parting is None:
        return None
    expected, actual = both_sides(recording, parting)
    line, (change, meant) = variation.edit.line, variation.change
    return Expectation(
        step=parting.step,
        file=variation.file,
        line=line,
        source=outline(recording, variation.file).text(line),
        meant=meant,
        expected=expected,
        actual=actual,
        confidence=confidence,
        change=change,
        mistake=variation.edit.why,
        support=support(fit, stage.survey.failing[0]),
        differences=tuple(
            DifferingVariable(part.name, part.predicted, part.actual)
            for part in parting.parts
            if part.kind == "variable" and parting.actual.event != "call"
        ),
        future=parting.future,
        edit=variation.edit,
    )
