"""One replacement in a file's text."""

from typing import NamedTuple


class Edit(NamedTuple):
    cost: float
    line: int
    start: int
    end: int
    text: str
    why: str
    """The mistake that it would undo, as a phrase: "a comparison was off at its boundary"."""
    cures: str = ""
    """The exception that this mistake typically raises, or "never ends"."""
    removes: bool = False
    """Whether it makes the program do less, which can hide a crash without curing it."""

    def applied(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]
