"""Takes a training run from wherever it stands to its planned end."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError

import torch
from torch import distributed

from scrubjay.errors import ModelError
from scrubjay_models.bundled.weights import Dimensions, Weights
from scrubjay_models.training.families import OperationFamily
from scrubjay_models.training.network import deepened, starting_weights
from scrubjay_models.training.trainer import Trainer

_SECONDS_BETWEEN_SAVES = 60
_LEAST_RATE = 0.01


@dataclass(frozen=True)
class Schedule:
    folder: Path
    positions: int
    """Where to stop, counted from the random start."""
    batch: int
    decay: float
    """The last part of the run, over which the learning rate falls."""
    start_from: Path | None = None
    layers: int | None = None

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.pt"

    @property
    def export(self) -> Path:
        return self.folder / "operations.gguf"

    def rate(self, positions: int) -> float:
        left = 1 - positions / self.positions
        return 1.0 if left >= self.decay else max(_LEAST_RATE, left / self.decay)


def is_leader() -> bool:
    """Under torchrun, only the first worker reports and saves."""
    return os.environ.get("RANK", "0") == "0"


def train(
    schedule: Schedule, families: Sequence[OperationFamily], say: Callable[[str], None]
) -> bool:
    """Leaves a checkpoint and a GGUF in the schedule's folder. False if it was interrupted."""
    schedule.folder.mkdir(parents=True, exist_ok=True)
    with _workers() as device, _interruptions() as interrupted:
        trainer = _resume(schedule, families, device)
        say(
            f"Training on {device} from position {trainer.positions:,}; saving in {schedule.folder}"
        )
        finished = stopping = False
        while not (finished or stopping):
            began, first = time.monotonic(), trainer.positions
            while not (finished := trainer.positions >= schedule.positions):
                trainer.step(schedule.batch, schedule.rate(trainer.positions))
                due = time.monotonic() - began > _SECONDS_BETWEEN_SAVES
                due, stopping = _agree((due, interrupted()), device)
                if due or stopping:
                    break
            if is_leader():
                trainer.save(schedule.checkpoint)
                trainer.weights().write(schedule.export)
            if trainer.positions > first:
                speed = (trainer.positions - first) / (time.monotonic() - began)
                say(_progress(trainer, schedule, speed))
    return finished


def _resume(
    schedule: Schedule, families: Sequence[OperationFamily], device: torch.device
) -> Trainer:
    if schedule.checkpoint.exists():
        trainer = _load(schedule.checkpoint, families, device)
    elif schedule.start_from:
        trainer = Trainer(Weights.read(schedule.start_from), families, device)
    else:
        shape = Dimensions(layers=schedule.layers) if schedule.layers else Dimensions()
        trainer = Trainer(starting_weights(0, shape), families, device)
    layers = trainer.network.shape.layers
    if schedule.layers is None or schedule.layers == layers:
        return trainer
    if schedule.layers < layers:
        raise ModelError(f"The model already has {layers} layers. Layers can only be added.")
    return Trainer(deepened(trainer.weights(), schedule.layers), families, device)


def _load(path: Path, families: Sequence[OperationFamily], device: torch.device) -> Trainer:
    try:
        return Trainer.load(path, families, device)
    except (RuntimeError, UnpicklingError, EOFError, LookupError, OSError, ValueError) as error:
        raise ModelError(
            f"The checkpoint {path} cannot be read. Remove it, and give --start-from the GGUF "
            "beside it to keep what was learned."
        ) from error


def _progress(trainer: Trainer, schedule: Schedule, speed: float) -> str:
    minutes = max(0, schedule.positions - trainer.positions) / speed / 60
    return (
        f"{trainer.positions / 1e6:6.2f}M of {schedule.positions / 1e6:g}M positions"
        f"  loss {trainer.loss:.4f}  right {trainer.mixture.accuracy:.1%}"
        f"  {speed:,.0f} a second  {minutes:.0f} min left"
    )


@contextmanager
def _workers() -> Iterator[torch.device]:
    # Subnormal gradients would slow a CPU down several times over.
    torch.set_flush_denormal(True)
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        torch.cuda.set_device(device)
    if "WORLD_SIZE" in os.environ:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield device
    finally:
        torch.set_flush_denormal(False)
        if distributed.is_initialized():
            distributed.destroy_process_group()


def _agree(flags: Sequence[bool], device: torch.device) -> list[bool]:
    """Each flag is set for every worker if it is set for one, so that all stop together."""
    if not distributed.is_initialized():
        return list(flags)
    votes = torch.tensor(flags, dtype=torch.int32, device=device)
    distributed.all_reduce(votes)
    return [vote > 0 for vote in votes.tolist()]


@contextmanager
def _interruptions() -> Iterator[Callable[[], bool]]:
    """Puts off Ctrl+C and termination until the step is over and can be saved."""
    received: list[int] = []
    previous = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
