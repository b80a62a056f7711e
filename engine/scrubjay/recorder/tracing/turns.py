"""Threads take turns in the recorder, and each first catches up with what the others have done."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .threads import Thread
    from .tracer import Tracer


class Turns:
    def __init__(self, tracer: Tracer, first: Thread) -> None:
        self._tracer, self._latest = tracer, first
        self._queueing: list[Thread] = []
        """Those that have an event, and are waiting for the lock."""

    def take(self, thread: Thread) -> None:
        """Take the lock, and record what has happened since this lane's last event."""
        tracer = self._tracer
        self._queueing.append(thread)
        try:
            tracer.lock.acquire()
        finally:
            self._queueing.remove(thread)
        try:
            if tracer.active:
                self._catch_up(thread)
        except BaseException:
            tracer.lock.release()
            raise

    def _catch_up(self, thread: Thread) -> None:
        tracer, previous, self._latest = self._tracer, self._latest, thread
        if previous is not thread or self._queueing:
            # They may have run the rest of their lines by now.
            for other in {previous, *self._queueing} - {thread}:
                if other.top is not None and other.top.finish is not None and not other.disturbed:
                    other.top.settle()
        has_switched = previous is not thread
        if tracer.lanes.current_greenlet is not None:
            lane = tracer.lanes.lane_of_greenlet(thread)
            if lane != thread.lane:
                if thread.top is not None:
                    thread.top.settle()
                thread.switch(lane)
                has_switched = True
        if has_switched:
            tracer.heap.request_rescan()
            for followed in thread.frames():
                followed.check_shared_variables()
        else:
            tracer.note_if_alone(thread)
