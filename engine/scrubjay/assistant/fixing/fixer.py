"""From a goal to a report: rank the suspects, try each strategy, and confirm what it finds."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.diagnosis.baseline import open_case
from scrubjay.assistant.fixing.diagnosis.clues import Clues
from scrubjay.assistant.fixing.diagnosis.evidence import Evidence, read_clues
from scrubjay.assistant.fixing.diagnosis.suspects import Suspect, rank_suspects, with_trials
from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.assistant.fixing.judging.checker import Checker
from scrubjay.assistant.fixing.judging.outcome import Outcome
from scrubjay.assistant.fixing.judging.ranking import rank
from scrubjay.assistant.fixing.judging.referee import Referee
from scrubjay.assistant.fixing.report import News, Ranking, Report, Status, Turn, Verdict
from scrubjay.assistant.fixing.strategies.agent import Agent, Mode
from scrubjay.assistant.fixing.strategies.debugger import Debugger
from scrubjay.assistant.fixing.strategies.rewriting import foci, hunks_undone
from scrubjay.assistant.fixing.strategies.search import Search
from scrubjay.assistant.fixing.strategies.self_debugging import Feedback, SelfDebugging
from scrubjay.assistant.fixing.wording import checked_against, how_it_ran, why
from scrubjay.assistant.fixing.workspace.patch import Patch
from scrubjay.assistant.permission import EVERYTHING, Permission
from scrubjay.errors import ModelError
from scrubjay.language_model import LanguageModel
from scrubjay.monitor import Monitor
from scrubjay.prediction.operations import OperationModel

Strategy: TypeAlias = Literal["search", "self-debugging", "agent"]
STRATEGIES: tuple[Strategy, ...] = ("search", "self-debugging", "agent")
SUSPECTS_SHOWN = 8
_SHARE_OF_SEARCH = 0.55


def _processors() -> int:
    if os.environ.get("SCRUBJAY_THREADS", "").isdigit():
        return max(1, int(os.environ["SCRUBJAY_THREADS"]))
    return min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Proposal:
    """An edit that was only imagined, to be run before any other is looked for."""

    file: Path
    text: str
    """What it is an edit of. If the file has changed since, it is not tried."""
    edit: Edit


@dataclass(frozen=True)
class Plan:
    budget: float = 60.0
    strategies: Sequence[Strategy] = STRATEGIES
    feedback: Feedback | None = None
    """By default the kinds take turns."""
    mode: Mode = "debug"
    model: LanguageModel | None = None
    predictor: OperationModel | None = None
    """For the agent's what-ifs."""
    recordings: Path | None = None
    """A folder for `before.jay` and `after.jay`."""
    proposal: Proposal | None = None


