"""Reads the model's reply, symbol by symbol, into the value that it spells.

    reply   = exception | UNKNOWN | [CHANGED value] value
    value   = constant | small integer | type | character | number | pointer | container
    number  = (POSITIVE | NEGATIVE) digits-from-the-units END | NUMERAL characters END
    pointer = OPERAND | ITEM index | VALUE index | SPAN start stop
    container = (STR | LIST | ...) (value | ALL)* END

A pointer quotes a part of one operand. The reader never learns which operation was asked: the
model chooses every pointer, and an index that is out of range makes the reply garbled.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeVar

from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.prompt import Position, Prompt

T = TypeVar("T")
Reading = Generator[Position, int, T]
"""Yields the position to give the network next, and is sent the symbol that it chose."""

MAX_REPLY = 96

_CONSTANTS: dict[int, object] = {v.NONE: None, v.TRUE: True, v.FALSE: False}
_CONSTANTS |= {symbol: value for value, symbol in v.INFINITIES.items()}
_KINDS = {symbol: kind for kind, symbol in v.CONTAINERS.items()}


class Garbled(Exception):
    """The symbols spell nothing."""


class Declined(Exception):
    """The model said that it cannot spell the answer."""


@dataclass(frozen=True)
class ModelReply:
    value: Any = None
    changed: Any = None
    exception: str | None = None


def read_reply(prompt: Prompt) -> Reading[ModelReply]:
    try:
        return (yield from _Reader(prompt).reply())
    except (TypeError, ValueError, IndexError) as error:
        raise Garbled(str(error)) from error


class _Reader:
    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self._last = v.REPLY
        # Where the reply has got to, which the network is told with each symbol.
        self._depth = 0
        self._context = 0
        self._index = 0
        self._pieces = 0

    def reply(self) -> Reading[ModelReply]:
        symbol = yield from self._next()
        if symbol == v.UNKNOWN:
            raise Declined
        if symbol in v.EXCEPTION_IDS:
            return ModelReply(exception=v.EXCEPTIONS[symbol - v.EXCEPTION_IDS.start])
        changed = None
        if symbol == v.CHANGED:
            changed = yield from self._value((yield from self._next()))
            symbol = yield from self._next()
        return ModelReply((yield from self._value(symbol)), changed)

    def _next(self, role: int = 0) -> Reading[int]:
        self._last = yield (
            self._last,
            self._prompt.operation_id,
            v.REPLY_DEPTHS[self._depth],
            self._index,
            self._pieces,
            self._context,
            role,
            0,
            0,
        )
        return self._last

    def _value(self, symbol: int) -> Reading[Any]:
        if symbol in v.INTEGERS:
            return symbol - v.integer(0)
        if symbol in v.ASCII:
            return chr(symbol - v.ASCII.start)
        if symbol in v.OTHER_CHARACTERS:
            return self._prompt.other_characters[symbol - v.OTHER_CHARACTERS.start]
        if symbol in _CONSTANTS:
            return _CONSTANTS[symbol]
        if symbol in v.TYPE_IDS:
            return v.TYPES[symbol - v.TYPE_IDS.start]
        if symbol in v.POINTERS:
            return (yield from self._quote(symbol))
        if symbol in _KINDS or symbol in (v.POSITIVE, v.NEGATIVE, v.NUMERAL):
            return _assemble(symbol, (yield from self._elements(symbol)))
        raise Garbled("a value was expected")

    def _operand(self, pointer: int) -> Any:
        return self._prompt.operands[(pointer - v.POINTERS.start) % v.MAX_OPERANDS]

    def _quote(self, pointer: int) -> Reading[Any]:
        operand = self._operand(pointer)
        if pointer in v.OPERAND:
            return operand
        if type(operand) not in (str, bytes, list, tuple, set, dict) or pointer in v.ALL:
            raise Garbled("there is nothing to point at")
        start = yield from self._bound(0, len(operand), 0)
        if pointer in v.ITEM:
            return list(operand)[start]
        if pointer in v.VALUE and type(operand) is dict:
            return list(operand.values())[start]
        if pointer not in v.SPAN:
            raise Garbled("there is nothing to point at")
        stop = yield from self._bound(start, len(operand), v.AWAITING_STOP)
        if type(operand) is dict:
            return dict(list(operand.items())[start:stop])
        return (list(operand) if type(operand) is set else operand)[start:stop]

    def _bound(self, lowest: int, highest: int, role: int) -> Reading[int]:
        index = (yield from self._next(role)) - v.integer(0)
        if not lowest <= index <= highest:
            raise Garbled("an index is out of range")
        return index

    def _elements(self, opening: int) -> Reading[list[Any]]:
        outside = self._depth, self._context, self._index, self._pieces
        self._depth += 1
        self._context = v.REPLY_CONTEXTS[opening - v.POSITIVE]
        elements: list[Any] = []
        for pieces in range(MAX_REPLY):
            count = len(elements) // 2 if opening == v.DICT else len(elements)
            by_power = opening in (v.POSITIVE, v.NEGATIVE)
            self._index = (
                v.POWERS_OF_TEN[v.UNITS + count] if by_power else v.INDEXES[min(count, 99)]
            )
            self._pieces = v.PIECE_COUNTS[pieces]
            awaits_value = opening == v.DICT and len(elements) % 2
            symbol = yield from self._next(v.AWAITING_VALUE if awaits_value else 0)
            if symbol == v.END:
                break
            piece = self._operand(symbol) if symbol in v.ALL else (yield from self._value(symbol))
            elements += _spread(piece, symbol, opening)
        self._depth, self._context, self._index, self._pieces = outside
        return elements


def _spread(piece: Any, symbol: int, opening: int) -> list[Any]:
    """The elements that one piece adds to the container being spelled."""
    if opening in (v.STR, v.BYTES):
        if type(piece) is bytes:
            piece = piece.decode("ascii")
        return list("".join(piece) if symbol in v.ALL else "" + piece)
    if symbol in v.ALL or (symbol in v.SPAN and type(piece) is not str):
        if type(piece) is range:
            raise Garbled("a range has no elements to quote")
        if opening == v.DICT:
            return [part for pair in dict.items(piece) for part in pair]
        return list(piece)
    return [piece]


def _assemble(opening: int, elements: list[Any]) -> object:
    if opening in (v.POSITIVE, v.NEGATIVE):
        return int("-" * (opening == v.NEGATIVE) + "".join(reversed(elements)))
    if opening == v.NUMERAL:
        text = "".join(elements)
        return float(text) if "." in text else int(text)
    if opening in (v.STR, v.BYTES):
        text = "".join(elements)
        return text if opening == v.STR else text.encode("ascii")
    if opening == v.DICT:
        return dict(zip(elements[::2], elements[1::2], strict=True))
    if opening in (v.RANGE, v.SLICE):
        return _KINDS[opening](*elements)
    return _KINDS[opening](elements)
