"""Notice that the program starts Python processes, and see how one that is recorded ends."""

from __future__ import annotations

import os
import sys

from ..tracing.tracebacks import describe
from ..transport.protocol import FACT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from ..recorder import Recorder

_PYTHON_PROGRAMS = ("python", "pytest", "py.exe")


class ChildProcesses:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._has_noted = False

    def note_a_child(self) -> None:
        if not self._has_noted and self._recorder.tracer.active:
            self._has_noted = True
            self._recorder.send(FACT, "children", True)

    def on_subprocess(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "_execute_child" and _runs_python(frame.f_locals.get("args")):
            self.note_a_child()

    def on_multiprocessing(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "start":
            self.note_a_child()

    def on_traceback(self, frame: FrameType) -> None:
        """`multiprocessing` catches what ends one of its processes, and prints it."""
        caller, error = frame.f_back, sys.exc_info()[1]
        is_final = caller is not None and caller.f_code.co_name == "_bootstrap"
        if is_final and frame.f_code.co_name == "print_exc" and error is not None:
            self._recorder.send(FACT, "failure", describe(error))

    def watch_the_exit(self) -> None:
        """A forked worker leaves by `os._exit`, which skips `atexit`."""
        real_exit, recorder = os._exit, self._recorder

        def _exit(_: object, status: int) -> None:
            if recorder.tracer.active and type(status) is int:
                recorder.send(FACT, "status", status)
                recorder.at_exit()
            real_exit(status)

        recorder.stand_ins.put(os, "_exit", _exit)


def _runs_python(command: object) -> bool:
    if type(command) is str:
        words = command.split()
    elif type(command) is list or type(command) is tuple:
        words = [str(word) for word in command[:1] if _is_text_or_path(word)]
    else:
        return False
    names = [os.path.basename(word).strip("\"'").lower() for word in words]
    return (
        sys.executable in words
        or any(name.startswith(_PYTHON_PROGRAMS) for name in names)
        or any(name.endswith(".py") for name in names[:1])
    )


def _is_text_or_path(word: object) -> bool:
    return type(word) is str or type(word).__module__.startswith("pathlib")
