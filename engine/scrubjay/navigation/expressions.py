"""Watches and conditions: Python expressions over recorded values."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scrubjay.navigation.evaluating.allowed import FUNCTIONS
from scrubjay.navigation.evaluating.bounds import CannotTell, ExpressionError
from scrubjay.navigation.evaluating.evaluation import HANDLERS, Evaluation
from scrubjay.recording.stand_ins import NotRecorded
from scrubjay.recording.state import Frame, State
from scrubjay.recording.text import CUT, STALE, marked
from scrubjay.recording.values import Cut, Opaque, Ref
from scrubjay.source.parsing import parse_quietly

__all__ = ["CannotTell", "Expression", "ExpressionError", "PossiblyStale", "Test", "attempt"]

LONGEST = 2_000

T = TypeVar("T")


class PossiblyStale(CannotTell):
    """Plain data cannot carry the mark, so the last known value comes with the refusal."""

    def __init__(self, message: str, last_known: object) -> None:
        super().__init__(message)
        self.last_known = last_known


@dataclass(frozen=True)
class Test:
    """A condition at one step."""

    __test__ = False

    holds: bool
    stale: bool
    """It was worked out from something possibly stale, so it may be wrong either way."""
    error: ExpressionError | None
    """Why it has no value. Unless that is a `CannotTell`, Python would have raised too."""
    objects: set[int]
    """The numbers of the objects that this depended on."""

    @property
    def doubt(self) -> str:
        """Why it may be true although it was not found to hold."""
        if isinstance(self.error, CannotTell):
            return str(self.error)
        return "A value that it reads is possibly stale." if self.stale and not self.holds else ""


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
        built_in = [n for n in names if n in called and n.id in (*FUNCTIONS, "isinstance", "type")]
        self.names = frozenset(n.id for n in names if n not in built_in) - {
            n.id for n in names if isinstance(n.ctx, ast.Store)
        }
        """The variables that it reads."""

    def value_at(self, state: State, frame: Frame | None = None) -> object:
        """As real data. Raises `PossiblyStale` rather than give a doubtful value bare."""
        evaluation = Evaluation(state, frame or state.frame)
        value = _attempt_marked(evaluation, lambda: evaluation.plain(self.tree))
        evaluation.data.is_showing = True
        if evaluation.data.stale:
            raise PossiblyStale(
                f"{self.text} was last seen as {self.text_at(state, frame, 80)}.", value
            )
        return value

    def text_at(self, state: State, frame: Frame | None = None, limit: int = 1000) -> str:
        """It ends in the mark if anything that was read on the way is possibly stale."""
        evaluation = Evaluation(state, frame or state.frame)
        data = evaluation.data
        value = _attempt_marked(evaluation, lambda: evaluation.value(self.tree))
        if isinstance(value, Ref | Cut | Opaque):
            return state.text(value, limit, stale=data.stale)
        data.budget.weigh(value)
        data.is_showing = True
        text = attempt(lambda: _one_line(value))
        return marked(text if len(text) <= limit else text[: limit - 1] + CUT, data.stale)

    def printed_at(self, state: State, frame: Frame | None = None) -> str:
        """As `print` would write it, or where that needs the program's code, as `text_at`."""
        evaluation = Evaluation(state, frame or state.frame)
        try:
            text = attempt(lambda: evaluation.printed(evaluation.value(self.tree)))
        except ExpressionError:
            return self.text_at(state, frame)
        return marked(text, evaluation.data.stale)

    def holds_at(self, state: State, frame: Frame | None = None) -> bool:
        """False, too, where it cannot be worked out: `test` tells the two apart."""
        return self.test(state, frame).holds

    def test(self, state: State, frame: Frame | None = None) -> Test:
        evaluation = Evaluation(state, frame or state.frame)
        data = evaluation.data
        try:
            holds = attempt(lambda: evaluation.truth(evaluation.value(self.tree)))
        except ExpressionError as error:
            return Test(False, data.stale, error, data.objects_read)
        return Test(holds, data.stale, None, data.objects_read)


def attempt(work: Callable[[], T]) -> T:
    """Report what Python itself objects to, such as dividing by zero, as an `ExpressionError`."""
    try:
        with np.errstate(all="ignore"):
            return work()
    except NotRecorded as error:
        raise CannotTell(str(error)) from None
    except (AttributeError, RecursionError):
        raise CannotTell("That cannot be worked out from the recording.") from None
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        reason = str(error).replace("range object index", "index")
        raise ExpressionError(f"{type(error).__name__}: {reason}") from None


def _attempt_marked(evaluation: Evaluation, work: Callable[[], T]) -> T:
    """A key that a stale dictionary lacks may well be there by now."""
    try:
        return attempt(work)
    except ExpressionError as error:
        if evaluation.data.stale and not isinstance(error, CannotTell):
            raise CannotTell(f"{error}{STALE}") from None
        raise


def _one_line(value: object) -> str:
    text = repr(value)
    return " ".join(line.strip() for line in text.splitlines() if line) if "\n" in text else text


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
