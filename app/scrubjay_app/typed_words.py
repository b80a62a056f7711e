"""Splitting what someone typed as a program's arguments, alike in every front."""

import os
import shlex

from scrubjay.errors import ScrubjayError


def split_words(text: str, *, windows: bool = os.name == "nt") -> tuple[str, ...]:
    """As a shell would. On Windows a backslash is part of a path, and escapes nothing."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if windows:
        lexer.escape = ""
    try:
        return tuple(lexer)
    except ValueError:
        raise ScrubjayError(f"A quotation mark is not closed in: {text}") from None
