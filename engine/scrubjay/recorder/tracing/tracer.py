"""The debugger that records: it meets each new frame, and handles whatever is unusual."""

from __future__ import annotations

import atexit
import bdb
import marshal
import os
import sys
from _thread import RLock, get_ident
from ast import literal_eval
from os import _exit
from sys import getrecursionlimit

from ..heap.classes import inherits
from ..heap.mirror import Heap
from ..heap.rescans import Rescans
from ..integrations.libraries import Libraries
from ..integrations.streams import Streams
from ..interpreter import LOCALS_ARE_A_SNAPSHOT
from ..selection import OWN, RECORDER_FOLDER, STANDARD_LIBRARY, Selection, module_name
from ..transport.journal import Journal
from ..transport.protocol import FACT, LIMIT_STATUS, NOTE, OUTPUT, SETTINGS_FILE, STARTED, STOP
from ..transport.ring import Ring
from . import tracebacks
from .catalog import Catalog
from .frames import Frame
from .handover import Handover, restore_frames
from .recursion import RecursionGuard
from .threads import Thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..integrations.libraries import Watcher

_TOO_DEEP = "maximum recursion depth exceeded"


class Tracer(bdb.Bdb):
    """A `Bdb` that never stops. Its `trace_dispatch` gives each frame a follower of its own."""

    def __init__(self, folder: str) -> None:
        super().__init__()
        with open(os.path.join(folder, SETTINGS_FILE), "rb") as file:
            self._settings = settings = marshal.load(file)
        self.journal = Journal(Ring(folder), self._on_alarm)
        for layout in ("frame", "namespace"):
            self.journal.define("types", (layout, layout, "", "", "", ()))
        self._selection = Selection(settings["script"], settings["include"], settings["exclude"])
        self.heap = Heap(self.journal, self._selection, settings["items"])
        self._catalog = Catalog(self.heap, self._selection)
        self._threads: dict[int, Thread] = {}
        self.rescans = Rescans(self.heap, self._catalog.modules, self._threads)
        self._libraries = Libraries(self, settings["random_seed"])
        self._watchers: dict[str, Watcher] = {}
        self._lock = RLock()
        self._main = self._last_thread = self.add_thread("MainThread")
        self._start_at: str | None = settings["start_at"]
        self._edit: tuple[int, str, str, int | None] | None = settings["edit"]
        self._output_left: int = settings["output_bytes"]
        self.handover = Handover(self)
        self._exiting: Frame | None = None
        self._refused: FrameType | None = None
        self._earned_until = 0
        self.active = True
        self.threaded = self._wary = self.tainted = self._has_gap = False
        self._thorough_until: int = settings["thorough_steps"]
        self.careful = True
        """Events go through `dispatch_slowly`."""

    def start(self) -> None:
        for name, value in self._settings["environment"].items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
        self.journal.define("python", sys.version.split()[0])
        self._recursion = RecursionGuard()
        self._streams = Streams(self)
        self._libraries.seed_random()
        self.handover.take_over()
        atexit.register(self._finish)  # The first to be registered is the last to run.
        if hasattr(os, "register_at_fork"):
            # Held across the fork, the lock cannot be left with a thread that the child lacks.
            os.register_at_fork(
                before=self._lock.acquire,
                after_in_parent=self._lock.release,
                after_in_child=self._leave_child_alone,
            )
        self.journal.ring.words[STARTED] = 1
        self.handover.switch_on()

    def trace_dispatch(self, frame: FrameType, event: str, arg: Any) -> Any:
        try:
            thread = self.current_thread() if self.threaded else self._main
            thread.calls_until_check -= 1
            if thread.calls_until_check < 0:
                if thread.disturbed:
                    restore_frames(thread, frame)
                if self._recursion.room(thread, 1) < 0:
                    raise RecursionError(_TOO_DEEP)
                self.careful |= bool(self._recursion.deep)
            file = frame.f_code.co_filename
            kind = self._selection.kinds.get(file) or self._classify(frame)
            if kind is not OWN or (self._start_at and self._is_too_early(frame, thread)):
                if not self.heap.doubts and self._libraries.may_change_things(frame, kind):
                    self.heap.doubts.append(None)
                    self.flush()
                trace = self._watchers[file](frame) if file in self._watchers else None
            elif self.careful:
                with self._lock:
                    self._take_care(thread)
                    trace = self._enter(frame, thread) if self.active else None
            else:
                return self._enter(frame, thread)
            if self.threaded and LOCALS_ARE_A_SNAPSHOT and frame.f_code.co_freevars:
                frame.f_locals  # noqa: B018  (see `dispatch_slowly`)
        except BaseException as error:
            if self.must_pass_on(error, frame, event):
                raise
            return None
        return trace

    def dispatch_slowly(self, followed: Frame, frame: FrameType, event: str, arg: Any) -> bool:
        """True if the caller must read `f_locals` as its last act. Python writes that snapshot
        back, which would undo what other threads have since done to closure variables."""
        with self._lock:
            if not self.active:
                return False
            if followed.frame is None:  # A `throw` through `yield from` resumes it unannounced.
                followed.enter(frame, self.current_thread())
            thread = followed.thread
            thread.top = followed
            if thread in self._recursion.deep:
                self._recursion.room(thread, 2)
            self._take_care(thread)
            if event == "return":
                followed.leave(arg)
            elif event == "exception":
                tracebacks.hide_our_frames(arg[2], self._refused, self.tainted)
                self.tainted, self._refused = False, None
                followed.exception(arg[1])
                if followed.parent is None and thread is self._main:
                    self._exiting = followed if inherits(arg[0], SystemExit) else None
            elif event == "opcode" and not followed.plan.spins:
                frame.f_trace_opcodes = False
            elif self._edit is not None and self.journal.steps >= self._edit[0]:
                self._make_edit(followed, *self._edit)
                return False
            else:
                followed.line()
        code = frame.f_code
        return (
            self.threaded and LOCALS_ARE_A_SNAPSHOT and bool(code.co_freevars or code.co_cellvars)
        )

    def catch_up(self, followed: Frame) -> None:
        """Leave no change to the heap unwritten. A step follows."""
        heap = self.heap
        heap.finish()
        if heap.doubts:
            self.rescans.rescan(followed)
            if getrecursionlimit() != self._recursion.real_limit:
                followed.thread.calls_until_check = 0
        if heap.litter > self.rescans.litter_limit:
            self.rescans.sweep()

    def doubt_caller(self, frame: FrameType) -> None:
        """Control passes between a recorded frame and an unrecorded one."""
        caller = frame.f_back
        if caller is None or self._libraries.may_change_things_after_a_callback(
            caller, self._selection.kinds.get(caller.f_code.co_filename)
        ):
            self.heap.doubts.append(None)

    def must_pass_on(self, error: BaseException, frame: FrameType, event: str) -> bool:
        """An exception arose in a trace function. Is it the program's, as from a signal handler?"""
        files = [entry.tb_frame.f_code.co_filename for entry in tracebacks.entries(error)]
        deliberate = type(error) is RecursionError and len(files) == 1
        inside = all(
            file.startswith((STANDARD_LIBRARY, "<frozen", RECORDER_FOLDER)) for file in files
        )
        if inside and inherits(type(error), Exception) and not deliberate:
            self.note_gap(f"the recorder failed with {tracebacks.summary(error)}")
            self._stop_tracing()
            return False
        with self._lock:
            thread = self.current_thread()
            if event in ("call", "return") and thread.top is not None and thread.top.frame is frame:
                thread.top = thread.top.parent
            if not deliberate:
                self.rescans.start_afresh()
        self._refused = frame if deliberate else None
        return True

    def current_thread(self) -> Thread:
        return self._threads.get(get_ident()) or self.add_thread("Thread")

    def add_thread(self, name: str) -> Thread:
        with self._lock:
            thread = self._threads[get_ident()] = Thread(self.journal.define("threads", name))
        return thread

    def expect_threads(self) -> None:
        self.threaded = self.careful = True

    def become_wary(self) -> None:
        """From now on, things may change with no line or call to show for it."""
        self._wary = self.careful = True

    def note_gap(self, reason: str) -> None:
        if not self._has_gap:
            self._has_gap = True
            self.send(FACT, "gap", (self.journal.steps, reason))
        self.become_wary()

    def send(self, *message: object) -> None:
        with self._lock:
            self.journal.send(*message)

    def flush(self) -> None:
        with self._lock:
            self.journal.flush()

    def note(self, kind: str, data: object) -> None:
        with self._lock:
            self.journal.send(NOTE, self.journal.steps - 1, kind, data)

    def output(self, stream: str, text: str) -> None:
        thread = self._threads.get(get_ident())
        top = thread and thread.top
        with self._lock:
            last = self.journal.steps - 1
            self.journal.send(OUTPUT, last, last - getattr(top, "step", last), stream, text)
        self._output_left -= len(text.encode("utf-8", "replace")) * (stream != "stdin")
        if self._output_left < 0 and self.active:
            self._end_run("output_bytes")

    def _enter(self, frame: FrameType, thread: Thread) -> Any:
        followed = None
        if frame.f_trace is not None:
            followed = tracebacks.follower(frame)  # A generator keeps it while it is suspended.
        if followed is None:
            code = self._catalog.codes.get(id(frame.f_code))
            if code is None or code.module.mapping is not frame.f_globals:
                code = self._catalog.code(frame)
            followed = Frame(self, code)
        followed.enter(frame, thread)
        return followed.dispatch

    def _classify(self, frame: FrameType) -> str:
        with self._lock:
            kind = self._selection.classify(frame)
            watcher = self._libraries.watchers.get(module_name(frame))
            if watcher is not None and kind is not OWN and frame.f_code.co_filename[:1] != "<":
                self._watchers[frame.f_code.co_filename] = watcher
        return kind

    def _is_too_early(self, frame: FrameType, thread: Thread) -> bool:
        code = frame.f_code
        names = (code.co_name, getattr(code, "co_qualname", None))
        return thread.top is None and self._start_at not in names

    def _take_care(self, thread: Thread) -> None:
        # A short run is rescanned at every step, which makes it exact whatever it does.
        thorough = self.journal.steps < self._thorough_until and self.heap.weight < 3000
        if thorough or self._wary or thread is not self._last_thread:
            self.heap.doubts.append(None)
        self._last_thread = thread
        if self.threaded:
            # Another thread may have run the rest of its line, and now be waiting in silence.
            doubted = len(self.heap.doubts)
            for other in list(self._threads.values()):
                if other is not thread and other.top is not None and other.top.plan.is_complex:
                    other.top.settle()
            del self.heap.doubts[doubted:]
        self.careful = bool(
            self.threaded or self._wary or thorough or self._edit or self._recursion.deep
        )

    def _make_edit(self, at: Frame, step: int, name: str, literal: str, line: int | None) -> None:
        self._edit = None
        if line is not None and (self.journal.steps, at.frame.f_lineno) != (step, line):
            self.send(FACT, "differed", True)
            self._end_run(None)
        at.line_with_edit(name, literal_eval(literal))

    def _on_alarm(self) -> None:
        journal = self.journal
        if journal.steps > self._settings["steps"]:
            journal.take_back_step()
            self._end_run("steps")
        if journal.ring.words[STOP]:
            self._end_run(None)
        self.rescans.earn(journal.steps - self._earned_until)
        self._earned_until = journal.steps
        thorough = journal.steps < self._thorough_until
        journal.alarm = 0 if thorough else min(journal.alarm, self._settings["steps"])

    def _end_run(self, limit: str | None) -> None:
        """No exception would do: the program might catch it."""
        self.active = False
        self.send(FACT, "limit", limit)
        self._streams.flush()
        _exit(LIMIT_STATUS)

    def _finish(self) -> None:
        if not self.active:
            return
        if not self.handover.is_tracing():
            self.note_gap("something else took over Python's tracing")
        self._stop_tracing()
        error = getattr(sys, "last_value", None)
        if inherits(type(error), BaseException) and tracebacks.was_uncaught(error):
            self.send(FACT, "failure", tracebacks.describe(error))
        self.send(FACT, "end", "exited" if self._exiting and self._exiting.raising else "finished")
        self._exiting = None

    def _stop_tracing(self) -> None:
        self.handover.switch_to(None)
        with self._lock:
            self.active, self.careful = False, True
            self._streams.remove_hooks()
            # What the recorder holds must die when the program lets go of it.
            self.heap.forget_objects()
            self.heap.forget_classes()
            self._catalog.release()

    def _leave_child_alone(self) -> None:
        self.journal.ring.detach()
        self._stop_tracing()
        self._lock.release()
