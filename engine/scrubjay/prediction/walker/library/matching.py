"""Matching a regular expression, one character at a time.

The model cannot be asked about a pattern whole. So this follows the pattern's structure, with its
repeats and its backtracking, as the walker follows a program's. Whether a character fits is never
decided here: each such test is a question, such as `'a' <= 'k'` or `'7'.isdecimal()`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any, TypeAlias

from scrubjay.prediction.abstention import Abstention

Spans: TypeAlias = tuple[tuple[int, int], ...]
"""Each group's start and end. While matching, the first holds the number of the last one closed."""
Node: TypeAlias = tuple[str, Any]
Ways: TypeAlias = Iterator[tuple[int, Spans]]

_MOST_TESTS = 200_000
_ONE_CHARACTER = frozenset({"LITERAL", "NOT_LITERAL", "ANY", "IN"})
_UNSET = (-1, -1)


@lru_cache(maxsize=1_024)
def _parsed(pattern: re.Pattern[str]) -> Sequence[Node]:
    return _named(_parser.parse(pattern.pattern, pattern.flags))  # type: ignore[no-any-return]


def _named(part: Any) -> Any:
    """The parser's tree as nested tuples, with its constants as their names."""
    if isinstance(part, _parser.SubPattern | list | tuple):
        return tuple(map(_named, part))
    return "MAXREPEAT" if part is _parser.MAXREPEAT else getattr(part, "name", part)


