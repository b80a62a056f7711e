"""What could be written at a place: the names in reach, and the kinds of value they hold."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from scrubjay.assistant.edits.parsed import Parsed
from scrubjay.source.names import called_name, names_bound_by, names_in
from scrubjay.source.writes import (
    FILLING_METHODS,
    changed_object,
)

Types: TypeAlias = Mapping[str, Sequence[str]]
"""Type names seen in a run, by `function:variable` and by `self.field`."""
Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef

NUMBER, TEXT, LIST, DICT, SET, TRUTH = "number", "text", "list", "dict", "set", "truth"
SEQUENCES = (TEXT, LIST)
COLLECTIONS = (TEXT, LIST, DICT, SET)

_KIND_OF_TYPE = {
    **dict.fromkeys(("int", "float", "Decimal", "Fraction"), NUMBER),
    **dict.fromkeys(("list", "tuple", "deque", "range"), LIST),
    **dict.fromkeys(("dict", "defaultdict", "Counter", "OrderedDict"), DICT),
    "str": TEXT,
    "set": SET,
    "frozenset": SET,
    "bool": TRUTH,
}
_KIND_OF_CALL = {
    **_KIND_OF_TYPE,
    **dict.fromkeys(("len", "sum", "abs", "round", "ord", "count", "index", "find"), NUMBER),
    **dict.fromkeys(("floor", "ceil", "sqrt", "pow"), NUMBER),
    **dict.fromkeys(("sorted", "reversed", "split", "keys", "values", "items"), LIST),
    **dict.fromkeys(("enumerate", "zip", "map", "filter", "splitlines"), LIST),
    **dict.fromkeys(("input", "chr", "join", "lower", "upper", "strip", "replace"), TEXT),
    **dict.fromkeys(("any", "all", "isinstance", "startswith", "endswith"), TRUTH),
}
CHEAP = 4.2
_MOST_FIELDS = 12
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def own_nodes(owner: ast.AST) -> Iterator[ast.AST]:
    """Everything in a function or module, short of the insides of those defined in it."""
    pending = list(ast.iter_child_nodes(owner))[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, Function | ast.ClassDef):
            pending += list(ast.iter_child_nodes(node))[::-1]


def parameters(function: Function | ast.Lambda) -> list[str]:
    return [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]


class EditScope:
    """A function, class body or module."""

    def __init__(
        self, parsed: Parsed, owner: ast.AST, outer: "EditScope | None", types: Types
    ) -> None:
        self.parsed = parsed
        self.owner = owner
        self.outer = outer
        self.name: str = getattr(owner, "name", "<module>")
        self.nodes = list(own_nodes(owner))
        self.thorough = True
        """If False, the long lists of edits that cost over `CHEAP` are skipped, to save time."""
        self.tested_words: Sequence[str] = ()
        """Words and signs from the texts in the tests that fail."""
        self._types = types
        self._reaches: dict[ast.AST, list[str]] = {}

    @cached_property
    def bound(self) -> dict[str, int]:
        """Its own variables, each with the line that first binds it."""
        found = dict.fromkeys(parameters(self.owner), 0) if isinstance(self.owner, Function) else {}
        for node in self.nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                holder = (a for a in self.parsed.ancestors(node) if not isinstance(a, ast.expr))
                if not isinstance(next(holder), ast.comprehension):
                    found.setdefault(node.id, node.lineno)
        return found

    @cached_property
    def variables(self) -> list[str]:
        """Those of its own and of functions around it, and the globals and fields that it uses."""
        outer = self.outer
        names = list(self.bound)
        if outer and isinstance(outer.owner, Function):
            names += outer.variables
        elif outer:
            used = names_in(self.owner)
            names += [name for name in self.module.bound if name in used or name.isupper()]
            if isinstance(outer.owner, ast.ClassDef):
                names += _fields(outer.owner)
        return [name for name in dict.fromkeys(names) if name not in ("_", "self", "cls")]

    @property
    def module(self) -> "EditScope":
        return self.outer.module if self.outer else self

    @cached_property
    def unread(self) -> set[str]:
        """A variable that is set and never read is a likely part of the fix."""
        nodes = list(ast.walk(self.owner))
        read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        return {name for name in self.bound if name not in read and name not in ("_", "self")}

    @cached_property
    def never_updated(self) -> set[str]:
        """Variables that are given a starting value which nothing then changes."""
        changes: Counter[str] = Counter()
        for node in ast.walk(self.owner):
            changes.update(names_bound_by(node))
            # Any use of a field or a method is given the benefit of the doubt.
            owner = node.value if isinstance(node, ast.Attribute) else changed_object(node, ())
            if isinstance(owner, ast.Name):
                changes[owner.id] += 1
        started = (
            target.id
            for node in self.nodes
            if isinstance(node, ast.Assign)
            for target in node.targets
            if isinstance(target, ast.Name) and not names_in(node.value) - {"set", "dict", "list"}
        )
        return {name for name in started if changes[name] == 1}

    @cached_property
    def constants(self) -> list[object]:
        found = (
            node.value
            for node in self.nodes
            if isinstance(node, ast.Constant)
            and not isinstance(self.parsed.parents[node], ast.Expr | ast.JoinedStr)
        )
        return list({repr(value): value for value in found}.values())

    @cached_property
    def defined(self) -> set[str]:
        """Every name that means something here."""
        others = (node for node in self.nodes if not isinstance(node, ast.Name))
        names = set(self.bound).union(*map(names_bound_by, others))
        outer = self.outer
        while outer and isinstance(outer.owner, ast.ClassDef):
            outer = outer.outer
        return names | (outer.defined if outer else set(dir(builtins)))

    @cached_property
    def attributes(self) -> list[tuple[str, bool]]:
        """The fields and methods named anywhere in it, and whether each is called."""
        found = []
        for node in ast.walk(self.owner):
            parent = self.parsed.parents.get(node)
            if isinstance(node, ast.Attribute):
                found.append((node.attr, node is getattr(parent, "func", None)))
            elif isinstance(node, Function) and isinstance(parent, ast.ClassDef):
                found.append((node.name, not node.decorator_list))
        return [entry for entry in dict.fromkeys(found) if not entry[0].startswith("__")]

    @cached_property
    def functions(self) -> list[str]:
        return [node.name for node in self.nodes if isinstance(node, Function)]

    @cached_property
    def helpers(self) -> list[str]:
        """The functions of one argument that it calls, or that are defined inside it."""
        called = {called_name(node) for node in self.nodes}
        outside = (n for n in self.module.nodes if getattr(n, "name", None) in called)
        found = (n for n in (*self.nodes, *outside) if isinstance(n, Function))
        return list(dict.fromkeys(n.name for n in found if len(n.args.args) == 1))[:4]

    @cached_property
    def ingredients(self) -> list[ast.expr]:
        """Its short compound expressions, each once."""
        found = {
            text: node
            for node in self.nodes
            if isinstance(node, ast.Subscript | ast.Call | ast.BinOp)
            and not isinstance(self.parsed.parents[node], ast.Expr)
            and called_name(node) not in ("range", "enumerate", "input")
            and len(text := self.parsed.source(node)) < 40
        }
        return list(found.values())

    @cached_property
    def places(self) -> list[ast.Subscript | ast.Attribute]:
        """The items and fields that it reads or sets, each once. Fields of `self` are variables."""
        found: dict[str, ast.Subscript | ast.Attribute] = {}
        for node in self.nodes:
            if isinstance(node, ast.Subscript | ast.Attribute):
                text, parent = self.parsed.source(node), self.parsed.parents[node]
                called = node is getattr(parent, "func", None)
                sliced = isinstance(getattr(node, "slice", None), ast.Slice)
                if not (called or sliced or text in self.variables or "\n" in text):
                    found.setdefault(text, node)
        return list(found.values())

    @cached_property
    def members(self) -> list[tuple[ast.expr, ast.expr]]:
        """Each collection with what is put into it or looked for in it, here or just outside."""
        found = {}
        for node in ast.walk(self._outermost):
            match node:
                case ast.Compare(item, [ast.In() | ast.NotIn()], [whole]) | ast.Call(
                    ast.Attribute(whole, "add"), [item]
                ):
                    if isinstance(whole, ast.Name | ast.Attribute) and names_in(item):
                        found[ast.unparse(whole), ast.unparse(item)] = whole, item
        return list(found.values())

    @cached_property
    def _outermost(self) -> ast.AST:
        """The function or class at the top of the module that this is part of."""
        return self.outer._outermost if self.outer and self.outer.outer else self.owner

    @cached_property
    def _changes(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for node in ast.walk(self._outermost):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
                counts[ast.unparse(node)] += 1
            if filled := changed_object(node, FILLING_METHODS):
                counts[ast.unparse(filled)] += 1
        return counts

    def is_never_changed(self, name: str) -> bool:
        """Whether a variable or field is set up once, and nothing is ever put into it."""
        return self._changes[name] == 1

    @cached_property
    def is_recursive(self) -> bool:
        return any(called_name(node) == self.name for node in self.nodes)

    def loop_variables(self, node: ast.AST) -> set[str]:
        loops = (a for a in self.parsed.ancestors(node) if isinstance(a, ast.For))
        return {name for loop in loops for name in names_in(loop.target)}

    def fields_in_reach(self, node: ast.expr | ast.stmt, *names: str) -> list[str]:
        """`a.b`, for the variables (or these of them) whose class is defined in this file."""
        classes = {n.name: n for n in self.module.nodes if isinstance(n, ast.ClassDef)}
        found = []
        for name in names or self.reach(node):
            for owner in (classes[k] for k in sorted(self.kinds_of_name(name) & classes.keys())):
                declared = (s.target for s in owner.body if isinstance(s, ast.AnnAssign))
                fields = [*map(ast.unparse, declared), *(f[5:] for f in _fields(owner))]
                found += [f"{name}.{field}" for field in dict.fromkeys(fields)]
        return found[:_MOST_FIELDS]

    def can_use(self, part: ast.AST, at: ast.expr | ast.stmt) -> bool:
        """Whether every name in `part` means something at that other place."""
        return names_in(part) <= {*self.reach(at), *(self.defined - self.bound.keys()), "self"}

    def reach(self, node: ast.expr | ast.stmt) -> list[str]:
        """The variables that can have a value by the time `node` runs."""
        if node not in self._reaches:
            self._reaches[node] = self._reach(node)
        return self._reaches[node]

    def _reach(self, node: ast.expr | ast.stmt) -> list[str]:
        inner: list[str] = []
        line, looping = node.lineno, set[str]()
        for ancestor in self.parsed.ancestors(node):
            if ancestor is self.owner:
                break
            if isinstance(ancestor, ast.For) and node.col_offset >= ancestor.body[0].col_offset:
                looping |= names_in(ancestor.target) if ancestor.body[0].lineno == line else set()
            if isinstance(ancestor, _COMPREHENSIONS):
                inner += sorted(n for part in ancestor.generators for n in names_in(part.target))
            elif isinstance(ancestor, ast.Lambda):
                inner += parameters(ancestor)
        return [*inner, *(n for n in self.variables if self.bound.get(n, 0) < line or n in looping)]

    def kinds_of_name(self, name: str) -> set[str]:
        seen = self._types.get(name if "." in name else f"{self.name}:{name}")
        if seen is None:
            return self.outer.kinds_of_name(name) if self.outer else set()
        return {_KIND_OF_TYPE.get(type_name, type_name) for type_name in seen} - {"NoneType"}

    def has_been_none(self, name: str) -> bool:
        return "NoneType" in self._types.get(f"{self.name}:{name}", ())

    def kinds(self, node: ast.AST) -> set[str]:
        """Empty where nothing is known."""
        match node:
            case ast.Name(id=name):
                return self.kinds_of_name(name)
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                return self.kinds_of_name(f"self.{name}")
            case ast.Constant(value=value):
                return {_KIND_OF_TYPE.get(type(value).__name__, "other")}
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.GeneratorExp():
                return {LIST}
            case ast.Dict() | ast.DictComp():
                return {DICT}
            case ast.Set() | ast.SetComp():
                return {SET}
            case ast.JoinedStr():
                return {TEXT}
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                return {TRUTH}
            case ast.BoolOp(values=[first, *_]) | ast.UnaryOp(operand=first):
                return self.kinds(first)
            case ast.BinOp(left=left, right=right):
                both = self.kinds(left) | self.kinds(right)
                return both - {NUMBER} or both
            case ast.Subscript(value=value, slice=index):
                whole = self.kinds(value)
                return whole if isinstance(index, ast.Slice) or whole == {TEXT} else set()
            case ast.Call() if called_name(node) in _KIND_OF_CALL:
                return {_KIND_OF_CALL[called_name(node)]}
        return set()

    def may_be(self, node: ast.AST, *kinds: str) -> bool:
        known = self.kinds(node)
        return not known or not known.isdisjoint(kinds)

    def holding(self, node: ast.expr | ast.stmt, *kinds: str) -> list[str]:
        """The variables in reach that may hold one of these kinds; all of them if none is given."""
        return [
            name
            for name in self.reach(node)
            if not kinds or not (known := self.kinds_of_name(name)) or not known.isdisjoint(kinds)
        ]


def _fields(owner: ast.ClassDef) -> list[str]:
    return [
        f"self.{node.attr}"
        for node in ast.walk(owner)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and isinstance(node.value, ast.Name)
        and node.value.id == "self"
    ]


def scopes(parsed: Parsed, types: Types) -> Iterator[EditScope]:
    pending = [EditScope(parsed, parsed.tree, None, types)]
    while pending:
        scope = pending.pop()
        yield scope
        for node in scope.nodes:
            if isinstance(node, Function | ast.ClassDef):
                pending.append(EditScope(parsed, node, scope, types))
