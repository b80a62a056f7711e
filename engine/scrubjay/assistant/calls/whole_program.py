"""Running a program that reads and prints, as if it were a function. Standard library of 3.9 only.

Everything that compares and mends code works on functions. So a whole program is given a `def`
line and indented, and a call's arguments are the lines that someone types. Only the text is a
function: the body is compiled as a module again, so `global` and `__name__` mean what they did.
"""

from __future__ import annotations

import ast
import io
import random
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import CodeType
from typing import Any

PROGRAM = "whole_program"
HEADER = f"def {PROGRAM}():\n"
REHEARSE = "rehearse_program"
ANYWHERE = 0
"""Stands for every line of the program that has no answers of its own."""
MOST_LINES = 25
_CHANCE_OF_THE_END = 0.25


def compiled_body(text: str, file: str) -> CodeType:
    """Its lines keep the numbers that they have under the `def`."""
    (function,) = ast.parse(text, file).body
    assert isinstance(function, ast.FunctionDef)
    for node in ast.walk(function):
        # A bare `except` round `input()` is common, and would swallow the attempt to stop a loop.
        if isinstance(node, ast.ExceptHandler) and node.type is None:
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
    # "Press Enter to quit" keeps a console open on Windows, and is no part of the task.
    last = function.body[-1]
    if isinstance(last, ast.Expr) and ast.unparse(last).startswith("input("):
        function.body.pop()
    code = compile(ast.Module(function.body, []), file, "exec", dont_inherit=True)
    return code.replace(co_name=PROGRAM)


def callables_for(code: CodeType) -> dict[str, Any]:
    def run(*lines: str) -> None:
        _run(code, _Keyboard(lines, {}, 0))

    def rehearse(first: Sequence[str], answers: Mapping[int, Sequence[str]], seed: int) -> object:
        """Type `first`, then what suits each line that asks. Gives how it ended, and the typing."""
        keyboard, ending = _Keyboard(first, answers, seed), "finished"
        try:
            _run(code, keyboard)
        except EOFError:
            ending = "wants more"
        except Exception:
            ending = "crashed"
        return ending, keyboard.typed

    return {PROGRAM: run, REHEARSE: rehearse}


def _run(code: CodeType, keyboard: _Keyboard) -> None:
    if "random" in code.co_names:
        random.seed(0)
    real, sys.stdin = sys.stdin, keyboard
    leave = {"exit": sys.exit, "quit": sys.exit}
    try:
        with suppress(SystemExit):
            exec(code, {"__name__": "__main__", "input": keyboard.input, **leave})
    finally:
        sys.stdin = real


class _Keyboard(io.TextIOBase):
    def __init__(
        self, first: Sequence[str], answers: Mapping[int, Sequence[str]], seed: int
    ) -> None:
        """Each list of `answers` has its simplest first. Some runs draw only from those."""
        self.typed: list[tuple[int, str]] = []
        """The program's line that asked, and what it got."""
        self._first = first
        self._answers = answers
        self._random = random.Random(seed) if answers else None
        self._reach = (0.2, 0.5, 1.0, 1.0)[seed % 4]

    def input(self, prompt: object = "") -> str:
        if (line := self._next(may_end=False)) is None:
            raise EOFError("EOF when reading a line")
        return line

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return "" if (line := self._next(may_end=True)) is None else f"{line}\n"

    def read(self, size: int | None = -1) -> str:
        return "".join(iter(self.readline, ""))

    def _next(self, may_end: bool) -> str | None:
        count, frame = len(self.typed), sys._getframe(1)
        while frame.f_globals is globals() and frame.f_back:
            frame = frame.f_back
        if count < len(self._first):
            line = self._first[count]
        elif self._random is None or count >= MOST_LINES:
            return None
        elif may_end and count and self._random.random() < _CHANCE_OF_THE_END:
            self._random = None
            return None
        else:
            lines = self._answers.get(frame.f_lineno) or self._answers[ANYWHERE]
            line = self._random.choice(lines[: max(3, round(self._reach * len(lines)))])
        if not count:  # What comes before the first question is a greeting, or that question.
            sys.stdout.seek(0)
            sys.stdout.truncate()
        self.typed.append((frame.f_lineno, line))
        return line
