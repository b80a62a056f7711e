"""Find secret texts inside other text, and mask them."""

import ast
import json
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any
from urllib.parse import quote, quote_plus

from scrubjay.source.parsing import parse_quietly

MASK = "REDACTED"
"""A name to Python, so that source still parses where a number is masked."""
SHORTEST = 4
"""A shorter value would be found by chance all over a program."""

_TELLING_START = 12
"""This much of a secret's start is masked too, as messages often cut a value short."""
_NUMBER = re.compile(r"[\d.]+")


def _spellings(secret: str) -> set[str]:
    """As it appears in bytes, in a `repr`, in JSON, in a URL, and encoded whole."""
    data = secret.encode("utf-8", "backslashreplace")
    forms = {secret, data.decode("latin-1"), repr(secret)[1:-1], repr(data)[2:-1]}
    forms |= {json.dumps(secret)[1:-1], quote(data, safe=""), quote_plus(data)}
    if len(secret) >= SHORTEST:
        forms |= {b64encode(data).decode().rstrip("="), data.hex()}
        forms |= {line for line in map(str.strip, secret.splitlines()) if line[_TELLING_START:]}
        forms |= {secret.strip()} if len(secret.strip()) >= SHORTEST else set()
    return forms


class Masker:
    """`secrets` maps each text to what it was chosen by: a variable's name, or itself."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        self.found: set[str] = set()
        """What the secrets that have been met were chosen by."""
        self._origins = {form: by for text, by in secrets.items() for form in _spellings(text)}
        self._width = min([SHORTEST, *map(len, self._origins)])
        self._by_start: defaultdict[str, list[str]] = defaultdict(list)
        for form in self._origins:
            self._by_start[form[: self._width]].append(form)
        # Grouped by first character, a thousand secrets cost little more than ten.
        branches = (
            f"{re.escape(first)}(?={'|'.join(re.escape(start[1:]) for start in starts)})"
            for first, starts in groupby(sorted(self._by_start), key=lambda start: start[0])
        )
        self._starts = re.compile("|".join(branches) or "(?!)")
        self._joined = "\0".join(secrets)
        self.has_numbers = any(map(_NUMBER.fullmatch, secrets))

    def spans(self, text: str, is_cut: bool = False) -> list[tuple[int, int]]:
        """In order and apart. With `is_cut`, the text may end in the middle of a secret."""
        spans: list[tuple[int, int]] = []
        for match in self._starts.finditer(text):
            start = stop = match.start()
            for form in self._by_start[text[start : start + self._width]]:
                if length := _matched(text, start, form, is_cut):
                    self.found.add(self._origins[form])
                    stop = max(stop, start + length)
            if stop == start:
                continue
            if text[start:stop].isdigit():
                while text[start - 1 : start].isdigit():
                    start -= 1
                while text[stop : stop + 1].isdigit():
                    stop += 1
            if spans and start < spans[-1][1]:
                start, earlier = spans.pop()
                stop = max(stop, earlier)
            spans.append((start, stop))
        return spans

    def is_part(self, text: str) -> bool:
        """It is a telling slice of a secret."""
        return len(text) >= 2 * SHORTEST and not text.isalpha() and text in self._joined

    def text(self, text: str, is_cut: bool = False) -> str:
        return self.pieces([text], is_cut)[0] if self._starts.search(text) else text

    def pieces(self, pieces: Sequence[str], is_cut: bool = False) -> list[str]:
        """Of one stream, in which a secret may run from one piece into the next. Line ends stay,
        so that lines keep their numbers."""
        whole, masked = "".join(pieces), []
        spans, low = self.spans(whole, is_cut)[::-1], 0
        for high in accumulate(map(len, pieces)):
            parts, at = [], low
            while spans and spans[-1][0] < high:
                start, stop = spans[-1]
                parts += [whole[at:start], MASK * (start >= low)]
                at = min(stop, high)
                parts.append("\n" * whole.count("\n", max(start, low), at))
                if stop > high:
                    break
                spans.pop()
            masked.append("".join([*parts, whole[at:high]]))
            low = high
        return masked

    def source(self, text: str) -> str:
        """A literal may spell a secret with escapes of its own, or in several parts."""
        text = self.text(text)
        tree = parse_quietly(text)
        lines = text.encode("utf-8", "surrogatepass").split(b"\n")
        for node in sorted(_literals(tree), key=lambda n: (n.lineno, n.col_offset), reverse=True):
            is_bytes = isinstance(node.value, bytes)
            value: Any = node.value
            if MASK not in repr(value) and self.spans(
                value.decode("latin-1") if is_bytes else value
            ):
                first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
                literal = b"b" * is_bytes + b'"""' + MASK.encode() + b"\n" * (last - first) + b'"""'
                line = (
                    lines[first][: node.col_offset] + literal + lines[last][node.end_col_offset :]
                )
                lines[first : last + 1] = line.split(b"\n")
        return b"\n".join(lines).decode("utf-8", "surrogatepass")

    def data(self, data: Any) -> Any:
        """Every text in JSON data, but for the keys."""
        if isinstance(data, dict):
            return {key: self.data(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.data(value) for value in data]
        return self.text(data) if isinstance(data, str) else data


def _matched(text: str, start: int, form: str, is_cut: bool) -> int:
    if text.startswith(form, start):
        return len(form)
    if is_cut and len(text) - start < len(form) and form.startswith(text[start:]):
        return len(text) - start
    if not text.startswith(form[:_TELLING_START], start):
        return 0
    pairs = zip(text[start : start + len(form)], form, strict=False)
    return next((at for at, (a, b) in enumerate(pairs) if a != b), len(text) - start)


def _literals(node: ast.AST | None) -> Iterator[ast.Constant]:
    """Not those of f-strings, whose places Python does not give reliably."""
    pending = [node] if node else []
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            yield node
        elif not isinstance(node, ast.JoinedStr):
            pending += ast.iter_child_nodes(node)
