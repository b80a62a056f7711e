"""Edits that take an expression or a statement from a right version, in the program's own names."""

import ast
import copy
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.operands import is_value
from scrubjay.assistant.edits.parsed import ATOM, Parsed, binding, blocks_of, is_docstring
from scrubjay.assistant.edits.scope import (
    CHEAP,
    EditScope,
    Function,
    Types,
    names_in,
    parameters,
    scopes,
)
from scrubjay.source.statements import lines_of

_GAP = re.compile(r"__gap(\d+)__")
_WORD = re.compile(r"\w+|[^\w\s]")
_NAMINGS = 5
_LONGEST_RUN = 3
_JUMPS = ast.Return | ast.Raise | ast.Break | ast.Continue
_WHY = {
    "condition": "a condition was wrong",
    "items": "a loop went over the wrong items",
    "result": "the wrong value was returned",
    "value": "a value was worked out wrongly",
}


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


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(1, len(one | other))


def _outline(scope: EditScope, text: str) -> set[str]:
    words = ["_" if word in scope.bound else word for word in _WORD.findall(text)]
    return {*words, *map(" ".join, itertools.pairwise(words))}


class Lender:
    """One function of the right version."""

    def __init__(self, text: str, tree: ast.Module, function: str, types: Types) -> None:
        self._definitions = {n.name: n for n in tree.body if isinstance(n, Function)}
        self.function = self._definitions[function]
        self.scope = next(s for s in scopes(Parsed(text, tree), types) if s.owner is self.function)
        self.uses = _uses(self.scope)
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
        self._namings: dict[tuple[_Piece, tuple[str, ...]], list[tuple[float, str]]] = {}
        self._pieces = [p for p in lender.pieces if p.helpers <= scope.defined]
        first = scope.owner.body[0]
        alone = self._parsed.stands_alone(first)
        self._step = self._parsed.indent(first).removeprefix(self._parsed.indent(scope.owner))
        self._step = self._step if alone and self._step else "    "

    def edits(self, lines: Mapping[int, float]) -> Iterator[Edit]:
        scope = self._scope
        statements = [node for node in scope.nodes if isinstance(node, ast.stmt)]
        has = {frozenset(_outline(scope, ast.unparse(node))) for node in statements}
        outlines = {p: _outline(scope, p.outline) for p in self._pieces}
        for node in scope.nodes:
            if getattr(node, "lineno", 0) not in lines:
                continue
            if isinstance(node, ast.expr) and is_value(scope, node):
                yield from self._expressions(node, outlines)
            elif isinstance(node, ast.stmt) and self._parsed.stands_alone(node):
                yield from self._statements(node, outlines, has)

    def _expressions(self, node: ast.expr, outlines: Mapping[_Piece, set[str]]) -> Iterator[Edit]:
        parsed, role = self._parsed, _role(self._parsed, node)
        if any(
            isinstance(a, ast.JoinedStr | ast.Raise | ast.Assert) for a in parsed.ancestors(node)
        ):
            return
        own, reach = _outline(self._scope, parsed.source(node)), tuple(self._scope.reach(node))
        is_whole = isinstance(parsed.parents[node], ast.stmt)
        for piece in self._pieces:
            likeness = _likeness(own, outlines[piece])
            fits = piece.role == role and (role != "value" or is_whole or likeness > 0.25)
            near = is_whole and {role, piece.role} == {"value", "result"}
            if not (fits or near) or (
                likeness < 0.2 and role == "value" and not self._scope.thorough
            ):
                continue
            for penalty, text in self._named(piece, reach):
                cost = 2 + 2.5 * (1 - likeness) + penalty + (role == "value") + near
                yield parsed.replace(node, text, cost, _WHY[role], piece.holds)
                if role == "condition" and is_whole and self._scope.thorough:
                    why, both = "a condition was incomplete", parsed.operand(node, 3)
                    for word, holds in (("and", 3), ("or", 2)):
                        yield parsed.replace(node, f"{both} {word} {text}", 5 + penalty, why, holds)
                    opposite = f"not {text}" if piece.holds == ATOM else f"not ({text})"
                    yield parsed.replace(node, opposite, 5.5 + penalty, _WHY[role], 4)

    def _statements(
        self, node: ast.stmt, outlines: Mapping[_Piece, set[str]], has: set[frozenset[str]]
    ) -> Iterator[Edit]:
        scope, parsed = self._scope, self._parsed
        if parsed.source(node).startswith("elif") or isinstance(node, Function | ast.ClassDef):
            return
        block = next(b for b in blocks_of(parsed.parents[node]) if node in b)
        before, span = tuple(scope.reach(node)), lines_of(node)
        after = tuple(dict.fromkeys([*before, *(n for n in scope.bound if scope.bound[n] in span)]))
        own, indent = _outline(scope, ast.unparse(node)), parsed.indent(node)
        for piece in self._pieces:
            if piece.role == "head" and isinstance(node, ast.For | ast.While):
                end = parsed.end(node.iter if isinstance(node, ast.For) else node.test)
                for penalty, text in self._named(piece, after):
                    why = _WHY["items"]
                    yield Edit(3.5 + penalty, node.lineno, parsed.start(node), end, text, why)
            if piece.role != "statement":
                continue
            size = piece.template.count("\n")
            cost = 3 + 0.6 * size + 0.8 * abs(piece.depth - _depth(scope, node))
            if cost > CHEAP + 0.5 and not scope.thorough:
                continue
            lacking = frozenset(outlines[piece]) not in has
            adding, why = cost + (-0.5 if lacking else 1.5), "a step was missing"
            leaves = piece.template.rpartition("\n")[2].startswith(("return", "break", "continue"))
            for penalty, text in self._named(piece, before) if not is_docstring(node) else ():
                text = self._indented(text, indent)
                if not leaves:
                    yield parsed.insert(span.start, text, adding + penalty, why, node.lineno)
                price = (
                    cost
                    + penalty
                    + 2 * (1 - _likeness(own, outlines[piece]))
                    + 0.7 * (len(span) - 1)
                )
                price -= 2 * isinstance(node, ast.Pass)
                yield Edit(price, node.lineno, *parsed.whole_lines(node), text, "a step was wrong")
                rest = block[block.index(node) :]
                if len(rest) > 1:
                    price += 0.7 * (lines_of(rest[-1]).stop - span.stop)
                    whole = parsed.whole_lines(node, rest[-1])
                    yield Edit(price, node.lineno, *whole, text, "several steps were wrong")
            last = all(
                isinstance(s, ast.Pass) or is_docstring(s) for s in block[block.index(node) + 1 :]
            )
            for penalty, text in self._named(piece, after) if last else ():
                if not isinstance(node, _JUMPS):
                    text = self._indented(text, indent)
                    yield parsed.insert(
                        span.stop, text, adding + penalty - 0.5 * leaves, why, node.lineno
                    )
            if piece.template.startswith("if ") and not isinstance(node, ast.Pass):
                yield from self._guarded(node, piece, before)

    def _guarded(self, node: ast.stmt, piece: _Piece, reach: tuple[str, ...]) -> Iterator[Edit]:
        parsed, indent = self._parsed, self._parsed.indent(node)
        for penalty, text in self._named(piece, reach):
            head = text.partition("\n")[0]
            text = f"{indent}{head}\n{parsed.moved(node, indent + self._step)}"
            why = "a statement lacked its condition"
            yield Edit(4 + penalty, node.lineno, *parsed.whole_lines(node), text, why)

    def _indented(self, text: str, indent: str) -> str:
        lines = (line for line in text.split("\n") if line)
        levels = ((len(line) - len(line.lstrip(" ")), line.lstrip(" ")) for line in lines)
        return "".join(f"{indent}{self._step * (n // 4)}{line}\n" for n, line in levels)

    def _named(self, piece: _Piece, reach: tuple[str, ...]) -> list[tuple[float, str]]:
        """Its text under the likeliest ways to fill the gaps, each with how unlikely it is."""
        if (piece, reach) not in self._namings:
            options = [self._stand_ins(v, reach, v in piece.introduced) for v in piece.variables]
            ways: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
            for choices in options:
                longer = (
                    (a + b, (*names, n)) for a, names in ways for b, n in choices if n not in names
                )
                ways = sorted(longer)[: 2 * _NAMINGS]
            self._namings[piece, reach] = [(d, piece.filled(names)) for d, names in ways[:_NAMINGS]]
        return self._namings[piece, reach]

    def _stand_ins(self, variable: str, reach: Sequence[str], new: bool) -> list[tuple[float, str]]:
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
            taken = scope.defined | names_in(self._function)
            fresh = (variable + str(n or "") for n in itertools.count() if n != 1)
            found.append((0.6, next(name for name in fresh if name not in taken)))
        elif not is_parameter and variable.isidentifier():
            places = (p for p in scope.places if names_in(p) <= {*reach})
            found += [(0.9, scope.parsed.source(place)) for place in itertools.islice(places, 3)]
        return sorted(found)[:4]

    def rewritten(self) -> str:
        """The file, with the right version's body in place of this function's."""
        parsed, function = self._parsed, self._function
        piece = self._lender.whole_body()
        _, text = next(iter(self._named(piece, ())), (0, piece.filled(piece.variables)))
        body = [s for s in function.body if not is_docstring(s)] or function.body
        indent = parsed.indent(function) + self._step
        lines = self._indented(text, indent)
        if not parsed.stands_alone(body[0]):
            start, lines = parsed.start(body[0]), "\n" + lines
        elif is_docstring(body[0]):
            start = parsed.whole_lines(body[-1])[1]
            lines = "\n" * (parsed.text[start - 1] != "\n") + lines
        else:
            start = parsed.whole_lines(body[0])[0]
        return parsed.text[:start] + lines + parsed.text[parsed.whole_lines(body[-1])[1] :]
