"""The life of one recording, as the recorded process sees it: its start, its limits and its end."""

from __future__ import annotations

import atexit
import marshal
import os
import sys
from os import _exit
from sys import _getframe

from .heap.classes import inherits
from .heap.mirror import Heap
from .integrations.libraries import Libraries
from .integrations.signals import watch_signals
from .integrations.streams import Streams
from .selection import Selection, module_name
from .stand_ins import StandIns
from .tracing import tracebacks
from .tracing.tracer import Tracer
from .transport.journal import Journal
from .transport.protocol import (
    FACT,
    LET_GO,
    LIMIT_STATUS,
    NOTE,
    OUTPUT,
    SETTINGS_FILE,
    STARTED,
    STOP,
)
from .transport.ring import ChildRing, Ring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any


class Enough(Exception):
    """Raised inside a trace function to end the recording, while the program goes on."""


class Recorder:
    def __init__(self, settings: dict[str, Any], ring: Ring, tracer: type[Tracer] = Tracer) -> None:
        self.settings = settings
        self.journal = Journal(ring, self._on_alarm)
        for layout in ("frame", "namespace"):
            self.journal.define("types", (layout, layout, "", "", "", ()))
        self.journal.define("python", sys.version.split()[0])
        self.selection = Selection(
            settings["script"],
            settings["include"],
            settings["exclude"],
            settings["directory"],
            settings.get("kinds", {}),
        )
        self.heap = Heap(self.journal, self.selection, settings["items"])
        self.stand_ins = StandIns()
        self.tracer = tracer(self)
        self.libraries = Libraries(self)
        self.streams = Streams(self)
        self._output_left: int = settings["output_bytes"]
        self._earned_until = 0
        self._has_gap = False

    def start(self, innermost: FrameType | None = None) -> None:
        """Record from here to the end of the process."""
        for name, value in self.settings["environment"].items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
        self.streams.watch_outputs()
        self.streams.watch_input()
        if self.settings.get("is_child"):
            self.libraries.children.watch_the_exit()
            self.tracer.saves_at_each_return = True
        atexit.register(self.at_exit)  # The first to be registered is the last to run.
        self.follow(innermost)

    def follow(self, innermost: FrameType | None) -> None:
        """Start tracing. `innermost` and its callers are running already."""
        _watch_forks()
        _running.append(self)
        self.libraries.watch_those_imported()
        watch_signals(self)
        self.journal.ring.words[STARTED] = 1
        self.tracer.start(innermost)

    def send(self, *message: object) -> None:
        with self.tracer.lock:
            self.journal.send(*message)

    def flush(self) -> None:
        with self.tracer.lock:
            self.journal.flush()

    def note(self, kind: str, data: object) -> None:
        with self.tracer.lock:
            self.journal.send(NOTE, self.journal.steps - 1, kind, data)

    def output(self, stream: str, text: str) -> None:
        if not self.tracer.active:
            return
        top = self.tracer.running_frame()
        with self.tracer.lock:
            last = self.journal.steps - 1
            self.journal.send(OUTPUT, last, last - getattr(top, "step", last), stream, text)
        self._output_left -= len(text.encode("utf-8", "replace")) * (stream != "stdin")
        if self._output_left < 0:
            self.end_process("output_bytes")

    def note_gap(self, reason: str) -> None:
        if not self._has_gap:
            self._has_gap = True
            self.send(FACT, "gap", (self.journal.steps, reason))
        self.tracer.rescans.rescan_for_a_while()

    def give_up(self, error: BaseException) -> None:
        """The recorder has a bug, or has had `Enough`. The program goes on without it."""
        if type(error) is not Enough:
            self.send(FACT, "bug", tracebacks.report(error))
            self.note_gap("the recorder hit a bug of its own")
        self._stop()

    def end_process(self, limit: str | None) -> None:
        """No exception would do: the program might catch it."""
        with self.tracer.lock:
            self.tracer.active = False
            self.tracer.handover.switch_to(None)
            self.tracer.rescans.finish()
            self.send(FACT, "limit", limit)
            self.streams.flush()
            _exit(LIMIT_STATUS)

    def _on_alarm(self) -> None:
        journal, most_steps = self.journal, self.settings["steps"]
        if journal.steps > most_steps:
            journal.take_back_step()
            self.end_process("steps")
        if journal.ring.words[STOP]:
            self.end_process(None)
        if journal.ring.words[LET_GO]:
            raise Enough
        self.tracer.earn(journal.steps - self._earned_until)
        self._earned_until = journal.steps
        journal.alarm = min(journal.alarm, most_steps)
        if journal.steps < self.settings["thorough_steps"]:
            journal.alarm = 0

    def at_exit(self) -> None:
        tracer = self.tracer
        if not tracer.active:
            return
        if not tracer.handover.is_tracing():
            self.note_gap("something else took over Python's tracing")
        tracer.handover.switch_to(None)
        with tracer.lock:
            tracer.rescans.finish()
            self._stop()
        error = getattr(sys, "last_value", None)
        if inherits(type(error), BaseException) and tracebacks.was_uncaught(error):
            self.send(FACT, "failure", tracebacks.describe(error))
        self.send(FACT, "end", "exited" if tracer.is_exiting else "finished")

    def _stop(self) -> None:
        self.tracer.handover.switch_to(self.tracer.handover.programs_function())
        self.let_go()

    def let_go(self) -> None:
        self.tracer.stop()
        self.libraries.stop()
        self.stand_ins.remove()
        if self in _running:
            _running.remove(self)

    def after_a_fork(self, frame: FrameType | None) -> None:
        """In the new process, which must leave its parent's journal alone."""
        self.journal.ring.detach()
        self._stop()
        child = self.settings["children"] and _for_a_child(self.settings)
        if child:
            child.start(frame)


_running: list[Recorder] = []
"""The one that is recording, if any."""
_forking: list[Recorder] = []
_watches_forks = False


def _watch_forks() -> None:
    """These hooks can never be removed, so all of a process's recorders share them."""
    global _watches_forks
    if hasattr(os, "register_at_fork") and not _watches_forks:
        _watches_forks = True
        os.register_at_fork(
            before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child
        )


def _before_fork() -> None:
    for recorder in _running:
        # Held across the fork, the lock cannot be left with a thread that the child lacks.
        recorder.tracer.lock.acquire()
        _forking.append(recorder)


def _in_parent() -> None:
    while _forking:
        recorder = _forking.pop()
        if not _is_about_to_exec(_getframe().f_back):
            recorder.libraries.children.note_a_child()
        recorder.tracer.lock.release()


def _in_child() -> None:
    while _forking:
        recorder, frame = _forking.pop(), _getframe().f_back
        recorder.tracer.lock.release()
        if _is_about_to_exec(frame):
            recorder.settings["children"] = None
        recorder.after_a_fork(frame)


def _is_about_to_exec(frame: FrameType | None) -> bool:
    return frame is not None and module_name(frame) == "subprocess"


def for_this_process(folder: str, is_child: bool) -> Recorder | None:
    """`folder` is where Scrubjay has left the settings and the journal."""
    try:
        with open(os.path.join(folder, SETTINGS_FILE), "rb") as file:
            settings = marshal.load(file)
    except OSError:  # It has been started after the end of the run.
        return None
    return _for_a_child(settings) if is_child else Recorder(settings, Ring(folder))


def _for_a_child(settings: dict[str, Any]) -> Recorder | None:
    try:
        ring = ChildRing(settings["children"])
    except OSError:
        return None
    own = {"is_child": True, "environment": {}, "edit": None, "random_seed": None}
    return Recorder({**settings, **own}, ring)
