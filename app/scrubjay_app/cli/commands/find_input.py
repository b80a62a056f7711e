"""`scrubjay find-input`: arguments that make a function return or raise something."""

import argparse
import math
import sys
from dataclasses import asdict
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.prediction.inputs.cases import pytest_case
from scrubjay.prediction.inputs.finding import InputFinder, InputGoal
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.model_choice import Models, add_model_option
from scrubjay_app.predictor_choice import choose_operation_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This runs the script's code many times, with made-up arguments."
    parser.add_argument("script", metavar="SCRIPT", type=Path)
    parser.add_argument("--function", metavar="F", required=True)
    outcome = parser.add_mutually_exclusive_group(required=True)
    outcome.add_argument("--returns", metavar="LITERAL", help='such as "[1, 2]" or "\'text\'"')
    outcome.add_argument("--raises", metavar="TYPE", help="such as ValueError")
    parser.add_argument("--budget", metavar="S", type=float, default=10.0, help="seconds (10)")
    parser.add_argument("--python", metavar="EXE", help="the interpreter that runs the function")
    parser.add_argument("--pytest", action="store_true", help="print the answer as a pytest case")
    add_model_option(parser)
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    if not 0 < arguments.budget < math.inf:
        raise ScrubjayError("The budget must be a number of seconds above 0.")
    goal = InputGoal(arguments.script, arguments.function, arguments.returns, arguments.raises)
    finder = InputFinder(goal, arguments.python)
    with Models() as models:
        model = (
            None if arguments.model == "none" else choose_operation_model(models, arguments.model)
        )
        finding = finder.find(model, arguments.budget)
    if arguments.json:
        print_json(asdict(finding))
    elif finding.call is None:
        message = f"No input found in {finding.calls:,} calls. A larger --budget may find one."
        print(message, file=sys.stderr)
        return 1
    elif arguments.pytest:
        print_text(pytest_case(goal, finding.call), end="")
    else:
        proposer = "the model" if finding.source == "model" else "search"
        print_text(f"{finding.call}\nFound by {proposer}, and confirmed by running it.")
    return 0
