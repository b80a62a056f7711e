"""The folders that the server was given. No recording outside them is opened."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

from scrubjay.errors import ScrubjayError
from scrubjay.recording.recording import Recording

_MOST_FOLDERS_SEARCHED = 5_000
_NOT_SEARCHED = ("node_modules", "__pycache__", "site-packages", ".git")


class Folders:
    def __init__(self, given: Sequence[Path]) -> None:
        for folder in given:
            if not folder.is_dir():
                raise ScrubjayError(f"There is no folder {folder}. Name one that holds recordings.")
        self.given = [folder.resolve() for folder in given]
        self._own = tempfile.TemporaryDirectory(prefix="scrubjay-", ignore_cleanup_errors=True)
        self.own = Path(self._own.name).resolve()
        """For the recordings that the server makes."""
        self._open = lru_cache(4)(lambda path, version: Recording.open(path))

    def close(self) -> None:
        self._open.cache_clear()
        self._own.cleanup()

    def inside(self, name: str | Path) -> Path:
        """The real path, after links and `..`. A relative one may start from any of the folders."""
        # Merely looking at a Windows share would contact its host.
        is_safe = "\0" not in str(name) and not str(name).startswith(("\\\\", "//"))
        allowed = [*self.given, self.own]
        paths = [Path(os.path.realpath(folder / name)) for folder in allowed if is_safe]
        path = next(filter(os.path.exists, paths), paths[0]) if paths else None
        if path is None or not any(map(path.is_relative_to, allowed)):
            folders = ", ".join(map(str, self.given))
            raise ScrubjayError(
                f"{name} is outside the folders that this server was given: {folders}."
            )
        return path

    def open(self, name: str) -> Recording:
        """A file that has been recorded over is opened afresh."""
        path = self.inside(name)
        try:
            status = path.stat()
        except OSError:
            raise ScrubjayError(f"There is no file {name}. `list_recordings` lists them.") from None
        return self._open(path, (status.st_mtime_ns, status.st_size))

    def recordings(self) -> list[Path]:
        """Newest first."""
        return sorted(set(self._search()), key=lambda path: -path.lstat().st_mtime)

    def _search(self) -> Iterator[Path]:
        for top in (*self.given, self.own):
            for folder, folders, files in islice(os.walk(top), _MOST_FOLDERS_SEARCHED):
                folders[:] = [name for name in folders if name not in _NOT_SEARCHED]
                yield from (Path(folder, name) for name in files if name.endswith(".jay"))
