"""Which line gave a call its arguments, and which of them it left to their defaults."""

import ast
import itertools
from collections.abc import Sequence

from scrubjay.monitor import Monitor
from scrubjay.navigation.flow.guards import scope_of
from scrubjay.navigation.moves import caller_step, running_line
from scrubjay.navigation.scanning import BACKWARD, each_match, sites_where
from scrubjay.navigation.workings import workings
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Step
from scrubjay.recording.values import Ref
from scrubjay.source.names import argument_for, called_names
from scrubjay.source.outline import outline
from scrubjay.source.statements import head_nodes

_MAKERS_TRIED = 20


def calling_line(recording: Recording, called: State, monitor: Monitor) -> int | None:
    """A generator or coroutine gets its arguments where it is made, and starts elsewhere."""
    step = called.step
    caller = running_line(recording, caller_step(recording, step.index)) if step.depth else None
    if step.site.code.kind == "function" or step.function.startswith("<"):
        return caller
    if caller is not None and step.function in called_names(_heads(recording, caller)):
        return caller

    def names_it(file: str, line: int) -> bool:
        statements = outline(recording, file).statements_at(line)
        return step.function in called_names(n for s in statements for n in head_nodes(s))

    files = {file for file, text in recording.sources.items() if step.function in text}
    sites = sites_where(
        recording,
        lambda s: s.event == "line" and s.code.file in files and names_it(s.code.file, s.line),
    )
    runs = each_match(recording, lambda c: sites[c.site], 0, step.index, BACKWARD, monitor)
    makers = [recording.step(run) for run in itertools.islice(runs, _MAKERS_TRIED)]
    fitting = [maker for maker in makers if _passes(recording, maker, called) is not False]
    sure = [maker for maker in fitting if _passes(recording, maker, called)]
    lines = {(maker.file, maker.line) for maker in sure or fitting}
    return (sure or fitting)[0].index if len(lines) == 1 else None


def _passes(recording: Recording, maker: Step, called: State) -> bool | None:
    """Whether a line gave the arguments that a call began with. None if that is not known."""
    worked, code = workings(recording, maker.index), called.frame.code
    statements, verdict = statements_of(recording, maker.index), None
    for name in code.parameters if worked else ():
        node = argument_for(statements, code.qualified_name, code.parameters, name)
        part, value = worked and worked.of(node), called.frame.variables.get(name)
        if part and part.value is not None and not isinstance(value, Ref):
            if part.value != called.text(value):
                return False
            verdict = True
    return verdict


def is_default(recording: Recording, name: str, called: State, calling: int) -> bool:
    code, statements = called.frame.code, statements_of(recording, calling)
    calls = [node for node in head_walk(statements) if isinstance(node, ast.Call)]
    calls = [call for call in calls if ast.unparse(call.func).rpartition(".")[2] == code.name]
    if len(calls) != 1 or argument_for(statements, code.qualified_name, code.parameters, name):
        return False
    spreads = any(isinstance(node, ast.Starred) for node in calls[0].args)
    _, path = scope_of(recording, code.file, code.first_line)
    arguments = getattr(path[-1], "args", None) if path else None
    if spreads or not all(word.arg for word in calls[0].keywords) or arguments is None:
        return False
    positional = [*arguments.posonlyargs, *arguments.args]
    given = len(calls[0].args) + (code.parameters[0] in ("self", "cls"))
    optional = positional[max(len(positional) - len(arguments.defaults), given) :]
    return name in [each.arg for each in (*optional, *arguments.kwonlyargs)]


def statements_of(recording: Recording, index: int) -> list[ast.stmt]:
    step = recording.step(index)
    return outline(recording, step.file).statements_at(step.line)


def _heads(recording: Recording, index: int) -> list[ast.AST]:
    return [node for statement in statements_of(recording, index) for node in head_nodes(statement)]


def head_walk(statements: Sequence[ast.stmt]) -> set[ast.AST]:
    return {node for each in statements for head in head_nodes(each) for node in ast.walk(head)}
