"""Parts that work on decimals, dates, arrays and the like, which watches know how to do."""

import ast
import copy
from collections.abc import Mapping
from typing import Any

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.evaluating.evaluation import Evaluation
from scrubjay.navigation.workings.pure import BuiltinCallable
from scrubjay.navigation.workings.replay import LineReplay, StandIn, Unsettled
from scrubjay.recording.values import Cut, LibraryValue, Opaque, Ref

_BUILT_IN = (bool, int, float, complex, str, bytes, type(None))
_OPERATIONS = ast.BinOp | ast.UnaryOp | ast.Compare | ast.Attribute | ast.Subscript | ast.Call
_GIVE_ITERATORS = ("enumerate", "reversed", "zip", "map", "filter")


def as_a_watch(replay: LineReplay, node: ast.AST, known: Mapping[ast.AST, Any]) -> Any:
    """One operation on operands whose values are `known`. Raises `Unsettled`."""
    if isinstance(node, ast.AugAssign):
        node = ast.BinOp(node.target, node.op, node.value)
    called = getattr(getattr(node, "func", None), "id", "")
    if not isinstance(node, _OPERATIONS | ast.FormattedValue) or called in _GIVE_ITERATORS:
        raise Unsettled

    def filled(part: Any, opened: bool = False) -> Any:
        if isinstance(part, list):
            return [filled(each) for each in part]
        value = known.get(part, Unsettled()) if isinstance(part, ast.expr) else None
        if isinstance(value, BuiltinCallable) and isinstance(part, ast.Name):
            return part
        if opened or isinstance(part, ast.keyword | ast.Slice | ast.Tuple | ast.List):
            twin = copy.copy(part)
            for name, child in ast.iter_fields(part):
                is_method = name == "func" and isinstance(child, ast.Attribute)
                setattr(twin, name, filled(child, is_method))
            return twin
        if not isinstance(part, ast.expr):
            return part
        value = value.recorded if isinstance(value, StandIn) else value
        if not isinstance(value, (*_BUILT_IN, Ref, Opaque)):
            raise Unsettled
        return ast.Constant(value)  # type: ignore[arg-type]

    evaluation = Evaluation(replay.state, replay.frame)
    try:
        result = evaluation.value(filled(node, opened=True))
        is_recorded = isinstance(result, Ref | Cut | Opaque) or type(result) in _BUILT_IN
        text = "" if is_recorded else repr(result)
    except (ScrubjayError, ArithmeticError, LookupError, TypeError, ValueError):
        raise Unsettled from None
    if evaluation.data.stale or callable(result):
        raise Unsettled
    return result if is_recorded else LibraryValue(type(result).__name__, text, python=result)
