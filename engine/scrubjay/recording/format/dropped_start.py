"""The numbers of the steps in a recording whose start was dropped.

A file keeps the numbers that steps had in the whole run, so that dropping more of it means
copying bytes and nothing else. Whoever reads it sees steps numbered from 0.

Frames that were under way at the cut need steps to stand on: one for the call, and one for the
line that they had reached. These few are kept from before the cut, and are called the *opening*.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from scrubjay.recorder.transport.protocol import NOTE, OUTPUT, UNSEEN


class DroppedStart:
    """With no arguments, nothing was dropped."""

    def __init__(self, step: int = 0, part: int = 0, opening: Sequence[int] = ()) -> None:
        """`step` and `part` are the first after the opening, all numbered as in the whole run."""
        self.opening = len(opening)
        self.dropped = range(step + 1)[step - len(opening)]
        self.parts_dropped = part - 1 if step else 0
        self._step = step
        self._opening = {int(each): index for index, each in enumerate(opening)}

    def __bool__(self) -> bool:
        return self._step > 0

    def step(self, original: int) -> int:
        """-1 for one that was dropped."""
        if original >= self._step:
            return original - self.dropped
        return self._opening.get(original, -1)

    def event(self, kind: str, fields: list[Any]) -> list[Any]:
        if kind == OUTPUT:
            last, back, *rest = fields
            line, last = self.step(last - back), self._at_least(last, self.opening - 1)
            return [last, last - line if 0 <= line <= last else 0, *rest]
        if kind == NOTE:
            last, name, data = fields
            if name == "test":
                first = self._at_least(data["first_step"], 0)
                data = {**data, "first_step": first, "failure": self.failure(data["failure"])}
            return [self._at_least(last, self.opening - 1), name, data]
        if kind == UNSEEN:
            return [fields[0], *map(self.since, fields[1:])]
        return fields

    def since(self, original: int) -> int:
        """For the start of a stretch of steps, which may reach back past the cut."""
        return self._at_least(original, 0)

    def failure(self, fields: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
        if fields is None or fields.get("step") is None:
            return fields
        step = self.step(fields["step"])
        return {**fields, "step": step if step >= 0 else None}

    def _at_least(self, original: int, otherwise: int) -> int:
        return original - self.dropped if original >= self._step else otherwise
