"""An imagined frame, and the signals that it gives as it runs."""

import ast
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.calculator import OperationFailed
from scrubjay.prediction.predictions import Working
from scrubjay.prediction.walker.objects import (
    MISSING,
    Function,
    Instance,
    Library,
    Object,
    Scope,
    Unknown,
)
from scrubjay.prediction.walker.syntax.line_tables import LineTable
from scrubjay.prediction.walker.syntax.routines import Routine
from scrubjay.recording.steps import Step

if TYPE_CHECKING:
    from scrubjay.prediction.walker.recorded.past import Past
    from scrubjay.prediction.walker.values.iteration import Recorded
    from scrubjay.prediction.walker.world import World


@dataclass(frozen=True)
class ReachedLine:
    """The frame has come to a line."""


@dataclass(frozen=True)
class Raised:
    exception: Object


@dataclass(frozen=True)
class Yielded:
    value: Object
    listens: bool = False
    """The program uses what is sent back."""


@dataclass(frozen=True)
class Enter:
    """Start or resume a frame. The reply is what it returns or yields."""

    frame: "Frame"
    sent: Object = None


@dataclass(frozen=True)
class Finished:
    """The reply when a generator returns instead of yielding."""

    value: Object


Signal: TypeAlias = ReachedLine | Raised | Yielded | Enter
T = TypeVar("T")
Walk: TypeAlias = Generator[Signal, Any, T]
Override: TypeAlias = Callable[["Frame", Any, Callable[["Frame", Any], Walk[Any]]], Walk[Any]]
"""Runs a statement or an expression in the walker's place. It is given the usual way to do so."""

_LINE = (ReachedLine(),)


class Thrown(Exception):
    """An exception of the imagined program, on its way up."""

    def __init__(self, exception: Object, reported: bool = False) -> None:
        self.exception = exception
        self.reported = reported
        """This frame's `exception` step has been given."""
        self.line = 0
        """Where it came from in this frame, once it has come to the end of a `with` block."""


def error(name: str) -> Thrown:
    return Thrown(Instance(Library(name), arguments=None))


def send(walk: Walk[Object], reply: Object) -> Signal:
    return walk.throw(reply) if isinstance(reply, Thrown | Abstention) else walk.send(reply)


@dataclass(eq=False)
class Joined:
    """Where in a recording a frame was taken up."""

    past: "Past"
    number: int
    first: int
    """The step at which its statement began."""
    iterators: dict[str, "Recorded"] = field(default_factory=dict)


@dataclass(eq=False)
class Frame:
    world: "World"
    routine: Routine
    scope: Scope
    globals: Scope
    line: int = 0
    announced: int | None = None
    """The line of its latest `line` step. None after a jump back, which makes any line new."""
    walk: Walk[Object] | None = None
    function: Function | None = None
    receiver: Object = MISSING
    """Its first argument."""
    source: Object = None
    """The iterator that a comprehension was given."""
    handling: list[Callable[[], Object]] = field(default_factory=list)
    """The exceptions of the `except` blocks that it is in."""
    recorded: Step | None = None
    """Its latest real step, if the recording ran it while the walker only looked on."""
    joined: Joined | None = None
    arguments: dict[str, Object] = field(default_factory=dict)
    """As the walker passed them, where the recorded ones have taken their place."""
    deferred: dict[str, Working] = field(default_factory=dict)
    """The model's answers for a comprehension's earlier items. They count once it returns."""
    gaps: list[tuple[ast.expr, str]] | None = None
    """If a list, it goes on past an operation that cannot be known, and notes it here with why."""

    lines_ahead: list[int] | None = None
    """What its line table has left for the statement that it is in."""

    def __post_init__(self) -> None:
        self.table: LineTable | None = self.world.line_table(self.routine)

    def at(self, line: int) -> Iterable[ReachedLine]:
        """Yield from this before each piece of work, to give a step when the line is new."""
        if line != self.announced and self.table:
            if (ahead := self.lines_ahead) is not None:
                return self.pass_lines(ahead.index(line) + 1 if line in ahead else 0)
            if line not in self.table.with_code:
                return ()
        return self._announce(line)

    def pass_lines(self, count: int) -> Iterator[ReachedLine]:
        for _ in range(count):
            assert self.lines_ahead
            yield from self._announce(self.lines_ahead.pop(0))

    def _announce(self, line: int) -> tuple[ReachedLine, ...]:
        self.line = line
        if line == self.announced:
            return ()
        self.announced = line
        return _LINE

    def jump_back(self) -> None:
        self.announced = None

    def holder(self, name: str) -> Scope:
        scope: Scope | None = None if name in self.routine.declared_global else self.scope
        while scope is not None and name not in scope.owned:
            scope = scope.parent
        return scope or self.globals

    def load(self, name: str) -> Object:
        name = self.routine.mangled(name)
        scope = self.holder(name)
        if name not in scope.names and scope is not self.globals:
            if self.routine.is_function:
                raise error("UnboundLocalError" if name in self.routine.bound else "NameError")
            scope = self.globals
        if name in scope.names:
            value = self.world.heap.read(scope.names, name)
            if type(value) is Unknown and self.joined and self.world.iterators:
                return self.world.iterators.in_variable(self, name, value)
            return value
        return self.world.builtin(name, self.routine.outline.file)

    def store(self, name: str, value: Object) -> None:
        name = self.routine.mangled(name)
        self.holder(name).names[name] = value

    def unbind(self, name: str) -> None:
        name = self.routine.mangled(name)
        self.holder(name).names.pop(name, None)

    def variables(self) -> dict[str, Object]:
        """As a recorded frame would list them."""
        if not self.routine.is_function:
            return self.scope.names
        names = [*self.scope.names, *sorted(self.routine.free)]
        holders = {name: self.holder(name).names for name in names}
        return {name: holder[name] for name, holder in holders.items() if name in holder}

    def ask(self, kind: Any, name: str, /, *operands: Object, **keywords: Object) -> Object:
        """Put an operation on plain data to the model."""
        try:
            return self.world.calculator.compute(kind, name, operands, keywords)
        except OperationFailed as failure:
            if Library(failure.name).builtin_type is None:
                raise Abstention("The model named an exception that does not exist.") from None
            raise error(failure.name) from None
