"""The functions of `os.path` that touch the disk, out of reach of the program's mocks.

`os.path.realpath` looks up `os.lstat` at each call. Under `mock.patch("os.lstat")` the recorder
would run the program's code, be counted by it, and believe its answers.
"""

from __future__ import annotations

import os
from os import stat
from stat import S_ISREG
from types import FunctionType, SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _private_copy() -> dict[str, object]:
    names = {**vars(os.path), "os": SimpleNamespace(**vars(os))}
    for name, function in vars(os.path).items():
        if type(function) is FunctionType and function.__globals__ is vars(os.path):
            copy = names[name] = FunctionType(function.__code__, names, name, function.__defaults__)
            copy.__kwdefaults__ = function.__kwdefaults__
    return names


_PATH = _private_copy()
abspath: Callable[[str], str] = _PATH["abspath"]  # type: ignore[assignment]
realpath: Callable[[str], str] = _PATH["realpath"]  # type: ignore[assignment]


def isfile(path: str) -> bool:
    try:
        return S_ISREG(stat(path).st_mode)
    except (OSError, ValueError):
        return False
