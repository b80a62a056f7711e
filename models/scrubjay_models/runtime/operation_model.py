"""The bundled model's network, run by llama.cpp where that works and by NumPy otherwise."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scrubjay.errors import ModelError
from scrubjay.prediction.operations import Answer, NoAnswer, Operation
from scrubjay_models.bundled.backend import Floats, Ids
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.weights import Weights
from scrubjay_models.runtime.arrays import pack, unpack
from scrubjay_models.runtime.process import ModelProcess
from scrubjay_models.runtime.support import llama_installed

_FAILURES_BORNE = 2


class LlamaBackend:
    """The bundled model's `Backend`. A position is a sum of embeddings, so it is sent as one."""

    def __init__(self, weights: Weights, process: ModelProcess) -> None:
        self._weights = weights
        self._process = process

    def start(self, prompts: Sequence[Ids]) -> Floats:
        sequences = [number for number, prompt in enumerate(prompts) for _ in prompt]
        return self._read(sequences, np.concatenate(prompts), afresh=True)

    def advance(self, sequences: Sequence[int], positions: Ids) -> Floats:
        return self._read(list(map(int, sequences)), positions, afresh=False)

    def _read(self, sequences: list[int], positions: Ids, afresh: bool) -> Floats:
        inputs = pack(self._weights.embed(positions))
        request = {"do": "extend", "sequences": sequences, "inputs": inputs, "afresh": afresh}
        return unpack(self._process.ask(request))


class LocalOperationModel:
    """An `OperationModel` that any thread may use, and that outlives a broken llama.cpp."""

    def __init__(self, path: Path) -> None:
        weights = Weights.read(path)
        self._lock = threading.Lock()
        self._in_numpy = BundledModel(weights)
        self.process = ModelProcess(path)
        self._in_llama = BundledModel(weights, LlamaBackend(weights, self.process))
        self._failures_left = _FAILURES_BORNE if llama_installed() else 0

    @property
    def identity(self) -> str:
        return self._in_numpy.identity

    @property
    def backend(self) -> str:
        """In words."""
        if not self._failures_left:
            return "NumPy on the CPU"
        return f"llama.cpp on {self.process.device}" if self.process.device else "llama.cpp"

    def answer(self, operations: Sequence[Operation]) -> list[Answer | NoAnswer]:
        with self._lock:
            if self._failures_left:
                try:
                    return self._in_llama.answer(operations)
                except ModelError:
                    self._failures_left -= 1
                    if not self._failures_left:
                        self.process.close()
            return self._in_numpy.answer(operations)

    def close(self) -> None:
        self.process.close()
