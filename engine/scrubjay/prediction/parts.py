"""Two states compared part by part."""

from dataclasses import dataclass
from typing import Literal

from scrubjay.prediction.predictions import Snapshot

UNKNOWN_MESSAGE = "(…)"
"""Ends the text of an exception of which only the type was predicted."""
_STALE = " (possibly stale)"


@dataclass(frozen=True)
class PredictedPart:
    kind: Literal["event", "line", "variable", "value"]
    name: str
    """The variable's. Otherwise the same as `kind`."""
    predicted: str | None
    actual: str | None
    """None for a variable that is not bound, or where there is no value."""
    same: bool


def same_state(predicted: Snapshot, actual: Snapshot) -> bool:
    return all(part.same for part in parts_of(predicted, actual))


def parts_of(predicted: Snapshot, actual: Snapshot) -> tuple[PredictedPart, ...]:
    lines = [None if each.line is None else str(each.line) for each in (predicted, actual)]
    parts = [
        PredictedPart(
            "event", "event", predicted.event, actual.event, predicted.event == actual.event
        ),
        PredictedPart("line", "line", lines[0], lines[1], predicted.line == actual.line),
    ]
    for name in {**actual.locals, **predicted.locals}:
        texts = predicted.locals.get(name), actual.locals.get(name)
        parts.append(
            PredictedPart("variable", name, *texts, _same(name, *texts, predicted, actual))
        )
    if predicted.value is not None or actual.value is not None:
        texts = predicted.value, actual.value
        parts.append(PredictedPart("value", "value", *texts, _same("", *texts, predicted, actual)))
    return tuple(parts)


def _same(name: str, guess: str | None, truth: str | None, *states: Snapshot) -> bool:
    if guess is None or truth is None:
        return guess is truth
    if guess.endswith(UNKNOWN_MESSAGE) and truth.startswith(guess[:-2]):
        return True
    digests = [state.digests.get(name) for state in states]
    if all(digests):
        return digests[0] == digests[1]
    return guess.removesuffix(_STALE) == truth.removesuffix(_STALE)
