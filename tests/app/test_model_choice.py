import shutil
import sys

import psutil
import pytest

from scrubjay.errors import ModelError
from scrubjay.prediction.operations import Answer, Operation
from scrubjay_app.model_choice import Models
from scrubjay_models.bundled.weights import PACKAGED
from scrubjay_models.store import ModelStore
from tests.helpers.real_models import require
from tests.helpers.tiny_models import write_gguf


@pytest.fixture
def models(tmp_path):
    with Models(ModelStore(tmp_path / "models", [])) as made:
        yield made


def test_without_llama_cpp_predictions_work_and_chat_says_why_not(models, monkeypatch):
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    write_gguf(models.store.folder / "tiny.gguf")
    (answer,) = models.operation_model().answer([Operation("call", "len", ([1],))])
    assert isinstance(answer, Answer)
    assert (models.status(), models.devices()) == ("Predictions: NumPy on the CPU", ["the CPU"])
    assert models.language_model() is None
    assert "`llama` extra" in models.why_no_language_model()
    with pytest.raises(ModelError, match=r"needs llama\.cpp"):
        models.language_model("tiny")


def test_the_default_chat_model_follows_the_folder_and_ends_with_its_owner(models):
    require("llama_cpp")
    assert models.language_model() is None
    assert "models download" in models.why_no_language_model()
    path = write_gguf(models.store.folder / "tiny.gguf")
    model = models.language_model()
    assert model is models.language_model("tiny") is models.language_model(str(path))
    assert models.language_model("none") is None
    assert models.status() == ""
    model.count_tokens("x")
    assert models.status().startswith("tiny: llama.cpp on the ")
    child = psutil.Process(model.process.pid)
    models.close()
    assert not child.is_running()


def test_each_kind_of_model_is_kept_to_its_work(models, tmp_path):
    chat = str(write_gguf(tmp_path / "chat.gguf"))
    operations = str(shutil.copy(PACKAGED, tmp_path / "mine.gguf"))
    kinds = [models.kind(choice) for choice in (None, "bundled", operations, chat)]
    assert kinds == ["operation", "operation", "operation", "language"]
    assert models.operation_model(operations).identity == models.operation_model().identity
    with pytest.raises(ModelError, match="is a language model"):
        models.operation_model(chat)
    with pytest.raises(ModelError, match="cannot chat"):
        models.language_model(operations)
