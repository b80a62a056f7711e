"""Work off the window's thread, with progress and cancelling."""

import threading
import time
from collections.abc import Callable, Sized
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from scrubjay.errors import Cancelled, ScrubjayError
from scrubjay.monitor import Monitor
from scrubjay_app.bug_log import log_bug

T = TypeVar("T")
_PROGRESS_INTERVAL = 0.05
_GIVE_WAY_SECONDS = 0.06
_LONGEST_WAIT_SECONDS = 5.0
_MOMENT_SECONDS = 0.01


def is_short(recording: Sized) -> bool:
    """Whether reading any one thing from end to end takes only a moment."""
    return len(recording) < 5000


class Job:
    """The handle that both the work and its starter hold. Any thread may use it."""

    def __init__(
        self,
        jobs: "Jobs",
        *,
        title: str,
        key: str,
        essential: bool,
        partial: Callable[[Any], object] | None,
    ) -> None:
        self.title = title
        self.key = key
        self.essential = essential
        """The window is not fully drawn without it."""
        self.fraction: float | None = None
        self.detail = ""
        self.started = time.monotonic()
        self.unpaused = Monitor(cancelled=self.cancelled)
        """In place of `monitor`, for work that keeps to a clock or watches a process."""
        self._jobs = jobs
        self._partial = partial
        self._cancelled = threading.Event()
        self._reported = 0.0

    def cancel(self) -> None:
        """From now on none of its callbacks is called, except `finished`."""
        self._cancelled.set()

    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check(self) -> None:
        """Raise `Cancelled` if so. Call it often: it also pauses while the user is scrubbing."""
        self._jobs.wait_for_turn()
        if self.cancelled():
            raise Cancelled

    def progress(self, fraction: float | None, detail: str = "") -> None:
        """Report, then `check`."""
        self.fraction, self.detail = fraction, detail
        if self.title and time.monotonic() - self._reported > _PROGRESS_INTERVAL:
            self._reported = time.monotonic()
            self._jobs.post(self._jobs.changed.emit)
        self.check()

    def monitor(self) -> Monitor:
        """For the engine's long functions. Like `check`, it pauses while the user is scrubbing."""

        def cancelled() -> bool:
            self._jobs.wait_for_turn()
            return self.cancelled()

        return Monitor(self.progress, cancelled)

    def send(self, item: object) -> None:
        """Hand an early result to `partial`, on the window's thread."""
        if partial := self._partial:
            self._jobs.post(lambda: self.cancelled() or partial(item))


class Jobs(QObject):
    changed = Signal()
    """A job started, made progress or ended."""
    failed = Signal(str)
    """A job with no `failed` callback of its own raised. The text is for the user."""
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads: dict[Job, threading.Thread] = {}
        self.may_begin = threading.Event()
        """Cleared until the window is fully drawn. Only essential jobs do not wait."""
        self.may_begin.set()
        self._busy_until = 0.0
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> list[Job]:
        return [job for job in self._threads if not job.cancelled()]

    def start(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object] | None = None,
        *,
        title: str = "",
        key: str = "",
        essential: bool = False,
        partial: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        finished: Callable[[], object] | None = None,
    ) -> Job:
        """Run `work` on a thread, and the other callbacks on the window's.

        A job with a `title` shows in the status bar with a Cancel button if it takes a while.
        A job cancels the earlier one with the same `key`. `finished` comes last, however it ended.
        """
        self.cancel(key)
        job = Job(self, title=title, key=key, essential=essential, partial=partial)

        def conclude(report: Callable[[], object]) -> None:
            del self._threads[job]
            try:
                if not job.cancelled():
                    report()
            finally:
                if finished:
                    finished()
                self.changed.emit()

        def run() -> None:
            try:
                if not essential:
                    self.may_begin.wait()
                result = work(job)
            except Cancelled:
                self.post(lambda: conclude(lambda: None))
            except Exception as error:
                message = str(error) if isinstance(error, ScrubjayError) else log_bug(error)
                self.post(lambda: conclude(lambda: (failed or self.failed.emit)(message)))
            else:
                self.post(lambda: conclude(lambda: done and done(result)))

        # Not a QThread: dropping one that still runs aborts the process.
        self._threads[job] = threading.Thread(target=run, name=title or key or "job", daemon=True)
        self._threads[job].start()
        self.changed.emit()
        return job

    def soon(
        self,
        work: Callable[[Monitor], T],
        done: Callable[[T], object],
        *,
        key: str,
        title: str = "",
        failed: Callable[[str], object] | None = None,
        essential: bool = False,
        try_first: bool = True,
    ) -> None:
        """Answer at once if that takes only a moment, or else begin again as a job.

        Switch `try_first` off for work that may go a long time without asking its monitor.
        """
        self.cancel(key)
        deadline = time.monotonic() + _MOMENT_SECONDS
        try:
            if not try_first:
                raise Cancelled
            result = work(Monitor(cancelled=lambda: time.monotonic() > deadline))
        except Cancelled:
            self.start(
                lambda job: work(job.monitor()),
                done,
                key=key,
                title=title,
                essential=essential,
                failed=failed,
            )
        except ScrubjayError as error:
            (failed or self.failed.emit)(str(error))
        else:
            done(result)

    def cancel(self, key: str) -> None:
        for job in self._threads:
            if key and job.key == key:
                job.cancel()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: make the call soon on the window's thread."""
        if not self._closed:
            self._posted.emit(call)

    def give_way(self) -> None:
        """The window is about to redraw, and should not have to share the interpreter's lock."""
        self._busy_until = time.monotonic() + _GIVE_WAY_SECONDS

    def wait_for_turn(self) -> None:
        if (
            self._busy_until < time.monotonic()
            or threading.current_thread() is threading.main_thread()
        ):
            return
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while (pause := min(self._busy_until, deadline) - time.monotonic()) > 0:
            time.sleep(pause)

    def cancel_all(self) -> None:
        """For good: no callback is made after this."""
        self._closed = True
        self.may_begin.set()
        for job in self._threads:
            job.cancel()

    def wait(self, patience: float = 3.0) -> None:
        deadline = time.monotonic() + patience
        for thread in self._threads.values():
            thread.join(max(0.0, deadline - time.monotonic()))

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()
