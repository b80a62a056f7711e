"""Comparing what two versions returned. Standard library of Python 3.9 only."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

LITERAL_NAMES = {"inf": math.inf, "nan": math.nan}
_SCALARS = (bool, int, str, bytes, type(None))
_SCALAR_SET = frozenset(_SCALARS)
_SEQUENCES = (list, tuple, str)
_MOST_ITEMS = 10_000
_DEEPEST = 12


def is_plain(value: Any, depth: int = 5) -> bool:
    """Whether its `repr` is a short literal."""
    kind = type(value)
    if kind in _SCALARS or kind is float:
        return bool(abs(value) < 10**100 if kind in (int, float) else len(str(value)) < 500)
    if kind not in (list, tuple, set, dict) or not depth or len(value) > 100:
        return False
    return all(is_plain(item, depth - 1) for item in (value.items() if kind is dict else value))


def comparable(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A copy in plain values, without what means nothing, such as the last digits of a float.

    `within` has the identities of the objects around it, since a list may hold itself.
    """
    if type(value) in _SCALARS:
        return value
    if isinstance(value, float):
        return "<nan>" if value != value else round(float(f"{value:.9g}"), 12)
    if len(within) == _DEEPEST or id(value) in within:
        return "…"
    if type(value) is tuple and _SCALAR_SET.issuperset(map(type, value)):
        return value[:_MOST_ITEMS]
    within = (*within, id(value))

    def each(items: Any) -> list[Any]:
        return [comparable(item, within) for item in itertools.islice(items, _MOST_ITEMS)]

    for kind in (list, tuple):
        if isinstance(value, kind):
            return kind(each(value))
    if isinstance(value, dict):
        return dict(zip(map(_as_key, each(value)), each(value.values())))
    if isinstance(value, (set, frozenset)):
        return set(map(_as_key, each(value)))
    if isinstance(value, Iterator):
        return ("<iterator>", each(value))
    if " at 0x" not in repr(value):
        return f"<{value!r}>"
    return (f"<{type(value).__name__}>", comparable(getattr(value, "__dict__", {}), within))


def _as_key(value: Any) -> Any:
    return (
        value if type(value) in _SCALARS or type(value) is float or _hashes(value) else repr(value)
    )


def _hashes(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def closeness(got: Any, wanted: Any) -> float:
    """1 if they are equal. Otherwise, how much of the work seems to have been done.

    A program with two mistakes passes no more tests when one is mended. But a list in the wrong
    order is nearer the truth than `None`, and `None` is nearer than a crash, which counts 0.
    """
    if got == wanted:
        return 1.0
    if got is None:
        return 0.15
    if type(got) in (int, float) and type(wanted) in (int, float):
        return 0.45 if wanted - 1 <= got <= wanted + 1 else 0.4
    same_type = type(got) is type(wanted)
    if type(got) in _SEQUENCES and type(wanted) in _SEQUENCES and len(got) < 200:
        longest = max(len(got), len(wanted), 1)
        shared = Counter(map(repr, got)) & Counter(map(repr, wanted))
        backward = list(got) == list(wanted)[::-1]
        in_place = longest if backward else sum(a == b for a, b in zip(got, wanted))
        return 0.2 + 0.1 * same_type + (0.25 * sum(shared.values()) + 0.2 * in_place) / longest
    return 0.4 if same_type else 0.2
