"""Predicting what a call returns, from the source alone. Nothing is executed."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scrubjay.errors import ScrubjayError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.prediction.abstention import DEAD_ENDS, Abstention, reason_for
from scrubjay.prediction.asking.calculator import Calculator, RememberingModel
from scrubjay.prediction.operations import OperationModel
from scrubjay.prediction.predictions import Working
from scrubjay.prediction.walker.frames import Frame, Thrown
from scrubjay.prediction.walker.language.expressions import evaluate
from scrubjay.prediction.walker.language.statements import Endless, run_block
from scrubjay.prediction.walker.machine import finish
from scrubjay.prediction.walker.objects import Scope, Unknown
from scrubjay.prediction.walker.syntax.routines import FileRoutines
from scrubjay.prediction.walker.world import World
from scrubjay.recording.values import Opaque
from scrubjay.source.names import names_bound_by, names_in
from scrubjay.source.writes import (
    names_written,
)


@dataclass(frozen=True)
class Simulation:
    value: str | None = None
    exception: str | None = None
    """The name of its type."""
    confidence: float = 0.0
    reason: str = ""
    """Why there is neither a value nor an exception."""
    chain: tuple[Working, ...] = ()


class Simulator:
    """Imagines calls into one script, which is taken as imported rather than run."""

    def __init__(
        self, source: str, model: OperationModel, file: str = "", crops: bool = True
    ) -> None:
        try:
            self._outline = FileRoutines(file, source)
        except (SyntaxError, ValueError, RecursionError) as error:
            raise ScrubjayError(f"The script is not valid Python: {error}.") from None
        self._model = RememberingModel(model)
        self._crops = crops

    def simulate(self, call: str, monitor: Monitor = UNWATCHED) -> Simulation:
        calculator = Calculator(self._model, self._crops, monitor)
        world = World(calculator)
        world.notices_endless_loops = True
        typed = _read_call(call)
        scope = Scope({"__name__": "imported"})
        try:
            self._set_up(world, scope, typed.tree)
            frame = Frame(world, typed.module, scope, scope)
            expression = typed.tree.body[0]
            assert isinstance(expression, ast.Expr)
            result = finish(frame, evaluate(frame, expression.value))
            raised = isinstance(result, Thrown)
            text = world.type_name(result.exception) if raised else world.text(result)
        except DEAD_ENDS as dead_end:
            chain = tuple(calculator.workings.values())
            return Simulation(reason=reason_for(dead_end), chain=chain)
        except Endless:
            return Simulation(reason="A loop comes back to the same state, so it never ends.")
        value, exception = (None, text) if raised else (text, None)
        chain = tuple(calculator.workings.values())
        return Simulation(value, exception, calculator.confidence, chain=chain)

    def _set_up(self, world: World, scope: Scope, call: ast.AST) -> None:
        """Walk those of the script's own statements that the call depends on."""
        frame = Frame(world, self._outline.module, scope, scope)
        needed = _needed(self._outline.tree.body, call)
        match call:
            case ast.Module(body=[ast.Expr(value=ast.Call(func=ast.Name(id=name)))]):
                if name not in self._outline.module.bound and not world.is_builtin(name):
                    raise ScrubjayError(f"The script defines no function called {name!r}.")
        for statement in needed:
            try:
                if isinstance(finish(frame, run_block(frame, [statement])), Thrown):
                    raise Abstention(f"Line {statement.lineno} is expected to raise an exception.")
            except Abstention as abstention:
                unknown = Unknown(Opaque("object", "…"), str(abstention))
                scope.names |= dict.fromkeys(
                    set(names_written(statement)) - _functions(scope), unknown
                )
                world.unknown_names |= isinstance(statement, ast.ImportFrom)


def simulate(source: str, call: str, model: OperationModel, file: str = "") -> Simulation:
    return Simulator(source, model, file).simulate(call)


def _read_call(call: str) -> FileRoutines:
    try:
        outline = FileRoutines("", call.strip())
    except (SyntaxError, ValueError, RecursionError):
        outline = None
    match outline and outline.tree.body:
        case [ast.Expr(value=ast.Call())] if outline:
            return outline
    raise ScrubjayError(f'{call!r} is not a call. Write one such as "average([1, 2])".')


def _functions(scope: Scope) -> set[str]:
    return {name for name, value in scope.names.items() if hasattr(value, "routine")}


def _needed(statements: Sequence[ast.stmt], call: ast.AST) -> list[ast.stmt]:
    writes = {statement: {*names_written(statement)} for statement in statements}
    writes |= {statement: set() for statement in statements if isinstance(statement, ast.Assert)}
    for statement in statements:
        # `set_up()` by itself may fill in whatever that function touches.
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Name(id=name))):
                bodies = [
                    s.body for s in statements if isinstance(s, ast.FunctionDef) and s.name == name
                ]
                writes[statement] = {*_shared_writes(bodies[0])} if bodies else set()
    names, needed = names_in(call) | {"*"}, set[ast.stmt]()
    while more := [s for s in statements if s not in needed and writes[s] & names]:
        needed.update(more)
        names.update(*map(names_in, more))
    return [statement for statement in statements if statement in needed]


def _shared_writes(body: Sequence[ast.stmt]) -> Iterator[str]:
    nodes = [node for statement in body for node in ast.walk(statement)]
    own = {name for node in nodes for name in names_bound_by(node)}
    own -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (name for statement in body for name in names_written(statement) if name not in own)
