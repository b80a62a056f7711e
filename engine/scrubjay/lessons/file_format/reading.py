"""Reads a lesson file. Reading runs nothing."""

import re
import shlex
from pathlib import Path

from scrubjay.assistant.permission import HELP_LEVELS, HelpLevel
from scrubjay.files import decode_text
from scrubjay.lessons.file_format.fields import Fields
from scrubjay.lessons.file_format.part_reading import PART_FIELDS, read_kind, read_part
from scrubjay.lessons.file_format.sections import Entry, Section, split_sections
from scrubjay.lessons.lesson import (
    DEFAULT_STEPS,
    FORMAT,
    Lesson,
    LessonError,
    Part,
    Problem,
    ProgramFile,
    disk_name,
)
from scrubjay.lessons.typed_text import straighten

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
FIELD_NAMES = frozenset(_HEADER).union(*PART_FIELDS.values())
_FORMAT_1_NAMES = FIELD_NAMES - {"ask", "hidden", "option"}
"""In format 1, a line such as "Ask: your neighbour" is text for the student."""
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
    version = Fields(top, _HEADER, "", []).number("format", 1)
    names = _FORMAT_1_NAMES if version == 1 else FIELD_NAMES
    header, *sections = split_sections(text, names, problems)
    fields = Fields(header, _HEADER, "the top of a lesson", problems)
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
        elif (kind := read_kind(section, problems)) in ("choice", "why") and version == 1:
            problems.append(Problem(section.line, f"A “{kind}” part {NEEDS_FORMAT_2}"))
        elif kind:
            parts.append(read_part(section, kind, problems))
    lesson = _lesson(fields, files, parts)
    if problems:
        raise LessonError.of(name, sorted(problems, key=lambda problem: problem.line))
    return lesson


def _lesson(fields: Fields, files: list[ProgramFile], parts: list[Part]) -> Lesson:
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


def _assistant(fields: Fields) -> HelpLevel:
    word = re.sub(r"[ -]only$", "", fields.word("assistant")) or "hints"
    for level in HELP_LEVELS:
        if word == level:
            return level
    fields.complain(fields.lines["assistant"], "“assistant:” must be off, explain, hints or full.")
    return "off"


def _arguments(fields: Fields) -> tuple[str, ...]:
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
    Fields(section, (), "a program", problems)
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
