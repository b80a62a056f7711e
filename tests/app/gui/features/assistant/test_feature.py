import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QInputDialog

from scrubjay.assistant.fixing.fixer import FixOptions
from scrubjay.assistant.fixing.goals.goal import Goal
from scrubjay_app.gui.features import assistant
from scrubjay_app.gui.features.assistant.feature import AssistantFeature
from scrubjay_app.gui.features.assistant.goal_dialog import GoalDialog
from scrubjay_app.gui.shell.contributions import LineTarget, ValueTarget
from scrubjay_app.model_choice import Models
from tests.helpers.scripted_model import ScriptedModel
from tests.helpers.window import answering, idle, step_at

CRASH = """
def total(xs):
    result = 0
    for i in range(len(xs) + 1):
        result += xs[i]
    return result

print("<b>", total([5, 7]))
"""
WRONG = CRASH.replace(" + 1", "").replace("+=", "-=")


@pytest.fixture
def feature(bench):
    assistant.install(bench)
    bench.panes.show("assistant")
    return bench.find(AssistantFeature)


def give_model(bench, *replies):
    models, model = Models(), ScriptedModel(*replies)
    models.language_model = lambda: model
    models.operation_model = lambda: None
    bench.provide(models)
    return model


def shown(feature):
    return feature.pane.view.toPlainText().replace("\xa0", " ")


def press(qtbot, bench, widget):
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
    idle(qtbot, bench)


def choice(menus, target, text):
    return next(c for menu in menus for c in menu(target) if c.text == text)


def test_the_pane_follows_the_playhead_and_keeps_program_text_as_text(
    qtbot, bench, feature, open_source
):
    recording = open_source(WRONG)
    bench.playhead.seek(step_at(recording, 7))
    qtbot.waitUntil(lambda: "It prints <b> -12" in shown(feature), timeout=60_000)


def test_explain_links_to_steps_and_marks_what_the_model_made_up(
    qtbot, bench, feature, open_source
):
    model = give_model(bench, "The index is 2, not 999.", "Use a shorter range.")
    recording = open_source(CRASH)
    press(qtbot, bench, feature.pane.explain)
    assert "Off by one" in shown(feature)
    assert "The index is 2, not 999 [not in the recording]." in shown(feature)
    step = step_at(recording, 3, 2)
    assert f'href="step:{step}"' in feature.pane.view.toHtml()
    feature.pane.view.anchorClicked.emit(QUrl(f"step:{step}"))
    assert bench.playhead.step == step
    qtbot.keyClicks(feature.pane.question, "why is result 12?\r")
    idle(qtbot, bench)
    assert "0 → 5 → 12" in shown(feature) and "Use a shorter range." in shown(feature)
    assert "not 999" in model.prompts[-1]


def test_a_line_can_be_explained_from_its_menu(qtbot, bench, feature, open_source):
    recording = open_source(CRASH)
    choice(bench.line_menus, LineTarget(recording.main_file, 4), "Explain This Line").run()
    idle(qtbot, bench)
    assert shown(feature).startswith("Line 4 runs result += xs[i], with result = 12")
    choice(bench.line_menus, LineTarget(recording.main_file, 5), "Why Didn't This Line Run?").run()
    idle(qtbot, bench)
    assert "return result at line 5 never ran" in shown(feature)


def test_fix_asks_first_then_applies_records_again_and_undoes(qtbot, bench, feature, open_source):
    old = open_source(CRASH)
    script, text = old.settings.script, old.settings.script.read_text()
    with answering("Cancel"):
        press(qtbot, bench, feature.pane.fix)
    assert feature.fixes.goal is None
    with answering("Run"):
        press(qtbot, bench, feature.pane.fix)
    assert "+     for i in range(len(xs)):" in shown(feature)
    assert bench.line_marks["assistant"][0].line == 3
    press(qtbot, bench, feature.pane.explain)
    feature.pane.dismissed.emit()  # Closing the explanation brings the fix back.
    feature.pane.view.anchorClicked.emit(QUrl(f"run:{feature.fixes.report.step}"))
    assert bench.playhead.step == feature.fixes.report.step > 0
    feature.pane.view.anchorClicked.emit(QUrl("run:after"))
    assert bench.playhead.recording.ending.outcome == "finished" and script.read_text() == text
    press(qtbot, bench, feature.pane.buttons[0])
    assert bench.playhead.recording.settings.script == script
    assert bench.playhead.recording.ending.outcome == "finished"
    assert [button.text() for button in feature.pane.buttons] == ["Undo"]
    press(qtbot, bench, feature.pane.buttons[0])
    assert (script.read_text(), bench.playhead.recording.ending.outcome) == (text, "raised")
    script.write_text(text + "# Mine.\n")
    press(qtbot, bench, feature.pane.buttons[0])
    assert any("has changed" in notice for notice in bench.notices.texts)


