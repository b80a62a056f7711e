"""Ask a line's probes, and record the changes that they point to."""

from __future__ import annotations

from ..heap import keyed_edits
from ..heap.classes import MISSING, UNKNOWN
from ..heap.edits import anything, array_element, field
from ..heap.scalars import is_plain_key
from ..heap.sequence_edits import ends, insertion_or_removal, item, tail
from ..memory import version_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import FrameType
    from typing import Any

    from ..heap.mirror import Heap
    from .probes import Probe

_MOST_FINDINGS = 16
_REPEATABLE = (item, keyed_edits.dict_item, tail, field, array_element)
_FOR_ANY_SHAPE = (anything, field, array_element)


def ask(probes: Iterable[Probe], variables: Any, frame: FrameType) -> list[Any]:
    findings = []
    for probe in probes:
        finding = probe(variables, frame)
        if finding is not None and finding is not MISSING:
            findings.append(finding)
    return findings


def merge(before: list[Any], after: list[Any]) -> list[Any]:
    """The findings from before a line and from after it, each once."""
    if not before or len(before) > _MOST_FINDINGS:
        return [UNKNOWN] * bool(before) + after
    new = [finding for finding in after if not any(_same(finding, old) for old in before)]
    if new and 1 < len(after) <= len(before):
        # With several writes, one may have gone to a place that is neither the old nor the new.
        new.append(UNKNOWN)
    return before + new


def apply(heap: Heap, findings: list[Any]) -> list[Any]:
    """The result is the findings that name no object."""
    unplaced = []
    for finding in findings:
        if type(finding) is not tuple:
            unplaced.append(finding)
            continue
        edit, value, _ = finding
        for other in findings:
            # An edit may go wrong beside another kind of change to the same object.
            clashes = type(other) is tuple and other[1] is value and other is not finding
            if clashes and not (other[0] is edit and edit in _REPEATABLE):
                on_it = [each for each in findings if type(each) is tuple and each[1] is value]
                at_ends = len(on_it) == 2 and all(map(_is_at_an_end, on_it))
                if finding is on_it[0]:
                    apply_one(heap, (ends if at_ends else anything, value, None), 1)
                break
        else:
            apply_one(heap, finding, len(findings))
    return unplaced


def apply_one(heap: Heap, finding: tuple[Any, Any, Any], count: int) -> None:
    """`count` is the number of findings on the line."""
    edit, value, detail = finding
    record = heap.young.get(id(value)) or heap.lifetimes.find(value)
    if record is None:
        if edit in _FOR_ANY_SHAPE and heap.shape_of(type(value)).layout == "grid":
            heap.request_rescan()  # It may be a view of one that is recorded.
        return
    if record.length < 0:
        return  # It has yet to be read.
    shape = record.shape
    if record.is_shared and record.checked != heap.epoch:
        heap.note_blind_write()
    if record.stale or (shape.base is None and edit not in _FOR_ANY_SHAPE):
        heap.look(record, value)
    else:
        edit(heap, record, value, count if edit is tail else detail)
        if shape.is_versioned_dict and record.checked == heap.epoch and heap.epoch_steps:
            record.version = 0 if heap.needs_rescan and record.is_shared else -version_of(value)
    if heap.has_views and shape.layout == "grid":
        heap.request_rescan()


def _is_at_an_end(finding: tuple[Any, Any, Any]) -> bool:
    return finding[0] is tail or (finding[0] is insertion_or_removal and finding[2] in (0, -1))


def _same(first: Any, second: Any) -> bool:
    if type(first) is not tuple or type(second) is not tuple:
        return first is second
    if first[0] is not second[0] or first[1] is not second[1]:
        return False
    if first[2] is second[2]:
        return True
    # A key that a probe has built, such as `(x, y)`, is a new object each time.
    return is_plain_key(first[2]) and is_plain_key(second[2]) and bool(first[2] == second[2])
