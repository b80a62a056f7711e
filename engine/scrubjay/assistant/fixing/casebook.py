"""What is known of a bug: the recording of it, the suspect lines, and the report made of them."""

from contextlib import ExitStack
from dataclasses import replace

from scrubjay.assistant.fixing.case import Candidate
from scrubjay.assistant.fixing.diagnosis.clues import Clues
from scrubjay.assistant.fixing.diagnosis.evidence import Evidence, read_clues
from scrubjay.assistant.fixing.diagnosis.suspects import (
    Suspect,
    rank_suspects,
    spread_over_functions,
    with_trials,
)
from scrubjay.assistant.fixing.judging.outcome import CheckResults, Fault
from scrubjay.assistant.fixing.judging.referee import Referee
from scrubjay.assistant.fixing.reason import find_reason
from scrubjay.assistant.fixing.report import Ranking, Report, Status, Verdict
from scrubjay.assistant.fixing.strategies.likeness import Likeness
from scrubjay.assistant.fixing.strategies.search import Search
from scrubjay.assistant.fixing.wording import how_it_ran, why
from scrubjay.assistant.fixing.workspace.patch import Patch
from scrubjay.assistant.fixing.workspace.project import Texts

SUSPECTS_SHOWN = 8


class Casebook:
    def __init__(
        self,
        referee: Referee,
        stack: ExitStack,
        must_agree: Likeness | None,
        keeps_recordings: bool,
    ) -> None:
        """`stack` closes the recordings. `must_agree` is a right version that binds the fix."""
        self.evidence: Evidence | None = None
        self.suspects: list[Suspect] = []
        self.search: Search | None = None
        """Once it has begun, since the edits that help move their lines up."""
        self._referee = referee
        self._case = referee.case
        self._stack = stack
        self._must_agree = must_agree
        self._counterexample = must_agree.counterexample if must_agree else None
        self._keeps_recordings = keeps_recordings

    @property
    def tried(self) -> int:
        return self._referee.tried + (self.search.tried if self.search else 0)

    def _record(self, texts: Texts, outcome: CheckResults, name: str) -> Evidence | None:
        """The counterexample alone, if there is one: it is the shortest run that goes wrong."""
        likeness, found = self._must_agree, self._counterexample
        if likeness and found and "/" not in (file := likeness.file.name):
            program = likeness.with_further_test(self._case.project.text(file, texts))
            faults = () if texts else (Fault(found.seen.raises or "AssertionError"),)
            outcome = CheckResults(checks=(), faults=faults)
            return self._referee.record({**texts, file: program}, outcome, name, script=file)
        return self._referee.record(texts, outcome, name)

    def locate(self) -> None:
        case, clues, referee = self._case, Clues(), self._referee
        referee.tell(Status("Ranking the suspect lines"))
        self.evidence = self._record({}, case.before, "before")
        if self.evidence is not None:
            self._stack.callback(self.evidence.recording.close)
            referee.deadline = case.clock() + min(2, self._case.budget / 20)
            clues = read_clues(case, self.evidence, referee.monitor)
        case.passing_elsewhere = referee.suite.passing_counts(min(4, self._case.budget / 6))
        compared = self._must_agree if self._counterexample and case.loaded else None
        self.suspects = rank_suspects(
            case, compared.as_checks() if compared else case.before, clues
        )
        referee.tell(Ranking(self.ranked_suspects()[:SUSPECTS_SHOWN]))

    def ranked_suspects(self) -> list[Suspect]:
        ranked = with_trials(self.suspects, self.search.helped if self.search else {})
        sources = self._case.project.sources
        return spread_over_functions(ranked, {s.file: sources[s.file].text for s in ranked})

    def report(self, verdict: Verdict, summary: str) -> Report:
        kept = self.evidence if self._keeps_recordings else None
        return Report(
            verdict,
            summary,
            str(self._counterexample or how_it_ran(self._referee, self._case.before)),
            self.ranked_suspects()[:SUSPECTS_SHOWN],
            before_recording=kept.recording.path if kept else None,
            tried=self.tried,
        )

    def with_patch(self, report: Report, candidate: Candidate, outcome: CheckResults) -> Report:
        case, before, reason = self._case, self.evidence, None
        after = self._record(candidate.texts, outcome, "after")
        if after:
            self._stack.callback(after.recording.close)
        if before and after:

            def is_test(file: str, line: int) -> bool:
                name = before.name_of(file)
                known = name in case.project.sources and not self._counterexample
                return known and line in case.protection(name).lines

            reason = find_reason(before.recording, after.recording, before.step, is_test)
        return replace(
            report,
            patch=Patch.between(case.project.sources, candidate.texts),
            source=candidate.source,
            is_doubtful=bool(candidate.doubt),
            why=why(candidate, reason),
            step=reason.step if reason else None,
            after=how_it_ran(self._referee, outcome),
            after_recording=after.recording.path if after and self._keeps_recordings else None,
        )
