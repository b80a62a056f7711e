"""The Llama network in PyTorch, arranged to waste little on padding."""

import string
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scrubjay_models.bundled import vocabulary as v
from scrubjay_models.bundled.backend import Floats
from scrubjay_models.bundled.weights import (
    EMBEDDING,
    HEAD_WIDTH,
    NORM_EPSILON,
    Dimensions,
    Weights,
    rotations,
)
from scrubjay_models.training.hints import PROBES, UNASKED
from scrubjay_models.training.precision import product_type

_PERIODS = (2, 3, 4, 5, 10, 7, 16, 32, 64, 200)


@dataclass(frozen=True)
class Batch:
    """Sequences laid end to end, in groups that are each padded to one length."""

    ids: Tensor
    offsets: Tensor
    """Each position's place within its sequence."""
    groups: list[tuple[int, int]]
    """The number and the length of each group's sequences."""
    replying: Tensor
    """The positions at which a symbol is due."""
    symbols: Tensor
    hints: Tensor


def _number_traits(n: int) -> list[float]:
    angles = 2 * np.pi * n / np.array(_PERIODS)
    digits = [float(digit == each) for digit in divmod(abs(n), 10) for each in range(10)]
    return [*np.cos(angles), *np.sin(angles), *digits, n / 25, np.arcsinh(n) / 2, float(n < 0)]


def _character_traits(c: str) -> list[float]:
    classes = (c.isupper(), c.islower(), c.isdigit(), c.isspace(), c in string.punctuation)
    same_letter = [2.0 * (c.lower() == letter) for letter in string.ascii_lowercase]
    return [*same_letter, *classes, (ord(c) - 96) / 16, 1]


def _traits() -> Floats:
    """Fixed traits of each id, through which neighbouring numbers share what is learned.

    They only shape the training: the saved embeddings are plain tables.
    """
    numbers = [(v.INTEGERS[:-1], -v.SMALL), (v.POWERS_OF_TEN, -v.UNITS), (v.ASCII[48:58], 0)]
    numbers += [(ids, 0) for ids in (v.INDEXES, v.INDEXES_FROM_END, v.LENGTHS)]
    numbers += [(v.OUTER_INDEXES, 0), (v.PIECE_COUNTS, 0)]
    blocks = [(ids, [_number_traits(low + i) for i in range(len(ids))]) for ids, low in numbers]
    characters = [_character_traits(chr(code)) for code in range(128)]
    blocks += [(v.ASCII, characters), (v.INITIALS[:128], characters)]
    columns = []
    for ids, rows in blocks:
        column = np.zeros((v.SIZE, len(rows[0])), np.float32)
        column[ids.start : ids.stop] = rows
        columns.append(column / 3.5)
    return np.hstack(columns)


def starting_weights(seed: int, shape: Dimensions) -> Weights:
    """Random weights from which learning is quick."""
    weights, random, traits = Weights.untrained(seed, shape), np.random.default_rng(seed), _traits()
    table = weights.tensors[EMBEDDING]
    table *= shape.width**0.5 * np.where(traits.any(axis=1, keepdims=True), 0.25, 0.4)
    table += 0.4 * traits @ random.normal(size=(traits.shape[1], shape.width))
    for name, tensor in weights.tensors.items():
        if name.endswith(("output.weight", "ffn_down.weight")):
            tensor *= 0.1
    return weights


def deepened(weights: Weights, layers: int) -> Weights:
    """The same function with more layers: each new one starts by adding nothing."""
    old = weights.shape.layers
    sources = [i * old // layers for i in range(layers)]
    tensors = {name: each for name, each in weights.tensors.items() if not name.startswith("blk.")}
    shape = replace(weights.shape, layers=layers)
    for name in shape.tensors().keys() - tensors.keys():
        _, number, part, _ = name.split(".")
        source = sources[int(number)]
        is_new = sources.index(source) != int(number)
        silent = is_new and part in ("attn_output", "ffn_down")
        tensors[name] = weights.tensors[f"blk.{source}.{part}.weight"] * np.float32(not silent)
    return Weights(shape, tensors, weights.trained_positions)


def _normalized(x: Tensor) -> Tensor:
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + NORM_EPSILON)


