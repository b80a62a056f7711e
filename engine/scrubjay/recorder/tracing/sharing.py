"""Record while another trace function is in place, such as coverage's, and pass it every event.

Python has room for one trace function a thread and one a frame. We take both places, and call the
other function from ours. Coverage's puts itself back in charge whenever it is called, so we take
the place again after each call.
"""

from __future__ import annotations

from _thread import get_ident
from sys import _getframe, gettrace, settrace

from .handover import Handover
from .tracer import Tracer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..recorder import Recorder


class SharingTracer(Tracer):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self.others: dict[int, Any] = {get_ident(): gettrace()}
        """The other function, by thread."""
        self.handover = _SharingHandover(self)

    def trace_dispatch(self, frame: FrameType, event: str, arg: Any) -> Any:
        ours = super().trace_dispatch(frame, event, arg) if self.active else None
        other = self.others.get(get_ident())
        if not self.active:
            settrace(other)
            return other and other(frame, event, arg)
        theirs = other and self.pass_on(other, frame, event, arg)
        return self.join(frame, ours, theirs)

    def pass_on(self, other: Any, frame: FrameType, event: str, arg: Any) -> Any:
        in_charge = gettrace()
        result = other(frame, event, arg)
        if gettrace() is not in_charge and self.active:
            self.others[get_ident()] = gettrace()
            settrace(in_charge)
        return result

    def join(self, frame: FrameType, ours: Any, theirs: Any) -> Any:
        if ours is None and (theirs is None or not frame.f_trace_lines):
            return theirs
        if hasattr(ours, "__self__"):
            frame.f_trace_lines = True
        return _Both(self, ours, theirs)

    def follow_running_frame(self, frame: FrameType) -> None:
        theirs = frame.f_trace
        super().follow_running_frame(frame)
        frame.f_trace = self.join(frame, frame.f_trace, theirs)

    def leave_frame(self, frame: FrameType) -> None:
        frame.f_trace = getattr(frame.f_trace, "theirs", None)


class _Both:
    """One frame's two trace functions."""

    __slots__ = ("__self__", "_ours", "_tracer", "theirs")

    def __init__(self, tracer: SharingTracer, ours: Any, theirs: Any) -> None:
        self._tracer, self._ours, self.theirs = tracer, ours, theirs
        self.__self__ = getattr(ours, "__self__", None)  # See `tracebacks.follower`.

    def __call__(self, frame: FrameType, event: str, arg: Any) -> None:
        if self.theirs is not None:
            self.theirs = self._tracer.pass_on(self.theirs, frame, event, arg) or self.theirs
            frame.f_trace = self
        if self._ours is not None:
            self._ours(frame, event, arg)


class _SharingHandover(Handover):
    """What the program sets becomes the other function, and the recording goes on."""

    def __init__(self, tracer: SharingTracer) -> None:
        super().__init__(tracer)
        self._others = tracer.others

    def programs_function(self) -> Any:
        return self._others.get(get_ident()) if self.is_tracing() else gettrace()

    def _program_settrace(self, function: Any) -> None:
        is_ours = function is self.for_new_threads
        if not self._tracer.active:
            settrace(None if is_ours else function)
            return
        self._others[get_ident()] = None if is_ours else function
        if not self.is_tracing():
            self.begin_thread(_getframe(2))
