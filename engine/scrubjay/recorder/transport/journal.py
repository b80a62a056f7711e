"""Steps and changes, gathered into batches.

A batch goes out every few hundred steps, and sooner whenever the program is about to do something
that might crash it or never come back.
"""

from __future__ import annotations

from marshal import dumps

from .protocol import DEFINE, MARSHAL_VERSION, ROW_BYTES, WINDOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .ring import Ring

STEPS_IN_A_BATCH = 256
OFFSET_MASK = WINDOW - 1


class Journal:
    __slots__ = (
        "_messages",
        "_on_alarm",
        "_sent",
        "_table_sizes",
        "alarm",
        "changes",
        "freed",
        "ring",
        "rows",
        "steps",
    )

    def __init__(self, ring: Ring, on_alarm: Callable[[], None]) -> None:
        self.ring = ring
        self.rows = bytearray()
        self.changes: list[tuple[Any, ...]] = []
        self.freed: list[int] = []
        self.steps = 0
        self.alarm = 0
        """Once this step has been added, `sound` is due."""
        self._on_alarm = on_alarm
        self._messages: list[tuple[object, ...]] = []
        self._table_sizes: dict[str, int] = {}
        self._sent = 0

    def step(self, row: bytes) -> int:
        """Add a step and return its index."""
        index = self.steps
        self.rows += row
        self.steps = index + 1
        if index >= self.alarm:
            self.sound()
        return index

    def sound(self) -> None:
        self.alarm = self.steps | (STEPS_IN_A_BATCH - 1)
        self._on_alarm()
        self.flush()

    def take_back_step(self) -> None:
        del self.rows[-ROW_BYTES:]
        self.steps -= 1

    def recover(self) -> None:
        """After an exception at some unknown point. No batch may cross the end of a window."""
        self.steps = self._sent + len(self.rows) // ROW_BYTES
        self.sound()

    def define(self, table: str, row: object) -> int:
        """Add a row to one of the recording's tables and return its index."""
        index = self._table_sizes.get(table, 0)
        self._messages.append((DEFINE, table, index, row))
        self._table_sizes[table] = index + 1
        return index

    def post(self, *message: object) -> None:
        """It goes with the next batch."""
        self._messages.append(message)

    def send(self, *message: object) -> None:
        self._messages.append(message)
        self.flush()

    def flush(self) -> None:
        """Make all complete steps safe. Changes that await their step stay behind."""
        changes, offset = self.changes, self.steps & OFFSET_MASK
        count = len(changes)
        while count and changes[count - 1][1] == offset:
            count -= 1
        batch = (self.rows, changes[:count], self.freed, self._messages)
        data = dumps(batch, MARSHAL_VERSION)
        self.ring.put(data)
        self._sent = self.steps
        del self.rows[:], changes[:count], self.freed[:], self._messages[:]
