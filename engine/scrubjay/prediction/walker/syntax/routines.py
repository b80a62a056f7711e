"""The functions, classes and comprehensions of a source file, and the names that each one binds."""

import ast
import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, TypeAlias

from scrubjay.source.names import names_bound_by
from scrubjay.source.parsing import parse_module

Comprehension: TypeAlias = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_NAMES = {
    ast.Module: "<module>",
    ast.Lambda: "<lambda>",
    ast.ListComp: "<listcomp>",
    ast.SetComp: "<setcomp>",
    ast.DictComp: "<dictcomp>",
    ast.GeneratorExp: "<genexpr>",
}


@dataclass(eq=False)
class Routine:
    """Whatever runs in a frame of its own."""

    node: ast.AST
    outline: "FileRoutines"
    parent: "Routine | None"
    bound: set[str] = field(default_factory=set)
    free: set[str] = field(default_factory=set)
    """Names that belong to an enclosing function."""
    declared_global: set[str] = field(default_factory=set)
    is_generator: bool = False

    @cached_property
    def name(self) -> str:
        return _NAMES.get(type(self.node)) or str(getattr(self.node, "name", ""))

    @cached_property
    def qualified_name(self) -> str:
        parent = self.parent
        if parent is None or parent.parent is None:
            return self.name
        within = ".<locals>." if isinstance(parent.node, Definition) else "."
        return f"{parent.qualified_name}{within}{self.name}"

    @cached_property
    def first_line(self) -> int:
        first = next(iter(getattr(self.node, "decorator_list", ())), self.node)
        return int(getattr(first, "lineno", 0))

    @cached_property
    def is_function(self) -> bool:
        return not isinstance(self.node, ast.Module | ast.ClassDef)

    @property
    def enclosing_class(self) -> "Routine | None":
        if isinstance(self.node, ast.ClassDef):
            return self
        return self.parent.enclosing_class if self.parent else None

    def mangled(self, name: str) -> str:
        if name.startswith("__") and not name.endswith("__") and self.enclosing_class:
            return f"_{self.enclosing_class.name.lstrip('_')}{name}"
        return name


class FileRoutines:
    """One parsed file. Raises `SyntaxError`, `ValueError` or `RecursionError` as `ast` does."""

    def __init__(self, file: str, source: str) -> None:
        self.file = file
        self.is_library = False
        """Its frames give no steps."""
        self.tree = parse_module(source, file)
        self.routines: dict[ast.AST, Routine] = {}
        self._used: dict[Routine, set[str]] = {}
        self.module = self._survey(self.tree, None)
        for routine, names in self._used.items():
            for name in names - routine.bound - routine.declared_global:
                _capture(routine, name)
        self._by_line = _by_line(self.routines.values())

    def find(self, name: str, first_line: int) -> list[Routine]:
        """More than one only for lambdas or comprehensions that share a line."""
        if name == "<module>":
            return [self.module]
        return [each for each in self.beginning_at(first_line) if each.name == name]

    def beginning_at(self, line: int) -> list[Routine]:
        return self._by_line.get(line, [])

    def with_routines(self, routines: Iterable[Routine]) -> Self:
        """A copy that has these in place of its own."""
        other = copy.copy(self)
        other.routines = {each.node: each for each in routines}
        other._by_line = _by_line(other.routines.values())
        return other

    def _survey(self, node: ast.AST, parent: Routine | None) -> Routine:
        routine = self.routines[node] = Routine(node, self, parent)
        routine.is_generator = isinstance(node, ast.GeneratorExp)
        used = self._used[routine] = set()
        outer: set[str] = set()
        if isinstance(node, Definition):
            routine.bound.update(parameter.arg for parameter in parameters(node.args))
        pending = list(_inside(node))
        while pending:
            child = pending.pop()
            routine.bound.update(names_bound_by(child))
            if isinstance(child, ast.Name):
                used.add(child.id)
            elif isinstance(child, ast.Global):
                routine.declared_global.update(child.names)
            elif isinstance(child, ast.Nonlocal):
                outer.update(child.names)
            elif isinstance(child, ast.Yield | ast.YieldFrom):
                routine.is_generator = True
            elif isinstance(child, ast.NamedExpr) and isinstance(node, Comprehension):
                outer.add(child.target.id)
                _statement_owner(routine).bound.add(child.target.id)
            if isinstance(child, Definition | Comprehension | ast.ClassDef):
                self._survey(child, routine)
                pending.extend(_outside(child))
            else:
                pending.extend(ast.iter_child_nodes(child))
        used |= outer
        routine.bound -= outer | routine.declared_global
        for names in (used, routine.bound, routine.declared_global):
            private = {name for name in names if name.startswith("__")}
            names -= private
            names.update(map(routine.mangled, private))
        return routine


def _by_line(routines: Iterable[Routine]) -> dict[int, list[Routine]]:
    table: dict[int, list[Routine]] = {}
    for routine in routines:
        table.setdefault(routine.first_line, []).append(routine)
    return table


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    starred = [each for each in (arguments.vararg, arguments.kwarg) if each]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *starred]


def _statement_owner(routine: Routine) -> Routine:
    while isinstance(routine.node, Comprehension) and routine.parent:
        routine = routine.parent
    return routine


def _capture(user: Routine, name: str) -> None:
    """Make `name` free in `user` and in everything between it and the function that binds it."""
    between = [user]
    owner = user.parent
    while owner is not None and name not in owner.declared_global:
        if owner.is_function and name in owner.bound:
            for routine in between:
                routine.free.add(name)
            return
        between.append(owner)
        owner = owner.parent


def _inside(node: ast.AST) -> Iterator[ast.AST]:
    """The parts that run in the routine's own frame."""
    if isinstance(node, Comprehension):
        yield from (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        first, *rest = node.generators
        yield from (first.target, *first.ifs, *rest)
    elif isinstance(node, ast.Lambda):
        yield node.body
    else:
        yield from getattr(node, "body", ())


def _outside(node: Definition | Comprehension | ast.ClassDef) -> Iterator[ast.AST]:
    """The parts that run in the enclosing frame."""
    yield from getattr(node, "decorator_list", ())
    if isinstance(node, Comprehension):
        yield node.generators[0].iter
    elif isinstance(node, ast.ClassDef):
        yield from (*node.bases, *node.keywords)
    else:
        yield from filter(None, (*node.args.defaults, *node.args.kw_defaults))
