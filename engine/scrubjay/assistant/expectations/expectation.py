"""What a search for expectations finds."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scrubjay.assistant.edits.edit import Edit

FITS = 0.15
"""Below this confidence an expectation is only the best of a bad lot."""

EditKind: TypeAlias = Literal["replaced", "added", "removed", "moved"]


@dataclass(frozen=True)
class DifferingVariable:
    """One variable, as imagined and as recorded. None where it is not set."""

    name: str
    expected: str | None
    actual: str | None


@dataclass(frozen=True)
class ImaginedStep:
    """One step of the expected future."""

    event: str
    file: str
    line: int | None
    """As the recording numbers it. None for a line that is new."""
    source: str
    function: str
    depth: int
    variables: dict[str, str]
    value: str | None


@dataclass(frozen=True)
class Expectation:
    """A guess at where a run left what was meant."""

    step: int
    """The recorded step from which the two runs go on differently."""
    file: str
    line: int
    source: str
    """The line as it ran."""
    meant: str | None
    """The line as imagined: empty if it is left out, and None if no variation explains it."""
    expected: str
    actual: str
    confidence: float
    call: str | None = None
    """Beside a right version: the call whose results `expected` and `actual` are."""
    change: EditKind = "replaced"
    mistake: str = ""
    """As a phrase: "a comparison was off at its boundary"."""
    support: str = ""
    """What became of the failure and of the other checks in imagination, as a sentence."""
    differences: tuple[DifferingVariable, ...] = ()
    future: tuple[ImaginedStep, ...] = field(default=(), repr=False)
    """From just after `step` until the failure would have come."""
    edit: Edit | None = field(default=None, repr=False)
    is_imagined: bool = True
    """False for a line that is suspected only by what ran. Nothing is known of what was meant."""


@dataclass(frozen=True)
class ExpectationReport:
    expectations: tuple[Expectation, ...]
    """Likeliest first, and one for a line at most."""
    failure: str = ""
    """What went wrong, as a sentence. Empty if nothing did."""
    note: str = ""
    """Why there is no expectation that fits, if there is none."""
    suspects: tuple[tuple[str, int], ...] = ()
    """Files and lines, as they were ranked before anything was imagined."""
    imagined: int = 0
    """How many variations were walked."""

    @property
    def guesses(self) -> tuple[Expectation, ...]:
        """Those that were imagined."""
        return tuple(each for each in self.expectations if each.is_imagined)


def supposing(expectation: Expectation) -> str:
    """What goes before `meant`."""
    return {
        "replaced": "if the line were",
        "added": "if there were also",
        "removed": "if the line were left out",
        "moved": "if the lines stood as",
    }[expectation.change]
