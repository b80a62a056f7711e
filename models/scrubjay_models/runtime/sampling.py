"""From logits to tokens, and from tokens to pieces of a reply."""

import codecs
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scrubjay.language_model import Piece

_TOP_K = 40
_TOP_P = 0.95


def pick(
    logits: NDArray[np.float32], temperature: float, random: np.random.Generator
) -> tuple[int, float]:
    """A token, and the log-probability that the model itself gave it."""
    token = int(logits.argmax())
    shifted = logits - logits[token]
    if temperature > 0:
        count = min(_TOP_K, len(logits))
        best = np.argpartition(shifted, -count)[-count:]
        best = best[np.argsort(-shifted[best])]
        weights = np.exp(shifted[best].astype(np.float64) / temperature)
        kept = int(np.searchsorted(weights.cumsum(), _TOP_P * weights.sum())) + 1
        token = int(random.choice(best[:kept], p=weights[:kept] / weights[:kept].sum()))
    return token, float(shifted[token] - np.log(np.exp(shifted).sum()))


class ReplyText:
    """Holds back half a character, and text that may turn out to be the start of a stop string."""

    def __init__(self, stops: Sequence[str]) -> None:
        self._stops = [stop for stop in stops if stop]
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""
        self._log_probability = 0.0
        self.stopped = False

    def add(self, data: bytes, log_probability: float) -> Piece | None:
        self._held += self._decoder.decode(data)
        self._log_probability += log_probability
        if found := [self._held.index(stop) for stop in self._stops if stop in self._held]:
            self.stopped = True
            self._held = self._held[: min(found)]
            return self.rest()
        for start in range(len(self._held)):
            if any(stop.startswith(self._held[start:]) for stop in self._stops):
                return self._release(start)
        return self.rest()

    def rest(self) -> Piece | None:
        return self._release(len(self._held))

    def _release(self, length: int) -> Piece | None:
        if not length:
            return None
        piece = Piece(self._held[:length], self._log_probability)
        self._held, self._log_probability = self._held[length:], 0.0
        return piece
