"""One misunderstanding shows in several places, and mending only one of them helps no test."""

import itertools
from collections.abc import Iterable, Iterator

from scrubjay.assistant.edits.edit import Edit, joined
from scrubjay.recording.text import shared_start

_DEAREST = 4.0
_MOST_PLACES = 6


def made_throughout(text: str, edits: Iterable[Edit]) -> Iterator[Edit]:
    """Each cheap change that `edits` make in several places: all along a line, and everywhere."""
    groups: dict[tuple[object, ...], dict[int, Edit]] = {}
    for edit in edits:
        if edit.cost <= _DEAREST and edit.start < edit.end and "\n" not in edit.text:
            change = _change(text[edit.start : edit.end], edit.text)
            for line in (edit.line, None):
                groups.setdefault((line, edit.why, change), {}).setdefault(edit.start, edit)
    for group in groups.values():
        if 1 < len(group) <= _MOST_PLACES:
            parts = [group[start] for start in sorted(group)]
            if all(a.end <= b.start for a, b in itertools.pairwise(parts)):
                yield joined(text, parts)._replace(cost=max(part.cost for part in parts) + 0.8)


def _change(old: str, new: str) -> tuple[str, str]:
    """`a[1]` to `a` is the same change as `b[1]` to `b`. Adding to `a` is not adding to `b`."""
    shared = shared_start(old, new)
    return (old[shared:], new[shared:]) if shared < len(old) else (old, new)
