"""The walker's only source of computed values, and the account of what it was asked."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking import container_splits, number_splits, text_splits
from scrubjay.prediction.asking.familiarity import is_unfamiliar
from scrubjay.prediction.asking.memory import RememberingModel
from scrubjay.prediction.asking.pieces import Asker, Effect, OperationFailed
from scrubjay.prediction.asking.spelling import brief, spell
from scrubjay.prediction.asking.stand_ins import OperandStandIns, is_plain
from scrubjay.prediction.operations import NoAnswer, Operation
from scrubjay.prediction.predictions import Working

__all__ = ["Calculator", "OperationFailed", "RememberingModel"]

SURE = 0.98
"""An answer less sure than this is also sought in pieces, and the surer of the two is taken."""
LONGEST_OPERAND = 64
MOST_QUESTIONS = 5_000
_ABOUT_TYPES = ("TypeError", "AttributeError")
"""Where letters stand in for objects, the model would be saying these of the letters."""
_WHEN_UNFAMILIAR = 0.8
"""The most that an answer counts for, in a form that the model has seldom met."""
_LONGEST_READ_WHOLE = 20
_ABOUT_ONE_PART = {
    "get", "set", "del", "in", "not in", "pop", "setdefault", "append", "add", "bool", "not", "len",
}  # fmt: skip
_UNCHANGING = frozenset({type(None), bool, int, float, str, bytes, range})
_SPLITS = (
    container_splits.AS_LISTS,
    text_splits.ON_BYTES,
    text_splits.ALIGNING,
    text_splits.WITHIN_BOUNDS,
    text_splits.RARE_FORMS,
    container_splits.SPLITS,
    text_splits.SPLITS,
    number_splits.SPLITS,
)


@dataclass
class _Attempt:
    effect: Effect | OperationFailed | Abstention
    workings: dict[str, Working] = field(default_factory=dict)

    @property
    def confidence(self) -> float:
        if isinstance(self.effect, Abstention):
            return -1.0
        return math.prod(working.confidence for working in self.workings.values())

    def copy(self) -> "_Attempt":
        """Each asker gets containers of its own, since it may go on to change them."""
        effect = self.effect
        if isinstance(effect, Exception) or (
            effect.changed is None and type(effect.value) in _UNCHANGING
        ):
            return self
        return _Attempt(Effect(copy.copy(effect.value), copy.copy(effect.changed)), self.workings)

    def result(self, workings: dict[str, Working]) -> Effect:
        workings.update(self.workings)
        if isinstance(self.effect, Exception):
            raise self.effect.with_traceback(None)
        return self.effect


_LONGEST_SPLIT = 10_000
"""A loop that doubles a text would otherwise fill the memory, a known piece at a time."""


class Calculator:
    """For one prediction. A question that comes up again counts once in the confidence."""

    def __init__(
        self,
        model: RememberingModel,
        crops: bool = True,
        monitor: Monitor = UNWATCHED,
    ) -> None:
        self._model = model
        self._crops = crops
        self._monitor = monitor
        self._asked: set[str] = set()
        self.workings: dict[str, Working] = {}
        self.was_needed = False

    @property
    def confidence(self) -> float:
        return math.prod(working.confidence for working in self.workings.values())

    def assume(self, about: str, confidence: float) -> None:
        self.was_needed = True
        self.workings[about] = _guess(about, confidence)

    def count_in(self, workings: Mapping[str, Working]) -> None:
        self.workings.update(workings)
        self.was_needed |= bool(workings)

    def check_cancelled(self) -> None:
        self._monitor.check()

    def start_afresh(self) -> None:
        self._asked.clear()
        self.workings = {}
        self.was_needed = False

    def compute(
        self, kind: Any, name: str, operands: tuple[Any, ...], keywords: Mapping[str, Any]
    ) -> Any:
        """The model's answer. Makes the change that the model says is made in place."""
        self.was_needed = True
        operation = Operation(kind, name, operands, tuple(keywords.items()))
        effect = self._best(operation, False).result(self.workings)
        if effect.changed is not None:
            _overwrite(operands[0], effect.changed)
        return effect.value

    def _best(self, operation: Operation, cropped: bool) -> _Attempt:
        operands = operation.operands
        if operation.keywords or not all(map(_is_flat, operands)):
            return self._compare_ways(operation, cropped)
        key = (operation.kind, operation.name, repr(operands), cropped, self._crops)
        best: _Attempt | None = self._model.settled.get(key)
        if best is None:
            best = self._compare_ways(operation, cropped)
            if not _can_be_copied(best.effect, operands):
                return best
            self._model.settled[key] = best
        return best.copy()

    def _compare_ways(self, operation: Operation, cropped: bool) -> _Attempt:
        crop = container_splits.SPLITS.get((operation.kind, operation.name))
        if crop and self._crops and _is_about_one_part(operation):
            attempt = self._in_pieces(operation, crop)
            if attempt and attempt.confidence >= SURE:
                return attempt
        best = self._whole(operation, cropped)
        for splits in _SPLITS if self._crops and best.confidence < SURE else ():
            if split := splits.get((operation.kind, operation.name)):
                attempt = self._in_pieces(operation, split)
                if attempt and attempt.confidence > best.confidence:
                    return attempt
        return best

    def _in_pieces(self, operation: Operation, split: Callable[..., Any]) -> _Attempt | None:
        if any(
            isinstance(each, str | bytes) and len(each) > _LONGEST_SPLIT
            for each in operation.operands
        ):
            return None
        workings: dict[str, Working] = {}
        ask = Asker(operation, partial(self._piece, workings), self._expect)
        try:
            effect = split(ask, *operation.operands)
        except OperationFailed as failure:
            effect = failure
        except (Abstention, TypeError, ValueError, LookupError, AttributeError, OverflowError):
            # The split is not for such operands, or the answers do not fit together.
            return None
        workings |= {about: _guess(about, chance) for about, chance in ask.assumptions.items()}
        return _Attempt(effect, workings) if effect and workings else None

    def _piece(self, workings: dict[str, Working], operation: Operation) -> Effect:
        self.check_cancelled()  # Pieces that were answered before never reach the model.
        return self._best(operation, True).result(workings)

    def _expect(self, operations: Sequence[Operation]) -> None:
        shown = [OperandStandIns(each).operation for each in operations if not _is_too_long(each)]
        self._model.expect({repr(each): each for each in shown[:MOST_QUESTIONS]})

    def _whole(self, operation: Operation, cropped: bool) -> _Attempt:
        self.check_cancelled()
        if _is_too_long(operation):
            return _Attempt(Abstention("An operand is too large for the model."))
        try:
            stand_ins = OperandStandIns(operation)
        except Abstention as abstention:
            return _Attempt(abstention)
        key = repr(stand_ins.operation)
        if key not in self._asked and len(self._asked) >= MOST_QUESTIONS:
            return _Attempt(Abstention(f"It would take more than {MOST_QUESTIONS:,} operations."))
        self._asked.add(key)
        answer = self._model.answer(stand_ins.operation, key)
        # Spelling is the slow part of a repeated question. With stand-ins, it depends on more.
        said = None if stand_ins.are_used else self._model.settled.get((key, cropped))
        question = said.question if said else spell(operation)
        if isinstance(answer, NoAnswer):
            return _Attempt(Abstention(f"No answer to {question}: {answer.reason}."))
        effect: Effect | OperationFailed
        if answer.exception in _ABOUT_TYPES and stand_ins.are_used and not _is_index(operation):
            return _Attempt(Abstention(f"The model does not know the types in {question}."))
        if answer.exception:
            effect, text = OperationFailed(answer.exception), f"raises {answer.exception}"
        else:
            try:
                effect = Effect(stand_ins.restore(answer.value), stand_ins.restore(answer.changed))
            except TypeError:
                return _Attempt(Abstention(f"The model's answer to {question} is not a value."))
            text = said.answer if said else _describe(effect)
        confidence = answer.confidence
        if confidence > _WHEN_UNFAMILIAR and is_unfamiliar(stand_ins.operation, answer):
            confidence = _WHEN_UNFAMILIAR
        working = said or Working(question, text, confidence, cropped)
        if not stand_ins.are_used:
            self._model.settled[key, cropped] = working
        return _Attempt(effect, {key: working})


