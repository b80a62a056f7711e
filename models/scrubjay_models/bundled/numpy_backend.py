"""Runs the bundled network with NumPy alone, for machines without llama.cpp."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scrubjay_models.bundled import vocabulary
from scrubjay_models.bundled.backend import MAX_BATCH, MAX_POSITIONS, Floats, Ids
from scrubjay_models.bundled.weights import HEAD_WIDTH, NORM_EPSILON, Weights, rotations

_FUTURE = np.triu(np.full((MAX_POSITIONS, MAX_POSITIONS), -1e30, np.float32), 1)


def _normalized(x: Floats) -> Floats:
    squares = np.einsum("ij,ij->i", x, x)[:, None]
    normal: Floats = x / np.sqrt(squares / x.shape[1] + NORM_EPSILON)
    return normal


class _Layer:
    """One layer, with its norms' gains folded into the matrices that follow them."""

    def __init__(self, weights: Weights, number: int) -> None:
        def tensor(name: str) -> Floats:
            return weights.tensors[f"blk.{number}.{name}.weight"]

        qkv = np.vstack([tensor("attn_q") * HEAD_WIDTH**-0.5, tensor("attn_k"), tensor("attn_v")])
        self._qkv = (qkv * tensor("attn_norm")).T.copy()
        self._output = tensor("attn_output").T.copy()
        self._up = (np.vstack([tensor("ffn_gate"), tensor("ffn_up")]) * tensor("ffn_norm")).T.copy()
        self._down = tensor("ffn_down").T.copy()
        self._heads = weights.shape.heads
        # Keys and values, by sequence, position and head.
        self._cache = np.zeros((2, MAX_BATCH, MAX_POSITIONS, self._heads, HEAD_WIDTH), np.float32)

    def attend(
        self, x: Floats, sequences: Ids, places: Ids, turns: NDArray[np.complex64], mask: Floats
    ) -> Floats:
        """`places` has a row for each sequence, and `x` a row for each place."""
        qkv = (_normalized(x) @ self._qkv).reshape(*places.shape, 3, self._heads, HEAD_WIDTH)
        qkv.view(np.complex64)[:, :, :2] *= turns
        self._cache[:, sequences[:, None], places] = qkv[:, :, 1:].transpose(2, 0, 1, 3, 4)
        keys, values = self._cache[:, sequences, : mask.shape[-1]]
        scores = qkv[:, :, 0].transpose(0, 2, 1, 3) @ keys.transpose(0, 2, 3, 1) + mask
        scores -= scores.max(axis=-1, keepdims=True)
        # The floor keeps clear of subnormal numbers, which are very slow.
        np.exp(np.maximum(scores, -60, out=scores), out=scores)
        mixed: Floats = scores @ values.transpose(0, 2, 1, 3) / scores.sum(axis=-1, keepdims=True)
        return mixed.transpose(0, 2, 1, 3).reshape(x.shape)

    def finish(self, x: Floats, attended: Floats) -> Floats:
        x = x + attended @ self._output
        both = _normalized(x) @ self._up
        half_gate, up = both[:, : len(self._down)] / 2, both[:, len(self._down) :]
        # SiLU by way of tanh, which cannot overflow.
        result: Floats = x + (half_gate * (1 + np.tanh(half_gate)) * up) @ self._down
        return result


class NumpyBackend:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._layers = [_Layer(weights, i) for i in range(weights.shape.layers)]
        output = weights.tensors["output.weight"][: vocabulary.SYMBOLS]
        self._output = (output * weights.tensors["output_norm.weight"]).T.copy()
        self._turns = rotations()[:, None, None, :]
        self._lengths = np.zeros(MAX_BATCH, np.int64)

    def start(self, prompts: Sequence[Ids]) -> Floats:
        lengths = np.array([len(prompt) for prompt in prompts])
        ids = np.zeros((len(prompts), lengths.max(), vocabulary.FIELDS), np.int64)
        for padded, prompt in zip(ids, prompts, strict=True):
            padded[: len(prompt)] = prompt
        self._lengths[:] = 0
        return self._read(np.arange(len(prompts)), ids, lengths)

    def advance(self, sequences: Sequence[int], positions: Ids) -> Floats:
        return self._read(np.array(sequences), positions[:, None], 1)

    def _read(self, sequences: Ids, ids: Ids, lengths: Ids | int) -> Floats:
        """Padding follows a sequence's end: it is masked now, and written over later."""
        count, padded_length, _ = ids.shape
        places = self._lengths[sequences, None] + np.arange(padded_length)
        self._lengths[sequences] += lengths
        turns, mask = self._turns[places], _FUTURE[places, : places.max() + 1][:, None]
        x = self._weights.embed(ids).reshape(count * padded_length, -1)
        for layer in self._layers:
            attended = layer.attend(x, sequences, places, turns, mask)
            if layer is self._layers[-1]:
                ends = np.arange(count) * padded_length + lengths - 1
                x, attended = x[ends], attended[ends]
            x = layer.finish(x, attended)
        logits: Floats = _normalized(x) @ self._output
        return logits
