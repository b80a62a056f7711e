"""Give each asyncio task and each greenlet a lane (see `threads`)."""

from __future__ import annotations

from _weakref import ref
from types import CoroutineType

from ..heap.classes import UNREADABLE, find_member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from ..transport.journal import Journal
    from .threads import Thread

_FEW_LANES = 1000


class Lanes:
    def __init__(self, journal: Journal) -> None:
        self.running_loop: Callable[[], Any] | None = None
        self.current_greenlet: Callable[[], Any] | None = None
        self._current_task: Callable[[Any], Any] = lambda loop: None
        self._task_class: Any = None
        self._journal = journal
        self._lanes: dict[int, tuple[Callable[[], Any], int]] = {}
        """By the address of a task or a greenlet."""
        self._most_lanes = _FEW_LANES
        self._left_greenlets: dict[int, int] = {}
        """The lane that each was in when another took over."""
        self._greenlets = 0

    def watch_asyncio(self, names: Mapping[str, Any]) -> None:
        self._current_task, self._task_class = names["current_task"], names["Task"]
        self.running_loop = names["_get_running_loop"]

    def watch_greenlets(self, names: Mapping[str, Any]) -> None:
        self.current_greenlet = names["getcurrent"]

    def enter_task(self, thread: Thread) -> None:
        """Unrecorded code is calling recorded code, perhaps as part of a task."""
        loop = self.running_loop()  # type: ignore[misc]
        task = None if loop is None else self._current_task(loop)
        if task is None:
            return
        lane = self._known(task)
        if lane is None:
            lane = self._add(task, self._task_name(task), "task", thread)
        if lane != thread.lane and lane not in thread.outer_lanes:
            thread.outer_lanes[lane] = thread.lane
            thread.switch(lane)

    def leave_task(self, thread: Thread) -> None:
        """The outermost recorded frame of a lane has returned or is waiting."""
        if thread.lane in thread.outer_lanes:
            thread.switch(thread.outer_lanes.pop(thread.lane))

    def lane_of_greenlet(self, thread: Thread) -> int:
        """The lane that must be running for the event that has just come."""
        current = self.current_greenlet()  # type: ignore[misc]
        lane = self._known(current)
        is_main = find_member(type(current), "parent").__get__(current) is None
        if id(current) == thread.greenlet and (is_main or lane is not None):
            return thread.lane
        self._left_greenlets[thread.greenlet] = thread.lane
        thread.greenlet = id(current)
        left_in = self._left_greenlets.pop(thread.greenlet, None)
        if is_main:
            return self._left_greenlets.pop(0, thread.number) if left_in is None else left_in
        if lane is None:
            self._greenlets += 1
            return self._add(current, f"Greenlet-{self._greenlets}", "greenlet", thread)
        return lane if left_in is None else left_in

    def _known(self, runner: object) -> int | None:
        known = self._lanes.get(id(runner))
        return known[1] if known is not None and known[0]() is runner else None

    def _add(self, runner: object, name: str, kind: str, thread: Thread) -> int:
        if len(self._lanes) > self._most_lanes:
            self._lanes = {at: pair for at, pair in self._lanes.items() if pair[0]() is not None}
            self._most_lanes = _FEW_LANES + 2 * len(self._lanes)
        lane = self._journal.define("threads", name)
        self._journal.define("lanes", (lane, kind, thread.number))
        self._lanes[id(runner)] = (ref(runner), lane)
        return lane

    def _task_name(self, task: Any) -> str:
        try:
            name, coroutine = self._task_class.get_name(task), self._task_class.get_coro(task)
        except UNREADABLE:  # It is of some other library's making.
            return "Task"
        name = name if type(name) is str else "Task"
        return f"{name} ({coroutine.__name__})" if type(coroutine) is CoroutineType else name
