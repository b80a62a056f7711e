"""Describes an operation's operands to the model, one position per element.

Each operand is described by itself, whatever the others are: nothing here compares two operands
or carries out an operation.
"""

import math
import unicodedata
import zlib
from typing import Any

from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled import vocabulary as v

Position = tuple[int, int, int, int, int, int, int, int, int]
"""Ids for: symbol, operation, place, index, index from the end, length, first character (or a
character's category), outer index (or first hash), and second hash. Those that do not apply are 0.
"""

MAX_PROMPT = 160

# Other operations see an element of a container as one position: its type, length and hash.
_LOOK_INSIDE = frozenset(
    {"sorted", "sort", "min", "max", "sum", "math.prod", "str", "repr", "format", "%", "dict"}
    | {"update", "startswith", "endswith", "<", "<=", ">", ">=", "range"}
)
_CONSTANTS = {None: v.NONE, True: v.TRUE, False: v.FALSE}


class Indescribable(Exception):
    """The model has no words for this. The text says why."""


class Prompt:
    """An operation as the model reads it."""

    def __init__(self, operation: Operation) -> None:
        if (operation.kind, operation.name) not in v.OPERATIONS:
            raise Indescribable(f"the model has not learned {operation.name}")
        self.operation_id = v.OPERATIONS[operation.kind, operation.name]
        self.operands: list[Any] = [*operation.operands, *(each for _, each in operation.keywords)]
        self.other_characters: list[str] = []
        self.positions: list[Position] = []
        self._look_inside = operation.name in _LOOK_INSIDE
        if len(self.operands) > v.MAX_OPERANDS:
            raise Indescribable(f"there are more than {v.MAX_OPERANDS} operands")
        names = [0] * len(operation.operands) + [_keyword(name) for name, _ in operation.keywords]
        # Attention looks only backward, so what is sought goes before what is searched.
        numbers = range(len(self.operands))
        for number in numbers if operation.name in ("in", "not in") else reversed(numbers):
            self._describe(self.operands[number], v.place(number), 0, names[number], 0, 0)

    def _describe(
        self, value: Any, place: int, depth: int, index: int, from_end: int, outer: int
    ) -> None:
        if len(self.positions) > MAX_PROMPT or depth > v.MAX_DEPTH:
            raise Indescribable("the operands are too large")
        symbol, length, initial, hashed = self._summary(value)
        first = second = 0
        if hashed:
            digest = zlib.crc32(_spelling(value).encode("utf-8", "replace"))
            first, second = v.FIRST_HASHES[digest >> 8 & 31], v.SECOND_HASHES[digest >> 20 & 31]
        self.positions.append(
            (
                symbol,
                self.operation_id,
                place + depth,
                index,
                from_end,
                length,
                initial,
                outer or first,
                second,
            )
        )
        if depth == 0 or (self._look_inside and hashed):
            if depth == 1:
                outer = v.OUTER_INDEXES[index - v.INDEXES.start]
            self._describe_inside(value, place, depth + 1, outer)
            if len(self.positions) > MAX_PROMPT:
                raise Indescribable("the operands are too large")

    def _summary(self, value: Any) -> tuple[int, int, int, bool]:
        """A value's symbol, length and first character, and whether there is more to it."""
        kind = type(value)
        if kind is int and -v.SMALL <= value <= v.SMALL:
            return v.integer(value), 0, 0, False
        if value is None or kind is bool:
            return _CONSTANTS[value], 0, 0, False
        if kind is float and value in v.INFINITIES:
            return v.INFINITIES[value], 0, 0, False
        if kind is int or kind is float:
            whole = _digits(value).partition(".")[0]
            signs = (
                (v.POSITIVE, v.NEGATIVE) if kind is int else (v.POSITIVE_FLOAT, v.NEGATIVE_FLOAT)
            )
            negative = math.copysign(1, value) < 0
            return signs[negative], v.LENGTHS[len(whole)], v.INITIALS[ord(whole[0])], True
        if kind is range or kind is slice:
            return v.CONTAINERS[kind], 0, 0, True
        if kind in v.CONTAINERS:
            initial = v.INITIALS[min(ord(value[0]), 128)] if kind is str and value else 0
            return v.CONTAINERS[kind], v.LENGTHS[min(len(value), 99)], initial, True
        if kind is type and value in v.TYPES:
            return v.TYPE_IDS[v.TYPES.index(value)], 0, 0, False
        raise Indescribable(f"the model has not learned values of type {kind.__name__}")

    def _describe_inside(self, value: Any, place: int, depth: int, outer: int) -> None:
        kind = type(value)
        if kind is int or (kind is float and value not in v.INFINITIES):
            self._describe_digits(_digits(value), place + min(depth, v.MAX_DEPTH), outer)
            return
        if kind not in v.CONTAINERS:
            return
        if kind is range or kind is slice:
            value = (value.start, value.stop, value.step)
        if len(value) > v.MAX_ELEMENTS:
            raise Indescribable(f"an operand has more than {v.MAX_ELEMENTS} elements")
        if kind is str or kind is bytes:
            text = value if kind is str else value.decode("latin-1")
            self._describe_text(text, place + min(depth, v.MAX_DEPTH), outer)
            return
        for i, element in enumerate(value):
            index, from_end = v.INDEXES[i], v.INDEXES_FROM_END[len(value) - i]
            self._describe(element, place, depth, index, from_end, outer)
            if kind is dict:
                under_value = v.place(v.operand_and_level(place)[0], in_value=True)
                self._describe(value[element], under_value, depth, index, from_end, outer)

    def _describe_digits(self, digits: str, place: int, outer: int) -> None:
        power = v.UNITS + len(digits.partition(".")[0])
        for digit in digits.replace(".", ""):
            power -= 1
            symbol, worth = v.ASCII[ord(digit)], v.POWERS_OF_TEN[power]
            self.positions.append((symbol, self.operation_id, place, worth, 0, 0, 0, outer, 0))

    def _describe_text(self, text: str, place: int, outer: int) -> None:
        for i, character in enumerate(text):
            code = ord(character)
            symbol, category = (v.ASCII[code], 0) if code < 128 else self._other(character)
            index, from_end = v.INDEXES[i], v.INDEXES_FROM_END[len(text) - i]
            self.positions.append(
                (symbol, self.operation_id, place, index, from_end, 0, category, outer, 0)
            )

    def _other(self, character: str) -> tuple[int, int]:
        if character not in self.other_characters:
            if len(self.other_characters) == len(v.OTHER_CHARACTERS):
                raise Indescribable("there are too many different characters beyond ASCII")
            self.other_characters.append(character)
        category = unicodedata.category(character)
        number = v.CATEGORIES.index(category) if category in v.CATEGORIES else -1
        return v.OTHER_CHARACTERS[self.other_characters.index(character)], v.CATEGORY_IDS[number]


def _keyword(name: str) -> int:
    if name not in v.KEYWORDS:
        raise Indescribable(f"the model has not learned the keyword {name}")
    return v.KEYWORD_IDS[v.KEYWORDS.index(name)]


def _digits(number: float) -> str:
    if not abs(number) < 10**v.MAX_DIGITS or "e" in (text := repr(abs(number))):
        raise Indescribable("a number is too large, too small or NaN")
    return text


def _spelling(value: object) -> str:
    try:
        return repr(value)
    except (ValueError, RecursionError) as error:
        raise Indescribable("the operands are too large") from error
