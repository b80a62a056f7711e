"""What is worked out once for a code object, and once for each of its lines."""

from __future__ import annotations

from dis import findlinestarts, get_instructions
from inspect import (
    CO_ASYNC_GENERATOR,
    CO_COROUTINE,
    CO_GENERATOR,
    CO_NEWLOCALS,
    CO_VARARGS,
    CO_VARKEYWORDS,
)

from ..analysis.line_effects import LineEffects, effects_of
from ..analysis.probes import ProbeMaker
from ..heap.classes import MISSING
from ..heap.namespaces import is_shown
from ..interpreter import (
    A_JUMP_TO_ITSELF_IS_SILENT,
    COMPREHENSION_VARIABLES_ARE_FRAGILE,
    EVERY_LINE_HAS_AN_EVENT,
)
from ..transport.protocol import FIRST_VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from ..analysis.statements import Source
    from ..heap.mirror import Heap
    from ..heap.namespaces import Namespace

_NESTED_NAMES = ("<lambda>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")
_FIRST_RUNS = 3
_ALWAYS = 1 << 29


class Plan:
    """What one line can change. Its flags are spelled out for the sake of the hot path."""

    __slots__ = (
        "after",
        "binds_elsewhere",
        "changes_early",
        "globals",
        "is_complex",
        "loads",
        "locals",
        "names",
        "needs_preparing",
        "only_locals_after",
        "probes",
        "reads_items",
        "runs_to_flush",
        "shared",
        "site",
        "spins",
        "tangled",
        "with_loads",
    )

    def __init__(
        self, site: bytes, effects: LineEffects, stores: list[tuple[str, str]], code: Code | None
    ) -> None:
        def bound(*kinds: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(name for kind, name in stores if kind in kinds))

        self.site = site
        self.probes, self.loads, self.after = effects.probes, effects.loads, effects.after
        self.with_loads = self.probes + self.loads
        self.tangled, self.reads_items = effects.tangled, effects.reads_items
        self.only_locals_after = effects.only_locals_after
        in_frame = bound("FAST", "DEREF")
        self.locals = tuple(pair for pair in code.locals if pair[0] in in_frame) if code else ()
        """The frame's variables that it binds, each with its position."""
        self.names, self.globals = bound("NAME"), bound("GLOBAL")
        self.shared = bound("DEREF")
        """Closure variables that it binds, which other frames and functions see too."""
        self.binds_elsewhere = bool(self.names or self.globals or self.shared)
        in_place = bool(self.after) and not self.only_locals_after
        hidden = bool(self.locals) and not (code and code.is_function)
        self.is_complex = bool(self.probes) or self.binds_elsewhere or in_place or hidden
        self.changes_early = bool(self.probes) or in_place or not effects.binds_last
        """Something may have changed by the time that it calls a function."""
        self.runs_to_flush = _ALWAYS if effects.may_not_return else _FIRST_RUNS
        self.spins = A_JUMP_TO_ITSELF_IS_SILENT and ("SPIN", "") in stores
        self.needs_preparing = True


IDLE = Plan(b"", LineEffects(), [], None)


class _ByLine(dict):  # type: ignore[type-arg]
    """Makes each line's entry when it is first asked for."""

    __slots__ = ("_make",)

    def __init__(self, make: Callable[[Any], object]) -> None:
        self._make = make

    def __missing__(self, line: int | None) -> Any:
        entry = self[line] = self._make(line)
        return entry


