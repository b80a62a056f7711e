"""Telling a damaged file from a bug of ours.

A checksum proves only that the bytes are as written, not that they make sense. Nonsense comes out
of a decoder as one of Python's ordinary errors, just as a bug would. So only the small functions
that turn stored JSON into typed values are `checked`, and they hand on nothing of the wrong type.
The code above them tests each number that points elsewhere with `index_below`, and catches
nothing: an exception there is ours, and is reported as such.
"""

import functools
import logging
import zlib
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from scrubjay.errors import RecordingError

_P = ParamSpec("_P")
_T = TypeVar("_T")

_MALFORMED = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
    zlib.error,
)


def checked(decode: Callable[_P, _T]) -> Callable[_P, _T]:
    """For functions that do nothing but decode what a file holds. The traceback is logged."""

    @functools.wraps(decode)
    def guarded(*arguments: _P.args, **keywords: _P.kwargs) -> _T:
        try:
            return decode(*arguments, **keywords)
        except _MALFORMED as error:
            logging.getLogger(__name__).info("Cannot decode a recording", exc_info=error)
            raise damaged() from error

    return guarded


def index_below(stop: int, stored: object) -> int:
    """A stored number that must be one of 0 to `stop - 1`."""
    if type(stored) is not int or not 0 <= stored < stop:
        raise damaged()
    return stored


def damaged() -> RecordingError:
    return RecordingError(
        "The recording is damaged: its contents make no sense. Record the program again."
    )
