"""The number type in which matrices are multiplied. Weights and sums stay in float32."""

from functools import cache

import torch


@cache
def product_type(device: torch.device) -> torch.dtype:
    """bfloat16 nearly doubles the speed where the hardware has it, and is far slower elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32
