"""The user's project, and temporary copies of it for candidates to run in."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self, TypeAlias

from scrubjay.assistant.fixing.goal import FixError
from scrubjay.assistant.fixing.source_file import SourceFile

Texts: TypeAlias = Mapping[str, str]
"""New text for some files, by their names within the project."""

MOST_FILES = 20_000
MOST_BYTES = 500_000_000
_SKIPPED = {".git", ".hg", ".svn", "__pycache__", "node_modules", ".tox", ".nox", "site-packages"}


def _is_skipped(folder: Path) -> bool:
    return (
        folder.name in _SKIPPED
        or (folder.name.startswith(".") and folder.name.endswith("cache"))
        or os.path.exists(folder / "pyvenv.cfg")
        or os.path.exists(folder / "conda-meta")
    )


class Project:
    """Its Python files are read once, so that later edits on disk cannot get into a check."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folders: list[str] = []
        self.names = list(self._walk())
        self.sources: dict[str, SourceFile] = {}
        for name in self.names:
            if name.endswith((".py", ".pyw")):
                with contextlib.suppress(FixError):
                    self.sources[name] = SourceFile.read(root / name)

    def _walk(self) -> Iterator[str]:
        count = size = 0
        for parent, folders, files in os.walk(self.root, followlinks=True):
            here = Path(parent)
            self.folders.append(here.relative_to(self.root).as_posix())
            above = [path.resolve() for path in (here, *here.parents)]
            folders[:] = sorted(
                name
                for name in folders
                if not _is_skipped(here / name) and (here / name).resolve() not in above
            )
            for path in (here / name for name in sorted(files)):
                if os.path.isfile(path) and path.suffix not in (".jay", ".gguf"):
                    count, size = count + 1, size + path.stat().st_size
                    if count > MOST_FILES or size > MOST_BYTES:
                        raise FixError(
                            f"Fixes are tried in a copy of {self.root}, which holds over "
                            f"{MOST_FILES:,} files or {MOST_BYTES // 10**6} MB. "
                            "Move the program to a folder of its own."
                        )
                    yield path.relative_to(self.root).as_posix()

    def text(self, name: str, texts: Texts) -> str:
        return texts[name] if name in texts else self.sources[name].text


class ProjectCopy:
    """Links are copied as what they point at, so nothing written here reaches the original."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = tempfile.TemporaryDirectory(prefix="scrubjay-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve() / (project.root.name or "project")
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
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
