"""Recording from the window: the open program's settings, and the run in progress."""

import contextlib
import itertools
import tempfile
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMainWindow

from scrubjay.recording.child_files import numbered_children
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import RunSettings
from scrubjay.session.first_look import first_look
from scrubjay_app.gui.shell.files.documents import Documents
from scrubjay_app.gui.shell.jobs import Job, Jobs
from scrubjay_app.gui.shell.moving.playhead import Playhead
from scrubjay_app.gui.shell.notices import Notices
from scrubjay_app.gui.widgets.basic import Choice, ask

if TYPE_CHECKING:
    from scrubjay.recording.capture.run import SupervisedRun

_LIVE_PIECES_KEPT = 200
_RECORDINGS_KEPT = 8


class Runs(QObject):
    changed = Signal()
    """Another program or other settings, or a run started or ended."""
    progressed = Signal()
    wrote = Signal(str, str)
    """The stream and the text, while recording."""
    recorded = Signal(object)
    """The new `Recording`, once it is on screen."""

    def __init__(
        self,
        window: QMainWindow,
        *,
        playhead: Playhead,
        jobs: Jobs,
        documents: Documents,
        notices: Notices,
    ) -> None:
        super().__init__(window)
        self.settings: RunSettings | None = None
        self.trusted = True
        """False while the settings are those of a recording file, which anyone may have made."""
        self.offered_by_pane = False
        """A pane has its own button to start the program, so Record is not the one to press."""
        self.run: SupervisedRun | None = None
        self._window = window
        self._playhead = playhead
        self._jobs = jobs
        self._documents = documents
        self._notices = notices
        self._agreed_to: set[str] = set()
        self._folder = tempfile.TemporaryDirectory(prefix="scrubjay-", ignore_cleanup_errors=True)
        self._numbers = itertools.count(1)
        self._live: deque[tuple[str, str]] = deque(maxlen=_LIVE_PIECES_KEPT)
        self._waiting: Callable[[], object] | None = None
        self._abandoned = False
        self._shown: deque[Path] = deque()
        self._last_real_run: tuple[Recording, int] | None = None
        """With the user's place in it. A syntax error in between does not lose either."""
        playhead.moved.connect(self._note_place)
        self._poll = QTimer(self, interval=60)
        self._poll.timeout.connect(self._report)

    @property
    def running(self) -> bool:
        return self.run is not None

    @property
    def name(self) -> str:
        return program_name(self.settings) if self.settings else ""

    def choose(
        self, settings: RunSettings | None, trusted: bool = True, *, offered_by_pane: bool = False
    ) -> None:
        """Make this the open program, without running it."""
        self.settings, self.trusted, self.offered_by_pane = settings, trusted, offered_by_pane
        self.changed.emit()

    def made(self, recording: Recording) -> bool:
        """Whether it is one of this window's temporary recordings."""
        return recording.path.parent == Path(self._folder.name)

    def new_path(self) -> Path:
        return Path(self._folder.name) / f"run-{next(self._numbers)}.jay"

    def record(
        self,
        settings: RunSettings | None = None,
        *,
        keep_place: bool = False,
        compare: bool = True,
        done: Callable[[Recording], object] | None = None,
        show: bool = True,
    ) -> None:
        """Save any edits, and run the program. It takes the place of a run in progress.

        `keep_place` repeats the open recording's input and seeds, returns to the matching step and,
        with `compare`, says where the runs first differ. With `show` off, the recording only goes
        to `done`.
        """
        if self.run is not None:
            self.abandon()
            self._waiting = lambda: self.record(
                settings, keep_place=keep_place, compare=compare, done=done, show=show
            )
            return
        if settings is None and self._playhead.horizon is not None:
            self._window.statusBar().showMessage("Answer the question first.", 5000)
            return
        wanted = settings or self.settings
        if wanted is None or not (settings or self._agreed()):
            return
        if not self._documents.save_all():
            return
        old = self._last_real_run if keep_place else None
        if old is not None and settings is None:
            was = old[0].settings
            wanted = replace(
                wanted, input=was.input, hash_seed=was.hash_seed, random_seed=was.random_seed
            )
        if self.settings is None:
            self.settings = wanted
        self._start(wanted, old, compare, done, show)

    def confirm(self, what: str) -> bool:
        """Ask for the user's agreement to run their code. `what` says what will be run."""
        settings = self.settings
        program = str(settings and (settings.script or settings.module, settings.python))
        if program in self._agreed_to and self.trusted:
            return True
        detail = f"{what}\n\nThe code runs with your permissions, so it can change your files."
        answer = ask(self._window, "Run this code?", detail, "Run", "Run, and Stop Asking")
        if answer not in ("Run", None):
            self._agreed_to.add(program)
        return answer is not None

    def stop(self) -> None:
        """End the run, and show its steps so far."""
        if self.run is not None:
            self.run.stop()

    def abandon(self) -> None:
        self._abandoned, self._waiting = True, None
        self.stop()

    def close(self) -> None:
        self._folder.cleanup()

    def _note_place(self) -> None:
        playhead = self._playhead
        recording = playhead.recording
        if recording is not None and len(recording):
            self._last_real_run = (recording, playhead.step)
        elif recording is None or not self.made(recording):
            self._last_real_run = None

    def _agreed(self) -> bool:
        if not self.trusted and self.settings:
            words = [self.settings.python or "python", str(self.settings.script or "-m")]
            words += [self.settings.module or "", *self.settings.arguments]
            command = " ".join(filter(None, words))
            self.trusted = self.confirm(f"This recording was made with:\n{command}")
        return self.trusted

    def _start(
        self,
        settings: RunSettings,
        old: tuple[Recording, int] | None,
        compare: bool,
        done: Callable[[Recording], object] | None,
        show: bool,
    ) -> None:
        from scrubjay.recording.capture.run import SupervisedRun

        destination = self.new_path()
        listen = (lambda *piece: self._live.append(piece)) if show else None
        run = SupervisedRun(settings, destination, "pipe" if show else "quiet", listen)

        def work(job: Job) -> tuple[Recording, int]:
            run.wait()
            new = Recording.open(destination)
            if old and len(new) and show:
                from scrubjay.navigation.comparing.differences import matching_step

                return new, matching_step(old[0], new, old[1])
            return new, first_look(new)

        def arrive(result: tuple[Recording, int]) -> None:
            self._end()
            if not self._abandoned:
                if show:
                    self._show(*result, old[0] if old and compare else None)
                if done:
                    done(result[0])
            self._start_waiting()

        def fail(message: str) -> None:
            self._end()
            self._notices.show_notice(message, "bad", key="run")
            self._start_waiting()

        self.run, self._abandoned = run, False
        self._live.clear()
        self._notices.dismiss("run")
        self._jobs.start(work, arrive, failed=fail)
        self._poll.start()
        self.changed.emit()

    def _report(self) -> None:
        pieces = [self._live.popleft() for _ in range(len(self._live))]
        for stream, group in itertools.groupby(pieces, key=lambda piece: piece[0]):
            self.wrote.emit(stream, "".join(text for _, text in group))
        self.progressed.emit()

    def _end(self) -> None:
        self._poll.stop()
        self.run = None
        self.changed.emit()

    def _start_waiting(self) -> None:
        if not self.running and (waiting := self._waiting):
            self._waiting = None
            waiting()

    def _show(self, new: Recording, step: int, old: Recording | None) -> None:
        self._playhead.load(new, step)
        # Recording on every save would otherwise fill the disk.
        self._shown.append(new.path)
        if len(self._shown) > _RECORDINGS_KEPT:
            oldest = self._shown.popleft()
            for path in (oldest, *numbered_children(oldest)):
                with contextlib.suppress(OSError):
                    path.unlink()
        self.recorded.emit(new)
        if old and len(new):
            self._compare(old, new)

    def _compare(self, old: Recording, new: Recording) -> None:
        from scrubjay.navigation.comparing.differences import Difference, first_difference

        def tell(difference: Difference | None) -> None:
            playhead = self._playhead
            if playhead.recording is not new or playhead.horizon is not None:
                return
            if difference is None:
                self._notices.show_notice(
                    "Recorded again. The run is the same as before.", key="run"
                )
                return
            step = difference.new_step
            choices = [] if step is None else [Choice("Go There", lambda: playhead.jump(step))]
            text = f"First difference from the last run: {difference.text}"
            self._notices.show_notice(text, choices=choices, key="run")

        self._jobs.start(
            lambda job: first_difference(old, new, monitor=job.monitor()),
            tell,
            title="Comparing the runs",
            key="difference",
        )


def program_name(settings: RunSettings) -> str:
    if settings.script is None and settings.module is None:
        return "Interactive Python"
    return settings.script.name if settings.script else f"-m {settings.module}"
