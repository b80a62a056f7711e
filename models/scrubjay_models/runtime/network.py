"""The bundled model's sequences, in the model process."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import ModelError
from scrubjay_models.bundled.vocabulary import SYMBOLS
from scrubjay_models.runtime.llama import BATCH_TOKENS, Llama


class LlamaNetwork:
    def __init__(self, llama: Llama) -> None:
        self._llama = llama
        self._lengths: Counter[int] = Counter()

    def extend(
        self, sequences: list[int], inputs: NDArray[np.float32], afresh: bool
    ) -> NDArray[np.float32]:
        """Add each row of `inputs` to its sequence. Gives the logits at the end of each."""
        if afresh:
            self._llama.forget()
            self._lengths.clear()
        elif not self._lengths:
            raise ModelError("The model's process was restarted in the middle of an answer.")
        places = []
        for sequence in sequences:
            places.append((sequence, self._lengths[sequence]))
            self._lengths[sequence] += 1
        ends = sorted({sequence: index for index, sequence in enumerate(sequences)}.values())
        logits = []
        for start in range(0, len(places), BATCH_TOKENS):
            stop = start + BATCH_TOKENS
            wanted = [end - start for end in ends if start <= end < stop]
            logits.append(self._llama.read(inputs[start:stop], places[start:stop], wanted))
        return np.concatenate(logits)[:, :SYMBOLS]  # The other ids are only ever inputs.
