"""Interrupting code that never ends, without losing the process that it runs in.

Killing a stuck worker works, but says nothing of where it was stuck, and starting another can cost
as much as a hundred trials. So a signal makes Python call us in the middle of the stuck code.

A thread of ours sends that signal, on every system. Where the system has a timer for processor
time it is left to that instead, since a thread cannot run during one long operation, such as
`9 ** 9 ** 9`. What no signal interrupts is left to the parent's limits.
"""

from __future__ import annotations

import _thread
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

_POLL_SECONDS = 0.004
_REPEAT_SECONDS = 0.02
"""The program may swallow the first interruption with a bare `except`."""


class Stalled(BaseException):
    """Not an `Exception`, so that it passes most of the program's handlers."""


class Alarm:
    def __init__(self, use_system_timer: bool) -> None:
        # Kept here, where the program's mocks do not reach.
        self._clock, self._used, self._sleep = time.perf_counter, time.process_time, time.sleep
        self._listen, self._raise = signal.signal, signal.raise_signal
        self._set_timer = getattr(signal, "setitimer", None) if use_system_timer else None
        self._ring: Callable[[FrameType | None], object] | None = None
        self._due_on_clock = self._due_in_use = 0.0
        self._main_thread = _thread.get_ident()
        self._thread_is_in = 0
        """The process that has the thread. A fork has none."""
        self._signal = 0
        self._timer_is_set = False

    def start(
        self, seconds: float, ring: Callable[[FrameType | None], object], waiting: bool = False
    ) -> None:
        """Call `ring` with the running frame once `seconds` of processor time have been used.

        With `waiting`, time spent asleep counts too. Starting again replaces the earlier alarm.
        """
        self.stop()
        if sys.platform == "win32":
            self._signal = (
                signal.SIGINT if waiting else signal.SIGBREAK
            )  # Only SIGINT ends a sleep.
        else:
            self._signal = signal.SIGVTALRM  # Programs, and pytest-timeout, use SIGALRM themselves.
        if _thread.get_ident() == self._main_thread:
            self._listen(self._signal, self._on_signal)
        # The clock counts as well, because Windows adds up processor time in steps of 16 ms.
        self._due_on_clock = self._clock() + seconds
        self._due_in_use = 0.0 if waiting else self._used() + seconds
        self._ring = ring
        if sys.platform != "win32" and self._set_timer and not waiting:
            self._timer_is_set = True
            self._set_timer(signal.ITIMER_VIRTUAL, seconds, _POLL_SECONDS)
        elif self._thread_is_in != os.getpid():
            self._thread_is_in = os.getpid()
            _thread.start_new_thread(self._watch, ())  # Unlike a `Thread`, it is in no one's lists.

    def stop(self) -> None:
        self._ring = None
        if sys.platform != "win32" and self._set_timer and self._timer_is_set:
            self._timer_is_set = False
            self._set_timer(signal.ITIMER_VIRTUAL, 0)

    @contextmanager
    def limit(self, seconds: float, waiting: bool = False) -> Iterator[None]:
        """Raise `Stalled` inside the block if it takes longer."""
        self.start(seconds, _stall, waiting)
        try:
            yield
        finally:
            self.stop()

    def _is_due(self) -> bool:
        if self._ring is None or self._clock() < self._due_on_clock:
            return False
        return self._used() >= self._due_in_use

    def _watch(self) -> None:
        while True:
            self._sleep(_POLL_SECONDS)
            if not self._is_due():
                continue
            if sys.platform == "win32":
                self._raise(self._signal)
            else:
                signal.pthread_kill(self._main_thread, self._signal)

    def _on_signal(self, _: int, frame: FrameType | None) -> None:
        # The alarm may have been stopped, or started afresh, since the signal was sent.
        if self._ring is not None and self._is_due():
            self._due_on_clock = self._clock() + _REPEAT_SECONDS
            self._ring(frame)


def _stall(_: FrameType | None) -> NoReturn:
    raise Stalled
