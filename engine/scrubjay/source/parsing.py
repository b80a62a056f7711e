"""Parsing Python from more than one thread."""

import ast
import threading
import warnings

_LOCK = threading.RLock()


def parse_module(text: str) -> ast.Module:
    """As `ast.parse`, without warnings. CPython 3.11 keeps one depth count for all threads, and
    raises `SystemError` when a garbage collection lets a second parse begin inside the first."""
    with _LOCK, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SystemError:  # Another thread parsed without the lock.
            return ast.parse(text)
