"""Scrubjay's engine: record a Python program, then look at any moment of the run.

Only names in `__all__` are a public interface. Every submodule is private.
"""

from typing import TYPE_CHECKING

from scrubjay.errors import ScrubjayError

if TYPE_CHECKING:
    from scrubjay.library import Change, Expectation, Guess, Predictor, Run, Step, open, record

__all__ = [
    "Change",
    "Expectation",
    "Guess",
    "Predictor",
    "Run",
    "ScrubjayError",
    "Step",
    "open",
    "record",
]


def __getattr__(name: str) -> object:
    # The library needs NumPy, which `scrubjay record` should not wait for.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from scrubjay import library

    return getattr(library, name)


def __dir__() -> list[str]:
    return list(__all__)
