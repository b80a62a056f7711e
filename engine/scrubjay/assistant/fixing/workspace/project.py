"""The user's project, and temporary copies of it for candidates to run in."""

import contextlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Self, TypeAlias

from scrubjay.assistant.fixing.goals.goal import FixError
from scrubjay.errors import ScrubjayError
from scrubjay.processes.guardian import scratch_folder
from scrubjay.source.source_file import SourceFile

Texts: TypeAlias = Mapping[str, str]
"""New text for some files, by their names within the project."""

MOST_FILES = 10_000
MOST_BYTES = 200_000_000
_SMALL_BYTES = 1_000_000
_PREFIX = "scrubjay-copy-"
_SKIPPED = {".git", ".hg", ".svn", "__pycache__", "node_modules", ".tox", ".nox", "site-packages"}


def is_skipped(folder: Path) -> bool:
    return (
        folder.name in _SKIPPED
        or folder.name.startswith(_PREFIX)
        or (folder.name.startswith(".") and folder.name.endswith("cache"))
        or os.path.exists(folder / "pyvenv.cfg")
        or os.path.exists(folder / "conda-meta")
    )


def _holds_code(folder: Path) -> bool:
    return folder.name in ("src", "test", "tests") or os.path.exists(folder / "__init__.py")


class Project:
    """Its Python files are read once, so that later edits on disk cannot get into a check."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folders: list[str] = []
        self.names: list[str] = []
        if not (self._list(code_only=False) or self._list(code_only=True)):
            raise FixError(
                f"Fixes are tried in a copy of {root}, which holds over {MOST_FILES:,} files or "
                f"{MOST_BYTES // 10**6} MB. Move the program to a folder of its own."
            )
        self.sources: dict[str, SourceFile] = {}
        for name in self.names:
            if name.endswith((".py", ".pyw")):
                with contextlib.suppress(ScrubjayError):
                    self.sources[name] = SourceFile.read(root / name)

    def _list(self, code_only: bool) -> bool:
        """False if there is too much. `code_only` keeps the small files of folders with code."""
        self.folders, self.names, size = [], [], 0
        for parent, folders, files in os.walk(self.root, followlinks=True):
            here = Path(parent)
            self.folders.append(here.relative_to(self.root).as_posix())
            above = [path.resolve() for path in (here, *here.parents)]
            folders[:] = sorted(
                name
                for name in folders
                if not is_skipped(here / name)
                and (here / name).resolve() not in above
                and (not code_only or _holds_code(here / name))
            )
            for path in (here / name for name in sorted(files)):
                if os.path.isfile(path) and path.suffix not in (".jay", ".gguf"):
                    own = os.path.getsize(path)
                    if not code_only or own < _SMALL_BYTES:
                        size += own
                        self.names.append(path.relative_to(self.root).as_posix())
            if len(self.names) + len(self.folders) > MOST_FILES or size > MOST_BYTES:
                return False
        return True

    def text(self, name: str, texts: Texts) -> str:
        return texts[name] if name in texts else self.sources[name].text


class ProjectCopy:
    """Links are copied as what they point at, so nothing written here reaches the original."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._cleanup = contextlib.ExitStack()
        scratch = self._cleanup.enter_context(scratch_folder(_PREFIX))
        self.root = scratch / (project.root.name or "project")
        self._edited: set[str] = set()
        try:
            for folder in project.folders:
                (self.root / folder).mkdir(parents=True, exist_ok=True)
            for name in project.names:
                self._copy(name)
        except OSError as error:
            self.close()
            raise FixError(f"Cannot copy {project.root} to try fixes in: {error}.") from error

    def _copy(self, name: str) -> None:
        target = self.root / name
        with contextlib.suppress(FileNotFoundError, PermissionError):
            shutil.copy(self._project.root / name, target)
            target.chmod(target.stat().st_mode | 0o200)
        if name in self._project.sources:
            target.write_bytes(self._project.sources[name].data)

    def put(self, texts: Texts) -> None:
        """Make it the original project with just these files changed."""
        for name in self._edited | texts.keys():
            source, target = self._project.sources[name], os.path.join(self.root, name)
            # Emptying a file before writing it makes some file systems wait for the disk.
            with open(target, "r+b" if os.path.exists(target) else "wb", buffering=0) as file:
                file.write(source.encode(texts[name]) if name in texts else source.data)
                file.truncate()
        self._edited = set(texts)

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
