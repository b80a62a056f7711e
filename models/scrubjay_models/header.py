"""What a GGUF file says about itself, and whether all of it is there.

`gguf.GGUFReader` builds an array for every word of the vocabulary, which takes seconds. Listing
models and starting the window cannot wait for that, so this reader steps over the arrays. For
the same reason the package's tables are imported only when they are needed.
"""

import math
import mmap
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scrubjay.errors import ModelError

PURPOSE_KEY = "scrubjay.purpose"

Purpose = Literal["chat", "operations", "trajectories"]

_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_STRING, _ARRAY = 8, 9
_LENGTH = struct.Struct("<Q")


@dataclass(frozen=True)
class Header:
    fields: Mapping[str, object]
    """Every key, with None in place of an array."""
    parameters: int
    size: int

    @property
    def purpose(self) -> Purpose:
        if self.fields.get("tokenizer.ggml.model") in ("no_vocab", "none"):
            return "operations"
        return "trajectories" if self.fields.get(PURPOSE_KEY) == "trajectories" else "chat"

    def number(self, key: str) -> int | None:
        """One of the architecture's sizes, such as `block_count`."""
        value = self.fields.get(f"{self.fields.get('general.architecture')}.{key}")
        return value if isinstance(value, int) and value > 0 else None

    @property
    def quantization(self) -> str:
        from gguf.constants import LlamaFileType

        names: dict[object, str] = {kind.value: kind.name for kind in LlamaFileType}
        name = names.get(self.fields.get("general.file_type"), "unknown")
        return name.removeprefix("MOSTLY_").removeprefix("ALL_")


def damaged(path: Path, reason: str) -> ModelError:
    return ModelError(f"The model {path} is damaged: {reason}. Download or copy it again.")


def read_header(path: Path) -> Header:
    try:
        with path.open("rb") as file:
            _check_start(path, file.read(64))
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _parse(path, _Cursor(data))
    except OSError as error:
        raise ModelError(f"The model {path} cannot be read: {error.strerror}.") from None
    except (struct.error, KeyError, ValueError, OverflowError, RecursionError, ZeroDivisionError):
        raise damaged(path, "its header is cut short or garbled") from None


def _check_start(path: Path, start: bytes) -> None:
    if start.startswith(b"GGUF"):
        return
    if start.startswith(b"version https://git-lfs"):
        raise ModelError(f"{path} is a Git LFS pointer, not the model. Run `git lfs pull` there.")
    if path.suffix == ".safetensors":
        raise ModelError(f"{path} is not a GGUF file. Use `scrubjay models convert` on its folder.")
    raise ModelError(f"{path} is not a GGUF model. Choose a .gguf file, or download it again.")


class _Cursor:
    def __init__(self, data: mmap.mmap) -> None:
        self.data = data
        self.position = len(b"GGUF")

    def scalar(self, code: str) -> float:
        value: float = struct.unpack_from(f"<{code}", self.data, self.position)[0]
        self.position += struct.calcsize(f"<{code}")
        return value

    def integer(self, code: str) -> int:
        return int(self.scalar(code))

    def count(self) -> int:
        count = self.integer("Q")
        if count > len(self.data) - self.position:
            raise ValueError("more items than bytes")
        return count

    def text(self) -> str:
        length = self.count()
        self.position += length
        return self.data[self.position - length : self.position].decode(errors="replace")

    def value(self, kind: int) -> object:
        if kind == _STRING:
            return self.text()
        if kind != _ARRAY:
            return self.scalar(_SCALARS[kind])
        self._skip_array(self.integer("I"), self.count())
        return None

    def _skip_array(self, kind: int, count: int) -> None:
        if kind != _STRING:
            self.position += count * struct.calcsize(f"<{_SCALARS[kind]}")
            return
        for _ in range(count):
            self.position += _LENGTH.size + _LENGTH.unpack_from(self.data, self.position)[0]


def _parse(path: Path, cursor: _Cursor) -> Header:
    if (version := cursor.integer("I")) not in (2, 3):
        raise ModelError(f"{path} is GGUF version {version}; Scrubjay reads versions 2 and 3.")
    tensor_count, field_count = cursor.count(), cursor.count()
    fields = {cursor.text(): cursor.value(cursor.integer("I")) for _ in range(field_count)}
    tensors = [_tensor(cursor) for _ in range(tensor_count)]
    if not tensors:
        raise damaged(path, "it holds no weights")
    alignment = int(str(fields.get("general.alignment", 32)))
    needed = -(-cursor.position // alignment) * alignment + max(end for _, end in tensors)
    size = len(cursor.data)
    if size < needed:
        raise damaged(path, f"it is cut short, at {size:,} of {needed:,} bytes")
    return Header(fields, sum(elements for elements, _ in tensors), size)


def _tensor(cursor: _Cursor) -> tuple[int, int]:
    """The next tensor's number of elements, and where its data ends."""
    from gguf.constants import GGML_QUANT_SIZES, GGMLQuantizationType

    cursor.text()
    if (dimensions := cursor.integer("I")) > 4:
        raise ValueError("too many dimensions")
    elements = math.prod(cursor.integer("Q") for _ in range(dimensions))
    kind, offset = cursor.integer("I"), cursor.integer("Q")
    try:
        block, block_bytes = GGML_QUANT_SIZES[GGMLQuantizationType(kind)]
    except ValueError:
        return elements, offset  # A type newer than the gguf package: llama.cpp may know it.
    return elements, offset + elements // block * block_bytes
