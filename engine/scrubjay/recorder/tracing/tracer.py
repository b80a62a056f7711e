"""The back end: take the interpreter's trace events, and turn them into steps.

Each of the program's frames gets a `Frame`, whose own trace function does the ordinary work. This
class meets new frames, and handles whatever is unusual: other threads, deep recursion, exceptions,
and the border with unrecorded code.
"""

from __future__ import annotations

import bdb
from _thread import RLock, get_ident
from ast import literal_eval
from sys import getrecursionlimit
from types import MethodType

from ..heap.classes import inherits
from ..heap.collector import Collector
from ..heap.records import Record
from ..interpreter import (
    A_TRACED_CLASS_LOSES_ITS_CLASS,
    EVERY_EVENT_TAKES_A_SNAPSHOT,
    LOCALS_ARE_A_SNAPSHOT,
)
from ..selection import OWN, RECORDER_FOLDER, UNRECORDED, is_in_standard_library, module_name
from ..transport.protocol import FACT
from . import reads, tracebacks
from .catalog import Catalog
from .frames import Frame
from .handover import Handover, restore_frames
from .lanes import Lanes
from .library_calls import LibraryCalls
from .recursion import RecursionGuard
from .rescans import Rescans
from .threads import Thread
from .turns import Turns
from .variables import defines_class_attribute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..integrations.libraries import Watcher
    from ..recorder import Recorder
    from .lines import Line

_TOO_DEEP = "maximum recursion depth exceeded"
_MANY_CALLS = 500


