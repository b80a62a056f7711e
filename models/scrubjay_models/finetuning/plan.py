"""What a fine-tuning run is told, and what it reports."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    epochs: int = 1
    minutes: float = math.inf
    """The learning rate reaches zero, and training ends, after this long at the latest."""
    learning_rate: float = 2e-4
    batch_tokens: int = 1024
    max_tokens: int = 1024
    """A longer trajectory loses its later turns."""
    seed: int = 0


@dataclass(frozen=True)
class Outcome:
    steps: int
    tokens: int
    seconds: float
    loss_before: float
    """Per token of the replies, on trajectories that were kept out of training."""
    loss_after: float
    device: str
