"""Runs a student's fix against a lesson's checks, in a limited child process."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from scrubjay.lessons.anchors import Loose, essence
from scrubjay.lessons.lesson import Lesson, Part
from scrubjay.processes.command import run_command

SECONDS = 5.0
RUNS_TO_ITS_END = "The program runs to its end"

# It runs in the child. Each verdict is written as it is reached, so a hang loses only the rest.
_DRIVER = """
import ast, builtins, json, random, sys, types
report = open(sys.argv[1], "a", encoding="utf-8")
script, arguments, seed, checks = json.loads(sys.argv[2])
encode, parse, Expression, Compare = json.dumps, ast.parse, ast.Expression, ast.Compare
main = sys.modules["__main__"] = types.ModuleType("__main__")
main.__file__, sys.argv = script, [script, *arguments]
random.seed(seed)
sys.path.insert(0, "")

def echoing(*prompt, ask=input):
    # As a terminal does, so that what is printed next starts on a line of its own.
    line = ask(*prompt)
    print(line)
    return line

builtins.input = echoing

def value(node):
    return eval(compile(Expression(node), "<check>", "eval"), vars(main))

def run():
    with open(script, "rb") as file:
        code = compile(file.read(), script, "exec")
    try:
        exec(code, vars(main))
    except SystemExit as leaving:
        if leaving.code:
            raise

def check(text, raises):
    node = parse(text, mode="eval").body
    if raises:
        return "It gave %r, and raised nothing." % (value(node),)
    if isinstance(node, Compare) and isinstance(node.ops[0], ast.Eq) and len(node.ops) == 1:
        left = value(node.left)
        return None if left == value(node.comparators[0]) else "It gave %r." % (left,)
    return None if value(node) else "It is false."

for text, raises in [(None, ""), *checks]:
    try:
        fault = run() if text is None else check(text, raises)
    except BaseException as error:
        names = [kind.__name__ for kind in type(error).__mro__]
        fault = None if raises in names else "It raised %s: %s" % (names[0], error)
    sys.stdout.flush()
    print(encode(fault and fault[:300]), file=report, flush=True)
"""


@dataclass(frozen=True)
class Verdict:
    check: str
    passed: bool
    detail: str = ""


def split_check(check: str) -> tuple[str, str]:
    """The expression, and the exception that it should raise, if any."""
    found = re.fullmatch(r"(.*\S)\s+raises\s+(\w+)", check)
    return (found[1], found[2]) if found else (check, "")


def check_titles(part: Part) -> list[str]:
    return [RUNS_TO_ITS_END, *part.checks, *(f"It prints: {line}" for line in part.prints)]


def run_checks(
    lesson: Lesson,
    part: Part,
    folder: Path,
    python: str,
    cancelled: Callable[[], bool] | None = None,
) -> list[Verdict]:
    """On a copy of the program in `folder`. One verdict for each of `check_titles`."""
    checks = [split_check(check) for check in part.checks]
    request = json.dumps([lesson.files[0].name, lesson.arguments, lesson.seed, checks])
    with tempfile.TemporaryDirectory(prefix="scrubjay-", ignore_cleanup_errors=True) as scratch:
        copy, report = Path(scratch, "program"), Path(scratch, "report")
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("__pycache__"))
        report.touch()
        # Started outside the copy, so that a student's json.py cannot stand in for Python's.
        driver = Path(scratch, "driver.py")
        driver.write_text(_DRIVER, encoding="utf-8")
        completed = run_command(
            [python, "-B", str(driver), str(report), request],
            copy,
            seconds=SECONDS,
            input="".join(f"{line}\n" for line in lesson.input),
            environment={"PYTHONHASHSEED": str(lesson.seed), "PYTHONUTF8": "1"},
            cancelled=cancelled,
        )
        faults = [json.loads(line) for line in report.read_text("utf-8").splitlines()]
    if len(faults) <= len(checks):
        faults.append("It never finished." if completed.overrun else "It ended Python itself.")
        faults += ["Not reached."] * (len(checks) + 1 - len(faults))
    lines = [line.strip() for line in completed.stdout.splitlines()]
    faults += [None if line in lines else "That line was not printed." for line in part.prints]
    return [
        Verdict(title, fault is None, fault or "")
        for title, fault in zip(check_titles(part), faults, strict=True)
    ]


def solved(part: Part, sources: Mapping[str, str]) -> dict[str, str]:
    """The program with the part's solution put in. Raises `Loose` if that does not fit."""
    files = {name: text.split("\n") for name, text in sources.items()}
    for hunk in re.findall(r"(?:^-.*\n)+(?:^\+.*\n)*", part.solution, re.MULTILINE) or [""]:
        old = [line[1:] for line in hunk.splitlines() if line.startswith("-")]
        new = [line[1:] for line in hunk.splitlines() if line.startswith("+")]
        places = [
            (lines, start)
            for lines in files.values()
            for start in range(len(lines))
            if old
            and list(map(essence, lines[start : start + len(old)])) == list(map(essence, old))
        ]
        if len(places) != 1:
            raise Loose(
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
