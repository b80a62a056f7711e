"""The chat models that can be downloaded by name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    summary: str
    repository: str
    """On huggingface.co."""
    download_size: int
    """In bytes, roughly."""
    file: str | None = None
    """The repository's GGUF. Without one, its safetensors are converted here."""
    quantization: str = "Q4_K_M"
    licence: str = "Apache-2.0"
    misleads: bool = False
    """Its words were measured to make explanations worse, or a larger one's of its family were."""


_ENTRIES = (
    CatalogEntry(
        "qwen2.5-coder-1.5b",
        "Recommended as small and trained on code, but untried with Scrubjay.",
        "Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF",
        1_120_000_000,
        file="qwen2.5-coder-1.5b-instruct-q4_k_m.gguf",
    ),
    CatalogEntry(
        "smollm3-3b",
        "Misstated 4 of 5 failures, and fixed 0 of 2 bugs in one try. Speaks when asked.",
        "HuggingFaceTB/SmolLM3-3B",
        6_170_000_000,
        misleads=True,
    ),
    CatalogEntry(
        "smollm2-1.7b",
        "Misstated 3 of 5 failures, and fixed 0 of 2 bugs in one try. Speaks when asked.",
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        3_425_000_000,
        misleads=True,
    ),
    CatalogEntry(
        "smollm2-360m",
        "For slow machines. Not measured; smaller than one that misleads. Speaks when asked.",
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        726_000_000,
        quantization="Q8_0",
        misleads=True,
    ),
    CatalogEntry(
        "smollm2-135m",
        "For trying things out and for tests. Not measured. Speaks when asked.",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        271_000_000,
        quantization="Q8_0",
        misleads=True,
    ),
)

CATALOG = {entry.name: entry for entry in _ENTRIES}
RECOMMENDED = _ENTRIES[0]


def speaks_unasked(name: str) -> bool:
    """Whether a model's words follow every explanation, or appear only on request."""
    return not any(entry.misleads and name.lower().startswith(entry.name) for entry in _ENTRIES)
