"""Writing a Hugging Face checkpoint as a GGUF file, one tensor in memory at a time."""

import math
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import ModelError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay_models.conversion.checkpoint import Tensor, read_json, read_tensors
from scrubjay_models.conversion.vocabulary import OTHER_MODELS, write_vocabulary
from scrubjay_models.header import PURPOSE_KEY

_ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "qwen2": gguf.MODEL_ARCH.QWEN2,
    "smollm3": gguf.MODEL_ARCH.SMOLLM3,
}


def read_config(folder: Path) -> dict[str, Any]:
    """The model's config.json, if it is of a kind that can be converted."""
    config = read_json(folder / "config.json")
    kind = config.get("model_type")
    if kind not in _ARCHITECTURES:
        raise ModelError(
            f"Scrubjay converts Llama, Qwen2 and SmolLM3 models, not {kind}. {OTHER_MODELS}"
        )
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise ModelError(f"Scrubjay cannot convert a model with scaled RoPE. {OTHER_MODELS}")
    return {"rope_theta": 10000.0, **config, **rope}


def convert(folder: Path, destination: Path, name: str, monitor: Monitor = UNWATCHED) -> None:
    """Write 16-bit weights. Bfloat16 stays as it is, so nothing is rounded twice."""
    config = read_config(folder)
    writer = gguf.GGUFWriter(destination, config["model_type"])
    try:
        writer.add_name(name)
        _write_shape(writer, config)
        write_vocabulary(writer, folder, config["vocab_size"])
        _write_tensors(writer, config, read_tensors(folder), monitor)
    except (LookupError, ValueError, TypeError) as error:
        raise ModelError(
            f"The files in {folder} are incomplete or do not belong together ({error!r}). "
            "Download them again."
        ) from None
    finally:
        writer.close()


def _write_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if purpose := config.get("scrubjay_purpose"):
        writer.add_string(PURPOSE_KEY, purpose)


def _write_tensors(
    writer: gguf.GGUFWriter, config: dict[str, Any], tensors: list[Tensor], monitor: Monitor
) -> None:
    names = gguf.get_tensor_name_map(
        _ARCHITECTURES[config["model_type"]], config["num_hidden_layers"]
    )
    tensors = [tensor for tensor in tensors if not tensor.name.endswith(".inv_freq")]
    bfloat = any(tensor.kind == "BF16" for tensor in tensors)
    writer.add_file_type(gguf.LlamaFileType["MOSTLY_BF16" if bfloat else "MOSTLY_F16"])
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
        if name is None:
            raise ModelError(f"Scrubjay cannot convert the tensor {tensor.name}. {OTHER_MODELS}")
        kind = _kind(tensor)
        size = math.prod(tensor.shape) * gguf.GGML_QUANT_SIZES[kind][1]
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float16), size, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for number, tensor in enumerate(tensors):
        monitor.report(number, len(tensors), "Converting")
        writer.write_tensor_data(_values(tensor, config))


def _kind(tensor: Tensor) -> gguf.GGMLQuantizationType:
    if len(tensor.shape) == 1:
        return gguf.GGMLQuantizationType.F32
    return gguf.GGMLQuantizationType["BF16" if tensor.kind == "BF16" else "F16"]


def _values(tensor: Tensor, config: dict[str, Any]) -> NDArray[Any]:
    values: NDArray[Any] = tensor.floats() if len(tensor.shape) == 1 else tensor.stored()
    if tensor.kind == "F32" and values.ndim > 1:
        values = values.astype(np.float16)
    if config["model_type"] in ("llama", "smollm3"):
        heads = config["num_attention_heads"]
        if ".q_proj." in tensor.name:
            return _interleave(values, heads)
        if ".k_proj." in tensor.name:
            return _interleave(values, config.get("num_key_value_heads", heads))
    return values


def _interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """Hugging Face rotates a head's two halves together; llama.cpp's Llama, neighbouring rows."""
    halves = rows.reshape(heads, 2, rows.shape[0] // heads // 2, *rows.shape[1:])
    return halves.swapaxes(1, 2).reshape(rows.shape)
