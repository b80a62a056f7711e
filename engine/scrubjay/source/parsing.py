"""Parsing Python. Every parse in Scrubjay's own process goes through here."""

import ast
import threading
import warnings
from typing import Any

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
"""By name, as a recording or a trial gives them."""
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
"""All that parsing raises for bad text: a null byte and deep nesting are no `SyntaxError`."""

_LOCK = threading.RLock()


def parse_module(text: str, file: str = "<unknown>") -> ast.Module:
    """As `ast.parse`, without warnings."""
    tree = _parse(text, file, "exec")
    assert isinstance(tree, ast.Module)
    return tree


def parse_expression(text: str) -> ast.expr:
    tree = _parse(text, "<unknown>", "eval")
    assert isinstance(tree, ast.Expression)
    return tree.body


def parse_literal(text: str) -> Any:
    """As `ast.literal_eval`, which would parse without taking its turn."""
    return ast.literal_eval(parse_expression(text.lstrip(" \t")))


def parse_quietly(text: str) -> ast.Module | None:
    """None for text that this Python cannot parse: a recording may come from a newer one."""
    try:
        return parse_module(text)
    except PARSE_ERRORS:
        return None


def _parse(text: str, file: str, mode: str) -> ast.AST:
    """CPython 3.11 keeps one depth count for all threads, and raises `SystemError` when a garbage
    collection lets a second parse begin inside the first. So parses take turns."""
    text = text.removeprefix("\ufeff")
    with _LOCK, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text, file, mode)
        except SystemError:  # A library on another thread parsed without the lock.
            return ast.parse(text, file, mode)
