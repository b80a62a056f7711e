"""Ties a question to a line by its text, and keeps it tied when the program is edited."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scrubjay.lessons.lesson import END, START, Anchor, Lesson, Part, ProgramFile
from scrubjay.lessons.typed_text import straighten
from scrubjay.source.line_map import line_map

_STRING_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*""")


class DoesNotFit(Exception):
    """A part no longer fits the program or its run. `field` names what to mend."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Spot:
    file: str
    line: int


def locate(anchor: Anchor, sources: Mapping[str, str], field: str = "at") -> Spot:
    spots = spots_with(anchor.text, sources)
    if not spots:
        raise DoesNotFit(field, f"This no longer fits: {_not_found(anchor.text, sources)}")
    if anchor.match is None and len(spots) > 1:
        numbers = " and ".join(str(spot.line) for spot in spots[:5])
        raise DoesNotFit(
            field,
            f"“{anchor.text}” is on lines {numbers} of the program. Add “match: 1” for the "
            "first of them, “match: 2” for the second.",
        )
    if (anchor.match or 1) > len(spots):
        raise DoesNotFit(
            "match", f"This no longer fits: only {len(spots)} of the lines are “{anchor.text}”."
        )
    return spots[(anchor.match or 1) - 1]


def spots_with(text: str, sources: Mapping[str, str]) -> list[Spot]:
    wanted = bare_code(text)
    return [
        Spot(name, number)
        for name, source in sources.items()
        for number, line in enumerate(source.split("\n"), 1)
        if wanted and bare_code(line) == wanted
    ]


def bare_code(line: str) -> str:
    """A line without its spacing, its comment, its kind of quotes and its last colon."""
    code = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", straighten(line))
    return re.sub(r"\s", "", code).replace('"', "'").removesuffix(":")


def anchor_for(spot: Spot, sources: Mapping[str, str], visit: int = 1) -> Anchor:
    text = sources[spot.file].split("\n")[spot.line - 1].strip()
    spots = spots_with(text, sources)
    return Anchor(text, spots.index(spot) + 1 if len(spots) > 1 else None, visit)


def with_program(lesson: Lesson, files: tuple[ProgramFile, ...]) -> Lesson:
    """The lesson on an edited program. A part follows its line even if that was rewritten."""
    old, edited = lesson.sources, replace(lesson, files=files)
    new = edited.sources
    moves = {name: line_map(old[name], new[name]) for name in old.keys() & new.keys()}

    def follow(anchor: Anchor) -> Anchor:
        if anchor.text in (START, END):
            return anchor
        try:
            spot = locate(anchor, old)
        except DoesNotFit:
            return anchor
        if line := moves.get(spot.file, {}).get(spot.line):
            return anchor_for(Spot(spot.file, line), new, anchor.visit)
        # Moved elsewhere, or gone. It must not slide silently onto a twin of its line.
        twins = len(spots_with(anchor.text, old))
        return replace(anchor, match=twins) if anchor.match else anchor

    def moved(part: Part) -> Part:
        faults = tuple(replace(follow(fault), match=None) for fault in part.faults)
        return replace(part, at=part.at and follow(part.at), faults=faults)

    return replace(edited, parts=tuple(map(moved, lesson.parts)))


def _not_found(text: str, sources: Mapping[str, str]) -> str:
    lines = [line.strip() for source in sources.values() for line in source.split("\n")]
    if number := re.fullmatch(r"(?:line\s*)?(\d{1,6})", text, re.IGNORECASE):
        example = "".join(lines[int(number[1]) - 1 : int(number[1])]) or "total += mark"
        return f"name a line by its text and not its number, as in “{example}”."
    close = difflib.get_close_matches(text, lines, 1)
    return f"no line of the program is “{text}”." + (f" Is it “{close[0]}”?" if close else "")
