"""The few words shown at the end of a line: values, a result, or the exception."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from scrubjay.navigation.flow.calls import exception_text
from scrubjay.navigation.flow.lines import latest_runs
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import Frame, State
from scrubjay.recording.values import Ref
from scrubjay.session.parts import is_definition
from scrubjay.source.outline import outline

_VALUE_LIMIT = 48
_MOST_ON_A_LINE = 4
_LOOK_AHEAD = 500


@dataclass(frozen=True)
class Remark:
    text: str
    tone: str = "muted"
    strong: bool = False


def remarks(recording: Recording, state: State, frame: Frame, first: int) -> dict[int, Remark]:
    """Each variable's present value stands by the line that last set it, from step `first` on.

    The current line shows what it is about to read.
    """
    tree = outline(recording, frame.code.file).tree
    written, read = outline(recording, frame.code.file).names
    parameters = frame.code.parameters if first <= frame.call_step else ()
    setters = dict.fromkeys(parameters, _header_line(tree, frame.code.first_line))
    runs = latest_runs(recording, frame.step) if first < frame.step else {}
    for line, step in sorted(runs.items(), key=lambda run: run[1]):
        if first <= step < frame.step:
            setters |= dict.fromkeys(written.get(line, ()), line)
    # In a loop, the current line may itself be the one that last set a variable.
    setters |= dict.fromkeys(written.get(frame.line, ()), frame.line)
    by_line: dict[int, list[str]] = {}
    for name, line in setters.items():
        by_line.setdefault(line, []).append(name)
    by_line[frame.line] = [*by_line.get(frame.line, ()), *read.get(frame.line, ())]
    found = {line: Remark(_values(state, frame, names)) for line, names in by_line.items()}
    if frame.number == state.frame.number and (outcome := _outcome(state)):
        found[frame.line] = outcome
    return found


def line_summary(recording: Recording, step: int, last: int) -> str:
    """What a line read, and what it left if that is known by the step `last`."""
    state = recording.state(step)
    written, read = outline(recording, state.step.file).names
    before = _values(state, state.frame, read.get(state.step.line, ()))
    near = (
        recording.columns(step + 1, min(step + _LOOK_AHEAD, last) + 1).frame if step < last else ()
    )
    ahead = next((n for n, frame in enumerate(near, 1) if frame == state.step.frame), None)
    if ahead is None:
        return before
    later = recording.state(step + ahead)
    outcome = _outcome(later) if later.step.site.code.kind != "module" else None
    after = (
        outcome.text if outcome else _values(later, later.frame, written.get(state.step.line, ()))
    )
    if not before or after in before.split("   "):
        return before or after
    return f"{before}  →  {after}" if after else before


def _outcome(state: State) -> Remark | None:
    step = state.step
    if step.event == "exception":
        failure = state.recording.ending.failure
        text = exception_text(state, 200)
        if failure and failure.step == step.index and "Did you " in failure.message:
            text = f"{failure.type_name}: {failure.message}"
        return Remark(text, "bad", strong=True)
    if step.event != "return":
        return None
    if step.detail == "unwind":
        return Remark("leaves with the exception", "bad", strong=True)
    if step.site.code.kind in ("module", "class"):
        is_main = step.site.code.kind == "module" and step.site.code.module == "__main__"
        name = "program" if is_main else step.site.code.kind
        return Remark(f"end of the {name}", "accent", strong=True)
    if step.detail == "yield" and step.site.code.kind == "coroutine":
        return Remark("waits", "accent", strong=True)
    verb = "yields" if step.detail == "yield" else "returns"
    return Remark(f"{verb} {state.text(state.value, 120)}", "accent", strong=True)


def _values(state: State, frame: Frame, names: Iterable[str]) -> str:
    variables = frame.variables
    shown = [
        name
        for name in dict.fromkeys(names)
        if name in variables and name not in ("self", "cls") and name.isidentifier()
        if not is_definition(state, variables[name])
    ]
    texts = [f"{n} = {state.text(variables[n], _VALUE_LIMIT)}" for n in shown[:_MOST_ON_A_LINE]]
    # Containers go last, so that they are what is cut where there is little room.
    order = sorted(range(len(texts)), key=lambda n: isinstance(variables[shown[n]], Ref))
    return "   ".join(texts[n] for n in order)


@lru_cache(maxsize=256)
def _header_line(tree: ast.Module, first_line: int) -> int:
    """A decorated function's code begins at its decorator."""
    return _decorated(tree).get(first_line, first_line)


@lru_cache(maxsize=16)
def _decorated(tree: ast.Module) -> dict[int, int]:
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    return {node.decorator_list[0].lineno: node.lineno for node in functions if node.decorator_list}