def find_fix(
    goal: Goal,
    plan: Plan | None = None,
    *,
    permission: Permission = EVERYTHING,
    tell: Callable[[News], None] = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Report:
    """Runs the user's code, in copies of the project. Nothing of theirs is written."""
    permission.require("hints")
    permission.require_future()
    plan = plan or Plan()
    if plan.model is None and "search" not in plan.strategies:
        raise FixError("That strategy needs a chat model. `scrubjay models` lists them.")
    started = time.monotonic()
    tell(Status("Running it as it is"))
    case = open_case(goal, plan.budget, cancelled)
    with ExitStack() as stack:
        folder = plan.recordings or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        referee = Referee(case, stack.enter_context(closing(Checker(case))), folder, tell)
        stack.callback(referee.close)
        fixer = _Fixer(referee, plan, stack, started + plan.budget)
        report = fixer.run(permission.allows("full"))
    return replace(report, seconds=time.monotonic() - started)


class _Fixer:
    def __init__(self, referee: Referee, plan: Plan, stack: ExitStack, deadline: float) -> None:
        self._referee = referee
        self._case: Case = referee.case
        self._plan = plan
        self._stack = stack
        # Ranking and confirming come after the search, and belong to the budget too.
        self._deadline = deadline - min(plan.budget / 5, 1.5 + 3 * self._case.cpu_seconds)
        self._started = deadline - plan.budget
        self._evidence: Evidence | None = None
        self._suspects: list[Suspect] = []
        self._search: Search | None = None
        self._watched: dict[int, Outcome] = {}
        self._judging = threading.Lock()
        self._told = 0.0

    def run(self, may_fix: bool) -> Report:
        case = self._case
        if case.before.passed:
            return self._review() if may_fix and case.goal.description else self._nothing_wrong()
        self._locate()
        if not may_fix:
            return self._report("hints", "Look at these lines first.")
        if self._plan.proposal is None:
            return self._look_for_fix()
        if confirmed := self._try_proposal(self._plan.proposal):
            summary = "The expectation holds: it was confirmed by running it."
            return replace(confirmed, summary=summary)
        report = self._look_for_fix()
        return replace(report, summary=f"The expectation was not confirmed. {report.summary}")

    def _try_proposal(self, proposal: Proposal) -> Report | None:
        name = self._case.name_of(proposal.file)
        source = self._case.project.sources.get(name)
        if source is None or source.text != proposal.text:
            return None
        self._referee.deadline = self._deadline
        texts = {name: proposal.edit.applied(source.text)}
        candidate = Candidate(texts, edits=((name, proposal.edit),))
        outcome = self._referee.judge(candidate)
        return self._confirmed([(candidate, outcome)]) if outcome.passed else None

    def _look_for_fix(self) -> Report:
        preparing = time.monotonic() - self._started
        for strategy, share in self._schedule():
            self._referee.deadline = time.monotonic() + share * (self._deadline - time.monotonic())
            try:
                found = self._attempt(strategy) if self._referee.has_time() else None
            except ModelError as error:
                if "search" not in self._plan.strategies:
                    raise
                self._referee.tell(Turn("", str(error)))
                continue
            if found:
                return found
        if not self._suspects:
            return self._report("not found", "No fix was found: only tests ran before the failure.")
        advice = ""
        if preparing > self._plan.budget / 2 and time.monotonic() > self._deadline:
            advice = (
                f"Running it as it is took {preparing:.0f} s of the {self._plan.budget:g} s "
                "budget: allow more time, or run fewer tests. "
            )
        return self._report(
            "not found", f"No fix was found. {advice}These lines are the likeliest."
        )

    def _locate(self) -> None:
        case, clues = self._case, Clues()
        self._referee.tell(Status("Ranking the suspect lines"))
        self._evidence = self._referee.record({}, case.before, "before")
        if self._evidence is not None:
            self._stack.callback(self._evidence.recording.close)
            self._referee.deadline = time.monotonic() + min(2, self._plan.budget / 20)
            clues = read_clues(case, self._evidence, Monitor(cancelled=self._referee.must_stop))
        self._suspects = rank_suspects(case, case.before, clues)
        self._referee.tell(Ranking(self._suspects[:SUSPECTS_SHOWN]))

    def _schedule(self) -> list[tuple[Strategy, float]]:
        """Each with its share of the time that is left. Search takes back what is not used."""
        usable = [s for s in self._plan.strategies if s == "search" or self._plan.model]
        shares = [(s, _SHARE_OF_SEARCH if s == "search" else 1.0) for s in usable]
        if usable == ["search"]:
            return [("search", 1.0)]
        return [*shares, ("search", 1.0)] if "search" in usable else shares

    def _attempt(self, strategy: Strategy) -> Report | None:
        plan, referee = self._plan, self._referee
        if strategy == "search" or plan.model is None:
            return self._attempt_search()
        where = foci(self._case, self._ranked_suspects())
        if strategy == "self-debugging":
            candidate = SelfDebugging(plan.model, referee, plan.feedback).run(where)
        else:
            debugger = Debugger(self._evidence, plan.predictor) if self._evidence else None
            candidate = Agent(plan.model, referee, debugger, plan.mode).run(where)
        if candidate is None:
            return None
        candidate = self._trimmed(candidate)
        return self._confirmed([(candidate, referee.judge(candidate))])

    def _attempt_search(self) -> Report | None:
        case, referee = self._case, self._referee
        if self._search is None:
            made = (closing(Checker(case, case.focus)) for _ in range(_processors()))
            checkers = list(map(self._stack.enter_context, made))
            self._search = Search(case, self._suspects, checkers, self._accept)
        while referee.has_time() and not self._search.exhausted:
            found = self._search.run(referee.deadline, self._tick)
            passing = [(candidate, self._watched[id(candidate)]) for candidate in found]
            if passing and (report := self._confirmed(passing)):
                return report
        return None

    def _accept(self, candidate: Candidate) -> bool:
        with self._judging:
            if self._referee.stumbles(candidate):
                return False
            outcome = self._watched[id(candidate)] = self._referee.judge(candidate)
        return outcome.passed

    def _tick(self) -> None:
        if self._search and time.monotonic() - self._told > 0.2:
            self._told = time.monotonic()
            self._referee.tell(Status(f"Trying small edits: {self._search.tried:,} so far"))

    def _trimmed(self, candidate: Candidate) -> Candidate:
        """Without the changes that a model made along the way and that are not needed."""
        for name, text in candidate.texts.items():
            for smaller in hunks_undone(self._case.project.sources[name].text, text):
                trimmed = replace(candidate, texts={**candidate.texts, name: smaller})
                if self._referee.judge(trimmed).passed:
                    return self._trimmed(trimmed)
        return candidate

    def _confirmed(self, passing: Sequence[tuple[Candidate, Outcome]]) -> Report | None:
        ranked = rank(self._case, passing, self._referee.checker, self._deadline)
        self._referee.tell(Status(f"Confirming with {self._case.launch.label}"))
        for entry in ranked[:4]:
            outcome = self._referee.confirm(entry.candidate)
            if outcome.passed:
                report = self._report("fixed", "Found a fix, and confirmed it by running it.")
                checked = [checked_against(self._case), *entry.notes]
                return self._with_patch(replace(report, checked=checked), entry.candidate, outcome)
        return None

    def _review(self) -> Report:
        case, referee, model = self._case, self._referee, self._plan.model
        if model is None:
            raise FixError(
                "Nothing fails, and only a chat model can compare the code with a description. "
                "Give a test or the expected output, or install a model: `scrubjay models`."
            )
        referee.deadline = self._deadline
        self._suspects = rank_suspects(case, case.before, Clues())
        words = (case.goal.description or "").replace("(", " ").split()
        where = sorted(foci(case, self._suspects), key=lambda f: (f.name not in words, not f.name))
        candidate = SelfDebugging(model, referee).review(where)
        outcome = referee.confirm(candidate) if candidate else None
        if candidate is None or outcome is None or not outcome.passed:
            return self._report("not found", f"{model.name} proposed no change that runs.")
        summary = "Unconfirmed: a model's proposal. It runs, but nothing checks its results."
        return self._with_patch(self._report("unconfirmed", summary), candidate, outcome)

    def _nothing_wrong(self) -> Report:
        return self._report(
            "nothing wrong",
            f"`{self._case.launch.label}` does not fail, so there is nothing to fix against. "
            "Give a failing test, the expected output, or a value and what it should be.",
        )

    def _ranked_suspects(self) -> list[Suspect]:
        return with_trials(self._suspects, self._search.helped if self._search else {})

    def _report(self, verdict: Verdict, summary: str) -> Report:
        kept = self._plan.recordings and self._evidence
        return Report(
            verdict,
            summary,
            how_it_ran(self._referee, self._case.before),
            self._ranked_suspects()[:SUSPECTS_SHOWN],
            before_recording=kept.recording.path if kept else None,
            tried=self._referee.tried + (self._search.tried if self._search else 0),
        )

    def _with_patch(self, report: Report, candidate: Candidate, outcome: Outcome) -> Report:
        after = self._plan.recordings and self._referee.record(candidate.texts, outcome, "after")
        if after:
            after.recording.close()
        return replace(
            report,
            patch=Patch.between(self._case.project.sources, candidate.texts),
            source=candidate.source,
            why=why(candidate),
            after=how_it_ran(self._referee, outcome),
            after_recording=after.recording.path if after else None,
        )
