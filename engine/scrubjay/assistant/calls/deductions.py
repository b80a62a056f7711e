"""Edits that are read off the examples, where the others have to be guessed and tried.

If every call with an empty list should give 0, a first `if` can say so. If every result is right
but back to front, `return` can turn it round.
"""

import ast
import contextlib
import difflib
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

from scrubjay.assistant.calls.messages import ExampleCall, Observation
from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.edits.operands import is_value, literal_like
from scrubjay.assistant.edits.parsed import is_docstring
from scrubjay.assistant.edits.scope import EditScope
from scrubjay.source.parsing import parse_literal
from scrubjay.source.statements import lines_of

_UNKNOWN: Any = object()
_EVIDENCE = 8
"""Examples that a case needs, unless it is the empty one. So a few tests alone never make one."""
_EMPTY = "the empty case was not handled"
_END = "a case at one end was not handled"
# `{a}` is an argument that has items, `{n}` is a whole number, and `{x}` is any other argument.
_CASES = [
    ("not {a}", _EMPTY),
    ("{n} == 0", "the smallest case was not handled"),
    ("len({a}) <= 1", "the smallest cases were not handled"),
    ("len({a}) == 1", "the case of one item was not handled"),
    ("{n} <= 1", "the smallest cases were not handled"),
    ("{n} < 0", "a negative number was not handled"),
    ("{n} >= len({a})", _END),
    ("{x} not in {a}", "the case of a missing item was not handled"),
    *(
        (f"{guard} {{x}} {compared}", _END)
        for compared in ("<= {a}[0]", "< {a}[0]", ">= {a}[-1]", "> {a}[-1]")
        for guard in ("not {a} or", "{a} and")
    ),
]
_ANSWERS = ("{a}", "{n}", "len({a})", "len({a}) - 1", "{a}[0]", "{a}[-1]")
_FINISHES = [
    ("list({r})", "the result was not a list"),
    ("tuple({r})", "the result was not a tuple"),
    ("{r}[::-1]", "the order was the wrong way round"),
    ("{r}[:{n}]", "a limit was ignored"),
    ("[{r}]", "the result was not in a list"),
    ("{r}[0]", "the result was still inside a list"),
    ("''.join({r})", "the pieces were not joined"),
    ("str({r})", "the result was not text"),
]


@dataclass(frozen=True)
class _Guard:
    """Its texts call the arguments `{0}`, `{1}` and so on."""

    test: str
    answer: str
    cost: float
    why: str
    covers: frozenset[str]


