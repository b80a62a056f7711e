"""The command that decides whether a goal is met, and how to run it in a copy of the project."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from scrubjay.assistant.fixing.goals.goal import FixError, Goal
from scrubjay.interpreters import default_python, locate_python

_NEEDS_SHELL = re.compile(r"[|&;<>$`*?~(\n]")
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`]*\"")
_PYTHON = re.compile(r"python[\d.]*(\.exe)?")


@dataclass(frozen=True)
class Launch:
    label: str
    command: tuple[str, ...] | str
    """A string needs the shell."""
    environment: Mapping[str, str] = field(default_factory=dict)
    python: str | None = None
    """Set if the command only runs a script or a module, which the harness can do faster."""
    module: str | None = None
    words: tuple[str, ...] = ()
    """The module's arguments, or the script and its arguments."""

    def moved(self, root: Path, copy: Path) -> "Launch":
        """With every mention of the project leading to the copy, and temporary files beside it."""
        pattern = re.compile(re.escape(str(root)) + r"(?![\w.-])(?![/\\]\.?v?env\b)")

        def move(text: str) -> str:
            return pattern.sub(lambda _: str(copy), text)

        if isinstance(self.command, str):
            command: tuple[str, ...] | str = move(self.command)
        else:
            program = self.command[0] if self.python else move(self.command[0])
            command = (program, *map(move, self.command[1:]))
        environment = {name: move(value) for name, value in self.environment.items()}
        environment.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(copy.parent)))
        words = tuple(map(move, self.words))
        return Launch(self.label, command, environment, self.python, self.module, words)


def launch_for(goal: Goal) -> Launch:
    python = locate_python(goal.python or default_python())
    environment = {"PYTHONHASHSEED": str(goal.hash_seed)} if goal.hash_seed is not None else {}
    if "PYTHONPATH" in os.environ:
        environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    if goal.test is None:
        words = ["-m", "doctest", goal.name] if goal.doctests else [goal.name, *goal.arguments]
        return _python(shlex.join(["python", *words]), python, words, environment)
    if _NEEDS_SHELL.search(_QUOTED.sub("", goal.test)):
        return Launch(goal.test, goal.test, environment)
    try:
        words = shlex.split(goal.test.replace("\\", "\\\\") if os.name == "nt" else goal.test)
    except ValueError as error:
        raise FixError(f"The test command has a quote that is never closed: {goal.test}") from error
    while len(words) > 1 and re.match(r"[A-Za-z_]\w*=", words[0]):
        name, _, environment[name] = words.pop(0).partition("=")
    program, *rest = words
    if program in ("py", "py.exe"):  # Windows' launcher, which may be told a version first.
        version = rest.pop(0) if rest and re.fullmatch(r"-[\d.]+(-\d+)?", rest[0]) else None
        if goal.python or not version:
            return _python(goal.test, python, rest, environment)
        return Launch(goal.test, tuple(words), environment)
    if _PYTHON.fullmatch(Path(program).name):
        if os.sep in program or (not goal.python and shutil.which(program)):
            python = _located(program, goal.root)
        return _python(goal.test, python, rest, environment)
    if Path(program).name in ("pytest", "py.test"):
        found = None if goal.python else shutil.which(_located(program, goal.root))
        if found is None:
            return _python(goal.test, python, ["-m", "pytest", *rest], environment)
        owner = _interpreter_of(Path(found))
        return Launch(goal.test, (found, *rest), environment, owner, "pytest", tuple(rest))
    if program.endswith(".py"):
        return _python(goal.test, python, words, environment)
    return Launch(goal.test, tuple(words), environment)


def _located(program: str, folder: Path) -> str:
    if os.sep in program or "/" in program:
        return os.path.abspath(folder / program)
    return shutil.which(program) or program


def _interpreter_of(script: Path) -> str | None:
    if sys.platform == "win32":
        return shutil.which("python", path=f"{script.parent}{os.pathsep}{script.parent.parent}")
    with script.open("rb") as file:
        path = os.fsdecode(file.readline(500)).removeprefix("#!").strip()
    if _PYTHON.fullmatch(Path(path).name) and os.path.exists(path):
        return path
    return shutil.which("python")  # A version manager's shim. Its `python` is the same one.


def _python(label: str, python: str, words: list[str], environment: Mapping[str, str]) -> Launch:
    command = (python, *words)
    while words and words[0] in ("-u", "-B", "-q"):
        words = words[1:]
    if len(words) > 1 and words[0] == "-m":
        return Launch(label, command, environment, python, words[1], tuple(words[2:]))
    if words and not words[0].startswith("-"):
        return Launch(label, command, environment, python, None, tuple(words))
    return Launch(label, command, environment)
