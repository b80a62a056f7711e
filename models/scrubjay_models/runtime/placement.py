"""How much of a model goes to the GPU."""

from collections.abc import Callable
from typing import TypeVar

from scrubjay.errors import ModelError

CPU = "the CPU"
GPU = "the GPU"

_Loaded = TypeVar("_Loaded")


def place(load: Callable[[int], _Loaded], layers: int, gpu: bool) -> tuple[_Loaded, str]:
    """Call `load` with as many GPU layers as fit. Gives its result, and the device in words."""
    for count in dict.fromkeys((layers, layers * 3 // 4, layers // 2, layers // 4) if gpu else ()):
        if count:
            try:
                loaded = load(count)
            except ModelError:
                continue
            return loaded, GPU if count == layers else f"{GPU} ({count} of {layers} layers)"
    return load(0), CPU
