"""Which values the model can compare, given only plain data and a letter for each object."""

from itertools import chain

from scrubjay.prediction.walker.frames import Frame
from scrubjay.prediction.walker.objects import (
    GAP,
    Instance,
    Library,
    Method,
    Object,
    Unknown,
    View,
)
from scrubjay.prediction.walker.values.members import class_member, is_built_in_method

_SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_DEEPEST = 8


def compares_by_identity(value: Unknown) -> bool:
    real = getattr(value.cls, "real", None)
    bases = real.__mro__[:-1] if isinstance(real, type) else None
    return value.value != GAP and bases is not None and not any("__eq__" in vars(b) for b in bases)


def has_own_equality(frame: Frame, value: Object) -> bool:
    if isinstance(value, Instance):
        return not is_built_in_method(class_member(frame, value.cls, "__eq__"))
    if isinstance(value, Unknown):
        return not compares_by_identity(value)
    return isinstance(value, Method | View) or (isinstance(value, Library) and not value.is_known)


def needs_walking(frame: Frame, *values: Object, depth: int = 0) -> bool:
    """Whether something among these, or inside them, has an equality of its own."""
    for value in values:
        if type(value) in _SCALARS:
            continue
        if has_own_equality(frame, value) or depth > _DEEPEST:
            return True
        if isinstance(value, list | tuple | set | frozenset | dict):
            parts = chain(value, value.values()) if isinstance(value, dict) else value
            if needs_walking(frame, *parts, depth=depth + 1):
                return True
    return False
