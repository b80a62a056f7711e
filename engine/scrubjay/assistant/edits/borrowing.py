"""Edits that take an expression or a statement from a right version, in the program's own names."""

import ast
import copy
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.operands import is_value
from scrubjay.assistant.edits.parsed import (
    AND,
    ATOM,
    JUMPS,
    NOT,
    OR,
    Parsed,
    binding,
    blocks_of,
    is_docstring,
)
from scrubjay.assistant.edits.scope import (
    CHEAP,
    EditScope,
    Function,
    Types,
    parameters,
    scopes,
)
from scrubjay.source.names import called_name, names_in
from scrubjay.source.statements import lines_of

_GAP = re.compile(r"__gap(\d+)__")
_WORD = re.compile(r"\w+|[^\w\s]")
_NAMINGS = 5
_LONGEST_RUN = 3
_GUARDABLE = ast.Assign | ast.AugAssign | ast.Expr | ast.Delete | JUMPS
_PAIRS: list[tuple[type[ast.cmpop], type[ast.cmpop]]] = [
    (ast.Eq, ast.NotEq),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
]
_OPPOSITES = {**dict(_PAIRS), **{b: a for a, b in _PAIRS}}
_WHY = {
    "condition": "a condition was wrong",
    "items": "a loop went over the wrong items",
    "result": "the wrong value was returned",
    "value": "a value was worked out wrongly",
}


_Choices: TypeAlias = tuple[tuple[float, str], ...]
"""Texts, each with how unlikely it is, the likeliest first."""


@dataclass(frozen=True)
class _Piece:
    """Code of the right version, with gaps for its variables."""

    role: str
    template: str
    variables: tuple[str, ...]
    """What was in each gap: a name, or an item such as `seq[i]`."""
    introduced: frozenset[str] = frozenset()
    """The variables that get their first value here."""
    holds: int = ATOM
    depth: int = 0
    helpers: frozenset[str] = frozenset()

    @cached_property
    def outline(self) -> str:
        return _GAP.sub("_", self.template)

    @cached_property
    def words(self) -> frozenset[str]:
        return _words(self.outline, frozenset())

    def filled(self, names: Sequence[str]) -> str:
        return _GAP.sub(lambda gap: names[int(gap[1])], self.template)


def _role(parsed: Parsed, node: ast.expr) -> str:
    parent = parsed.parents[node]
    if node is getattr(parent, "test", None) or isinstance(parent, ast.BoolOp):
        return "condition"
    if node is getattr(parent, "iter", None):
        return "items"
    return "result" if isinstance(parent, ast.Return) else "value"


def _depth(scope: EditScope, node: ast.AST) -> int:
    return sum(isinstance(a, ast.For | ast.While) for a in scope.parsed.ancestors(node))


def _uses(scope: EditScope) -> dict[str, set[str]]:
    """The parts that each variable plays. Two that play the same parts are probably the same."""
    found: dict[str, set[str]] = {name: set() for name in scope.bound}
    for node in scope.nodes:
        if isinstance(node, ast.Name) and node.id in found:
            parent = scope.parsed.parents[node]
            first = node is getattr(parent, "value", None)
            part = f"{type(parent).__name__} {getattr(parent, 'attr', first)}"
            found[node.id] |= {part, f"{type(node.ctx).__name__} {_depth(scope, node)}"}
    return found


def _likeness(one: AbstractSet[str], other: AbstractSet[str]) -> float:
    shared = len(one & other)
    return shared / max(1, len(one) + len(other) - shared)


# A search lists the edits of hundreds of versions that differ in a line or two, hence the caches.
@lru_cache(maxsize=4096)
def _words(text: str, variables: frozenset[str]) -> frozenset[str]:
    """Its words and pairs of words, without the names of its variables."""
    words = ["_" if word in variables else word for word in _WORD.findall(text)]
    return frozenset((*words, *map(" ".join, itertools.pairwise(words))))


