"""Where a file's lines are after an edit."""

import difflib
import itertools
from collections.abc import Iterator

_ALIKE = 0.7
_MOST_PAIRS = 400


def line_map(old_text: str, new_text: str) -> dict[int, int]:
    """For each old line that survives an edit, changed or not, its new number."""
    old = [line.strip() for line in old_text.split("\n")]
    new = [line.strip() for line in new_text.split("\n")]
    pairs: list[tuple[int, int]] = []
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        olds, news = range(old_start, old_stop), range(new_start, new_stop)
        if tag == "equal":
            pairs += zip(olds, news, strict=True)
        elif tag == "replace":
            pairs += _rewritten(
                [(n, old[n]) for n in olds if _is_code(old[n])],
                [(n, new[n]) for n in news if _is_code(new[n])],
            )
    return {before + 1: after + 1 for before, after in pairs}


def unchanged_lines(old_text: str, new_text: str) -> dict[int, int]:
    """The part of `line_map` that kept its text and its indentation."""
    old, new = old_text.split("\n"), new_text.split("\n")
    kept = line_map(old_text, new_text).items()
    return {was: now for was, now in kept if old[was - 1] == new[now - 1]}


def nearest_lines(old_text: str, new_text: str) -> dict[int, int]:
    """As `line_map`, but a line that is gone has a number too: that of what took its place."""
    kept = line_map(old_text, new_text)
    moved: dict[int, int] = {}
    count = old_text.count("\n") + 1
    previous = 0
    for line, now in (*sorted(kept.items()), (count + 1, new_text.count("\n") + 2)):
        first = moved.get(previous, 0) + 1
        for offset, gone in enumerate(range(previous + 1, line)):
            moved[gone] = min(first + offset, max(now - 1, first))
        moved[line], previous = now, line
    del moved[count + 1]
    return moved


def _is_code(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def _rewritten(old: list[tuple[int, str]], new: list[tuple[int, str]]) -> Iterator[tuple[int, int]]:
    """Pair the most alike lines of a replaced block; the rest one for one, if they are as many."""
    sizes = range(len(old)), range(len(new))
    scores = {
        (i, j): difflib.SequenceMatcher(None, old[i][1], new[j][1]).ratio()
        for i, j in (itertools.product(*sizes) if len(old) * len(new) <= _MOST_PAIRS else ())
    }
    if scores and max(scores.values()) >= _ALIKE:
        i, j = max(scores, key=scores.__getitem__)
        yield from _rewritten(old[:i], new[:j])
        yield old[i][0], new[j][0]
        yield from _rewritten(old[i + 1 :], new[j + 1 :])
    elif len(old) == len(new):
        yield from ((before[0], after[0]) for before, after in zip(old, new, strict=True))
