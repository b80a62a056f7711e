"""Recording from the window, and being told plainly how it ended."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from scrubjay.interpreters import project_python
from scrubjay.recording.settings import Limits
from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.panes.questions.verdicts import VerdictsPane
from scrubjay_app.gui.shell.running.run_dialog import RunDialog
from tests.helpers.window import answering, click_row, idle, pane, texts


@pytest.fixture
def start(bench, tmp_path, qtbot):
    def record(source, **settings):
        (path := tmp_path / "program.py").write_text(source)
        assert bench.open(path)
        bench.runs.choose(replace(bench.runs.settings, **settings))
        qtbot.mouseClick(bench.window.toolbar.record, Qt.LeftButton)

    return record


def test_a_crash_opens_at_the_exception(bench, start, qtbot):
    start("def f(n):\n    return 1 / n\nf(0)\n")
    idle(qtbot, bench)
    step = bench.playhead.state.step
    assert (step.event, step.function, step.line) == ("exception", "f", 2)
    assert "ZeroDivisionError" in bench.notices.texts[0]


def test_a_syntax_error_opens_the_editor_at_its_line(bench, start, qtbot):
    start("x = 1\ny = (2 +\n\nz = 3 3\n")
    idle(qtbot, bench)
    source = bench.window.source
    assert "SyntaxError" in bench.notices.texts[0]
    assert source.editing and source.line == bench.playhead.recording.ending.failure.line


def test_live_output_and_typed_input(bench, start, qtbot):
    start("name = input('Name? ')\nprint('Hello', name)\n")
    output = pane(bench, OutputPane)
    qtbot.waitUntil(
        lambda: output.entry.hasFocus() and texts(output.rows) == ["Name? "], timeout=60_000
    )
    qtbot.keyClicks(output.entry, "Ada")
    qtbot.keyClick(output.entry, Qt.Key_Return)
    idle(qtbot, bench)
    bench.actions["end"].trigger()
    assert texts(output.rows) == ["Name? Ada", "Hello Ada"]
    bench.actions["record-again"].trigger()
    idle(qtbot, bench)
    assert "same as before" in bench.notices.texts[-1]


def test_stop_keeps_the_steps_so_far(bench, start, qtbot):
    start("import time\nwhile True:\n    print('tick', flush=True)\n    time.sleep(0.01)\n")
    qtbot.waitUntil(lambda: "tick" in texts(pane(bench, OutputPane).rows), timeout=60_000)
    assert bench.window.toolbar.record.text() == "Stop"
    qtbot.mouseClick(bench.window.toolbar.record, Qt.LeftButton)
    idle(qtbot, bench)
    assert bench.playhead.recording.ending.outcome == "stopped"
    assert bench.playhead.step == bench.playhead.last > 2


def test_a_runaway_program_ends_at_the_limit(bench, start, qtbot):
    start("while True:\n    x = 1\n", limits=Limits(steps=2000))
    idle(qtbot, bench)
    assert bench.playhead.recording.ending.outcome == "limit"
    assert "2,000" in bench.notices.texts[0]


def test_a_missing_interpreter_is_named(bench, start, qtbot, tmp_path):
    start("x = 1\n", python=str(tmp_path / "no-python"))
    idle(qtbot, bench)
    assert "no-python" in bench.notices.texts[0]
    assert bench.actions["record"].isEnabled()


def test_a_recording_file_runs_nothing_without_agreement(bench, record_source, qtbot, tmp_path):
    recording = record_source("open('ran', 'w').close()\n")
    (tmp_path / "ran").unlink()
    assert bench.open(recording.path)
    with answering("Cancel") as asked:
        bench.actions["record"].trigger()
    assert "program.py" in asked[0] and not bench.runs.running
    with answering("Run"):
        bench.actions["record"].trigger()
    idle(qtbot, bench)
    assert (tmp_path / "ran").exists()


def test_the_settings_reach_the_program_and_a_recording_can_be_saved(bench, qtbot, tmp_path):
    (path := tmp_path / "program.py").write_text("import sys\nprint(sys.argv[1:], input())\n")
    bench.open(path)
    dialog = RunDialog(bench, bench.runs.settings)
    dialog.arguments.setText("-n 'two words")
    dialog.accept()
    assert "not closed" in dialog.problem.text()
    dialog.arguments.setText("-n 'two words'")
    dialog.input.setPlainText("typed")
    dialog.accept()
    bench.runs.choose(dialog.settings)
    bench.runs.record()
    idle(qtbot, bench)
    bench.window.files.save_recording(tmp_path / "kept.jay")
    idle(qtbot, bench)
    assert bench.open(tmp_path / "kept.jay")
    bench.actions["end"].trigger()
    assert texts(pane(bench, OutputPane).rows)[-1] == "['-n', 'two words'] typed"


def test_the_projects_environment_is_found(tmp_path):
    import venv

    venv.create(tmp_path / ".venv", symlinks=True)
    (tmp_path / "src").mkdir()
    assert project_python(tmp_path / "src" / "main.py").startswith(str(tmp_path / ".venv"))
    (tmp_path / "src" / ".git").mkdir()
    assert project_python(tmp_path / "src" / "main.py") is None


def test_a_pytest_run_lists_its_tests_and_opens_at_the_first_failure(
    bench, qtbot, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    path = tmp_path / "test_sums.py"
    path.write_text(
        "def test_right():\n    assert 1\n\ndef test_wrong():\n    n = 2\n    assert n == 3\n"
    )
    bench.open(path)
    bench.actions["record-tests"].trigger()
    idle(qtbot, bench)
    step, results = bench.playhead.state.step, bench.window.findChild(VerdictsPane)
    assert (step.event, step.function, step.line) == ("exception", "test_wrong", 6)
    assert results.isVisible() and results.caption.text() == "1 failed, 1 passed"
    assert texts(results.rows)[0].startswith("✗  test_wrong  AssertionError")
    click_row(qtbot, results.rows, "test_right")
    assert bench.playhead.state.step.function == "test_right"
