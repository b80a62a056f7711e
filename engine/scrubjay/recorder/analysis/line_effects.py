"""Gather one line's probes, and decide when they must be asked.

Asking after the line is enough, unless the line may have moved its own target, as in
`node.next = node = new` or `xs[xs[0]] = 1`. Such a *tangled* line is asked before as well.
"""

from __future__ import annotations

import ast

from .callees import CHANGING_NAMES, HEAP_FUNCTIONS, READING_NAMES
from .peeking import unknown
from .probes import escape
from .statements import last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .probes import Probe, ProbeMaker
    from .statements import Source, Statement

_MAY_WAIT = frozenset({"read", "readline", "readlines", "write", "flush", "close", "join"})
_MAY_NOT_RETURN = frozenset({"input", "print", "open", "next", "pow", "exit", "quit"})


class LineEffects:
    def __init__(self) -> None:
        self.probes: list[Probe] = []
        self.loads: list[Probe] = []
        """Only a `defaultdict` changes by being read."""
        self.after: list[Probe] = []
        """For `x += y`: afterwards it is cheap to see that `x` is only a number."""
        self.only_locals_after = True
        self.tangled = False
        self.reads_items = False
        """Its target is an item of something, and that might be the target itself."""
        self.binds_last = True
        """It binds its names only after all its calls."""
        self.may_not_return = False
        """It calls code that might crash the process or wait for ever."""


def effects_of(maker: ProbeMaker | None, line: int, nested: bool) -> LineEffects:
    if maker is not None:
        try:
            return _analyse(
                maker, (maker.source.inner if nested else maker.source.outer).get(line, [])
            )
        except RecursionError:
            pass
    effects = LineEffects()
    effects.probes, effects.may_not_return = [unknown], True
    return effects


def _analyse(maker: ProbeMaker, statements: list[Statement]) -> LineEffects:
    effects = LineEffects()
    addresses: list[ast.AST] = []
    stored_attributes = set()
    for statement in statements:
        effects.probes += [escape] * statement.escapes
        for node in statement.nodes:
            if isinstance(node, ast.AugAssign):
                effects.after.append(maker.in_place(node))
                effects.only_locals_after &= maker.is_local(node.target)
            elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
                effects.loads += maker.item_load(node)
            else:
                probes = maker.probes(node, statement.parents.get(node))
                effects.probes += probes
                addresses += _addresses(node) if probes else ()
            if isinstance(node, ast.Attribute):
                stored_attributes.add(node.attr)
            elif isinstance(node, ast.Call):
                effects.may_not_return |= not _always_returns(node, maker.source)
    stored = [name for statement in statements for name in statement.stored]
    effects.binds_last = len(statements) < 2 and all(s.binds_last for s in statements)
    _untangle(effects, addresses, stored, stored_attributes)
    if effects.loads and stored and not effects.probes:
        reads = (n for s in statements for n in s.nodes if isinstance(n, ast.Subscript))
        if any(last_name(part) in stored for node in reads for part in ast.walk(node.value)):
            effects.loads.append(unknown)
    return effects


def _untangle(
    effects: LineEffects, addresses: list[ast.AST], stored: list[str], attributes: set[str]
) -> None:
    parts = [part for address in addresses for part in ast.walk(address)]
    read = {part.id for part in parts if isinstance(part, ast.Name)}
    rebound = [name for name in stored if name in read]
    items = [part for part in parts if isinstance(part, ast.Subscript)]
    keys = [item.slice for item in items] + [
        part for part in parts if isinstance(part, ast.Starred)
    ]
    effects.tangled = bool(
        rebound
        or any(isinstance(part, ast.Attribute) and part.attr in attributes for part in parts)
        or any(_reads_a_container(part) for key in keys for part in ast.walk(key))
        or (items and len(effects.probes) > 1)
    )
    effects.reads_items = bool(items) and not effects.tangled
    if len(rebound) > len(set(rebound)):
        effects.probes.append(unknown)


def _reads_a_container(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) or last_name(node) == "len"


def _addresses(node: ast.AST) -> list[ast.AST]:
    """The expressions that say what a node changes. A key is wrapped in `Starred`."""
    if isinstance(node, ast.Attribute):
        return [node.value]
    if isinstance(node, ast.Subscript):
        return [node.value, ast.Starred(node.slice)]
    if not isinstance(node, ast.Call):
        return []
    if last_name(node.func) in HEAP_FUNCTIONS:
        return [node.func, *node.args[:1]]
    if isinstance(node.func, ast.Attribute) and node.func.attr in ("append", "extend"):
        is_unbound = len(node.args) > 1
        return [node.func, *node.args[:is_unbound]]
    return [node.func, *map(ast.Starred, node.args[:1])]


def _always_returns(call: ast.Call, source: Source) -> bool:
    name = last_name(call.func)
    if name in source.defined:
        return True
    if isinstance(call.func, ast.Name):
        return name in source.builtins and name not in _MAY_NOT_RETURN
    on_text = isinstance(getattr(call.func, "value", None), ast.Constant)
    known = name in READING_NAMES or name in CHANGING_NAMES
    is_queue = name == "put" or (name == "get" and not call.args)
    return on_text or (known and name not in _MAY_WAIT and not is_queue)
