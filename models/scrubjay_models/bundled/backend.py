"""What the bundled model needs from whatever runs its network."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]

MAX_BATCH = 16
"""The most sequences that a backend is given at once."""
MAX_POSITIONS = 256
"""The longest sequence, prompt and reply together."""


class Backend(Protocol):
    """Token ids in, logits out.

    A position is a row of token ids (a symbol, its index, the operand it belongs to, and so on).
    The network's input there is the sum of their embeddings, which `Weights.embed` gives.
    """

    def start(self, prompts: Sequence[Ids]) -> Floats:
        """Forget earlier sequences, read these, and give a row of logits for the end of each."""

    def advance(self, sequences: Sequence[int], positions: Ids) -> Floats:
        """Add one position to each of these sequences, and give a row of logits for each."""