def test_pointing_at_a_value_is_a_goal(qtbot, bench, feature, open_source, monkeypatch):
    step = step_at(open_source(WRONG), 5)
    bench.playhead.seek(step)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("12", True))
    target = ValueTarget(step, bench.playhead.frame.number, "result", "result", -12, "-12")
    with answering("Run"):
        choice(bench.value_menus, target, "This Value Should Be…").run()
    idle(qtbot, bench)
    assert "+        result += xs[i]" in feature.fixes.report.patch.diff


def test_the_timeline_follows_the_agent_and_comes_back(qtbot, bench, feature, open_source):
    right = "xs):\n    return sum(xs)"
    give_model(bench, "origin result", "rewrite", "too far", right)
    own, visited = open_source(CRASH), []
    bench.playhead.moved.connect(
        lambda: visited.append((bench.playhead.recording, bench.playhead.step))
    )
    with answering("Run"):
        feature.fixes.start(Goal(own.settings.script), FixOptions(strategies=("agent",)))
    idle(qtbot, bench)
    assert step_at(own, 4, 1) in [step for recording, step in visited if recording is not own]
    assert bench.playhead.recording is own and feature.fixes.report.source == "model"


def test_the_goal_dialog_gives_what_was_chosen(bench, tmp_path):
    dialog = GoalDialog(bench.window, Goal(tmp_path / "a.py"), "3\n", has_model=True)
    dialog.kind.setCurrentIndex(dialog.kind.findData("output"))
    dialog.output.setPlainText("4\n")
    dialog.strategy.setCurrentText("Agent, only rewriting")
    assert (dialog.goal().output, dialog.goal().test, dialog.plan().mode) == (
        "4\n",
        None,
        "rewrite",
    )


def test_a_right_version_is_named_in_the_goal_dialog(
    qtbot, bench, feature, open_source, monkeypatch
):
    script = open_source(WRONG).settings.script
    script.with_name("solution.py").write_text("def total(xs):\n    return sum(xs)\n")

    def fill_in(dialog):
        dialog.kind.setCurrentIndex(dialog.kind.findData("like"))
        qtbot.keyClicks(dialog.like, "solution.py")
        dialog.budget.setValue(300)
        return True

    monkeypatch.setattr(GoalDialog, "exec", fill_in)
    with answering("Run"):
        bench.actions["fix-with-goal"].trigger()
    idle(qtbot, bench)
    assert "+         result += xs[i]" in shown(feature)
    assert "It agrees with solution.py" in shown(feature)


def test_a_lesson_takes_back_what_it_does_not_allow(qtbot, bench, feature, open_source):
    model = give_model(bench)
    open_source(CRASH)
    feature.policy.set_level("hints")
    press(qtbot, bench, feature.pane.explain)
    assert "Off by one" in shown(feature) and "one sooner" not in shown(feature)
    with answering("Run"):
        press(qtbot, bench, feature.pane.fix)
    assert "Suspects" in shown(feature) and feature.fixes.report.patch is None
    feature.policy.set_level("off")
    assert "Suspects" not in shown(feature) and not bench.line_marks["assistant"]
    assert not feature.pane.explain.isEnabled() and not bench.actions["fix"].isEnabled()
    feature.explain()
    idle(qtbot, bench)
    assert "turned the assistant off" in shown(feature) and model.prompts == []


def press_choice(qtbot, bench, feature, text):
    press(qtbot, bench, next(button for button in feature.pane.buttons if button.text() == text))


def test_a_dimmed_line_says_why_it_did_not_run(qtbot, bench, feature, open_source):
    recording = open_source("n = 3\nif n > 5:\n    print('big')\n")
    target = LineTarget(recording.main_file, 3)
    choice(bench.line_menus, target, "Why Didn't This Line Run?").run()
    idle(qtbot, bench)
    assert "n > 5 at line 2 was false: n was 3." in shown(feature)


def test_a_library_that_raised_can_be_recorded_too(qtbot, bench, feature, open_source):
    open_source("import shlex\nshlex.split('\"')\n")
    press(qtbot, bench, feature.pane.explain)
    press_choice(qtbot, bench, feature, "Record shlex Too")
    assert bench.playhead.state.step.file.endswith("shlex.py")


def test_saying_what_a_value_should_be_leads_to_a_fix(qtbot, bench, feature, open_source):
    open_source(WRONG)
    feature.answers.ask("Why is my total wrong? It should be 12")
    idle(qtbot, bench)
    with answering("Run"):
        press_choice(qtbot, bench, feature, "Find a Fix")
    assert "result += xs[i]" in shown(feature)


def test_a_model_that_was_measured_to_mislead_speaks_only_when_asked(
    qtbot, bench, feature, open_source
):
    give_model(bench, "It goes too far.").name = "smollm2-1.7b"
    open_source(CRASH)
    press(qtbot, bench, feature.pane.explain)
    assert "too far" not in shown(feature)
    press_choice(qtbot, bench, feature, "Ask the Model")
    assert "It goes too far." in shown(feature)
