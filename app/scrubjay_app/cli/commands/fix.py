"""`scrubjay fix`: find a fix, and confirm it by running it in a copy of the project."""

import argparse
import hashlib
import math
import os
import shlex
import stat
import sys
from dataclasses import asdict, replace
from pathlib import Path

from scrubjay import paths
from scrubjay.assistant.fixing.fixer import STRATEGIES, FixOptions, find_fix
from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.assistant.fixing.goals.pointing import goal_of, wanted_value
from scrubjay.assistant.fixing.report import News, Report, Status, Turn
from scrubjay.assistant.fixing.strategies.agent import MODES
from scrubjay.assistant.fixing.strategies.self_debugging import FEEDBACK
from scrubjay.assistant.fixing.workspace.patch import Patch
from scrubjay.files import decode_text, replacing
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.model_choice import Models, add_model_option
from scrubjay_app.typed_words import split_words


def seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT", help="a script, or its recording")
    goal = parser.add_argument_group("the goal (by default, that the script and its doctests pass)")
    goal.add_argument("--test", metavar="COMMAND", help="a command that must succeed")
    goal.add_argument("--doctests", action="store_true", help="only the script's doctests")
    goal.add_argument("--output", type=Path, metavar="FILE", help="what it should print")
    goal.add_argument(
        "--value", metavar="NAME=LITERAL", help="what a variable, or `return`, should be"
    )
    goal.add_argument("--step", type=int, metavar="N", help="the recording's step for --value")
    goal.add_argument("--meant", metavar="TEXT", help="what it should do, in words, for the model")
    goal.add_argument(
        "--like", metavar="FILE|GIT-REVISION", help="a version that is known to be right"
    )
    running = parser.add_argument_group("running it")
    running.add_argument(
        "--input", type=Path, metavar="FILE", help="its standard input; - reads a pipe"
    )
    running.add_argument("--args", metavar="TEXT", help="the script's arguments")
    running.add_argument("--python", metavar="EXE", help="an interpreter or virtual environment")
    running.add_argument(
        "--project", type=Path, metavar="DIR", help="by default the script's, or its tests'"
    )
    running.add_argument("--timeout", type=seconds, metavar="S", help="a longer run never ends")
    looking = parser.add_argument_group("looking for a fix")
    looking.add_argument("--budget", type=seconds, default=60.0, metavar="S", help="by default 60")
    looking.add_argument("--strategy", choices=STRATEGIES, action="append", help="may be repeated")
    looking.add_argument(
        "--feedback", choices=FEEDBACK, help="for self-debugging; by default mixed"
    )
    looking.add_argument("--mode", choices=MODES, default=FixOptions.mode, help="for the agent")
    add_model_option(parser)
    writing = parser.add_mutually_exclusive_group()
    writing.add_argument("--apply", action="store_true", help="write a confirmed fix to the files")
    writing.add_argument("--undo", action="store_true", help="take back the fix last applied")
    parser.add_argument(
        "--recordings", type=Path, metavar="DIR", help="keep the runs before and after"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="show the model's turns")
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    goal = _goal(arguments).checked()
    if arguments.undo:
        return _undo(goal, arguments.script.name, arguments.json)
    strategies = tuple(arguments.strategy or STRATEGIES)
    with Models() as models:
        model = models.language_model(arguments.model)
        if model is None and "search" not in strategies:
            raise FixError(models.why_no_language_model())
        predictor = models.operation_model() if model and "agent" in strategies else None
        options = FixOptions(
            arguments.budget, strategies, arguments.feedback, arguments.mode, model, predictor
        )
        options = replace(options, recordings=_made(arguments.recordings))
        report = find_fix(goal, options, tell=lambda news: _tell(news, arguments.verbose))
    _tell(Status(""), False)
    applied = bool(arguments.apply and report.fixed)
    if report.patch and applied:
        report.patch.apply()
        _keep_for_undo(goal, report.patch)
    if arguments.json:
        print_json(_row(report, applied))
    else:
        _print_report(report, arguments.script, applied)
    return 0 if report.verdict in ("fixed", "nothing wrong") else 1


def _goal(arguments: argparse.Namespace) -> Goal:
    goal = Goal(arguments.script)
    if arguments.script.suffix == ".jay":
        with Recording.open(arguments.script) as recording:
            goal = _pointed(goal_of(recording), recording, arguments)
    elif arguments.input is None and _input_is_a_file() and not arguments.undo:
        goal = replace(goal, input=_read(Path("-")))
    given = {
        "project": arguments.project,
        "test": arguments.test,
        "doctests": arguments.doctests or None,
        "output": arguments.output and _read(arguments.output),
        "description": arguments.meant,
        "like": arguments.like,
        "arguments": arguments.args and split_words(arguments.args),
        "input": arguments.input and _read(arguments.input),
        "python": arguments.python,
        "seconds": arguments.timeout,
    }
    goal = replace(goal, **{name: value for name, value in given.items() if value is not None})
    if arguments.value and goal.value is None:
        raise FixError(
            "--value points into a recording. Record the script, and give the .jay file."
        )
    return goal


