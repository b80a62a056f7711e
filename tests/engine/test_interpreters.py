import platform
import sys

import pytest

from scrubjay.errors import RunError
from scrubjay.interpreters import default_python, find_pythons
from scrubjay.prediction.inputs.finding import Goal, InputFinder


def test_our_own_python_comes_first():
    first = find_pythons()[0]
    assert (first.path, first.version) == (default_python(), platform.python_version())


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script as an old Python")
def test_a_bundle_passes_over_an_old_python_and_says_when_there_is_none(tmp_path, monkeypatch):
    real = sys.executable
    (tmp_path / "python3").write_text("#!/bin/sh\necho 3.8.1 /usr/bin/python3\n")
    (tmp_path / "python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "scrubjay"))
    with pytest.raises(RunError, match=r"Python 3\.9 or later"):
        default_python()
    monkeypatch.setenv("SCRUBJAY_PYTHON", real)
    assert default_python() == real


def test_a_bundle_tries_inputs_with_the_python_that_it_found(monkeypatch, tmp_path):
    monkeypatch.setenv("SCRUBJAY_PYTHON", sys.executable)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "scrubjay"))
    script = tmp_path / "double.py"
    script.write_text("def double(n):\n    return 2 * n\n")
    assert InputFinder(Goal(script, "double", "6")).confirm((3,))
