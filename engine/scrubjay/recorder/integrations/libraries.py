"""The few libraries whose calls the recorder has to know about."""

from __future__ import annotations

import sys

from ..transport.protocol import FOR_EVENTS, WAITING
from .child_processes import ChildProcesses
from .test_results import TestResults
from .turtle_drawing import TurtleDrawing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from ..recorder import Recorder

    Watcher = Callable[[FrameType], Any]
    """Sees each call into one module, and may return a trace function for that call."""

_EVENT_LOOPS = frozenset({"mainloop", "wait_window", "wait_variable"})


class Libraries:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._drawing = TurtleDrawing(recorder)
        self._threading: dict[str, Any] = {}
        self._on_import: dict[str, Callable[[dict[str, Any]], None]] = {
            "asyncio": recorder.tracer.lanes.watch_asyncio,
            "greenlet": recorder.tracer.watch_greenlets,
            "random": self._seed,
        }
        tests = TestResults(recorder)
        self.children = ChildProcesses(recorder)
        self.watchers: dict[str, Watcher] = {
            **{name: _after_import(action) for name, action in self._on_import.items()},
            "multiprocessing.process": self.children.on_multiprocessing,
            "subprocess": self.children.on_subprocess,
            "traceback": self.children.on_traceback,
            "threading": self._on_threading,
            "tkinter": self._on_tkinter,
            "turtle": self._on_turtle,
            "_pytest.main": tests.on_pytest_session,
            "_pytest.runner": tests.on_pytest_runner,
            "_pytest.reports": tests.on_pytest_reports,
            "unittest.result": tests.on_unittest,
        }
        """By module name."""

    def watch_those_imported(self) -> None:
        """Some are imported before the recording starts."""
        for name, action in self._on_import.items():
            if name in sys.modules:
                _if_loaded(action, vars(sys.modules[name]))

    def stop(self) -> None:
        if self._threading.get("_trace_hook") is self._recorder.tracer.handover.for_new_threads:
            self._threading["_trace_hook"] = None

    def _seed(self, names: dict[str, Any]) -> None:
        if self._recorder.settings["random_seed"] is not None:
            names["seed"](self._recorder.settings["random_seed"])

    def _on_threading(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "start":
            tracer = self._recorder.tracer
            tracer.expect_thread()
            if frame.f_globals.get("_trace_hook") is None:
                frame.f_globals["_trace_hook"] = tracer.handover.for_new_threads
                self._threading = frame.f_globals

    def _on_turtle(self, frame: FrameType) -> Any:
        self._drawing.on_call(frame)
        return self._on_tkinter(frame) if frame.f_code.co_name in _EVENT_LOOPS else None

    def _on_tkinter(self, frame: FrameType) -> Any:
        """A window that waits for the user is no hang, but a callback that never ends is."""
        name, ring = frame.f_code.co_name, self._recorder.journal.ring
        if name not in _EVENT_LOOPS and name != "__call__":
            return None
        before = ring.words[WAITING]
        ring.words[WAITING] = FOR_EVENTS if name in _EVENT_LOOPS else 0
        return _on_return(frame, lambda: ring.words.__setitem__(WAITING, before))


def _after_import(action: Callable[[dict[str, Any]], None]) -> Watcher:
    def watcher(frame: FrameType) -> Any:
        if frame.f_code.co_name != "<module>":
            return None
        names = frame.f_globals
        return _on_return(frame, lambda: _if_loaded(action, names))

    return watcher


def _if_loaded(action: Callable[[dict[str, Any]], None], names: dict[str, Any]) -> None:
    try:
        action(names)
    except KeyError:  # The module failed to load, or only has that library's name.
        return


def _on_return(frame: FrameType, action: Callable[[], object]) -> Any:
    def trace(frame: FrameType, event: str, arg: object) -> None:
        if event == "return":
            action()

    frame.f_trace_lines = False
    return trace
