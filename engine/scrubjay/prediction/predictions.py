"""What a predictor says. None of it is ever mistaken for a recorded `State`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias, get_args

if TYPE_CHECKING:
    from scrubjay.recording.recording import Recording

Action: TypeAlias = Literal[
    "step-into",
    "step-over",
    "step-return",
    "breakpoint",
    "continue",
    "inverse-step-into",
    "inverse-step-over",
    "inverse-step-call",
]
ACTIONS: tuple[Action, ...] = get_args(Action)

CONFIDENT = 0.9
"""Above this confidence, a mismatch is worth a look."""


def is_inverse(action: Action) -> bool:
    return action.startswith("inverse")


@dataclass(frozen=True)
class Snapshot:
    """A state as text, so that a predicted one and a recorded one can be set side by side."""

    event: str
    """`call`, `line`, `return` or `exception`; `exit` for the end of the program."""
    line: int | None
    locals: Mapping[str, str] = field(default_factory=dict)
    value: str | None = None
    """What is returned or raised. At an exit: `normal`, `error` or `never`."""
    function: str = ""
    file: str = ""
    digests: Mapping[str, str] = field(default_factory=dict)
    """For a variable whose text is cut or has no fixed order, a digest of its whole value. The
    digest of `value` goes by the empty name."""


@dataclass(frozen=True)
class Working:
    """One question put to the model, and its answer: `'a,b'.split(',')` and `['a', 'b']`."""

    question: str
    answer: str
    confidence: float
    cropped: bool = False
    """The question is a shortened form, or one piece, of the program's operation."""


@dataclass(frozen=True)
class Prediction:
    state: Snapshot | None
    """None if the predictor abstains."""
    confidence: float = 0.0
    reason: str = ""
    """Why it abstains, as a sentence."""
    needs_model: bool = True
    """False if there was only bookkeeping to do, as for `x = 0` or `return y`."""
    chain: tuple[Working, ...] = ()
    cropped: bool = False
    alternatives: tuple[Snapshot, ...] = ()
    """For an inverse action, the other pasts that it offers."""
    missing: str = ""
    """If it abstains on only one part of the line, that part's source. `reason` has the rest."""


class Predictor(Protocol):
    @property
    def identity(self) -> str:
        """Equal identities give equal predictions."""

    def predict(
        self,
        recording: "Recording",
        step: int,
        action: Action = "step-over",
        line: int | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Prediction:
        """Where `action` leads from `step`, without looking there. `line` is the breakpoint."""
