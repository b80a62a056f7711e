"""One thread of the program."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .frames import Frame


class Thread:
    __slots__ = ("calls_until_check", "disturbed", "number", "top", "tripwire")

    def __init__(self, number: int) -> None:
        self.number = number
        self.top: Frame | None = None
        self.calls_until_check = 0
        self.tripwire: object = None
        self.disturbed = False
        """The program has used `sys.settrace`, so its frames may have lost our trace function."""

    def frames(self) -> Iterator[Frame]:
        """Its recorded frames, innermost first."""
        frame = self.top
        while frame is not None:
            yield frame
            frame = frame.parent
