"""Supervise one run: start the program, watch its limits, and pass its steps on to the file."""

import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from scrubjay.errors import RunError
from scrubjay.processes.guardian import scratch_folder
from scrubjay.processes.supervisor import Supervisor
from scrubjay.recorder.transport.protocol import FOR_INPUT, LIMIT_STATUS, STARTED, STOP, WAITING
from scrubjay.recording.capture import launch
from scrubjay.recording.capture.children import Children, remove_earlier_children
from scrubjay.recording.capture.journal_reader import JournalReader
from scrubjay.recording.capture.pipes import Pipes, Stream
from scrubjay.recording.capture.recording_file import RecordingFile, script_row
from scrubjay.recording.ending import Ending, limit_reached, natural_ending
from scrubjay.recording.settings import RunSettings

if TYPE_CHECKING:
    from scrubjay.recording.recording import Recording

_SECONDS_BETWEEN_SAVES = 0.25
_SECONDS_TO_END_BY_ITSELF = 0.3
_LONGEST_SLEEP = 0.015
"""No program fills the journal in that time. Waking costs as much as a hundred steps."""
_TOO_OLD = 86


class SupervisedRun:
    """`wait` does the work. The other members are for other threads, or for signal handlers."""

    def __init__(
        self,
        settings: RunSettings,
        destination: Path,
        streams: Literal["quiet", "inherit", "pipe"] = "quiet",
        on_output: Callable[[Stream, str], None] | None = None,
        script_as_typed: str | None = None,
    ) -> None:
        self.steps = 0
        self.dropped = 0
        """Once it has ended, `steps` are those that were kept, and these the others."""
        self.children: list[Path] = []
        """The recordings of its child processes, once it has ended."""
        self.waiting_for_input = False
        self.pid: int | None = None
        self.interrupted = False
        """Set it when the user presses Ctrl+C, so that the outcome is `stopped`."""
        self._given = settings
        self._script_as_given = script_as_typed or settings.script
        self._destination = Path(destination)
        self._streams = streams
        self._pipes = Pipes(on_output)
        self._stop_asked = False
        self._limit: str | None = None
        self._children: Children | None = None

    def stop(self) -> None:
        self._stop_asked = True

    def send_input(self, text: str) -> None:
        self._pipes.send(text)

    def close_input(self) -> None:
        self._pipes.send(None)

    def wait(self) -> Ending:
        settings = self._settings = launch.complete(self._given)
        with ExitStack() as stack:
            try:
                file = RecordingFile(settings, self._destination, script=script_row(settings))
                self._file = stack.enter_context(closing(file))
                folder = stack.enter_context(scratch_folder())
                self._journal = stack.enter_context(closing(JournalReader(folder)))
                child = self._start(folder)
            except (OSError, ValueError) as error:
                raise RunError(f"Cannot start the recording: {error}.") from error
            stack.callback(self._pipes.close)
            stack.enter_context(child)
            if settings.children:
                remove_earlier_children(self._destination)
                children = Children(settings, folder, self._destination, file.identity)
                self._children = stack.enter_context(closing(children))
            self._follow(child)
            exit_code = child.popen.returncode
            if not self._journal.words[STARTED] and not (self._stop_asked or self._limit):
                raise RunError(_why_not_started(settings, exit_code))
            ending = replace(self._ending(exit_code), seconds=round(child.seconds, 3))
            if self._children is not None:
                self._children.finish()
                self.children = self._children.paths
                if self._children.problem:
                    ending = replace(ending, reason=f"{ending.reason} {self._children.problem}")
            self.steps, self.dropped = file.steps - file.dropped, file.dropped
            return file.finish(ending)

    def _start(self, folder: Path) -> Supervisor:
        settings, streams = self._settings, self._streams
        extra = {} if streams == "inherit" else {"PYTHONIOENCODING": "utf-8:surrogateescape"}
        if streams == "pipe":
            extra["PYTHONUNBUFFERED"] = "1"
        output = {"quiet": subprocess.DEVNULL, "inherit": None, "pipe": subprocess.PIPE}[streams]
        own_input = streams == "inherit" and settings.input is None
        child = Supervisor(
            launch.command(settings, self._script_as_given),
            settings.directory,
            launch.prepare(settings, folder, extra),
            stdin=None if own_input else subprocess.PIPE,
            stdout=output,
            stderr=output,
            shares_terminal=streams == "inherit",
        )
        process = child.popen
        self.pid = process.pid
        if process.stdin is not None:
            self._pipes.feed(process.stdin, settings.input or "")
        if streams != "pipe":
            self.close_input()
        if process.stdout is not None and process.stderr is not None:
            self._pipes.listen("stdout", process.stdout)
            self._pipes.listen("stderr", process.stderr)
        return child

    def _follow(self, child: Supervisor) -> None:
        words, saved, deadline = self._journal.words, time.monotonic(), None
        steps, stepped = 0, saved
        while child.popen.poll() is None:
            now = time.monotonic()
            are_children_busy = self._children is not None and self._children.follow()
            if self._journal.has_sealed_slot():
                saved = now
                self._copy(everything=False)
            elif now - saved > _SECONDS_BETWEEN_SAVES:
                saved = now
                self._copy(everything=True)
            elif not are_children_busy:
                time.sleep(min(0.002 + child.seconds / 100, _LONGEST_SLEEP))
            self.waiting_for_input = words[WAITING] == FOR_INPUT
            # One thread may wait for the user while another runs away.
            if self.steps != steps:
                steps, stepped = self.steps, now
            is_idle = bool(words[WAITING]) and now - stepped > 2 * _SECONDS_BETWEEN_SAVES
            passed = self._limit_passed(child, is_idle)
            if deadline is None:
                self._limit = self._limit or passed
                if self._limit or self._stop_asked or self._file.has_stopped:
                    words[STOP] = 1
                    if self._children is not None:
                        self._children.stop()
                    deadline = now + _SECONDS_TO_END_BY_ITSELF * (passed != "memory_bytes")
                    child.note_family()
            elif now >= deadline:
                child.end()
        self.waiting_for_input = False
        self._copy(everything=True)
        if deadline is not None or "limit" in self._file.facts:
            child.end()

    def _limit_passed(self, child: Supervisor, is_idle: bool) -> str | None:
        """By its name in `Limits`."""
        limits = self._settings.limits
        overrun = child.overrun(
            seconds=limits.seconds, memory_bytes=limits.memory_bytes, paused=is_idle
        )
        if overrun:
            return "seconds" if overrun == "time" else "memory_bytes"
        if self._children is not None and self._children.limit:
            return self._children.limit
        return "output_bytes" if self._pipes.output_bytes > limits.output_bytes else None

    def _copy(self, everything: bool) -> None:
        if self._journal.words[STARTED]:
            self._file.take_its_name()
            self._file.copy(self._journal, everything)
            self.steps = self._file.steps

    def _ending(self, exit_code: int) -> Ending:
        facts = self._file.facts
        if early := self._file.own_ending(exit_code):
            return early
        if "differed" in facts:
            return Ending("stopped", exit_code, "The run differed before the edited step.")
        limit = facts.get("limit") or self._limit
        ended_by_itself = "end" in facts
        if limit and not ended_by_itself:
            return limit_reached(limit, self._settings.limits, LIMIT_STATUS)
        if (self._stop_asked and not ended_by_itself) or (self.interrupted and exit_code < 0):
            return Ending("stopped", exit_code, "The run was stopped.")
        ending = natural_ending(facts, exit_code)
        if self._settings.start_at and not self.steps:
            never = f"No function called {self._settings.start_at} ran, so there are no steps."
            return replace(ending, reason=f"{ending.reason} {never}")
        return ending


def record(settings: RunSettings, destination: Path) -> "Recording":
    """Run a program to its end, showing none of its output, and open the recording."""
    from scrubjay.recording.recording import Recording  # NumPy is slow to import.

    SupervisedRun(settings, destination).wait()
    return Recording.open(destination)


def _why_not_started(settings: RunSettings, exit_code: int) -> str:
    if exit_code == _TOO_OLD:
        return f"{settings.python} is too old to record with. Choose Python 3.9 or later."
    return (
        f"{settings.python} did not load the recorder, so nothing was recorded. It must be "
        "CPython 3.9 or later, and not be started with -E, -I or -S."
    )
