"""Reads one note or question of a lesson file."""

import ast
import difflib
import re
import string
from collections.abc import Mapping
from typing import get_args

from scrubjay.lessons.file_format.fields import Fields
from scrubjay.lessons.file_format.sections import Section
from scrubjay.lessons.lesson import (
    END,
    KIND_TITLES,
    LAST,
    PREDICTIONS,
    START,
    Anchor,
    Asking,
    Kind,
    Part,
    Problem,
)
from scrubjay.lessons.typed_text import straighten
from scrubjay.navigation.expressions import Expression, ExpressionError

_PLACE = ("at", "match", "visit")
_HELP = ("hint", "explain")
PART_FIELDS: Mapping[Kind, tuple[str, ...]] = {
    "read": _PLACE,
    "next-line": (*_PLACE, *_HELP, "ask"),
    "value": (*_PLACE, *_HELP, "of", "ask"),
    "before": (*_PLACE, *_HELP, "of"),
    "output": (*_PLACE, *_HELP, "until", "ask"),
    "result": (*_PLACE, *_HELP, "ask"),
    "table": (*_PLACE, *_HELP, "of", "rows"),
    "choice": (*_PLACE, *_HELP, "option", "answer"),
    "why": (*_PLACE, *_HELP),
    "fault": (*_PLACE, *_HELP, "answer"),
    "fix": (*_HELP, "check", "hidden", "prints"),
}
_OTHER_HEADINGS = {
    "note": "read",
    "trace-table": "table",
    "nextline": "next-line",
    "multiple-choice": "choice",
    "say-why": "why",
}


def read_kind(section: Section, problems: list[Problem]) -> Kind | None:
    word = re.sub(r"[\s_-]+", "-", section.heading.lower())
    for kind in KIND_TITLES:
        if kind == _OTHER_HEADINGS.get(word, word):
            return kind
    close = difflib.get_close_matches(word, list(KIND_TITLES), 1)
    advice = f"Is it “{close[0]}”?" if close else f"Use program, {', '.join(KIND_TITLES)}."
    problems.append(Problem(section.line, f"There is no part called “{section.heading}”. {advice}"))
    return None


def read_part(section: Section, kind: Kind, problems: list[Problem]) -> Part:
    fields = Fields(section, PART_FIELDS[kind], f"a “{kind}” part", problems)
    if kind in PREDICTIONS or "visit" in fields.lines or "match" in fields.lines:
        fields.require("at", "total += mark")
    if kind == "fault":
        fields.require("answer", "for i in range(1, n):")
    if kind in ("choice", "why") and not section.text:
        fields.complain(section.line, "Write the question under the heading.")
    if kind == "fix" and fields.lines.keys().isdisjoint(("prints", "hidden")):
        fields.require("check", "average([2, 4]) == 3")
    if fields.word("until") not in ("", END):
        fields.complain(fields.lines["until"], "“until:” can only be end.")
    for block in section.blocks[kind == "fix" :]:
        fields.complain(block.line, "Only a program, and the solution of a fix, go in ``` lines.")
    checks = [*fields.entries("check"), *fields.entries("hidden")]
    return Part(
        kind=kind,
        text=section.text,
        at=_anchor(fields),
        of=_expressions(fields, kind) if "of" in PART_FIELDS[kind] else (),
        rows=fields.number("rows", Part.rows, 1, 20),
        to_end=fields.word("until") == END,
        hints=fields.all("hint"),
        explanation="\n\n".join(fields.all("explain")),
        faults=tuple(Anchor(_code(text)) for text in fields.all("answer") if kind == "fault"),
        checks=tuple(map(_code, fields.all("check"))),
        hidden=tuple(map(_code, fields.all("hidden"))),
        prints=fields.all("prints"),
        options=fields.all("option"),
        right_option=_right_option(fields) if kind == "choice" else 0,
        ask=_asking(fields),
        solution=section.blocks[0].value if section.blocks else "",
        lines=fields.lines
        | ({"solution": section.blocks[0].line} if section.blocks else {})
        | {f"check {n}": entry.line for n, entry in enumerate(checks)},
    )


def _right_option(fields: Fields) -> int:
    """`answer:` gives its text, or else its letter."""
    options = [_code(option) for option in fields.all("option")]
    if len(options) < 2 or len(set(options)) < len(options):
        fields.complain(fields.section.line, "Give two or more “option:” lines, all different.")
        return 0
    fields.require("answer", options[0])
    if len(fields.all("answer")) > 1:
        fields.complain(fields.lines["answer"], "Only one option can be the answer.")
    if (answer := _code(fields.one("answer"))) in options:
        return options.index(answer)
    if (letter := fields.word("answer").strip("()")) in list(
        string.ascii_lowercase[: len(options)]
    ):
        return string.ascii_lowercase.index(letter)
    if answer:
        fields.complain(
            fields.lines["answer"], "“answer:” must be an option's text, or its letter."
        )
    return 0


def _asking(fields: Fields) -> Asking:
    ways: tuple[Asking, ...] = get_args(Asking)
    for way in ways:
        if way == (fields.word("ask") or "type"):
            return way
    fields.complain(fields.lines["ask"], "“ask:” must be type, choose or judge.")
    return "type"


def _code(text: str) -> str:
    return straighten(text).strip("`")


def _anchor(fields: Fields) -> Anchor | None:
    if not fields.one("at"):
        return None
    if fields.word("at") in (START, END):
        return Anchor(fields.word("at"))
    visit = {"last": LAST, "first": 1}.get(fields.word("visit")) or fields.number("visit", 1)
    return Anchor(_code(fields.one("at")), fields.number("match", 0) or None, visit)


def _expressions(fields: Fields, kind: Kind) -> tuple[str, ...]:
    fields.require("of", "total")
    if not fields.one("of"):
        return ()
    try:
        return split_expressions(_code(fields.one("of")), several=kind == "table")
    except ExpressionError as error:
        fields.complain(fields.lines["of"], str(error))
        return ()


def split_expressions(text: str, several: bool) -> tuple[str, ...]:
    """A table's columns are separated by commas. Raises `ExpressionError`."""
    expression = Expression(text)
    if several and isinstance(expression.tree, ast.Tuple):
        return tuple(map(ast.unparse, expression.tree.elts))
    return (expression.text,)
