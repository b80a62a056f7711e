"""What can be known about llama.cpp without loading it."""

import importlib.util
import os

import psutil

from scrubjay.errors import ModelError
from scrubjay_models.header import Header

UNQUANTIZED = "16-bit"
QUANTIZATIONS = ("Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0", UNQUANTIZED)

LLAMA_REMEDY = (
    "Assistant ▸ Models, or `scrubjay models download`, says what it takes and installs it. "
    "It is Scrubjay's `llama` extra, and needs a C++ compiler."
)


def llama_installed() -> bool:
    return importlib.util.find_spec("llama_cpp") is not None


def require_llama(purpose: str) -> None:
    if not llama_installed():
        raise ModelError(f"{purpose} needs llama.cpp, which is not installed. {LLAMA_REMEDY}")


def context_tokens(header: Header) -> int:
    """Memory is set aside for all of it at once, and a CPU takes minutes to read even this much."""
    return min(header.number("context_length") or 2048, 4096)


def gpu_allowed() -> bool:
    return os.environ.get("SCRUBJAY_GPU", "").strip().lower() not in ("0", "no", "off", "false")


def thread_count() -> int:
    """SCRUBJAY_THREADS, or one for each real core that this process may use."""
    if chosen := os.environ.get("SCRUBJAY_THREADS", "").strip():
        if not chosen.isdecimal() or not 1 <= int(chosen) <= 512:
            raise ModelError(f"SCRUBJAY_THREADS is {chosen!r}. Set it to a number from 1 to 512.")
        return int(chosen)
    usable = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        usable = len(os.sched_getaffinity(0))
    # A virtual machine with two processors often calls them one core, yet both help.
    cores = max(psutil.cpu_count(logical=False) or usable, 2)
    return min(usable, cores, 16)
