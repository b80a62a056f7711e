"""What is worked out once for a code object."""

from __future__ import annotations

from dis import findlinestarts
from inspect import (
    CO_ASYNC_GENERATOR,
    CO_COROUTINE,
    CO_GENERATOR,
    CO_NEWLOCALS,
)

from ..analysis.line_effects import UNKNOWN_EFFECTS, effects_of
from ..analysis.peeking import Peeker
from ..analysis.probes import ProbeMaker
from ..analysis.stores import stores_by_line
from ..heap.classes import MISSING
from ..heap.namespaces import is_shown
from ..interpreter import (
    COMPREHENSION_VARIABLES_ARE_FRAGILE,
    EVERY_LINE_HAS_AN_EVENT,
)
from ..transport.protocol import FIRST_VARIABLE
from .lines import Line
from .variables import UNBOUND, contents, layout_of, parameter_count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import CodeType, FrameType
    from typing import Any

    from ..analysis.peeking import Peek
    from ..analysis.statements import Source
    from ..heap.namespaces import Namespace
    from .catalog import Catalog
    from .frames import Frame

_NESTED_NAMES = ("<lambda>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")


class Sites:
    """The sites of one kind of event in one code object, each defined when it first happens."""

    __slots__ = ("_code", "_detail", "_event", "by_line")

    def __init__(self, code: Code, event: str, detail: str) -> None:
        self.by_line: dict[int | None, bytes] = {}
        self._code, self._event, self._detail = code, event, detail

    def at(self, line: int | None) -> bytes:
        site = self.by_line.get(line)
        if site is None:
            site = self.by_line[line] = self._code.define_site(self._event, self._detail, line)
        return site


class Code:
    def __init__(
        self, code: CodeType, catalog: Catalog, source: Source | None, file: int, module: Namespace
    ) -> None:
        heap = catalog.heap
        self.code = code
        self.bytecode = code.co_code
        self.module = module
        flags = code.co_flags
        self.is_function = bool(flags & CO_NEWLOCALS)
        self.is_resumable = bool(flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR))
        self.is_async = bool(flags & CO_ASYNC_GENERATOR)
        self._parameters = code.co_varnames[: parameter_count(code)]
        # Outside a function, the only frame variables are those of inlined comprehensions.
        given = self._parameters + code.co_freevars if self.is_function else ()
        names = dict.fromkeys(given + code.co_varnames + code.co_cellvars)
        self.names = tuple(name for name in names if is_shown(name) and name != "__class__")
        unreadable: tuple[str, ...] = ()
        if COMPREHENSION_VARIABLES_ARE_FRAGILE and not self.is_function:
            unreadable, self.names = self.names, ()
        self.given = tuple(name for name in self.names if name in given)
        """The variables that are bound from the start. They come first."""
        self.first_local = FIRST_VARIABLE + len(self.given)
        self.unbound = [MISSING] * (len(self.names) - len(self.given))
        self.unbound_cells: list[object] = [()] * len(self.unbound)
        self.viewer, self.keys = layout_of(code)
        self.positions = {name: at for at, name in enumerate(self.names, FIRST_VARIABLE)}
        self.locals = self.places(self.names)
        self.shared = self.places(code.co_cellvars + code.co_freevars)
        """The variables that other frames can change."""
        self.cell_positions = {at for _, at in self.shared} if self.viewer else set()
        self.given_keys = [self.keys[name] for name in self.given]
        count = len(self.given)
        is_plain = self.given_keys == [*range(count)] and not code.co_cellvars + code.co_freevars
        self.arguments = slice(count) if self.viewer and is_plain else None
        """Where in a view the variables that are bound from the start are, if that is so simple."""
        self.checked = -1
        """The wave in which the globals that it names were last checked."""
        self.lines: dict[int | None, Line] = {}
        """Those that have run."""
        self.calls, self.resumes = Sites(self, "call", ""), Sites(self, "call", "resume")
        self.returns, self.yields = Sites(self, "return", ""), Sites(self, "return", "yield")
        self.unwinds = Sites(self, "return", "unwind")
        self.exceptions = Sites(self, "exception", "")
        self.spare: Frame | None = None
        """A follower whose frame has returned. Using it again is quicker than making one."""
        self._journal = heap.journal
        self._stores = stores_by_line(code, id(code))
        self._catalog, self._source, self._maker = catalog, source, None
        if source is not None and (
            self.is_function or code.co_name == "<module>" or not self.names
        ):
            local_names = frozenset(names) if self.is_function else None
            first = code.co_varnames[0] if code.co_argcount else ""
            peeker = Peeker(heap, self._reader if self.is_function else None, unreadable)
            self._maker = ProbeMaker(heap, peeker, local_names or (), first, catalog.defined)
        self._index = self._journal.define("codes", (*self._row(file), _line_order(code)))

    def places(self, names: Iterable[str]) -> tuple[tuple[Any, int], ...]:
        """For each that is a variable: its key among the frame's, and its position in the cells."""
        positions = self.positions
        return tuple((self.keys[name], positions[name]) for name in names if name in positions)

    def _reader(self, name: str) -> Peek | None:
        if name not in self.keys:
            return None
        key, is_cell = self.keys[name], self.positions.get(name) in self.cell_positions

        def read(variables: Any, frame: FrameType) -> Any:
            try:
                return contents(variables[key]) if is_cell else variables[key]
            except UNBOUND:
                return MISSING

        return read

    def define_site(self, event: str, detail: str, line: int | None) -> bytes:
        row = (self._index, line or self.code.co_firstlineno, event, detail)
        return self._journal.define("sites", row).to_bytes(4, "little")

    def line(self, number: int | None) -> Line:
        line = self.lines.get(number)
        if line is None:
            line = self.lines[number] = self._line(number)
        return line

    def _line(self, line: int | None) -> Line:
        if EVERY_LINE_HAS_AN_EVENT:
            stores = [*self._stores.get(line, ()), *self._stores.get(None, ())]
        else:
            stores = [store for on_line in self._stores.values() for store in on_line]
        effects = UNKNOWN_EFFECTS
        if self._maker is not None and self._source is not None:
            try:
                statements = self._source.statements(line or 0, self.code.co_name in _NESTED_NAMES)
                effects = effects_of(self._maker, statements)
            except RecursionError:
                pass
        return Line(
            self.define_site("line", "", line), effects, stores, self, self._catalog.trusted_lines
        )

    def _row(self, file: int) -> tuple[object, ...]:
        code = self.code
        if not self.is_function:
            kind = "module" if code.co_name == "<module>" else "class"
        elif self.is_resumable:
            kind = "coroutine" if code.co_flags & CO_COROUTINE else "generator"
        else:
            kind = "function"
        name = dict.get(self.module.held, "__name__")
        return (
            code.co_name,
            getattr(code, "co_qualname", code.co_name),
            file,
            code.co_firstlineno,
            name if type(name) is str else "",
            kind,
            tuple(filter(is_shown, self._parameters)),
            self.names,
            tuple(name for name in code.co_freevars if name in self.names),
            self.module.number,
        )


def _line_order(code: CodeType) -> list[int]:
    """Its lines in the order of its bytecode. Predictions go by them."""
    return [line for _, line in findlinestarts(code) if line]
