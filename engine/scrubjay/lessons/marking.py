"""Marks an answer by its value and not its spelling, and says what is off in a near miss."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from scrubjay.errors import ScrubjayError
from scrubjay.lessons.literals import Named, NotALiteral, read_literal
from scrubjay.lessons.tasks import Task
from scrubjay.lessons.typed_text import straighten

_TYPE_NAMES = {
    bool: "True or False",
    int: "a whole number",
    float: "a float",
    str: "a string, in quotes",
    list: "a list, in [ ]",
    tuple: "a tuple, in ( )",
    set: "a set, in { }",
    dict: "a dictionary",
    type(None): "None",
}


class Unreadable(ScrubjayError):
    """The answer was not understood, so it is asked for again and not counted."""


@dataclass(frozen=True)
class Mark:
    right: bool
    remark: str = ""
    cells: tuple[bool, ...] = ()
    """For a table, which of its cells are right."""


def mark(task: Task, answer: Sequence[str]) -> Mark:
    """`answer` is one text, or a table's cells."""
    kind = task.part.kind
    if kind in ("choice", "why"):
        return Mark(answer[0] in task.truth)
    if kind == "table":
        return _mark_table(task, answer)
    if kind in ("next-line", "fault"):
        return Mark(line_number(answer[0]) in task.truth)
    if kind == "output":
        return mark_output(answer[0], task.truth[0])
    return mark_value(_without_name(answer[0], task.part.of), task.truth[0])


def _without_name(answer: str, names: Sequence[str]) -> str:
    """`cost = 7.5` says 7.5, as the Variables pane writes it."""
    for name in names:
        if found := re.fullmatch(rf"\s*{re.escape(name)}\s*(?:==?|:|is\b)\s*(\S.*)", answer):
            return found[1]
    return answer


def check_readable(task: Task, answer: Sequence[str]) -> None:
    """Catch slips of the finger. What is said never depends on the right answer."""
    if not all(text.strip() for text in answer) or not answer:
        raise Unreadable("Fill in every cell." if len(answer) > 1 else "Give an answer first.")
    if task.options or task.part.kind == "why":
        return
    if task.part.kind in ("next-line", "fault"):
        if not line_number(answer[0]):
            raise Unreadable("Click a line of the program, or type its number.")
    elif task.part.kind != "output":
        for text in (_without_name(straighten(each), task.part.of) for each in answer):
            if text.strip()[:1] in tuple("[({'\"") and _read(text) is NotALiteral:
                raise Unreadable(f"Check the brackets, quotes and commas in {text.strip()}")
            if re.fullmatch(r"\s*[-+]?\d+,\d+\s*", text):
                raise Unreadable(
                    "Python writes a number with a point and no commas, as in 1234.5, and a pair "
                    "in brackets, as in (1, 2). Which do you mean?"
                )


def line_number(text: str) -> str:
    found = re.fullmatch(r"\s*(?:line)?\s*0*(\d{1,7})\.?\s*", text, re.IGNORECASE)
    return found[1] if found else ""


def usual_spelling(text: str) -> str:
    """So that `[1,2]` and `[1, 2]` count as one wrong answer."""
    value = _read(straighten(text))
    if value is NotALiteral or "Named(" in (spelling := _show(value, 400)):
        return " ".join(text.split())
    return spelling


def mark_value(answer: str, truth: str) -> Mark:
    expected = _read(truth)
    given = _read(answer)
    if given is NotALiteral:
        given = _read(straighten(answer))
    if expected is NotALiteral:
        return Mark(_squeeze(answer) == _squeeze(truth))
    if isinstance(expected, str) and (given is NotALiteral or isinstance(given, Named)):
        if answer.strip() == expected:
            return Mark(True, f"Python writes a string in quotes: {truth}.")
        given = answer.strip()
    if _same(given, expected):
        rounded = isinstance(expected, float) and given != expected
        return Mark(True, f"To the last digit, it is {truth}." if rounded else "")
    if _same(quoted := _with_quotes(given), expected):
        return Mark(True, f"Python writes strings in quotes: {truth}.")
    return Mark(False, _what_is_off(quoted, expected))


