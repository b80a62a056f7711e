"""Looking for a fix from the window, and applying or undoing it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from scrubjay.assistant.fixing.fixer import FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import Goal
from scrubjay.assistant.fixing.goals.launch import launch_for
from scrubjay.assistant.fixing.report import Looking, News, Ranking, Report, Status, Turn
from scrubjay.errors import ScrubjayError
from scrubjay.recording.recording import Recording
from scrubjay.session.first_look import first_look
from scrubjay_app.gui.features.assistant import markup
from scrubjay_app.gui.features.assistant.pane import AssistantPane, Page
from scrubjay_app.gui.features.assistant.policy import AssistantPolicy
from scrubjay_app.gui.shell.contributions import LineMark
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice
from scrubjay_app.model_choice import Models

if TYPE_CHECKING:
    from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
    from scrubjay.assistant.fixing.workspace.patch import Patch

_JOB = "assistant fix"
_TURNS_SHOWN = 6
_TITLES = {
    "fixed": "✓ Fix confirmed by running it",
    "unconfirmed": "Unconfirmed proposal",
    "not found": "No fix found",
    "nothing wrong": "Nothing fails",
    "hints": "Where to look",
}


class Fixes(QObject):
    took_the_pane = Signal()

    def __init__(self, bench: Workbench, pane: AssistantPane, policy: AssistantPolicy) -> None:
        super().__init__(pane)
        self.goal: Goal | None = None
        self.report: Report | None = None
        self.applied: list[Patch] = []
        self._bench = bench
        self._pane = pane
        self._policy = policy
        self._page: Page | None = None
        self._suspects: Sequence[Suspect] = ()
        self._turns: list[Turn] = []
        self._status = ""
        self._home: tuple[Recording | None, int] | None = None
        """Where the user was, while a run from a copy of the project is on screen."""
        self._visit: Recording | None = None
        self._found_on: Recording | None = None
        self._rerunning = False
        bench.playhead.recording_changed.connect(self._on_other_recording)

    def start(self, goal: Goal, plan: FixOptions) -> None:
        bench, permission = self._bench, self._policy.permission
        try:
            goal = goal.checked()
            label = launch_for(goal).label
        except ScrubjayError as error:
            self._fail(str(error))
            return
        python = f"\nInterpreter: {goal.python}" if goal.python else ""
        what = "To find a fix, Scrubjay runs this command many times, on changed copies of"
        what += f" the folder “{goal.root.name}”:\n{label}{python}"
        if not bench.runs.confirm(what) or not bench.documents.save_all():
            return
        models, folder = bench.find(Models), bench.runs.new_path().with_suffix("")

        def work(job: Job) -> Report:
            folder.mkdir()
            model = models.language_model() if models else None
            predictor = models.operation_model() if models and model else None
            full = replace(plan, model=model, predictor=predictor, recordings=folder)
            return find_fix(goal, full, permission=permission, tell=job.send, monitor=job.unpaused)

        self.dismiss()
        self.goal, self._status = goal, "Starting"
        self._found_on = bench.playhead.recording
        bench.jobs.start(work, self._arrive, key=_JOB, partial=self._take, failed=self._fail)
        bench.panes.show("assistant")
        self._show_progress(force=True)

    def dismiss(self) -> None:
        self._bench.jobs.cancel(_JOB)
        self._go_home()
        self.report, self._turns = None, []
        self._mark(())
        if self._pane.page is self._page:
            self._pane.show_page(Page(str))

    def follow_link(self, kind: str, target: str) -> None:
        report = self.report
        if kind == "suspect" and self.goal:
            suspect = self._suspects[int(target)]
            self._go_home()
            self._bench.show_line(str(self.goal.root / suspect.file), suspect.line)
        elif kind == "run" and report:
            step = int(target) if target.isdigit() else -1  # A step is one of the run before.
            target = "after" if target == "after" else "before"
            path = report.before_recording if target == "before" else report.after_recording
            self._look(Looking(path, step)) if path else None
            back = [Choice("Back to My Run", self._go_home)]
            text = f"This is the run {target} the fix, in a copy of the project."
            self._bench.notify(text, choices=back, key=_JOB)

    def apply(self) -> None:
        patch = self.report and self.report.patch
        if patch and self._write(patch, undo=False):
            self.applied.append(patch)
            self.show_report()

    def undo(self) -> None:
        if self.applied and self._write(self.applied[-1], undo=True):
            self.applied.pop()
            self.show_report()

    def _write(self, patch: "Patch", undo: bool) -> bool:
        bench = self._bench
        try:
            self._policy.permission.require("full")
            unsaved = {path.resolve() for path in bench.documents.unsaved()}
            for change in patch.changes:
                if change.path.resolve() in unsaved:
                    raise ScrubjayError(f"{change.path.name} has unsaved edits. Save or undo them.")
            patch.undo() if undo else patch.apply()
        except ScrubjayError as error:
            bench.notify(str(error), "bad", key=_JOB)
            return False
        self._go_home()
        self._mark(())
        for change in patch.changes:
            bench.documents.reload(change.path)
        self._rerunning = True
        bench.runs.record(keep_place=True)
        return True

    def _take(self, news: News) -> None:
        if isinstance(news, Status):
            self._status = news.text
        elif isinstance(news, Ranking):
            self._mark(news.suspects)
        elif isinstance(news, Turn):
            self._turns.append(news)
        else:
            self._look(news)
        self._show_progress()
        if isinstance(news, Turn) and self._pane.page is self._page:
            self._pane.scroll_to_end()

    def _look(self, looking: Looking) -> None:
        playhead = self._bench.playhead
        if self._visit is None or self._visit.path != looking.recording:
            self._home = self._home or (playhead.recording, playhead.step)
            self._visit = Recording.open(looking.recording)
            playhead.load(self._visit, first_look(self._visit))
        if looking.step >= 0:
            playhead.seek(looking.step)

    def _go_home(self) -> None:
        home, self._home, self._visit = self._home, None, None
        self._bench.dismiss(_JOB)
        if home is not None:
            self._bench.playhead.load(*home, self._bench.playhead.horizon)

    def _on_other_recording(self) -> None:
        recording = self._bench.playhead.recording
        if recording is not None and recording is self._visit:
            return
        self._home = self._visit = None
        self._bench.dismiss(_JOB)
        settings, goal = self._bench.runs.settings, self.goal
        is_same = goal and settings and (settings.module or settings.script == goal.script)
        # The card stays for the run that tries its fix out, and goes with any later one.
        if goal and not (is_same and (self._rerunning or recording is self._found_on)):
            self.dismiss()
        if self._rerunning:
            self._rerunning, self._found_on = False, recording

    def _mark(self, suspects: Sequence["Suspect"]) -> None:
        self._suspects = suspects or (self.report.suspects if self.report else ())
        marks = [
            LineMark(str(self.goal.root / suspect.file), suspect.line, f"suspect {number}")
            for number, suspect in enumerate(suspects[:3], 1)
            if self.goal
        ]
        self._bench.mark_lines("assistant", marks)

    def _show(self, page: Page, keep_place: bool = False) -> None:
        self._page = page
        self.took_the_pane.emit()
        self._pane.show_page(page, keep_place)

    def _show_progress(self, force: bool = False) -> None:
        def html() -> str:
            return markup.suspects(self._suspects[:3]) + markup.turns(self._turns[-_TURNS_SHOWN:])

        if force or self._pane.page is self._page:
            self._show(Page(html, f"{self._status}…", [Choice("Stop", self.dismiss)]), not force)

    def _arrive(self, report: Report) -> None:
        self._go_home()
        self.report = report
        self._mark(report.suspects[: 1 if report.fixed else None])
        self._suspects = report.suspects
        self.show_report()

    def show_report(self) -> None:
        report = self.report
        if report is None:
            return
        title, choices = _TITLES[report.verdict], [Choice("Set a Goal…", self._choose_goal)]
        if report.patch in self.applied:
            title, choices = "Fix applied", [Choice("Undo", self.undo)]
        elif report.patch:
            choices = [Choice("Apply" if report.fixed else "Apply Anyway", self.apply)]
        primary = report.fixed and report.patch not in self.applied
        self._show(Page(lambda: markup.report(report), title, choices, primary))

    def _choose_goal(self) -> None:
        self._bench.actions["fix-with-goal"].trigger()

    def _fail(self, message: str) -> None:
        self._go_home()
        choices = [Choice("Set a Goal…", self._choose_goal)]
        self._show(Page(lambda: markup.paragraph(message), "Cannot look for a fix", choices))
