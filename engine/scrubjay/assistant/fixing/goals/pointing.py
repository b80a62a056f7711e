"""Goals that come from a recording: that same run, or a value in it."""

import shlex
from pathlib import Path

from scrubjay.assistant.fixing.goals.goal import FixError, Goal, WantedValue
from scrubjay.navigation.flow.lines import line_runs
from scrubjay.navigation.scanning import FORWARD, all_matches, nearest, sites_where
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import RunSettings


def goal_of(recording: Recording) -> Goal:
    """That the recorded run, with the same input and seeds, ends well."""
    settings = recording.settings
    if settings.script is not None:
        return goal_for(settings, settings.script)
    folder = settings.directory or Path.cwd()
    own = [Path(file) for file in recording.sources if Path(file).is_relative_to(folder)]
    if not own:
        raise FixError(f"None of the code that ran is in {folder}, so there is nothing to fix.")
    return goal_for(settings, own[-1])


def goal_for(settings: RunSettings, script: Path) -> Goal:
    module = settings.module
    return Goal(
        script,
        project=settings.directory if module else None,
        test=shlex.join(["python", "-m", module, *settings.arguments]) if module else None,
        arguments=() if module else settings.arguments,
        input=settings.input or "",
        python=settings.python,
        hash_seed=settings.hash_seed,
        random_seed=settings.random_seed,
    )


def wanted_value(recording: Recording, index: int, expression: str, literal: str) -> WantedValue:
    """An empty `expression` means what the step's call returns."""
    step = recording.step(index)
    if not expression and step.event != "return":
        returns = sites_where(recording, lambda site: site.event == "return")
        end = nearest(
            recording, lambda c: (c.frame == step.frame) & returns[c.site], index, FORWARD
        )
        if end is None:
            raise FixError("That call never returned, so it has no result to correct.")
        step = recording.step(end)
    elif step.event in ("call", "exception"):
        raise FixError("Point at a value at a line or a return, not at a call or an exception.")
    if expression:
        state = recording.state(index)
        if not find_place(state, expression).route(state):
            raise FixError(f"There is no {expression} at step {index}.")
    called = recording.state(step.index).frame.call_step
    calls = sites_where(
        recording,
        lambda s: s.event == "call" and (s.code.file, s.code.name) == (step.file, step.function),
    )
    call = len(all_matches(recording, lambda c: calls[c.site], 0, called))
    runs = line_runs(recording, step.file, step.line, step.frame).tolist()
    runs = [run for run in runs if run > called]
    is_line = step.event == "line"
    visit = runs.index(step.index) if is_line and step.index != runs[-1] else -1
    place = Path(step.file), step.function, call
    return WantedValue(
        *place, "line" if is_line else "return", step.line, visit, expression, literal
    )
