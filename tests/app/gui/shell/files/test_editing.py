"""The edit loop. No edit is ever lost."""

import pytest
from PySide6.QtCore import Qt

from scrubjay_app.gui.shell.files.documents import Documents
from tests.helpers.window import answering, idle, step_at

PROGRAM = """\
import random
seed = random.random()
rate = 2
for n in range(3):
    cost = n * rate
""".replace("\n", "\r\n")


@pytest.fixture
def script(bench, tmp_path):
    path = tmp_path / "costs.py"
    path.write_bytes(PROGRAM.encode())
    assert bench.open(path)
    return path


def record(qtbot, bench):
    with qtbot.waitSignal(bench.runs.recorded, timeout=60_000):
        bench.actions["record"].trigger()
    return bench.playhead.recording


def type_at_top(qtbot, bench, text):
    view = bench.window.source.view
    view.put_cursor(1)
    qtbot.keyClicks(view, text)
    qtbot.keyClick(view, Qt.Key_Return)


def test_typing_indents_and_record_saves_first(bench, script, qtbot):
    type_at_top(qtbot, bench, "if True:")
    assert bench.window.isWindowModified()
    record(qtbot, bench)
    assert script.read_bytes() == b"if True:\r\n    " + PROGRAM.encode()
    assert bench.playhead.recording.ending.outcome == "finished"
    assert not bench.window.source.editing and not bench.window.isWindowModified()


def test_a_save_elsewhere_records_again_only_once_that_is_turned_on(bench, script, qtbot):
    first = record(qtbot, bench)
    with qtbot.waitSignal(bench.documents.changed, timeout=10_000):
        script.write_text(PROGRAM.replace("rate = 2", "rate = 3"), newline="")
    assert bench.playhead.recording is first and not bench.runs.running
    assert "rate = 2" in bench.window.source.view.toPlainText()

    bench.playhead.seek(step_at(first, 5, visit=2))
    seed = bench.playhead.state.locals()["seed"]
    bench.window.marks.findings.toggle_line(str(script), 5)
    bench.actions["record-on-save"].trigger()
    with qtbot.waitSignal(bench.runs.recorded, timeout=60_000):
        (draft := script.with_suffix(".new")).write_text(
            "# Dearer.\n" + PROGRAM.replace("2", "5"), newline=""
        )
        draft.replace(script)
    idle(qtbot, bench)
    second = bench.playhead.recording
    assert bench.playhead.step == step_at(second, 6, visit=2)
    assert bench.playhead.state.locals()["seed"] == seed
    assert list(bench.window.marks.findings.on_lines(str(script))) == [6]
    assert "rate" in bench.notices.texts[-1] and "5" in bench.notices.texts[-1]


def test_a_typo_in_between_does_not_lose_the_place_or_the_seeds(bench, script, qtbot):
    bench.playhead.seek(step_at(record(qtbot, bench), 5, visit=2))
    before = bench.playhead.state.locals()
    script.write_text("if\n")
    assert not len(record(qtbot, bench))
    script.write_text(PROGRAM, newline="")
    bench.actions["record-again"].trigger()
    assert not bench.notices.texts
    idle(qtbot, bench)
    assert bench.playhead.state.locals() == before


def test_another_editors_save_does_not_overwrite_an_edit(bench, script, qtbot):
    type_at_top(qtbot, bench, "mine = 1")
    with qtbot.waitSignal(bench.notices.shown, timeout=10_000):
        script.write_text("theirs = 1\n")
    assert bench.documents.text(script).startswith("mine = 1")
    with answering("Cancel") as asked:
        assert not bench.documents.save_all()
    assert "another program" in asked[0] and script.read_text() == "theirs = 1\n"
    with answering("Save Mine"):
        assert bench.documents.save_all()
    assert script.read_text().startswith("mine = 1")


def test_closing_asks_about_an_edit(bench, script, qtbot):
    type_at_top(qtbot, bench, "mine = 1")
    with answering("Cancel"):
        assert not bench.window.close()
    with answering("Save"):
        assert bench.window.close()
    assert script.read_text().startswith("mine = 1")


def test_opening_another_file_asks_about_an_edit(bench, script, qtbot):
    type_at_top(qtbot, bench, "mine = 1")
    (other := script.with_name("other.py")).touch()
    with answering("Cancel"):
        bench.open(other)
    assert bench.runs.settings.script == script
    with answering("Discard"):
        bench.open(other)
    assert bench.runs.settings.script == other and not bench.documents.unsaved()
    assert script.read_bytes() == PROGRAM.encode()


def test_an_edit_survives_the_window_being_killed(bench, script, qtbot):
    type_at_top(qtbot, bench, "mine = 1")

    def recovered():
        return Documents(bench.window, bench.notices).open(script).text().startswith("mine = 1")

    qtbot.waitUntil(recovered)
    assert script.read_bytes() == PROGRAM.encode()


def test_comments_and_indentation_by_key(bench, script, qtbot):
    view = bench.window.source.view
    view.put_cursor(5)
    qtbot.keyClick(view, Qt.Key_Slash, Qt.ControlModifier)
    assert bench.documents.text(script).endswith("    # cost = n * rate\n")
    qtbot.keyClick(view, Qt.Key_Slash, Qt.ControlModifier)
    qtbot.keyClick(view, Qt.Key_Backtab)
    assert bench.documents.text(script).endswith(":\ncost = n * rate\n")


def test_search_finds_text_while_editing(bench, script, qtbot):
    bench.actions["search"].trigger()
    qtbot.keyClicks(bench.window.focusWidget(), "rate")
    lines = []
    for _ in range(3):
        qtbot.keyClick(bench.window.focusWidget(), Qt.Key_Return)
        lines.append(bench.window.source.line)
    assert lines == [3, 5, 3]


def test_a_string_over_several_lines_is_coloured_throughout(bench, tmp_path):
    (path := tmp_path / "text.py").write_text('x = """\nfor\n"""\nfor y in x: pass\n')
    bench.open(path)
    view = bench.window.source.view
    view.grab()
    firsts = [block.layout().formats()[0] for block in view.blocks_in_view()[:4]]
    colours = [first.format.foreground().color() for first in firsts]
    assert colours[0] == colours[1] == colours[2] != colours[3]
