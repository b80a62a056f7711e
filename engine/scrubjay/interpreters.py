"""The Pythons on this machine that programs can be run with."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scrubjay.errors import RunError

OLDEST = (3, 9)
_NAMES = ("python3", "python", *(f"python3.{minor}" for minor in range(16, OLDEST[1] - 1, -1)))
_PROBE = "import sys; print('%d.%d.%d ' % sys.version_info[:3] + ascii(sys.executable)[1:-1])"


@dataclass(frozen=True)
class Interpreter:
    path: str
    version: str


def default_python() -> str:
    """The one that runs Scrubjay. A standalone bundle is not a Python, so it has to find one."""
    if not getattr(sys, "frozen", False):
        return sys.executable
    for interpreter in _usable_pythons():
        return interpreter.path
    raise RunError(
        f"Scrubjay needs Python {OLDEST[0]}.{OLDEST[1]} or later to run programs with, and found "
        "none. Install one, choose one in the run settings or with --python, or set "
        "SCRUBJAY_PYTHON."
    )


def find_pythons() -> list[Interpreter]:
    """The default first. Each is started once, to ask for its version."""
    return list(_usable_pythons())


def _usable_pythons() -> Iterator[Interpreter]:
    seen = set()
    for candidate in _candidates():
        if candidate and os.path.isfile(candidate) and (found := _probe(candidate)):
            # A virtual environment links to its base, and is another Python all the same.
            key = (os.path.realpath(os.path.dirname(found.path)), found.version)
            if key not in seen:
                seen.add(key)
                yield found


def _candidates() -> Iterator[str | None]:
    if getattr(sys, "frozen", False):
        yield os.environ.get("SCRUBJAY_PYTHON")
        beside = Path(sys.executable).parent / "python"
        yield str(beside / ("python.exe" if os.name == "nt" else "bin/python3"))
    else:
        yield sys.executable
    # On Windows the launcher comes first, since `python` may be the Store's advertisement.
    for name in ("py", *_NAMES) if os.name == "nt" else _NAMES:
        yield shutil.which(name)


@cache
def _probe(command: str) -> Interpreter | None:
    try:
        reply = subprocess.run(
            [command, "-I", "-c", _PROBE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    match = re.fullmatch(rb"((\d+)\.(\d+)\.\d+) (.+?)\s*", reply.stdout)
    if not match or (int(match[2]), int(match[3])) < OLDEST:
        return None
    return Interpreter(match[4].decode("unicode_escape"), match[1].decode())
