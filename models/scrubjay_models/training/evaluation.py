"""Scores a model on single operations. A missing answer counts as wrong."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass

from scrubjay.prediction.operations import Answer, Operation, OperationModel
from scrubjay_models.bundled.reply import ModelReply
from scrubjay_models.training.corpus import GENERATED
from scrubjay_models.training.execution import execute, same
from scrubjay_models.training.values import Values

_SIZES = (4, 8, 16, 32, 64)
_CONFIDENCES = (0.99, 0.9, 0.5)


@dataclass(frozen=True)
class GradedAnswer:
    label: str
    operation: Operation
    right: bool
    confidence: float


def generated(count: int, seed: int = 0) -> list[tuple[str, Operation]]:
    """Fresh random operations, in the proportions of real programs."""
    values = Values(f"evaluation {seed}")
    families = values.choices(GENERATED, [each.weight for each in GENERATED], k=count)
    return [(each.label, each.make(values)) for each in families]


def mark(model: OperationModel, labelled: Sequence[tuple[str, Operation]]) -> list[GradedAnswer]:
    answers = model.answer([operation for _, operation in labelled])
    marks = []
    for (label, operation), answer in zip(labelled, answers, strict=True):
        right, confidence = False, 0.0
        if isinstance(answer, Answer):
            said = ModelReply(answer.value, answer.changed, answer.exception)
            right, confidence = same(said, execute(operation)), answer.confidence
        marks.append(GradedAnswer(label, operation, right, confidence))
    return marks


def report(title: str, marks: Sequence[GradedAnswer], by_family: bool = False) -> Iterator[str]:
    if not marks:
        return
    yield _line(title, marks)
    for key in (_size, _confidence, _family)[: 3 if by_family else 2]:
        yield from _breakdown(marks, key)


def _breakdown(
    marks: Sequence[GradedAnswer], key: Callable[[GradedAnswer], tuple[float, str]]
) -> Iterator[str]:
    groups = defaultdict(list)
    for each in marks:
        groups[key(each)].append(each)
    for (_, label), group in sorted(groups.items()):
        yield _line("  " + label, group)


def _line(label: str, marks: Sequence[GradedAnswer]) -> str:
    return f"{label:<44}{sum(each.right for each in marks) / len(marks):7.1%} of {len(marks):,}"


def _size(each: GradedAnswer) -> tuple[float, str]:
    lengths = [len(operand) for operand in each.operation.operands if isinstance(operand, Sized)]
    if not lengths:
        return 0, "numbers and constants only"
    for size in _SIZES:
        if max(lengths) <= size:
            return size, f"longest operand up to {size}"
    return _SIZES[-1] + 1, f"longest operand over {_SIZES[-1]}"


def _confidence(each: GradedAnswer) -> tuple[float, str]:
    for floor, ceiling in zip(_CONFIDENCES, (1, *_CONFIDENCES), strict=False):
        if each.confidence > floor:
            return -floor, f"confidence {floor} to {ceiling}"
    return 0, f"confidence up to {_CONFIDENCES[-1]}, or no answer"


def _family(each: GradedAnswer) -> tuple[float, str]:
    return 0, each.label
