"""Ask a line's probes, and record the changes that they point to."""

from __future__ import annotations

from ..heap.classes import MISSING, UNKNOWN
from ..heap.edits import anything, dict_item, list_item, tail
from ..heap.scalars import is_plain_key
from .probes import ESCAPE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..tracing.tracer import Tracer
    from .probes import Probe

_MOST_FINDINGS = 16


def ask(probes: list[Probe], variables: Any, frame: FrameType) -> list[Any]:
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


def apply(tracer: Tracer, findings: list[Any]) -> None:
    for finding in findings:
        if type(finding) is tuple:
            edit, value, _ = finding
            repeatable = edit is list_item or edit is dict_item or edit is tail
            for other in findings:
                # An edit may go wrong beside another kind of change to the same object.
                clashes = type(other) is tuple and other[1] is value and other is not finding
                if clashes and not (repeatable and other[0] is edit):
                    finding = (anything, value, None)
                    break
        apply_one(tracer, finding, len(findings))


def apply_one(tracer: Tracer, finding: Any, count: int) -> None:
    """`count` is the number of findings on the line."""
    heap = tracer.heap
    if type(finding) is not tuple:
        if finding is not MISSING:
            heap.doubts.append(None)
        if finding is ESCAPE:
            tracer.become_wary()
        return
    edit, value, detail = finding
    record = heap.records.get(id(value))
    if record is None:
        return
    if record.held is not value and (heap.see(value) is not record or record.weak is None):
        return  # `see` has queued a full look.
    if record.length < 0:
        return  # So has whatever first met it.
    if record.stale or record.shape.base is None or tracer.threaded:
        heap.look(record, value)
    else:
        edit(heap, record, value, count if edit is tail else detail)


def _same(first: Any, second: Any) -> bool:
    if type(first) is not tuple or type(second) is not tuple:
        return first is second
    if first[0] is not second[0] or first[1] is not second[1]:
        return False
    if first[2] is second[2]:
        return True
    # A key that a probe has built, such as `(x, y)`, is a new object each time.
    return is_plain_key(first[2]) and is_plain_key(second[2]) and bool(first[2] == second[2])
