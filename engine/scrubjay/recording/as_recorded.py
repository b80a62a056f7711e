"""How the recorder would write down a live value, for comparing a prediction with a recording."""

from scrubjay.recorder.heap.labels import fixed_label
from scrubjay.recorder.heap.namespaces import is_shown
from scrubjay.recorder.heap.scalars import encode
from scrubjay.recording.format.decoding import decode
from scrubjay.recording.values import Value

__all__ = ["as_recorded", "fixed_label", "is_shown"]


def as_recorded(value: object) -> Value:
    """For what has no parts: a number, a text (cut, if long), a library's function or class."""
    cell = encode(value)
    return decode(list(cell) if isinstance(cell, tuple) else cell)
