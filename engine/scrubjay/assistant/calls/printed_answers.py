"""The answers in a program's output, apart from its wording. Standard library of 3.9 only.

`The sum is 7.` and `Total: 7` say the same. What counts is the numbers, and the words that tell
one of the solution's outputs from another, such as `even` and `odd`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from .results import closeness

_NUMBER = re.compile(r"(?:(?<![\w)])-)?\d+(?:,\d{3})*(?:\.(\d+))?(?:e[-+]\d+)?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|[^\W\d]\w*")
_FEWEST_PLACES = 2
_EMPTY_VALUES = "[](){},'\" \t"


def tokens(text: str) -> list[str]:
    """Numbers and words. A line with neither, such as a row of stars, is one token."""
    found = []
    for line in text.splitlines():
        drawing = [line.rstrip()] if line.strip(_EMPTY_VALUES) else []
        found += [match[0] for match in _TOKEN.finditer(line)] or drawing
    return found


def is_number(token: str) -> bool:
    return _NUMBER.fullmatch(token) is not None


def answers_in(text: str, telling: Iterable[tuple[str, str]]) -> list[str]:
    """A `telling` word in lower case stands for that word in any case.

    Two words in a row with one meaning, as in `unknown operator`, are one answer.
    """
    meanings, last = dict(telling), ""
    found: list[str] = []
    for token in tokens(text):
        word = token if token in meanings else token.lower()
        if is_number(token):
            found.append(token)
        elif word not in meanings:
            continue
        elif word == last or meanings[word] != meanings.get(last):
            found.append(meanings[word])
        else:
            word = ""
        last = word
    return found


def answers_closeness(got: str, wanted: str, telling: Sequence[tuple[str, str]]) -> float:
    ours, theirs = answers_in(got, telling), answers_in(wanted, telling)
    alike = [b if _same_number(a, b) else a for a, b in zip(ours, theirs)]
    return closeness(alike + ours[len(alike) :], theirs)


def _same_number(got: str, wanted: str) -> bool:
    """`7` is `7.0`, and `3.33` is `3.3333`, but `3` and `3.3` are not `3.33`."""
    if got == wanted:
        return True
    ours, theirs = _NUMBER.fullmatch(got), _NUMBER.fullmatch(wanted)
    if not ours or not theirs or not (ours[1] or theirs[1] or "," in got + wanted):
        return False
    places = min(len(theirs[1] or "") or 9, max(len(ours[1] or ""), _FEWEST_PLACES), 9)
    places = max(places, _FEWEST_PLACES) if theirs[1] == "0" else places
    first, second = (float(text.replace(",", "")) for text in (got, wanted))
    return abs(first - second) <= 0.5000001 * 0.1**places + 1e-12 * abs(second)
