"""Expectations in a real window."""

import pytest
from PySide6.QtWidgets import QInputDialog

from scrubjay_app.gui.features import assistant, prediction
from scrubjay_app.gui.features.assistant.feature import AssistantFeature
from scrubjay_app.gui.features.prediction.feature import PredictionFeature
from scrubjay_app.gui.shell.contributions import ValueTarget
from tests.app.gui.features.prediction.test_feature import OneModel
from tests.helpers.oracle_model import Oracle
from tests.helpers.window import answering, idle, step_at, texts

SOURCE = """\
def average(marks):
    total = 0
    for i in range(len(marks) + 1):
        total += marks[i]
    return total / len(marks)

result = average([7, 9, 8])
"""


@pytest.fixture
def start(bench, open_source, qtbot):
    def start_with(source=SOURCE, level="full"):
        bench.provide(OneModel(Oracle()))
        assistant.install(bench)
        prediction.install(bench)
        bench.find(AssistantFeature).policy.set_level(level)
        recording = open_source(source)
        idle(qtbot, bench)
        return bench.find(PredictionFeature).expecting.pane, recording

    return start_with


def lane_of(bench):
    return next(lane for lane in bench.lanes if lane.title == "Expected")


def test_a_failed_run_leads_to_where_it_went_wrong_and_on_to_a_fix(start, bench, qtbot):
    pane, recording = start()
    assert any("A guess" in text and "line 3" in text for text in bench.notices.texts)
    assert lane_of(bench).shown()
    bench.actions["went-wrong"].trigger()
    step, column = bench.playhead.step, bench.variable_columns[0]
    assert step == step_at(recording, 3, visit=3)
    assert (pane.expected.text(), pane.meant.text()) == (
        "the loop ends",
        "for i in range(len(marks)):",
    )
    assert (column.title, column.cell(step, "i").text) == ("Expected", "2")
    pane.move_by(2)
    assert "average returns 8.0" in texts(pane.rows)
    assert bench.playhead.step == step
    with answering("Run"):
        pane.confirm.click()
    idle(qtbot, bench)
    report = bench.find(AssistantFeature).fixes.report
    assert (report.verdict, report.summary[:21]) == ("fixed", "The expectation holds")
    assert "+    for i in range(len(marks)):" in report.patch.diff


def test_it_follows_the_lessons_level_of_help(start, bench, qtbot):
    pane, _ = start(level="hints")
    bench.actions["went-wrong"].trigger()
    assert pane.expected.text() == "the loop ends"
    assert not any(each.isVisible() for each in (pane.meant, pane.confirm, pane.slider))
    for hide in (
        lambda: bench.playhead.set_horizon(4),
        lambda: bench.find(AssistantFeature).policy.set_level("explain"),
    ):
        bench.playhead.set_horizon(None)
        hide()
        idle(qtbot, bench)
        assert not (pane.expected.isVisible() or lane_of(bench).shown())
        assert not bench.actions["went-wrong"].isEnabled()
        assert "expected" not in [owner for owner, marks in bench.line_marks.items() if marks]


def test_a_run_that_ended_well_waits_to_be_told_what_is_wrong(start, bench, qtbot, monkeypatch):
    pane, recording = start(SOURCE.replace("range(len(marks) + 1)", "range(len(marks) - 1)"))
    assert not lane_of(bench).shown()
    bench.playhead.seek(last := len(recording) - 1)
    target = ValueTarget(last, bench.playhead.frame.number, "result", "result", 5.3, "5.3")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("8.0", True))
    choices = [choice for menu in bench.value_menus for choice in menu(target)]
    next(choice for choice in choices if "Go Wrong" in choice.text).run()
    idle(qtbot, bench)
    assert (pane.expected.isVisible(), pane.actual.text()) == (True, "the loop ends")
