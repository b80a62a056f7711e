"""How a run ended."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Outcome: TypeAlias = Literal[
    "finished", "raised", "exited", "stopped", "limit", "tracing-lost", "cut-short"
]


@dataclass(frozen=True)
class Failure:
    """The exception that ended the program."""

    type_name: str
    message: str
    step: int | None
    """The `exception` step in the innermost recorded frame. None if no recorded frame saw it."""
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    exit_code: int | None
    """Negative for a signal. None if the recording has no proper end."""
    reason: str
    """One plain sentence for the user."""
    failure: Failure | None = None
    limit: str | None = None
    """The field of `Limits` that was passed."""
    seconds: float = 0.0
