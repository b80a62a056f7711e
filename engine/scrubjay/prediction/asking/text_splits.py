"""Splits for long strings, and for the string methods that the model knows only in parts."""

import itertools
import re
import string
from collections.abc import Callable
from typing import Any

from scrubjay.prediction.asking.pieces import (
    PIECE,
    Asker,
    Effect,
    OperationFailed,
    Split,
    cut,
    glue,
    is_long,
)

RARE_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
ALIGNMENT = re.compile(r"(?P<side>[<>]?)(?P<width>[1-9][0-9]*)s?")
RARE_BYTE = re.compile(rb"[^\t\n\r -~]")
PERCENT_FIELD = re.compile(r"%(?:\((?P<name>[^()]*)\))?(?P<form>[-#0 +*\d.]*(?P<code>[a-zA-Z%]))")


def _cut_after(text: Any, allowed: Callable[[str], bool]) -> list[str] | None:
    """Pieces that each end in an allowed character. None unless there are several."""
    if not is_long(text, str):
        return None
    pieces, start = [], 0
    for end, character in enumerate(text, 1):
        if end == len(text) or (end - start >= PIECE and allowed(character)):
            pieces.append(text[start:end])
            start = end
    return pieces if len(pieces) > 1 else None


def _cut_clear_of(text: Any, sought: Any) -> list[str] | None:
    """Pieces such that no cut could fall inside `sought`."""
    if not isinstance(sought, str) or not sought:
        return None
    return _cut_after(text, lambda character: character not in sought[:-1])


def _by_character(ask: Asker, text: Any) -> Effect | None:
    pieces = _cut_after(text, str.isspace if ask.name == "title" else bool)
    return Effect(glue(ask.each(pieces))) if pieces else None


def _capitalize(ask: Asker, text: Any) -> Effect | None:
    if not is_long(text, str):
        return None
    return Effect(ask.again(text[:PIECE]).value + ask("method", "lower", text[PIECE:]))


def _every_character(ask: Asker, text: Any) -> Effect | None:
    return Effect(all(ask.again(p).value for p in cut(text))) if is_long(text, str) else None


def _one_case(ask: Asker, text: Any) -> Effect | None:
    """No letter of the other case, and at least one of this."""
    if not is_long(text, str):
        return None
    letter = "a" if ask.name == "islower" else "A"
    pieces = cut(text, PIECE - 1)
    unmixed = all(ask.again(piece + letter).value for piece in pieces)
    return Effect(unmixed and any(ask.again(piece).value for piece in pieces))


def _membership(ask: Asker, sought: Any, text: Any) -> Effect | None:
    if not (pieces := _cut_clear_of(text, sought)):
        return None
    return Effect(any(ask("binary", "in", sought, piece) for piece in pieces) == (ask.name == "in"))


def _count(ask: Asker, text: Any, sought: Any) -> Effect | None:
    pieces = _cut_clear_of(text, sought)
    return Effect(ask.total(ask.each(pieces, sought))) if pieces else None


def _replace(ask: Asker, text: Any, old: Any, new: Any) -> Effect | None:
    pieces = _cut_clear_of(text, old)
    return Effect(glue(ask.each(pieces, old, new))) if pieces else None


def _locate(ask: Asker, pieces: list[str], sought: str) -> tuple[str, str, str] | None:
    """The piece that holds `sought`, with all that comes before it and after it."""
    numbers = range(len(pieces))
    for number in reversed(numbers) if ask.name.startswith("r") else numbers:
        if ask("binary", "in", sought, pieces[number]):
            return "".join(pieces[:number]), pieces[number], "".join(pieces[number + 1 :])
    return None


def _find(ask: Asker, text: Any, sought: Any) -> Effect | None:
    if not (pieces := _cut_clear_of(text, sought)):
        return None
    if (found := _locate(ask, pieces, sought)) is None:
        if ask.name.endswith("index"):
            raise OperationFailed("ValueError")
        return Effect(-1)
    before, piece, _ = found
    return Effect(ask("binary", "+", ask("call", "len", before), ask.again(piece, sought).value))


