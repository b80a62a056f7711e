"""Long work on models. It goes on when the dialog is closed."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from scrubjay.monitor import Monitor
from scrubjay_app.gui.shell.jobs import Job, Jobs
from scrubjay_models.progress import describe

_REPORT_SECONDS = 0.1


@dataclass
class ModelTask:
    job: Job
    progress: tuple[str, int, int] = ("Starting", 0, 0)


class Tasks(QObject):
    """At most one for each model's name."""

    changed = Signal()
    """One has started or ended."""
    advanced = Signal(str)
    succeeded = Signal(str)
    """With a sentence for the user."""
    failed = Signal(str)

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.running: dict[str, ModelTask] = {}
        self.problems: dict[str, str] = {}
        """Why the last task for a name failed."""

    def start(self, name: str, work: Callable[[Monitor], str]) -> None:
        if name in self.running:
            return
        self.problems.pop(name, None)

        def advance(progress: tuple[str, int, int]) -> None:
            self.running[name].progress = progress
            self.advanced.emit(name)

        def fail(message: str) -> None:
            self.problems[name] = message
            self.failed.emit(message)

        def finish() -> None:
            del self.running[name]
            self.changed.emit()

        job = self._jobs.start(
            lambda job: work(_progress_of(job)),
            self.succeeded.emit,
            title=name,
            partial=advance,
            failed=fail,
            finished=finish,
        )
        self.running[name] = ModelTask(job)
        self.changed.emit()

    def cancel(self, name: str) -> None:
        if task := self.running.get(name):
            task.job.cancel()
            task.progress = ("Stopping", 0, 0)
            self.advanced.emit(name)

    def dismiss(self, name: str) -> None:
        self.problems.pop(name, None)
        self.changed.emit()


def _progress_of(job: Job) -> Monitor:
    reported = 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            job.send((stage, done, total))
            job.progress(done / max(total, 1), describe(stage, done, total))

    return Monitor(cancelled=job.cancelled, stages=report)