def _is_about_one_part(operation: Operation) -> bool:
    """Of a container so long that reading the rest would only cost time and invite slips."""
    is_test = operation.name in ("in", "not in")
    applies = operation.name in _ABOUT_ONE_PART and len(operation.operands) > is_test
    whole = operation.operands[is_test] if applies else None
    kinds = (dict, set, frozenset) if is_test else (dict, set, list, tuple, str)
    return isinstance(whole, kinds) and len(whole) > _LONGEST_READ_WHOLE


def _is_index(operation: Operation) -> bool:
    return operation.kind == "subscript" and is_plain(operation.operands[1])


def _is_small_scalar(value: Any) -> bool:
    kind = type(value)
    return value.bit_length() < 1_000 if kind is int else kind in _UNCHANGING


def _is_flat(value: Any) -> bool:
    """Whether its `repr` says all about it: it holds nothing with an identity that matters."""
    kind = type(value)
    if kind is slice:
        return all(map(_is_small_scalar, (value.start, value.stop, value.step)))
    if kind not in (list, tuple, set, dict):
        return _is_small_scalar(value)
    parts = (*value, *value.values()) if kind is dict else value
    return len(value) <= LONGEST_OPERAND and all(map(_is_small_scalar, parts))


def _can_be_copied(effect: Effect | Exception, operands: tuple[Any, ...]) -> bool:
    if isinstance(effect, Exception):
        return isinstance(effect, OperationFailed)
    is_new = type(effect.value) in _UNCHANGING or all(effect.value is not o for o in operands)
    return is_new and _is_flat(effect.value) and _is_flat(effect.changed)


def _guess(about: str, confidence: float) -> Working:
    return Working(about, "a guess", confidence)


def _is_too_long(operation: Operation) -> bool:
    for operand in operation.operands:
        if isinstance(operand, str | bytes | list | tuple | dict | set):
            is_cargo = operation.name in ("append", "set", "insert", "setdefault")
            if len(operand) > LONGEST_OPERAND and (
                operand is operation.operands[0] or not is_cargo
            ):
                return True
    return False


def _describe(effect: Effect) -> str:
    if effect.changed is None:
        return brief(effect.value)
    leaves = f"leaves {brief(effect.changed)}"
    return leaves if effect.value is None else f"{brief(effect.value)}, and {leaves}"


def _overwrite(container: Any, contents: Any) -> None:
    if isinstance(container, list) and isinstance(contents, list):
        container[:] = contents
    elif isinstance(contents, dict | set) and isinstance(container, type(contents)):
        container.clear()
        container.update(contents)
    else:
        raise Abstention("The model's answer changes an operand into something that it cannot be.")
