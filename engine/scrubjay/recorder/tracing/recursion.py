"""Let the program reach exactly its recursion limit, and leave the recorder room above it.

A RecursionError inside a trace function would switch tracing off. So near the limit the real one
is raised, and the recorder raises the error in Python's place, at the same depth.
"""

from __future__ import annotations

from contextlib import suppress
from sys import getrecursionlimit, setrecursionlimit

from ..interpreter import C_CALLS_COUNT_AS_DEPTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .threads import Thread

_NEAR = 60
_EXTRA = 200
_MOST_DEPTH_PER_CALL = 8
_MOST_CALLS_UNCHECKED = 60


class RecursionGuard:
    def __init__(self) -> None:
        self.real_limit = self._limit = getrecursionlimit()
        self.deep: set[Thread] = set()

    def restore(self) -> None:
        if self.deep and getrecursionlimit() == self.real_limit:
            self.deep.clear()
            with suppress(RecursionError):  # It is past the program's limit just now.
                setrecursionlimit(self._limit)

    def room(self, thread: Thread, own_frames: int) -> int:
        """How many more calls fit. `own_frames` lie between the program's frame and this one."""
        if getrecursionlimit() != self.real_limit:
            self._limit = getrecursionlimit()
        try:
            setrecursionlimit(1)
        except RecursionError as error:
            # Nothing else reports the interpreter's own count, which includes some C calls.
            depth = int(str(error).partition("depth ")[2].partition(":")[0])
        room = self._limit - (depth - own_frames - 1 - C_CALLS_COUNT_AS_DEPTH)
        (self.deep.add if room < _NEAR else self.deep.discard)(thread)
        self.real_limit = self._limit + _EXTRA * bool(self.deep)
        setrecursionlimit(self.real_limit)
        calls = min(max(room - _NEAR, 0) // _MOST_DEPTH_PER_CALL, _MOST_CALLS_UNCHECKED)
        if not C_CALLS_COUNT_AS_DEPTH and depth > _MOST_CALLS_UNCHECKED and not _fits(_PLENTY):
            calls, room = 0, room if _fits(_JUST_ENOUGH) else -1
        thread.calls_until_check = calls
        return room


def _twins(depth: int) -> tuple[object, object]:
    first: object = 0
    second: object = 0
    for _ in range(depth):
        first, second = (first,), (second,)
    return first, second


_PLENTY = _twins(_MOST_CALLS_UNCHECKED * _MOST_DEPTH_PER_CALL)
_JUST_ENOUGH = _twins(30)


def _fits(twins: tuple[object, object]) -> bool:
    """Is there room for as many calls within C as these tuples are deep?"""
    try:
        return twins[0] == twins[1]
    except RecursionError:
        return False
