"""`scrubjay assess`: set a folder of submissions beside the teacher's solution."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from scrubjay.assistant.assessment.assessor import BUDGET, Assessment, assess, by_mistake
from scrubjay.assistant.assessment.assignment import Assignment
from scrubjay.assistant.assessment.reports import table_rows, write_feedback_folder
from scrubjay.errors import ScrubjayError
from scrubjay.export.spreadsheet import csv_bytes
from scrubjay.files import write_whole
from scrubjay.interpreters import locate_python, project_python
from scrubjay_app.cli.commands.fix import seconds
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.cli.progress_line import progress_line

_BAR = 30


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="the submissions, in subfolders or not")
    add("--solution", type=Path, metavar="FILE", required=True, help="a version that is right")
    add("--checks", type=Path, metavar="FILE", help="asserts, a pytest file, or .txt input")
    add("--budget", type=seconds, default=BUDGET, metavar="S", help="for each; by default 4")
    add("--python", metavar="EXE", help="an interpreter or virtual environment")
    add("--csv", type=Path, metavar="FILE", help="write the class's table")
    add("--feedback", type=Path, metavar="DIR", help="write a page for each student")
    add("--with-fixes", action="store_true", help="put the fix in each student's page too")
    add("-y", "--yes", action="store_true", help="run the submissions without asking")
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    assignment = Assignment(arguments.solution, arguments.checks)
    submissions, packed = assignment.submissions_in(arguments.folder)
    python = arguments.python or project_python(arguments.solution.absolute())
    if packed:
        _say(f"Not read, as they are archives or notebooks: {len(packed)}, such as {packed[0]!r}.")
    if not arguments.yes:
        _ask_first(len(submissions))
    assessments = []
    with progress_line() as monitor:
        for assessment in assess(
            assignment,
            submissions,
            budget=arguments.budget,
            python=python and locate_python(python),
            monitor=monitor,
        ):
            assessments.append(assessment)
            if arguments.json:
                print_json(_row(assessment))
    if not arguments.json:
        _print_class(assessments, assignment)
    if arguments.csv:
        write_whole(arguments.csv, csv_bytes(table_rows(assessments)))
    if arguments.feedback:
        write_feedback_folder(arguments.feedback, assessments, arguments.with_fixes)
    return 0


def _say(text: str) -> None:
    print(f"scrubjay: {text}", file=sys.stderr)


def _ask_first(count: int) -> None:
    """A script has no one to ask: there, giving the command is the agreement."""
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        question = f"Run {count} submissions, with your permissions and no sandbox? [y/N] "
        print(question, end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise ScrubjayError("Nothing was run.")


def _row(assessment: Assessment) -> dict[str, object]:
    found = assessment.counterexample
    return {
        "file": assessment.submission.name,
        "right": assessment.right,
        "counterexample": found.call if found else None,
        "mistake": assessment.mistake,
        "hint": assessment.hint,
        "diff": assessment.diff,
        "problem": assessment.problem or None,
        "note": assessment.note or None,
    }


def _print_class(assessments: Sequence[Assessment], assignment: Assignment) -> None:
    groups = by_mistake(assessments)
    right = [one for one in assessments if one.right]
    for name, group in {**groups, **({"Right": right} if right else {})}.items():
        print_text(f"{name} ({len(group)})")
        for one in group:
            print_text(f"  {one.submission.name}")
            changes = [line for line in (one.diff or "").splitlines()[2:] if line[:1] in "+-"]
            for line in filter(None, (one.problem, one.note, *changes)):
                print_text(f"      {line}")
        print_text()
    counts = {"Right": len(right), **{name: len(group) for name, group in groups.items()}}
    width = max(map(len, counts))
    for name, count in counts.items():
        bar = "#" * -(-_BAR * count // max(counts.values()))
        print_text(f"{name:{width}} {count:4} {bar}".rstrip())
    print_text(f"\n{assignment.description()}")
