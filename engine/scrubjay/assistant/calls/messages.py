"""What Scrubjay and the calling job say to each other. Standard library of Python 3.9 only."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

NEVER_ENDS = "never ends"
CHECKS_SECONDS = 5.0


class ExampleCall(NamedTuple):
    """A call, and as much as is known of what it should do. Values are written as literals."""

    function: str
    arguments: str
    """A list."""
    returns: str | None = None
    leaves: str | None = None
    """The arguments afterwards, for a function that works in place."""
    prints: str | None = None
    raises: str | None = None
    steps: int = 0
    """How many lines the right version ran."""
    telling: Sequence[tuple[str, str]] | None = None
    """If given, only numbers and these words count in what it prints. Each has its meaning."""

    @property
    def call(self) -> str:
        return f"{self.function}({self.arguments[1:-1]})"


class Observation(NamedTuple):
    """What a call did."""

    closeness: float = 0.0
    """1 if it did what its example says, and less the further it was from that."""
    returns: str | None = None
    shown: str = ""
    """The result as a person should see it."""
    leaves: str | None = None
    """The arguments afterwards, if it changed them."""
    prints: str = ""
    raises: str | None = None
    """An exception's name, or `never ends`."""
    message: str = ""
    line: int = 0
    """Where it raised, or was stopped."""
    steps: int = 0
    lines: Sequence[int] = ()

    @property
    def right(self) -> bool:
        return self.closeness == 1


class Score(NamedTuple):
    loss: float
    """0 if every call was right."""
    behaviour: int
    """Equal for two texts whose calls went alike."""
    error: str = ""
    """The first exception that was not wanted, as `Kind: message` without its numbers."""
    is_trivial: bool = False
    """Whether the calls that returned all gave the same, or all gave an argument back as it was."""
    lines: int = 0
    """How many different lines ran."""


class CallRequest(TypedDict, total=False):
    """One of three: observe `text`, score `texts`, or run `checks` against `text`."""

    path: list[str]
    """Folders to import from."""
    package: str
    text: str
    examples: Sequence[Sequence[Any]]
    apart: bool
    patient: bool
    texts: Sequence[str]
    screening: int
    most_loss: Sequence[float]
    checks: str
    module: str


class CallReply(TypedDict, total=False):
    observations: list[Sequence[Any]]
    types: dict[str, list[str]]
    scores: list[Sequence[Any]]
    calls: list[tuple[str, str, bool]]
    """Function, arguments (empty unless plain), and whether a check made the call itself."""
    failure: tuple[int, str] | None
    """A line of the checks, and what went wrong there."""
