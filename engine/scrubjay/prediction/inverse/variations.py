"""Values near a given one. These are only candidates: the model decides which of them fit."""

from collections.abc import Iterator, Sequence
from typing import Any

_PLACES = 8


def variations(value: Any, pool: Sequence[Any]) -> Iterator[Any]:
    """What `value` may have been one change ago. `pool` holds things that it may have lost."""
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (value - 1, value + 1, 0, value * 2, value * 10, -value, value + 2, value - 2)
    elif isinstance(value, dict):
        yield from _of_dict(value, pool)
    elif isinstance(value, set):
        members = [each for each in pool if isinstance(each, int | str | tuple)]
        yield from (value ^ {member} for member in members)
    elif isinstance(value, str):
        yield from _of_sequence(value, [*(each for each in pool if isinstance(each, str)), " "])
        yield from (value.lower(), value.swapcase(), value.upper(), list(value), value.split())
    elif isinstance(value, list | tuple):
        yield from _of_sequence(value, [type(value)([each]) for each in pool] if pool else [])
        if all(isinstance(item, str) for item in value):
            yield from ("".join(value), " ".join(value))


def _of_sequence(value: Any, pieces: Sequence[Any]) -> Iterator[Any]:
    yield value[:-1]
    for piece in pieces[:2]:
        yield from (value + piece, piece + value)
    yield from (value[::-1], value[1:])
    places = range(1, min(len(value), _PLACES))
    yield from (value[:place] + value[place + 1 :] for place in places)
    for piece in pieces[:1]:
        yield from (value[:place] + piece + value[place:] for place in places)
    for piece in pieces[2:]:
        yield from (value + piece, piece + value)


def _of_dict(value: dict[Any, Any], pool: Sequence[Any]) -> Iterator[Any]:
    yield dict(list(value.items())[:-1])
    for each in pool:
        if isinstance(each, tuple) and len(each) == 2 and isinstance(each[0], int | str):
            yield {**value, each[0]: each[1]}
    keys = [each for each in pool if isinstance(each, int | str)]
    for key in keys[:3]:
        if key not in value:
            yield from ({**value, key: each} for each in pool[:3])
        elif type(value[key]) is int:
            yield from ({**value, key: value[key] - 1}, {**value, key: value[key] + 1})
