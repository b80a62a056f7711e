"""From a goal to a report: rank the suspects, try each strategy, and confirm what it finds."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeAlias

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.fixing.case import Candidate, Case
from scrubjay.assistant.fixing.casebook import Casebook
from scrubjay.assistant.fixing.diagnosis.baseline import open_case
from scrubjay.assistant.fixing.diagnosis.clues import Clues
from scrubjay.assistant.fixing.diagnosis.suspects import (
    rank_suspects,
)
from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.assistant.fixing.judging.checker import Checker
from scrubjay.assistant.fixing.judging.guards import objection_to_text
from scrubjay.assistant.fixing.judging.outcome import CheckResults
from scrubjay.assistant.fixing.judging.ranking import Ranked, rank
from scrubjay.assistant.fixing.judging.referee import Referee
from scrubjay.assistant.fixing.report import News, Report, Status, Turn
from scrubjay.assistant.fixing.strategies.agent import Agent, Mode
from scrubjay.assistant.fixing.strategies.by_calls import search_by_asserts
from scrubjay.assistant.fixing.strategies.debugger import Debugger
from scrubjay.assistant.fixing.strategies.likeness import Likeness, likeness_of
from scrubjay.assistant.fixing.strategies.reverting import (
    is_still_theirs,
    least_reverted,
    right_output,
    right_texts,
)
from scrubjay.assistant.fixing.strategies.rewriting import foci, hunks_undone
from scrubjay.assistant.fixing.strategies.search import Search
from scrubjay.assistant.fixing.strategies.self_debugging import Feedback, SelfDebugging
from scrubjay.assistant.fixing.wording import checked_against, summary_of_fix
from scrubjay.assistant.permission import EVERYTHING, Permission
from scrubjay.errors import ModelError
from scrubjay.language_model import LanguageModel
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.operations import OperationModel
from scrubjay.processes.guardian import scratch_folder

Strategy: TypeAlias = Literal["search", "self-debugging", "agent"]
STRATEGIES: tuple[Strategy, ...] = ("search", "self-debugging", "agent")
_SHARE_OF_SEARCH = 0.55
_SHARE_OF_CALLS = 0.75
_RIVALS = 6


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
class FixOptions:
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
    clock: Callable[[], float] = time.monotonic
    """What the budget is counted by."""


def find_fix(
    goal: Goal,
    options: FixOptions | None = None,
    *,
    permission: Permission = EVERYTHING,
    tell: Callable[[News], None] = lambda _: None,
    monitor: Monitor = UNWATCHED,
) -> Report:
    """Runs the user's code, in copies of the project. Nothing of theirs is written."""
    permission.require("hints")
    permission.require_future()
    options = options or FixOptions()
    if options.model is None and "search" not in options.strategies:
        raise FixError("That strategy needs a chat model. `scrubjay models` lists them.")
    started = options.clock()
    tell(Status("Running it as it is"))
    case = open_case(goal, options.budget, monitor, options.clock)
    right = right_texts(case) if goal.like else {}
    with ExitStack() as stack:
        likeness = likeness_of(case, right, stack, tell)
        if right and not likeness and (wanted := right_output(case, right)) is not None:
            case = open_case(replace(goal, output=wanted), options.budget, monitor, options.clock)
        folder = options.recordings or stack.enter_context(scratch_folder())
        referee = Referee(case, stack.enter_context(closing(Checker(case))), folder, tell)
        stack.callback(referee.close)
        fixer = _Fixer(referee, options, stack, started, right, likeness)
        report = fixer.run(permission.allows("full"))
    return replace(report, seconds=options.clock() - started)


