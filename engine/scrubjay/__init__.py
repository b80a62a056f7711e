"""Scrubjay's library: record a Python program, then look at any moment of the run.

The names in `__all__` are the public interface. Every submodule is private.
"""
