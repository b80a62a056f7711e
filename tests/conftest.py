"""For every test: real recordings, the real command, and no trace in the user's folders."""

import itertools
import json
import os
import subprocess
import sys
import textwrap

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home))
    monkeypatch.setenv("SCRUBJAY_DEBUG", "1")


@pytest.fixture
def record_source(tmp_path):
    """`record_source(text, name="program.py", **run_settings)` gives a real `Recording`."""
    from scrubjay.recording.capture.run import record
    from scrubjay.recording.settings import RunSettings

    numbers = itertools.count()

    def record_text(source, name="program.py", **settings):
        script = tmp_path / name
        script.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        settings.setdefault("directory", tmp_path)
        return record(RunSettings(script=script, **settings), tmp_path / f"run{next(numbers)}.jay")

    return record_text


@pytest.fixture
def scrubjay(tmp_path):
    """`scrubjay("info", path, "--json")` runs the command; `.rows` holds its JSON lines."""

    def run(*words, **options):
        options = {"cwd": tmp_path, "input": "", "timeout": 300, **options}
        command = [sys.executable, "-P", "-m", "scrubjay_app", *map(str, words)]
        result = subprocess.run(command, capture_output=True, text=True, **options)
        if "--json" in words:
            result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
