"""The moment at which the program's own code calls unrecorded Python code."""

from __future__ import annotations

from inspect import CO_NESTED, CO_NEWLOCALS, CO_VARKEYWORDS

from ..selection import module_name
from .variables import arguments_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .frames import Frame
    from .tracer import Tracer

_MOST_KEYWORDS = 8
_GENERATED = frozenset({"__eq__", "__ge__", "__gt__", "__hash__", "__init__", "__le__", "__lt__"})
_NEVER_WAIT = frozenset(
    """_collections_abc abc collections collections.abc copy dataclasses enum functools inspect
    numbers types typing weakref""".split()  # noqa: SIM905
)
"""The steps so far are saved before any other unrecorded code is called."""


class LibraryCalls:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._may_wait: dict[str, bool] = {"<string>": True}
        """By file."""

    def begin(self, caller: Frame, frame: FrameType) -> None:
        """Note what it is given, which is to be checked afterwards."""
        tracer, code, heap = self._tracer, frame.f_code, caller.heap
        file = code.co_filename
        if file == "<string>" and _changes_no_record(frame, caller):
            return
        with tracer.lock:
            if not tracer.active:
                return
            if caller.line.changes_early and not heap.needs_rescan:
                caller.settle()
            if code.co_flags & CO_NEWLOCALS:
                given = tracer.rescans.before_a_call(_arguments(frame))
                if given is not None:
                    caller.hold(given)
            heap.needs_rescan = heap.has_work = True
            if file not in self._may_wait:
                self._may_wait[file] = module_name(frame) not in _NEVER_WAIT
            if self._may_wait[file] and caller.journal.rows:
                caller.journal.flush()  # It might crash, or never come back.


def _changes_no_record(frame: FrameType, caller: Frame) -> bool:
    """A method that `dataclasses` or `namedtuple` wrote at most fills in its own object."""
    code = frame.f_code
    is_generated = code.co_varnames[:1] == ("_cls",) or (
        code.co_name in _GENERATED and code.co_flags & CO_NESTED
    )
    subject = arguments_of(frame)[0] if is_generated and code.co_name == "__init__" else None
    return bool(is_generated) and caller.heap.lifetimes.find(subject) is None


def _arguments(frame: FrameType) -> list[Any]:
    """Those of `**keywords` count one by one."""
    arguments = arguments_of(frame)
    if frame.f_code.co_flags & CO_VARKEYWORDS and arguments:
        keywords = arguments[-1]
        if type(keywords) is dict and len(keywords) <= _MOST_KEYWORDS:
            arguments += keywords.values()
    return arguments
