"""Calling one function of the program on further inputs."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from ...processes.child.alarm import Alarm, Stalled
from ..calls.results import comparable
from .watching import brief

SECONDS_A_CALL = 0.05
MOST_STALLS = 5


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
                after = f", leaving {comparable(arguments)!r}" if changed else ""
                result = brief(f"{comparable(value)!r}{after}", 400)
            results.append(result)
        except Stalled:
            results.append("never ends")
        except (Exception, SystemExit) as error:
            results.append(f"raises {type(error).__name__}")
    return results
