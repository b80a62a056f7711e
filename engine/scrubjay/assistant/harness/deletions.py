"""An edit can turn `rmtree(folder / name)` into `rmtree(folder)`. This stops that accident.

It is no defence against code that means harm.
"""

from __future__ import annotations

import os
import sys
from typing import Any

_DELETING = frozenset(("os.remove", "os.rmdir", "os.rename", "shutil.rmtree", "shutil.move"))
_WATCHED = _DELETING | {"open", "os.mkdir"}


def refuse_deletions_outside(folder: str) -> None:
    """Except of what the program itself made."""
    inside = os.path.join(os.path.realpath(folder), "")
    made: set[str] = set()

    def audit(event: str, arguments: Any) -> None:
        if event not in _WATCHED or isinstance(arguments[0], int):
            return
        if event == "open" and not arguments[2] & os.O_CREAT:
            return
        if event in ("os.remove", "os.rmdir") and arguments[1] not in (None, -1):
            return  # Part of an `rmtree`, which has been looked at as a whole.
        parent, name = os.path.split(os.path.abspath(os.fsdecode(arguments[0])))
        path = os.path.join(os.path.realpath(parent), name)
        if event not in _DELETING:
            if not os.path.lexists(path):
                made.add(path)
        elif not path.startswith(inside) and path not in made and os.path.lexists(path):
            raise PermissionError(f"While fixes are tried, {path} may not be deleted or moved")

    sys.addaudithook(audit)
