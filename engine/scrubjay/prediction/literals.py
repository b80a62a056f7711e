"""Reading the values and the source that people type, without running any of it."""

from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.source.parsing import PARSE_ERRORS, parse_literal, parse_module
from scrubjay.source.source_file import SourceFile


def read_literal(text: str) -> object:
    try:
        return parse_literal(text.strip())
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        shown = text if len(text) < 60 else f"{text[:60]}…"
        raise ScrubjayError(
            f"{shown!r} is not a Python literal. Write one such as 3, 'text' (with its quotes), "
            "[1, 2] or {'a': True}."
        ) from None


def read_script(path: Path) -> str:
    """Its text, decoded as Python would. It is known to parse."""
    text = SourceFile.read(path).text
    try:
        parse_module(text, path.name)
    except PARSE_ERRORS as error:
        raise ScrubjayError(f"{path} is not valid Python: {error}. Mend that first.") from None
    return text
