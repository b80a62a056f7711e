"""Watches and conditions: Python expressions over recorded values."""

import ast
from collections.abc import Callable
from typing import TypeVar

from scrubjay.navigation.bounds import FUNCTIONS, ExpressionError
from scrubjay.navigation.evaluation import HANDLERS, Evaluation
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import Cut, Opaque, Ref
from scrubjay.source.parsing import parse_quietly

__all__ = ["Expression", "ExpressionError", "attempt"]

LONGEST = 2_000

T = TypeVar("T")


class Expression:
    """Raises `ExpressionError` if the text is no expression, or could do more than read."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.tree = _parse(self.text)
        nodes = list(ast.walk(self.tree))
        for node in nodes:
            unpacks = isinstance(node, ast.Dict) and None in node.keys
            if unpacks or (isinstance(node, ast.expr) and type(node) not in HANDLERS):
                raise ExpressionError(
                    f"{ast.unparse(node)} cannot be used here: only recorded values can be read."
                )
        names = [node for node in nodes if isinstance(node, ast.Name)]
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        built_in = [n for n in names if n in called and n.id in (*FUNCTIONS, "isinstance")]
        self.names = frozenset(n.id for n in names if n not in built_in) - {
            n.id for n in names if isinstance(n.ctx, ast.Store)
        }
        """The variables that it reads."""

    def value_at(self, state: State, frame: Frame | None = None) -> object:
        """As built-in data."""
        evaluation = Evaluation(state, frame or state.frame)
        return attempt(lambda: evaluation.plain(self.tree))

    def text_at(self, state: State, frame: Frame | None = None, limit: int = 1000) -> str:
        evaluation = Evaluation(state, frame or state.frame)
        value = attempt(lambda: evaluation.value(self.tree))
        if isinstance(value, Ref | Cut | Opaque):
            return state.text(value, limit)
        evaluation.data.budget.weigh(value)
        text = attempt(lambda: repr(value))
        return text if len(text) <= limit else text[: limit - 1] + "…"

    def holds_at(self, state: State, frame: Frame | None = None) -> bool:
        """False, too, where it cannot be worked out."""
        return self.test(state, frame)[0]

    def test(self, state: State, frame: Frame | None = None) -> tuple[bool, set[int]]:
        """Whether it holds, and the numbers of the objects that this depended on."""
        evaluation = Evaluation(state, frame or state.frame)
        try:
            holds = attempt(lambda: evaluation.truth(evaluation.value(self.tree)))
        except ExpressionError:
            holds = False
        return holds, evaluation.data.objects_read


def attempt(work: Callable[[], T]) -> T:
    """Report what Python itself objects to, such as dividing by zero, as an `ExpressionError`."""
    try:
        return work()
    except (ArithmeticError, LookupError, TypeError, ValueError, RecursionError) as error:
        reason = str(error).replace("'Held'", "object").replace("range object index", "index")
        raise ExpressionError(f"{type(error).__name__}: {reason}") from None


def _parse(text: str) -> ast.expr:
    if len(text) > LONGEST:
        raise ExpressionError(f"An expression can be at most {LONGEST:,} characters long.")
    module = parse_quietly(text)
    statements = module.body if module else []
    if len(statements) == 1 and isinstance(statements[0], ast.Expr):
        return statements[0].value
    if len(statements) == 1 and isinstance(statements[0], ast.Assign):
        raise ExpressionError("A single = assigns. To compare, write ==.")
    raise ExpressionError(f"{text!r} is not a Python expression, such as total < 0.")
