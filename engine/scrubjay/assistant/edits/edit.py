"""One replacement in a file's text."""

import itertools
from collections.abc import Iterable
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


def joined(text: str, edits: Iterable[Edit]) -> Edit:
    """Edits of `text` that do not overlap, as one. It has the earliest one's line and reason."""
    parts = sorted(edits, key=lambda edit: edit.start)
    tails = (text[a.end : b.start] + b.text for a, b in itertools.pairwise(parts))
    return parts[0]._replace(end=parts[-1].end, text=parts[0].text + "".join(tails))
