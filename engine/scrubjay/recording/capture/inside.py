"""Make a recording from inside the program: of a block, a notebook's cell or a test."""

import marshal
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import FrameType, MethodType, TracebackType
from typing import Any, Self

import scrubjay.recorder
from scrubjay.errors import RunError
from scrubjay.recorder.startup.sitecustomize import load_recorder
from scrubjay.recording.capture import launch
from scrubjay.recording.capture.recording_file import RecordingFile
from scrubjay.recording.ending import Ending, limit_reached, natural_ending
from scrubjay.recording.settings import Limits, RunSettings

_ENGINE = Path(scrubjay.recorder.__file__).parents[1]
_BUFFER_BYTES = 1 << 18


def is_being_recorded() -> bool:
    """A recorder puts a method of its own in the place of `sys.settrace`."""
    function: object = sys.settrace
    return isinstance(function, MethodType) and "_scrubjay_recorder" in function.__module__


@cache
def _recorder_class() -> Any:
    return vars(load_recorder(str(_ENGINE / "recorder"), "in_process"))["BlockRecorder"]


def _shell_names() -> list[str]:
    """The variables that IPython has put among the user's, as `%who` leaves them out."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell is None:
        return []
    hidden = shell.user_ns_hidden
    return [name for name in hidden if name != "_" and shell.user_ns.get(name) is hidden[name]]


class Stretch:
    """Steps of this process, kept aside until it is known whether they are wanted."""

    def __init__(self, settings: RunSettings, subject: str, kinds: dict[str, Any]) -> None:
        """`subject` is `block`, `cell` or `test`. Stretches that record the same code may share
        `kinds`, in which the recorder remembers which files those are."""
        directory = settings.directory or Path.cwd()
        self.settings = replace(settings, python=sys.executable, directory=directory)
        self._subject = subject
        self._batches = tempfile.TemporaryFile(buffering=_BUFFER_BYTES)  # noqa: SIM115
        without_us = replace(self.settings, exclude=(*settings.exclude, str(_ENGINE)))
        options = {
            **launch.recorder_settings(without_us),
            "children": None,
            "kinds": kinds,
            "shell_names": _shell_names(),
        }
        self.recorder = _recorder_class()(options, self._batches.write)
        self._started = time.monotonic()

    def open_file(self, path: Path) -> RecordingFile:
        try:
            return RecordingFile(self.settings, path, subject=self._subject)
        except OSError as error:
            raise RunError(f"Cannot write the recording to {path}: {error.strerror}.") from error

    def write(self, file: RecordingFile, ending: Ending | None = None) -> Ending:
        """Once the recorder has ended. `ending` stands if the recording itself went well."""
        seconds, batches = round(time.monotonic() - self._started, 3), self._batches
        problem = self.recorder.spool.error
        try:
            size = batches.tell()
            batches.seek(0)
            while (start := batches.tell()) < size:
                file.add([marshal.load(batches)], batches.tell() - start)
        except (OSError, EOFError) as error:
            problem = problem or error
        file.save()
        facts = file.facts
        if problem is not None:
            reason = f"The recording ends early, as its temporary file failed: {problem}."
            ending = Ending("cut-short", None, reason)
        elif facts.get("limit"):
            ending = limit_reached(facts["limit"], self.settings.limits, None, goes_on=True)
        elif ending is None or "gap" in facts:
            ending = natural_ending(facts, int("failure" in facts), f"The {self._subject}")
        return file.finish(replace(file.own_ending(None) or ending, seconds=seconds))

    def close(self) -> None:
        self._batches.close()


class capture:
    """`with scrubjay.capture(to="run.jay"):` records the block, and the threads that it starts.

    The file is written as the block ends, however it ends. The program then runs at full speed.
    """

    _subject = "block"

    def __init__(
        self,
        to: str | os.PathLike[str],
        *,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        max_steps: int = Limits.steps,
    ) -> None:
        if isinstance(include, str) or isinstance(exclude, str):
            raise RunError("Give include and exclude as lists of strings.")
        if max_steps < 1:
            raise RunError("The limit on steps must be more than 0.")
        self.path = Path(os.path.abspath(to))
        self.steps = 0
        """How many were recorded, once the block has ended."""
        self._settings = RunSettings(
            include=tuple(include), exclude=tuple(exclude), limits=Limits(steps=max_steps)
        )
        self._open: list[tuple[Stretch, RecordingFile, int] | None] = []

    def __enter__(self) -> Self:
        return self._begin(sys._getframe(1))

    def _begin(self, frame: FrameType | None) -> Self:
        if is_being_recorded():
            said = f"This code is being recorded already, so {self.path.name} is not written."
            warnings.warn(said, RuntimeWarning, stacklevel=3)
            self._open.append(None)
            return self
        stretch = Stretch(self._program(), self._subject, {})
        try:
            self._open.append((stretch, stretch.open_file(self.path), os.getpid()))
        except RunError:
            stretch.close()
            raise
        stretch.recorder.streams.watch_outputs()
        stretch.recorder.streams.watch_input()
        stretch.recorder.follow(frame)
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        opened = self._open.pop()
        if opened is None or opened[2] != os.getpid():
            return
        stretch, file, _ = opened
        is_exit = isinstance(error, SystemExit)
        stretch.recorder.end(None if is_exit else error)
        with closing(stretch), closing(file):
            stretch.write(file, Ending("exited", None, "The program exited.") if is_exit else None)
            self.steps = file.steps

    def _program(self) -> RunSettings:
        main = sys.modules.get("__main__")
        spec, script = getattr(main, "__spec__", None), getattr(main, "__file__", None)
        module = spec and spec.name.removesuffix(".__main__")
        path = Path(os.path.abspath(script)) if script and not module else None
        return replace(self._settings, script=path, module=module, arguments=tuple(sys.argv[1:]))
