"""Each test that the run made, with its result."""

from collections import Counter
from functools import partial
from itertools import takewhile

from PySide6.QtWidgets import QLineEdit

from scrubjay.navigation.flow.verdicts import Verdict, verdicts
from scrubjay_app.gui.panes.questions.answer_pane import AnswerPane
from scrubjay_app.gui.panes.questions.inquiry import Inquiry
from scrubjay_app.gui.shell.moving.marks import Marks
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import button
from scrubjay_app.gui.widgets.rows import Row, RowColumn, Span
from scrubjay_app.gui.widgets.theme import theme

_FEW = 10
_LOOKS = {
    "passed": ("✓", "good"),
    "xpassed": ("✓", "muted"),
    "skipped": ("–", "muted"),
    "xfailed": ("–", "muted"),
}


class VerdictsPane(AnswerPane):
    def __init__(self, bench: Workbench, marks: Marks, inquiry: Inquiry) -> None:
        super().__init__(
            bench, marks, "tests", "Tests", "Choose Record with pytest in the Run menu."
        )
        self._verdicts: list[Verdict] = []
        self.rows.set_columns([RowColumn(width=20), RowColumn(), RowColumn()])
        self._inquiry = inquiry
        self.trace_button = button("Trace the Cause", self._trace_the_cause, flat=True)
        self.filter = QLineEdit(placeholderText="Filter")
        self.filter.setAccessibleName("Filter the tests")
        self.filter.setFixedWidth(theme().px(130))
        self.filter.textChanged.connect(self.refresh)
        self.top.addWidget(self.trace_button)
        self.top.addWidget(self.filter)
        self.playhead.horizon_changed.connect(self._read)

    def forget(self) -> None:
        self._verdicts = []

    def refresh(self) -> None:
        wanted = self.filter.text().strip().lower()
        found = [verdict for verdict in self._verdicts if wanted in verdict.name.lower()]
        self.filter.setVisible(len(self._verdicts) > _FEW or bool(wanted))
        self.trace_button.setVisible(self._failure() is not None)
        self.rows.set_rows(len(found), lambda number: self._row(found[number]), self.placeholder())

    def _failure(self) -> Verdict | None:
        """The failed test that the playhead is in, or else the first."""
        failed = list(takewhile(lambda verdict: verdict.failed, self._verdicts))
        inside = (verdict for verdict in failed if self.playhead.step in verdict.steps)
        return next(inside, failed[0] if failed else None)

    def _trace_the_cause(self) -> None:
        if failure := self._failure():
            self._visit(failure)
            self._inquiry.inputs_asked.emit()

    def _visit(self, verdict: Verdict) -> None:
        self.playhead.jump(verdict.step)
        self._inquiry.steps_asked.emit(verdict.steps)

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
                [Span(verdict.name.partition("::")[2] or verdict.name, is_name=True)],
                [
                    Span(
                        verdict.problem or verdict.outcome,
                        tone if verdict.failed else "muted",
                        False,
                    )
                ],
            ],
            current=self.playhead.step in verdict.steps,
            run=partial(self._visit, verdict),
            tips=[verdict.outcome, verdict.name],
        )