@lru_cache(maxsize=8192)
def _namings(piece: _Piece, options: tuple[_Choices, ...]) -> _Choices:
    """Its text under the likeliest ways to fill the gaps. No two gaps get the same name."""
    ways: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for choices in options:
        longer = ((a + b, (*names, n)) for a, names in ways for b, n in choices if n not in names)
        ways = sorted(longer)[: 2 * _NAMINGS]
    return tuple((penalty, piece.filled(names)) for penalty, names in ways[:_NAMINGS])


@lru_cache(maxsize=8192)
def _indented(text: str, indent: str, step: str) -> str:
    lines = (line for line in text.split("\n") if line)
    levels = ((len(line) - len(line.lstrip(" ")), line.lstrip(" ")) for line in lines)
    return "".join(f"{indent}{step * (n // 4)}{line}\n" for n, line in levels)


@lru_cache(maxsize=1024)
def _opposite(condition: str) -> str:
    match node := ast.parse(condition, mode="eval").body:
        case ast.UnaryOp(ast.Not(), inner):
            return ast.unparse(inner)
        case ast.Compare(left, [operator], right):
            return ast.unparse(ast.Compare(left, [_OPPOSITES[type(operator)]()], right))
    return ast.unparse(ast.UnaryOp(ast.Not(), node))


class Lender:
    """One function of the right version."""

    def __init__(self, text: str, tree: ast.Module, function: str, types: Types) -> None:
        self._definitions = {n.name: n for n in tree.body if isinstance(n, Function)}
        self.function = self._definitions[function]
        self.scope = next(s for s in scopes(Parsed(text, tree), types) if s.owner is self.function)
        self.uses = _uses(self.scope)
        used = sorted(names_in(self.function) & self._definitions.keys() - {function})
        self.helpers = [self._definitions[name] for name in used]
        # A piece that is most of the function would do the work in place of the program's own.
        most = max(12, 0.7 * len(_WORD.findall(self.whole_body().template)))
        pieces = dict.fromkeys(self._pieces())
        self.pieces = [
            p for p in pieces if p.role != "statement" or len(_WORD.findall(p.template)) <= most
        ]

    def _pieces(self) -> Iterator[_Piece]:
        scope = self.scope
        for node in (self.function, *scope.nodes):
            for block in blocks_of(node) if isinstance(node, ast.stmt) else ():
                block = [statement for statement in block if not is_docstring(statement)]
                for start, length in itertools.product(range(len(block)), range(_LONGEST_RUN)):
                    run = block[start : start + length + 1]
                    if node is not self.function or len(run) < len(block) or len(block) == 1:
                        yield from self._pieces_of("statement", run)
            if isinstance(node, ast.For):
                head = copy.copy(node)
                head.body, head.orelse = [ast.Pass()], []
                yield from self._pieces_of("head", [head], node)
            if isinstance(node, ast.expr) and is_value(scope, node):
                role = _role(scope.parsed, node)
                if role != "value" or not isinstance(node, ast.Name):
                    yield from self._pieces_of(role, [node])

    def _pieces_of(
        self, role: str, nodes: Sequence[ast.stmt | ast.expr], origin: ast.AST | None = None
    ) -> Iterator[_Piece]:
        """As it is, and with an item such as `seq[i]` as one gap, for a program that names it."""
        names = {name for node in nodes for name in names_in(node)}
        lines = range(
            nodes[0].lineno, lines_of(nodes[-1]).stop if origin is None else nodes[0].lineno + 1
        )
        first_set = (n for n in names if self.scope.bound.get(n, 0) in lines)
        introduced = frozenset(first_set if role in ("statement", "head") else ())
        for whole_items in (False, True):
            gaps = _Gaps(self.scope, whole_items, introduced)
            text = "\n".join(ast.unparse(gaps.visit(copy.deepcopy(node))) for node in nodes)
            yield _Piece(
                role,
                text.partition(":\n")[0] if role == "head" else text,
                tuple(gaps.found),
                introduced,
                binding(nodes[0])
                if not text.startswith("(") or not isinstance(nodes[0], ast.Tuple)
                else ATOM,
                _depth(self.scope, origin or nodes[0]),
                frozenset(names & self._definitions.keys()),
            )

    def whole_body(self) -> _Piece:
        body = [statement for statement in self.function.body if not is_docstring(statement)]
        return next(self._pieces_of("statement", body or self.function.body))


