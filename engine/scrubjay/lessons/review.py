"""Finds the mistakes in a lesson before a class does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from scrubjay.interpreters import default_python
from scrubjay.lessons.anchors import DoesNotFit, locate, spots_with
from scrubjay.lessons.checks import run_checks, solved, split_check
from scrubjay.lessons.file_format.reading import NEEDS_FORMAT_2
from scrubjay.lessons.lesson import END, START, Lesson, Part, Problem, ProgramFile
from scrubjay.lessons.running import trial_run, unpack
from scrubjay.lessons.tasks import Task, set_lesson
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.source.parsing import PARSE_ERRORS, parse_expression, parse_module

_FORMAT_2_FIELD = re.compile(r"(?:^|\s)(hidden:|ask:(?= *(?:choose|judge)))", re.IGNORECASE)


def review_text(lesson: Lesson) -> list[Problem]:
    """What can be found without running anything."""
    problems = [problem for file in lesson.files for problem in _syntax(file)]
    for part in lesson.parts:
        try:
            if part.at and part.at.text not in (START, END):
                locate(part.at, lesson.sources)
            for fault in part.faults:
                if not spots_with(fault.text, lesson.sources):
                    locate(fault, lesson.sources, "answer")
            if part.solution:
                solved(part, lesson.sources)
        except DoesNotFit as misfit:
            problems.append(Problem(part.line_of(misfit.field), str(misfit)))
        problems += check_syntax(part)
        if field := _FORMAT_2_FIELD.search(part.text):
            message = (
                f"“{field[1]}” is shown to the student as text. As a field, it {NEEDS_FORMAT_2}"
            )
            problems.append(Problem(part.line_of(""), message, False))
    if not lesson.parts:
        problems.append(Problem(0, "It has no parts yet. Add one, such as “## value”.", False))
    return problems


def review(lesson: Lesson, monitor: Monitor = UNWATCHED) -> list[Problem]:
    """Runs the program, and the checks of each fix before and after its solution."""
    problems = review_text(lesson)
    if any(_syntax(file) for file in lesson.files):
        return problems
    with trial_run(lesson) as recording:
        tasks, found = set_lesson(lesson, recording)
        failure, python = recording.ending.failure, recording.settings.python or default_python()
        folder = recording.path.with_name("fix")
        if failure and failure.type_name == "EOFError":
            advice = "The program asks for more input than it is given. Add a line “input: …”."
            found.append(Problem(1, advice))
        found += _spoiled([task for task in tasks if task])
        for part in lesson.parts:
            if part.kind == "fix" and not check_syntax(part):
                found += _try_fix(lesson, part, folder, python, monitor)
    return sorted(dict.fromkeys(problems + found), key=lambda problem: problem.line)


def _syntax(file: ProgramFile) -> list[Problem]:
    try:
        if file.name.endswith(".py"):
            parse_module(file.text)
    except PARSE_ERRORS as error:
        line = getattr(error, "lineno", None) or 1
        message = f"{file.name}, line {line}: {getattr(error, 'msg', error)}."
        return [Problem(file.line and file.line + line, message)]
    return []


def check_syntax(part: Part) -> list[Problem]:
    problems = []
    for position, check in enumerate((*part.checks, *part.hidden)):
        try:
            parse_expression(split_check(check)[0])
        except PARSE_ERRORS:
            message = f"“{check}” is not a Python expression, such as average([2, 4]) == 3."
            problems.append(Problem(part.line_of(f"check {position}"), message))
    return problems


def _spoiled(tasks: Sequence[Task]) -> Iterator[Problem]:
    """Predictions whose answers an earlier part has already put on screen."""
    seen = -1
    for task in tasks:
        if task.is_prediction and seen >= task.reveal:
            message = "An earlier part has already shown this answer. Move the question up."
            yield Problem(task.part.line_of("at"), message, False)
        whole_run = task.part.kind in ("fault", "fix")
        seen = max(seen, task.step, task.reveal, 10**18 if whole_run else 0)


def _try_fix(
    lesson: Lesson, part: Part, folder: Path, python: str, monitor: Monitor
) -> Iterator[Problem]:
    if part.solution:
        try:
            sources = solved(part, lesson.sources)
        except DoesNotFit:
            return
        files = tuple(ProgramFile(name, text) for name, text in sources.items())
        unpack(replace(lesson, files=files), folder)
        for verdict in run_checks(lesson, part, folder, python, monitor):
            if not verdict.passed:
                message = f"The solution fails “{verdict.check}”. {verdict.detail}"
                yield Problem(part.line_of("solution"), message)
    unpack(lesson, folder)
    if all(verdict.passed for verdict in run_checks(lesson, part, folder, python, monitor)):
        yield Problem(part.line_of(""), "Every check passes already, so there is nothing to fix.")
