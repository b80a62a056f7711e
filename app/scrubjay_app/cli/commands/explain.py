"""`scrubjay explain`: what happened at a step, with its real values."""

import argparse
import re
from pathlib import Path

from scrubjay.assistant.explaining.account import Account
from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.navigation.variables.places import find_place
from scrubjay.recording.recording import Recording
from scrubjay.session.locations import find_file, split_location
from scrubjay_app.cli.answering import print_answer
from scrubjay_app.cli.printing import add_json_flag
from scrubjay_app.model_choice import Models, add_model_option


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    parser.add_argument("--step", type=int, metavar="N", help="by default, how the run ended")
    about = parser.add_mutually_exclusive_group()
    about.add_argument("--loop", action="store_true", help="the loop that the step is in")
    about.add_argument("--call", action="store_true", help="the call that the step is in")
    about.add_argument("--value", metavar="NAME", help="why a variable, or a part, has its value")
    about.add_argument(
        "--why-not", metavar="LINE", help="what kept a line from running: 12, or shop.py:12"
    )
    about.add_argument(
        "--prediction", action="store_true", help="what the neural debugger expected"
    )
    add_model_option(parser)
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    with Recording.open(arguments.recording) as recording, Models() as models:
        print_answer(arguments, models, recording, _account(arguments, recording, models))
    return 0


def _line(recording: Recording, text: str, step: int | None) -> tuple[str, int]:
    """A number alone is in the file of `--step`, or else in the program's main file."""
    if re.fullmatch(r"\s*[0-9]{1,9}\s*", text):
        file = recording.main_file if step is None else recording.step(step).file
        return file or "", int(text)
    name, line = split_location(text)
    return find_file(recording, name), line


def _account(arguments: argparse.Namespace, recording: Recording, models: Models) -> Account:
    explainer = Explainer(recording)
    step = arguments.step
    if arguments.why_not is not None:
        return explainer.why_not(*_line(recording, arguments.why_not, step), step)
    if step is None:
        ending = explainer.ending()
        if not (arguments.loop or arguments.call or arguments.value or arguments.prediction):
            return ending
        step = ending.step or 0
    explainer.moment(step)
    if arguments.loop:
        return explainer.loop(step)
    if arguments.call:
        return explainer.call(step)
    if arguments.value:
        return explainer.value(step, find_place(recording.state(step), arguments.value))
    if arguments.prediction:
        from scrubjay.prediction.comparison import compare
        from scrubjay.prediction.neural import NeuralPredictor

        predictor = NeuralPredictor(models.operation_model())
        return explainer.step(step, compare(recording, predictor, step))
    return explainer.step(step)
