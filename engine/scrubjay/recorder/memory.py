"""The interpreter's own memory, for two things that are slow to get in the documented way.

One is a frame's variables (see `tracing.variables`). The other is a dictionary's *version*: until
Python 3.13 every change gives a dictionary a new one, so one comparison shows that a module's
globals or an object's fields are as they were. Memory is only ever read, and only where a look at
objects of our own has shown the layout to be as expected.
"""

from __future__ import annotations

import sys
from struct import calcsize

from .interpreter import DICTIONARIES_HAVE_VERSIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WORD = calcsize("P")


def c_type(code: str) -> Any:
    """`P` is an address and `O` an object. None in a Python that was built without `ctypes`."""
    try:
        from _ctypes import _SimpleCData
    except ImportError:
        return None
    return type(code, (_SimpleCData,), {"_type_": code})


def words_from(offset: int) -> Any:
    """`result[address // WORD]` is the word that lies `offset` bytes past that address."""
    word = c_type("P")
    return word and (word * (sys.maxsize // WORD - offset)).from_address(offset)


_versions = words_from(object.__basicsize__ + WORD)  # After the count of its entries.


def version_of(mapping: object) -> int:
    """Only if `HAS_VERSIONS`."""
    return _versions[id(mapping) // WORD]  # type: ignore[no-any-return]


def _versions_follow_changes() -> bool:
    sample = {"key": 0}
    before, unchanged = version_of(sample), version_of(sample)
    sample["key"] = 1
    return before == unchanged != version_of(sample)


HAS_VERSIONS = (
    DICTIONARIES_HAVE_VERSIONS and WORD == 8 and bool(_versions) and _versions_follow_changes()
)
