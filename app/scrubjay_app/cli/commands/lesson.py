"""`scrubjay lesson`: list, draft, check and pack lessons, and gather a class's results."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from scrubjay.export.spreadsheet import csv_bytes
from scrubjay.files import write_whole
from scrubjay.lessons.class_table import ClassTable, mark_symbol, read_class
from scrubjay.lessons.drafting import draft_questions, empty_lesson
from scrubjay.lessons.file_format.reading import read_lesson, read_text
from scrubjay.lessons.file_format.writing import save_lesson
from scrubjay.lessons.lesson import SUFFIX, Lesson, LessonError, Problem, ProgramFile
from scrubjay.lessons.review import review, review_text
from scrubjay.lessons.running import trial_run
from scrubjay_app.bundled_lessons import bundled_lessons
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parser.set_defaults(act=_list, json=False)

    listing = commands.add_parser("list", help="the lessons that come with Scrubjay")
    new = commands.add_parser("new", help="run a script and draft a lesson on it")
    new.add_argument("script", type=Path, metavar="SCRIPT")
    new.add_argument("-o", "--output", type=Path, metavar=f"OUT{SUFFIX}")
    new.add_argument("--input", action="append", default=[], metavar="LINE", help="a line to type")
    check = commands.add_parser("check", help="run lessons, and name the line of any mistake")
    check.add_argument("lessons", type=Path, nargs="+", metavar="LESSON")
    check.add_argument("--no-run", action="store_true", help="check only the text")
    pack = commands.add_parser("pack", help="write one file to hand out, without the solutions")
    pack.add_argument("lesson", type=Path, metavar="LESSON")
    pack.add_argument("-o", "--output", type=Path, required=True, metavar=f"OUT{SUFFIX}")
    results = commands.add_parser("results", help="make a class table from a folder of results")
    results.add_argument("folder", type=Path, metavar="FOLDER")
    results.add_argument("-o", "--output", type=Path, metavar="OUT.csv")

    acts = {listing: _list, new: _new, check: _check, pack: _pack, results: _results}
    for command, act in acts.items():
        command.set_defaults(act=act)
        add_json_flag(command)


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.act(arguments) or 0)


def _list(arguments: argparse.Namespace) -> None:
    for path in bundled_lessons():
        lesson = read_lesson(path)
        if arguments.json:
            print_json({"title": lesson.title, "summary": lesson.summary, "file": str(path)})
        else:
            print_text(f"{lesson.title}: {lesson.summary}\n    {path}")


def _new(arguments: argparse.Namespace) -> None:
    script: Path = arguments.script
    output: Path = arguments.output or script.with_suffix(SUFFIX)
    if output.exists():
        raise LessonError(f"{output} is there already. Give another name with -o.")
    lesson = empty_lesson(
        (ProgramFile(script.name, read_text(script)),), "\n".join(arguments.input)
    )
    with trial_run(lesson) as recording:
        lesson = replace(lesson, parts=draft_questions(lesson, recording))
    _write(lesson, output, arguments.json)


def _check(arguments: argparse.Namespace) -> int:
    failed = False
    for path in arguments.lessons:
        lesson = None
        try:
            lesson = read_lesson(path)
            problems = review_text(lesson) if arguments.no_run else review(lesson)
        except LessonError as error:
            problems = list(error.problems) or [Problem(0, str(error))]
        sound = not any(problem.fatal for problem in problems)
        failed |= not sound
        if arguments.json:
            rows = [{"line": p.line, "message": p.message, "fatal": p.fatal} for p in problems]
            print_json({"file": str(path), "ok": sound, "problems": rows})
            continue
        for problem in problems:
            print_text(problem.describe(str(path)))
        if lesson and sound:
            print_text(f"{path}: “{lesson.title}” is ready, with {_size(lesson)}.")
    return int(failed)


def _pack(arguments: argparse.Namespace) -> None:
    lesson = read_lesson(arguments.lesson)
    if problems := [problem for problem in review_text(lesson) if problem.fatal]:
        raise LessonError.of(str(arguments.lesson), problems)
    if arguments.output.exists() and arguments.output.samefile(arguments.lesson):
        raise LessonError(
            "That would overwrite the lesson and its solutions. Give -o another name."
        )
    parts = tuple(replace(part, solution="") for part in lesson.parts)
    _write(replace(lesson, parts=parts), arguments.output, arguments.json)


def _write(lesson: Lesson, path: Path, as_json: bool) -> None:
    if path.suffix.lower() != SUFFIX:
        raise LessonError(f"End the name of {path.name} with {SUFFIX}, so that Scrubjay opens it.")
    save_lesson(lesson, path)
    if as_json:
        print_json({"file": str(path), "title": lesson.title, "parts": len(lesson.parts)})
    else:
        print_text(f"Wrote {path}, with {_size(lesson)}.")


def _size(lesson: Lesson) -> str:
    questions = sum(part.kind != "read" for part in lesson.parts)
    return f"{questions} question{'' if questions == 1 else 's'}"


def _results(arguments: argparse.Namespace) -> None:
    tables, notes = read_class(arguments.folder)
    for note in notes:
        print(f"scrubjay: {note if note.isprintable() else ascii(note)}", file=sys.stderr)
    if arguments.output:
        write_whole(arguments.output, csv_bytes(row for table in tables for row in table.rows()))
    for table in tables:
        if arguments.json:
            _print_rows(table)
        else:
            _print_table(table)


def _print_rows(table: ClassTable) -> None:
    for result in table.results:
        responses = table.responses(result)
        marks = [r.right if r and r.marked else None for r in responses]
        named = [(r and r.misconception) or None for r in responses]
        row = {"lesson": table.lesson, "student": result.student, "right": marks.count(True)}
        print_json(row | {"questions": table.marked, "marks": marks, "misconceptions": named})


def _print_table(table: ClassTable) -> None:
    print_text(table.lesson)
    width = min(30, max(len(result.student) for result in table.results))
    for result in table.results:
        responses = table.responses(result)
        marks = list(map(mark_symbol, responses))
        score = f"{marks.count('✓')}/{table.marked}"
        print_text(f"  {result.student:<{width}}  {' '.join(marks)}  {score}")
    for number, tally in enumerate(table.questions, 1):
        if not tally.marked:
            print_text(f"  Q{number:<2} {tally.answered} answered in words  {tally.question}")
            continue
        bar = "█" * round(10 * tally.missed / max(tally.answered, 1))
        print_text(
            f"  Q{number:<2} {bar:·<10} {tally.missed} of {tally.answered} missed  {tally.question}"
        )
        if common := tally.wrong_answers.most_common(3):
            print_text(" " * 17 + ", ".join(f"{answer} (by {count})" for answer, count in common))
        for answer, misconception in tally.misconceptions.items():
            print_text(" " * 17 + f"{answer} is what would happen if {misconception.supposing}.")
