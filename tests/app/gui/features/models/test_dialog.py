import sys
import threading

import psutil
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel

from scrubjay.prediction.operations import Operation
from scrubjay_app.gui.features.models import install
from scrubjay_app.gui.features.models.events import ModelEvents
from scrubjay_app.gui.features.models.feature import ModelsFeature
from scrubjay_app.model_choice import Models
from scrubjay_models.catalog import RECOMMENDED
from tests.helpers.real_models import require
from tests.helpers.tiny_models import hub, write_checkpoint, write_gguf  # noqa: F401
from tests.helpers.window import answering, bench  # noqa: F401


@pytest.fixture
def window(bench):  # noqa: F811
    require("llama_cpp")
    install(bench)
    return bench


@pytest.fixture
def dialog(window):
    window.actions["models"].trigger()
    yield window.find(ModelsFeature).dialog
    window.find(ModelsFeature).dialog.close()


def press(qtbot, dialog, name, text):
    button = dialog.cards[name].button
    assert button.text() == text
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def choose(dialog, name, text):
    next(choice for choice in dialog.cards[name].more if choice.text.startswith(text)).run()


def settle(qtbot, dialog):
    qtbot.waitUntil(lambda: not dialog.tasks.running, timeout=60_000)


def test_a_download_shows_progress_stops_resumes_and_is_then_used(
    qtbot,
    window,
    dialog,
    hub,  # noqa: F811
    tmp_path,
):
    name = RECOMMENDED.name
    data = write_gguf(tmp_path / "t.gguf").read_bytes()
    hub.files[f"{RECOMMENDED.repository}/{RECOMMENDED.file}"] = data
    hub.pause = threading.Event()
    with qtbot.waitSignal(dialog.tasks.advanced, timeout=60_000):
        press(qtbot, dialog, name, "Download")
    assert dialog.cards[name].facts.text().startswith("Downloading: ")
    press(qtbot, dialog, name, "Cancel")
    hub.pause.set()
    settle(qtbot, dialog)

    with qtbot.waitSignal(window.find(ModelEvents).changed, timeout=60_000):
        press(qtbot, dialog, name, "Resume")
    settle(qtbot, dialog)
    assert dialog.cards[name].badge.text() == "✓ In use"
    assert window.find(Models).language_model().path.read_bytes() == data


def test_models_are_added_converted_chosen_and_removed(qtbot, window, dialog, tmp_path):
    models = window.find(Models)
    dialog.add(write_gguf(tmp_path / "one.gguf", vocab_size=640))
    dialog.convert(write_checkpoint(tmp_path / "two"))
    settle(qtbot, dialog)
    first = models.language_model()
    assert (first.name, first.count_tokens("x")) == ("one", 1)
    child = psutil.Process(first.process.pid)

    press(qtbot, dialog, "two", "Use")
    assert models.language_model().name == "two"
    assert not child.is_running()
    choose(dialog, "one", "Make a Smaller Copy")
    settle(qtbot, dialog)
    assert "Q4_K_M" in dialog.cards["one-q4_k_m"].facts.text()

    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().defaultButton().click())
    choose(dialog, "two", "Remove")
    assert "two" not in dialog.cards
    assert models.language_model().name == "one"


def test_without_llama_a_download_first_says_what_it_takes(qtbot, dialog, monkeypatch):
    monkeypatch.setattr("scrubjay_app.gui.features.models.dialog.llama_installed", lambda: False)
    name = RECOMMENDED.name
    monkeypatch.setenv("CXX", "no-such-tool")
    monkeypatch.setenv("PROGRAMFILES", "nowhere")
    monkeypatch.setenv("PROGRAMFILES(X86)", "nowhere")
    press(qtbot, dialog, name, "Download")
    assert "Missing: A C++ compiler" in dialog.cards[name].problem.text()
    assert dialog.llama_note.isVisible()
    monkeypatch.setenv("CXX", sys.executable)
    with answering("Cancel") as asked:
        press(qtbot, dialog, name, "Download")
    assert all(words in asked[0] for words in ("llama.cpp", "compiler", "of disk"))
    assert not dialog.tasks.running


def test_a_bad_file_is_explained_in_plain_text(qtbot, dialog, tmp_path):
    (tmp_path / "a&amp;b.gguf").write_text("not a model")
    dialog.add(tmp_path / "a&amp;b.gguf")
    settle(qtbot, dialog)
    assert "a&amp;b.gguf is not a GGUF model" in dialog.cards["a-amp-b"].problem.text()
    assert {each.textFormat() for each in dialog.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    press(qtbot, dialog, "a-amp-b", "Dismiss")
    assert "a-amp-b" not in dialog.cards


def test_the_status_bar_says_where_the_models_run(qtbot, window):
    indicator = window.find(ModelsFeature).indicator
    window.find(Models).operation_model().answer([Operation("call", "len", ([],))])
    qtbot.waitUntil(lambda: indicator.text().startswith("Models on the "))
    assert "Predictions: llama.cpp on the " in indicator.toolTip()
