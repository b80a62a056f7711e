"""Lessons in a real window, with the assistant and the bundled model."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QFileDialog, QFrame, QLabel, QPushButton

from scrubjay.lessons.file_format.reading import read_lesson
from scrubjay.lessons.review import review_text
from scrubjay_app.bundled_lessons import bundled_lessons
from scrubjay_app.gui.features import assistant, lessons, models
from scrubjay_app.gui.features.assistant.policy import AssistantPolicy
from scrubjay_app.gui.features.lessons.feature import LessonsFeature
from scrubjay_app.gui.panes.source.pane import SourcePane
from scrubjay_app.gui.widgets.prose import Prose
from scrubjay_app.gui.widgets.theme import theme
from tests.helpers.lesson_samples import LESSON, right_answer
from tests.helpers.window import answering, idle, step_at

PROGRAM = "total = 0\nfor n in (3, 4):\n    total += n\n    print(total)\n"


class Desk:
    """What a user can see and press."""

    def __init__(self, bench, qtbot):
        for feature in (models, assistant, lessons):
            feature.install(bench)
        self.bench, self.qtbot = bench, qtbot
        self.feature = bench.find(LessonsFeature)

    @property
    def student(self):
        return self.feature.student

    def press(self, *texts):
        for text in texts:
            [found] = [b for b in self.feature.pane.findChildren(QPushButton) if b.text() == text]
            self.qtbot.mouseClick(found, Qt.MouseButton.LeftButton)
            idle(self.qtbot, self.bench)

    def type(self, *texts):
        for field, text in zip(self.student.pages.box.fields, texts, strict=True):
            self.qtbot.keyClicks(field, text)

    def words(self):
        labels = self.feature.pane.findChildren(QLabel)
        return "\n".join(each.words if isinstance(each, Prose) else each.text() for each in labels)

    def cards(self):
        frames = self.feature.pane.findChildren(QFrame)
        names = [frame.accessibleName() for frame in frames if not isinstance(frame, QLabel)]
        return [name for name in names if name.startswith(("You ", "Model", "Beginner", "Truth"))]


@pytest.fixture
def desk(bench, qtbot):
    return Desk(bench, qtbot)


@pytest.fixture
def lesson_file(tmp_path):
    (tmp_path / "doubling.lesson").write_text(LESSON, encoding="utf-8")
    return tmp_path / "doubling.lesson"


def test_a_lesson_from_opening_it_to_the_class_table(desk, bench, qtbot, lesson_file, tmp_path):
    playhead, policy = bench.playhead, bench.find(AssistantPolicy)
    assert bench.open(lesson_file)
    desk.press("Run and Start")
    start = playhead.step
    qtbot.keyClick(bench.window.focusWidget(), Qt.Key.Key_Right)
    assert playhead.step == start + 1
    qtbot.keyClick(bench.window.focusWidget(), Qt.Key.Key_Return)
    assert policy.level == "explain"

    asked_at = playhead.step
    playhead.seek(999)
    assert playhead.step == playhead.last == asked_at
    assert not bench.actions["export"].isEnabled() and not desk.cards()
    desk.press("Check")
    assert "Give an answer first." in desk.words()
    bench.window.findChild(SourcePane).choose_line(8)
    desk.press("Hint")
    assert "It is a call." in desk.words() and "at the top" not in desk.words()
    desk.press("Check")
    assert desk.cards() == ["You ✗: line 8", "Model ✓: line 2", "Truth: line 2"]
    assert "You 0 · Model 1" in desk.words() and playhead.state.step.line == 2

    desk.press("Next", "Leave")
    assert (playhead.horizon, policy.level) == (None, "full")
    bench.open(lesson_file)
    desk.press("Continue")
    while (task := desk.student.attempt.task).part.kind != "fix":
        assert (playhead.horizon is None) == (task.part.kind == "fault")
        assert (len(playhead.visible) == 1) == (task.part.kind == "before")
        desk.type(*(text.replace(", ", ",") for text in right_answer(task)))
        desk.press("Check", "Next")

    desk.press("Check")
    assert "It gave 5." in desk.words() and desk.student.attempt.is_open
    source = bench.window.findChild(SourcePane)
    document = bench.documents.open(Path(source.file))
    assert source.editing and source.line == 2
    document.replace_text(document.text().replace("n + n + 1", "n + n"))
    desk.press("Check", "Finish")
    assert "7 of 8 right" in desk.words()

    desk.student.pages.save_result("<b>Ana", tmp_path / "ana.jayresult")
    bench.open(tmp_path / "ana.jayresult")
    table = desk.feature.dialog.students
    assert [table.item(0, n).text() for n in range(4)] == ["<b>Ana", "7/8", "✗", "✓"]
    desk.feature.dialog.save(tmp_path / "class.csv")
    assert '"<b>Ana"' in (tmp_path / "class.csv").read_text("utf-8")


def test_opening_a_lesson_runs_nothing_and_its_text_stays_text(desk, bench, qtbot, tmp_path):
    ran = tmp_path / "ran"
    text = (
        f"title: <h1>T\n\n<img src=x> `<b>`\n## program p.py\n```\nopen({str(ran)!r}, 'w')\n```\n"
    )
    (tmp_path / "p.lesson").write_text(text + "## read\nat: gone()\n## read\nHello.")
    bench.open(tmp_path / "p.lesson")
    idle(qtbot, bench)
    assert not ran.exists() and bench.playhead.recording is None
    assert "&lt;img src=x&gt;" in desk.feature.pane.findChild(Prose).text()
    desk.press("Run and Start")
    assert ran.exists() and "Hello." in desk.words()
    assert any("no longer fits" in notice for notice in bench.notices.texts)

    (tmp_path / "bad.lesson").write_text(text + "## vlaue")
    assert not bench.open(tmp_path / "bad.lesson")
    assert any("bad.lesson:8" in notice for notice in bench.notices.texts)


def test_recording_again_does_not_show_the_future(desk, bench, qtbot, lesson_file, open_source):
    bench.open(lesson_file)
    bench.runs.record()
    qtbot.waitUntil(lambda: desk.student.attempt is not None, timeout=60_000)
    desk.press("Next")
    horizon = bench.playhead.horizon
    bench.runs.record(bench.runs.settings)
    idle(qtbot, bench)
    assert bench.playhead.horizon == horizon is not None
    open_source(PROGRAM)
    assert desk.student is None and bench.playhead.horizon is None


def test_quiz_me_and_present_it_with_a_clicker(desk, bench, qtbot, open_source):
    open_source(PROGRAM, step=1)
    bench.actions["present"].trigger()
    assert theme().scheme == "contrast" and theme().zoom > 1 and not bench.panes.is_shown("calls")
    for key, line in ((Qt.Key.Key_PageDown, 2), (Qt.Key.Key_PageDown, 3), (Qt.Key.Key_PageUp, 2)):
        qtbot.keyClick(bench.window, key)
        assert bench.playhead.state.step.line == line

    bench.actions["quiz"].trigger()
    idle(qtbot, bench)
    attempt = desk.student.attempt
    for task in attempt.tasks:
        assert bench.playhead.last == task.step and not desk.cards()
        qtbot.keyClick(bench.window, Qt.Key.Key_PageDown)
        assert desk.cards()[-1].endswith(task.truth[0])
        qtbot.keyClick(bench.window, Qt.Key.Key_PageDown)
    assert attempt.task is None and bench.playhead.horizon is None
    qtbot.keyClick(bench.window, Qt.Key.Key_Escape)
    assert not bench.panes.presenting and theme().scheme != "contrast"


def test_a_lesson_is_written_in_the_window_and_follows_an_edit(
    desk, bench, qtbot, open_source, tmp_path, monkeypatch
):
    open_source(PROGRAM)
    bench.actions["lesson.write"].trigger()
    idle(qtbot, bench)
    author = desk.feature.author
    bench.playhead.seek(step_at(bench.playhead.recording, 3, visit=1))
    author.add("value")
    assert author.form.preview.text().endswith("Answer: 7")
    author.form.of.setText("totl")
    assert not author.form.keeper.isEnabled()
    author.form.of.setText("total")
    author.form.keeper.click()
    bench.playhead.seek(step_at(bench.playhead.recording, 4))
    author.add("output")
    author.form.keeper.click()
    assert [part.kind for part in author.lesson.parts] == ["output", "value"]

    document = bench.documents.open(tmp_path / "program.py")
    document.replace_text("# Sums.\ntotal = 0\nfor n in (3, 4):\n    total += n * 2\n")
    bench.runs.record()
    idle(qtbot, bench)
    loose, value = (author.parts.item(n).text() for n in range(2))
    assert "no longer fits" in loose and "Predict a value: 14" in value
    with answering("Cancel") as asked:
        assert not author.may_close()
    assert "Save the lesson" in asked[0]

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *offered: (offered[2], ""))
    desk.press("Save")
    saved = read_lesson(tmp_path / "program.lesson")
    assert saved == author.lesson and len(review_text(saved)) == 1
    desk.press("Try It", "Run and Start")
    assert desk.student.attempt.task.truth == ("14",)
    desk.press("Leave")
    assert author.parts.isVisible() and author.parts.count() == 2


def test_the_export_dialog_offers_a_range_and_says_what_remains(
    desk, bench, qtbot, open_source, tmp_path
):
    open_source("secret = 'hunter2'\nfor n in range(150):\n    pass\n")
    bench.actions["export"].trigger()
    dialog = desk.feature.dialog
    dialog.format.setCurrentIndex(dialog.format.findData(".pdf"))
    dialog.blank.setText("secret")
    qtbot.waitUntil(dialog.shorten.isVisible, timeout=60_000)
    assert "too many for a worksheet" in dialog.report.text() and not dialog.saver.isEnabled()
    dialog.shorten.click()
    qtbot.waitUntil(dialog.saver.isEnabled, timeout=60_000)
    assert "secret can still be seen in the source" in dialog.report.text()
    dialog.save(tmp_path / "sheet.pdf")
    assert (tmp_path / "sheet.pdf").read_bytes().startswith(b"%PDF")


TURTLE = """\
import turtle
turtle.tracer(0)
turtle.color("red")
turtle.begin_fill()
for side in range(4):
    turtle.forward(100)
    turtle.left(90)
