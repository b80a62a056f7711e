import platform
import sys

import pytest

from scrubjay import interpreters
from scrubjay.errors import RunError
from scrubjay.interpreters import default_python, find_pythons
from scrubjay.prediction.inputs.finding import InputFinder, InputGoal


def test_our_own_python_comes_first():
    first = find_pythons()[0]
    assert (first.path, first.version) == (default_python(), platform.python_version())


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script as an old Python")
def test_a_bundle_passes_over_an_old_python_and_says_when_there_is_none(tmp_path, monkeypatch):
    real = sys.executable
    (tmp_path / "python3").write_text("#!/bin/sh\necho 3.8.1 /usr/bin/python3\n")
    (tmp_path / "python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(interpreters, "_USUAL_PLACES", {})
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
    assert InputFinder(InputGoal(script, "double", "6")).confirm((3,))


@pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts as Pythons")
def test_started_from_finder_it_finds_the_newest_python_and_leaves_apples_stub(
    tmp_path, monkeypatch
):
    def install(place, version):
        path = tmp_path / place
        path.parent.mkdir(parents=True)
        path.write_text(f"#!/bin/sh\necho {version} {path}\n")
        path.chmod(0o755)
        return str(path)

    framework = "Library/Frameworks/Python.framework/Versions/{}/bin/python3"
    expected = [install(framework.format(v), f"{v}.1") for v in ("3.13", "3.9")]
    expected.append(install("opt/homebrew/bin/python3", "3.12.4"))
    places = [f"{tmp_path}/{place}" for place in interpreters._USUAL_PLACES["darwin"]]
    monkeypatch.setattr(
        interpreters, "_USUAL_PLACES", {"darwin": [p.replace("//", "/") for p in places]}
    )
    monkeypatch.setattr(interpreters, "_SYSTEM", "darwin")
    monkeypatch.setattr(interpreters, "_APPLES_STUB", install("usr/bin/python3", "3.9.6"))
    monkeypatch.setenv("PATH", str(tmp_path / "usr/bin"))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "Scrubjay.app/Contents/MacOS/scrubjay"))
    assert [found.path for found in find_pythons()] == expected
    inside = install("Scrubjay.app/Contents/Resources/python/bin/python3", "3.11.9")
    assert default_python() == inside
