"""Reading a Hugging Face model folder: its JSON files and its safetensors.

The `safetensors` package cannot hand bfloat16 to NumPy, and most models are stored that way.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubjay.errors import ModelError

_STORAGE = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}


@dataclass(frozen=True)
class Tensor:
    name: str
    kind: str
    """BF16, F16 or F32."""
    shape: tuple[int, ...]
    file: Path
    offset: int

    def stored(self) -> NDArray[Any]:
        """The values as they are in the file, with bfloat16 as 16-bit integers."""
        values = np.fromfile(
            self.file, _STORAGE[self.kind], math.prod(self.shape), offset=self.offset
        )
        return values.reshape(self.shape)

    def floats(self) -> NDArray[np.float32]:
        if self.kind == "BF16":
            return (self.stored().astype(np.uint32) << 16).view(np.float32)
        return self.stored().astype(np.float32)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise ModelError(
            f"{path} cannot be read: {error.strerror}. A model's folder needs config.json, "
            "tokenizer.json, tokenizer_config.json and its .safetensors files."
        ) from None
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise ModelError(f"{path} is damaged: it is not a JSON object. Download it again.")
    return content


def shard_names(index: Path) -> list[str]:
    """The files named by a model.safetensors.index.json."""
    return sorted({Path(name).name for name in read_json(index).get("weight_map", {}).values()})


def read_tensors(folder: Path) -> list[Tensor]:
    index = folder / "model.safetensors.index.json"
    if index.exists():
        files = [folder / name for name in shard_names(index)]
    else:
        files = sorted(folder.glob("*.safetensors"))
    if not files:
        raise ModelError(f"{folder} holds no .safetensors file. Other formats are not converted.")
    return [tensor for file in files for tensor in _tensors_in(file)]


def _tensors_in(path: Path) -> list[Tensor]:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            table = json.loads(file.read(length if length < size else 0))
        table.pop("__metadata__", None)
        if any(8 + length + entry["data_offsets"][1] > size for entry in table.values()):
            raise ValueError("cut short")
        tensors = [
            Tensor(
                name, row["dtype"], tuple(row["shape"]), path, 8 + length + row["data_offsets"][0]
            )
            for name, row in table.items()
        ]
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelError(f"{path} is damaged or cut short. Download it again.") from None
    if unknown := {tensor.kind for tensor in tensors} - _STORAGE.keys():
        raise ModelError(
            f"{path} holds {min(unknown)} weights. Convert the model's unquantized original."
        )
    return tensors
