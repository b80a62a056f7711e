import sys

import pytest
from PySide6.QtGui import QImage

NO_SCREEN = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


@pytest.fixture
def no_screen(monkeypatch):
    for name in NO_SCREEN:
        monkeypatch.delenv(name, raising=False)


def test_a_screenshot_needs_no_screen(scrubjay, record_source, tmp_path, no_screen):
    recording = record_source("x = 1\nx += 1\nprint(x)\n")
    pictures = []
    for step in (1, 3):
        result = scrubjay("open", recording.path, "--step", step, "--screenshot", "out.png")
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
        pictures.append(QImage(str(tmp_path / "out.png")))
    assert pictures[0].size().toTuple() == (1280, 720)
    assert pictures[0] != pictures[1]


def test_opening_a_script_does_not_run_it(scrubjay, tmp_path):
    (tmp_path / "program.py").write_text("open('ran', 'w')\n")
    assert scrubjay("program.py:1:5:", "--screenshot", "out.png").returncode == 0
    assert (tmp_path / "out.png").exists() and not (tmp_path / "ran").exists()


def test_each_failure_is_one_message(scrubjay, record_source, tmp_path):
    recording = record_source("x = 1\n")
    (tmp_path / "notes.jay").write_text("hello")
    for words, expected in [
        (["gone.py", "--screenshot", "out.png"], "no file at gone.py"),
        (["notes.jay", "--screenshot", "out.png"], "notes.jay"),
        ([recording.path, "--step", 99, "--screenshot", "out.png"], "no step 99"),
        ([recording.path, "other.py:1", "--screenshot", "out.png"], "No file called other.py"),
    ]:
        result = scrubjay("open", *words)
        assert result.returncode == 1
        assert expected in result.stderr and len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "out.png").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="X11")
def test_a_missing_screen_is_explained(scrubjay, no_screen, monkeypatch):
    result = scrubjay("open")
    assert result.returncode == 1 and "no screen" in result.stderr
