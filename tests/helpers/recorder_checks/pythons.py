"""The interpreters to record with: this one, and one of each other version that is installed.

They are looked for on PATH, among pyenv's versions, and in SCRUBJAY_TEST_PYTHONS (a list of paths).
"""

import os
import re
import sys
from pathlib import Path

import pytest

from scrubjay.interpreters import OLDEST, find_pythons


def _one_of_each():
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    named = os.environ.get("SCRUBJAY_TEST_PYTHONS", "").split(os.pathsep)
    versions = [(found.version, found.path) for found in find_pythons()]
    versions += [(path.parents[1].name, path) for path in pyenv.glob("3.*/bin/python")]
    versions += [(Path(path).resolve().name.removeprefix("python"), path) for path in named if path]
    versions.append((sys.version, sys.executable))
    minors = {int(re.match(r"3\.(\d+)", version)[1]): str(path) for version, path in versions}
    return {f"3.{minor}": minors[minor] for minor in sorted(minors) if (3, minor) >= OLDEST}


PYTHONS = _one_of_each()
every_python = pytest.mark.parametrize("python", PYTHONS.values(), ids=PYTHONS.keys())