def _input_is_a_file() -> bool:
    """As in `fix game.py < answers.txt`. A pipe is read only on request: it may never close."""
    try:
        return stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    except (AttributeError, OSError, ValueError):
        return False


def _pointed(goal: Goal, recording: Recording, arguments: argparse.Namespace) -> Goal:
    if not arguments.value:
        return goal
    name, equals, literal = (part.strip() for part in arguments.value.partition("="))
    if not equals:
        raise FixError("Write --value as NAME=LITERAL, such as total=12 or return=True.")
    step = len(recording) - 1 if arguments.step is None else arguments.step
    return replace(
        goal, value=wanted_value(recording, step, "" if name == "return" else name, literal)
    )


def _read(path: Path) -> str:
    """As any editor or shell may have saved it: PowerShell's `>` writes UTF-16."""
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise FixError(f"Cannot read {path}: {error.strerror}.") from error
    return decode_text(data)


def _made(folder: Path | None) -> Path | None:
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FixError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return folder and folder.resolve()


def _tell(news: News, verbose: bool) -> None:
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""
    if isinstance(news, Status) and clear:
        print(clear + _printable(news.text)[:78], end="", file=sys.stderr, flush=True)
    elif isinstance(news, Turn) and (verbose or not news.said):
        print(clear + _printable(f"{news.said}\n→ {news.result}"), file=sys.stderr)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _undo_note(goal: Goal) -> Path:
    key = hashlib.sha256(bytes(goal.script)).hexdigest()[:24]
    return paths.state_folder() / "fixes" / f"{key}.json"


def _keep_for_undo(goal: Goal, patch: Patch) -> None:
    note = _undo_note(goal)
    try:
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(note) as draft:
            draft.write_text(patch.to_json(), encoding="utf-8")
    except OSError as error:
        print(f"scrubjay: --undo will not work: {note}: {error.strerror}.", file=sys.stderr)


def _undo(goal: Goal, name: str, as_json: bool) -> int:
    note = _undo_note(goal)
    if not note.is_file():
        raise FixError(f"No fix for {name} has been applied, so there is none to undo.")
    patch = Patch.from_json(note.read_text(encoding="utf-8", errors="replace"))
    patch.undo()
    note.unlink()
    if as_json:
        print_json({"undone": True, "diff": patch.diff})
    else:
        print_text(f"Undid this fix:\n{patch.diff}", end="")
    return 0


def _row(report: Report, applied: bool) -> dict[str, object]:
    return {
        "fixed": report.fixed,
        "diff": report.patch.diff if report.patch else None,
        "source": report.source,
        "verdict": report.verdict,
        "applied": applied,
        "summary": report.summary,
        "why": report.why,
        "step": report.step,
        "checked": list(report.checked),
        "before": report.before,
        "after": report.after,
        "suspects": [asdict(suspect) for suspect in report.suspects],
        "tried": report.tried,
        "seconds": round(report.seconds, 2),
    }


def _print_report(report: Report, script: Path, applied: bool) -> None:
    tries = f" ({report.tried:,} candidates were tried.)" if report.verdict == "not found" else ""
    print_text(report.summary + tries)
    if report.patch:
        print_text(f"\n{report.patch.diff}")
    tried = f"{report.source}, after {report.tried:,} tries in {report.seconds:.1f} s"
    rows = [("Why", report.why), ("From", report.source and tried), ("Before", report.before)]
    rows += [("After", report.after), ("Checked", ("\n" + " " * 9).join(report.checked))]
    for label, text in rows if report.verdict != "nothing wrong" else ():
        if text:
            print_text(f"{label + ':':9}{text}")
    if report.before_recording and report.step is not None:
        recording = shlex.quote(str(report.before_recording))
        print_text(f"{'See it:':9}scrubjay open {recording} --step {report.step}")
    shown = report.suspects[: 3 if report.fixed else None]
    print_text("\nSuspects:" if shown else "", end="\n" if shown else "")
    for rank, suspect in enumerate(shown, 1):
        print_text(f"{rank:3}. {suspect.file}:{suspect.line}  {suspect.source[:100]}")
        print_text(f"     {'; '.join(suspect.reasons)}")
    if applied:
        print_text(f"\nApplied. To take it back: scrubjay fix {shlex.quote(str(script))} --undo")
    elif report.patch:
        how = "--apply writes it" if report.fixed else "--apply writes only confirmed fixes"
        print_text(f"\nNothing was written: {how}.")