class Deductions:
    """For one function. Only the expressions in this file are evaluated, on plain values."""

    def __init__(self, examples: Sequence[ExampleCall]) -> None:
        rows = ((e.arguments, _literal(e.arguments), _literal(e.returns)) for e in examples)
        self._rows = [row for row in rows if row[1] is not _UNKNOWN]
        columns = list(enumerate(zip(*(row[1] for row in self._rows), strict=False)))
        self._count = len(columns)
        self._roles = {
            "a": [at for at, values in columns if all(hasattr(v, "__len__") for v in values)],
            "n": [at for at, values in columns if all(type(v) is int for v in values)],
            "x": [at for at, _ in columns],
        }
        self._cases = list(self._find_cases())
        self._words = list(dict.fromkeys(word for row in self._rows for word in _words(row[1:])))
        self._characters = Counter("".join(self._words))

    def _filled(self, template: str) -> Iterator[str]:
        roles = [role for role in self._roles if f"{{{role}}}" in template]
        for places in itertools.product(*(self._roles[role] for role in roles)):
            if len(set(places)) == len(places):
                gaps = {role: f"{{{at}}}" for role, at in zip(roles, places, strict=True)}
                yield template.format(r="{r}", **gaps)

    def _find_cases(self) -> Iterator[_Guard]:
        for rank, (template, why) in enumerate(_CASES):
            for test in self._filled(template):
                truths = [_evaluated(test, row[1]) for row in self._rows]
                rows = list(itertools.compress(self._rows, truths))
                enough = 1 if rank < 2 else _EVIDENCE
                if _UNKNOWN in truths or not enough <= len(rows) <= 0.6 * len(truths) + 1:
                    continue
                constant = repr(rows[0][2]).replace("{", "{{").replace("}", "}}")
                for answer in (constant, *(t for a in _ANSWERS for t in self._filled(a))):
                    if all(_same(_evaluated(answer, row[1]), row[2]) for row in rows):
                        covers = frozenset(row[0] for row in rows)
                        yield _Guard(test, answer, 3 if rank < 2 else 4, why, covers)
                        break

    def edits(
        self, scope: EditScope, failing: Sequence[tuple[ExampleCall, Observation]]
    ) -> Iterator[Edit]:
        """`failing` are calls of this function, as it is now."""
        function, parsed = scope.owner, scope.parsed
        if not isinstance(function, ast.FunctionDef) or not failing:
            return
        names = [one.arg for one in (*function.args.posonlyargs, *function.args.args)]
        first = next((s for s in function.body if not is_docstring(s)), None)
        if len(names) < self._count or first is None or not parsed.stands_alone(first):
            return
        indent, line = parsed.indent(first), lines_of(first).start
        for case in self._cases:
            if any(example.arguments in case.covers for example, _ in failing):
                text = f"{indent}if {case.test}:\n{indent * 2}return {case.answer}\n"
                yield parsed.insert(line, text.format(*names), case.cost, case.why, function.lineno)
        results = [
            node.value for node in scope.nodes if isinstance(node, ast.Return) and node.value
        ]
        yield from self._unheard_of(scope)
        for finish, why in self._finishes(failing):
            for value in results:
                text = parsed.operand(value) if finish[0] == "{" else parsed.operand(value, 1)
                yield parsed.replace(value, finish.format(*names, r=text), 3, why)

    def _unheard_of(self, scope: EditScope) -> Iterator[Edit]:
        """A word or character that is in no example, where one much like it is."""
        for node in scope.nodes:
            match node:
                case ast.Constant(str(text)) if is_value(scope, node) and text not in self._words:
                    if len(text) == 1 and text not in self._characters:
                        others = [character for character, _ in self._characters.most_common(4)]
                    else:
                        others = difflib.get_close_matches(text, self._words[:200], 2, 0.8)
                    for other in others:
                        why = f"`{text!r}` is in none of the tests, where `{other!r}` is"
                        yield scope.parsed.replace(node, literal_like(scope, node, other), 3.5, why)

    def _finishes(
        self, failing: Sequence[tuple[ExampleCall, Observation]]
    ) -> Iterator[tuple[str, str]]:
        texts = ((e.arguments, seen.returns, e.returns) for e, seen in failing if not seen.raises)
        rows = [[*map(_literal, row)] for row in texts]
        for template, why in _FINISHES if rows else ():
            for finish in self._filled(template):
                if all(
                    _same(_evaluated(finish, given, got), wanted) for given, got, wanted in rows
                ):
                    yield finish, why


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _words(item)


def _same(got: Any, wanted: Any) -> bool:
    return got is not _UNKNOWN and type(got) is type(wanted) and got == wanted


@lru_cache(maxsize=4096)
def _literal(text: str | None) -> Any:
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return parse_literal(text or "")
    return _UNKNOWN


@lru_cache(maxsize=1024)
def _compiled(expression: str, count: int) -> CodeType:
    names = (f"given[{at}]" for at in range(count))
    return compile(expression.format(*names, r="result"), "<deduction>", "eval")


def _evaluated(expression: str, given: Any, result: Any = None) -> Any:
    with contextlib.suppress(TypeError, LookupError, SyntaxError, NameError):
        return eval(_compiled(expression, len(given)), {"given": given, "result": result})
    return _UNKNOWN
