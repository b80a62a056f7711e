"""Reading the values and the source that people type, without running any of it."""

import ast
import tokenize
import warnings
from pathlib import Path

from scrubjay.errors import ScrubjayError


def read_literal(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text.strip())
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        shown = text if len(text) < 60 else f"{text[:60]}…"
        raise ScrubjayError(
            f"{shown!r} is not a Python literal. Write one such as 3, 'text' (with its quotes), "
            "[1, 2] or {'a': True}."
        ) from None


def read_script(path: Path) -> str:
    """Its text, decoded as Python would. It is known to parse."""
    try:
        with tokenize.open(path) as file:
            text = file.read()
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text, path.name)
    except OSError as error:
        raise ScrubjayError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (SyntaxError, ValueError, RecursionError) as error:
        raise ScrubjayError(f"{path} is not valid Python: {error}. Mend that first.") from None
    return text
