"""The least part of a change that still works (after Zeller's delta debugging)."""

import difflib
import itertools
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, TypeVar

_Item = TypeVar("_Item")


class Hunk(NamedTuple):
    """Lines of one file, counted from 0, and the lines that take their place."""

    name: str
    start: int
    stop: int
    lines: tuple[str, ...]


def hunks_between(name: str, old: str, new: str) -> list[Hunk]:
    """A line that differs only in its spaces, after the indentation, counts as unchanged."""
    before, after = old.split("\n"), new.split("\n")
    old_keys, new_keys = (
        [(len(line) - len(line.lstrip()), "".join(line.split())) for line in lines]
        for lines in (before, after)
    )
    matcher = difflib.SequenceMatcher(None, old_keys, new_keys, autojunk=False)
    return [
        Hunk(name, start, stop, tuple(after[first:last]))
        for tag, start, stop, first, last in matcher.get_opcodes()
        if tag != "equal"
    ]


def with_hunks(texts: Mapping[str, str], hunks: Collection[Hunk]) -> dict[str, str]:
    """The new text of each file that they change."""
    lines = {hunk.name: texts[hunk.name].split("\n") for hunk in hunks}
    for hunk in sorted(hunks, key=lambda hunk: (hunk.start, hunk.stop))[::-1]:
        lines[hunk.name][hunk.start : hunk.stop] = hunk.lines
    return {name: "\n".join(changed) for name, changed in lines.items()}


def _by_line(hunk: Hunk) -> list[Hunk]:
    """Each removed line apart, and each added line with the blank lines after it."""
    removed = [Hunk(hunk.name, at, at + 1, ()) for at in range(hunk.start, hunk.stop)]
    added = re.findall(r"\n.*(?:\n[ \t]*(?=\n|$))*", "".join(f"\n{line}" for line in hunk.lines))
    pieces = (tuple(text[1:].split("\n")) for text in added)
    return [*removed, *(Hunk(hunk.name, hunk.stop, hunk.stop, piece) for piece in pieces)]


def _fewest(items: Sequence[_Item], works: Callable[[Sequence[_Item]], bool]) -> list[_Item]:
    kept = list(range(len(items)))
    size = len(kept)
    while size > 1:
        size = (size + 1) // 2
        for chunk in [kept[at : at + size] for at in range(0, len(kept), size)]:
            rest = [index for index in kept if index not in chunk]
            if rest and works([items[index] for index in rest]):
                kept = rest
    return [items[index] for index in kept]


def minimised(
    texts: Mapping[str, str], hunks: Sequence[Hunk], works: Callable[[dict[str, str]], bool]
) -> dict[str, str]:
    """`hunks` work together. Leave out whole hunks, then single lines, then exchanges of lines."""

    def enough(some: Sequence[Hunk]) -> bool:
        return works(with_hunks(texts, some))

    lines = _fewest([line for hunk in _fewest(hunks, enough) for line in _by_line(hunk)], enough)
    changed = with_hunks(texts, lines)
    pairs = [
        pair
        for name, text in changed.items()
        for hunk in hunks_between(name, texts[name], text)
        for pair in _paired(hunk)
    ]
    return with_hunks(texts, _fewest(pairs, enough)) if pairs and enough(pairs) else changed


def _paired(hunk: Hunk) -> list[Hunk]:
    if hunk.stop - hunk.start != len(hunk.lines):
        return [hunk]
    numbered = zip(itertools.count(hunk.start), hunk.lines)
    return [Hunk(hunk.name, at, at + 1, (line,)) for at, line in numbered]
