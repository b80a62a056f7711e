"""A class's submissions as they are assessed."""

import html
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QProgressBar, QTextBrowser

from scrubjay.assistant.assessment import reports
from scrubjay.assistant.assessment.assessor import BUDGET, Assessment, assess
from scrubjay.assistant.assessment.assignment import Assignment
from scrubjay.assistant.assessment.replay import RecordedFailure, replay
from scrubjay.assistant.assessment.submissions import Submission
from scrubjay.errors import ScrubjayError
from scrubjay.export.spreadsheet import csv_bytes
from scrubjay.files import write_whole
from scrubjay.interpreters import project_python
from scrubjay_app.gui.features.assessing.groups import Groups
from scrubjay_app.gui.features.assistant import markup
from scrubjay_app.gui.features.prediction.expected_pane import ID as EXPECTED
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.running.endings import ENDING
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice, button, column, label, restyle, row, size_dialog
from scrubjay_app.gui.widgets.theme import theme

_REPLAY = "student's run"
_MOST_LINES = 300


class ClassWindow(QDialog):
    def __init__(
        self,
        bench: Workbench,
        folder: Path,
        assignment: Assignment,
        submissions: Sequence[Submission],
        packed: Sequence[str],
    ) -> None:
        super().__init__(bench.window)
        self.assessments: list[Assessment] = []
        self.is_set_aside = False
        """Hidden for a student's run, and not closed."""
        self._bench = bench
        self._folder = folder
        self._assignment = assignment
        self._packed = packed
        self._python = project_python(assignment.solution.absolute())
        self.setWindowTitle(f"Submissions in {folder.name}")
        size_dialog(self, 1060, 600)
        self.heading = label("Running the solution…", "heading")
        self.progress = QProgressBar(maximum=len(submissions), textVisible=False)
        self.progress.setFixedSize(theme().px(220), theme().px(8))
        self.groups = Groups()
        self.groups.currentItemChanged.connect(self._show_student)
        self.groups.itemActivated.connect(
            lambda item: None if item.childCount() else self.open_run()
        )
        self.detail = QTextBrowser(openLinks=False)
        self.detail.setAccessibleName("The chosen submission")
        self.note = label(role="muted", wrap=True)
        self.with_fix = QCheckBox("Put the fix in the feedback")
        self._stop = button("Stop", self._stop_early, flat=True)
        self._open = button("Open the Run Where It Goes Wrong", self.open_run, primary=True)
        self._feedback = button("Save Feedback…", self._choose_feedback_file)
        self._for_all = [
            button("Export CSV…", self._choose_table_file),
            button("Save Everyone's Feedback…", self._choose_feedback_folder),
        ]
        sides = row(
            self.groups,
            column(self.detail, row(self._open, self._feedback, None), spacing=8),
            spacing=16,
        )
        sides.setStretch(0, 4)
        sides.setStretch(1, 5)
        head = row(self.heading, None, self.progress, self._stop)
        foot = row(*self._for_all, self.with_fix, None, button("Close", self.close), spacing=8)
        whole = column(head, sides, self.note, foot, margins=(18, 16, 18, 16), spacing=12)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self._redraw = QTimer(self, singleShot=True, interval=300)
        self._redraw.timeout.connect(self._show_class)
        self._show_student()

        def work(job: Job) -> None:
            monitor = job.unpaused
            python = self._python
            for one in assess(
                assignment, submissions, budget=BUDGET, python=python, monitor=monitor
            ):
                job.send(one)

        self._job = bench.jobs.start(
            work, self._explain, partial=self._take, failed=self._fail, finished=self._finish
        )
        self.rejected.connect(self._job.cancel)
        self.rejected.connect(lambda: setattr(self, "is_set_aside", False))

    def _take(self, assessment: Assessment) -> None:
        self.assessments.append(assessment)
        self.progress.setValue(len(self.assessments))
        if not self._redraw.isActive():
            self._redraw.start()

    def _show_class(self) -> None:
        done, total = len(self.assessments), self.progress.maximum()
        right = sum(one.right for one in self.assessments)
        rest = f", and {total - done} not yet assessed" if done < total else ""
        self.heading.setText(f"{right} right, {done - right} wrong{rest}")
        self.groups.show_class(self.assessments)
        self._show_student()

    def _stop_early(self) -> None:
        self._job.cancel()

    def _finish(self) -> None:
        self.progress.hide()
        self._stop.hide()
        self._show_class()
        self.groups.choose_first()

    def _explain(self, _: None) -> None:
        unread = f" Archives and notebooks were not read: {len(self._packed)}." * bool(self._packed)
        self._say(self._assignment.description() + unread)

    def _fail(self, message: str) -> None:
        self._say(message, "problem")

    def _say(self, text: str, role: str = "muted") -> None:
        restyle(self.note, "role", role)
        self.note.setText(text.replace("`", ""))

    def _show_student(self) -> None:
        one = self.groups.chosen
        self._open.setEnabled(bool(one and one.counterexample))
        self._feedback.setEnabled(one is not None)
        for control in self._for_all:
            control.setEnabled(bool(self.assessments))
        self.detail.document().setDefaultStyleSheet(markup.style_sheet())
        self.detail.document().setDocumentMargin(theme().px(12))
        self.detail.setHtml(_described(one) if one else "")

    def open_run(self) -> None:
        one, folder = self.groups.chosen, self._bench.runs.new_path().with_suffix("")
        if one is None or one.counterexample is None:
            return

        def show(found: RecordedFailure) -> None:
            if self._bench.open(found.recording, found.step):
                back = [Choice("Back to the Class", self.show)]
                self._bench.notify(one.submission.name, "accent", back, _REPLAY)
                self._bench.notices.explain(_REPLAY, found.text)
                # The failed assert is ours, and a guess could only contradict what is known.
                self._bench.notices.hold_back(ENDING, EXPECTED)
                self.is_set_aside = True
                self.hide()

        self._bench.jobs.start(
            lambda _: replay(one, folder, self._python), show, key=_REPLAY, failed=self._fail
        )

    def _save(self, chosen: str, write: Callable[[Path], None]) -> None:
        try:
            if chosen:
                write(Path(chosen))
                self._say(f"Saved {chosen}.")
        except ScrubjayError as error:
            self._fail(str(error))

    def _choose_table_file(self) -> None:
        suggested = str(self._folder.parent / f"{self._folder.name}.csv")
        chosen = QFileDialog.getSaveFileName(self, "Export CSV", suggested, "*.csv")[0]
        rows = reports.table_rows(self.assessments)
        self._save(chosen, lambda path: write_whole(path, csv_bytes(rows)))

    def _choose_feedback_file(self) -> None:
        if one := self.groups.chosen:
            suggested = str(self._folder / reports.feedback_name(one))
            chosen = QFileDialog.getSaveFileName(self, "Save Feedback", suggested, "*.html")[0]
            self._save(chosen, lambda p: reports.write_feedback(p, one, self.with_fix.isChecked()))

    def _choose_feedback_folder(self) -> None:
        chosen = QFileDialog.getExistingDirectory(self, "Save Feedback", str(self._folder.parent))
        everyone, with_fix = self.assessments, self.with_fix.isChecked()
        self._save(chosen, lambda path: reports.write_feedback_folder(path, everyone, with_fix))


def _described(one: Assessment) -> str:
    def heading(text: str) -> str:
        return f'<p class="muted" style="margin-top: {theme().px(12)}px">{text}</p>'

    parts = [
        f"<p><b>{html.escape(one.submission.name)}</b></p>",
        markup.paragraph(one.mistake or "Right", "good" if one.right else "warning"),
        markup.paragraph(one.problem),
        markup.paragraph(one.note, "muted"),
    ]
    if hint := (one.hint or "").removeprefix(one.problem).strip():
        parts += [heading("Hint"), markup.paragraph(hint)]
    if one.diff:
        parts += [heading("A small fix"), markup.diff(one.diff, with_names=False)]
    lines = one.submission.text.rstrip().expandtabs(4).split("\n")[:_MOST_LINES]
    rows = (
        f'<tr><td class="{"warning-wash" * (number == one.line)}"><code><span class="muted">'
        f"{number:>3}</span>   {html.escape(line)}</code></td></tr>"
        for number, line in enumerate(lines, 1)
    )
    code = f'<table width="100%" cellspacing="0">{"".join(rows)}</table>'
    return "".join([*parts, heading("Their code"), code] if any(lines) else parts)
