"""A cache that is limited by the size of what it holds.

The cycle collector walks every list that is cached, and whoever is seeking waits for it.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")

_FEWEST = 4
"""These are kept whatever their size, or one state would push out its own parts."""


class Recent(Generic[_K, _V]):
    def __init__(self, read: Callable[[_K], tuple[_V, int]], room: int) -> None:
        self._read, self._room = read, room
        self._kept: OrderedDict[_K, tuple[_V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: _K) -> _V:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key][0]
        value, size = self._read(key)
        with self._lock:
            if key not in self._kept:
                self._kept[key] = value, size
                self._room -= size
            while self._room < 0 and len(self._kept) > _FEWEST:
                self._room += self._kept.popitem(last=False)[1][1]
        return value
