"""What a fix has to achieve."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from scrubjay.assistant.fixing.workspace.project_folder import project_folder
from scrubjay.errors import ScrubjayError
from scrubjay.interpreters import project_python
from scrubjay.source.parsing import parse_literal


class FixError(ScrubjayError):
    """A fix cannot be looked for, applied or undone."""


@dataclass(frozen=True)
class WantedValue:
    """A value that the user pointed at, located so that it can be found again after an edit."""

    file: Path
    function: str
    call: int
    """Which call of that function, from 0."""
    event: Literal["line", "return"]
    line: int
    visit: int
    """Which time that call came to the line, from 0. -1 is the last, however many there are."""
    expression: str
    """Such as `total` or `rows[0].name`. Empty for the returned value."""
    literal: str

    def __post_init__(self) -> None:
        try:
            parse_literal(self.literal)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            raise FixError(
                f"{self.literal!r} is not a Python value. Write it as in 12, 'text' or [1, 2]."
            ) from None

    def __str__(self) -> str:
        if self.expression:
            return f"{self.expression} is {self.literal} at line {self.line}"
        return f"{self.function}() returns {self.literal}"


@dataclass(frozen=True)
class Goal:
    """With nothing but a script, the goal is that it runs to its end."""

    script: Path
    project: Path | None = None
    """The folder that is copied and may be edited. By default, the script's or its tests'."""
    test: str | None = None
    doctests: bool = False
    output: str | None = None
    value: WantedValue | None = None
    description: str | None = None
    """What the program was meant to do, in the user's words."""
    like: str | None = None
    """A file or a git revision that is known to be right."""
    arguments: tuple[str, ...] = ()
    input: str = ""
    python: str | None = None
    hash_seed: int | None = None
    random_seed: int | None = None
    seconds: float | None = None
    """A run that takes longer counts as never ending."""

    @property
    def root(self) -> Path:
        return self.project or self.script.parent

    @property
    def name(self) -> str:
        return self.script.relative_to(self.root).as_posix()

    def checked(self) -> "Goal":
        """With absolute paths, or a `FixError` that says what is wrong."""
        if not self.script.is_file():
            problem = "is a folder" if self.script.is_dir() else "does not exist"
            raise FixError(f"{self.script} {problem}. Give the path of a Python script.")
        if self.script.suffix == ".jay":
            raise FixError(f"{self.script} is a recording. Give the script that it recorded.")
        script = self.script.resolve()
        goal = replace(self, script=script, project=self.project and self.project.resolve())
        goal = replace(goal, python=self.python or project_python(script))
        if self.test and not self.project:
            goal = replace(goal, project=project_folder(script, self.test))
        if not script.is_relative_to(goal.root):
            raise FixError(f"{self.script} is not inside the project folder {goal.root}.")
        if self.test is not None and not self.test.strip():
            raise FixError('The test command is empty. Give one such as "python -m pytest".')
        return goal
