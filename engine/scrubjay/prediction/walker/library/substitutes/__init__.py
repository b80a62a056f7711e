"""Python that stands in for library code written in C. The walker reads it; nothing calls it."""

from scrubjay.prediction.walker.library.substitutes import (
    containers,
    functions,
    iterators,
    quantities,
)
from scrubjay.prediction.walker.library.substitutes.registry import BY_NAME

__all__ = ["BY_NAME", "containers", "functions", "iterators", "quantities"]
