"""Keep tracing on, and step aside when the program brings a trace function of its own.

Python has one trace function for each thread, and there are two ways to lose it. The program may
set its own, as pdb and coverage do. So `sys.settrace` and `sys.gettrace` are replaced: the program
gets its way, the recording notes a gap, and tracing resumes when the program sets None again.

Python also removes a trace function, silently, if an exception leaves it. A signal handler can
raise one there at any moment. No code of ours runs after that, except finalizers: a weak reference
notices that the interpreter has dropped the function, and `_Reviver` puts it back.
"""

from __future__ import annotations

import sys
from _weakref import ref
from sys import _getframe, gettrace, settrace
from types import MethodType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .threads import Thread
    from .tracer import Tracer


class Handover:
    """To the program, it looks as if nothing were tracing it."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self.for_new_threads = tracer.trace_dispatch
        """For `threading`, which passes it to `sys.settrace` at the start of each thread."""

    def take_over(self) -> None:
        def gettrace(_: object) -> Any:
            return self.programs_function()

        def settrace(_: object, function: Any, /) -> None:
            self._program_settrace(function)

        self._tracer.stand_ins.put(sys, "gettrace", gettrace)
        self._tracer.stand_ins.put(sys, "settrace", settrace)

    def is_tracing(self) -> bool:
        current = gettrace()
        return type(current) is MethodType and current.__self__ is self._tracer

    def switch_on(self) -> None:
        """Only the interpreter holds this bound method, so its death says that tracing was lost."""
        function = self._tracer.trace_dispatch
        thread = self._tracer.current_thread()
        thread.tripwire = None
        settrace(function)
        thread.tripwire = ref(function, self._on_loss)

    def switch_to(self, function: Any) -> None:
        if self._tracer.active:
            self._tracer.current_thread().tripwire = None
        settrace(function)

    def _on_loss(self, tripwire: object) -> None:
        """An exception has left a trace function, as a signal handler's can at any moment."""
        try:
            frame = _getframe(1)
        except ValueError:  # It is only the end of a thread.
            self._tracer.end_thread(tripwire)
            return
        if self._tracer.active:
            self._tracer.was_interrupted = True
            frame.f_trace = _Reviver(self, frame)

    def programs_function(self) -> Any:
        return None if self.is_tracing() else gettrace()

    def begin_thread(self, starter: FrameType) -> None:
        name = getattr(starter.f_locals.get("self"), "_name", None)
        self._tracer.begin_thread(name if type(name) is str else "Thread")
        self.switch_on()

    def _program_settrace(self, function: Any) -> None:
        tracer = self._tracer
        if not tracer.active:
            settrace(None if function is self.for_new_threads else function)
        elif function is self.for_new_threads:
            self.begin_thread(_getframe(2))
        else:
            if function is not None or not self.is_tracing():
                tracer.on_gap("the program used a trace function of its own")
            thread = tracer.current_thread()
            thread.disturbed, thread.calls_until_check = True, 0
            self.switch_on() if function is None else self.switch_to(function)


class _Reviver:
    """Having removed the tracer, the interpreter clears the frame's `f_trace`. Put there, this
    object dies at just the right moment to restore both."""

    def __init__(self, handover: Handover, frame: FrameType) -> None:
        self._handover, self._frame = handover, frame
        self._local, self._instruction = frame.f_trace, frame.f_lasti

    def __call__(self, frame: FrameType, event: str, arg: object) -> None:
        """Only if another tracer took over, with no exception involved."""

    def __del__(self) -> None:
        if gettrace() is None and self._frame.f_lasti == self._instruction:
            self._handover.switch_on()
            self._frame.f_trace = self._local


def restore_frames(thread: Thread, innermost: FrameType | None) -> None:
    """Take back the frames that are still running. `bdb` strips them all when it lets go."""
    running = set()
    while innermost is not None:
        running.add(innermost)
        innermost = innermost.f_back
    frames = [frame for frame in thread.frames() if frame.frame in running]
    for frame, parent in zip(frames, [*frames[1:], None]):
        frame.parent = parent
        frame.frame.f_trace = frame.dispatch
    thread.top = frames[0] if frames else None
    thread.disturbed = False
