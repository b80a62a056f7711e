"""How much the assistant may give away. A lesson sets this."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scrubjay.errors import ScrubjayError

HelpLevel: TypeAlias = Literal["off", "explain", "hints", "full"]
HELP_LEVELS: tuple[HelpLevel, ...] = ("off", "explain", "hints", "full")

_REFUSALS = {
    "off": "This lesson has turned the assistant off.",
    "explain": "In this lesson the assistant only explains what happened.",
    "hints": "In this lesson the assistant gives hints, and leaves the fix to you.",
}


class NotAllowed(ScrubjayError):
    """The lesson does not allow this much help."""


@dataclass(frozen=True)
class Permission:
    """
    | level | adds |
    |---|---|
    | explain | exact accounts of what happened |
    | hints | the name of a classic mistake, and the suspect lines |
    | full | remedies, fixes and the chat model, whose words cannot be held to less |
    """

    level: HelpLevel = "full"
    horizon: int | None = None
    """The last step that may be looked at, while the future is hidden."""
    first: int = 0
    """The first, while the past is."""

    def shows(self, step: int) -> bool:
        return self.first <= step and (self.horizon is None or step <= self.horizon)

    def allows(self, level: HelpLevel) -> bool:
        return HELP_LEVELS.index(self.level) >= HELP_LEVELS.index(level)

    def require(self, level: HelpLevel) -> None:
        if not self.allows(level):
            raise NotAllowed(_REFUSALS[self.level])

    def require_future(self) -> None:
        if self.horizon is not None:
            raise NotAllowed("That would give away the rest of the run. Answer the question first.")


EVERYTHING = Permission()
