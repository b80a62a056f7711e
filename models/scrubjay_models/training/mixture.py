"""Chooses what to train on, and lays it out in batches."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch

from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.training.examples import Example, make_example
from scrubjay_models.training.families import OperationFamily
from scrubjay_models.training.hints import NO_HINTS
from scrubjay_models.training.network import Batch
from scrubjay_models.training.values import Values

_STEPS_PER_POOL = 16
_GROUPS_PER_STEP = 12
_FORGETTING = 0.005
_LEAST_ATTENTION = 0.12

Groups = list[list[Example]]


class Mixture:
    """Draws more from the families that the model still gets wrong, and from cheap ones."""

    def __init__(self, families: Sequence[OperationFamily], seed: str) -> None:
        self.families = families
        self.values = Values(seed)
        self.errors = {each.label: 0.5 for each in families}
        self._lengths = {each.label: 15.0 for each in families}
        self._waiting: list[Groups] = []

    @property
    def accuracy(self) -> float:
        """The recent share of replies that were wholly right, by how common each family is."""
        wrong = sum(each.weight * self.errors[each.label] for each in self.families)
        return 1 - wrong / sum(each.weight for each in self.families)

    def note(self, example: Example, wrong: bool) -> None:
        label = self.families[example.family].label
        self._lengths[label] += 0.05 * (len(example.positions) - self._lengths[label])
        self.errors[label] += _FORGETTING * (wrong - self.errors[label])

    def draw(self, positions: int) -> Groups:
        """One step's examples, about so many positions in all, grouped by length."""
        if not self._waiting:
            self._waiting = self._deal(self._pool(positions * _STEPS_PER_POOL), positions)
        return self._waiting.pop()

    def _share(self, family: OperationFamily) -> float:
        # Errors count only up to a point, so that what cannot be learned does not take over.
        need = _LEAST_ATTENTION + math.sqrt(min(self.errors[family.label], 0.15))
        return family.weight * need / math.sqrt(self._lengths[family.label])

    def _pool(self, positions: int) -> list[Example]:
        shares = [self._share(each) for each in self.families]
        pool: list[Example] = []
        while positions > 0:
            for number in self.values.choices(range(len(shares)), shares, k=32):
                if example := make_example(self.families[number].make(self.values), number):
                    pool.append(example)
                    positions -= len(example.positions)
        return pool

    def _deal(self, pool: list[Example], positions: int) -> list[Groups]:
        """Groups of like length need little padding; each step gets short and long ones."""
        groups: Groups = [[]]
        for example in sorted(pool, key=lambda each: len(each.positions)):
            if (len(groups[-1]) + 0.5) * len(example.positions) > positions / _GROUPS_PER_STEP:
                groups.append([])
            groups[-1].append(example)
        groups = [group for group in groups if group]
        steps = [groups[i::_STEPS_PER_POOL] for i in range(min(_STEPS_PER_POOL, len(groups)))]
        self.values.shuffle(steps)
        return steps


def lay_out(groups: Groups, device: torch.device) -> Batch:
    rows: list[Sequence[int]] = []
    hints: list[Sequence[int]] = []
    offsets: list[int] = []
    replying: list[int] = []
    sizes = [(len(group), max(len(each.positions) for each in group)) for group in groups]
    for group, (_, length) in zip(groups, sizes, strict=True):
        for example in group:
            rows += example.positions
            replying += range(len(rows) - len(example.reply), len(rows))
            rows += [(v.END,) * v.FIELDS] * (length - len(example.positions))
            hints += [*example.hints, *[NO_HINTS] * (length - len(example.hints))]
            offsets += range(length)
    symbols = [symbol for example in chain.from_iterable(groups) for symbol in example.reply]
    return Batch(
        _table(rows, device),
        torch.tensor(offsets, device=device),
        sizes,
        torch.tensor(replying, device=device),
        torch.tensor(symbols, device=device),
        _table(hints, device),
    )


def _table(rows: list[Sequence[int]], device: torch.device) -> torch.Tensor:
    flat = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(flat.reshape(len(rows), -1)).to(device)
