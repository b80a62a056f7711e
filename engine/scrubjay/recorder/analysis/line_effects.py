"""Gather one line's probes, and decide when they must be asked.

Asking after the line is enough, unless the line may have moved its own target, as in
`node.next = node = new` or `xs[xs[0]] = 1`. Such a line is asked before as well.
"""

from __future__ import annotations

import ast

from .callees import CHANGING_NAMES, HEAP_FUNCTIONS
from .peeking import unknown
from .probes import hands_out
from .statements import last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .peeking import Peek
    from .probes import Probe, ProbeMaker
    from .statements import Statement

_MAY_NOT_RETURN = frozenset(
    """_exit abort acquire close exit flush input kill open pause pow print quit raise_signal read
    readline readlines sleep system wait waitpid write""".split()  # noqa: SIM905
)
_ENDS_THE_PROCESS = frozenset({"_exit", "abort", "execv", "execve", "execvp", "execl", "kill"})


class LineEffects:
    """There is one for each line that has run, and each of the program's garbage collections goes
    through them all. Hence tuples, of which the empty ones cost nothing."""

    def __init__(self) -> None:
        self.probes: tuple[Probe, ...] = ()
        self.trials: tuple[Probe, ...] = ()
        self.after: tuple[Probe, ...] = ()
        """For `x += y`: afterwards it is cheap to see that `x` is only a number."""
        self.only_locals_after = True
        self.only_field: tuple[str, str] | None = None
        """If all that it does is `variable.field = …`: those two names."""
        self.moves_its_target = False
        self.reads_items = False
        """Its target is an item of something, and that might be the target itself."""
        self.changes_last = True
        """It binds its names and changes its objects only after all its calls."""
        self.may_not_return = False
        """It calls code that might crash the process or wait for ever."""
        self.special = ""
        """`collects`, `ends` or `resizes`: the recorder has to prepare for those."""
        self.names: tuple[str, ...] = ()
        self._places: tuple[ast.expr, ...] = ()
        self._maker: ProbeMaker | None = None
        self._peeks: tuple[Peek, ...] | None = None

    def places(self) -> tuple[Peek, ...]:
        """For the attributes and items that it reads."""
        if self._peeks is None:
            self._peeks = tuple(map(self._maker.peek, self._places)) if self._maker else ()
        return self._peeks


UNKNOWN_EFFECTS = LineEffects()
"""For a line whose source cannot be read."""
UNKNOWN_EFFECTS.probes = (unknown,)
UNKNOWN_EFFECTS.may_not_return, UNKNOWN_EFFECTS.changes_last = True, False


def effects_of(maker: ProbeMaker, statements: list[Statement]) -> LineEffects:
    effects = LineEffects()
    addresses: list[ast.AST] = []
    changes: list[tuple[ast.AST, ast.AST]] = []
    for statement in statements:
        effects.probes += (hands_out,) * statement.hands_out
        effects._places += tuple(statement.places)
        for node in statement.nodes:
            probes: list[Probe] = []
            if isinstance(node, ast.AugAssign):
                effects.after += (maker.in_place(node),)
                effects.only_locals_after &= maker.is_local(node.target)
            elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
                effects.trials += tuple(maker.item_load(node))
            elif isinstance(node, ast.Call):
                probes, trials = maker.call(node, statement.parents.get(node))
                effects.trials += tuple(trials)
                _note_call(effects, node)
            else:
                probes = [maker.store(node)]
            if probes:
                effects.probes += tuple(probes)
                addresses += _addresses(node)
                changes.append((node, statement.parents[node]))
    stored = [name for statement in statements for name in statement.stored]
    effects.names = tuple({name.id: None for statement in statements for name in statement.names})
    effects._maker = maker
    effects.changes_last = (
        len(statements) < 2
        and all(statement.binds_last for statement in statements)
        and len(changes) < 2
        and all(_comes_last(node, parent, bool(stored)) for node, parent in changes)
    )
    if changes:
        attributes = {node.attr for node, _ in changes if isinstance(node, ast.Attribute)}
        _note_moving_targets(effects, addresses, stored, attributes)
    if effects.trials and any(name in stored for name in effects.names):
        effects.moves_its_target |= _subscripts_one_of(statements, stored)
    if len(effects.probes) == len(changes) == 1 and not stored:
        node = changes[0][0]
        if isinstance(node, ast.Attribute) and maker.is_local(node.value):
            effects.only_field = (last_name(node.value), node.attr)
    return effects


def _note_call(effects: LineEffects, call: ast.Call) -> None:
    name = last_name(call.func)
    effects.may_not_return |= name in _MAY_NOT_RETURN
    if name in _ENDS_THE_PROCESS:
        effects.special = "ends"
    elif name == "collect" and last_name(getattr(call.func, "value", call)) in ("gc", ""):
        effects.special = "collects"
    elif name == "resize":
        effects.special = "resizes"


def _comes_last(node: ast.AST, parent: ast.AST, binds_too: bool) -> bool:
    """A store is a statement's last act. A call's changes can come before calls that it makes
    itself, as in `xs.extend(generator)`; and a function held in a variable may be such a method."""
    if isinstance(node, ast.Call):
        is_outermost = isinstance(parent, (ast.Expr, ast.Return, ast.Assign))
        name = last_name(node.func)
        return is_outermost and (name in ("append", "add") or name not in CHANGING_NAMES)
    return not binds_too and isinstance(parent, (ast.Assign, ast.AugAssign, ast.Delete))


def _note_moving_targets(
    effects: LineEffects, addresses: list[ast.AST], stored: list[str], attributes: set[str]
) -> None:
    parts = [part for address in addresses for part in ast.walk(address)]
    read = {part.id for part in parts if isinstance(part, ast.Name)}
    rebound = [name for name in stored if name in read]
    items = [part for part in parts if isinstance(part, ast.Subscript)]
    keys = [item.slice for item in items] + [
        part for part in parts if isinstance(part, ast.Starred)
    ]
    effects.moves_its_target = bool(
        rebound
        or any(isinstance(part, ast.Attribute) and part.attr in attributes for part in parts)
        or any(_reads_a_container(part) for key in keys for part in ast.walk(key))
        or (items and len(effects.probes) > 1)
    )
    effects.reads_items = bool(items) and not effects.moves_its_target
    if len(rebound) > len(set(rebound)):
        effects.probes += (unknown,)


def _subscripts_one_of(statements: list[Statement], names: list[str]) -> bool:
    """As `tree = tree[key]` does."""
    nodes = (node for statement in statements for node in statement.nodes)
    bases = (node.value for node in nodes if isinstance(node, ast.Subscript))
    return any(last_name(part) in names for base in bases for part in ast.walk(base))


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
    name = last_name(node.func)
    if name in HEAP_FUNCTIONS:
        return [node.func, *node.args[:1]]
    if name not in CHANGING_NAMES:
        return [node.func]
    if isinstance(node.func, ast.Attribute) and name in ("append", "extend"):
        is_unbound = len(node.args) > 1
        return [node.func, *node.args[:is_unbound]]
    return [node.func, *map(ast.Starred, node.args[:2])]
