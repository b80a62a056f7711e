"""What all the results that the tests want have in common (after Ernst's Daikon).

With no right version, nothing says what a further call should return. But if every test wants
its list back in another order, a fix that loses an item on some other list is probably no fix.
Tests can agree by chance, so a broken property only ranks a fix lower, and is told to the user.
"""

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrubjay.assistant.calls.inputs import parsed_arguments
from scrubjay.assistant.calls.messages import NEVER_ENDS, ExampleCall, Observation

_EVIDENCE = 3
"""Tests that have to bear a property out, with results that could easily have broken it."""


@dataclass(frozen=True)
class _Property:
    words: str
    """What follows "every result in the tests"."""
    holds: Callable[[list[Any], Any], bool]
    """Given the arguments and the result."""

    def is_true_of(self, arguments: list[Any], result: Any) -> bool:
        with contextlib.suppress(TypeError, LookupError):
            return self.holds(arguments, result)
        return False


class Properties:
    def __init__(self, examples: Sequence[ExampleCall]) -> None:
        self._found: dict[str, list[_Property]] = {}
        for function in dict.fromkeys(example.function for example in examples):
            own = (f"{e.arguments}, {e.returns}" for e in examples if e.function == function)
            rows = parsed_arguments(list(own))
            self._found[function] = [
                one for one in _candidates(rows) if all(one.is_true_of(*row) for row in rows)
            ]

    def doubt(self, example: ExampleCall, seen: Observation) -> str:
        """Why what a call did looks wrong. Empty if it does not."""
        if seen.raises:
            what = NEVER_ENDS if seen.raises == NEVER_ENDS else f"raises {seen.raises}"
            return f"`{example.call}` {what}."
        if seen.returns == "None":
            return f"`{example.call}` returns `None`, which no test wants."
        for row in parsed_arguments([f"{example.arguments}, {seen.returns}"]):
            for one in self._found.get(example.function, ()):
                if not one.is_true_of(*row):
                    said = f"`{example.call}` returns `{seen.shown}`"
                    return f"{said}, though every result in the tests {one.words}."
        return ""


def _candidates(rows: Sequence[Sequence[Any]]) -> Iterator[_Property]:
    telling = [(given, result) for given, result in rows if _size(result) > 2]
    if len(telling) < _EVIDENCE:
        return
    for at in range(min(len(given) for given, _ in rows)):
        which = "its argument" if len(telling[0][0]) == 1 else f"argument {at + 1}"
        if type(telling[0][0][at]) is int:
            if len({given[at] for given, _ in telling}) >= _EVIDENCE:
                yield _Property(f"has as many items as {which} says", partial(_is_as_long, at))
        else:
            yield _Property(f"takes its items from {which}", partial(_takes_from, at))
            yield _Property(f"has every item of {which}", partial(_has_every_item, at))
            if any(_has_repeats(given[at]) for given, _ in telling):
                yield _Property("is free of repeats", lambda _, result: not _has_repeats(result))
    first = next(iter(telling[0][1]))
    for field in (None, *range(len(first) if isinstance(first, tuple) else 0)):
        for falling in (False, True):
            in_order = partial(_is_in_order, field, falling)
            # Results prove nothing about order if the arguments were in that order already.
            if any(
                _size(v) > 2 and not _Property("", in_order).is_true_of([], v)
                for given, _ in telling
                for v in given
            ):
                way = "falls" if falling else "rises"
                yield _Property(way + (f" at index {field}" if field is not None else ""), in_order)


def _size(value: Any) -> int:
    return len(value) if isinstance(value, list | tuple) else 0


def _counted(items: Any) -> Counter[str]:
    return Counter(map(repr, items))


def _has_repeats(items: Any) -> bool:
    return _size(items) > 0 and len(_counted(items)) < len(items)


def _is_as_long(at: int, given: list[Any], result: Any) -> bool:
    """A count that is more than there is to take is another matter."""
    most = max(map(_size, given)) if any(isinstance(v, list | tuple) for v in given) else given[at]
    return len(result) == given[at] or not 0 <= given[at] <= most


def _takes_from(at: int, given: list[Any], result: Any) -> bool:
    return not _counted(result) - _counted(given[at])


def _has_every_item(at: int, given: list[Any], result: Any) -> bool:
    return _counted(given[at]).keys() <= _counted(result).keys()


def _is_in_order(field: int | None, falling: bool, _: list[Any], result: Any) -> bool:
    keys = [item if field is None else item[field] for item in result]
    return all(b <= a if falling else a <= b for a, b in itertools.pairwise(keys))
