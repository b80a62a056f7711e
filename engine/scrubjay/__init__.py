"""Scrubjay's engine: record a Python program, then look at any moment of the run.

Only names in `__all__` are a public interface. Every submodule is private.
"""

__all__: list[str] = []
