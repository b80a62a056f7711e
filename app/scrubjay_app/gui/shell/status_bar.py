"""How the run ended if no notice says so, and any long job with the means to cancel it."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from scrubjay_app.gui.shell.jobs import Job
from scrubjay_app.gui.shell.running.endings import ENDING
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import ElidedLabel, icon_button, label, row, tip

_WORTH_SHOWING_AFTER = 0.3


class StatusBar(QStatusBar):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.ending = ElidedLabel()
        self.ending.setContentsMargins(8, 0, 0, 0)
        self.progress = QWidget()
        self._bench = bench
        self._title = label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(110)
        cancel = icon_button("close", "Cancel (Esc)", self.cancel, size=10)
        self.progress.setLayout(row(self._title, self._bar, cancel, margins=(0, 0, 4, 0)))
        self.progress.hide()
        self.setSizeGripEnabled(False)
        self.addWidget(self.ending, 1)
        self.addPermanentWidget(self.progress)
        self._later = QTimer(self, singleShot=True, interval=int(_WORTH_SHOWING_AFTER * 1000))
        self._later.timeout.connect(self._show_job)
        bench.jobs.changed.connect(self._show_job)
        bench.playhead.horizon_changed.connect(self._show_ending)
        bench.runs.changed.connect(self._show_ending)
        bench.notices.changed.connect(self._show_ending)

    def cancel(self) -> None:
        if job := self._job():
            job.cancel()
            self._show_job()

    def _job(self) -> Job | None:
        return next((job for job in reversed(self._bench.jobs.running) if job.title), None)

    def _show_job(self) -> None:
        job = self._job()
        is_long = job is not None and time.monotonic() - job.started > _WORTH_SHOWING_AFTER
        self.progress.setVisible(is_long)
        if job is not None and is_long:
            self._title.setText(f"{job.title}: {job.detail}"[:80] if job.detail else job.title[:80])
            self._bar.setRange(0, 0 if job.fraction is None else 1000)
            self._bar.setValue(round((job.fraction or 0) * 1000))
        elif job is not None and not self._later.isActive():
            self._later.start()

    def _show_ending(self) -> None:
        playhead = self._bench.playhead
        is_told = playhead.horizon is None and not self._bench.runs.running
        recording = playhead.recording if is_told and not self._bench.notices.has(ENDING) else None
        text = "" if recording is None else recording.ending.reason.partition("\n")[0]
        self.ending.setText(text)
        self.ending.setToolTip(tip(text))
