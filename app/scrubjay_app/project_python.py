"""Finds the virtual environment that a script belongs to, without running anything."""

import os
from pathlib import Path

_FOLDERS = (".venv", "venv", "env", ".env")
_EXECUTABLE = "Scripts/python.exe" if os.name == "nt" else "bin/python"


def project_python(script: Path) -> str | None:
    """The nearest one above the script, but not above its repository or the user's home."""
    for folder in script.parents:
        for name in _FOLDERS:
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
