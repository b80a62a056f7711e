"""The ways in which supported interpreters differ."""

from __future__ import annotations

import sys
from opcode import opmap

_VERSION = sys.version_info[:2]

EVERY_LINE_HAS_AN_EVENT = _VERSION >= (3, 10)
"""Before, a jump into the middle of a line ran its stores unannounced."""

A_JUMP_TO_ITSELF_IS_SILENT = (3, 10) <= _VERSION < (3, 12)
"""`while True: pass` on one line gives no line events, so it would never reach a limit of steps."""

COMPREHENSIONS_ARE_INLINED = _VERSION >= (3, 12)

COMPREHENSION_VARIABLES_ARE_FRAGILE = _VERSION == (3, 12)
"""Outside a function, reading `f_locals` during a comprehension overwrites its variables."""

LOCALS_ARE_A_SNAPSHOT = _VERSION < (3, 13)
"""`f_locals` is a copy that keeps its values alive, and is written back after each event."""

EVERY_EVENT_TAKES_A_SNAPSHOT = _VERSION < (3, 11)

FRAME_LAYOUT_IS_KNOWN = (3, 11) <= _VERSION < (3, 13) and sys.implementation.name == "cpython"
"""There the copy is made only on demand, and `tracing.variables` can do without it."""

DICTIONARIES_HAVE_VERSIONS = _VERSION < (3, 13) and sys.implementation.name == "cpython"

A_TRACED_CLASS_LOSES_ITS_CLASS = _VERSION < (3, 11)
"""Each event in a class body that uses `super()` deletes the member named `__class__`."""


def _opcodes(*names: str) -> frozenset[int]:
    return frozenset(opmap[name] for name in names if name in opmap)


RETURNS = _opcodes("RETURN_VALUE", "RETURN_CONST")
YIELDS = _opcodes("YIELD_VALUE", "RESUME")
"""A suspended frame stands on one of these or, before 3.11, just ahead of one of the next."""
DELEGATES = _opcodes("YIELD_FROM")
ITERATES = _opcodes(
    "FOR_ITER", "END_FOR", "SEND", "END_SEND", "YIELD_FROM", "GET_ANEXT", "CLEANUP_THROW"
)
"""A StopIteration that arrives here is how the loop or the `await` ends, and no error."""

C_CALLS_COUNT_AS_DEPTH = _VERSION < (3, 12)
"""Later, they have a limit of their own, which cannot be read or raised."""

ORDERED_DICT_PRINTS_PAIRS = _VERSION < (3, 12)
