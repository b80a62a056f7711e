"""Makes the bundled model: data, training, a quantized GGUF, and its scores."""

import argparse
import importlib.util
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from scrubjay import paths
from scrubjay.errors import ModelError, ScrubjayError
from scrubjay.prediction.operations import Operation
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import PACKAGED, Weights
from scrubjay_models.training import corpus, evaluation
from scrubjay_models.training.harvest import is_held_out

_INTERRUPTED = 130


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a positive number")
        return value

    return number


def _model_path(text: str) -> Path:
    return PACKAGED if text == "bundled" else Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m scrubjay_models.training",
        description=f"{__doc__} Ctrl+C saves; the same command carries on.",
    )
    add, whole, real = parser.add_argument, _positive(int), _positive(float)
    cache = paths.cache_folder() / "training"
    add("--folder", type=Path, default=cache, help="for the checkpoint and the GGUF (%(default)s)")
    add("--millions", type=real, default=44, help="positions to have read in all (%(default)s)")
    add("--batch", type=whole, default=2500, help="positions a step, per worker (%(default)s)")
    add("--decay", type=real, default=0.6, help="last part with a falling rate (%(default)s)")
    add(
        "--start-from",
        type=_model_path,
        metavar="GGUF",
        help="weights to begin with if the folder has no checkpoint: a path, or 'bundled'",
    )
    add("--layers", type=whole, help="add layers until there are this many")
    add("--install", action="store_true", help="make the result the package's bundled model")
    add(
        "--evaluate",
        metavar="GGUF",
        help="train nothing, and score this model: a path, 'bundled' or 'untrained'",
    )
    add("--questions", type=whole, default=10_000, help="operations to score on (%(default)s)")
    add("--by-family", action="store_true", help="also score each family of operations")
    add("--no-harvest", action="store_true", help="use generated operations only")
    return parser


def main(words: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(words)
    try:
        if not arguments.evaluate:
            return _train(arguments)
        untrained = arguments.evaluate == "untrained"
        weights = (
            Weights.untrained() if untrained else Weights.read(_model_path(arguments.evaluate))
        )
        _score(weights, _harvested(arguments), arguments)
    except (ScrubjayError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _harvested(arguments: argparse.Namespace) -> list[Operation]:
    return [] if arguments.no_harvest else corpus.real_operations()


def _train(arguments: argparse.Namespace) -> int:
    if importlib.util.find_spec("torch") is None:
        raise ModelError("Training needs PyTorch. Install it with: pip install 'scrubjay[train]'")
    from scrubjay_models.training.run import Schedule, is_leader, train

    def say(text: str) -> None:
        if is_leader():
            print(text, flush=True)

    schedule = Schedule(
        arguments.folder,
        math.ceil(arguments.millions * 1e6),
        arguments.batch,
        arguments.decay,
        arguments.start_from,
        arguments.layers,
    )
    harvested = _harvested(arguments)
    if not train(schedule, corpus.training_families(harvested), say):
        say("Stopped and saved. Run the same command to carry on.")
        return _INTERRUPTED
    if is_leader():
        say(f"Wrote {schedule.export}")
        if arguments.install:
            PACKAGED.write_bytes(schedule.export.read_bytes())
            say(f"Installed it as {PACKAGED}")
        _score(Weights.read(schedule.export), harvested, arguments)
    return 0


def _score(weights: Weights, harvested: list[Operation], arguments: argparse.Namespace) -> None:
    model = BundledModel(weights)
    print(f"{model.identity}, trained on {weights.trained_positions:,} positions")
    held_out = [(corpus.topic_of(each), each) for each in harvested if is_held_out(each)]
    for title, questions in (
        ("Generated operations", evaluation.generated(arguments.questions)),
        ("Held-out operations of real code", held_out[: arguments.questions]),
    ):
        marks = evaluation.mark(model, questions)
        for line in evaluation.report(title, marks, arguments.by_family):
            print(line, flush=True)


if __name__ == "__main__":
    sys.exit(main())
