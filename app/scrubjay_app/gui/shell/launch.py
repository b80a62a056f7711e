"""Starts Qt, shows the window, and runs it until it closes or has had its picture taken."""

import gc
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QEventLoop, QLoggingCategory, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.flow.lines import line_runs
from scrubjay.session.locations import find_file
from scrubjay_app.bug_log import log_bug
from scrubjay_app.gui.features import install_features
from scrubjay_app.gui.shell.main_window import MainWindow
from scrubjay_app.gui.shell.preferences import Preferences
from scrubjay_app.gui.shell.simple_view import preferred_zoom
from scrubjay_app.gui.shell.workbench import Workbench
from scrubjay_app.gui.widgets.theme import RESOURCES, theme

_SCREENSHOT_PATIENCE = 20.0
_HEAD_START_MILLISECONDS = 150


@dataclass(frozen=True, kw_only=True)
class LaunchRequest:
    file: Path | None = None
    location: tuple[str, int] | None = None
    """A source file's name, or nothing for the program itself, and a line."""
    step: int | None = None
    record: bool = False
    screenshot: Path | None = None
    size: tuple[int, int] | None = None
    scheme: str | None = None


class Application(QApplication):
    file_wanted = Signal(object)
    """macOS sends a double-clicked file as an event, and not on the command line."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_wanted.emit(Path(event.file()))
            return True
        return super().event(event)


def start_application() -> Application:
    application = Application(["scrubjay"])
    application.setApplicationName("Scrubjay")
    application.setDesktopFileName("scrubjay")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "scrubjay.svg")))
    if application.platformName() == "offscreen":
        # It remarks on each thing that a window without a screen cannot do.
        QLoggingCategory.setFilterRules("default.warning=false")
    # Every call from Qt into Python waits this long for the lock while a job is busy.
    sys.setswitchinterval(0.0005)
    # The collector must never destroy a Qt object on a job's thread, so it runs only from here.
    # The timer also gives Python its chance to handle signals.
    gc.disable()
    collector = QTimer(application, interval=250)
    collector.timeout.connect(_collect)
    collector.start()
    return application


def open_window(request: LaunchRequest) -> MainWindow:
    window = MainWindow(Preferences(saved=request.screenshot is None))
    bench = window.bench
    theme().choose(request.scheme)
    if size := request.size or (request.screenshot and (1280, 720)):
        window.resize(*size)
        theme().choose(zoom=preferred_zoom(bench.preferences, size[1]))
    bench.jobs.may_begin.clear()
    install_features(bench)
    try:
        if request.file:
            bench.files.open(request.file, None if request.record else request.step)
        if request.location and not request.record:
            show_location(bench, *request.location)
    except ScrubjayError:
        window.shut_down()
        raise
    window.show()
    _release_jobs_once_drawn(bench)
    if request.record:
        bench.runs.record(done=lambda _: _arrive(bench, request))
    gc.freeze()
    return window


def _arrive(bench: Workbench, request: LaunchRequest) -> None:
    if request.step is not None:
        bench.playhead.seek(request.step)
    elif request.location:
        try:
            show_location(bench, *request.location)
        except ScrubjayError as error:
            bench.notify(str(error), "warning")


def show_location(bench: Workbench, name: str, line: int) -> None:
    """Go to the first time that the line ran, or else just show it."""
    recording, settings = bench.playhead.recording, bench.runs.settings
    if recording is None:
        if name or settings is None or settings.script is None:
            raise ScrubjayError("A line can be given for a script or a recording: shop.py:12.")
        bench.edit(str(settings.script), line)
        return
    file = find_file(recording, name or recording.main_file or "")
    if len(runs := line_runs(recording, file, line)):
        bench.playhead.seek(int(runs[0]))
    else:
        bench.show_line(file, line)
        bench.notify(f"Line {line} of {Path(file).name} never ran.", "warning")


def _release_jobs_once_drawn(bench: Workbench) -> None:
    def check() -> None:
        if not any(job.essential for job in bench.jobs.running):
            bench.jobs.may_begin.set()
            timer.stop()

    timer = QTimer(bench, interval=_HEAD_START_MILLISECONDS)
    timer.timeout.connect(check)
    timer.start()


def launch(request: LaunchRequest) -> int:
    application = start_application()
    window = open_window(request)
    application.file_wanted.connect(window.bench.files.open_or_say_why)
    try:
        if request.screenshot:
            settle(window.bench)
            save_picture(window, request.screenshot)
            return 0
        if request.file and request.file.suffix == ".py":
            window.simple.offer_once()
        sys.excepthook = lambda *failure: _report(window.bench, *failure)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: application.exit(128 + number))
        return application.exec()
    finally:
        window.shut_down()


def settle(bench: Workbench, patience: float = _SCREENSHOT_PATIENCE) -> None:
    """Run the window until a recording has ended and every pane has its first results."""
    deadline, calm = time.monotonic() + patience, 0
    while calm < 3 and time.monotonic() < deadline:
        loop = QEventLoop()
        QTimer.singleShot(25, loop.quit)
        loop.exec()
        if run := bench.runs.run:
            run.close_input()
            deadline = time.monotonic() + patience
        is_busy = any(job.title or job.essential for job in bench.jobs.running)
        is_ready = not run and not is_busy and all(check() for check in bench.ready_checks)
        calm = calm + 1 if is_ready else 0


def save_picture(window: MainWindow, path: Path) -> None:
    if not window.grab().save(str(path), None if path.suffix else "PNG"):
        raise ScrubjayError(f"Cannot write {path}. Give a .png file in a folder that exists.")


def _collect() -> None:
    young, middle, old = gc.get_count()
    if young > 5000:
        gc.collect(2 if old > 20 else 1 if middle > 10 else 0)


def _report(
    bench: Workbench, kind: type[BaseException], error: BaseException, _: TracebackType | None
) -> None:
    """A failure in a slot or a paint must not take the window, or an unsaved edit, with it."""
    text = str(error) if isinstance(error, ScrubjayError) else log_bug(error)
    if text not in bench.notices.texts:
        bench.jobs.post(lambda: bench.notify(text, "bad", key="failure"))
