"""Putting a Python inside a bundle. Building the rest takes minutes, and is not done here."""

import importlib
import os
import subprocess
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
# .ci/run names conda-forge's, which can be moved.
NAMED = [
    Path(path).parents[1]
    for path in os.environ.get("SCRUBJAY_TEST_PYTHONS", "").split(os.pathsep)
    if path
]
MOVABLE = [folder for folder in NAMED if (folder / "conda-meta").exists()]


@pytest.mark.skipif(not MOVABLE, reason="SCRUBJAY_TEST_PYTHONS names none from conda-forge")
def test_the_python_inside_needs_nothing_of_its_original(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    importlib.import_module("bundle")._add_python(MOVABLE[0], tmp_path / "python")
    (tmp_path / "python").rename(tmp_path / "moved")
    code = "import sqlite3, sys; print(sys.prefix, sqlite3.__file__)"
    said = subprocess.check_output([tmp_path / "moved/bin/python3", "-c", code], text=True)
    assert said.count(str(tmp_path / "moved")) == 2
