"""Reads a lesson file. Reading runs nothing."""

import ast
import difflib
import re
import shlex
import string
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from scrubjay.assistant.permission import HELP_LEVELS, HelpLevel
from scrubjay.files import decode_text
from scrubjay.lessons.lesson import (
    DEFAULT_STEPS,
    END,
    FORMAT,
    KIND_TITLES,
    LAST,
    PREDICTIONS,
    START,
    Anchor,
    Asking,
    Kind,
    Lesson,
    LessonError,
    Part,
    Problem,
    ProgramFile,
    disk_name,
)
from scrubjay.lessons.sections import Entry, Section, split_sections
from scrubjay.lessons.typed_text import straighten
from scrubjay.navigation.expressions import Expression, ExpressionError

LARGEST_FILE = 2_000_000
NEEDS_FORMAT_2 = "needs the line “format: 2” at the top of the lesson."

_HEADER = (
    "format",
    "title",
    "summary",
    "assistant",
    "program",
    "input",
    "arguments",
    "steps",
    "seed",
)
_PLACE = ("at", "match", "visit")
_HELP = ("hint", "explain")
_FIELDS: Mapping[Kind, tuple[str, ...]] = {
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
FIELD_NAMES = frozenset(_HEADER).union(*_FIELDS.values())
_FORMAT_1_NAMES = FIELD_NAMES - {"ask", "hidden", "option"}
"""In format 1, a line such as "Ask: your neighbour" is text for the student."""
_REPEATABLE = (
    "hint",
    "explain",
    "answer",
    "option",
    "check",
    "hidden",
    "prints",
    "input",
    "program",
)
_OTHER_HEADINGS = {
    "note": "read",
    "trace-table": "table",
    "nextline": "next-line",
    "multiple-choice": "choice",
    "say-why": "why",
}
_SAFE_NAME = re.compile(r"\w[\w -]*(\.\w+)*(/\w[\w -]*(\.\w+)*){0,4}")
_DEVICE = re.compile(r"(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)", re.IGNORECASE)


def read_lesson(path: Path) -> Lesson:
    """Raises `LessonError` with every mistake, each by its line."""
    return parse_lesson(read_text(path), path.name, path.parent)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise LessonError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > LARGEST_FILE:
        raise LessonError(f"{path.name} is too large: the limit is {LARGEST_FILE // 10**6} MB.")
    text = decode_text(data)
    if "\0" in text or text.startswith("{\\rtf"):
        raise LessonError(f"{path.name} is not plain text. Save it as text, in UTF-8.")
    return text


def parse_lesson(text: str, name: str = "lesson", folder: Path | None = None) -> Lesson:
    """`folder` is where to look for a program that the lesson names but does not hold."""
    problems: list[Problem] = []
    top = split_sections(text, _FORMAT_1_NAMES, [])[0]
    version = _Fields(top, _HEADER, "", []).number("format", 1)
    names = _FORMAT_1_NAMES if version == 1 else FIELD_NAMES
    header, *sections = split_sections(text, names, problems)
    fields = _Fields(header, _HEADER, "the top of a lesson", problems)
    if fields.number("format", 1) > FORMAT:
        raise LessonError(
            f"{name} is in lesson format {version}; this version of Scrubjay reads up to "
            f"{FORMAT}. Update Scrubjay."
        )
    files = [_file_beside(entry, folder, problems) for entry in fields.entries("program")]
    parts: list[Part] = []
    for section in sections:
        word, _, rest = section.heading.partition(" ")
        if word.lower().rstrip(":") in ("program", "file"):
            files.append(_file_within(section, rest.strip(), problems))
        elif (kind := _kind(section, problems)) in ("choice", "why") and version == 1:
            problems.append(Problem(section.line, f"A “{kind}” part {NEEDS_FORMAT_2}"))
        elif kind:
            parts.append(_part(section, kind, problems))
    lesson = _lesson(fields, files, parts)
    if problems:
        raise LessonError.of(name, sorted(problems, key=lambda problem: problem.line))
    return lesson


class _Fields:
    """The fields of one section. What is wrong with them is added to `problems`."""

    def __init__(
        self, section: Section, allowed: tuple[str, ...], where: str, problems: list[Problem]
    ) -> None:
        self.section = section
        self.problems = problems
        self.lines = {"": section.line}
        for entry in section.fields:
            if entry.name not in allowed:
                self.complain(
                    entry.line,
                    f"“{entry.name}:” does not belong in {where}. If it is meant as text, start "
                    "the line with \\.",
                )
            elif entry.name in self.lines and entry.name not in _REPEATABLE:
                self.complain(
                    entry.line, f"“{entry.name}:” is given twice. Is a ## heading missing?"
                )
            elif not entry.value and entry.name != "input":
                self.complain(entry.line, f"“{entry.name}:” needs something after it.")
            self.lines.setdefault(entry.name, entry.line)

    def complain(self, line: int, message: str) -> None:
        self.problems.append(Problem(line, message))

    def entries(self, name: str) -> list[Entry]:
        return [entry for entry in self.section.fields if entry.name == name]

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(entry.value for entry in self.entries(name))

    def one(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def word(self, name: str) -> str:
        return straighten(self.one(name)).lower().strip("\"'`. ")

    def require(self, name: str, example: str) -> None:
        if name not in self.lines:
            self.complain(self.section.line, f"This needs a line such as “{name}: {example}”.")

    def number(self, name: str, default: int, least: int = 1, most: int = 10**9) -> int:
        if not (word := self.word(name)):
            return default
        digits = re.fullmatch(r"\+?(\d{1,12}|\d{1,3}([,_' ]\d{3}){1,3})(\.0|st|nd|rd|th)?", word)
        if digits and least <= (number := int(re.sub(r"\D", "", digits[1]))) <= most:
            return number
        self.complain(
            self.lines[name],
            f"“{name}:” must be a whole number from {least} to {most:,}, not {word}.",
        )
        return default


def _lesson(fields: _Fields, files: list[ProgramFile], parts: list[Part]) -> Lesson:
    header = fields.section
    titles = [line for line in header.prose if line.startswith("# ")][:1]
    title = fields.one("title") or "".join(titles).strip("# ")
    header.prose = [line for line in header.prose if line not in titles]
    if not title:
        fields.require("title", "Loops")
    if not files:
        fields.complain(
            1, "There is no program. Add “## program name.py” and the code in ``` lines."
        )
    for block in header.blocks:
        fields.complain(block.line, "A block of code needs “## program name.py” above it.")
    names = [file.name.lower() for file in files]
    for position, file in enumerate(files):
        if file.name.lower() in names[:position]:
            fields.complain(file.line or 1, f"There are two files called {file.name}.")
    return Lesson(
        title=title,
        files=tuple(files),
        parts=tuple(parts),
        introduction=header.text,
        summary=fields.one("summary"),
        assistant=_assistant(fields),
        input=fields.all("input"),
        arguments=_arguments(fields),
        steps=fields.number("steps", DEFAULT_STEPS, 10, 10_000_000),
        seed=fields.number("seed", 0, 0),
    )


def _assistant(fields: _Fields) -> HelpLevel:
    word = re.sub(r"[ -]only$", "", fields.word("assistant")) or "hints"
    for level in HELP_LEVELS:
        if word == level:
            return level
    fields.complain(fields.lines["assistant"], "“assistant:” must be off, explain, hints or full.")
    return "off"


def _arguments(fields: _Fields) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(straighten(fields.one("arguments"))))
    except ValueError:
        fields.complain(fields.lines["arguments"], "A quote in “arguments:” is never closed.")
        return ()


def _is_safe(name: str, line: int, problems: list[Problem]) -> bool:
    if len(name) <= 120 and _SAFE_NAME.fullmatch(name) and not _DEVICE.search(name):
        return True
    problems.append(Problem(line, f"“{name}” must be a plain file name, such as marks.py."))
    return False


def _file_within(section: Section, name: str, problems: list[Problem]) -> ProgramFile:
    name = name.strip("\"'`") or "program.py"
    _is_safe(name, section.line, problems)
    _Fields(section, (), "a program", problems)
    if len(section.blocks) != 1:
        problems.append(Problem(section.line, "Put the code between two lines of ```, once."))
        return ProgramFile(name, "", section.line)
    return ProgramFile(name, section.blocks[0].value, section.blocks[0].line)


def _file_beside(entry: Entry, folder: Path | None, problems: list[Problem]) -> ProgramFile:
    name = straighten(entry.value).strip("\"'`").replace("\\", "/").removeprefix("./")
    if _is_safe(name, entry.line, problems):
        try:
            return ProgramFile(
                name, read_text((folder or Path()) / disk_name(name)).rstrip("\n") + "\n"
            )
        except LessonError as error:
            remedy = "Put it beside the lesson, or make one file with `scrubjay lesson pack`."
            problems.append(Problem(entry.line, f"{error} {remedy}"))
    return ProgramFile(name, "")


def _kind(section: Section, problems: list[Problem]) -> Kind | None:
    word = re.sub(r"[\s_-]+", "-", section.heading.lower())
    for kind in KIND_TITLES:
        if kind == _OTHER_HEADINGS.get(word, word):
            return kind
    close = difflib.get_close_matches(word, list(KIND_TITLES), 1)
    advice = f"Is it “{close[0]}”?" if close else f"Use program, {', '.join(KIND_TITLES)}."
    problems.append(Problem(section.line, f"There is no part called “{section.heading}”. {advice}"))
    return None


def _part(section: Section, kind: Kind, problems: list[Problem]) -> Part:
    fields = _Fields(section, _FIELDS[kind], f"a “{kind}” part", problems)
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
        of=_expressions(fields, kind) if "of" in _FIELDS[kind] else (),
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


def _right_option(fields: _Fields) -> int:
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


def _asking(fields: _Fields) -> Asking:
    ways: tuple[Asking, ...] = get_args(Asking)
    for way in ways:
        if way == (fields.word("ask") or "type"):
            return way
    fields.complain(fields.lines["ask"], "“ask:” must be type, choose or judge.")
    return "type"


def _code(text: str) -> str:
    return straighten(text).strip("`")


def _anchor(fields: _Fields) -> Anchor | None:
    if not fields.one("at"):
        return None
    if fields.word("at") in (START, END):
        return Anchor(fields.word("at"))
    visit = {"last": LAST, "first": 1}.get(fields.word("visit")) or fields.number("visit", 1)
    return Anchor(_code(fields.one("at")), fields.number("match", 0) or None, visit)


def _expressions(fields: _Fields, kind: Kind) -> tuple[str, ...]:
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