def _partition(ask: Asker, text: Any, sought: Any) -> Effect | None:
    if not (pieces := _cut_clear_of(text, sought)):
        return None
    if (found := _locate(ask, pieces, sought)) is None:
        return Effect((text, "", "") if ask.name == "partition" else ("", "", text))
    head, middle, tail = ask.again(found[1], sought).value
    return Effect((found[0] + head, middle, tail + found[2]))


def _split_text(ask: Asker, text: Any, separator: Any = None, most: Any = -1) -> Effect | None:
    if ask.keywords or most != -1:
        return None if ask.keywords else _split_some(ask, text, separator, most)
    if separator is None:
        pieces = _cut_after(text, "\n".__eq__ if ask.name == "splitlines" else str.isspace)
        return Effect(glue(ask.each(pieces))) if pieces else None
    if not (pieces := _cut_clear_of(text, separator)):
        return None
    words = [""]
    for first, *others in ask.each(pieces, separator):
        words[-1:] = [words[-1] + first, *others]
    return Effect(words)


def _strip(ask: Asker, text: Any, *characters: Any) -> Effect | None:
    if not is_long(text, str):
        return None
    while ask.name != "rstrip" and text:
        kept = ask("method", "lstrip", text[:PIECE], *characters)
        text = kept + text[PIECE:]
        if kept:
            break
    while ask.name != "lstrip" and text:
        kept = ask("method", "rstrip", text[-PIECE:], *characters)
        text = text[:-PIECE] + kept
        if kept:
            break
    return Effect(text)


def _affix(ask: Asker, text: Any, affix: Any) -> Effect | None:
    if not is_long(text, str) or not isinstance(affix, str) or len(text) <= len(affix) + 1:
        return None
    size = len(affix) + 1
    at_start = ask.name in ("startswith", "removeprefix")
    answer = ask.again(text[:size] if at_start else text[-size:], affix).value
    if ask.name.endswith("with"):
        return Effect(answer)
    return Effect(answer + text[size:] if at_start else text[:-size] + answer)


def _join(ask: Asker, separator: Any, whole: Any) -> Effect | None:
    if isinstance(whole, dict):
        return ask.again(separator, list(whole))
    if not isinstance(separator, str) or not isinstance(whole, str | list | tuple):
        return None
    if len(whole) <= 3:
        if not any(is_long(part, str) for part in whole):
            return None
        # Only its ends meet anything, so a long item's middle is set aside.
        glued = whole[0]
        for part in whole[1:]:
            glued = glued[:-2] + ask.again(separator, [glued[-2:], part[:2]]).value + part[2:]
        return Effect(
            glued if len(whole) > 1 else ask.again(separator, [glued[:2]]).value + glued[2:]
        )
    # An empty first item makes the model write the separator between one piece and the next.
    first, rest = list(whole[:3]), cut(list(whole[3:]), 2)
    return Effect(glue([ask.again(separator, p).value for p in (first, *(["", *r] for r in rest))]))


def _make_table(ask: Asker, *operands: Any) -> Effect | None:
    """`maketrans`, which the model knows only as `ord` of each character."""
    given = operands[1:] if ask.kind == "method" else operands
    if len(given) == 1 and isinstance(given[0], dict):
        pairs = given[0].items()
        return Effect({ask("call", "ord", k) if isinstance(k, str) else k: v for k, v in pairs})
    old, new, *dropped = given
    if len(old) != len(new) or not all(isinstance(each, str) for each in given):
        return None
    table = {ask("call", "ord", a): ask("call", "ord", b) for a, b in zip(old, new, strict=True)}
    return Effect(table | {ask("call", "ord", each): None for each in "".join(dropped)})


def _translate(ask: Asker, text: Any, table: Any) -> Effect | None:
    if not isinstance(text, str) or not isinstance(table, dict):
        return None
    found = (ask("method", "get", table, ask("call", "ord", each), each) for each in text)
    return Effect("".join(ask("call", "chr", x) if isinstance(x, int) else x or "" for x in found))