def _with_quotes(value: Any) -> Any:
    """Bare words as strings: `[a, b]` for `['a', 'b']`."""
    if isinstance(value, Named) and not value.arguments and not value.keywords:
        return value.name
    if isinstance(value, dict):
        return {_with_quotes(key): _with_quotes(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return type(value)(map(_with_quotes, value))
    return value


def mark_output(answer: str, truth: str) -> Mark:
    given, expected = _lines(straighten(answer)), _lines(straighten(truth))
    if given == expected or (len(given) == len(expected) and _same_values(given, expected)):
        return Mark(True)
    if _read(straighten(answer)) == truth:
        return Mark(False, "The text is right, but print does not show the quotes.")
    if " ".join(given).split() == " ".join(expected).split():
        return Mark(False, "The words are right, but each print ends its own line.")
    if len(given) != len(expected):
        return Mark(False, f"It prints {_count(len(expected), 'line')}, not {len(given)}.")
    wrong = [n for n, pair in enumerate(zip(given, expected, strict=True)) if len(set(pair)) > 1]
    first = wrong[0]
    remark = _text_difference(given[first], expected[first])
    if len(expected) > 1 and len(wrong) == 1:
        return Mark(False, f"Only line {first + 1} is off. {remark}".strip())
    return Mark(False, remark or mark_value(given[first], expected[first]).remark)


def _same_values(given: list[str], expected: list[str]) -> bool:
    """A printed list is still a list, however it is spaced and quoted."""
    for ours, theirs in zip(given, expected, strict=True):
        start = min((theirs.index(c) for c in "[({" if c in theirs), default=len(theirs))
        value = _read(theirs[start:])
        by_value = value is not NotALiteral and _same(_read(ours[start:]), value)
        if ours != theirs and not (by_value and ours[:start] == theirs[:start]):
            return False
    return True


def _mark_table(task: Task, answer: Sequence[str]) -> Mark:
    cells_given = (_without_name(text, task.part.of) for text in answer)
    marks = [mark_value(*pair) for pair in zip(cells_given, task.truth, strict=True)]
    cells = tuple(cell.right for cell in marks)
    if all(cells):
        return Mark(True, cells=cells)
    row, column = divmod(first := cells.index(False), len(task.part.of))
    remark = (
        f"{sum(cells)} of {len(cells)} cells are right. The first slip is `{task.part.of[column]}` "
        f"in row {row + 1}. {marks[first].remark}"
    )
    return Mark(False, remark.strip(), cells)


def _read(text: str) -> Any:
    try:
        return read_literal(text)
    except NotALiteral:
        return NotALiteral


def _squeeze(text: str) -> str:
    return re.sub(r"\s", "", straighten(text)).replace('"', "'")


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().lstrip("\r\n").splitlines()]


def _same(given: Any, expected: Any) -> bool:
    """Types count: 1, 1.0 and True are three values."""
    if type(given) is not type(expected):
        return False
    if isinstance(expected, float):
        return _same_float(given, expected)
    if isinstance(expected, list | tuple):
        return len(given) == len(expected) and all(map(_same, given, expected))
    if isinstance(expected, dict):
        return _same(set(given), set(expected)) and all(_same(given[k], expected[k]) for k in given)
    if isinstance(expected, set):
        return {(type(x), x) for x in given} == {(type(x), x) for x in expected}
    if isinstance(expected, Named):
        return given.name == expected.name and _same(
            (given.arguments, given.keywords), (expected.arguments, expected.keywords)
        )
    return bool(given == expected)


def _same_float(given: float, expected: float) -> bool:
    """Nobody is asked to type 3.3333333333333335: two places or more of it will do."""
    if math.isclose(given, expected, rel_tol=1e-9):
        return True
    endless = round(expected, 8) != expected
    return endless and given != 0 and any(round(expected, n) == given for n in range(2, 9))


def _what_is_off(given: Any, expected: Any) -> str:
    if given is NotALiteral:
        return "Give the value itself, as Python would write it."
    if type(given) is not type(expected):
        return _type_difference(given, expected)
    if isinstance(expected, int | float) and not isinstance(expected, bool):
        if abs(given - expected) == 1:
            return f"Off by one: the true value is one {'more' if expected > given else 'less'}."
        return "The size is right, but not the sign." if given == -expected else ""
    if isinstance(expected, str):
        return _text_difference(given, expected)
    if isinstance(expected, list | tuple):
        return _sequence_difference(given, expected)
    if isinstance(expected, dict):
        return _mapping_difference(given, expected)
    if isinstance(expected, set):
        return _membership_difference(given, expected)
    return ""


def _type_difference(given: Any, expected: Any) -> str:
    wanted = _TYPE_NAMES.get(type(expected))
    if wanted is None:
        return ""
    if isinstance(given, int | float) and isinstance(expected, int | float) and given == expected:
        return f"The amount is right, but it is {wanted}: {expected!r}."
    if isinstance(given, str) and _same(_read(given), expected):
        return f"It is {wanted}, so it has no quotes."
    if isinstance(expected, str) and _same(given, _read(expected)):
        return "It looks like that, but it is a string, in quotes."
    groups = (list, tuple, set)
    both_groups = isinstance(given, groups) and isinstance(expected, groups)
    if both_groups and _tally(given) == _tally(expected):
        return f"The items are right, but it is {wanted}."
    return "" if expected is None else f"It is {wanted}."


def _text_difference(given: str, expected: str) -> str:
    if given.lower() == expected.lower():
        return "Only the capital letters are off."
    if "".join(given.split()) == "".join(expected.split()):
        return "Only the spaces are off."
    if re.findall(r"\w+", given) == re.findall(r"\w+", expected):
        return "Only the punctuation is off."
    if given and expected.startswith(given):
        return "That is how it starts, but there is more."
    if expected and given.startswith(expected):
        return "It stops sooner than that."
    return ""


def _sequence_difference(given: Sequence[Any], expected: Sequence[Any]) -> str:
    if _tally(given) == _tally(expected):
        return "The items are right, but not their order."
    if len(given) != len(expected):
        return _membership_difference(given, expected) or (
            f"It has {_count(len(expected), 'item')}, not {len(given)}."
        )
    wrong = [n for n, pair in enumerate(zip(given, expected, strict=True)) if not _same(*pair)]
    if len(wrong) == 1 and len(expected) > 1:
        detail = _what_is_off(given[wrong[0]], expected[wrong[0]])
        return f"Only the item at index {wrong[0]} is off. {detail}".strip()
    return ""


def _mapping_difference(given: Mapping[Any, Any], expected: Mapping[Any, Any]) -> str:
    if given.keys() != expected.keys():
        return _membership_difference(list(given), list(expected), "the key ")
    wrong = [key for key in expected if not _same(given[key], expected[key])]
    if len(wrong) == 1:
        detail = _what_is_off(given[wrong[0]], expected[wrong[0]])
        return f"Only the value for {_show(wrong[0])} is off. {detail}".strip()
    return "The keys are right, but not their values."


def _membership_difference(given: Any, expected: Any, noun: str = "") -> str:
    missing = list((_tally(expected) - _tally(given)).elements())
    extra = list((_tally(given) - _tally(expected)).elements())
    if len(missing) + len(extra) != 1:
        return ""
    if missing:
        again = "one more " if missing[0] in _tally(given) else noun
        return f"It also has {again}{missing[0]}."
    if extra[0] in _tally(expected):
        return f"You have one {extra[0]} too many."
    return f"It does not have {noun}{extra[0]}."


def _tally(items: Any) -> Counter[str]:
    return Counter(map(_show, items))


def _show(value: Any, limit: int = 200) -> str:
    try:
        if isinstance(value, set) and value:
            return "{" + ", ".join(sorted(map(repr, value)))[:limit] + "}"
        return repr(value)[:limit]
    except ValueError:  # A number of more digits than Python will write.
        return "…"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