class _Fixer:
    def __init__(
        self,
        referee: Referee,
        options: FixOptions,
        stack: ExitStack,
        started: float,
        right: Mapping[str, str],
        likeness: Likeness | None,
    ) -> None:
        self._referee = referee
        self._case: Case = referee.case
        self._options = options
        self._stack = stack
        self._clock = options.clock
        self._started = started
        self._right = right
        self._likeness = likeness
        # An old revision may differ on purpose, so a failing test outranks it.
        binding = self._case.before.passed or Path(self._case.goal.like or "").is_file()
        self._must_agree = likeness if binding else None
        self._counterexample = self._must_agree.counterexample if self._must_agree else None
        # Ranking and confirming come after the search, and belong to the budget too.
        reserve = min(options.budget / (8 if likeness else 5), 1.5 + 3 * self._case.cpu_seconds)
        self._deadline = started + options.budget - reserve
        self._casebook = Casebook(referee, stack, self._must_agree, bool(options.recordings))
        self._search: Search | None = None
        self._watched: dict[int, CheckResults] = {}
        self._told = 0.0

    def run(self, may_fix: bool) -> Report:
        case = self._case
        if case.before.passed and not self._counterexample:
            return self._review() if may_fix and case.goal.description else self._nothing_wrong()
        self._casebook.locate()
        if not may_fix:
            return self._casebook.report("hints", "Look at these lines first.")
        if self._options.proposal is None:
            return self._look_for_fix()
        if confirmed := self._try_proposal(self._options.proposal):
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
        preparing = self._clock() - self._started
        for strategy, share in self._schedule():
            self._referee.deadline = self._clock() + share * (self._deadline - self._clock())
            try:
                found = self._attempt(strategy) if self._referee.has_time() else None
            except ModelError as error:
                if "search" not in self._options.strategies:
                    raise
                self._referee.tell(Turn("", str(error)))
                continue
            if found:
                return found
        return self._not_found(preparing)

    def _not_found(self, preparing: float) -> Report:
        budget, refused = self._options.budget, self._referee.refused
        if not self._casebook.suspects and not self._counterexample:
            return self._casebook.report(
                "not found", "No fix was found: only tests ran before the failure."
            )
        said = ["No fix was found."]
        if preparing > budget / 2 and self._clock() > self._deadline:
            said.append(
                f"Running it as it is took {preparing:.0f} s of the {budget:g} s budget: "
                "allow more time, or run fewer tests."
            )
        elif self._must_agree and self._counterexample:
            said = [
                "No fix was found that keeps this program's approach: it may need another. "
                f"Putting {self._must_agree.label} in its place would be no fix."
            ]
        if refused:
            said.append(
                f"Edits that met the goal were refused: they broke `{refused[0]}` or others."
            )
        said += ["These lines are the likeliest."] * bool(self._casebook.suspects)
        return self._casebook.report("not found", " ".join(said))

    def _schedule(self) -> list[tuple[Strategy, float]]:
        """Each with its share of the time that is left. Search takes back what is not used."""
        usable = [s for s in self._options.strategies if s == "search" or self._options.model]
        shares = [(s, _SHARE_OF_SEARCH if s == "search" else 1.0) for s in usable]
        if usable == ["search"]:
            return [("search", 1.0)]
        return [*shares, ("search", 1.0)] if "search" in usable else shares

    def _attempt(self, strategy: Strategy) -> Report | None:
        options, referee = self._options, self._referee
        if strategy == "search" or options.model is None:
            return self._attempt_search()
        where = foci(self._case, self._casebook.ranked_suspects())
        if strategy == "self-debugging":
            candidate = SelfDebugging(options.model, referee, options.feedback).run(where)
        else:
            debugger = (
                Debugger(self._casebook.evidence, options.predictor)
                if self._casebook.evidence
                else None
            )
            candidate = Agent(options.model, referee, debugger, options.mode).run(where)
        if candidate is None:
            return None
        candidate = self._trimmed(candidate)
        return self._confirmed([(candidate, referee.judge(candidate))])

    def _attempt_search(self) -> Report | None:
        case, referee = self._case, self._referee
        if self._search is None:
            for way in (self._follow_right_version, self._search_by_asserts):
                if report := way():
                    return report
            if case.before.passed:
                return None
            made = (closing(Checker(case, case.focus)) for _ in range(_processors()))
            checkers = list(map(self._stack.enter_context, made))
            self._search = Search(case, self._casebook.suspects, checkers, self._accept)
            self._casebook.search = self._search
        while referee.has_time() and not self._search.exhausted:
            found = self._search.run(referee.deadline, self._tick)
            if report := self._confirmed([(c, self._watched[id(c)]) for c in found]):
                return report
        return None

    def _follow_right_version(self) -> Report | None:
        case, referee, likeness = self._case, self._referee, self._must_agree
        is_a_file = Path(case.goal.like or "").is_file()
        if self._right:
            referee.tell(Status(f"Borrowing from {case.goal.like}"))
        if self._right and not (is_a_file and self._counterexample):

            def works(candidate: Candidate) -> bool:
                referee.tried += 1
                return referee.has_time() and self._accept(candidate)

            found = least_reverted(case, self._right, self._casebook.suspects, works)
            if found and (not is_a_file or is_still_theirs(case, found, self._right)):
                return self._confirmed([(found, referee.judge(found))])
        if likeness and self._counterexample:
            found, tried = likeness.imitate(referee.deadline)
            referee.tried += tried
            if found and self._accept(found):
                return self._confirmed([(found, self._watched[id(found)])])
        return None

    def _search_by_asserts(self) -> Report | None:
        referee = self._referee
        opened = None if self._counterexample else search_by_asserts(self._case, self._stack)
        if opened is None:
            return None
        file, search = opened

        # Whole runs get the rest, since they allow for slow code and see all of the file.
        until = self._clock() + _SHARE_OF_CALLS * (referee.deadline - self._clock())

        def must_stop() -> bool:
            self._tick(search.tried)
            return not referee.has_time() or self._clock() > until

        candidates = [file.candidate(version) for version in search.run(must_stop)[:_RIVALS]]
        referee.tried += search.tried
        return self._confirmed(
            [(c, self._watched[id(c)]) for c in filter(self._accept, candidates)]
        )

    def _accept(self, candidate: Candidate) -> bool:
        referee = self._referee
        if objection_to_text(self._case, candidate) or referee.fails_as_others_did(candidate):
            return False
        outcome = self._watched[id(candidate)] = referee.judge(candidate)
        return outcome.passed and not (
            self._must_agree and self._must_agree.difference_in(candidate)
        )

    def _tick(self, tried: int = 0) -> None:
        if time.monotonic() - self._told > 0.2:
            self._told = time.monotonic()
            tried += self._casebook.tried
            self._referee.tell(Status(f"Trying small edits: {tried:,} so far"))

    def _trimmed(self, candidate: Candidate) -> Candidate:
        """Without the changes that a model made along the way and that are not needed."""
        for name, text in candidate.texts.items():
            for smaller in hunks_undone(self._case.project.sources[name].text, text):
                trimmed = replace(candidate, texts={**candidate.texts, name: smaller})
                if self._accept(trimmed):
                    return self._trimmed(trimmed)
        return candidate

    def _confirmed(self, passing: Sequence[tuple[Candidate, CheckResults]]) -> Report | None:
        case, referee = self._case, self._referee
        if not passing:
            return None
        if self._must_agree:  # Then there is no guessing which of those that pass is right.
            agreeing = [c for c, _ in passing if not self._must_agree.difference_in(c)]
            ranked = [Ranked(c, (self._must_agree.agreement(), *c.notes)) for c in agreeing]
        else:
            ranked = rank(case, passing, referee.checker, self._deadline)
        for entry in ranked:
            if referee.fails_as_others_did(entry.candidate):
                continue
            referee.tell(Status(f"Confirming with {case.launch.label}"))
            outcome = referee.confirm(entry.candidate)
            if not outcome.passed:
                continue
            left = self._started + self._options.budget - self._clock()
            suite = referee.check_suite(entry.candidate, max(left, case.run_seconds))
            if not suite.broken:
                report = self._casebook.report("fixed", summary_of_fix(entry.candidate))
                notes = [suite.note, *entry.notes, self._still_differs(entry.candidate)]
                checked = [checked_against(case, outcome), *filter(None, notes)]
                return self._casebook.with_patch(
                    replace(report, checked=checked), entry.candidate, outcome
                )
        return None

    def _still_differs(self, candidate: Candidate) -> str:
        if self._likeness is None or self._must_agree:
            return ""
        if found := self._likeness.difference_in(candidate):
            return f"By {self._likeness.label}, it still differs, which may be meant: {found}"
        return self._likeness.agreement()

    def _review(self) -> Report:
        case, referee, model = self._case, self._referee, self._options.model
        if model is None:
            raise FixError(
                "Nothing fails, and only a chat model can compare the code with a description. "
                "Give a test or the expected output, or install a model: `scrubjay models`."
            )
        referee.deadline = self._deadline
        self._casebook.suspects = rank_suspects(case, case.before, Clues())
        words = (case.goal.description or "").replace("(", " ").split()
        where = sorted(
            foci(case, self._casebook.suspects), key=lambda f: (f.name not in words, not f.name)
        )
        candidate = SelfDebugging(model, referee).review(where)
        outcome = referee.confirm(candidate) if candidate else None
        if candidate is None or outcome is None or not outcome.passed:
            return self._casebook.report("not found", f"{model.name} proposed no change that runs.")
        summary = "Unconfirmed: a model's proposal. It runs, but nothing checks its results."
        return self._casebook.with_patch(
            self._casebook.report("unconfirmed", summary), candidate, outcome
        )

    def _nothing_wrong(self) -> Report:
        if self._likeness:
            summary = f"`{self._case.launch.label}` does not fail. {self._likeness.agreement()}"
            return self._casebook.report("nothing wrong", summary)
        return self._casebook.report(
            "nothing wrong",
            f"`{self._case.launch.label}` does not fail, so there is nothing to fix against. "
            "Give a failing test, the expected output, or a value and what it should be.",
        )