def _format(ask: Asker, template: Any, *values: Any) -> Effect | None:
    """Field by field, as for an f-string."""
    named = values[0] if ask.name == "format_map" else ask.keywords
    numbers, parts = itertools.count(), []
    for literal, name, specification, conversion in string.Formatter().parse(template):
        parts.append(literal)
        if name is None:
            continue
        is_named = bool(name) and not name.isdecimal()
        if conversion not in (None, "r", "s") or "{" in (specification or ""):
            return None
        value = named[name] if is_named else values[int(name or next(numbers))]
        if conversion or not (specification or isinstance(value, str)):
            value = ask("call", "repr" if conversion == "r" else "str", value)
        parts.append(ask("call", "format", value, specification) if specification else value)
    return Effect(ask("method", "join", "", [part for part in parts if part]))


def _percent(ask: Asker, template: Any, values: Any) -> Effect | None:
    """`template % values`, field by field."""
    if not isinstance(template, str) or "*" in template:
        return None
    given, parts, end = list(values) if isinstance(values, tuple) else [values], [], 0
    for field in PERCENT_FIELD.finditer(template):
        parts.append(template[end : field.start()])
        end = field.end()
        if field["code"] == "%":
            parts.append("%")
            continue
        value = values[field["name"]] if field["name"] else given.pop(0)
        if field["form"] in ("s", "r") or (field["form"] == "d" and type(value) is int):
            is_text = field["form"] == "s" and type(value) is str
            parts.append(value if is_text else ask("call", _TO_TEXT[field["form"]], value))
        elif field[0] == template:
            return None
        else:
            parts.append(ask.again(f"%{field['form']}", (value,)).value)
    if given and not isinstance(values, dict):
        return None
    return Effect(ask("method", "join", "", [part for part in (*parts, template[end:]) if part]))


_TO_TEXT = {"s": "str", "r": "repr", "d": "str"}


def _write_out(ask: Asker, whole: Any) -> Effect | None:
    """`str` or `repr` of a list, a tuple or a dict, item by item."""
    if type(whole) not in (list, tuple, dict) or len(whole) < 2:
        return None
    texts = [ask("call", "repr", item) for item in whole]
    if isinstance(whole, dict):
        values = (ask("call", "repr", value) for value in whole.values())
        texts = [f"{key}: {value}" for key, value in zip(texts, values, strict=True)]
    brackets = repr(type(whole)())
    return Effect(brackets[0] + ask("method", "join", ", ", texts) + brackets[1])


def _pad(ask: Asker, text: Any, width: Any, fill: Any = " ") -> Effect | None:
    """The middle of a long text is set aside, and the width shortened to suit."""
    if not is_long(text, str):
        return None
    middle = text[1:-1] if len(text) % 2 == 0 else text[1:-2]
    ends = text[0] + text[1 + len(middle) :]
    narrower = ask("binary", "-", width, ask("call", "len", middle))
    padded = ask.again(ends, narrower, *([] if ask.name == "zfill" else [fill])).value
    if (ask.name == "zfill" and text[0] in "+-") or padded.count(ends) != 1:
        return None
    return Effect(padded.replace(ends, text))


def _align(ask: Asker, text: Any, specification: Any) -> Effect | None:
    """`format(text, "<9")`, as the text and so many spaces."""
    if type(text) is not str or not (asked := ALIGNMENT.fullmatch(specification)):
        return None
    spare = ask("binary", "-", int(asked["width"]), ask("call", "len", text))
    spaces = ask("binary", "*", " ", spare) if ask("binary", ">", spare, 0) else ""
    return Effect(spaces + text if asked["side"] == ">" else text + spaces)


def _split_some(ask: Asker, text: Any, separator: Any, most: Any) -> Effect | None:
    """`split` or `rsplit` with a limit, as one `partition` after another."""
    if not is_long(text, str) or not separator or most < 0:
        return None
    words: list[str] = []
    backward = ask.name == "rsplit"
    for _ in range(most):
        parts = ask("method", "rpartition" if backward else "partition", text, separator)
        if not parts[1]:
            break
        word, _, text = parts[::-1] if backward else parts
        words.append(word)
    return Effect([text, *words[::-1]] if backward else [*words, text])


