"""One frame, namespace or object as a list of cells, and the changes that bring it up to date."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from scrubjay.recorder.transport.protocol import LONGER

CellChange: TypeAlias = Sequence[Any]
"""Its first item is its step's offset within the window, and its length says what it is."""

ENDED, MARK, SET, WHOLE, SPLICE = range(1, 6)

# In place of an offset: what an object was at the start of a part.
COPY = -1
SAME_CELLS = -2

_SEQUENCES = (list, tuple)


@dataclass(slots=True)
class Cells:
    type: int = -1
    """-1 before it exists."""
    cells: list[Any] = field(default_factory=list)
    length: int = 0
    stale: bool = False

    def apply(self, changes: Iterable[CellChange]) -> bool:
        """True if any of them was to the cells."""
        cells, edited = self.cells, False
        for change in changes:
            size = len(change)
            if size == SET:
                cell = change[2]
                if type(cell) in _SEQUENCES and len(cell) == 2 and cell[0] == LONGER:
                    cell = [*cells[change[1]][:3], cell[1]]
                cells[change[1]] = cell
                edited = True
            elif size == MARK:
                if type(change[1]) is bool:
                    self.stale = change[1]
                else:
                    self.length = change[1]
            elif size == SPLICE:
                _, start, stop, new, self.length = change
                cells[start:stop] = new
                edited = True
            elif size == WHOLE:
                _, self.type, cells[:], self.length = change
                self.stale, edited = False, True
        return edited

    def copy(self) -> "Cells":
        return Cells(self.type, self.cells[:], self.length, self.stale)
