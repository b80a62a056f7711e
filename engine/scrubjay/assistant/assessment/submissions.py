"""Finding and reading the submissions in a folder, as a course's web site hands them over."""

import ast
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scrubjay.assistant.fixing.workspace.project import is_skipped
from scrubjay.errors import ScrubjayError
from scrubjay.files import decode_text
from scrubjay.source.parsing import parse_quietly
from scrubjay.source.source_file import SourceFile

MOST_SUBMISSIONS = 5000
_LARGEST = 200_000
_SCRIPT = re.compile(r".*\.pyw?(\.txt)?", re.IGNORECASE | re.DOTALL)
_SUPPORT = re.compile(r"(__init__|conftest|setup|test_.*|.*_test)\.py")
_PACKED = (".zip", ".ipynb", ".rar", ".7z", ".gz")


@dataclass(frozen=True)
class Submission:
    name: str
    """Its path within the folder."""
    path: Path
    source: SourceFile | None
    problem: str = ""
    """Why it could not be read."""

    @property
    def text(self) -> str:
        return self.source.text if self.source else ""

    @cached_property
    def tree(self) -> ast.Module:
        return parse_quietly(self.text) or ast.Module([], [])

    @cached_property
    def imported_neighbours(self) -> set[Path]:
        nodes = list(ast.walk(self.tree))
        names = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
        names += [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
        files = (self.path.parent / f"{name}.py" for name in names)
        return {file for file in files if file != self.path and os.path.isfile(file)}


def find_submissions(
    folder: Path, own: Collection[Path], functions: Collection[str]
) -> tuple[list[Submission], list[str]]:
    """And the names of archives and notebooks, which may hold more. Nothing is run.

    `own` are the teacher's files. A file with none of the `functions` is left out if it only
    serves another: as its tests, or as a module that it imports.
    """
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        advice = "Unpack it first." if folder.suffix == ".zip" else "Give the submissions' folder."
        raise ScrubjayError(f"{folder} {problem}. {advice}")
    paths = _files(folder)
    teachers = {os.path.realpath(path) for path in own}
    scripts = [
        p for p in paths if _SCRIPT.fullmatch(p.name) and os.path.realpath(p) not in teachers
    ]
    if len(scripts) > MOST_SUBMISSIONS:
        raise ScrubjayError(
            f"{folder} holds over {MOST_SUBMISSIONS:,} Python files. Give one assignment's folder."
        )
    found = [_read(path, path.relative_to(folder).as_posix()) for path in scripts]
    imported = {path for submission in found for path in submission.imported_neighbours}
    found = [
        submission
        for submission in found
        if any(getattr(node, "name", "") in functions for node in submission.tree.body)
        or not (submission.path in imported or _SUPPORT.fullmatch(submission.path.name))
    ]
    packed = [p.relative_to(folder).as_posix() for p in paths if p.suffix.lower() in _PACKED]
    if not found:
        advice = f"Unpack or convert {packed[0]} first." if packed else "Give another folder."
        raise ScrubjayError(f"There are no Python files in {folder}. {advice}")
    return found, packed


def _files(folder: Path) -> list[Path]:
    found = []
    for parent, folders, files in os.walk(folder):
        here = Path(parent)
        folders[:] = [
            n for n in folders if n[0] != "." and n != "__MACOSX" and not is_skipped(here / n)
        ]
        found += [here / name for name in files if name[0] != "." and os.path.isfile(here / name)]
    return sorted(found, key=_natural_order)


def _natural_order(path: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", str(path).casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def read_source(path: Path) -> SourceFile:
    """Also in UTF-16, which Python cannot run, since a student cannot be asked to save it again."""
    try:
        return SourceFile.read(path)
    except ScrubjayError:
        data = path.read_bytes() if os.access(path, os.R_OK) and path.is_file() else b"\0"
        if "\0" in (text := decode_text(data)):
            raise
        return SourceFile(path, data, "utf-8", text)


def _read(path: Path, name: str) -> Submission:
    if path.stat().st_size > _LARGEST:
        return Submission(name, path, None, f"It is over {_LARGEST // 1000} kB.")
    try:
        return Submission(name, path, read_source(path))
    except ScrubjayError:
        return Submission(name, path, None, "It is not a readable text file.")
