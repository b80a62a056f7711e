"""Everything that is known about one bug while a fix is being looked for."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from scrubjay.assistant.edits.edit import Edit
from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.assistant.fixing.goals.launch import launch_for
from scrubjay.assistant.fixing.judging.outcome import CheckResults, FileLine
from scrubjay.assistant.fixing.workspace.project import Project, Texts
from scrubjay.assistant.fixing.workspace.protected import Protection, is_test_file, protection
from scrubjay.monitor import Monitor
from scrubjay.source.parsing import SYNTAX_ERRORS
from scrubjay.source.source_file import SourceFile

_MOST_FILES_READ = 30


@dataclass(frozen=True)
class Candidate:
    texts: Texts
    source: str = "search"
    cost: float = 0.0
    edits: tuple[tuple[str, Edit], ...] = ()
    """What search did, and to which file."""
    explanation: str = ""
    """What a model said of it."""
    agrees: bool = False
    """Whether it follows a right version, so that a value from the tests in it is no cheating."""
    notes: tuple[str, ...] = ()
    doubt: str = ""
    """A call that no test makes, and on which it seems to go wrong."""


class Case:
    def __init__(
        self,
        goal: Goal,
        project: Project,
        budget: float,
        monitor: Monitor,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.goal = goal
        self.project = project
        self.budget = budget
        self.monitor = monitor
        self.clock = clock
        self.launch = launch_for(goal)
        if goal.name not in project.sources:
            project.sources[goal.name] = SourceFile.read(goal.script)
        usual = max(10.0, budget / 4) if goal.test else min(5.0, max(2.0, budget / 5))
        self.run_seconds = goal.seconds or usual
        self.uses_harness = self.launch.python is not None
        self.protections: dict[str, Protection] = {}
        self.exit_is_verdict = False
        """Whether the program failed by choosing to, as a home-made test does."""
        tests = [name for name in project.sources if goal.test and self.is_test_file(name)]
        for name in [goal.name, *tests[:_MOST_FILES_READ]]:
            self.protection(name)
        # These are filled in by the first runs.
        self.before = CheckResults(())
        self.cpu_seconds = self.run_seconds
        self.stall_seconds = self.run_seconds
        self.loaded: list[str] = []
        self.libraries: list[str] = []
        self.focus: list[str] = []
        """Of a large suite, the few tests that candidates are screened with."""
        self.screened = CheckResults(())
        """How the program as it is does in that screening."""
        self.passing_elsewhere: Mapping[FileLine, int] = {}
        """How many passing tests of the whole suite run each line, if the goal is a part of it."""
        self.is_compared = False
        """Whether its calls are compared with those of a right version."""

    def protection(self, name: str, texts: Texts | None = None) -> Protection:
        if name in self.protections and not (texts and name in texts):
            return self.protections[name]
        text = self.project.text(name, texts or {})
        found = protection(
            text, self.is_test_file(name), self.project.sources, self.exit_is_verdict
        )
        if not (texts and name in texts):
            self.protections[name] = found
        return found

    def is_test_file(self, name: str) -> bool:
        sources = self.project.sources
        text = sources[name].text if name in sources else ""
        return is_test_file(name, text, self.goal.name, self.goal.test or "", sources)

    def name_of(self, path: Path) -> str:
        path = path.resolve()
        if not path.is_relative_to(self.project.root):
            raise FixError(f"{path} is outside the project folder {self.project.root}.")
        return path.relative_to(self.project.root).as_posix()

    @property
    def judges_results(self) -> bool:
        """False if getting to the end is all that is asked, which many wrong edits achieve."""
        goal = self.goal
        if goal.doctests or goal.value or goal.output is not None or self.is_compared:
            return True
        if goal.test and (self.launch.module or self.launch.words[:1] != (goal.name,)):
            return True
        files = [name for name in self.loaded or [goal.name] if name in self.project.sources]
        return any(self.protection(name).judges for name in files)

    @property
    def only_has_to_start(self) -> bool:
        """A syntax error needs no input to be mended, though the program then asks for some."""
        kinds = [fault.kind for fault in self.before.faults[:1]]
        return not self.goal.input and any(kind in SYNTAX_ERRORS for kind in kinds)

    def editable_lines(self, name: str, texts: Texts | None = None) -> list[int]:
        if name not in self.project.sources:
            return []
        protected = self.protection(name, texts).lines
        lines = enumerate(self.project.text(name, texts or {}).split("\n"), 1)
        return [n for n, line in lines if line.strip()[:1] not in ("", "#") and n not in protected]

    def source_line(self, name: str, line: int) -> str:
        lines = self.project.sources[name].text.split("\n") if name in self.project.sources else []
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""