class _Gaps(ast.NodeTransformer):
    def __init__(self, scope: EditScope, whole_items: bool, introduced: frozenset[str]) -> None:
        self.found: list[str] = []
        self._scope = scope
        self._whole_items = whole_items
        self._introduced = introduced

    def _gap(self, text: str) -> ast.Name:
        if text not in self.found:
            self.found.append(text)
        return ast.Name(f"__gap{self.found.index(text)}__")

    def visit_Name(self, node: ast.Name) -> ast.Name:
        return self._gap(node.id) if node.id in self._scope.bound else node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(self._gap(node.arg).id) if node.arg in self._scope.bound else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name(), ast.Name(index), ast.Load()) if self._whole_items:
                if index not in self._introduced:
                    return self._gap(ast.unparse(node))
        return self.generic_visit(node)


class Borrower:
    """The program's function of the same name, as it is now."""

    def __init__(self, scope: EditScope, lender: Lender) -> None:
        assert isinstance(scope.owner, Function)
        self._scope = scope
        self._function = scope.owner
        self._parsed = scope.parsed
        self._lender = lender
        self._uses = _uses(scope)
        given = parameters(lender.function), parameters(scope.owner)
        self._parameters = dict(zip(*given, strict=False))
        self._choices: dict[tuple[str, tuple[str, ...], bool], _Choices] = {}
        self._variables = frozenset(scope.bound)
        parts = (n for n in scope.nodes if isinstance(n, ast.stmt | ast.Compare | ast.Call))
        self._has = set(map(self._words, parts))
        self._callable = {
            "",
            *scope.defined,
            *(n.arg for n in scope.nodes if isinstance(n, ast.arg)),
        }
        self._taken = scope.defined | names_in(scope.owner)
        self._places = [(scope.parsed.source(place), names_in(place)) for place in scope.places]
        self._dearest = math.inf if scope.thorough else CHEAP + 0.8
        self._pieces = [p for p in lender.pieces if p.helpers <= scope.defined]
        first = scope.owner.body[0]
        alone = self._parsed.stands_alone(first)
        self._step = self._parsed.indent(first).removeprefix(self._parsed.indent(scope.owner))
        self._step = self._step if alone and self._step else "    "

    def edits(self, lines: Mapping[int, float]) -> Iterator[Edit]:
        scope = self._scope
        for node in scope.nodes:
            if getattr(node, "lineno", 0) not in lines:
                continue
            if isinstance(node, ast.expr) and is_value(scope, node):
                yield from self._expressions(node)
            elif isinstance(node, ast.stmt) and self._parsed.stands_alone(node):
                yield from self._statements(node)
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") not in self._callable:
                yield from self._missing_helper(node)

    def _missing_helper(self, call: ast.Call) -> Iterator[Edit]:
        """It is called and was never written, and the right version may have one for that job."""
        name, top = called_name(call), lines_of(self._function).start
        for helper in self._lender.helpers if self._function in self._parsed.tree.body else ():
            if len(parameters(helper)) == len(call.args):
                text = re.sub(rf"(?<![\w.]){helper.name}(?=\()", name, ast.unparse(helper))
                text, why = _indented(text, "", self._step) + "\n", f"`{name}` was never defined"
                edit = self._parsed.insert(top, text, 2, why, call.lineno)
                yield edit._replace(cures="NameError")

    def _words(self, node: ast.expr | ast.stmt) -> frozenset[str]:
        return _words(self._parsed.source(node), self._variables)

    def _expressions(self, node: ast.expr) -> Iterator[Edit]:
        parsed, role = self._parsed, _role(self._parsed, node)
        if any(
            isinstance(a, ast.JoinedStr | ast.Raise | ast.Assert) for a in parsed.ancestors(node)
        ):
            return
        own, reach = self._words(node), tuple(self._scope.reach(node))
        is_whole = isinstance(parsed.parents[node], ast.stmt)
        for piece in self._pieces:
            if piece.role in ("statement", "head"):
                continue
            likeness = _likeness(own, piece.words)
            fits = piece.role == role and (role != "value" or is_whole or likeness > 0.25)
            near = is_whole and {role, piece.role} == {"value", "result"}
            cost = 2 + 2.5 * (1 - likeness) + (role == "value") + near
            for penalty, text in self._named(piece, reach, cost) if fits or near else ():
                yield parsed.replace(node, text, cost + penalty, _WHY[role], piece.holds)
            if role == piece.role == "condition" and is_whole:
                yield from self._further_conditions(node, piece, reach)

    def _further_conditions(
        self, node: ast.expr, piece: _Piece, reach: tuple[str, ...]
    ) -> Iterator[Edit]:
        parsed, why = self._parsed, "a condition was incomplete"
        cost = 5 if piece.words in self._has or piece.holds < NOT else 3.3
        for penalty, text in self._named(piece, reach, cost):
            own = parsed.operand(node, AND)
            yield parsed.replace(node, f"{own} and {text}", cost + penalty, why, AND)
            yield parsed.replace(node, f"{own} or {text}", cost + 1 + penalty, why, OR)
            opposite = _opposite(text)
            yield parsed.replace(node, opposite, cost + 1 + penalty, _WHY["condition"], NOT)
            yield parsed.replace(node, f"{own} or {opposite}", cost + 1 + penalty, why, OR)

    def _statements(self, node: ast.stmt) -> Iterator[Edit]:
        scope, parsed = self._scope, self._parsed
        if parsed.source(node).startswith("elif") or isinstance(node, Function | ast.ClassDef):
            return
        block = next(b for b in blocks_of(parsed.parents[node]) if node in b)
        before, span = tuple(scope.reach(node)), lines_of(node)
        after = tuple(dict.fromkeys([*before, *(n for n in scope.bound if scope.bound[n] in span)]))
        own, indent, depth = self._words(node), parsed.indent(node), _depth(scope, node)
        rest = block[block.index(node) :]
        is_last = all(isinstance(s, ast.Pass) or is_docstring(s) for s in rest[1:])
        alone, with_rest = parsed.whole_lines(node), parsed.whole_lines(node, rest[-1])
        lines_after = lines_of(rest[-1]).stop - span.stop
        for piece in self._pieces:
            if piece.role == "head" and isinstance(node, ast.For | ast.While):
                end = parsed.end(node.iter if isinstance(node, ast.For) else node.test)
                for penalty, text in self._named(piece, after, 3.5):
                    why = _WHY["items"]
                    yield Edit(3.5 + penalty, node.lineno, parsed.start(node), end, text, why)
            if piece.role == "condition" and isinstance(node, _GUARDABLE):
                yield from self._guarded(node, piece, before)
            if piece.role != "statement":
                continue
            size = piece.template.count("\n")
            cost = 3 + 0.6 * size + 0.8 * abs(piece.depth - depth)
            if cost > CHEAP + 0.5 and not scope.thorough:
                continue
            lacking = piece.words not in self._has
            adding, why = cost + (-0.5 if lacking else 1.5), "a step was missing"
            leaves = piece.template.rpartition("\n")[2].startswith(("return", "break", "continue"))
            replacing = cost + 2 * (1 - _likeness(own, piece.words)) + 0.7 * (len(span) - 1)
            replacing -= 2 * isinstance(node, ast.Pass)
            least = min(adding, replacing)
            for penalty, text in (
                self._named(piece, before, least) if not is_docstring(node) else ()
            ):
                text, price = _indented(text, indent, self._step), replacing + penalty
                if not leaves:
                    yield parsed.insert(span.start, text, adding + penalty, why, node.lineno)
                yield Edit(price, node.lineno, *alone, text, "a step was wrong")
                if lines_after:
                    price += 0.7 * lines_after
                    yield Edit(price, node.lineno, *with_rest, text, "several steps were wrong")
            if is_last and not isinstance(node, JUMPS):
                adding -= 0.5 * leaves
                for penalty, text in self._named(piece, after, adding):
                    text = _indented(text, indent, self._step)
                    yield parsed.insert(span.stop, text, adding + penalty, why, node.lineno)

    def _guarded(self, node: ast.stmt, piece: _Piece, reach: tuple[str, ...]) -> Iterator[Edit]:
        parsed, indent = self._parsed, self._parsed.indent(node)
        cost = 4.5 if piece.words in self._has else 3.5
        for penalty, test in self._named(piece, reach, cost):
            text = f"{indent}if {test}:\n{parsed.moved(node, indent + self._step)}"
            why = "a statement lacked its condition"
            yield Edit(cost + penalty, node.lineno, *parsed.whole_lines(node), text, why)

    def _named(self, piece: _Piece, reach: tuple[str, ...], cost: float = 0) -> _Choices:
        """Its likeliest texts, short of those that would make an edit of this cost too dear."""
        if cost > self._dearest:
            return ()
        keys = [(variable, reach, variable in piece.introduced) for variable in piece.variables]
        for key in keys:
            if key not in self._choices:
                self._choices[key] = self._stand_ins(*key)
        found = _namings(piece, tuple(map(self._choices.__getitem__, keys)))
        return tuple(one for one in found if cost + one[0] <= self._dearest)

    def _stand_ins(self, variable: str, reach: Sequence[str], new: bool) -> _Choices:
        scope, lender = self._scope, self._lender
        kinds = lender.scope.kinds_of_name(variable)
        is_parameter = variable in self._parameters
        found = [(0.0, self._parameters[variable])] if is_parameter else []
        for name in dict.fromkeys([*reach, *(scope.bound if new else ())]):
            own = scope.kinds_of_name(name)
            if name != self._parameters.get(variable) and not (kinds and own and not kinds & own):
                likeness = _likeness(lender.uses.get(variable, set()), self._uses.get(name, set()))
                other_part = is_parameter or name in self._parameters.values()
                found.append((0.9 * (1 - likeness) * (name != variable) + 0.8 * other_part, name))
        if new and not is_parameter:
            fresh = (variable + str(n or "") for n in itertools.count() if n != 1)
            found.append((0.6, next(name for name in fresh if name not in self._taken)))
        elif not is_parameter and variable.isidentifier():
            places = (text for text, names in self._places if names.issubset(reach))
            found += [(0.9, text) for text in itertools.islice(places, 3)]
        return tuple(sorted(found)[:4])

    def rewritten(self) -> str:
        """The file, with the right version's body in place of this function's."""
        parsed, function = self._parsed, self._function
        piece = self._lender.whole_body()
        _, text = next(iter(self._named(piece, ())), (0, piece.filled(piece.variables)))
        body = [s for s in function.body if not is_docstring(s)] or function.body
        indent = parsed.indent(function) + self._step
        lines = _indented(text, indent, self._step)
        if not parsed.stands_alone(body[0]):
            start, lines = parsed.start(body[0]), "\n" + lines
        elif is_docstring(body[0]):
            start = parsed.whole_lines(body[-1])[1]
            lines = "\n" * (parsed.text[start - 1] != "\n") + lines
        else:
            start = parsed.whole_lines(body[0])[0]
        return parsed.text[:start] + lines + parsed.text[parsed.whole_lines(body[-1])[1] :]
