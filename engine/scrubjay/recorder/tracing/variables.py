"""Read a function's variables.

The documented way is `frame.f_locals`. On Python 3.11 and 3.12 that copies every variable into a
dictionary, and after the event copies every one back. It costs more than all the rest of a step,
and the program can tell: the copy keeps dead objects alive, and it is the very dictionary that
`locals()` returns. So on those two releases the variables are read where they lie, in the array at
the end of the interpreter's frame. Nothing is written there. Earlier releases make the copy whether
or not it is wanted, and later ones have no copy.

Either way a variable is `variables[key]`, which raises one of `UNBOUND` if it has no value.
"""

from __future__ import annotations

import sys
from inspect import CO_NEWLOCALS, CO_VARARGS, CO_VARKEYWORDS
from types import CellType

from ..heap.classes import MISSING
from ..interpreter import FRAME_LAYOUT_IS_KNOWN
from ..memory import WORD, c_type, words_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

    Viewer = Callable[[FrameType], Any]

UNBOUND = (KeyError, ValueError)
_MOST_VIEWS = 2000
_MOST_WORDS_IN_A_HEADER = 16


def _viewer_maker() -> Callable[[int], Viewer] | None:
    """Where the array starts is found by looking for known values in a frame of our own."""
    # A frame object's second field points to the interpreter's frame.
    addresses, words = words_from(object.__basicsize__ + WORD), words_from(WORD)
    if not addresses:
        return None
    reference = c_type("O")

    def find(first: object, second: object) -> int | None:
        start = addresses[id(sys._getframe()) // WORD] // WORD - 1
        header = words[start : start + _MOST_WORDS_IN_A_HEADER]
        pairs = list(zip(header, header[1:]))
        return pairs.index((id(first), id(second))) if (id(first), id(second)) in pairs else None

    found = find(object(), object())
    if found is None:
        return None
    offset = found * WORD

    def make(count: int) -> Viewer:
        at = (reference * count).from_address
        views: dict[int, Any] = {}
        """Frames come and go at the same few addresses."""

        def view(frame: FrameType) -> Any:
            address = addresses[id(frame) // WORD]
            try:
                return views[address]
            except KeyError:
                if len(views) > _MOST_VIEWS:
                    views.clear()
                return views.setdefault(address, at(address + offset))

        return view

    return make


_make_viewer = _viewer_maker() if FRAME_LAYOUT_IS_KNOWN else None
_viewers: dict[int, Viewer] = {}


def layout_of(code: CodeType) -> tuple[Viewer | None, dict[str, Any]]:
    """How to view the variables of a running frame in place, and each one's key. With None, they
    are read from `f_locals`. A view is good only until the frame returns or yields."""
    names = [*dict.fromkeys(code.co_varnames + code.co_cellvars), *code.co_freevars]
    if _make_viewer is None or not code.co_flags & CO_NEWLOCALS or len(set(names)) < len(names):
        return None, {name: name for name in names}
    return _viewer(len(names)), {name: slot for slot, name in enumerate(names)}


def contents(value: Any) -> Any:
    """In place, a variable that a closure shares is a cell."""
    try:
        return value.cell_contents if type(value) is CellType else value
    except ValueError:
        return MISSING


def parameter_count(code: CodeType) -> int:
    flags = code.co_flags
    starred = (flags & CO_VARARGS > 0) + (flags & CO_VARKEYWORDS > 0)
    return code.co_argcount + code.co_kwonlyargcount + starred


def arguments_of(frame: FrameType) -> list[Any]:
    """Those of a function that is starting or resuming."""
    code = frame.f_code
    if _make_viewer is not None:
        count = parameter_count(code)
        try:
            values: list[Any] = (_viewers.get(count) or _viewer(count))(frame)[:]
        except ValueError:  # A generator has deleted one.
            return []
        return list(map(contents, values)) if code.co_cellvars else values
    return list(map(frame.f_locals.get, code.co_varnames[: parameter_count(code)]))


def defines_class_attribute(frame: FrameType) -> bool:
    """Is it a class body that has a member named `__class__`, beside a use of `super()`?"""
    code = frame.f_code
    is_class = not code.co_flags & CO_NEWLOCALS
    return is_class and "__class__" in code.co_cellvars and "__class__" in code.co_names


def _viewer(count: int) -> Viewer:
    viewer = _viewers.get(count)
    if viewer is None:
        assert _make_viewer is not None
        viewer = _viewers[count] = _make_viewer(count)
    return viewer
