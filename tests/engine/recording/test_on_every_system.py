"""What differs between systems when a run is started, ended and stored."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from scrubjay.errors import RunError
from scrubjay.recording.capture.run import record
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import RunSettings
from tests.helpers.processes import has_ended


def settings_for(tmp_path, source):
    (tmp_path / "program.py").write_text(source, encoding="utf-8")
    return RunSettings(script=tmp_path / "program.py", directory=tmp_path)


def printed(recording):
    return "".join(piece.text for piece in recording.output)


def test_a_recording_that_is_open_can_be_recorded_over(tmp_path):
    path = tmp_path / "run.jay"
    with record(settings_for(tmp_path, "print('old')"), path) as old:
        with record(settings_for(tmp_path, "print('new')"), path) as new:
            assert printed(new) == "new\n"
        assert printed(old) == "old\n"
    assert sorted(os.listdir(tmp_path)) == ["program.py", "run.jay"]


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere an open file can be replaced")
def test_a_run_is_kept_when_another_program_holds_its_file(tmp_path):
    with (tmp_path / "run.jay").open("wb"), pytest.raises(RunError, match=r"is in .*run-2\.jay"):
        record(settings_for(tmp_path, "print('new')"), tmp_path / "run.jay")
    with Recording.open(tmp_path / "run-2.jay") as kept:
        assert (printed(kept), kept.ending.outcome) == ("new\n", "finished")


def test_a_crash_is_named(record_source):
    recording = record_source("import faulthandler\nfaulthandler._read_null()")
    assert "SIGSEGV" in recording.ending.reason or "access violation" in recording.ending.reason


def test_a_sleeping_program_ends_with_a_killed_scrubjay(tmp_path):
    settings_for(tmp_path, "import os, time\nprint(os.getpid(), flush=True)\ntime.sleep(300)")
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    code = "import os; from scrubjay_app.cli.main import main; print(os.getpid(), flush=True); "
    command = [sys.executable, "-c", code + "main(['record', 'program.py'])"]
    environment = {**os.environ, "TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as run:
        scrubjay, program = (int(run.stdout.readline()) for _ in "12")
        assert any(temporary.iterdir())
        psutil.Process(scrubjay).kill()
    assert has_ended(program)
    deadline = time.monotonic() + 60
    while any(temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(temporary.iterdir())


@pytest.fixture
def embeddable(tmp_path):
    """A Python with a `._pth` file, as python.org's embeddable one is."""
    base, folder = Path(sys._base_executable).resolve(), tmp_path / "embeddable"
    folder.mkdir()
    python = folder / ("python.exe" if os.name == "nt" else "python")
    shutil.copy(base, python)
    for library in base.parent.glob("*.dll"):
        shutil.copy(library, folder)
    inside = [entry for entry in sys.path if entry.startswith(sys.base_prefix)]
    (folder / "python._pth").write_text("\n".join(inside))
    probe = subprocess.run([python, "-c", "import sys; sys.exit(not sys.flags.isolated)"])
    if probe.returncode:
        pytest.skip("this Python does not run from a copy")
    return str(python)


def test_a_python_that_ignores_the_environment_is_recorded(record_source, embeddable):
    source = "import sys\nprint('é✓', __name__, sys.argv[1:])\nx = 1 / 0"
    recording = record_source(source, python=embeddable, arguments=("a",))
    assert (recording.ending.outcome, recording.ending.failure.line) == ("raised", 3)
    assert printed(recording).startswith("é✓ __main__ ['a']\n")
    assert "isolated.py" not in printed(recording)
    assert [frame.code.name for frame in recording.state(0).stack] == ["<module>"]


def test_a_module_is_recorded_in_such_a_python_too(tmp_path, embeddable):
    settings = RunSettings(module="colorsys", python=embeddable, include=("__main__",))
    with record(settings, tmp_path / "run.jay") as recording:
        assert recording.ending.outcome == "finished" and len(recording) > 5
