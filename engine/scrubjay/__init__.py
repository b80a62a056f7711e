"""Scrubjay's engine: record a Python program, then look at any moment of the run.

Only names in `__all__` are a public interface. Every submodule is private.
"""

from typing import TYPE_CHECKING

from scrubjay.errors import ScrubjayError

if TYPE_CHECKING:
    from scrubjay.library import Change, Expectation, Guess, Predictor, Run, Step, open, record
    from scrubjay.recording.capture.inside import capture

__all__ = [
    "Change",
    "Expectation",
    "Guess",
    "Predictor",
    "Run",
    "ScrubjayError",
    "Step",
    "capture",
    "open",
    "record",
]


def __getattr__(name: str) -> object:
    # The library needs NumPy, which `scrubjay record` should not wait for.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "capture":
        from scrubjay.recording.capture.inside import capture

        return capture
    from scrubjay import library

    return getattr(library, name)


def load_ipython_extension(shell: object) -> None:
    """For `%load_ext scrubjay`."""
    from scrubjay.notebook import register

    register(shell)


def __dir__() -> list[str]:
    return list(__all__)
