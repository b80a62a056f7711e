"""Each test that the run made, with its result."""

from collections import Counter
from functools import partial

from scrubjay.navigation.verdicts import Verdict, verdicts
from scrubjay_app.gui.panes.questions.answer_pane import AnswerPane
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.rows import Column, Row, Span

_LOOKS = {
    "passed": ("✓", "good"),
    "xpassed": ("✓", "muted"),
    "skipped": ("–", "muted"),
    "xfailed": ("–", "muted"),
}


class VerdictsPane(AnswerPane):
    def __init__(self, bench: Workbench, marks: Marks) -> None:
        super().__init__(
            bench, marks, "tests", "Tests", "Choose Record with pytest in the Run menu."
        )
        self._verdicts: list[Verdict] = []
        self.rows.set_columns([Column(width=20), Column(), Column()])
        self.playhead.horizon_changed.connect(self._read)

    def forget(self) -> None:
        self._verdicts = []

    def refresh(self) -> None:
        found = self._verdicts
        self.rows.set_rows(len(found), lambda number: self._row(found[number]), self.placeholder())

    def _read(self) -> None:
        recording = self.playhead.recording
        found = verdicts(recording) if recording and self.playhead.horizon is None else []
        if not found:
            self.bench.panes.hide(self.id)
            return
        counts = Counter(verdict.outcome for verdict in found)
        self.begin(", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items())))
        self._verdicts = sorted(found, key=lambda verdict: not verdict.failed)
        self.refresh()

    def _row(self, verdict: Verdict) -> Row:
        mark, tone = _LOOKS.get(verdict.outcome, ("✗", "bad"))
        return Row(
            [
                [Span(mark, tone, code=False)],
                [Span(verdict.name.partition("::")[2] or verdict.name)],
                [
                    Span(
                        verdict.problem or verdict.outcome,
                        tone if verdict.failed else "muted",
                        False,
                    )
                ],
            ],
            current=self.playhead.step in verdict.steps,
            run=partial(self.playhead.jump, verdict.step),
            tips=[verdict.outcome, verdict.name],
        )
