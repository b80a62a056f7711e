"""A new user's first minutes, with a real recorder, the bundled model and a real chat model."""

from PySide6.QtCore import QPoint, Qt

from scrubjay_app.gui.features import install_features
from scrubjay_app.gui.features.assistant.feature import AssistantFeature
from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.panes.output import OutputPane
from scrubjay_app.gui.panes.state.stack import StackPane
from scrubjay_app.gui.panes.state.variables import VariablesPane
from scrubjay_app.gui.shell.welcome import Tile
from tests.helpers.real_models import smollm
from tests.helpers.window import answering, pane, step_at, texts

PATIENCE = 300_000


def test_record_scrub_predict_explain_and_fix(bench, qtbot, monkeypatch):
    monkeypatch.setenv("SCRUBJAY_SHARED_MODELS", str(smollm().parent))
    install_features(bench)
    window, playhead = bench.window, bench.playhead
    assistant, predictions = bench.find(AssistantFeature), bench.find(Predictions)

    def click(widget):
        qtbot.mouseClick(widget, Qt.LeftButton)

    def move(action):
        bench.actions[action].trigger()
        qtbot.waitUntil(lambda: not any(job.key == "move" for job in bench.jobs.running))
        return playhead.state.step.function, playhead.state.step.line

    # 1. Open the example and press Record.
    click(next(t for t in window.welcome.findChildren(Tile) if "crash" in t.accessibleName()))
    with qtbot.waitSignal(bench.runs.recorded, timeout=PATIENCE):
        click(window.toolbar.record)
    crashed = playhead.recording
    assert crashed.path.suffix == ".jay" and crashed.ending.outcome == "raised"

    # 2. It opens at the exception, and everything follows the timeline and the steps.
    stack, variables = pane(bench, StackPane).rows, pane(bench, VariablesPane).rows
    output = pane(bench, OutputPane).rows
    assert playhead.state.step.event == "exception"
    assert texts(stack) == ["best  line 14", "report  line 21", "marks.py  line 24"]
    assert "i  3" in texts(variables) and texts(output)[0] == "Ada averages 8.0"
    adding = step_at(crashed, 7, visit=1)
    start, end = (
        QPoint(round(window.timeline.scale.x(s + 0.5)), 8) for s in (playhead.step, adding)
    )
    qtbot.mousePress(window.timeline, Qt.LeftButton, pos=start)
    qtbot.mouseMove(window.timeline, end)
    qtbot.mouseRelease(window.timeline, Qt.LeftButton, pos=end)
    assert playhead.step == adding and window.source.view.overlay.current == 7
    assert texts(stack)[0] == "average  line 7" and output.row(0).cells[0][0].tone == "faint"
    assert move("step-out") == ("average", 8)
    assert move("step-out-back") == ("report", 20)
    assert move("step-over") == ("report", 21)
    assert move("step-over-back") == ("report", 20)
    assert move("step-into") == ("average", 4)
    assert move("step-into-back") == ("report", 20)

    # 3. The bundled model's prediction stands beside what happened, and is marked.
    playhead.seek(adding)

    def total():
        return variables.row(
            next(n for n, t in enumerate(texts(variables)) if t.startswith("total"))
        )

    qtbot.waitUntil(lambda: total().badge is not None, timeout=PATIENCE)
    comparison = predictions.comparison(adding)
    predicted = comparison.prediction.state.locals["total"]
    assert comparison.prediction.needs_model
    assert [total().cell_text(n) for n in (1, 2, 3)] == ["7", "16", predicted]
    assert total().badge.text[0] == ("✓" if predicted == "16" else "≠")

    # 4. Explain gives the real values, and on request the chat model's words stream in.
    click(assistant.pane.explain)

    def offers():
        return [button for button in assistant.pane.buttons if button.text() == "Ask the Model"]

    qtbot.waitUntil(lambda: bool(offers()), timeout=PATIENCE)
    click(offers()[0])
    qtbot.waitUntil(lambda: bool(assistant.answers.answer.words.strip()), timeout=PATIENCE)
    assert "7 → 16" in assistant.pane.view.toPlainText()
    assert "135m" in assistant.answers.answer.model.lower()

    # 5. Fix gives a confirmed diff, and applying it shows the new run.
    script = bench.runs.settings.script
    before = script.read_text()
    with answering("Run") as asked:
        click(assistant.pane.fix)
    qtbot.waitUntil(lambda: assistant.fixes.report is not None, timeout=PATIENCE)
    assert asked and assistant.fixes.report.fixed and script.read_text() == before
    assert "+    for i in range(1, len(marks)):" in assistant.fixes.report.patch.diff
    with qtbot.waitSignal(bench.runs.recorded, timeout=PATIENCE):
        click(assistant.pane.buttons[0])
    assert playhead.recording.ending.outcome == "finished"
    assert "range(1, len(marks)):" in window.source.view.toPlainText()
    move("end")
    assert texts(output)[-1] == "Alan's best mark is 10"
