"""When an object or a variable may have changed, and whether it really did."""

from array import array
from collections.abc import Sequence
from itertools import chain

from scrubjay.navigation.scanning import per_recording
from scrubjay.recording.recording import Recording
from scrubjay.recording.values import HeapObject, Value

_MOST_LISTS = 50_000
_MOST_STEPS = 12_000_000


class _Known(dict[tuple[int, str | None], Sequence[int]]):
    steps = 0


@per_recording
def _known(recording: Recording) -> _Known:
    return _Known()


def changes_of(recording: Recording, number: int, name: str | None = None) -> Sequence[int]:
    """`Recording.changes`, kept compactly: following one big structure asks for thousands."""
    known = _known(recording)
    steps = known.get((number, name))
    if steps is None:
        steps = array("q", recording.changes(number, name))
        if len(known) > _MOST_LISTS or known.steps > _MOST_STEPS:
            known.clear()
            known.steps = 0
        known[number, name] = steps
        known.steps += len(steps)
    return steps


def same_value(first: Value, second: Value) -> bool:
    """Stricter than `==`: 1, 1.0 and True differ, as do 0.0 and -0.0."""
    if type(first) is not type(second):
        return False
    if isinstance(first, float | complex | range):
        return repr(first) == repr(second)
    return first == second


def parts_of(item: HeapObject) -> list[Value]:
    return [*item.items, *chain.from_iterable(item.entries), *item.fields.values()]


def same_contents(first: HeapObject, second: HeapObject) -> bool:
    """Becoming possibly stale is no change."""
    shapes = [(o.length, o.label, o.type_name, list(o.fields)) for o in (first, second)]
    if shapes[0] != shapes[1]:
        return False
    ours, theirs = parts_of(first), parts_of(second)
    return len(ours) == len(theirs) and all(map(same_value, ours, theirs))
