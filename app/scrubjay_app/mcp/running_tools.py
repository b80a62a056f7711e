"""The tools that run the user's code. They exist only with `--allow-run`."""

import itertools
from collections.abc import Callable
from dataclasses import replace

from scrubjay.assistant.fixing.fixer import FixOptions, find_fix
from scrubjay.assistant.fixing.goals.pointing import goal_of
from scrubjay.assistant.tools import facts
from scrubjay.interpreters import project_python
from scrubjay.recording.capture import run
from scrubjay.recording.settings import RunSettings, default_limits
from scrubjay_app.mcp.folders import Folders
from scrubjay_app.mcp.reading_tools import File, Seconds


def running_tools(folders: Folders) -> list[Callable[..., str]]:
    numbers = itertools.count(1)

    def record(
        script: str = "",
        module: str = "",
        arguments: tuple[str, ...] = (),
        directory: str = ".",
        python: str = "",
        input: str = "",
        seconds: Seconds = 50,
    ) -> str:
        """Run a script, or a module such as pytest, and summarize its recording. Recording is
        several times slower than a plain run, so choose the failing tests with `arguments`.
        `python` is by default the project's virtual environment."""
        folder = folders.inside(directory)
        path = folders.inside(folder / script) if script else None
        settings = RunSettings(
            script=path,
            module=module or None,
            arguments=arguments,
            directory=folder,
            python=python or project_python(path or folder / "__main__.py"),
            input=input or None,
            limits=replace(default_limits(module), seconds=seconds),
        )
        with run.record(settings, folders.own / f"run-{next(numbers)}.jay") as recording:
            return f"Recorded in {recording.path.name}.\n{facts.summary(recording)}"

    def fix(recording: File, seconds: Seconds = 40) -> str:
        """Search for a small edit that makes the recorded run pass, by running candidates in a
        copy of the project. Returns a diff, and changes no file."""
        goal = goal_of(folders.open(recording))
        for path in filter(None, (goal.script, goal.project)):
            folders.inside(path)
        report = find_fix(goal.checked(), FixOptions(budget=seconds))
        suspects = [
            f"Suspect: {each.file}:{each.line}: {each.source}" for each in report.suspects[:3]
        ]
        found = [report.patch.diff, report.why, *report.checked] if report.patch else suspects
        return "\n".join(filter(None, [report.summary, *found]))

    return [record, fix]
