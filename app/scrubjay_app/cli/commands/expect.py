"""`scrubjay expect`: where a run left what was probably meant."""

import argparse
import sys
from pathlib import Path

from scrubjay.assistant.expectations.expectation import Expectation, ExpectationReport, supposing
from scrubjay.assistant.expectations.expecting import BUDGET, expect
from scrubjay.assistant.expectations.like import read_reference
from scrubjay.assistant.expectations.wanted import Wanted
from scrubjay.assistant.expectations.wording import GUESS_NOTE
from scrubjay.errors import ScrubjayError
from scrubjay.navigation.variables.naming import last_step_with
from scrubjay.prediction.wording import percent
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.model_choice import Models, add_model_option
from scrubjay_app.predictor_choice import choose_operation_model

_FIELDS = "step", "file", "line", "meant", "expected", "actual"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="REC", type=Path)
    parser.add_argument(
        "--like", metavar="FILE|GIT-REVISION", help="a version that is known to be right"
    )
    parser.add_argument(
        "--budget", metavar="S", type=float, default=BUDGET, help=f"seconds (default: {BUDGET:g})"
    )
    wrong = parser.add_argument_group("a value that is wrong")
    wrong.add_argument("--step", metavar="N", type=int, help="where it is wrong (default: last)")
    wrong.add_argument(
        "--value", metavar="NAME", help="such as total or rows[0] (default: what the call returns)"
    )
    wrong.add_argument("--should-be", metavar="LITERAL", help="what it should have been")
    add_model_option(parser)
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    with Recording.open(arguments.recording) as recording, Models() as models:
        findings = expect(
            recording,
            choose_operation_model(models, arguments.model),
            wanted=_wanted(arguments, recording),
            like=None if arguments.like is None else read_reference(recording, arguments.like),
            budget=arguments.budget,
        )
        if not arguments.json:
            _print(findings)
            return 0
    for expectation in findings.expectations:
        print_json(_row(expectation))
    if findings.note:
        print(findings.note, file=sys.stderr)
    return 0


def _wanted(arguments: argparse.Namespace, recording: Recording) -> Wanted | None:
    step, name, literal = arguments.step, arguments.value, arguments.should_be
    if literal is None and (step is not None or name is not None):
        raise ScrubjayError("Say what the value should have been, as in --should-be 12.")
    if literal is not None and step is None and name is None:
        raise ScrubjayError("Say which value is wrong: --value NAME, or --step N for a result.")
    if literal is None:
        return None
    return Wanted(last_step_with(recording, name) if step is None else step, name or "", literal)


def _row(expectation: Expectation) -> dict[str, object]:
    row = {name: getattr(expectation, name) for name in _FIELDS}
    row["confidence"] = round(expectation.confidence, 4)
    return row | {"call": expectation.call, "support": expectation.support}


def _print(findings: ExpectationReport) -> None:
    if findings.failure:
        print_text(f"{findings.failure}\n")
    if findings.note:
        print_text(findings.note + "\n" * bool(findings.expectations))
    for each in findings.expectations:
        print_text(f"step {each.step}, {Path(each.file).name}:{each.line}   {each.source}")
        for label, text in _rows(each):
            if text:
                indent = " " * (13 + (0 if label else len(supposing(each)) + 2))
                print_text(f"  {label:<11}" + text.replace("\n", f"\n{indent}"))
        print_text("")
    if findings.guesses:
        print_text(GUESS_NOTE)


def _rows(each: Expectation) -> list[tuple[str, str | None]]:
    sure = f"{percent(each.confidence)} sure", each.support
    if not each.is_imagined:
        return [sure]
    rows = [("call", each.call), ("expected", each.expected), ("actual", each.actual)]
    if each.meant is not None:
        rows.append(("", f"{supposing(each)}  {each.meant}".rstrip()))
    return [*rows, sure]
