"""Reading the version of a program that is known to be right: what `--like` names."""

import importlib.util
import subprocess
from collections.abc import Sequence
from pathlib import Path

from scrubjay.errors import ScrubjayError


def reference_texts(like: str, files: Sequence[Path]) -> dict[Path, str]:
    """The right text of each of `files` that has one, with `\\n` line ends. Nothing is run.

    `like` is a file, which stands for the one of the same name or else for the first, or it is a
    git revision.
    """
    path = Path(like)
    if path.is_dir():
        raise ScrubjayError(f"{like} is a folder. Give --like a Python file or a git revision.")
    if not path.exists():
        return _at_revision(like, files)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ScrubjayError(f"Cannot read {like}: {error.strerror}.") from None
    target = next((file for file in files if file.name == path.name), files[0])
    if target.exists() and target.samefile(path):
        raise ScrubjayError(f"{like} is the program itself. Give --like a version that is right.")
    return {target: _decoded(data, like)}


def _decoded(data: bytes, label: str) -> str:
    try:
        return importlib.util.decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        raise ScrubjayError(
            f"{label} is not text that Python can read. Save it as UTF-8."
        ) from None


def _at_revision(revision: str, files: Sequence[Path]) -> dict[Path, str]:
    folder = files[0].parent
    wanted = f"{revision}^{{commit}}"
    commit = _git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted)
    top = _git(folder, "rev-parse", "--show-toplevel")
    if commit is None or top is None:
        raise ScrubjayError(
            f"There is no file {revision}, and git knows no such revision in {folder}. "
            "Give --like a Python file, or a revision such as HEAD~1."
        )
    root = Path(top.decode().strip()).resolve()
    inside = {
        file: file.resolve().relative_to(root).as_posix()
        for file in files
        if file.resolve().is_relative_to(root) and "\n" not in str(file)
    }
    # One process answers for all the files: a line "id kind size" and the bytes, or "… missing".
    asked = "".join(f"{commit.decode().strip()}:{name}\n" for name in inside.values())
    answers, at = _git(root, "cat-file", "--batch", given=asked) or b"", 0
    texts = {}
    for file, name in inside.items() if answers else ():
        start = answers.index(b"\n", at) + 1
        size = answers[at:start].split()[-1]
        at = start + int(size) + 1 if size.isdigit() else start
        if size.isdigit():
            texts[file] = _decoded(answers[start : at - 1], f"{name} at {revision}")
    if not texts:
        raise ScrubjayError(f"{files[0].name} did not exist at {revision}. Give another revision.")
    return texts


def _git(folder: Path, *words: str, given: str = "") -> bytes | None:
    try:
        done = subprocess.run(
            ["git", *words],
            cwd=folder,
            input=given.encode(),
            capture_output=True,
            timeout=30,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None