class _Layer(nn.Module):
    def __init__(self, tensors: dict[str, Floats], number: int) -> None:
        super().__init__()
        prefix = f"blk.{number}."
        self.parts = nn.ParameterDict(
            {
                name.split(".")[2]: nn.Parameter(torch.tensor(tensor))
                for name, tensor in sorted(tensors.items())
                if name.startswith(prefix)
            }
        )

    def _project(self, x: Tensor, norm: str, name: str) -> Tensor:
        # Scaling the matrix is cheaper than scaling every position.
        return _product(x, self.parts[name] * self.parts[norm])

    def attend(self, x: Tensor, turns: Tensor, groups: list[tuple[int, int]]) -> Tensor:
        x = _normalized(x).to(product_type(x.device))
        q, k, values = (self._project(x, "attn_norm", f"attn_{each}").float() for each in "qkv")
        sizes = [count * length for count, length in groups]
        pieces = (
            torch.split(each, sizes) for each in (_rotated(q, turns), _rotated(k, turns), values)
        )
        mixed = []
        for (count, length), *three in zip(groups, *pieces, strict=True):
            q, k, values = (t.view(count, length, -1, HEAD_WIDTH).transpose(1, 2) for t in three)
            mixed.append(_attention(q, k, values).transpose(1, 2).reshape(count * length, -1))
        return torch.cat(mixed)

    def finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = x + _product(attended, self.parts["attn_output"])
        normal = _normalized(x).to(product_type(x.device))
        gate, up = (self._project(normal, "ffn_norm", name) for name in ("ffn_gate", "ffn_up"))
        return x + _product(functional.silu(gate) * up, self.parts["ffn_down"])


def _product(x: Tensor, matrix: Tensor) -> Tensor:
    kind = product_type(x.device)
    return functional.linear(x.to(kind), matrix.to(kind))


def _attention(q: Tensor, k: Tensor, values: Tensor) -> Tensor:
    """Causal. On sequences this short, plain products beat PyTorch's fused kernel on a CPU."""
    shape, length = q.shape, q.shape[2]
    q, k, values = (each.flatten(0, 1) for each in (q, k, values))
    future = torch.full((length, length), -1e9, device=q.device).triu(1)
    scores = torch.baddbmm(future, q, k.transpose(1, 2), alpha=HEAD_WIDTH**-0.5)
    return (scores.softmax(-1) @ values).view(shape)


def _rotated(x: Tensor, turns: Tensor) -> Tensor:
    return torch.view_as_real(torch.view_as_complex(x.view(len(x), -1, 2)) * turns).flatten(1)


class Probes(nn.Module):
    """Reads the answers to the hints' questions from the middle of the network."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.readers = nn.ParameterList(torch.zeros(probe.classes, width) for probe in PROBES)

    def forward(self, inputs: list[Tensor], hints: Tensor) -> Tensor:
        """The total loss."""
        losses = []
        for probe, reader, answers in zip(PROBES, self.readers, hints.T, strict=True):
            asked = (answers != UNASKED).nonzero()[:, 0]
            x = _normalized(inputs[int(probe.depth * len(inputs))].index_select(0, asked))
            losses.append(functional.cross_entropy(x @ reader.T, answers[asked], reduction="sum"))
        return torch.stack(losses).sum()


class Network(nn.Module):
    traits: Tensor
    turns: Tensor

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.shape = shape = weights.shape
        self.register_buffer("traits", torch.tensor(_traits()), persistent=False)
        turns = torch.tensor(rotations()).repeat(1, shape.heads)
        self.register_buffer("turns", turns, persistent=False)
        self.embedding = nn.Parameter(torch.tensor(weights.tensors[EMBEDDING]))
        self.output = nn.Parameter(torch.tensor(weights.tensors["output.weight"][: v.SYMBOLS]))
        self.output_norm = nn.Parameter(torch.tensor(weights.tensors["output_norm.weight"]))
        self.embedding_by_trait = nn.Parameter(torch.zeros(self.traits.shape[1], shape.width))
        self.output_by_trait = nn.Parameter(torch.zeros(self.traits.shape[1], shape.width))
        self._layers = [_Layer(weights.tensors, i) for i in range(shape.layers)]
        self.layers = nn.ModuleList(self._layers)

    def _tables(self) -> tuple[Tensor, Tensor]:
        return (
            self.embedding + self.traits @ self.embedding_by_trait,
            self.output + self.traits[: v.SYMBOLS] @ self.output_by_trait,
        )

    def forward(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """The logits where a symbol is due, and each layer's input at every position."""
        embedding, output = self._tables()
        x = functional.embedding_bag(batch.ids, embedding, mode="sum", padding_idx=v.NOTHING)
        turns = self.turns[batch.offsets]
        inputs = []
        for layer in self._layers:
            inputs.append(x)
            attended = layer.attend(x, turns, batch.groups)
            if layer is self._layers[-1]:
                # Nothing reads the last layer's output anywhere else.
                x, attended = (t.index_select(0, batch.replying) for t in (x, attended))
            x = layer.finish(x, attended)
        return functional.linear(_normalized(x), output * self.output_norm), inputs

    def weights(self, trained_positions: int) -> Weights:
        embedding, output = self._tables()
        tensors = {
            EMBEDDING: embedding,
            "output_norm.weight": self.output_norm,
            "output.weight": functional.pad(output, (0, 0, 0, v.SIZE - v.SYMBOLS)),
        }
        for i, layer in enumerate(self._layers):
            tensors |= {f"blk.{i}.{name}.weight": each for name, each in layer.parts.items()}
        arrays = {name: each.detach().cpu().numpy().copy() for name, each in tensors.items()}
        return Weights(self.shape, arrays, trained_positions)