class Tracer(bdb.Bdb):
    """A `Bdb` that never stops. Its `trace_dispatch` gives each frame a follower of its own."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        settings, self._recorder = recorder.settings, recorder
        self.journal, self.heap, self.stand_ins = (
            recorder.journal,
            recorder.heap,
            recorder.stand_ins,
        )
        self.on_gap = recorder.note_gap
        self.lock = RLock()
        self._kinds = recorder.selection.kinds
        self._catalog = Catalog(self.heap, recorder.selection)
        self._codes = self._catalog.codes
        self.rescans = Rescans(
            self.heap,
            self._catalog.modules,
            self._catalog.repeat_trials,
            settings["thorough_steps"],
        )
        self.lanes = Lanes(self.journal)
        self.handover = Handover(self)
        self._recursion, self._collector = RecursionGuard(), Collector()
        self._watchers: dict[str, Watcher] = {}
        self._threads: dict[int, Thread] = {}
        self._main = self._add_thread(settings.get("thread", "MainThread"))
        self._turns, self._library_calls = Turns(self, self._main), LibraryCalls(self)
        self._starting_threads = 0
        self._start_at: str | None = settings["start_at"]
        self._edit: tuple[int, str, str, int | None] | None = settings["edit"]
        self._refused: FrameType | None = None
        self._exiting: Frame | None = None
        self._calls = self._defaultdicts = 0
        self.is_exiting = False
        """`SystemExit` has left the main thread's outermost frame."""
        self.was_interrupted = False
        """An exception has come out of a trace function, with our frames in its traceback."""
        self.saves_at_each_return = False
        """To unrecorded code. A pool's worker is killed as it waits there for more work."""
        self.active = True
        self.threaded = self._is_plain = False
        self.takes_slow_path = self.lines_take_slow_path = False

    def start(self, innermost: FrameType | None) -> None:
        """Also follow those of the program's frames that are running already."""
        self.handover.take_over()
        self._collector.adjust(self.stand_ins)
        self._choose_path()
        frames = []
        while innermost is not None:
            frames.append(innermost)
            innermost = innermost.f_back
        for frame in reversed(frames):
            if (self._kinds.get(frame.f_code.co_filename) or self._classify(frame)) is OWN:
                self.follow_running_frame(frame)
        self.handover.switch_on()

    def follow_running_frame(self, frame: FrameType) -> None:
        frame.f_trace = None
        frame.f_trace = self._enter(frame, self._main)
        followed = self._main.top
        if followed is not None and followed.frame is frame:
            followed.check_all()
            followed.next_line()

    def leave_frame(self, frame: FrameType) -> None:
        frame.f_trace = None

    def stop(self) -> None:
        with self.lock:
            self.active = False
            self._choose_path()
            self._recursion.restore()
            self._collector.restore()
            # What the recorder holds must die when the program lets go of it.
            for thread in self._threads.values():
                for followed in thread.frames_of_every_lane():
                    followed.forget()
                    if tracebacks.follower(followed.frame) is followed:
                        self.leave_frame(followed.frame)
            self._threads.clear()
            self._main.top = self._exiting = None
            self._catalog.release()
            self.heap.forget_objects()
            self.heap.forget_classes()

    def trace_dispatch(self, frame: FrameType, event: str, arg: Any) -> Any:
        try:
            thread = self.current_thread() if self.threaded else self._main
            thread.calls_until_check -= 1
            if thread.calls_until_check < 0 and self._is_too_deep(thread, frame):
                raise RecursionError(_TOO_DEEP)
            code = frame.f_code
            known = self._codes.get(id(code))
            if known is not None and self._is_plain and known.module.held is frame.f_globals:
                # What follows is `_enter`, for code that has run before.
                trace: Any = frame.f_trace
                if trace is None:
                    followed, known.spare = known.spare or Frame(self, known), None
                    followed.enter(frame, thread)
                    return followed.dispatch
                if type(trace) is MethodType and trace.__func__ is Frame.dispatch:
                    resumed: Any = trace.__self__
                    if resumed.tracer is self:
                        resumed.enter(frame, thread)
                        return trace
            kind = self._kinds.get(code.co_filename) or self._classify(frame)
            if kind is OWN and not (self._start_at and self._is_too_early(frame, thread)):
                if not self.takes_slow_path:
                    return self._enter(frame, thread)
                trace = self._enter_slowly(frame, thread)
            else:
                top = thread.top
                if top is not None and top.frame is frame.f_back:
                    if kind is UNRECORDED:
                        self._library_calls.begin(top, frame)
                elif kind is UNRECORDED:
                    heap = self.heap
                    heap.needs_rescan = heap.has_work = True
                watchers = self._watchers
                trace = watchers[code.co_filename](frame) if code.co_filename in watchers else None
            if self.threaded and EVERY_EVENT_TAKES_A_SNAPSHOT and code.co_freevars:
                frame.f_locals  # noqa: B018  (see `dispatch_slowly`)
        except BaseException as error:
            if self.must_pass_on(error, frame, event):
                raise
            return None
        return trace

    def dispatch_slowly(self, followed: Frame, frame: FrameType, event: str, arg: Any) -> bool:
        """True if the caller must read `f_locals` as its last act. Python writes that snapshot
        back, which would undo what other threads have since done to closure variables."""
        if not self.active:
            return False
        thread = followed.thread if followed.frame is not None else self.current_thread()
        self._turns.take(thread)
        try:
            if not self.active:
                return False
            if followed.frame is None:
                followed.enter_unannounced(frame, thread)
            thread.top = followed
            if event != "line" and thread in self._recursion.deep:
                self._recursion.room(thread, 2)
                self._choose_path()
            if event == "return":
                followed.leave(arg)
            elif event == "exception":
                tracebacks.hide_our_frames(arg[2], self._refused, self.was_interrupted)
                self.was_interrupted, self._refused = False, None
                followed.exception(arg[1])
                if followed.parent is None and thread.lane == self._main.number:
                    self._exiting = followed if inherits(arg[0], SystemExit) else None
            elif event == "opcode" and not followed.line.spins:
                frame.f_trace_opcodes = False
            elif self._edit is not None and self.journal.steps >= self._edit[0]:
                self._make_edit(followed, *self._edit)
                return False
            else:
                followed.next_line()
        finally:
            self.lock.release()
        code = followed.code
        return self.threaded and LOCALS_ARE_A_SNAPSHOT and bool(code.shared and not code.viewer)

    def before_a_step(self, followed: Frame, line: Line) -> None:
        """Leave no change to the heap unwritten."""
        heap = self.heap
        if heap.needs_rescan:
            if getrecursionlimit() != self._recursion.real_limit:
                followed.thread.calls_until_check = 0
            elif line.site and followed.thread in self._recursion.deep:
                self._recursion.room(followed.thread, 3)  # It may have been the one that went deep.
                self._choose_path()
        self.rescans.before_a_step(followed, line)
        if heap.defaultdicts > 2 * self._defaultdicts:
            self._defaultdicts = heap.defaultdicts
            self._catalog.repeat_trials()

    def release(self, followed: Frame | None) -> None:
        """Let go of what the program has let go of. With a frame, finalizers get their steps."""
        lifetimes = self.heap.lifetimes
        while True:
            dying = lifetimes.take_released(self.rescans.last_look)
            if followed is not None and any(record.weak is None for record in dying):
                followed.with_tracing(list.clear, dying)
            else:
                dying.clear()
            if not lifetimes.released:
                return

    def prepare_for(self, followed: Frame, line: Line) -> None:
        if line.effects.special == "ends":
            self.rescans.finish()
        elif line.effects.special == "collects":
            self.rescans.before_a_collection(is_free=line.first_runs > 0)
            self.release(followed)
        else:
            for record in reads.variables_read(followed, line) + reads.places_read(followed, line):
                if record is not None and record.weak and record.shape.layout == "grid":
                    self.heap.lifetimes.leave_alone(record)
                    line.note_unknown_call()

    def enter_from_unrecorded_code(self, thread: Thread) -> Frame | None:
        """The result is the new frame's nearest recorded caller."""
        heap = self.heap
        heap.needs_rescan = heap.has_work = True
        if self._calls > _MANY_CALLS:
            self.earn(0)
        if thread.top is not None and thread.top.line.changes_early:
            thread.top.settle()
        if self.lanes.running_loop is not None:
            self.lanes.enter_task(thread)
        return thread.top

    def return_to_unrecorded_code(self, left: Frame, result: Record | None, raised: bool) -> None:
        self.heap.request_rescan()
        for cell in (result, *left.cells[: left.code.first_local]):
            if cell is not None and issubclass(type(cell), Record):
                cell.is_shared = True
        if left is self._exiting:
            self.is_exiting = raised
        if left.thread.top is None:
            self.lanes.leave_task(left.thread)
        if self.saves_at_each_return:
            self.journal.flush()

    def earn(self, steps: int) -> None:
        calls, self._calls = self._calls, 0
        self.rescans.earn(steps, calls)

    def must_pass_on(self, error: BaseException, frame: FrameType, event: str) -> bool:
        """An exception arose in a trace function. Is it the program's, as from a signal handler?"""
        files = [entry.tb_frame.f_code.co_filename for entry in tracebacks.entries(error)]
        deliberate = type(error) is RecursionError and len(files) == 1
        inside = all(
            file.startswith(("<frozen", RECORDER_FOLDER)) or is_in_standard_library(file)
            for file in files
        )
        if inside and inherits(type(error), Exception) and not deliberate:
            self._recorder.give_up(error)
            return False
        with self.lock:
            thread = self.current_thread()
            if event in ("call", "return") and thread.top is not None and thread.top.frame is frame:
                thread.top = thread.top.parent
            if not deliberate:
                self._start_afresh()
        self._refused = frame if deliberate else None
        return True

    def current_thread(self) -> Thread:
        return self._threads.get(get_ident()) or self._add_thread("Thread")

    def running_frame(self) -> Frame | None:
        thread = self._threads.get(get_ident())
        return None if thread is None else thread.top

    def after_unseen_steps(self) -> None:
        """The program's own code may have run inside the recorder. If that was in the middle of a
        rescan, one more would not be enough."""
        self.rescans.always_until = max(self.rescans.always_until, self.journal.steps + 2)
        self.heap.request_rescan()

    def expect_thread(self) -> None:
        with self.lock:
            self._starting_threads += 1
            self._choose_path()

    def begin_thread(self, name: str) -> None:
        with self.lock:
            self._add_thread(name)
            self._starting_threads = max(self._starting_threads - 1, 0)
            self._choose_path()

    def end_thread(self, tripwire: object) -> None:
        for ident, thread in list(self._threads.items()):
            if thread.tripwire is tripwire and thread is not self._main:
                del self._threads[ident]

    def note_if_alone(self, thread: Thread) -> None:
        """Once the other threads have ended, events need no lock."""
        if self.threaded and len(self._threads) == 1 and thread is self._main:
            self._choose_path()

    def watch_greenlets(self, names: dict[str, Any]) -> None:
        self.lanes.watch_greenlets(names)
        self._choose_path()

    def _add_thread(self, name: str) -> Thread:
        with self.lock:
            thread = self._threads[get_ident()] = Thread(self.journal.define("threads", name))
        return thread

    def _choose_path(self) -> None:
        self.threaded = len(self._threads) > 1 or self._starting_threads > 0
        self.lines_take_slow_path = bool(
            self.threaded or self._edit or self.lanes.current_greenlet or not self.active
        )
        self.takes_slow_path = self.lines_take_slow_path or bool(self._recursion.deep)
        self._is_plain = not (self.takes_slow_path or self._start_at)

    def _is_too_deep(self, thread: Thread, frame: FrameType) -> bool:
        if frame.f_code.co_filename.startswith(RECORDER_FOLDER):
            return False
        if not self.active:  # This thread has outlived the recording.
            self.handover.switch_to(None)
            return False
        if thread.disturbed:
            restore_frames(thread, frame)
        room = self._recursion.room(thread, 2)
        self._calls += thread.calls_until_check
        if self._recursion.deep:
            self._choose_path()
        return room < 0

    def _enter_slowly(self, frame: FrameType, thread: Thread) -> Any:
        self._turns.take(thread)
        try:
            return self._enter(frame, thread) if self.active else None
        finally:
            self.lock.release()

    def _enter(self, frame: FrameType, thread: Thread) -> Any:
        followed = None
        if frame.f_trace is not None:
            followed = tracebacks.follower(frame)  # A generator keeps it while it is suspended.
        if followed is None or followed.tracer is not self:
            code = self._codes.get(id(frame.f_code))
            if code is None or code.module.held is not frame.f_globals:
                if A_TRACED_CLASS_LOSES_ITS_CLASS and defines_class_attribute(frame):
                    return None
                code = self._catalog.code(frame)
            followed = Frame(self, code)
        followed.enter(frame, thread)
        return followed.dispatch

    def _classify(self, frame: FrameType) -> str:
        with self.lock:
            kind = self._recorder.selection.classify(frame)
            watcher = self._recorder.libraries.watchers.get(module_name(frame))
            if watcher is not None and kind is not OWN and frame.f_code.co_filename[:1] != "<":
                self._watchers[frame.f_code.co_filename] = watcher
        return kind

    def _is_too_early(self, frame: FrameType, thread: Thread) -> bool:
        code = frame.f_code
        names = (code.co_name, getattr(code, "co_qualname", None))
        return thread.top is None and self._start_at not in names

    def _make_edit(self, at: Frame, step: int, name: str, literal: str, line: int | None) -> None:
        self._edit = None
        self._choose_path()
        if line is not None and (self.journal.steps, at.frame.f_lineno) != (step, line):
            self._recorder.send(FACT, "differed", True)
            self._recorder.end_process(None)
        at.next_line_with_edit(name, literal_eval(literal))

    def _start_afresh(self) -> None:
        """Trust no record: an exception has interrupted the recorder at some unknown point."""
        self.journal.recover()
        self.heap.finish()
        frames = [frame for each in self._threads.values() for frame in each.frames_of_every_lane()]
        for followed in frames:
            followed.forget()
        for module in self._catalog.modules.values():
            module.forget()
        self.heap.forget_objects()
        for module in list(self._catalog.modules.values()):
            module.check_all()
        for followed in frames:
            if followed.cells is not None:
                followed.check_all()
        self.heap.request_rescan()
