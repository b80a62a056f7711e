"""Show a closure variable's new value in the other frames and functions that share it."""

from __future__ import annotations

from ..heap.classes import MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .frames import Frame


def share_changes(frame: Frame, before: list[object]) -> None:
    """`before` is what the frame's cells were before its line."""
    heap, code, line = frame.heap, frame.code, frame.line
    for name in line.shared:
        position = code.positions.get(name)
        if position is None or frame.cells[position] is before[position]:
            continue
        old = before[position]
        is_its_own = name not in code.code.co_freevars
        if code.is_resumable or not is_its_own:
            for other in frame.thread.frames():
                if other is not frame and name in other.code.positions and other.code.is_function:
                    other.check_shared_variables()
        latest = heap.closures.get(name)
        if not latest:
            continue
        for weak in [*reversed(latest)]:
            record = weak()
            if record is None or not record.is_in_use():
                latest.remove(weak)
            elif is_its_own and record.number < frame.number:
                break  # It, and all before it, were made before this variable was.
            elif record.length >= 0:
                heap.look(record, record.target())
        else:
            if name in heap.crowded_closures and not (is_its_own and old is MISSING):
                heap.request_rescan()
