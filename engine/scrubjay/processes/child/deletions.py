"""An edit, or an argument that search made up, can turn `rmtree(folder / name)` into
`rmtree(folder)`. This stops that accident. It is no defence against code that means harm.
"""

from __future__ import annotations

import os
import sys
from os.path import abspath, lexists, normcase, realpath, split
from typing import Any

_DELETING = frozenset(("os.remove", "os.rmdir", "os.rename", "shutil.rmtree", "shutil.move"))
_WATCHED = _DELETING | {"open", "os.mkdir"}


def refuse_deletions_outside(folder: str) -> None:
    """Except of what the program itself made, and of what is in the folders that it made."""
    top = normcase(realpath(folder))
    allowed = {top}

    def is_allowed(path: str) -> bool:
        while path not in allowed:
            path, name = split(path)
            if not name:
                return False
        return True

    def audit(event: str, arguments: Any) -> None:
        if event not in _WATCHED or isinstance(arguments[0], int):
            return
        if event == "open" and not arguments[2] & os.O_CREAT:
            return
        if event in ("os.remove", "os.rmdir") and arguments[1] not in (None, -1):
            return  # Part of an `rmtree`, which has been looked at as a whole.
        path = _located(arguments[0])
        if event in _DELETING and (path == top or not is_allowed(path)) and lexists(path):
            raise PermissionError(f"While code is run on trial, {path} may not be deleted or moved")
        if event in ("os.rename", "shutil.move"):
            path = _located(arguments[1])
        if not is_allowed(path) and not lexists(path):
            allowed.add(path)

    sys.addaudithook(audit)


def _located(given: Any) -> str:
    """With links followed, except that a link is itself what gets deleted."""
    parent, name = split(abspath(os.fsdecode(given)))
    return normcase(os.path.join(realpath(parent), name))
