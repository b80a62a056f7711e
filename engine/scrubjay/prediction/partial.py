"""What can still be said of a line when one part of it cannot be known."""

import ast
from collections.abc import Sequence

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.predictions import Snapshot
from scrubjay.prediction.walker.frames import Frame
from scrubjay.source.names import names_bound_by
from scrubjay.source.statements import head_nodes, path_to

_LONGEST = 60


class PartlyKnown(Abstention):
    def __init__(self, reason: str, missing: str, rest: str) -> None:
        super().__init__(f"{reason} With ? for {missing}, the rest is: {rest}.")
        self.missing = missing


def the_rest(
    frame: Frame, line: int, gaps: Sequence[tuple[ast.expr, str]], state: Snapshot
) -> PartlyKnown:
    """It names only what the line binds, as the gap may change anything."""
    body = getattr(frame.routine.node, "body", None)
    path = path_to(body, line) if isinstance(body, list) else []
    heads = [head_nodes(each) for each in path[-1:] if isinstance(each, ast.stmt)]
    nodes = (node for head in heads for part in head for node in ast.walk(part))
    names = {name for node in nodes for name in names_bound_by(node)}
    said = [f"{name} = {_short(text)}" for name, text in state.locals.items() if name in names]
    if state.event == "line":
        said.append(f"on to line {state.line}")
    elif state.value is not None:
        said.append(f"{'returns' if state.event == 'return' else 'raises'} {_short(state.value)}")
    node, reason = gaps[0]
    return PartlyKnown(reason, _short(ast.unparse(node)), ", ".join(said))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
