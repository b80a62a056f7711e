"""The life of one recording, as the recorded process sees it: its start, its limits and its end."""

from __future__ import annotations

import atexit
import marshal
import os
import sys
from os import _exit

from .heap.classes import inherits
from .heap.mirror import Heap
from .integrations.libraries import Libraries
from .integrations.signals import watch_signals
from .integrations.streams import Streams
from .selection import Selection
from .stand_ins import StandIns
from .tracing import tracebacks
from .tracing.tracer import Tracer
from .transport.journal import Journal
from .transport.protocol import FACT, LIMIT_STATUS, NOTE, OUTPUT, SETTINGS_FILE, STARTED, STOP
from .transport.ring import Ring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Recorder:
    def __init__(self, settings: dict[str, Any], ring: Ring) -> None:
        self.settings = settings
        self.journal = Journal(ring, self._on_alarm)
        for layout in ("frame", "namespace"):
            self.journal.define("types", (layout, layout, "", "", "", ()))
        self.journal.define("python", sys.version.split()[0])
        self.selection = Selection(settings["script"], settings["include"], settings["exclude"])
        self.heap = Heap(self.journal, self.selection, settings["items"])
        self.stand_ins = StandIns()
        self.tracer = Tracer(self)
        self.libraries = Libraries(self)
        self._output_left: int = settings["output_bytes"]
        self._earned_until = 0
        self._has_gap = False

    def start(self) -> None:
        """Record from here to the end of the process."""
        for name, value in self.settings["environment"].items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
        self._streams = Streams(self)
        self.libraries.watch_those_imported()
        watch_signals(self)
        atexit.register(self._at_exit)  # The first to be registered is the last to run.
        if hasattr(os, "register_at_fork"):
            # Held across the fork, the lock cannot be left with a thread that the child lacks.
            lock = self.tracer.lock
            os.register_at_fork(
                before=lock.acquire, after_in_parent=lock.release, after_in_child=self._in_child
            )
        self.journal.ring.words[STARTED] = 1
        self.tracer.start()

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
        """The recorder has a bug. The program goes on without it."""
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
            self._streams.flush()
            _exit(LIMIT_STATUS)

    def _on_alarm(self) -> None:
        journal, most_steps = self.journal, self.settings["steps"]
        if journal.steps > most_steps:
            journal.take_back_step()
            self.end_process("steps")
        if journal.ring.words[STOP]:
            self.end_process(None)
        self.tracer.earn(journal.steps - self._earned_until)
        self._earned_until = journal.steps
        journal.alarm = min(journal.alarm, most_steps)
        if journal.steps < self.settings["thorough_steps"]:
            journal.alarm = 0

    def _at_exit(self) -> None:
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
        self.tracer.handover.switch_to(None)
        self.tracer.stop()
        self.stand_ins.remove()

    def _in_child(self) -> None:
        self.journal.ring.detach()
        self._stop()
        self.tracer.lock.release()


def for_this_process(folder: str) -> Recorder:
    """`folder` is where Scrubjay has left the settings and the journal."""
    with open(os.path.join(folder, SETTINGS_FILE), "rb") as file:
        return Recorder(marshal.load(file), Ring(folder))
