"""The layout of a lesson file: headings, `name: value` fields, fenced blocks and prose."""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from scrubjay.lessons.lesson import Problem
from scrubjay.lessons.typed_text import straighten

_HEADING = re.compile(r"\s*##+\s*(.*?)[\s#:]*$")
_FIELD = re.compile(r"\s*([A-Za-z]+)\s*[:：]\s*(.*?)\s*$")
_FENCE = re.compile(r"(\s*)(`{3,}|~{3,})\s*[\w+-]*\s*$")


@dataclass
class Entry:
    """A field or a fenced block."""

    name: str
    value: str
    line: int


@dataclass
class Section:
    heading: str
    line: int
    fields: list[Entry] = field(default_factory=list)
    blocks: list[Entry] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """Paragraphs, each on one line. The items of a list keep their own lines."""
        joined = re.sub(r"(?<=\S)\n(?![\n•]|- |\d+\. )", " ", "\n".join(self.prose))
        return re.sub(r"\n{3,}", "\n\n", joined).strip()


def split_sections(text: str, names: Collection[str], problems: list[Problem]) -> list[Section]:
    """The first section is what comes before any heading. `names` are the known fields."""
    sections = [Section("", 1)]
    lines = enumerate(text.split("\n"), 1)
    open_field: Entry | None = None
    margin = 0
    for number, line in lines:
        section, plain = sections[-1], straighten(line)
        indent = len(plain) - len(plain.lstrip())
        spaced = line.replace("\u00a0", " ").replace("\u200b", "")
        named = _FIELD.match(spaced)
        previous, open_field = open_field, None
        if fence := _FENCE.match(plain):
            section.blocks.append(Entry("", _block(lines, fence, number, problems), number))
        elif heading := _HEADING.match(plain):
            sections.append(Section(heading[1], number))
        elif named and named[1].lower() in names:
            open_field, margin = Entry(named[1].lower(), named[2], number), indent
            section.fields.append(open_field)
        elif previous and plain.strip() and indent > margin:
            open_field = previous
            previous.value = f"{previous.value} {spaced.strip()}".strip()
        elif named and not any(section.prose) and (meant := _misspelt(named[1], names)):
            problems.append(Problem(number, f"There is no field “{named[1]}”. Is it “{meant}”?"))
        else:
            section.prose.append(spaced.strip().removeprefix("\\"))
    return sections


def needs_escape(line: str, names: Collection[str]) -> bool:
    """Whether a line of prose would be read as something else without a backslash before it."""
    named = _FIELD.match(line)
    is_field = named is not None and (named[1].lower() in names or _misspelt(named[1], names))
    return bool(is_field or _HEADING.match(line) or _FENCE.match(line) or line.startswith("\\"))


def _misspelt(word: str, names: Collection[str]) -> str:
    return "".join(difflib.get_close_matches(word.lower(), names, 1, 0.74))


def _block(
    lines: Iterator[tuple[int, str]], fence: re.Match[str], start: int, problems: list[Problem]
) -> str:
    margin, mark = fence[1], fence[2]
    kept: list[str] = []
    for _, line in lines:
        closing = straighten(line).strip()
        if closing.startswith(mark) and not closing.strip(mark[0]):
            return "".join(f"{text}\n" for text in kept)
        body = line.lstrip(" \t\u00a0")
        indentation = line[: len(line) - len(body)].replace("\u00a0", " ")
        kept.append(indentation.removeprefix(margin) + body)
    problems.append(Problem(start, f"This block is never closed. End it with a line of {mark}."))
    return ""
