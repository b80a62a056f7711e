"""Says so when a run seems endless, and offers to stop it."""

import time

from PySide6.QtCore import QObject

from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.basic import Choice

_KEY = "long run"
# A beginner's program is over in a moment. A real one may honestly work for a while.
_SIMPLE_PATIENCE, _PATIENCE = 1.5, 8.0
_MANY_STEPS = 50_000


class LongRuns(QObject):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self._busy_since = 0.0
        self._steps_then = 0
        self._told = False
        bench.runs.changed.connect(self._start_over)
        bench.runs.progressed.connect(self._watch)

    def _start_over(self) -> None:
        run = self._bench.runs.run
        self._busy_since, self._steps_then = time.monotonic(), run.steps if run else 0
        self._told = False
        self._bench.dismiss(_KEY)

    def _watch(self) -> None:
        bench, run = self._bench, self._bench.runs.run
        if run is None or run.waiting_for_input:
            self._start_over()
            return
        patience = _SIMPLE_PATIENCE if bench.panes.simple else _PATIENCE
        is_long = time.monotonic() - self._busy_since > patience
        if is_long and run.steps - self._steps_then > _MANY_STEPS and not self._told:
            self._told = True
            text = "The program is still running. It may be stuck in a loop that never ends."
            bench.notify(text, "warning", [Choice("Stop and Look", bench.runs.stop)], _KEY)