class Matcher:
    def __init__(self, ask: Callable[..., Any], pattern: re.Pattern[str], text: str) -> None:
        self._ask, self._pattern, self._text = ask, pattern, text
        self._verdicts: dict[tuple[int, str, int], bool] = {}
        self._tests = 0

    def match(
        self, start: int, whole: bool = False, empty: bool = True
    ) -> tuple[Spans, int] | None:
        """The groups' spans, and the number of the last group that closed, or 0."""
        spans = ((0, 0), *[_UNSET] * self._pattern.groups)
        for end, found in self._sequence(_parsed(self._pattern), start, spans, self._pattern.flags):
            if (not whole or end == len(self._text)) and (empty or end > start):
                return ((start, end), *found[1:]), found[0][0]
        return None

    def search(self, start: int, empty: bool = True) -> tuple[Spans, int] | None:
        for at in range(start, len(self._text) + 1):
            if found := self.match(at, empty=empty or at > start):
                return found
        return None

    def _sequence(self, nodes: Sequence[Node], at: int, spans: Spans, flags: int) -> Ways:
        for number, node in enumerate(nodes):
            if node[0] not in _ONE_CHARACTER:
                for end, found in self._ways(node, at, spans, flags):
                    yield from self._sequence(nodes[number + 1 :], end, found, flags)
                return
            if not self._fits(node, at, flags):
                return
            at += 1
        yield at, spans

    def _ways(self, node: Node, at: int, spans: Spans, flags: int) -> Ways:
        self._count()
        match node:
            case "BRANCH", (_, options):
                for option in options:
                    yield from self._sequence(option, at, spans, flags)
            case "SUBPATTERN", (group, added, removed, inner):
                for end, found in self._sequence(inner, at, spans, flags & ~removed | added):
                    if group:
                        found = ((group, 0), *found[1:group], (at, end), *found[group + 1 :])
                    yield end, found
            case "MAX_REPEAT" | "MIN_REPEAT" as kind, (least, most, inner):
                most = len(self._text) + least + 1 if most == "MAXREPEAT" else most
                yield from self._repeat(inner, least, most, kind == "MAX_REPEAT", at, spans, flags)
            case "AT", place:
                yield from [(at, spans)] * self._is_at(place, at, flags)
            case "ASSERT" | "ASSERT_NOT" as kind, (direction, inner):
                starts = [at] if direction > 0 else range(at, -1, -1)
                ways = (
                    way for start in starts for way in self._sequence(inner, start, spans, flags)
                )
                way = next((way for way in ways if direction > 0 or way[0] == at), None)
                if (way is not None) == (kind == "ASSERT"):
                    yield at, way[1] if way else spans
            case "GROUPREF", group if not flags & re.IGNORECASE:
                start, end = spans[group]
                here = self._text[at : at + end - start]
                if start >= 0 and self._ask("binary", "==", here, self._text[start:end]):
                    yield at + end - start, spans
            case "GROUPREF_EXISTS", (group, present, absent):
                chosen = present if spans[group] != _UNSET else absent
                yield from self._sequence(chosen or (), at, spans, flags)
            case "FAILURE", _:
                pass
            case _:
                raise Abstention("The predictor does not follow this part of the pattern.")

    def _repeat(
        self, inner: Any, least: int, most: int, greedy: bool, at: int, spans: Spans, flags: int
    ) -> Ways:
        if len(inner) == 1 and inner[0][0] in _ONE_CHARACTER:
            # A loop, since a long run of characters would be too deep for recursion.
            end = at
            while True:
                if not greedy and end - at >= least:
                    yield end, spans
                if end - at >= most or not self._fits(inner[0], end, flags):
                    break
                end += 1
            yield from ((each, spans) for each in range(end, at + least - 1, -1) if greedy)
            return
        if not greedy and least <= 0:
            yield at, spans
        for end, found in self._sequence(inner, at, spans, flags) if most else ():
            if end > at or least > 0:
                yield from self._repeat(inner, least - 1, most - 1, greedy, end, found, flags)
            else:
                yield end, found
        if greedy and least <= 0:
            yield at, spans

    def _count(self) -> None:
        self._tests += 1
        if self._tests > _MOST_TESTS:
            raise Abstention("Matching this pattern would take too many steps.")

    def _is_at(self, place: str, at: int, flags: int) -> bool:
        size, by_line = len(self._text), bool(flags & re.MULTILINE)
        if place.startswith("AT_BEGINNING"):
            return at == 0 or (by_line and place == "AT_BEGINNING" and self._is_newline(at - 1))
        if place.startswith("AT_END"):
            may_end = place == "AT_END" and (by_line or at == size - 1)
            return at == size or (may_end and self._is_newline(at))
        before, after = (at > 0 and self._fits(_WORD, at - 1, flags)), self._fits(_WORD, at, flags)
        return size > 0 and (before != after) == (place == "AT_BOUNDARY")

    def _is_newline(self, at: int) -> bool:
        return bool(self._ask("binary", "==", self._text[at], "\n"))

    def _fits(self, node: Node, at: int, flags: int) -> bool:
        self._count()
        if at >= len(self._text):
            return False
        key = (id(node), self._text[at], flags)
        if key not in self._verdicts:
            self._verdicts[key] = self._test(node, self._text[at], flags)
        return self._verdicts[key]

    def _test(self, node: Node, character: str, flags: int) -> bool:
        kind, detail = node
        if kind == "ANY":
            return bool(flags & re.DOTALL) or not self._ask("binary", "==", character, "\n")
        options = detail if kind == "IN" else [("LITERAL", detail)]
        is_negated = kind == "NOT_LITERAL" or options[0][0] == "NEGATE"
        return any(self._is_one(option, character, flags) for option in options) != is_negated

    def _is_one(self, option: Node, character: str, flags: int) -> bool:
        ask, ignores_case = self._ask, flags & re.IGNORECASE
        match option:
            case "LITERAL", code if ignores_case and chr(code).lower() != chr(code).upper():
                return bool(
                    ask("binary", "==", ask("method", "lower", character), chr(code).lower())
                )
            case "LITERAL", code:
                return bool(ask("binary", "==", character, chr(code)))
            case "RANGE", (low, high):
                cases = ("lower", "upper") if ignores_case else ()
                forms = [ask("method", case, character) for case in cases] or [character]
                return any(self._is_between(low, form, high) for form in forms)
            case "CATEGORY", name:
                method = _CATEGORIES[name.rpartition("_")[2]]
                fits = ask("method", method, character) or (
                    method == "isalnum" and ask("binary", "==", character, "_")
                )
                fits = fits and (not flags & re.ASCII or ask("method", "isascii", character))
                return bool(fits) != ("NOT" in name)
        return False

    def _is_between(self, low: int, character: str, high: int) -> bool:
        """The model knows the order of ASCII characters alone."""
        if not self._ask("method", "isascii", character):
            if high < 128:
                return False
            raise Abstention("The model does not know the order of characters beyond ASCII.")
        if low >= 128:
            return False
        code = self._ask("call", "ord", character)
        fits = self._ask("binary", "<=", low, code)
        return bool(fits and (high >= 128 or self._ask("binary", "<=", code, high)))


_WORD: Node = ("IN", (("CATEGORY", "CATEGORY_WORD"),))
_CATEGORIES = {"DIGIT": "isdecimal", "SPACE": "isspace", "WORD": "isalnum"}
