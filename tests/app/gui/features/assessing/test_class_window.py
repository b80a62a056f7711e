from PySide6.QtWidgets import QFileDialog, QPushButton

from scrubjay_app.gui.features.assessing.class_window import ClassWindow
from scrubjay_app.gui.features.assessing.start_dialog import StartDialog
from tests.helpers.classroom import write_class


def test_it_asks_then_groups_the_class_and_opens_a_run(bench, qtbot, tmp_path, monkeypatch):
    paths, answers = write_class(tmp_path, only=["cy.py", "ed.py"]), [None, "Run"]
    monkeypatch.setattr(f"{StartDialog.__module__}.ask", lambda *_: answers.pop(0))
    monkeypatch.setattr(f"{ClassWindow.__module__}.BUDGET", 100)
    dialog = StartDialog(bench)
    for field, path in zip((dialog.folder, dialog.solution, dialog.checks), paths, strict=True):
        field.setText(str(path))
    assert dialog.start() is None and not bench.jobs.running
    window = dialog.start()
    qtbot.waitUntil(window.progress.isHidden, timeout=200_000)
    assert window.heading.text() == "1 right, 1 wrong"
    assert window.groups.currentItem().text(0) == "Statement in the wrong place"
    assert "highest([0, 1])" in window.detail.toPlainText()
    window.open_run()
    qtbot.waitUntil(lambda: bench.playhead.state is not None, timeout=100_000)
    assert bench.playhead.state.step.line == 6
    assert bench.notices.texts == ["cy.py"]
    table, page = tmp_path / "class.csv", tmp_path / "cy.html"
    for text, path in (("Export CSV…", table), ("Save Feedback…", page)):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, path=path: (str(path), ""))
        next(each for each in window.findChildren(QPushButton) if each.text() == text).click()
    assert '"cy.py","no"' in table.read_text("utf-8") and "highest([0, 1])" in page.read_text(
        "utf-8"
    )