class Code:
    def __init__(
        self, code: CodeType, heap: Heap, source: Source | None, file: int, module: Namespace
    ) -> None:
        self.code = code
        self.bytecode = code.co_code
        self.module = module
        flags = code.co_flags
        self.is_function = bool(flags & CO_NEWLOCALS)
        self.is_resumable = bool(flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR))
        count = code.co_argcount + code.co_kwonlyargcount
        self._parameters = code.co_varnames[
            : count + bool(flags & CO_VARARGS) + bool(flags & CO_VARKEYWORDS)
        ]
        # Outside a function, the only frame variables are those of inlined comprehensions.
        given = self._parameters + code.co_freevars if self.is_function else ()
        names = dict.fromkeys(given + code.co_varnames + code.co_cellvars)
        self.names = tuple(name for name in names if is_shown(name) and name != "__class__")
        unreadable: tuple[str, ...] = ()
        if COMPREHENSION_VARIABLES_ARE_FRAGILE and not self.is_function:
            unreadable, self.names = self.names, ()
        self.given = tuple(name for name in self.names if name in given)
        """The variables that are bound from the start. They come first."""
        self.unbound = [MISSING] * (len(self.names) - len(self.given))
        self.unbound_cells: list[object] = [()] * len(self.unbound)
        self.locals = tuple((name, at) for at, name in enumerate(self.names, FIRST_VARIABLE))
        self.plans: dict[int | None, Plan] = _ByLine(self._plan)
        self.calls, self.resumes = self._sites("call", ""), self._sites("call", "resume")
        self.returns, self.yields = self._sites("return", ""), self._sites("return", "yield")
        self.unwinds, self.exceptions = (
            self._sites("return", "unwind"),
            self._sites("exception", ""),
        )
        self._journal = heap.journal
        self._stores = _stores_by_line(code)
        self._maker = None
        if source is not None and (
            self.is_function or code.co_name == "<module>" or not self.names
        ):
            local_names = frozenset(names) if self.is_function else None
            first = code.co_varnames[0] if code.co_argcount else ""
            self._maker = ProbeMaker(heap, source, local_names, unreadable, first)
        self._index = self._journal.define("codes", self._row(file))

    def _site(self, event: str, detail: str, line: int | None) -> bytes:
        row = (self._index, line or self.code.co_firstlineno, event, detail)
        return self._journal.define("sites", row).to_bytes(4, "little")

    def _sites(self, event: str, detail: str) -> dict[int | None, bytes]:
        return _ByLine(lambda line: self._site(event, detail, line))

    def _plan(self, line: int | None) -> Plan:
        if EVERY_LINE_HAS_AN_EVENT:
            stores = [*self._stores.get(line, ()), *self._stores.get(None, ())]
        else:
            stores = [store for on_line in self._stores.values() for store in on_line]
        effects = effects_of(self._maker, line or 0, self.code.co_name in _NESTED_NAMES)
        return Plan(self._site("line", "", line), effects, stores, self)

    def _row(self, file: int) -> tuple[object, ...]:
        code = self.code
        if not self.is_function:
            kind = "module" if code.co_name == "<module>" else "class"
        elif self.is_resumable:
            kind = "coroutine" if code.co_flags & CO_COROUTINE else "generator"
        else:
            kind = "function"
        name = dict.get(self.module.mapping, "__name__")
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
            self.module.record.number,
        )


def _stores_by_line(code: CodeType) -> dict[int | None, list[tuple[str, str]]]:
    """Each line's stores, as the kind of variable and its name. The bytecode knows of some that
    the source does not show, such as the end of an `except … as` block. A jump to itself is
    noted as the kind SPIN."""
    starts: dict[int, int | None] = dict(findlinestarts(code))
    if EVERY_LINE_HAS_AN_EVENT:
        starts = {start: line for start, _, line in code.co_lines()}
    stores: dict[int | None, list[tuple[str, str]]] = {}
    line = None
    for instruction in get_instructions(code):
        line = starts.get(instruction.offset, line)
        words = instruction.opname.split("_")
        if words[0] in ("STORE", "DELETE") or words[-1] == "CLEAR":
            names = instruction.argval
            names = names if type(names) is tuple else (names,)
            names = names[:1] if "LOAD" in words[2:] else names
            stores.setdefault(line, []).extend((words[1], name) for name in names)
        elif words[0] == "JUMP" and instruction.argval == instruction.offset:
            stores.setdefault(line, []).append(("SPIN", ""))
    return stores
