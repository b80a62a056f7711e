"""A signal's handler often runs while the recorder does, and then has no steps. So each handler is
wrapped in one that asks for a rescan afterwards."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]

from ..selection import RECORDER_FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from ..recorder import Recorder


class _Handler:
    def __init__(self, handler: Callable[[int, Any], object], after: Callable[[], None]) -> None:
        self.handler, self._after = handler, after

    def __call__(self, number: int, frame: FrameType | None) -> None:
        while frame is not None and frame.f_code.co_filename.startswith(RECORDER_FOLDER):
            frame = frame.f_back
        try:
            self.handler(number, frame)
        finally:
            self._after()


def watch_signals(recorder: Recorder) -> None:
    set_handler, get_handler = _signal.signal, _signal.getsignal

    def signal(_: object, number: int, handler: Any, /) -> Any:
        if callable(handler) and handler is not _signal.default_int_handler:
            handler = _Handler(handler, recorder.tracer.after_unseen_steps)
        return _unwrapped(set_handler(number, handler))

    def getsignal(_: object, number: int, /) -> Any:
        return _unwrapped(get_handler(number))

    recorder.stand_ins.put(_signal, "signal", signal)
    recorder.stand_ins.put(_signal, "getsignal", getsignal)


def _unwrapped(handler: object) -> object:
    return handler.handler if type(handler) is _Handler else handler
