"""`scrubjay models export` and `tune`: from recordings to a model that predicts whole steps."""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from scrubjay.errors import ScrubjayError
from scrubjay.files import write_whole
from scrubjay_app.cli.printing import print_json, print_text
from scrubjay_app.cli.progress_line import progress_line
from scrubjay_models.finetuning.plan import Plan
from scrubjay_models.installing import fine_tune_model
from scrubjay_models.runtime.support import QUANTIZATIONS
from scrubjay_models.store import ModelStore

_Number = TypeVar("_Number", int, float)


def _positive(kind: type[_Number]) -> Callable[[str], _Number]:
    def positive_number(text: str) -> _Number:
        if not (number := kind(text)) > 0:
            raise ValueError(text)
        return number

    return positive_number


def configure_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recordings", nargs="+", type=Path, metavar="REC")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT.jsonl")
    parser.add_argument(
        "--count", type=_positive(int), default=20, help="from each recording (default %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0)


def export(_: ModelStore, arguments: argparse.Namespace) -> None:
    from scrubjay.prediction.trajectories import sample_trajectories
    from scrubjay.recording.recording import Recording

    if arguments.output.suffix == ".jay":
        raise ScrubjayError(f"{arguments.output} is a recording's name. Give -o a .jsonl file.")
    lines = []
    with progress_line() as monitor:
        for number, path in enumerate(arguments.recordings):
            monitor.report(number, len(arguments.recordings), "Sampling")
            with Recording.open(path) as recording:
                sampled = sample_trajectories(recording, arguments.count, arguments.seed + number)
                lines += [json.dumps(trajectory) + "\n" for trajectory in sampled]
    write_whole(arguments.output, "".join(lines).encode())
    if arguments.json:
        print_json({"trajectories": len(lines), "path": str(arguments.output)})
    else:
        print_text(f"Wrote {len(lines):,} trajectories to {arguments.output}.")


def configure_tune(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trajectories", type=Path, help="a file from `scrubjay models export`")
    parser.add_argument("--name", required=True, type=str.lower, help="what to call the new model")
    for flag, kind, default, summary in (
        ("--base", str, "smollm2-135m", "a catalog name, OWNER/REPOSITORY or a folder"),
        ("--epochs", _positive(int), Plan.epochs, "passes over the trajectories"),
        ("--minutes", _positive(float), Plan.minutes, "end sooner, after this long"),
        ("--learning-rate", _positive(float), Plan.learning_rate, "at its highest"),
        ("--batch-tokens", _positive(int), Plan.batch_tokens, "tokens in one step"),
        ("--max-tokens", _positive(int), Plan.max_tokens, "tokens in one trajectory"),
        ("--seed", int, Plan.seed, "for the order of the trajectories"),
    ):
        parser.add_argument(flag, type=kind, default=default, help=f"{summary} (default {default})")
    parser.add_argument("--quantization", choices=QUANTIZATIONS, default="Q8_0")


def tune(store: ModelStore, arguments: argparse.Namespace) -> None:
    plan = Plan(**{field: getattr(arguments, field) for field in asdict(Plan())})
    with progress_line() as monitor:
        model, outcome = fine_tune_model(
            store,
            arguments.base,
            arguments.trajectories,
            arguments.name,
            plan,
            arguments.quantization,
            monitor,
        )
    if arguments.json:
        print_json({"name": model.name, "path": str(model.path), **asdict(outcome)})
        return
    print_text(
        f"Trained on {outcome.tokens:,} tokens in {outcome.steps:,} steps "
        f"({outcome.seconds:.0f} s, {outcome.device}). Loss on held-out trajectories: "
        f"{outcome.loss_before:.2f} before, {outcome.loss_after:.2f} after.\n"
        f"Try it with `scrubjay compare REC --model {model.name}`."
    )
