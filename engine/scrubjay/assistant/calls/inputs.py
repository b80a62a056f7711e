"""More calls like the ones that were seen, and smaller versions of a call."""

import contextlib
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any

from scrubjay.assistant.calls.shapes import (
    Collection,
    Draw,
    Text,
    ValuePattern,
    is_sorted,
    shape_of,
)
from scrubjay.source.parsing import parse_literal

_SIZES = (0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8)


def size_of(arguments: str) -> tuple[int, int, int, str]:
    """Orders calls from the simplest: by items, by length, and then by their digits."""
    digits = sum(int(character) for character in arguments if character in "0123456789")
    return arguments.count(", "), len(arguments.replace(",)", ")")), digits, arguments


def parsed_arguments(calls: Sequence[str]) -> list[list[Any]]:
    found = []
    for call in calls:
        with contextlib.suppress(ValueError, SyntaxError):
            found.append(parse_literal(call))
    return found


class Inputs:
    """The arguments that one function may be given. A call's arguments are a list's literal."""

    def __init__(self, calls: Sequence[str], hints: Sequence[Any] = ()) -> None:
        self.known = known = parsed_arguments(calls)
        columns = range(max(map(len, known), default=0))
        self.shapes = [shape_of([row[at] for row in known if at < len(row)]) for at in columns]
        self.counts: dict[int, int] = {}
        """Arguments that count the items of another, and so stay within its length."""
        self._hints = hints
        self._share_words()
        lists = [at for at, _ in self.collections()]
        rows = [row for row in known if len(row) == len(self.shapes)]
        alike = len(lists) > 1 and all(len({len(row[at]) for at in lists}) == 1 for row in rows)
        self.same_length = lists if alike else []

    def collections(self) -> list[tuple[int, Collection]]:
        return [(at, s) for at, s in enumerate(self.shapes) if isinstance(s, Collection)]

    def _share_words(self) -> None:
        """An argument that is one of the words in another is drawn from the same words."""
        inner = [leaf for shape in self.shapes for leaf in shape.leaves() if isinstance(leaf, Text)]
        for at, shape in enumerate(self.shapes):
            for leaf in inner if isinstance(shape, Text) else ():
                if leaf.is_word and set(shape.seen) & set(leaf.seen):
                    self.shapes[at] = Text([*shape.seen, *leaf.seen], "field")

    def made(self, count: int, seed: int = 0) -> list[str]:
        """Up to `count` different calls, the simplest first."""
        chance = random.Random(seed)
        found: set[str] = set()
        for size in itertools.islice(itertools.cycle(_SIZES), 3 * count if self.known else 0):
            arguments = self._one(Draw(chance, size, self._hints))
            if self._allows(arguments):
                found.add(repr(arguments))
            if len(found) == count:
                break
        return sorted(found, key=size_of)

    def _one(self, draw: Draw) -> list[Any]:
        shapes = self.shapes[: len(draw.chance.choice(self.known))]
        length = draw.chance.randint(draw.size // 2, draw.size)
        values: dict[int, Any] = {}
        # Collections come first, so that a lone value can be one of their items.
        for at, shape in sorted(enumerate(shapes), key=lambda pair: not pair[1].parts()):
            if isinstance(shape, Collection) and at in self.same_length:
                values[at] = shape.make(draw, length)
            elif at in self.counts and self.counts[at] in values:
                values[at] = draw.chance.randint(0, len(values[self.counts[at]]))
            else:
                values[at] = shape.make(draw)
        return [values[at] for at in range(len(shapes))]

    def _allows(self, arguments: Sequence[Any]) -> bool:
        given = dict(enumerate(arguments))
        pairs = [(given[a], given[b]) for a, b in self.counts.items() if {a, b} <= given.keys()]
        return (
            len({len(given[at]) for at in self.same_length if at in given}) <= 1
            and all(count <= len(items) for count, items in pairs)
            and all(map(_allows, self.shapes, arguments))
        )

    def smaller(self, call: str) -> list[str]:
        """Calls that are one step simpler, the simplest first."""
        options = (o for arguments in parsed_arguments([call]) for o in self._steps(arguments))
        found = {repr(option) for option in options if self._allows(option)}
        return sorted((text for text in found if size_of(text) < size_of(call)), key=size_of)

    def _steps(self, arguments: list[Any]) -> Iterator[list[Any]]:
        for at, (shape, value) in enumerate(zip(self.shapes, arguments, strict=False)):
            for other in shape.smaller(value):
                yield [*arguments[:at], other, *arguments[at + 1 :]]


def _allows(shape: ValuePattern, value: Any) -> bool:
    return shape.allows(value)


def further_inputs(calls: Sequence[str], count: int) -> list[str]:
    """For when only the tests say what the function may be given, so their order is kept too."""
    inputs = Inputs(calls)
    for _, shape in inputs.collections():
        shape.stays_sorted = all(map(is_sorted, shape.seen)) and max(map(len, shape.seen)) > 2
        shape.may_be_empty = not all(shape.seen)
    return [call for call in inputs.made(count) if call not in calls]
