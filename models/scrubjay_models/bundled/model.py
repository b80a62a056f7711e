"""Asks the network about operations, and reads its most likely reply to each."""

import threading
from collections.abc import Sequence

import numpy as np

from scrubjay.prediction.operations import Answer, NoAnswer, Operation
from scrubjay_models.bundled import vocabulary
from scrubjay_models.bundled.backend import MAX_BATCH, Backend, Floats
from scrubjay_models.bundled.numpy_backend import NumpyBackend
from scrubjay_models.bundled.prompt import Indescribable, Prompt
from scrubjay_models.bundled.reply import MAX_REPLY, Declined, Garbled, read_reply
from scrubjay_models.bundled.weights import Weights


class BundledModel:
    """An `OperationModel`. Its confidence is the probability that it gave to its whole reply."""

    def __init__(self, weights: Weights, backend: Backend | None = None) -> None:
        self._weights = weights
        self._backend = backend or NumpyBackend(weights)
        self._lock = threading.Lock()

    @property
    def identity(self) -> str:
        return self._weights.identity

    def answer(self, operations: Sequence[Operation]) -> list[Answer | NoAnswer]:
        questions = [_ask(operation) for operation in operations]
        # Prompts of like length waste the least on padding.
        asked = sorted(
            (each for each in questions if isinstance(each, _Question)),
            key=lambda each: len(each.positions),
        )
        with self._lock:
            for start in range(0, len(asked), MAX_BATCH):
                self._decode(asked[start : start + MAX_BATCH])
        return [each.answer if isinstance(each, _Question) else each for each in questions]

    def _decode(self, questions: Sequence["_Question"]) -> None:
        unfinished = list(range(len(questions)))
        logits = self._backend.start([np.array(each.positions) for each in questions])
        for remaining in reversed(range(MAX_REPLY)):
            choices = zip(unfinished, *_most_likely(logits), strict=True)
            unfinished = [i for i, symbol, odds in choices if questions[i].hear(symbol, odds)]
            if not unfinished or not remaining:
                return
            latest = np.array([questions[i].positions[-1] for i in unfinished])
            logits = self._backend.advance(unfinished, latest)


class _Question:
    """One operation, and the reply so far."""

    def __init__(self, prompt: Prompt) -> None:
        self._reader = read_reply(prompt)
        self._confidence = 1.0
        self.positions = [*prompt.positions, next(self._reader)]
        self.answer: Answer | NoAnswer = NoAnswer("the model's reply is too long")

    def hear(self, symbol: int, probability: float) -> bool:
        """Takes the next symbol, and says whether more are needed."""
        self._confidence *= probability
        try:
            self.positions.append(self._reader.send(symbol))
        except StopIteration as finished:
            outcome = finished.value
            self.answer = Answer(
                self._confidence, outcome.value, outcome.changed, outcome.exception
            )
        except Declined:
            self.answer = NoAnswer("the model cannot spell the result")
        except Garbled:
            self.answer = NoAnswer("the model's reply is garbled")
        else:
            return True
        return False


def _ask(operation: Operation) -> _Question | NoAnswer:
    try:
        return _Question(Prompt(operation))
    except Indescribable as error:
        return NoAnswer(str(error))


def _most_likely(logits: Floats) -> tuple[list[int], list[float]]:
    logits = logits[:, : vocabulary.SYMBOLS]
    probabilities = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
    return logits.argmax(axis=1).tolist(), probabilities.tolist()
