"""The `name: value` lines of one section of a lesson file."""

import re

from scrubjay.lessons.file_format.sections import Entry, Section
from scrubjay.lessons.lesson import (
    Problem,
)
from scrubjay.lessons.typed_text import straighten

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


class Fields:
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