turtle.end_fill()
turtle.clear()
"""


def test_a_turtles_drawing_rewinds(desk, bench, qtbot, tmp_path):
    pytest.importorskip("tkinter")
    screen = ["xvfb-run", "-a"] if sys.platform == "linux" and "DISPLAY" not in os.environ else []
    if screen and not shutil.which("xvfb-run"):
        pytest.skip("turtle needs a screen")
    (tmp_path / "square.py").write_text(TURTLE)
    record = [sys.executable, "-P", "-m", "scrubjay_app", "record", "-o", "square.jay", "square.py"]
    subprocess.run([*screen, *record], cwd=tmp_path, check=True)
    bench.open(tmp_path / "square.jay")
    idle(qtbot, bench)
    pane, recording = desk.feature.drawing, bench.playhead.recording
    assert pane.isVisible()

    def red_at(step):
        bench.playhead.seek(step)
        image = pane.grab().toImage()
        spots = ((x, y) for x in range(image.width()) for y in range(0, image.height(), 4))
        colors = (image.pixelColor(*spot) for spot in spots)
        return sum(color.red() > color.green() + 60 for color in colors)

    outline, filled = (red_at(step_at(recording, line)) for line in (8, 9))
    assert red_at(len(recording)) == red_at(step_at(recording, 6)) == 0
    assert 0 < red_at(step_at(recording, 6, visit=2)) < outline < filled


def test_only_one_button_at_a_time_is_the_one_to_press(desk, bench, lesson_file):
    def leading():
        buttons = bench.window.findChildren(QPushButton)
        return [b.text() for b in buttons if b.isVisible() and b.property("primary")]

    bench.open(lesson_file)
    assert leading() == ["Run and Start"]
    desk.press("Leave")
    assert leading() == ["Record"]
    desk.feature.write_lesson(lesson_file)
    assert leading() == ["Record"]


def test_the_call_stack_gets_its_height_back_after_a_lesson(desk, bench, qtbot, open_source):
    open_source(PROGRAM)
    stack = bench.window.findChild(QDockWidget, "stack")
    qtbot.waitUntil(lambda: 130 < stack.height() < 200)
    bench.actions["quiz"].trigger()
    qtbot.waitUntil(lambda: stack.height() < 110, timeout=60_000)
    desk.press("Leave")
    qtbot.waitUntil(lambda: stack.height() > 130)


def test_an_author_can_type_at_once_and_is_told_of_parts_by_number(
    desk, bench, qtbot, open_source, tmp_path
):
    open_source(PROGRAM)
    bench.actions["lesson.write"].trigger()
    idle(qtbot, bench)
    assert not bench.notices.texts
    author = desk.feature.author
    bench.playhead.seek(step_at(bench.playhead.recording, 4))
    for kind, typed in (("value", "total"), ("value", "n"), ("fix", "total == 7")):
        author.add(kind)
        assert "''" not in author.form.preview.text()
        qtbot.keyClicks(author.form.focusWidget(), typed)
        author.form.keeper.click()
    author.save(tmp_path / "sums.lesson")
    idle(qtbot, bench)
    assert "Part 3: Every check passes already" in bench.notices.texts[-1]
    assert author.parts.currentRow() == 2
    assert author.parts.height() >= 5 * author.parts.sizeHintForRow(0)


def test_a_beginner_to_beat_choices_words_and_a_hidden_check(desk, bench, qtbot):
    bench.open(bundled_lessons()[10])
    desk.press("Run and Start")
    desk.student.pages.box.fill(["'Zoe'"])
    desk.press("Check")
    assert desk.cards() == ["You ✗: 'Zoe'", "Beginner ✗: 'Zoe'", "Truth: 'zoe'"]
    assert "what would happen if the method changed the string" in desk.words()
    assert "The model was playing a beginner" in desk.words()
    desk.press("Next", "Check")
    assert "Give an answer first" in desk.words() and "Is that answer right?" in desk.words()
    desk.student.pages.box.buttons.button(1).click()
    desk.press("Check", "Next", "Show Me", "Next")
    desk.type("Strings never change")
    desk.press("Submit", "Next", "Check")
    assert "Hidden check 1" in desk.words() and "cy" not in desk.words()
    responses = desk.student.attempt.result().responses
    assert [response.right for response in responses] == [False, True, False, False, False]
    assert responses[3].answer == ["Strings never change"]
    assert responses[4].code == desk.student.lesson.files[0].text


def test_a_page_opens_the_pane_that_it_names_and_stars_make_bold(desk, bench, tmp_path):
    text = LESSON.replace("Look at `seen`.", "See **2.50** in the Objects pane, not `a**b**c`.")
    (path := tmp_path / "a.lesson").write_text(text, encoding="utf-8")
    bench.open(path)
    desk.press("Run and Start")
    assert "objects" in bench.panes.in_front()
    [shown] = [p.text() for p in desk.feature.pane.findChildren(Prose) if "2.50" in p.words]
    assert "<b>2.50</b>" in shown and "a**b**c" in shown


def test_enter_adds_the_question_that_was_typed(desk, bench, open_source, qtbot):
    recording = open_source(PROGRAM)
    bench.playhead.seek(step_at(recording, 4))
    desk.feature.write_lesson()
    desk.feature.author.add("value")
    form = desk.feature.author.form
    qtbot.keyClick(form.of, Qt.Key.Key_Return)
    assert form.isVisible()
    qtbot.keyClicks(form.of, "total")
    qtbot.keyClick(form.of, Qt.Key.Key_Return)
    assert [part.of for part in desk.feature.author.lesson.parts] == [("total",)]
    desk.feature._drop_author()
