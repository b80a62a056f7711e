"""What the engine asks of a language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from scrubjay.monitor import UNWATCHED, Monitor


@dataclass(frozen=True)
class Message:
    """`text` is only ever text: nothing in it becomes a control token."""

    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Piece:
    """The next few characters of a reply."""

    text: str
    log_probability: float = 0.0


@dataclass(frozen=True)
class Sampling:
    max_tokens: int = 256
    temperature: float = 0.0
    seed: int = 0
    stop: tuple[str, ...] = ()
    prefill: str = ""
    """Text that the reply is made to start with. It is not repeated in the pieces."""


class LanguageModel(Protocol):
    """Each method may raise `ModelError`."""

    @property
    def name(self) -> str:
        """For people."""

    @property
    def identity(self) -> str:
        """A name and a digest of the weights."""

    @property
    def context_tokens(self) -> int:
        """The room for the prompt and the reply together."""

    @property
    def knows_trajectories(self) -> bool:
        """It was fine-tuned as a neural debugger."""

    def count_tokens(self, text: str) -> int: ...

    def reply(
        self,
        messages: Sequence[Message],
        sampling: Sampling,
        monitor: Monitor = UNWATCHED,
    ) -> Iterator[Piece]:
        """Stream a reply. It ends early, even while the prompt is being read, once it is
        cancelled or the iterator is closed."""
