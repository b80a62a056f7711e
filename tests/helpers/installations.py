"""Scrubjay as a user gets it: installed away from the clone, with its declared requirements only.

    SCRUBJAY_TEST_WINE      this environment is such an installation already
    SCRUBJAY_TEST_BUNDLE    the path of a bundle's program, to test instead

Otherwise the wheel is installed beside the lowest version of each requirement that it allows.
Those are fetched once, and kept in the user's cache.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

import platformdirs
from filelock import FileLock

from tests.helpers.real_models import require, unmet

ROOT = Path(__file__).parents[2]
BUNDLE = os.environ.get("SCRUBJAY_TEST_BUNDLE")
# Read at import, before each test is given folders of its own.
_CACHE = platformdirs.user_cache_path("scrubjay", appauthor=False) / "test-requirements"
_ENVIRONMENT = dict(os.environ)


def run_to_its_end(command, folder, input=""):
    """Output goes to files. A pipe may be kept open by a helper that Wine starts for a window."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        done = subprocess.run(
            command, cwd=folder, input=input.encode(), stdout=stdout, stderr=stderr, timeout=400
        )
        for name, file in (("stdout", stdout), ("stderr", stderr)):
            file.seek(0)
            setattr(done, name, file.read().decode("utf-8", "replace"))
    return done


def build_wheel(folder):
    require("hatchling")
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    return wheel


def default_installation(folder):
    """The path of its Python."""
    if os.environ.get("SCRUBJAY_TEST_WINE"):
        return sys.executable
    venv.create(folder, symlinks=os.name != "nt")
    (libraries,) = folder.glob("[Ll]ib/**/site-packages")
    _pip_install(libraries, "--no-deps", build_wheel(folder))
    (libraries / "requirements.pth").write_text(str(_lowest_requirements()), encoding="utf-8")
    return str(folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def _lowest_requirements():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pins = [each.replace(">=", "==") for each in declared["dependencies"]]
    assert all("==" in pin for pin in pins), "each requirement needs a lower bound"
    if sys.version_info >= (3, 13):  # The oldest NumPy has no wheel for it, for one.
        pins = declared["dependencies"]
    folder = _CACHE / hashlib.sha256(f"{sys.version} {pins}".encode()).hexdigest()[:12]
    _CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(_CACHE / "lock"):
        if not folder.exists():
            shutil.rmtree(_CACHE / "unfinished", ignore_errors=True)
            _pip_install(_CACHE / "unfinished", *pins)
            (_CACHE / "unfinished").rename(folder)
    return folder


def _pip_install(target, *words):
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--prefer-binary"]
    command += ["--target", str(target), *words]
    done = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        unmet(f"pip cannot install {words}: {done.stderr[-1000:]}")
