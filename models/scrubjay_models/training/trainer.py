"""One training run's state: the network, its optimizers, and how far it has got."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import distributed
from torch.nn import functional

from scrubjay.files import replacing
from scrubjay_models.bundled.weights import Dimensions, Weights
from scrubjay_models.training.families import OperationFamily
from scrubjay_models.training.mixture import Groups, Mixture, lay_out
from scrubjay_models.training.muon import Muon
from scrubjay_models.training.network import Network, Probes

_MATRIX_RATE = 0.008
_EMBEDDING_RATE = 0.015
_OTHER_RATE = 0.003
_WEIGHT_DECAY = 0.03
_HINT_WEIGHT = 0.7
_WORTH_AFTER_MISTAKE = 0.2
_WARM_UP_STEPS = 60
_CURRICULUM_POSITIONS = 8_000_000


class Trainer:
    def __init__(
        self, weights: Weights, families: Sequence[OperationFamily], device: torch.device
    ) -> None:
        self.network = network = Network(weights).to(device)
        self._probes = Probes(weights.shape.width).to(device)
        self._parameters = [*network.parameters(), *self._probes.parameters()]
        self.positions = weights.trained_positions
        self.steps = 0
        self.loss = 0.0
        self._device = device
        self._rank = distributed.get_rank() if distributed.is_initialized() else 0
        self.mixture = Mixture(families, self._seed())
        matrices = [each for each in network.layers.parameters() if each.ndim == 2]
        gains = [each for each in network.parameters() if each.ndim == 1]
        tables: list[dict[str, Any]] = [
            {"params": [network.embedding, network.embedding_by_trait], "lr": _EMBEDDING_RATE},
            {"params": [network.output, network.output_by_trait]},
            {"params": gains, "weight_decay": 0},
        ]
        self._optimizers = [
            Muon(matrices, _MATRIX_RATE, _WEIGHT_DECAY),
            torch.optim.AdamW(tables, _OTHER_RATE, (0.9, 0.99), weight_decay=0.01, fused=True),
            torch.optim.AdamW(self._probes.parameters(), _OTHER_RATE, (0.9, 0.99)),
        ]
        self._full_rates = [group["lr"] for group in self._groups()]

    def _seed(self) -> str:
        # A resumed run must not meet the same examples again, nor two workers each other's.
        return f"training {self.positions} {self._rank}"

    def _groups(self) -> list[dict[str, Any]]:
        return [group for optimizer in self._optimizers for group in optimizer.param_groups]

    def step(self, positions: int, rate: float) -> None:
        """Learns from about so many positions, at this fraction of the full learning rate."""
        self.mixture.values.scale = min(1.0, 0.5 + 0.5 * self.positions / _CURRICULUM_POSITIONS)
        groups = self.mixture.draw(positions)
        batch = lay_out(groups, self._device)
        logits, inputs = self.network(batch)
        worths = self._mark(groups, (logits.argmax(dim=1) != batch.symbols).tolist())
        losses = functional.cross_entropy(logits, batch.symbols, reduction="none")
        loss = losses @ torch.tensor(worths, device=self._device) / positions
        hinted = self._probes(inputs, batch.hints) / positions
        for optimizer in self._optimizers:
            optimizer.zero_grad()
        # The hints fade with the rate, so that at the end only the replies count.
        torch.autograd.backward(loss + _HINT_WEIGHT * min(rate, 1) * hinted)
        self.positions += self._share_gradients(len(batch.ids))
        torch.nn.utils.clip_grad_norm_(self._parameters, 0.5)
        self.steps += 1
        for group, full in zip(self._groups(), self._full_rates, strict=True):
            group["lr"] = full * rate * min(1.0, self.steps / _WARM_UP_STEPS)
        for optimizer in self._optimizers:
            optimizer.step()
        self.loss += max(0.02, 1 / self.steps) * (losses.mean().item() - self.loss)

    def _mark(self, groups: Groups, mistakes: list[bool]) -> list[float]:
        """Notes which replies were wrong, and gives each symbol's weight in the loss.

        What follows a mistake counts for little. It would never be said, and it is mostly digits
        beyond the model's reach, whose gradients would drown the rest in noise.
        """
        worths: list[float] = []
        for example in chain.from_iterable(groups):
            wrong = False
            for _ in example.reply:
                worths.append(_WORTH_AFTER_MISTAKE if wrong else 1.0)
                wrong |= mistakes[len(worths) - 1]
            self.mixture.note(example, wrong)
        return worths

    def _share_gradients(self, positions: int) -> int:
        """Averages the workers' gradients, and gives the number of positions that all read."""
        if not distributed.is_initialized():
            return positions
        for parameter in self._parameters:
            assert parameter.grad is not None
            distributed.all_reduce(parameter.grad)
            parameter.grad /= distributed.get_world_size()
        total = torch.tensor(positions, device=self._device)
        distributed.all_reduce(total)
        return int(total)

    def weights(self) -> Weights:
        return self.network.weights(self.positions)

    def save(self, path: Path) -> None:
        state = {
            "shape": asdict(self.network.shape),
            "network": self.network.state_dict(),
            "probes": self._probes.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self._optimizers],
            "progress": (self.positions, self.steps, self.loss),
            "errors": self.mixture.errors,
        }
        with replacing(path) as draft, draft.open("wb") as file:
            torch.save(state, file)

    @staticmethod
    def load(path: Path, families: Sequence[OperationFamily], device: torch.device) -> "Trainer":
        """Resumes from a checkpoint. The families need not be those that it was saved with."""
        state = torch.load(path, map_location=device, weights_only=True)
        trainer = Trainer(Weights.untrained(shape=Dimensions(**state["shape"])), families, device)
        trainer.network.load_state_dict(state["network"])
        trainer._probes.load_state_dict(state["probes"])
        for optimizer, saved in zip(trainer._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        trainer.positions, trainer.steps, trainer.loss = state["progress"]
        trainer.mixture.errors |= state["errors"]
        trainer.mixture.values.seed(trainer._seed())
        return trainer
