"""How predictions are put to people. A mismatch is never presented as a bug."""

from scrubjay.prediction.comparison import Comparison, Verdict
from scrubjay.prediction.parts import PredictedPart
from scrubjay.prediction.predictions import Snapshot

SIGNS: dict[Verdict, str] = {"match": "✓", "mismatch": "≠", "abstained": "·"}
MISMATCH_NOTE = "A mismatch usually means that the model guessed wrong. It is no proof of a bug."

_EXITS = {"normal": "ends normally", "error": "ends with an error", "never": "never ends"}
_LONGEST = 60


def percent(confidence: float) -> str:
    """Rounded down, so that only certainty reads as 100%."""
    return f"{int(confidence * 100)}%"


def place_text(state: Snapshot) -> str:
    if state.event == "exit":
        return _EXITS.get(state.value or "", "ends")
    if state.event == "call":
        return f"calls {state.function}"
    if state.event == "line":
        return f"line {state.line}"
    if state.value is None:
        return "passes the exception on"
    return f"{'returns' if state.event == 'return' else 'raises'} {_short(state.value)}"


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def _difference(part: PredictedPart) -> str:
    guess, truth = (_short(text) if text else "nothing" for text in (part.predicted, part.actual))
    return f"{part.name}: predicted {guess}, actual {truth}"


def summary(comparison: Comparison) -> str:
    predicted, actual = comparison.prediction.state, comparison.actual
    if predicted is None or actual is None:
        return comparison.prediction.reason
    differences = comparison.differences
    if not differences:
        return place_text(predicted)
    if any(part.kind in ("event", "line") for part in differences):
        return f"predicted {place_text(predicted)}, actual {place_text(actual)}"
    return "; ".join(map(_difference, differences[:3]))
