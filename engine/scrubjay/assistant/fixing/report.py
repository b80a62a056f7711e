"""What the search for a fix tells its caller, along the way and at the end."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from scrubjay.assistant.fixing.diagnosis.suspects import Suspect
from scrubjay.assistant.fixing.workspace.patch import Patch


@dataclass(frozen=True)
class Status:
    text: str


@dataclass(frozen=True)
class Ranking:
    suspects: Sequence[Suspect]


@dataclass(frozen=True)
class Turn:
    """Something that the model said or did, and what came of it."""

    said: str
    result: str


@dataclass(frozen=True)
class Looking:
    """The agent has moved to this step of the failing run."""

    recording: Path
    step: int


News: TypeAlias = Status | Ranking | Turn | Looking
Verdict: TypeAlias = Literal["fixed", "unconfirmed", "not found", "nothing wrong", "hints"]


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    summary: str
    before: str
    """How the run went, in a sentence."""
    suspects: Sequence[Suspect] = ()
    patch: Patch | None = None
    source: str | None = None
    """`search` or `model`."""
    why: str = ""
    step: int | None = None
    """Where the run before the fix went wrong."""
    checked: Sequence[str] = ()
    after: str = ""
    before_recording: Path | None = None
    after_recording: Path | None = None
    tried: int = 0
    seconds: float = 0.0
    is_doubtful: bool = False
    """Whether the fix passes, and still seems to go wrong on a call that the summary names."""

    @property
    def fixed(self) -> bool:
        return self.verdict == "fixed"
