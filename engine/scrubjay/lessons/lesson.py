"""A lesson: a program, and notes and questions attached to its lines."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scrubjay.assistant.permission import HelpLevel
from scrubjay.errors import ScrubjayError

SUFFIX = ".lesson"
FORMAT = 2
"""Format 2 adds `choice` and `why` parts, `hidden` checks and `ask`."""
DEFAULT_STEPS = 200_000

Kind: TypeAlias = Literal[
    "read",
    "next-line",
    "value",
    "before",
    "output",
    "result",
    "table",
    "choice",
    "why",
    "fault",
    "fix",
]
KIND_TITLES: Mapping[Kind, str] = {
    "read": "Read",
    "next-line": "Predict the next line",
    "value": "Predict a value",
    "before": "Work backward",
    "output": "Predict the output",
    "result": "Predict the result",
    "table": "Fill in the trace table",
    "choice": "Choose",
    "why": "Say why",
    "fault": "Find the faulty line",
    "fix": "Fix it",
}
PREDICTIONS: tuple[Kind, ...] = ("next-line", "value", "before", "output", "result", "table")
"""Their answers come from the run, so the future is hidden while they are open."""
Asking: TypeAlias = Literal["type", "choose", "judge"]
"""How a prediction is answered: typed, chosen among beginners' answers, or by judging one."""

START, END = "start", "end"
LAST = -1


@dataclass(frozen=True)
class Problem:
    """A mistake in a lesson file."""

    line: int
    message: str
    fatal: bool = True

    def describe(self, file: str) -> str:
        place = f"{file}:{self.line}" if self.line else file
        return f"{place}: {'' if self.fatal else 'warning: '}{self.message}"


class LessonError(ScrubjayError):
    """A lesson or a result file cannot be used."""

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = problems

    @classmethod
    def of(cls, file: str, problems: Sequence[Problem]) -> "LessonError":
        return cls("\n".join(problem.describe(file) for problem in problems), problems)


@dataclass(frozen=True)
class Anchor:
    """A line is named by its text, so that it is still found after other lines are edited."""

    text: str
    """Or `START` or `END` of the run."""
    match: int | None = None
    """Which of several lines with this text, from 1."""
    visit: int = 1
    """Which time that the line runs, from 1, or `LAST`."""


@dataclass(frozen=True)
class Part:
    """One page of a lesson."""

    kind: Kind
    text: str = ""
    at: Anchor | None = None
    of: tuple[str, ...] = ()
    """The expression that is asked about, or a table's columns."""
    rows: int = 4
    to_end: bool = False
    """For `output`: everything still to be printed, not just by this line."""
    hints: tuple[str, ...] = ()
    explanation: str = ""
    faults: tuple[Anchor, ...] = ()
    checks: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """Checks whose text the student is not shown."""
    prints: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    right_option: int = 0
    ask: Asking = "type"
    solution: str = ""
    """Lines that start with - and +."""
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)
    """Where each field is in the lesson file. The heading goes by the empty name."""

    def line_of(self, key: str) -> int:
        return self.lines.get(key) or self.lines.get("", 0)

    @property
    def key(self) -> str:
        """Names a question in results, whatever is done to its wording or to other questions.

        A `why` question has nothing but its wording to go by.
        """
        facts = (self.kind, self.at, self.of, self.rows, self.to_end, self.faults, self.checks)
        wording = self.text if self.kind == "why" else ""
        return _digest((*facts, *self.hidden, *self.options, *filter(None, [wording])))

    @property
    def format(self) -> int:
        """The earliest that can hold it."""
        return 2 if self.kind in ("choice", "why") or self.hidden or self.ask != "type" else 1


@dataclass(frozen=True)
class ProgramFile:
    name: str
    text: str
    line: int = field(default=0, compare=False)
    """The line of the lesson file just above its text. 0 if it is a file of its own."""


@dataclass(frozen=True)
class Lesson:
    title: str
    files: tuple[ProgramFile, ...]
    """The first one is run."""
    parts: tuple[Part, ...] = ()
    introduction: str = ""
    summary: str = ""
    assistant: HelpLevel = "hints"
    input: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    steps: int = DEFAULT_STEPS
    seed: int = 0

    @property
    def sources(self) -> dict[str, str]:
        return {file.name: file.text for file in self.files}

    @property
    def identity(self) -> str:
        """Changes whenever saved answers would no longer fit."""
        run = (self.sources, self.input, self.arguments, self.seed)
        return _digest((self.title, run, [part.key for part in self.parts]))


def disk_name(name: str) -> str:
    """A lesson's file names are UTF-8 on disk, even under a locale that knows only ASCII."""
    return os.fsdecode(name.encode("utf-8", "surrogateescape"))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
