"""`scrubjay compare`: predictions beside what happened."""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.prediction.comparison import Comparison, judge, predict_each
from scrubjay.prediction.predictions import ACTIONS, Predictor, Snapshot
from scrubjay.prediction.surprises import surprise
from scrubjay.prediction.wording import MISMATCH_NOTE, SIGNS, percent, summary
from scrubjay.recording.recording import Recording
from scrubjay.recording.steps import Step
from scrubjay_app.cli.printing import add_json_flag, print_json, print_text
from scrubjay_app.model_choice import Models, add_model_option
from scrubjay_app.predictor_choice import choose_predictor

_AT_ONCE = 64


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="REC", type=Path)
    parser.add_argument(
        "--action",
        metavar="A",
        type=_action_name,
        choices=ACTIONS,
        default="step-over",
        help=f"one of {', '.join(ACTIONS)} (default: step-over)",
    )
    parser.add_argument("--line", type=int, help="the breakpoint's line (default: each step's own)")
    parser.add_argument("--from", dest="first", metavar="N", type=int, default=0)
    parser.add_argument("--to", dest="last", metavar="N", type=int, help="the last step, included")
    parser.add_argument("--chain", action="store_true", help="show what the model was asked")
    add_model_option(parser)
    parser.add_argument(
        "--walk", action="store_true", help="have a language model answer one operation at a time"
    )
    add_json_flag(parser)


def _action_name(text: str) -> str:
    """`step_into`, `Step into` and `into` all mean `step-into`."""
    name = "-".join(text.lower().replace("_", " ").split())
    return f"step-{name}" if f"step-{name}" in ACTIONS else name


def run(arguments: argparse.Namespace) -> int:
    counts: Counter[str] = Counter()
    with Recording.open(arguments.recording) as recording, Models() as models:
        predictor = choose_predictor(models, arguments.model, arguments.walk)
        for step, comparison in _comparisons(recording, predictor, arguments):
            counts[comparison.verdict] += 1
            if arguments.json:
                print_json(_row(step, comparison, arguments.chain))
            else:
                _print(step, comparison, arguments.chain)
    if not arguments.json:
        tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in SIGNS)
        print_text(f"\n{counts.total():,} line steps: {tally}.")
        if counts["mismatch"]:
            print_text(MISMATCH_NOTE)
    return 0


def _comparisons(
    recording: Recording, predictor: Predictor, arguments: argparse.Namespace
) -> Iterator[tuple[Step, Comparison]]:
    action, line = arguments.action, arguments.line
    steps = _line_steps(recording, arguments.first, arguments.last)
    while some := list(islice(steps, _AT_ONCE)):
        predictions = predict_each(recording, predictor, [s.index for s in some], action, line)
        for step, prediction in zip(some, predictions, strict=True):
            yield step, judge(recording, step.index, action, prediction, line)


def _line_steps(recording: Recording, first: int, last: int | None) -> Iterator[Step]:
    if first < 0 or (first and first >= len(recording)) or (last is not None and last < first):
        raise ScrubjayError(
            f"There are no such steps. This recording has {len(recording):,}, counted from 0."
        )
    stop = len(recording) if last is None else min(last + 1, len(recording))
    return (step for step in recording.steps(first, stop) if step.event == "line")


def _state(state: Snapshot | None) -> dict[str, object] | None:
    if state is None:
        return None
    return {"event": state.event, "line": state.line, "locals": state.locals, "value": state.value}


def _row(step: Step, comparison: Comparison, chain: bool) -> dict[str, object]:
    prediction = comparison.prediction
    row = {
        "step": step.index,
        "line": step.line,
        "file": step.file,
        "predicted": _state(prediction.state),
        "actual": _state(comparison.actual),
        "verdict": comparison.verdict,
        "confidence": round(prediction.confidence, 4),
        "needs_model": prediction.needs_model,
        "cropped": prediction.cropped,
        "differences": [part.name for part in comparison.differences],
        "reason": prediction.reason or None,
    }
    if prediction.missing:
        row["missing"] = prediction.missing
    if sentence := surprise(comparison):
        row["surprise"] = sentence
    if prediction.alternatives:
        row["alternatives"] = [_state(state) for state in prediction.alternatives]
    if chain:
        row["chain"] = [asdict(working) for working in prediction.chain]
    return row


def _print(step: Step, comparison: Comparison, chain: bool) -> None:
    prediction = comparison.prediction
    sure = percent(prediction.confidence) if prediction.state and prediction.needs_model else ""
    place = f"{Path(step.file).name}:{step.line}"
    sign = SIGNS[comparison.verdict]
    print_text(f"{step.index:>6}  {place:<20} {sign} {sure:>4}  {summary(comparison)}")
    if sentence := surprise(comparison):
        print_text(f"{'':37}{sentence}")
    for working in prediction.chain if chain else ():
        print_text(
            f"{'':37}{working.question}  →  {working.answer}  ({percent(working.confidence)})"
        )
