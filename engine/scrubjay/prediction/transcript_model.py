"""A language model as an `OperationModel`: each operation is one line of a `>>>` transcript."""

import builtins
import math
from collections.abc import Sequence

from scrubjay.errors import ScrubjayError
from scrubjay.language_model import LanguageModel, Message, Sampling
from scrubjay.prediction.asking.spelling import spell
from scrubjay.prediction.literals import read_literal
from scrubjay.prediction.operations import Answer, NoAnswer, Operation
from scrubjay.source.parsing import parse_literal
from scrubjay.source.writes import (
    CHANGING_METHODS,
)

_INSTRUCTION = Message("user", "Continue this Python session exactly as the interpreter would.")
_EXAMPLES = """\
>>> 'a,b'.split(',')
['a', 'b']
>>> [4, 7][2]
IndexError
>>> x = [3, 1]; x.append(5), x
(None, [3, 1, 5])
>>> x = {'k': 1}; x['j'] = 2; None, x
(None, {'k': 1, 'j': 2})
>>> 17 % 5
2
"""
_CHANGING = CHANGING_METHODS | {"set", "del"}
_LAZY = {"reversed", "zip", "enumerate", "keys", "values", "items"}


class _Subject:
    def __repr__(self) -> str:
        return "x"


class TranscriptModel:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model

    @property
    def identity(self) -> str:
        return f"{self._model.identity}/transcript"

    def answer(self, operations: Sequence[Operation]) -> list[Answer | NoAnswer]:
        return [self._answer(operation) for operation in operations]

    def _answer(self, operation: Operation) -> Answer | NoAnswer:
        changes = operation.name in _CHANGING and operation.kind != "call"
        prefill = f"{_EXAMPLES}>>> {_question(operation, changes)}\n"
        room = self._model.context_tokens - self._model.count_tokens(prefill) - 100
        if room < 20:
            return NoAnswer("it does not fit in the model's context")
        sampling = Sampling(max_tokens=min(room, 200), stop=("\n",), prefill=prefill)
        pieces = list(self._model.reply([_INSTRUCTION], sampling))
        text = "".join(piece.text for piece in pieces).strip()
        confidence = math.exp(sum(piece.log_probability for piece in pieces))
        name = text.partition(":")[0]
        if isinstance(vars(builtins).get(name), type) and name.endswith("Error"):
            return Answer(confidence, exception=name)
        try:
            value = _read(text)
        except (ScrubjayError, ValueError, TypeError, SyntaxError):
            return NoAnswer("the model's reply is not a value")
        if not changes:
            return Answer(confidence, value)
        if not isinstance(value, tuple) or len(value) != 2:
            return NoAnswer("the model's reply is not a value")
        return Answer(confidence, *value)


def _text(value: object) -> str:
    return value.__name__ if isinstance(value, type) else repr(value)


def _question(operation: Operation, changes: bool) -> str:
    if not changes:
        question = spell(operation, _text)
        return f"list({question})" if operation.name in _LAZY else question
    subject, *rest = operation.operands
    named = Operation(operation.kind, operation.name, (_Subject(), *rest), operation.keywords)
    then = ", x" if operation.kind == "method" else "; None, x"
    return f"x = {subject!r}; {spell(named, _text)}{then}"


def _read(text: str) -> object:
    if text.startswith("range("):
        return range(*parse_literal(f"[{text[6:-1]}]"))
    return read_literal(text)
