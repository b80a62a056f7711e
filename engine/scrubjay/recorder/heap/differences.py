"""Describe how a list of cells has changed, in few cells. They are compared by identity."""

from __future__ import annotations

from itertools import islice
from operator import is_

from .classes import MISSING
from .scalars import is_plain_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Splice = tuple[int, int, list[Any]]

_SHIFTS = (1, 2, 3, 4)
_WORTH_SHIFTING = 16


def differences(old: list[Any], new: list[Any]) -> list[Splice]:
    """Splices `(start, stop, cells)` that, made in turn, make `old` into `new`."""
    alike = bytes(map(is_, old, new))
    start, shared, differing = alike.find(0), len(alike), alike.count(0)
    if differing > 2:
        same_end = bytes(map(is_, reversed(old), reversed(new))).find(0)
        same_end = min(shared if same_end < 0 else same_end, shared - start)
        between = new[start : len(new) - same_end]
        shift = _as_a_shift(old, new, start) if len(between) > _WORTH_SHIFTING else None
        if shift is not None:
            return shift
        if len(between) < 2 * differing + len(new) - shared:
            return [(start, len(old) - same_end, between)]
    splices = []
    while start >= 0:
        splices.append((start, start + 1, [new[start]]))
        start = alike.find(0, start + 1)
    if len(old) != len(new):
        splices.append((shared, len(old), new[shared:]))
    return splices


def in_the_same_order(old: list[Any], new: list[Any]) -> list[Any]:
    """A set that grows is reshuffled, which is no reason to write all of it again."""
    came = dict(zip(map(id, new), new))
    gone = [cell for cell in old if came.pop(id(cell), MISSING) is MISSING]
    # An edit adds the member that a probe worked out, which is equal to the real one, but not it.
    twins = {(id(type(cell)), cell): id(cell) for cell in came.values() if is_plain_key(cell)}
    lost = set()
    for cell in gone:
        twin = twins.get((id(type(cell)), cell)) if is_plain_key(cell) else None
        if twin is None or came.pop(twin, MISSING) is MISSING:
            lost.add(id(cell))
    return [cell for cell in old if id(cell) not in lost] + [*came.values()]


def _as_a_shift(old: list[Any], new: list[Any], start: int) -> list[Splice] | None:
    """A few cells went or came at `start`, and the end changed too, as in a queue."""
    first: Splice
    for count in _SHIFTS:
        if all(map(is_, islice(old, start + count, None), islice(new, start, None))):
            first, length = (start, start + count, []), len(old) - count
        elif all(map(is_, islice(old, start, None), islice(new, start + count, None))):
            first, length = (start, start, new[start : start + count]), len(old) + count
        else:
            continue
        if start + count < min(len(old), len(new)):
            end = min(length, len(new))
            return [first, (end, length, new[end:])] if length != len(new) else [first]
    return None
