"""The network's weights, and the GGUF file that holds them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import gguf
import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import ModelError
from scrubjay.files import replacing
from scrubjay_models.bundled import vocabulary
from scrubjay_models.bundled.backend import MAX_POSITIONS, Floats, Ids

PACKAGED = Path(__file__).with_name("operations.gguf")

HEAD_WIDTH = 32
ROPE_BASE = 1000.0
NORM_EPSILON = 1e-5
EMBEDDING = "token_embd.weight"

_ENCODING_KEY = "scrubjay.encoding"
_POSITIONS_KEY = "scrubjay.trained_positions"
_CHECKSUM_KEY = "scrubjay.sha256"
_Q8 = gguf.GGMLQuantizationType.Q8_0
# What the GGUF reader raises on a damaged file is not documented, and varies with the damage.
_READ_FAILURES = (OSError, ValueError, LookupError, TypeError, OverflowError, MemoryError)


@dataclass(frozen=True)
class Dimensions:
    layers: int = 5
    width: int = 160
    hidden: int = 256
    vocabulary: int = vocabulary.SIZE

    @property
    def heads(self) -> int:
        return self.width // HEAD_WIDTH

    def tensors(self) -> dict[str, tuple[int, ...]]:
        """Each tensor's dimensions, under the name that llama.cpp gives it."""
        width, table = self.width, (self.vocabulary, self.width)
        layer: dict[str, tuple[int, ...]] = {
            "attn_norm": (width,),
            **dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), (width, width)),
            "ffn_norm": (width,),
            **dict.fromkeys(("ffn_gate", "ffn_up"), (self.hidden, width)),
            "ffn_down": (width, self.hidden),
        }
        return {EMBEDDING: table, "output_norm.weight": (width,), "output.weight": table} | {
            f"blk.{i}.{name}.weight": size
            for i in range(self.layers)
            for name, size in layer.items()
        }


@dataclass(frozen=True, eq=False)
class Weights:
    shape: Dimensions
    tensors: dict[str, Floats]
    trained_positions: int = 0

    @classmethod
    def untrained(cls, seed: int = 0, shape: Dimensions | None = None) -> Self:
        """Random weights: the baseline that shows how much the model itself contributes."""
        shape, random = shape or Dimensions(), np.random.default_rng(seed)
        tensors = {
            name: (
                np.ones(size) if len(size) == 1 else random.normal(0, size[1] ** -0.5, size)
            ).astype(np.float32)
            for name, size in shape.tensors().items()
        }
        tensors[EMBEDDING][vocabulary.NOTHING] = 0
        return cls(shape, tensors)

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise ModelError(f"The model {path} is missing. Install Scrubjay again to restore it.")
        try:
            return cls._from(gguf.GGUFReader(path), path)
        except _READ_FAILURES as error:
            raise ModelError(
                f"The model {path} is damaged or is not a GGUF file. Replace it with a good copy."
            ) from error

    @classmethod
    def _from(cls, reader: gguf.GGUFReader, path: Path) -> Self:
        def number(key: str) -> int:
            return int(reader.fields[key].contents())

        if _ENCODING_KEY not in reader.fields:
            raise ModelError(f"{path} is not one of Scrubjay's operation models. Choose another.")
        if number(_ENCODING_KEY) != vocabulary.ENCODING:
            raise ModelError(
                f"The model {path} uses encoding {number(_ENCODING_KEY)}, and this version of "
                f"Scrubjay reads encoding {vocabulary.ENCODING}. Use the model that came with it."
            )
        sizes = ("block_count", "embedding_length", "feed_forward_length")
        shape = Dimensions(*(number(f"llama.{size}") for size in sizes))
        tensors = {
            each.name: np.array(gguf.dequantize(each.data, each.tensor_type), np.float32)
            for each in reader.tensors
        }
        found = {name: tensor.shape for name, tensor in tensors.items()}
        if shape.layers > len(found) or found != shape.tensors():
            raise ValueError("its tensors are not those of its architecture")
        checksum = _digest({each.name: each.data for each in reader.tensors})
        if checksum != reader.fields[_CHECKSUM_KEY].contents():
            raise ValueError("its weights are not those that were written")
        return cls(shape, tensors, number(_POSITIONS_KEY))

    @cached_property
    def identity(self) -> str:
        name = "bundled" if self.trained_positions else "untrained"
        return f"{name}-{_digest(self.tensors)[:12]}"

    def embed(self, ids: Ids) -> Floats:
        """The network's input: for each row of ids, the sum of their embeddings."""
        summed: Floats = self.tensors[EMBEDDING][ids].sum(axis=-2)
        return summed

    def write(self, path: Path) -> None:
        """Saves as Q8_0, replacing the file in one move so that readers never see half of it."""
        with replacing(path) as draft:
            writer = gguf.GGUFWriter(draft, "llama")
            self._describe(writer)
            stored = {name: _stored(name, tensor) for name, tensor in self.tensors.items()}
            writer.add_string(_CHECKSUM_KEY, _digest(stored))
            for name, data in stored.items():
                writer.add_tensor(name, data, raw_dtype=_Q8 if data.dtype == np.uint8 else None)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
            writer.close()

    def _describe(self, writer: gguf.GGUFWriter) -> None:
        writer.add_name("Scrubjay operations")
        writer.add_license("MIT")
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        writer.add_tokenizer_model("no_vocab")
        writer.add_vocab_size(self.shape.vocabulary)
        writer.add_context_length(MAX_POSITIONS)
        writer.add_block_count(self.shape.layers)
        writer.add_embedding_length(self.shape.width)
        writer.add_feed_forward_length(self.shape.hidden)
        writer.add_head_count(self.shape.heads)
        writer.add_head_count_kv(self.shape.heads)
        writer.add_rope_dimension_count(HEAD_WIDTH)
        writer.add_rope_freq_base(ROPE_BASE)
        writer.add_layer_norm_rms_eps(NORM_EPSILON)
        writer.add_uint32(_ENCODING_KEY, vocabulary.ENCODING)
        writer.add_uint64(_POSITIONS_KEY, self.trained_positions)


def _stored(name: str, tensor: Floats) -> NDArray[Any]:
    if name == EMBEDDING:
        # Nine rows are summed at each position, and their rounding errors with them.
        return tensor.astype(np.float16)
    return tensor if tensor.ndim == 1 else gguf.quantize(tensor, _Q8)


def _digest(tensors: Mapping[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def rotations() -> NDArray[np.complex64]:
    """Rotary position factors, by position and by pair of neighbouring dimensions in a head."""
    rates = ROPE_BASE ** (-np.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
    return np.exp(1j * np.outer(np.arange(MAX_POSITIONS), rates)).astype(np.complex64)
