"""Calls into unrecorded Python code: what they may change, and the few that are worth a look."""

from __future__ import annotations

import sys
from inspect import CO_NESTED

from ..analysis.callees import CHANGING_NAMES
from ..selection import HARMLESS, RECORDER, module_name
from ..transport.protocol import FOR_EVENTS, WAITING
from .test_results import TestResults
from .turtle_drawing import TurtleDrawing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from ..heap.mirror import Record
    from ..tracing.tracer import Tracer

    Watcher = Callable[[FrameType], Any]
    """Sees each call into one module, and may return a trace function for that call."""

_CHANGES_SELF = (CHANGING_NAMES | {"subtract"}) - {"__getitem__", "__missing__"}
_GENERATED_READERS = frozenset({"__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__"})
_BUILDERS = frozenset({"abc", "copy", "copyreg", "enum", "typing"})
"""They go on filling in a new object after the program's own code has seen it."""
_EVENT_LOOPS = frozenset({"mainloop", "wait_window", "wait_variable"})


class Libraries:
    def __init__(self, tracer: Tracer, random_seed: int) -> None:
        self._tracer = tracer
        self._seed = random_seed
        self._drawing = TurtleDrawing(tracer)
        tests = TestResults(tracer)
        self.watchers: dict[str, Watcher] = {
            "random": self._on_random,
            "threading": self._on_threading,
            "tkinter": self._on_tkinter,
            "turtle": self._on_turtle,
            "_pytest.main": tests.on_pytest_session,
            "_pytest.runner": tests.on_pytest_runner,
            "_pytest.reports": tests.on_pytest_reports,
            "unittest.result": tests.on_unittest,
        }
        """By module name."""

    def seed_random(self) -> None:
        """For an installation that imports `random` before the program starts."""
        if "random" in sys.modules:
            sys.modules["random"].seed(self._seed)

    def may_change_things(self, frame: FrameType, kind: str | None) -> bool:
        code = frame.f_code
        name = code.co_name
        if kind is HARMLESS:
            if name in _CHANGES_SELF:
                return self._subject(frame) is not None
            if code.co_varnames[:1] == ("self",) and name != "shuffle":
                subject = self._subject(frame)  # Perhaps of the program's own subclass.
                return subject is not None and subject.shape.layout != "items"
            return name == "shuffle"
        if code.co_filename == "<string>":
            # The methods that `dataclasses` and `namedtuple` write.
            if name == "__init__" and code.co_flags & CO_NESTED:
                return self._subject(frame) is not None
            if code.co_varnames[:1] == ("_cls",):
                return False
            return not (name in _GENERATED_READERS and code.co_flags & CO_NESTED)
        return kind is not RECORDER

    def may_change_things_after_a_callback(self, frame: FrameType, kind: str | None) -> bool:
        return self.may_change_things(frame, kind) or module_name(frame) in _BUILDERS

    def _subject(self, frame: FrameType) -> Record | None:
        """The record of the first argument, if it has one that can change."""
        for first in frame.f_code.co_varnames[:1]:
            record = self._tracer.heap.records.get(id(frame.f_locals.get(first)))
            return record if record is not None and record.shape.changes else None
        return None

    def _on_random(self, frame: FrameType) -> Any:
        if frame.f_code.co_name != "<module>":
            return None
        return _on_return(frame, lambda module: module.f_globals["seed"](self._seed))

    def _on_threading(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "start":
            self._tracer.expect_threads()
            if frame.f_globals.get("_trace_hook") is None:
                frame.f_globals["_trace_hook"] = self._tracer.handover.for_new_threads

    def _on_turtle(self, frame: FrameType) -> Any:
        self._drawing.on_call(frame)
        return self._on_tkinter(frame) if frame.f_code.co_name in _EVENT_LOOPS else None

    def _on_tkinter(self, frame: FrameType) -> Any:
        """A window that waits for the user is no hang, but a callback that never ends is."""
        name, ring = frame.f_code.co_name, self._tracer.journal.ring
        if name not in _EVENT_LOOPS and name != "__call__":
            return None
        before = ring.words[WAITING]
        ring.words[WAITING] = FOR_EVENTS if name in _EVENT_LOOPS else 0
        return _on_return(frame, lambda _: ring.words.__setitem__(WAITING, before))


def _on_return(frame: FrameType, action: Callable[[FrameType], object]) -> Any:
    def trace(frame: FrameType, event: str, arg: object) -> None:
        if event == "return":
            try:
                action(frame)
            except KeyError:  # The module failed to load.
                return

    frame.f_trace_lines = False
    return trace
