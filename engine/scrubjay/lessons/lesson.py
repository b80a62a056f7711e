"""A lesson: a program, and notes and questions attached to its lines."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from scrubjay.assistant.permission import HelpLevel
from scrubjay.errors import ScrubjayError

SUFFIX = ".lesson"
FORMAT = 1
DEFAULT_STEPS = 200_000

Kind: TypeAlias = Literal[
    "read", "next-line", "value", "before", "output", "result", "table", "fault", "fix"
]
KIND_TITLES: Mapping[Kind, str] = {
    "read": "Read",
    "next-line": "Predict the next line",
    "value": "Predict a value",
    "before": "Work backward",
    "output": "Predict the output",
    "result": "Predict the result",
    "table": "Fill in the trace table",
    "fault": "Find the faulty line",
    "fix": "Fix it",
}
PREDICTIONS: tuple[Kind, ...] = ("next-line", "value", "before", "output", "result", "table")
"""Their answers come from the run, so the future is hidden while they are open."""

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
    prints: tuple[str, ...] = ()
    solution: str = ""
    """Lines that start with - and +."""
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)
    """Where each field is in the lesson file. The heading goes by the empty name."""

    def line_of(self, key: str) -> int:
        return self.lines.get(key) or self.lines.get("", 0)

    @property
    def key(self) -> str:
        """Names a question in results, whatever is done to its wording or to other questions."""
        return _digest(
            (self.kind, self.at, self.of, self.rows, self.to_end, self.faults, self.checks)
        )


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


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
