"""The Pythons on this machine that programs can be run with."""

import glob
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
from scrubjay.paths import bundle_folder

OLDEST = (3, 9)
_NAMES = ("python3", "python", *(f"python3.{minor}" for minor in range(16, OLDEST[1] - 1, -1)))
_SYSTEM = sys.platform
_APPLES_STUB = "/usr/bin/python3"
"""Starting it offers to install Xcode's tools. Where they are there, their own Python is found."""
_USUAL_PLACES = {
    "darwin": (
        "/Library/Frameworks/Python.framework/Versions/3.*/bin/python3",
        "/opt/homebrew/bin/python3",
        "/usr/local/bin/python3",
        "/opt/local/bin/python3",
        "~/.pyenv/versions/3.*/bin/python3",
        "/opt/anaconda3/bin/python3",
        "~/*conda3/bin/python3",
        "/Library/Developer/CommandLineTools/usr/bin/python3",
        "/Applications/Xcode.app/Contents/Developer/usr/bin/python3",
    ),
    "win32": (
        r"%LOCALAPPDATA%\Programs\Python\Python3*\python.exe",
        r"%PROGRAMFILES%\Python3*\python.exe",
        r"~\*conda3\python.exe",
    ),
}
"""A program started from Finder gets a bare PATH, and Windows' installers leave the PATH alone."""
_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_EXECUTABLE = "Scripts/python.exe" if os.name == "nt" else "bin/python"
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


def project_python(script: Path) -> str | None:
    """That of the nearest virtual environment, up to the script's repository or the user's home."""
    for folder in script.parents:
        for name in _ENVIRONMENTS:
            python = folder / name / _EXECUTABLE
            if os.path.isfile(folder / name / "pyvenv.cfg") and _is_ours_to_run(python):
                return str(python)
        if os.path.exists(folder / ".git") or folder == Path.home():
            break
    return None


def _is_ours_to_run(python: Path) -> bool:
    # Anyone can leave a `.venv` in a shared folder such as /tmp.
    owners = (os.getuid(), 0) if hasattr(os, "getuid") else (0,)
    return os.access(python, os.X_OK) and python.lstat().st_uid in owners


def locate_python(name: str) -> str:
    """The absolute path, given a command, an executable or a virtual environment's folder."""
    folder = Path(name)
    places = [name, str(folder / "bin" / "python"), str(folder / "Scripts" / "python.exe")]
    found = next(filter(None, map(shutil.which, places)), None)
    if found is None:
        raise RunError(
            f"There is no Python at {name}. Give the path of a Python 3.9 or later, "
            "or of a virtual environment."
        )
    return os.path.abspath(found)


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
    if bundle := bundle_folder():
        yield os.environ.get("SCRUBJAY_PYTHON")
        yield str(bundle / "python" / ("python.exe" if os.name == "nt" else "bin/python3"))
    else:
        yield sys.executable
    # On Windows the launcher comes first, since `python` may be the Store's advertisement.
    for name in ("py", *_NAMES) if os.name == "nt" else _NAMES:
        found = shutil.which(name)
        yield None if _SYSTEM == "darwin" and found == _APPLES_STUB else found
    for pattern in _USUAL_PLACES.get(_SYSTEM, ()):
        found_there = glob.glob(os.path.expandvars(os.path.expanduser(pattern)))
        yield from sorted(found_there, key=_numbers_in, reverse=True)


def _numbers_in(path: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", path)]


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
