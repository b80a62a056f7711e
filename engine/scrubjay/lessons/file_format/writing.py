"""Writes a lesson as one file that holds its program."""

import re
import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path

from scrubjay.files import write_whole
from scrubjay.lessons.file_format.reading import FIELD_NAMES
from scrubjay.lessons.file_format.sections import needs_escape
from scrubjay.lessons.lesson import DEFAULT_STEPS, END, LAST, Lesson, Part

_WIDTH = 96


def save_lesson(lesson: Lesson, path: Path) -> None:
    write_whole(path, lesson_text(lesson).encode("utf-8", "backslashreplace"))


def lesson_text(lesson: Lesson) -> str:
    pieces = ["\n".join(_header(lesson)), _prose(lesson.introduction)]
    for position, file in enumerate(lesson.files):
        language = "python" if file.name.endswith(".py") else ""
        pieces.append(f"## {'file' if position else 'program'} {file.name}")
        pieces.append(_fenced(file.text, language))
    for part in lesson.parts:
        pieces += ["\n".join([f"## {part.kind}", *_settings(part)]), _prose(part.text)]
        explanations = part.explanation.split("\n\n") if part.explanation else []
        help_lines = [_field("hint", hint) for hint in part.hints]
        pieces.append("\n".join(help_lines + [_field("explain", text) for text in explanations]))
        pieces.append(_fenced(part.solution, "diff") if part.solution else "")
    return "\n\n".join(filter(None, pieces)) + "\n"


def _header(lesson: Lesson) -> Iterator[str]:
    yield f"format: {max((part.format for part in lesson.parts), default=1)}"
    yield _field("title", lesson.title)
    if lesson.summary:
        yield _field("summary", lesson.summary)
    yield f"assistant: {lesson.assistant}"
    yield from (f"input: {line}" for line in lesson.input)
    if lesson.arguments:
        yield f"arguments: {shlex.join(lesson.arguments)}"
    if lesson.steps != DEFAULT_STEPS:
        yield f"steps: {lesson.steps}"
    if lesson.seed:
        yield f"seed: {lesson.seed}"


def _settings(part: Part) -> Iterator[str]:
    if part.at:
        yield f"at: {part.at.text}"
        if part.at.match:
            yield f"match: {part.at.match}"
        if part.at.visit != 1:
            yield f"visit: {'last' if part.at.visit == LAST else part.at.visit}"
    if part.of:
        yield f"of: {', '.join(part.of)}"
    if part.kind == "table":
        yield f"rows: {part.rows}"
    if part.to_end:
        yield f"until: {END}"
    yield from (f"answer: {fault.text}" for fault in part.faults)
    yield from (f"check: {check}" for check in part.checks)
    yield from (f"hidden: {check}" for check in part.hidden)
    yield from (_field("option", option) for option in part.options)
    if part.options:
        yield _field("answer", part.options[part.right_option])
    if part.ask != "type":
        yield f"ask: {part.ask}"
    yield from (f"prints: {line}" for line in part.prints)


def _field(name: str, value: str) -> str:
    return f"{name}: {' '.join(value.split())}"


def _prose(text: str) -> str:
    lines = [piece for line in text.split("\n") for piece in _wrapped(line.strip())]
    return "\n".join("\\" + line if needs_escape(line, FIELD_NAMES) else line for line in lines)


def _wrapped(line: str) -> list[str]:
    pieces = textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False)
    starts_a_list = any(re.match(r"•|- |\d+\. ", piece) for piece in pieces[1:])
    return [line] if starts_a_list or not pieces else pieces


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.removesuffix(chr(10))}\n{fence}"
