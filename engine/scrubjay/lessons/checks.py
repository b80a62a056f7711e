"""Runs a student's fix against a lesson's checks, in a limited child process."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scrubjay.lessons.anchors import DoesNotFit, bare_code
from scrubjay.lessons.check_job import NEVER_FINISHED, CheckReply, CheckRequest, CheckSetup
from scrubjay.lessons.lesson import Lesson, Part, disk_name
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay.processes.guardian import scratch_folder
from scrubjay.processes.trials import TrialServer

SECONDS = 5.0
RUNS_TO_ITS_END = "The program runs to its end"


@dataclass(frozen=True)
class CheckResult:
    check: str
    passed: bool
    detail: str = ""


def split_check(check: str) -> tuple[str, str]:
    """The expression, and the exception that it should raise, if any."""
    found = re.fullmatch(r"(.*\S)\s+raises\s+(\w+)", check)
    return (found[1], found[2]) if found else (check, "")


def check_titles(part: Part) -> list[str]:
    hidden = [f"Hidden check {number}" for number in range(1, len(part.hidden) + 1)]
    return [RUNS_TO_ITS_END, *part.checks, *hidden, *(f"It prints: {line}" for line in part.prints)]


def run_checks(
    lesson: Lesson,
    part: Part,
    folder: Path,
    python: str,
    monitor: Monitor = UNWATCHED,
) -> list[CheckResult]:
    """On a copy of the program in `folder`. One verdict for each of `check_titles`."""
    setup = CheckSetup(
        script=disk_name(lesson.files[0].name),
        arguments=lesson.arguments,
        seed=lesson.seed,
        input="".join(f"{line}\n" for line in lesson.input),
        seconds=SECONDS,
    )
    checks = [(None, ""), *map(split_check, (*part.checks, *part.hidden))]
    faults: list[str | None] = []
    output = ""
    with scratch_folder() as scratch:
        copy = scratch / "program"
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("__pycache__"))
        environment = {"PYTHONHASHSEED": str(lesson.seed), "PYTHONUTF8": "1"}
        with TrialServer[CheckRequest, CheckReply](
            "lessons.check_job", copy, setup=setup, python=python, environment=environment
        ) as server:
            for expression, raises in checks:
                request = CheckRequest(expression=expression, raises=raises)
                trial = server.run(request, SECONDS + 1, monitor, reuse=True)
                lost = NEVER_FINISHED if trial.overrun else "It ended Python itself."
                reply = trial.reply or CheckReply(fault=lost, output="")
                faults.append(reply["fault"])
                output += reply["output"]
                if reply["fault"] in (lost, NEVER_FINISHED):
                    break
    faults += ["Not reached."] * (len(checks) - len(faults))
    for position in range(1 + len(part.checks), len(checks)):
        # What went wrong would show the check's input.
        faults[position] = faults[position] and "It fails on a case that you are not shown."
    lines = [line.strip() for line in output.splitlines()]
    faults += [None if line in lines else "That line was not printed." for line in part.prints]
    return [
        CheckResult(title, fault is None, fault or "")
        for title, fault in zip(check_titles(part), faults, strict=True)
    ]


def solved(part: Part, sources: Mapping[str, str]) -> dict[str, str]:
    """The program with the part's solution put in. Raises `DoesNotFit` if that does not fit."""
    files = {name: text.split("\n") for name, text in sources.items()}
    for hunk in re.findall(r"(?:^-.*\n)+(?:^\+.*\n)*", part.solution, re.MULTILINE) or [""]:
        old = [line[1:] for line in hunk.splitlines() if line.startswith("-")]
        new = [line[1:] for line in hunk.splitlines() if line.startswith("+")]
        places = [
            (lines, start)
            for lines in files.values()
            for start in range(len(lines))
            if old
            and list(map(bare_code, lines[start : start + len(old)])) == list(map(bare_code, old))
        ]
        if len(places) != 1:
            raise DoesNotFit(
                "solution",
                "The lines that start with - must be in the program exactly once. Put the lines "
                "that replace them below, starting with +.",
            )
        lines, start = places[0]
        ours, theirs = _margin(old[0]), _margin(lines[start])
        lines[start : start + len(old)] = [_shift(line, ours, theirs) for line in new]
    return {name: "\n".join(lines) for name, lines in files.items()}


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _shift(line: str, ours: str, theirs: str) -> str:
    if line.startswith(ours):
        return theirs + line[len(ours) :]
    return line[max(0, len(ours) - len(theirs)) :]
