"""The window's expectations for the open recording, looked for in the background."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from scrubjay.assistant.expectations.expectation import FITS, Expectation, ExpectationReport
from scrubjay.assistant.permission import Permission
from scrubjay_app.gui.features.assistant.policy import AssistantPolicy
from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.workbench import Workbench

if TYPE_CHECKING:
    from scrubjay.assistant.expectations.wanted import Wanted

_JOB = "expect"


class Expectations(QObject):
    changed = Signal()
    arrived = Signal()

    def __init__(self, bench: Workbench, predictions: Predictions) -> None:
        super().__init__(bench)
        self._bench = bench
        self._predictions = predictions
        self._policy = bench.find(AssistantPolicy)
        self._looked_at: object = None
        self.findings: ExpectationReport | None = None
        self.is_searching = False
        self.was_asked_for = False
        self.wanted: Wanted | None = None
        self.number = 0
        """Which of the findings' expectations is shown."""
        bench.playhead.horizon_changed.connect(self.follow_recording)
        bench.playhead.recording_changed.connect(self.follow_recording)
        if self._policy:
            self._policy.changed.connect(self.follow_recording)
        bench.ready_checks.append(lambda: not self.is_searching)
        self.changed.connect(bench.redraw)
        self.changed.connect(bench.actions.refresh)

    @property
    def permission(self) -> Permission:
        level = self._policy.level if self._policy else "full"
        return Permission(level, self._bench.playhead.horizon)

    @property
    def is_allowed(self) -> bool:
        permission, has_steps = self.permission, self._bench.playhead.state is not None
        return has_steps and permission.allows("hints") and permission.horizon is None

    @property
    def shown(self) -> Expectation | None:
        expectations = self.findings.expectations if self.findings else ()
        return expectations[self.number] if expectations else None

    @property
    def fitting(self) -> Expectation | None:
        """The one that is shown, if it is worth drawing attention to or the user chose it."""
        shown = self.shown
        is_chosen = self.number > 0 or self.was_asked_for
        return shown if shown and (shown.confidence >= FITS or is_chosen) else None

    def choose(self, number: int) -> None:
        self.number = number
        self.changed.emit()

    def follow_recording(self) -> None:
        """Forget what belongs to another run or level of help, and begin if this run failed."""
        recording = self._bench.playhead.recording
        now = recording, self.permission, self._predictions.shown
        if now == self._looked_at:
            return
        self._looked_at = now
        self._clear()
        if recording and recording.ending.exit_code != 0 and self._predictions.shown:
            self.look(asked=False)
        self.changed.emit()

    def _clear(self) -> None:
        self._bench.jobs.cancel(_JOB)
        self.findings, self.number, self.is_searching = None, 0, False

    def look(
        self, wanted: "Wanted | None" = None, like: str | None = None, asked: bool = True
    ) -> None:
        recording, permission = self._bench.playhead.recording, self.permission
        if recording is None or not self.is_allowed:
            return
        make_model = self._predictions.walker_model_maker()

        def work(job: Job) -> ExpectationReport:
            from scrubjay.assistant.expectations.expecting import expect
            from scrubjay.assistant.expectations.like import read_reference

            return expect(
                recording,
                make_model(),
                wanted=wanted,
                like=None if like is None else read_reference(recording, like),
                permission=permission,
                monitor=job.monitor(),
            )

        def rest() -> None:
            if job is self._job:
                self.is_searching = False
                self._predictions.pause(False)
                self.changed.emit()

        self._clear()
        self.wanted, self.was_asked_for, self.is_searching = wanted, asked, True
        # The two would halve each other's speed, and only this has a time limit.
        self._predictions.pause(True)
        job = self._job = self._bench.jobs.start(
            work,
            self._arrive,
            title="Imagining what was meant",
            key=_JOB,
            failed=lambda message: self._arrive(ExpectationReport((), note=message)),
            finished=rest,
        )
        self.changed.emit()

    def _arrive(self, findings: ExpectationReport) -> None:
        self.findings, self.is_searching = findings, False
        self.changed.emit()
        self.arrived.emit()
