"""`%%scrubjay`, which records one cell of a notebook or of IPython."""

import ast
import os
import shlex
from functools import partial
from types import CodeType
from typing import Any

from scrubjay.errors import RunError
from scrubjay.recording.capture.inside import capture
from scrubjay.recording.settings import RunSettings

_DEFAULT_NAME = "cell.jay"


class _CellCapture(capture):
    _subject = "cell"

    def __enter__(self) -> "_CellCapture":
        """The frames below are the shell's, and those of the cell that calls the magic."""
        return self._begin(None)

    def _program(self) -> RunSettings:
        return self._settings


def register(shell: Any) -> None:
    magic = partial(_record_cell, shell)
    magic.__doc__ = _record_cell.__doc__
    shell.register_magic_function(magic, "cell", "scrubjay")


def _record_cell(shell: Any, line: str, cell: str) -> object:
    """Record this cell. `%%scrubjay FILE.jay` says where; by default, in cell.jay."""
    from IPython.core.error import UsageError

    try:
        words = [word.strip("\"'") for word in shlex.split(line, posix=False)]
    except ValueError:
        raise UsageError(f"A quotation mark is not closed in: {line}") from None
    words = words[1:] if words[:1] in (["-o"], ["--output"]) else words
    if words[1:] or any(word.startswith("-") for word in words):
        raise UsageError("Write `%%scrubjay`, or `%%scrubjay FILE.jay` to choose the file.")
    name = os.path.expanduser(words[0]) if words else _DEFAULT_NAME
    statements, last = _compiled(shell, cell)
    names, recording = (shell.user_global_ns, shell.user_ns), _CellCapture(name)
    try:
        with recording:
            if statements is not None:
                exec(statements, *names)
            return last and eval(last, *names)
    except RunError as error:
        raise UsageError(str(error)) from None
    finally:
        if recording.steps:
            print(f"Recorded {recording.steps:,} steps. Open them with: scrubjay {_quoted(name)}")


def _quoted(name: str) -> str:
    return f'"{name}"' if " " in name else name


def _compiled(shell: Any, cell: str) -> tuple[CodeType | None, CodeType | None]:
    """Its statements and, apart, a last expression, whose value the notebook shows."""
    source = shell.transform_cell(cell)
    name = shell.compile.cache(source, shell.execution_count)
    tree = shell.transform_ast(shell.compile.ast_parse(source, name))
    last = None
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        last = shell.compile(ast.Expression(tree.body.pop().value), name, "eval")
    return shell.compile(tree, name, "exec") if tree.body else None, last
