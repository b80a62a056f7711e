"""Undo the side effects of reading a frame's variables, where a program could notice them.

Before Python 3.13, `frame.f_locals` is a dictionary that belongs to the frame, and reading it
copies every variable into it. It is the same dictionary that `locals()` gives. It cannot be put
right in the same event, since Python then copies it back into the variables. But on 3.11 and 3.12
it can be in the next, if that does not read it: the event for the line's first instruction.
"""

from __future__ import annotations

from inspect import CO_NEWLOCALS

from ..heap.classes import dotted_name
from ..heap.records import Record
from ..interpreter import SNAPSHOT_IS_TAKEN_ON_DEMAND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from .frames import Frame
    from .lines import Line

_to_restore: dict[int, tuple[dict[str, object], dict[str, object]]] = {}
"""By frame number: its snapshot, and what that should hold."""


def before_resizing(followed: Frame, line: Line) -> None:
    """NumPy refuses to resize an array that has a weak reference, or one reference too many."""
    for record in (*followed.variables_read(line), *followed.places_read(line)):
        if record is not None and dotted_name(record.shape.cls) == "numpy.ndarray":
            _lose_track_of(record)
            followed.heap.lifetimes.lost.append(record)
            if SNAPSHOT_IS_TAKEN_ON_DEMAND and followed.code.is_function:
                _to_restore[followed.number] = (followed.frame.f_locals, {})
                followed.frame.f_trace_opcodes = True


def on_first_instruction(followed: Frame) -> None:
    followed.frame.f_trace_opcodes = False
    snapshot, contents = _to_restore.pop(followed.number, ({}, {}))
    snapshot.clear()
    snapshot.update(contents)


def defines_class_attribute(frame: FrameType) -> bool:
    """Is it a class body that has a member named `__class__`, beside a use of `super()`?"""
    code = frame.f_code
    is_class = not code.co_flags & CO_NEWLOCALS
    return is_class and "__class__" in code.co_cellvars and "__class__" in code.co_names


def _lose_track_of(record: Record) -> None:
    record.weak = _nothing


def _nothing() -> None:
    return None
