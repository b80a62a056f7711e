"""A family is a recipe for random operations of one name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from scrubjay.prediction.operations import Operation
from scrubjay_models.training.values import Values

Kind = Literal["binary", "unary", "subscript", "call", "method"]
Recipe = Callable[[Values, str], list[Any]]


class Keywords(dict[str, Any]):
    """Ends a recipe's list of operands, to pass some by name."""


@dataclass(frozen=True)
class OperationFamily:
    label: str
    weight: float
    """How common such operations are in programs, roughly in parts per thousand."""
    make: Callable[[Values], Operation]


def family(
    families: list[OperationFamily], kind: Kind, weights: dict[str, float]
) -> Callable[[Recipe], Recipe]:
    """Adds a family to the list for each name in `weights`. The recipe gives the operands."""

    def register(recipe: Recipe) -> Recipe:
        for name, weight in weights.items():

            def make(values: Values, name: str = name) -> Operation:
                operands = recipe(values, name)
                named = operands.pop() if operands and type(operands[-1]) is Keywords else {}
                return Operation(kind, name, tuple(operands), tuple(named.items()))

            families.append(OperationFamily(f"{recipe.__name__.strip('_')} {name}", weight, make))
        return recipe

    return register


def each(weight: float, names: str) -> dict[str, float]:
    return dict.fromkeys(names.split(), weight)
