"""Keep tracing on, and step aside when the program brings a trace function of its own."""

from __future__ import annotations

import sys
from sys import _getframe, gettrace, settrace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .threads import Thread
    from .tracer import Tracer


class Reviver:
    """Switches tracing back on after an exception has left a trace function.

    The interpreter reacts to one by removing the tracer and then clearing the frame's `f_trace`.
    Put there, this object dies at just the right moment.
    """

    def __init__(self, frame: FrameType, trace: Any) -> None:
        self._frame, self._local, self._trace = frame, frame.f_trace, trace

    def __del__(self) -> None:
        settrace(self._trace)
        self._frame.f_trace = self._local


def stand_in_for_settrace(tracer: Tracer) -> None:
    """To the program, it looks as if nothing were tracing it."""
    ours = tracer.trace_function

    def program_gettrace() -> Any:
        current = gettrace()
        return None if current is ours else current

    def program_settrace(function: Any, /) -> None:
        if not tracer.active:
            settrace(None if function is ours else function)
            return
        if function is ours:  # `threading` does this at the start of each thread.
            tracer.add_thread(_thread_name(_getframe(1)))
            settrace(ours)
            return
        if function is not None or gettrace() is not ours:
            tracer.note_gap("the program used a trace function of its own")
        thread = tracer.current_thread()
        thread.disturbed, thread.calls_until_check = True, 0
        settrace(ours if function is None else function)

    for stand_in, real in ((program_gettrace, gettrace), (program_settrace, settrace)):
        stand_in.__name__ = stand_in.__qualname__ = real.__name__
        setattr(sys, real.__name__, stand_in)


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


def _thread_name(bootstrap: FrameType) -> str:
    name = getattr(bootstrap.f_locals.get("self"), "_name", None)
    return name if type(name) is str else "Thread"
