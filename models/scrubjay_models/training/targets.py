"""Writes a known outcome as the reply that the model should give.

Many replies spell one value. Each operation gets the one that follows its rule most simply,
because a choice that depended on chance likenesses would be noise to the learner.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.prompt import Prompt
from scrubjay_models.bundled.reply import ModelReply
from scrubjay_models.training.execution import execute

_CARRYING = frozenset({"+", "-", "*", "sum"})
_CALCULATING = _CARRYING | {"/", "//", "%", "**", "int", "float", "round", "pow", "ord", "<<"}
_TRIMMING = frozenset({"strip", "lstrip", "rstrip", "removeprefix", "removesuffix"})
_SPLITTING = frozenset({"split", "rsplit", "splitlines", "partition", "rpartition"})
_PADDING = frozenset({"center", "ljust", "rjust", "zfill"})
_CONVERTING = frozenset({"list", "tuple", "copy", "keys", "encode", "decode"})
_FIELD = re.compile(r"\{[^{}]*\}|%[-+0 ]?\d*(?:\.\d+)?[a-z]")


class _Unspellable(Exception):
    pass


def target(operation: Operation, prompt: Prompt, outcome: ModelReply) -> list[int]:
    if outcome.exception in v.EXCEPTIONS:
        return [v.EXCEPTION_IDS[v.EXCEPTIONS.index(outcome.exception)]]
    if outcome.exception:
        return [v.UNKNOWN]
    try:
        if outcome.changed is None:
            return _Writer(operation, prompt).result(outcome.value)
        changed = _Writer(operation, prompt).result(outcome.changed)
        return [v.CHANGED, *changed, *_Writer(operation, prompt).element(outcome.value)]
    except _Unspellable:
        return [v.UNKNOWN]


def _span(start: int, stop: int, operand: int = 0) -> list[int]:
    return [v.SPAN[operand], v.integer(start), v.integer(stop)]


def _runs(indexes: Sequence[int | None]) -> Iterable[tuple[int, int]]:
    """Start and stop of each stretch whose indexes count up by one. A None stands alone."""
    numbered = enumerate(indexes)
    for _, run in groupby(numbered, lambda pair: pair if pair[1] is None else pair[1] - pair[0]):
        places = [place for place, _ in run]
        yield places[0], places[-1] + 1


class _Writer:
    def __init__(self, operation: Operation, prompt: Prompt) -> None:
        self._operation = operation
        self._name = operation.name
        self._operands = prompt.operands
        self._first: Any = prompt.operands[0] if prompt.operands else None
        self._other_characters = prompt.other_characters
        self._quoted: set[tuple[int, int]] = set()

    def result(self, value: Any) -> list[int]:
        kind = type(value)
        calculated = self._name in _CALCULATING or self._name.startswith("math.")
        if kind in (int, float) and calculated:
            return self._number(value, units_first=self._name in _CARRYING)
        if kind not in (str, bytes, list, tuple, set, dict) or self._picks():
            return self.element(value)
        if self._name == "get" and self._operands[1].step in (None, 1):
            start, stop, _ = self._operands[1].indices(len(self._first))
            return _span(start, max(start, stop))
        if self._name in _TRIMMING:
            find = self._first.rfind if self._name == "removeprefix" else self._first.find
            start = find(value)
            return _span(start, start + len(value))
        return [v.CONTAINERS[kind], *self._pieces(value), v.END]

    def _picks(self) -> bool:
        """Whether the result is one of the operands' own parts."""
        if self._name == "get":
            return type(self._operands[1]) is not slice
        return self._name in ("min", "max")

    def _pieces(self, value: Any) -> list[int]:
        name, first = self._name, self._first
        if type(value) not in (set, dict):
            if name == "+":
                return [v.ALL[0], v.ALL[1]]
            if name == "*":
                repeated = int(type(first) in (int, bool))
                return [v.ALL[repeated]] * max(0, self._operands[1 - repeated])
        if name in _CONVERTING and self._operands and type(first) is not range:
            return [v.ALL[0]]
        if type(value) is str:
            return self._text(value)
        if name in _SPLITTING:
            return self._parts(value)
        if name == "append":
            return [v.ALL[0], v.OPERAND[1]]
        if name == "extend" and type(self._operands[1]) is not range:
            return [v.ALL[0], v.ALL[1]]
        if type(value) is list and name in ("set", "del", "insert", "pop", "remove"):
            return self._edited_list()
        if type(value) in (set, dict):
            return self._members(value)
        return [symbol for each in value for symbol in self.element(each)]

    def element(self, value: Any) -> list[int]:
        kind = type(value)
        if value is None or kind is bool:
            return [{None: v.NONE, True: v.TRUE, False: v.FALSE}[value]]
        if kind is int and abs(value) <= v.SMALL:
            return [v.integer(value)]
        if kind is float and value in v.INFINITIES:
            return [v.INFINITIES[value]]
        if kind is type and value in v.TYPES:
            return [v.TYPE_IDS[v.TYPES.index(value)]]
        if kind is str and len(value) == 1 and (value.isascii() or value in self._other_characters):
            return self._spell(value)
        if pointer := self._pointer(value):
            return pointer
        if kind is int or kind is float:
            return self._number(value, units_first=False)
        if kind is str:
            return [v.STR, *self._spell(value), v.END]
        if kind is range:
            value = (value.start, value.stop, value.step)
        elif kind not in (list, tuple):
            raise _Unspellable
        return [v.CONTAINERS[kind], *(s for each in value for s in self.element(each)), v.END]

    def _pointer(self, value: Any) -> list[int]:
        for number, operand in enumerate(self._operands):
            if operand is value:
                return [v.OPERAND[number]]
        for number, operand in enumerate(self._operands):
            if type(operand) not in (list, tuple, set, dict):
                continue
            views = [(v.ITEM[number], list(operand))]
            if type(operand) is dict:
                views.append((v.VALUE[number], list(operand.values())))
            if self._name in ("get", "pop", "values", "setdefault"):
                views.reverse()
            for pointer, elements in views:
                for index in self._likely_indexes(operand):
                    if elements[index] is value and (pointer, index) not in self._quoted:
                        self._quoted.add((pointer, index))
                        return [pointer, v.integer(index)]
        return []

    def _likely_indexes(self, operand: Any) -> Sequence[int]:
        """Where to look first, since one object can be at several indexes."""
        indexes = range(len(operand))
        if self._name in ("reversed", "reverse", "popitem"):
            return indexes[::-1]
        if self._name not in ("get", "pop", "setdefault") or operand is not self._first:
            return indexes
        key = self._operands[1] if len(self._operands) > 1 else -1
        if type(operand) is dict:
            return [list(operand).index(key)] if key in operand else []
        if type(operand) is set:
            return indexes
        return indexes[key] if type(key) is slice else [indexes[key]]

    def _number(self, value: float, units_first: bool) -> list[int]:
        if value in v.INFINITIES:
            return [v.INFINITIES[value]]
        if not abs(value) < 10**v.MAX_DIGITS or "e" in repr(value):
            raise _Unspellable
        if units_first and type(value) is int:
            sign = v.NEGATIVE if value < 0 else v.POSITIVE
            return [sign, *self._spell(str(abs(value))[::-1]), v.END]
        return [v.NUMERAL, *self._spell(repr(value)), v.END]

    def _spell(self, text: str) -> list[int]:
        others = self._other_characters
        try:
            return [
                v.ASCII[ord(c)] if c < "\x80" else v.OTHER_CHARACTERS[others.index(c)] for c in text
            ]
        except ValueError:
            raise _Unspellable from None

    def _text(self, text: str) -> list[int]:
        name, first = self._name, self._first
        if name == "join":
            return self._joined()
        if name == "replace" and self._operands[1]:
            parts = first.split(self._operands[1], *self._operands[3:])
            return self._parts(parts, between=[v.OPERAND[2]])
        if name == "%" or (name == "format" and self._operation.kind == "method"):
            return self._filled(text)
        if name in _PADDING or name in ("str", "repr", "format"):
            return self._around(text, [0])
        return self._spell(text)

    def _around(self, text: str, operands: Iterable[int]) -> list[int]:
        """Spells text, quoting the first of these operands that is within it."""
        for number in operands:
            inner = self._operands[number]
            if type(inner) is str and inner and inner in text:
                cut = text.rpartition if self._name in ("rjust", "zfill") else text.partition
                before, _, after = cut(inner)
                return [*self._spell(before), v.OPERAND[number], *self._spell(after)]
        return self._spell(text)

    def _joined(self) -> list[int]:
        if not self._first:
            return [v.ALL[1]]
        symbols: list[int] = []
        for index in range(len(self._operands[1])):
            symbols += [v.OPERAND[0], v.ITEM[1], v.integer(index)]
        return symbols[1:]

    def _parts(self, parts: Sequence[str], between: Sequence[int] = ()) -> list[int]:
        separator = self._operands[1] if len(self._operands) > 1 else None
        gap = len(separator) if type(separator) is str and "partition" not in self._name else 0
        symbols: list[int] = []
        cursor = 0
        for part in parts:
            start = self._first.find(part, cursor)
            symbols += [*between, *_span(start, start + len(part))]
            cursor = start + len(part) + gap
        return symbols[len(between) :]

    def _filled(self, text: str) -> list[int]:
        template = self._first
        literals = _FIELD.split(template)
        match = re.fullmatch("(.*?)".join(map(re.escape, literals)), text, re.DOTALL)
        if match is None:
            return self._spell(text)
        starts = [0, *(field.end() for field in _FIELD.finditer(template))]
        symbols: list[int] = []
        for i, (start, literal) in enumerate(zip(starts, literals, strict=True)):
            if i:
                numbers = range(1, len(self._operands))
                symbols += self._around(match[i], [*numbers[i - 1 :], *numbers])
            if literal:
                symbols += _span(start, start + len(literal))
        return symbols

    def _edited_list(self) -> list[int]:
        """Repeats the edit on a list of indexes, which shows where each element went."""
        kind, name, rest = self._operation.kind, self._name, self._operands[1:]
        spliced = name == "set" and type(rest[0]) is slice
        if name == "remove":
            name, rest = "pop", [self._first.index(rest[0])]
        elif name in ("set", "insert"):
            rest = [rest[0], [None] if spliced else None]
        sources = execute(Operation(kind, name, (list(range(len(self._first))), *rest))).changed
        if sources is None:
            raise _Unspellable
        symbols: list[int] = []
        for start, stop in _runs(sources):
            if sources[start] is None:
                symbols.append(v.ALL[2] if spliced else v.OPERAND[2])
            else:
                symbols += _span(sources[start], sources[stop - 1] + 1)
        return symbols

    def _members(self, value: Any) -> list[int]:
        """A dict or set: what is kept of the first operand is quoted, and the rest is spelled."""
        first, keys = self._first, list(value)
        if type(value) is set:
            seen = [e for each in self._operands if isinstance(each, Iterable) for e in each]
            keys.sort(key=(seen + self._operands).index)
        kept = {}
        if type(first) is type(value) and "fromkeys" not in self._name:
            kept = {key: index for index, key in enumerate(first)}
            if self._name == "set" and self._operation.kind == "subscript":
                kept.pop(self._operands[1], None)
            if type(value) is dict:
                kept = {k: i for k, i in kept.items() if k in value and value[k] is first[k]}
        symbols: list[int] = []
        for start, stop in _runs([kept.get(key) for key in keys]):
            key = keys[start]
            if key in kept:
                symbols += _span(kept[key], kept[keys[stop - 1]] + 1)
            elif self._operation.kind == "subscript":
                symbols += [v.OPERAND[1], v.OPERAND[2]]
            else:
                symbols += self.element(key)
                symbols += self.element(value[key]) if type(value) is dict else []
        return symbols
