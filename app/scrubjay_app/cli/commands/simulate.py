"""`scrubjay simulate`: what the model expects a call to do. Nothing is run."""

import argparse
from dataclasses import asdict
from pathlib import Path

from scrubjay.prediction.literals import read_script
from scrubjay.prediction.simulation import Simulation, simulate
from scrubjay.prediction.wording import percent
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.model_choice import Models, add_model_option
from scrubjay_app.predictor_choice import choose_operation_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", type=Path)
    parser.add_argument("--call", required=True, help='such as "average([1, 2])"')
    parser.add_argument("--chain", action="store_true", help="show what the model was asked")
    add_model_option(parser)
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    source = read_script(arguments.script)
    with Models() as models:
        model = choose_operation_model(models, arguments.model)
        result = simulate(source, arguments.call, model, str(arguments.script.resolve()))
    if arguments.json:
        row = asdict(result) | {"reason": result.reason or None}
        print_json(row if arguments.chain else {k: v for k, v in row.items() if k != "chain"})
        return 0
    for working in result.chain if arguments.chain else ():
        print_text(f"  {working.question}  →  {working.answer}  ({percent(working.confidence)})")
    print_text(_sentence(result))
    return 0


def _sentence(result: Simulation) -> str:
    if result.reason:
        return f"No prediction. {result.reason}"
    outcome = f"raise {result.exception}" if result.exception else f"return {result.value}"
    return f"Predicted to {outcome}  ({percent(result.confidence)} confident; nothing was run)"
