"""Predictions in a real window. Most tests use a model whose one mistake is known."""

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from scrubjay.errors import ModelError
from scrubjay.prediction.operations import Answer
from scrubjay.prediction.store import ABSTAINED, CONFIDENT_MISMATCH, MATCH
from scrubjay_app.gui.features import prediction
from scrubjay_app.gui.features.prediction.column import differing_part
from scrubjay_app.gui.features.prediction.feature import PredictionFeature
from scrubjay_app.gui.shell.contributions import LINE_ROW
from scrubjay_app.model_choice import Models
from tests.helpers.oracle_model import Oracle
from tests.helpers.window import answering, click_row, idle, step_at, texts

SOURCE = """\
def add(marks):
    total = 0
    for mark in marks:
        total += mark
    return total

print(add([7, 9, 8]))
import random
luck = random.random()
"""


class Slips(Oracle):
    def answer_one(self, operation):
        return Answer(0.95, 25) if operation.operands == (16, 8) else super().answer_one(operation)


class OneModel(Models):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def operation_model(self, choice=None):
        if isinstance(self.model, Exception):
            raise self.model
        return self.model


@pytest.fixture
def start(bench, open_source, qtbot):
    def start_with(model, source=SOURCE):
        if model is not None:
            bench.provide(OneModel(model))
        prediction.install(bench)
        recording = open_source(source)
        bench.panes.show("prediction")
        idle(qtbot, bench)
        return bench.find(PredictionFeature), recording

    return start_with


def test_the_bundled_model_predicts_beside_the_actual_value(start, bench, qtbot):
    feature, recording = start(None)
    bench.playhead.seek(step_at(recording, 4))
    assert "Match" in feature.pane.headline.text()
    assert "total  7  7  ✓" in texts(feature.pane.rows)
    assert bench.variable_columns[0].cell(bench.playhead.step, "total").text == "7"
    click_row(qtbot, feature.pane.rows, "What the model was asked")
    assert texts(feature.pane.rows)[-1].startswith("0 + 7 → 7")


def test_a_confident_mismatch_is_found_and_put_neutrally(start, bench, qtbot):
    feature, recording = start(Slips())
    bench.playhead.seek(step_at(recording, 2))
    bench.actions["next-mismatch"].trigger()
    idle(qtbot, bench)
    step, marks = bench.playhead.step, feature.predictions.filler.marks
    assert step == step_at(recording, 4, visit=2)
    assert "total  25  24  ≠" in texts(feature.pane.rows)
    assert feature.pane.note.isVisible()
    assert "guessed wrong" in feature.pane.note.text()
    assert bench.variable_columns[0].cell(step, "total").badge == "≠ 95%"
    assert bench.variable_columns[0].cell(step, LINE_ROW).badge == "✓"
    assert [marks[step - 1], marks[step], marks[step_at(recording, 9)]] == [
        MATCH,
        CONFIDENT_MISMATCH,
        ABSTAINED,
    ]
    assert "predicted 25, actual 24" in next(x for x in bench.lanes if x.title == "Predicted").tip(
        step
    )


def test_reopening_asks_the_model_nothing(start, bench, qtbot):
    model = Slips()
    feature, recording = start(model)
    model.asked.clear()
    bench.open(recording.path, step_at(recording, 4))
    idle(qtbot, bench)
    assert feature.predictions.filler.marks.all()
    assert (model.asked, feature.predictions.comparison(bench.playhead.step).verdict) == (
        [],
        "match",
    )


def test_other_actions_are_predicted_on_request(start, bench, qtbot):
    feature, recording = start(Oracle())
    bench.playhead.seek(step_at(recording, 2))
    feature.pane.action.setCurrentText("Step return")
    idle(qtbot, bench)
    assert texts(feature.pane.rows)[0] == "Next  returns 24  returns 24  ✓"


def test_nothing_past_a_lessons_horizon_is_shown(start, bench):
    feature, recording = start(Oracle())
    bench.playhead.set_horizon(step := step_at(recording, 4))
    bench.playhead.seek(step)
    assert feature.predictions.comparison(step) is None
    assert feature.predictions.comparison(step_at(recording, 7)) is None
    assert texts(feature.pane.rows) == []
    picture = QImage(200, 16, QImage.Format.Format_ARGB32)
    picture.fill(0)
    lane = next(each for each in bench.lanes if each.title == "Predicted")
    with QPainter(picture) as painter:
        lane.paint(painter, QRectF(picture.rect()), range(step))
    assert not any(picture.constBits())
    assert not bench.actions["ask-what-if"].isEnabled()


def test_a_damaged_model_is_reported_once_in_the_pane(start):
    feature, _ = start(ModelError("The model is damaged."))
    assert feature.pane.rows.placeholder == "The model is damaged."


def test_switching_predictions_off_stops_the_work(start, bench, open_source):
    model = Oracle()
    start(model)
    bench.actions["predictions"].trigger()
    model.asked.clear()
    open_source("x = 1 + 2")
    assert (model.asked, bench.variable_columns[0].shown()) == ([], False)


def test_what_if_and_then_for_real(start, bench, qtbot):
    feature, recording = start(Oracle(), SOURCE.partition("import")[0])
    bench.playhead.seek(step_at(recording, 4, visit=2))
    feature.ask_what_if("total")
    qtbot.keyClicks(feature.dialog.value, "lots")
    qtbot.keyClick(feature.dialog.value, Qt.Key.Key_Return)
    assert "not a Python literal" in feature.dialog.problem.text()
    feature.dialog.value.setText("100")
    qtbot.keyClick(feature.dialog.value, Qt.Key.Key_Return)
    idle(qtbot, bench)
    pane = feature.what_if
    assert "total  108" in texts(pane.rows)
    assert [mark.line for mark in bench.line_marks["what-if"]] == [3]
    assert bench.playhead.recording is recording
    with answering("Run") as asked:
        pane.for_real.click()
    qtbot.waitUntil(lambda: bench.playhead.recording is not recording, timeout=60_000)
    assert "happens again" in asked[0]
    assert bench.playhead.recording.output[0].text.startswith("108")
    assert any("just as imagined" in text for text in bench.notices.texts)
    assert not bench.line_marks["what-if"]


def test_finding_an_input_runs_nothing_until_the_user_agrees(start, bench, qtbot, tmp_path):
    feature, recording = start(Oracle(), f"open({str(tmp_path / 'ran')!r}, 'w')\n{SOURCE}")
    (tmp_path / "ran").unlink()
    bench.actions["find-input"].trigger()
    dialog = feature.dialog
    dialog.value.setText("12")
    with answering("Cancel"):
        dialog.find_button.click()
    idle(qtbot, bench)
    assert not (tmp_path / "ran").exists()
    with answering("Run"):
        dialog.find_button.click()
    idle(qtbot, bench)
    dialog.copy_button.click()
    assert f"assert {dialog.answer.text()} == 12" in QApplication.clipboard().text()
    dialog.open_button.click()
    qtbot.waitUntil(lambda: bench.playhead.recording is not recording, timeout=60_000)
    found = bench.playhead.recording
    assert found.state(step_at(found, 6, event="return")).value == 12


@pytest.mark.parametrize(
    ("text", "other", "picked"),
    [("[1, 25, 3]", "[1, 24, 3]", "25"), ("'ab cd'", "'ab ce'", "cd"), ("7", "8", "7")],
)
def test_the_differing_part_is_picked_out_whole(text, other, picked):
    assert text[slice(*differing_part(text, other))] == picked
