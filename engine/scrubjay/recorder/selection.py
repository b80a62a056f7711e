"""Which code is recorded."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from os import stat
from os.path import basename, dirname, join, normcase, normpath, samestat
from sys import modules

from .heap.classes import is_written_in_python, module_of
from .paths import abspath, isfile, realpath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FrameType

OWN = "own"
RECORDER = "recorder"
UNRECORDED = "unrecorded"

RECORDER_FOLDER = dirname(__file__)
STANDARD_LIBRARY = normcase(dirname(realpath(os.__file__))) + os.sep
_CELL_MARKS = ("<ipython-input-", "ipykernel_")
_SCRUBJAY = normcase(dirname(realpath(RECORDER_FOLDER))) + os.sep
"""Installed from a clone, it is outside `site-packages`, and pytest loads its plugin."""
_INSTALL_FOLDERS = frozenset({"site-packages", "dist-packages", "__pypackages__"})


class Selection:
    def __init__(
        self,
        script: str | None,
        include: Sequence[str],
        exclude: Sequence[str],
        folder: str,
        earlier: dict[str, str],
    ) -> None:
        """`earlier` keeps files' kinds for later selections with the same patterns."""
        self._earlier = earlier
        self._script = stat(script) if script and os.path.exists(script) else None
        self._include, self._exclude = include, exclude
        self._start_folder = folder
        self.kinds: dict[str, str] = {}
        """By the file name in a code object."""
        self.modules: set[str] = set()

    def classify(self, frame: FrameType) -> str:
        file = frame.f_code.co_filename
        module = module_name(frame)
        kind = self._earlier.get(file) or self._kind(file, module)
        self.kinds[file] = self._earlier[file] = kind
        if kind is OWN:
            self.modules.add(module)
        return kind

    def owns_file(self, file: str) -> bool:
        return self.kinds.get(file) is OWN

    def owns_class(self, cls: type) -> bool:
        # A class that `exec` made with no module around it says that it is from `builtins`.
        module = module_of(cls)
        return is_written_in_python(cls) and (module in self.modules or module == "builtins")

    def _kind(self, file: str, module: str) -> str:
        if file.startswith(RECORDER_FOLDER):
            return RECORDER
        if cell_source(file) is not None:
            return OWN
        if file.startswith("<") or not isfile(file):
            return UNRECORDED
        path = abspath(file)
        if self._matches(self._exclude, path, module):
            return UNRECORDED
        if self._matches(self._include, path, module):
            return OWN
        if self._script and samestat(self._script, stat(path)):
            return OWN
        real = normcase(realpath(path))
        if not _INSTALL_FOLDERS.isdisjoint((*real.split(os.sep), *path.split(os.sep))):
            return UNRECORDED
        if real.startswith((STANDARD_LIBRARY, _SCRUBJAY)):
            return UNRECORDED
        in_environment = isfile(join(dirname(dirname(path)), "pyvenv.cfg"))
        is_launcher = basename(dirname(path)) in ("bin", "Scripts")
        return UNRECORDED if in_environment and is_launcher else OWN

    def _matches(self, patterns: Sequence[str], path: str, module: str) -> bool:
        """A pattern is a module, a package, a file or a folder, and may hold wildcards."""
        for pattern in patterns:
            if _matches(module, pattern) or _matches(module, f"{pattern}.*"):
                return True
            relative = normpath(pattern)
            for place in (abspath(join(self._start_folder, relative)), f"*/{relative}"):
                if _matches(path, place) or _matches(path, f"{place}/*"):
                    return True
        return False


def cell_source(file: str) -> bytes | None:
    """A notebook's cells have no file. `linecache` has their text."""
    if not any(mark in file for mark in _CELL_MARKS):
        return None
    entry = getattr(modules.get("linecache"), "cache", {}).get(file, ())
    is_cell = len(entry) == 4 and entry[1] is None
    return "".join(entry[2]).encode("utf-8", "replace") if is_cell else None


def is_in_standard_library(file: str) -> bool:
    return normcase(file).startswith(STANDARD_LIBRARY)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(normcase(name), normcase(pattern))


def module_name(frame: FrameType) -> str:
    name = dict.get(frame.f_globals, "__name__")
    return name if type(name) is str else ""
