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

from .interpreter import EVERY_LINE_HAS_AN_EVENT
from .namespaces import is_shown
from .peeking import unknown
from .probes import ProbeMaker, Probes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    from .heap import Heap
    from .namespaces import Namespace
    from .statements import Source

_NESTED_NAMES = ("<lambda>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")


class Plan:
    """What one line can change."""

    __slots__ = (
        "after",
        "before",
        "globals",
        "loads",
        "locals",
        "names",
        "only_locals_after",
        "shared",
        "site",
        "tangled",
        "unusual",
    )

    def __init__(self, site: int, probes: Probes) -> None:
        self.site = site
        self.before, self.loads, self.after = probes.before, probes.loads, probes.after
        self.tangled, self.only_locals_after = probes.tangled, probes.only_locals_after
        self.locals: tuple[tuple[str, int], ...] = ()
        """The frame's variables that it binds, each with its position."""
        self.names: tuple[str, ...] = ()
        """What it binds in a module or a class body."""
        self.globals: tuple[str, ...] = ()
        self.shared: tuple[str, ...] = ()
        """Closure variables that it binds, which other frames and functions see too."""
        self.unusual = False
        """Whether it does more than bind local variables and change what `before` finds."""


IDLE = Plan(-1, Probes())


class Code:
    def __init__(
        self, code: CodeType, heap: Heap, source: Source | None, file: int, module: Namespace
    ) -> None:
        self.code = code
        self.bytecode = code.co_code
        self.module = module
        self.is_function = bool(code.co_flags & CO_NEWLOCALS)
        self.is_resumable = bool(code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR))
        names = dict.fromkeys(code.co_varnames + code.co_cellvars + code.co_freevars)
        self.names = tuple(name for name in names if is_shown(name) and name != "__class__")
        if not self.is_function:
            # Its only frame variables are those of inlined comprehensions.
            self.names = tuple(name for name in self.names if name not in code.co_freevars)
        self.locals = tuple(zip(self.names, range(len(self.names))))
        self.plans: dict[int | None, Plan] = {}
        self.sites: dict[tuple[str, str, int | None], int] = {}
        self._journal = heap.journal
        self._source = source
        self._stores = _stores_by_line(code)
        first = code.co_varnames[0] if code.co_argcount else ""
        local_names = frozenset(names) if self.is_function else None
        hides_class_variables = self.names and not self.is_function and code.co_name != "<module>"
        self._maker = None
        if source is not None and not hides_class_variables:
            self._maker = ProbeMaker(heap, source, local_names, first)
        self._index = self._journal.define("codes", self._row(file))

    def site(self, event: str, detail: str, line: int | None) -> int:
        site = self.sites.get((event, detail, line))
        if site is None:
            row = (self._index, line or self.code.co_firstlineno, event, detail)
            site = self.sites[event, detail, line] = self._journal.define("sites", row)
        return site

    def plan(self, line: int | None) -> Plan:
        plan = Plan(self.site("line", "", line), self._probes(line))
        if EVERY_LINE_HAS_AN_EVENT:
            stores = [*self._stores.get(line, ()), *self._stores.get(None, ())]
        else:
            stores = [store for on_line in self._stores.values() for store in on_line]

        def bound(*kinds: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(name for kind, name in stores if kind in kinds))

        in_frame = bound("FAST", "DEREF")
        plan.locals = tuple(pair for pair in self.locals if pair[0] in in_frame)
        plan.names, plan.globals, plan.shared = bound("NAME"), bound("GLOBAL"), bound("DEREF")
        plan.unusual = bool(plan.names or plan.globals or plan.shared or not plan.only_locals_after)
        self.plans[line] = plan
        return plan

    def _probes(self, line: int | None) -> Probes:
        if self._maker is not None and self._source is not None:
            nested = self.code.co_name in _NESTED_NAMES
            statements = (self._source.inner if nested else self._source.outer).get(line or 0, [])
            try:
                return self._maker.probes(statements)
            except RecursionError:
                pass
        probes = Probes()
        probes.before.append(unknown)
        return probes

    def _row(self, file: int) -> tuple[object, ...]:
        code, flags = self.code, self.code.co_flags
        count = code.co_argcount + code.co_kwonlyargcount
        count += bool(flags & CO_VARARGS) + bool(flags & CO_VARKEYWORDS)
        if not self.is_function:
            kind = "module" if code.co_name == "<module>" else "class"
        elif self.is_resumable:
            kind = "coroutine" if flags & CO_COROUTINE else "generator"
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
            tuple(filter(is_shown, code.co_varnames[:count])),
            self.names,
            tuple(name for name in code.co_freevars if name in self.names),
            self.module.record.number,
        )


def _stores_by_line(code: CodeType) -> dict[int | None, list[tuple[str, str]]]:
    """Each line's stores, as the kind of variable and its name. The bytecode knows of some that
    the source does not show, such as the end of an `except … as` block."""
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
    return stores
