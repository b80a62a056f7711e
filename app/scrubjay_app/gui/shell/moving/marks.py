"""The steps that the timeline marks: breakpoints' hits, and the answer to the latest question."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from scrubjay.navigation.breakpoints import Breakpoint, all_hits
from scrubjay.navigation.scanning import Steps
from scrubjay_app.gui.shell.jobs import is_short
from scrubjay_app.gui.shell.workbench import Workbench

NO_STEPS: Steps = np.empty(0, np.int64)


class Marks(QObject):
    changed = Signal()
    """These steps, or the findings."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.findings = bench.playhead.findings
        self.hits = NO_STEPS
        self.answers = NO_STEPS
        self._bench = bench
        self._searched: list[Breakpoint] = []
        bench.playhead.recording_changed.connect(self._start_over)
        bench.playhead.findings_changed.connect(self._follow_findings)

    def show_answers(self, steps: Steps) -> None:
        if steps is not self.answers:
            self.answers = steps
            self.changed.emit()

    def _start_over(self) -> None:
        self.answers = NO_STEPS
        self._find_hits()

    def _follow_findings(self) -> None:
        if self.findings.active == self._searched:
            self.changed.emit()
        else:
            self._find_hits()

    def _find_hits(self) -> None:
        self._keep_hits(NO_STEPS)
        self._bench.jobs.cancel("hits")
        recording = self._bench.playhead.recording
        self._searched = active = self.findings.active
        if recording and active:
            self._bench.jobs.soon(
                lambda monitor: all_hits(recording, active, 2_000_000, monitor=monitor),
                self._keep_hits,
                key="hits",
                try_first=is_short(recording),
                title="Finding breakpoint hits",
            )

    def _keep_hits(self, hits: Steps) -> None:
        self.hits = hits
        self.changed.emit()
