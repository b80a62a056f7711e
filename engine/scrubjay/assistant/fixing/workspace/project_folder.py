"""Which folder a test command is meant to run in."""

from collections.abc import Iterator
from pathlib import Path

_SIGNS = ("test_*.py", "*_test.py", "test", "tests", "pyproject.toml", "setup.py", "Makefile")


def project_folder(script: Path, command: str) -> Path:
    """The nearest that has a file which the command names, or else the nearest with tests."""
    folders = list(_folders(script))
    words = [word.strip("'\"").partition("::")[0] for word in command.split()]
    named = [word for word in words if "/" in word or "\\" in word or word.endswith(".py")]
    for folder in folders:
        if any(not Path(word).is_absolute() and (folder / word).exists() for word in named):
            return folder
    tested = (f for f in folders if not _is_inner(f) and any(any(f.glob(s)) for s in _SIGNS))
    return next(tested, script.parent)


def _folders(script: Path) -> Iterator[Path]:
    """Up through the script's packages, and then the folder that the command was typed in."""
    for folder in script.parents:
        yield folder
        if not _is_inner(folder):
            break
    if Path.cwd() in script.parents:
        yield Path.cwd()


def _is_inner(folder: Path) -> bool:
    if folder.name in ("src", "lib") and not any(folder.glob("test_*.py")):
        return True
    return (folder / "__init__.py").exists()
