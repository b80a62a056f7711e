"""The window as a first-week student has it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QPushButton, QScrollArea

from scrubjay_app.gui.features import assistant
from scrubjay_app.gui.panes.diagram.pane import ObjectsPane
from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.shell.main_window import MainWindow
from scrubjay_app.gui.shell.running import long_runs
from scrubjay_app.gui.widgets.prose import Prose
from scrubjay_app.gui.widgets.theme import theme
from tests.helpers.window import idle, texts


@pytest.fixture
def window(bench, qtbot):
    window = bench.window
    window.resize(1366, 730)
    press(window, "Use the Simple View")
    press(window, "New Script")
    yield window
    theme().choose(zoom=1.0)


def press(window, text):
    next(b for b in window.findChildren(QPushButton) if b.text() == text and b.isEnabled()).click()


def run(window, qtbot, source):
    window.source.view.document().replace_text(source)
    window.simple.run.click()
    idle(qtbot, window.bench)


def output(window):
    return texts(window.findChild(OutputPane).rows)


def test_type_run_step_and_type_again(window, qtbot):
    bench, view = window.bench, window.source.view
    assert sorted(bench.panes.in_front()) == ["objects", "output"]
    qtbot.keyClicks(view, "print('Hello')")
    window.simple.run.click()
    idle(qtbot, bench)
    assert (output(window), bench.playhead.step) == (["Hello"], bench.playhead.last)
    qtbot.keyClick(view, Qt.Key.Key_Return)
    qtbot.keyClicks(view, "print(2)")
    window.simple.forward.click()
    idle(qtbot, bench)
    assert (output(window), view.overlay.current) == (["Hello", "2"], 1)
    window.simple.forward.click()
    assert view.overlay.current == 2
    window.simple.back.click()
    assert view.overlay.current == 1 and not window.simple.back.isEnabled()


@pytest.mark.parametrize("source", ["print('a')\nprint([][1])\n", "print('a')\nif x = 1: pass\n"])
def test_an_error_appears_once_and_goes_when_it_is_mended(window, qtbot, source):
    run(window, qtbot, source)
    [notice] = window.bench.notices.texts
    assert "Error" in notice and output(window) in (["a"], [])
    assert not window.source.view.overlay.remarks.get(2) and not window.status.ending.isVisible()
    run(window, qtbot, "print('fine')\n")
    assert (window.bench.notices.texts, output(window)) == ([], ["fine"])


@pytest.mark.parametrize("first", ["print('a')\n", "if x\n", "print([][1])\n"])
def test_f5_runs_again_however_the_last_run_ended(window, qtbot, first):
    run(window, qtbot, first)
    window.source.view.document().replace_text("print('again')\n")
    qtbot.keyClick(window.source.view, Qt.Key.Key_F5)
    idle(qtbot, window.bench)
    assert output(window) == ["again"]


@pytest.mark.parametrize("hide", [lambda p: p.hide("output"), lambda p: p.show("prompt")])
def test_a_run_brings_its_output_to_the_front(window, qtbot, hide):
    hide(window.bench.panes)
    run(window, qtbot, "print(1)\n")
    assert "output" in window.bench.panes.in_front()


def test_an_endless_run_says_so_and_names_its_loop(window, qtbot, monkeypatch):
    monkeypatch.setattr(long_runs, "_SIMPLE_PATIENCE", 0)
    window.source.view.document().replace_text("n = 3\nwhile n != 0:\n    n -= 2\n")
    window.simple.run.click()
    qtbot.waitUntil(lambda: "never ends" in "".join(window.bench.notices.texts), timeout=60_000)
    press(window, "Stop and Look")
    idle(qtbot, window.bench)
    [notice] = window.bench.notices.texts
    assert "The loop at line 2 had gone round" in notice


def test_the_diagram_shrinks_to_fit_its_pane(window, qtbot):
    run(window, qtbot, "grid = [[1, 2, 3, 4, 5, 6, 7], ['a', 'b']]\n")
    pane = window.findChild(ObjectsPane)
    assert pane.canvas.scale < theme().zoom
    qtbot.waitUntil(lambda: not pane.findChild(QScrollArea).horizontalScrollBar().maximum())


def test_saving_a_new_script_asks_for_its_name(window, qtbot, tmp_path, monkeypatch):
    run(window, qtbot, "x = 1\n")
    untitled = window.bench.runs.settings.script
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: 1)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda dialog: [str(tmp_path / "mine.py")])
    press(window, "Save")
    assert (tmp_path / "mine.py").read_text() == "x = 1\n" and not untitled.exists()
    assert window.bench.runs.name == "mine.py"


def test_the_choice_is_remembered_and_can_be_taken_back(window):
    later = MainWindow()
    assert later.bench.panes.simple
    assert later.simple.run.font().pixelSize() == later.menuBar().font().pixelSize() == 16
    later.shut_down()
    later.deleteLater()
    press(window, "Full View")
    assert {"variables", "stack"} <= set(window.bench.panes.in_front())
    assert window.timeline.isVisible() and theme().zoom == 1.0


def test_record_can_be_read_after_a_run_in_the_simple_view(window, qtbot):
    run(window, qtbot, "x = 1\n")
    press(window, "Full View")
    assert window.toolbar.record.palette().buttonText().color() == theme().color("text")


def test_the_status_bar_does_not_repeat_a_notice(window, qtbot):
    run(window, qtbot, "print([][1])\n")
    press(window, "Full View")
    assert not window.status.ending.toolTip()
    window.bench.dismiss("ending")
    assert "IndexError" in window.status.ending.toolTip()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("marks = [4, 6]\nprint(marks[2])\n", "marks"),
        ("ans = 'n'\nif ans == 'y' or 'yes':\n    print('ok')\n", "yes"),
    ],
)
def test_a_mistake_is_explained_in_plain_words(window, qtbot, source, words):
    assistant.install(window.bench)
    run(window, qtbot, source)
    [explanation] = window.bench.notices.findChildren(Prose)
    assert words in explanation.words
    run(window, qtbot, "print(1)\n")
    assert window.bench.notices.texts == []
