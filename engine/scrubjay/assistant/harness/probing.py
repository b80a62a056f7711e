"""Calling one function of the program on further inputs."""

from __future__ import annotations

import itertools
import sys
import types
from collections.abc import Sequence
from typing import Any

from ...processes.child.alarm import Alarm, Stalled
from .watching import brief

SECONDS_A_CALL = 0.05
MOST_STALLS = 5


def _settled(value: Any) -> Any:
    """Without the differences that mean nothing: the last digits of a float, a set's order."""
    if type(value) is float:
        return int(value) if value.is_integer() else float(f"{value:.9g}")
    if type(value) in (list, tuple):
        return type(value)(map(_settled, value))
    if type(value) in (set, frozenset):
        return ["set", *sorted(map(repr, value))]
    if isinstance(value, dict):
        return {key: _settled(value[key]) for key in sorted(value, key=repr)}
    if isinstance(value, types.GeneratorType):
        return _settled(list(itertools.islice(value, 1000)))
    return f"<{type(value).__name__}>" if " at 0x" in repr(value) else value


def probe(file: str, name: str, inputs: Sequence[str], alarm: Alarm) -> list[str]:
    """For each list of arguments: the result's text, `raises X`, or `never ends`."""
    modules = [m for m in list(sys.modules.values()) if vars(m).get("__file__") == file]
    function = next((vars(m)[name] for m in modules if name in vars(m)), None)
    if function is None:
        return []
    results: list[str] = []
    for text in inputs:
        arguments = eval(text, {"inf": float("inf"), "nan": float("nan")})
        try:
            if results.count("never ends") >= MOST_STALLS:
                break
            with alarm.limit(SECONDS_A_CALL):
                value = function(*arguments)
                changed = value is None and repr(arguments) != text
                after = f", leaving {_settled(arguments)!r}" if changed else ""
                result = brief(f"{_settled(value)!r}{after}", 400)
            results.append(result)
        except Stalled:
            results.append("never ends")
        except (Exception, SystemExit) as error:
            results.append(f"raises {type(error).__name__}")
    return results
