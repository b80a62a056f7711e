"""`scrubjay ask`: a free question about a recording."""

import argparse
from pathlib import Path

from scrubjay.assistant.explaining.explainer import Explainer
from scrubjay.assistant.explaining.questions import answer
from scrubjay.recording.recording import Recording
from scrubjay_app.cli.answering import print_answer
from scrubjay_app.cli.printing import add_json_flag
from scrubjay_app.model_choice import Models, add_model_option


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="REC")
    parser.add_argument("question", nargs="+", metavar="QUESTION", help='such as "why is n 0?"')
    parser.add_argument("--step", type=int, metavar="N", help="the step that the question is about")
    add_model_option(parser)
    add_json_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    question = " ".join(arguments.question)
    with Recording.open(arguments.recording) as recording, Models() as models:
        account = answer(Explainer(recording), question, arguments.step)
        print_answer(arguments, models, recording, account, question)
    return 0
