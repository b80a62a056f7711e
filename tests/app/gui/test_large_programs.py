"""Finding one's way in a program of several files, and asking more of its recording."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDockWidget, QInputDialog

from scrubjay.recording.capture.run import record
from scrubjay.recording.settings import RunSettings
from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.panes.questions.breakpoints import BreakpointsPane
from scrubjay_app.gui.panes.questions.origins import OriginsPane
from scrubjay_app.gui.panes.questions.prompt import PromptPane
from scrubjay_app.gui.panes.questions.verdicts import VerdictsPane
from scrubjay_app.gui.panes.state.stack import StackPane
from scrubjay_app.gui.shell.launch import show_location
from tests.helpers.window import click_row, idle, pane, shown_window, step_at, texts

LIBRARY = """\
class Pricing:
    def cost(self, n, depth=4):
        if depth:
            return self.cost(n, depth - 1)
        return n * 3
"""
TESTS = """\
from pricing import Pricing
def test_slow():
    for n in range(3000):
        pass
def test_cost():
    assert Pricing().cost(2) == 4
"""
LOOP = "total = 0\nfor n in (1, 2):\n    total += n\n    print('real', n)\n"


@pytest.fixture
def typing(monkeypatch):
    """`typing(text)` is the answer to the next dialog that asks for a line of text."""
    return lambda text: monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))


def test_a_suite_opens_on_its_failure_and_leads_to_the_cause(bench, qtbot, tmp_path):
    (tmp_path / "pricing.py").write_text(LIBRARY)
    (tmp_path / "test_pricing.py").write_text(TESTS)
    record(RunSettings(module="pytest", directory=tmp_path), tmp_path / "suite.jay").close()
    bench.open(tmp_path / "suite.jay")
    idle(qtbot, bench)
    assert bench.playhead.step in bench.window.timeline.steps
    assert len(bench.window.timeline.steps) < 100
    qtbot.mouseClick(pane(bench, VerdictsPane).trace_button, Qt.LeftButton)
    idle(qtbot, bench)
    origins = pane(bench, OriginsPane).rows
    assert "handed on unchanged" in texts(origins)[1]
    click_row(qtbot, origins, "returned on pricing.py:5  return n * 3")
    assert texts(pane(bench, StackPane).rows)[0] == "Pricing.cost  pricing.py:5"

    bench.actions["go-to-file"].trigger()
    picker = QApplication.activePopupWidget()
    assert texts(picker.rows) == ["pricing.py", "test_pricing.py"]
    qtbot.keyClicks(picker.entry, "slow")
    assert texts(picker.rows) == ["test_slow  test_pricing.py:2"]
    qtbot.keyClick(picker.entry, Qt.Key_Return)
    assert (bench.window.source.file, bench.window.source.line) == (
        str(tmp_path / "test_pricing.py"),
        2,
    )


def test_print_statements_and_notes_stay_with_the_recording(bench, open_source, qtbot, typing):
    recording = open_source(LOOP)
    bench.playhead.seek(second := step_at(recording, 3, visit=1))
    for action, text in (("line-print", "{total=}"), ("note", "Too small")):
        typing(text)
        bench.actions[action].trigger()
    open_source("x = 1\n", name="other.py")
    assert not bench.playhead.findings.bookmarks
    bench.open(recording.path)
    idle(qtbot, bench)
    output = pane(bench, OutputPane).rows
    assert texts(output) == ["total=0", "real 1", "total=1", "real 2"]
    click_row(qtbot, output, "total=1")
    assert bench.playhead.step == second
    assert texts(pane(bench, BreakpointsPane).rows)[0].startswith(f"★  Too small   step {second}")


def test_the_prompt_completes_remembers_and_refuses(bench, open_source, qtbot):
    recording = open_source("tally = 7\n" + LOOP)
    bench.playhead.seek(len(recording) - 1)
    prompt = pane(bench, PromptPane)
    prompt.entry.setFocus()
    qtbot.keyClicks(prompt.entry, "tot\t + t\t")
    for key in (Qt.Key_Return, Qt.Key_Return):
        qtbot.keyClick(QApplication.activePopupWidget() or prompt.entry, key)
    bench.playhead.seek(2)
    qtbot.keyClick(prompt.entry, Qt.Key_Up)
    qtbot.keyClick(prompt.entry, Qt.Key_Return)
    assert texts(prompt.rows) == [
        f">>> total + tally  step {len(recording) - 1}",
        "10",
        ">>> total + tally  step 2",
        "total has no value at this step.",
    ]


def test_hundreds_of_tasks_each_have_a_lane_or_share_one(bench, open_source):
    recording = open_source("""
        import asyncio
        async def work():
            await asyncio.sleep(0)
        async def main():
            await asyncio.gather(*[work() for _ in range(200)])
        asyncio.run(main())
    """)
    timeline = bench.window.timeline
    for steps in (range(len(recording)), range(700, 712)):
        timeline.show_steps(steps)
        bands = timeline.picture.bands(timeline.height(), timeline.steps)
        drawn = sorted(thread for band in bands for thread in band.threads)
        assert drawn == sorted({recording.step(index).thread for index in timeline.steps})
        assert all(band.height >= 10 for band in bands) and not timeline.grab().isNull()


def test_panes_keep_their_sizes_in_a_window_that_grows_after_it_opens(record_source, qapp, qtbot):
    path, heights = record_source(LOOP).path, []
    for _ in range(3):
        for window in shown_window(qapp, qtbot):
            window.resize(900, 520)
            window.bench.open(path)
            qapp.processEvents()
            window.resize(1500, 1000)
            for _ in range(10):
                qapp.processEvents()
            heights.append(window.findChild(QDockWidget, "stack").height())
    assert min(heights) > 180 and max(heights) - min(heights) <= 3


def test_a_location_leads_to_the_first_run_of_its_line_or_to_the_editor(bench, open_source):
    recording = open_source(LOOP + "if not total:\n    pass\n")
    show_location(bench, "program.py", 4)
    assert bench.playhead.step == step_at(recording, 4)
    show_location(bench, "", 6)
    assert bench.notices.texts == ["Line 6 of program.py never ran."]
    bench.open(Path(recording.main_file))
    show_location(bench, "", 3)
    assert bench.window.source.editing and bench.window.source.line == 3
