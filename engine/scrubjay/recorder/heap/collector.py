"""Keep the recorder out of what the program sees of the cycle collector.

It runs after so many allocations, and the recorder makes several for each of the program's. Left
alone, it would take a sixth of the time on a large program. So its threshold is raised in
proportion, and the program is told the one that it set. Likewise `gc.get_objects` leaves out the
recorder's objects, which outnumber the program's, and those that only the recorder keeps alive.
"""

from __future__ import annotations

import gc
from _collections import _count_elements  # type: ignore[import-not-found]
from gc import get_objects, get_referents, get_threshold, is_tracked, set_threshold
from itertools import compress
from operator import index, sub
from sys import getrefcount

from .classes import OUR_PACKAGE, module_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..stand_ins import StandIns

_FACTOR = 16
_LARGEST_THRESHOLD = 2**31 - 1
_REFERENCES_WHILE_COUNTING = 3
"""From `everything`, from `parts`, and as the argument of `getrefcount`."""


class Collector:
    def __init__(self) -> None:
        self._threshold: int | None = None

    def adjust(self, stand_ins: StandIns) -> None:
        def get(_: object) -> tuple[int, ...]:
            first, *others = get_threshold()
            return (first if self._threshold is None else self._threshold, *others)

        def set(_: object, first: int, /, *others: int) -> None:
            set_threshold(first, *others)
            self._scale(index(first))

        stand_ins.put(gc, "get_objects", _programs_objects)
        stand_ins.put(gc, "get_threshold", get)
        stand_ins.put(gc, "set_threshold", set)
        self._scale(get_threshold()[0])

    def restore(self) -> None:
        if self._threshold is not None:
            set_threshold(self._threshold)
            self._threshold = None

    def _scale(self, threshold: int) -> None:
        self._threshold = threshold
        set_threshold(max(min(threshold * _FACTOR, _LARGEST_THRESHOLD), 0))


def _programs_objects(_: object, generation: int | None = None) -> list[object]:
    everything = get_objects()
    wanted = everything if generation is None else [*map(id, get_objects(generation))]
    hidden = _addresses_of_ours(everything)
    if wanted is not everything:
        hidden |= {*map(id, everything)}.difference(wanted)
    return [each for each in everything if id(each) not in hidden]


def _addresses_of_ours(everything: list[object]) -> set[int]:
    """Our classes' instances, and then whatever has no reference but from those found so far."""
    classes = dict(zip(map(id, map(type, everything)), map(type, everything)))
    own = {address for address, cls in classes.items() if module_of(cls).startswith(OUR_PACKAGE)}
    found = [*compress(everything, map(own.__contains__, map(id, map(type, everything))))]
    addresses = {*map(id, found)}
    references: dict[int, int] = {}
    while found:
        found = _held_only_by_us(found, addresses, references)
        addresses.update(map(id, found))
    return addresses


def _held_only_by_us(
    found: list[object], known: set[int], references: dict[int, int]
) -> list[object]:
    """Among the parts of what has just been found. `references` counts those from our side."""
    found = [*filter(is_tracked, get_referents(*found))]
    _count_elements(references, map(id, found))
    parts = dict(zip(map(id, found), found))
    del found
    for address in known.intersection(parts):
        del parts[address]
    counts = [*map(getrefcount, parts.values())]
    others = map(sub, counts, map(references.__getitem__, parts))
    return [*compress(parts.values(), map(_REFERENCES_WHILE_COUNTING.__eq__, others))]
