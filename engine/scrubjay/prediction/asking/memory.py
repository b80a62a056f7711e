"""The model's answers so far. Programs repeat themselves, and so do the pieces of long work."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, Self

from scrubjay.prediction.operations import Answer, NoAnswer, Operation, OperationModel

_MOST_REMEMBERED = 200_000


class RememberingModel:
    """A model that is never asked the same thing twice. An operation's key is its `repr`."""

    def __init__(self, model: OperationModel) -> None:
        self.identity = model.identity
        self.settled: dict[object, Any] = {}
        """For calculators: what came of operations whose operands and results cannot change."""
        self._model = model
        self._answers: dict[str, Answer | NoAnswer] = {}
        self._fetch: Callable[[Mapping[str, Operation]], None] = self.learn

    def answer(self, operation: Operation, key: str) -> Answer | NoAnswer:
        while key not in self._answers:
            self._fetch({key: operation})
        return self._answers[key]

    def expect(self, operations: Mapping[str, Operation]) -> None:
        """These will be asked next, so get their answers in one batch."""
        if new := {key: each for key, each in operations.items() if key not in self._answers}:
            self._fetch(new)

    def learn(self, operations: Mapping[str, Operation]) -> None:
        if len(self._answers) + len(self.settled) > _MOST_REMEMBERED:
            self._answers.clear()
            self.settled.clear()
        answers = self._model.answer(list(operations.values()))
        self._answers.update(zip(operations, answers, strict=True))

    def through(self, fetch: Callable[[Mapping[str, Operation]], None]) -> Self:
        """A view of the same memory that leaves it to `fetch` to have new answers learned."""
        view = copy.copy(self)
        view._fetch = fetch
        return view