def _between(ask: Asker, text: Any, sought: Any, start: Any, stop: Any = None) -> Effect | None:
    """A search from one place to another is a search of that slice."""
    if not isinstance(text, str) or not sought or "" in tuple(sought) or (start or 0) < 0:
        return None
    answer = ask.again(ask("subscript", "get", text, slice(start, stop)), sought).value
    is_place = ask.name.endswith(("find", "index")) and answer != -1 and start
    return Effect(ask("binary", "+", start, answer) if is_place else answer)


def _in_common_characters(ask: Asker, *operands: Any) -> Effect | None:
    """Letters stand in for characters that the model seldom meets, where only sameness matters."""
    texts = [each for each in operands if isinstance(each, str)]
    rare = sorted({each for text in texts for each in RARE_CHARACTER.findall(text)})
    spare = [letter for letter in "QZXJKVW" if not any(letter in text for text in texts)]
    is_by_sameness = len(texts) > 1 or ask.kind == "subscript"
    only_texts = all(isinstance(each, str | int | slice) for each in operands)
    if not is_by_sameness or not only_texts or not 0 < len(rare) <= len(spare):
        return None
    pairs = "".join(rare), "".join(spare[: len(rare)])
    there, back = str.maketrans(*pairs), str.maketrans(*pairs[::-1])
    return Effect(_translated(ask.again(*_translated(operands, there)).value, back))


def _as_text(ask: Asker, whole: Any, *rest: Any) -> Effect | None:
    """The model reads bytes as text, and would answer with text."""
    if type(whole) is not bytes or ask.keywords:
        return None
    return Effect(_recoded(ask.again(*_recoded((whole, *rest), bytes)).value, str))


def _recoded(value: Any, kind: type) -> Any:
    """With each ASCII text of this kind as one of the other. It must hold no other text."""
    if isinstance(value, list | tuple):
        return type(value)(_recoded(part, kind) for part in value)
    if not isinstance(value, str | bytes):
        return value
    if not isinstance(value, kind) or (isinstance(value, bytes) and RARE_BYTE.search(value)):
        raise TypeError("it is treated differently as text")
    return value.decode() if isinstance(value, bytes) else value.encode("ascii")


def _translated(value: Any, table: dict[int, int]) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_translated(part, table) for part in value)
    return value.translate(table) if isinstance(value, str) else value


def _splits(names: str, split: Split) -> dict[tuple[str, str], Split]:
    return {("method", name): split for name in names.split()}


_SEARCHES = "startswith endswith count find rfind index rindex"
RARE_FORMS: dict[tuple[str, str], Split] = {
    **_splits(
        f"{_SEARCHES} replace split rsplit partition rpartition strip lstrip rstrip removeprefix "
        "removesuffix",
        _in_common_characters,
    ),
    ("subscript", "get"): _in_common_characters,
    ("binary", "in"): _in_common_characters,
    ("binary", "not in"): _in_common_characters,
}
ON_BYTES = _splits(
    "upper lower strip lstrip rstrip split rsplit splitlines replace partition rpartition join "
    "removeprefix removesuffix startswith endswith isdigit isalpha isalnum isspace",
    _as_text,
)
ALIGNING: dict[tuple[str, str], Split] = {("call", "format"): _align}
WITHIN_BOUNDS = _splits(_SEARCHES, _between)
SPLITS: dict[tuple[str, str], Split] = {
    **_splits("upper lower swapcase casefold title", _by_character),
    **_splits("capitalize", _capitalize),
    **_splits("isalpha isdigit isalnum isspace isnumeric isdecimal isascii", _every_character),
    **_splits("islower isupper", _one_case),
    **_splits("count", _count),
    **_splits("replace", _replace),
    **_splits("find rfind index rindex", _find),
    **_splits("partition rpartition", _partition),
    **_splits("split rsplit splitlines", _split_text),
    **_splits("center ljust rjust zfill", _pad),
    **_splits("format format_map", _format),
    **_splits("translate", _translate),
    **_splits("maketrans", _make_table),
    ("call", "str.maketrans"): _make_table,
    ("call", "str"): _write_out,
    ("call", "repr"): _write_out,
    **_splits("strip lstrip rstrip", _strip),
    **_splits("startswith endswith removeprefix removesuffix", _affix),
    **_splits("join", _join),
    ("binary", "%"): _percent,
    ("binary", "in"): _membership,
    ("binary", "not in"): _membership,
}
