from scrubjay_models.finetuning.examples import read_conversations
from tests.helpers.real_models import require
from tests.helpers.tiny_models import hub, write_checkpoint, write_gguf  # noqa: F401


def test_a_model_is_downloaded_listed_checked_and_removed(scrubjay, hub, tmp_path):  # noqa: F811
    require("llama_cpp")
    hub.files["a/b/tiny.gguf"] = write_gguf(tmp_path / "t.gguf").read_bytes()
    fetched = scrubjay("models", "download", "a/b/tiny.gguf", "--json")
    assert [(row["name"], row["default"]) for row in fetched.rows] == [("tiny", True)]
    assert "Downloading" in fetched.stderr
    states = {row["name"]: row["state"] for row in scrubjay("models", "--json").rows}
    assert states.items() >= {"bundled": "built-in", "tiny": "installed"}.items()
    assert states["qwen2.5-coder-1.5b"] == "available"

    with open(fetched.rows[0]["path"], "r+b") as file:
        file.truncate(50_000)
    checked = scrubjay("models", "verify")
    assert (checked.returncode, checked.stdout) == (1, "")
    assert "cut short" in checked.stderr
    assert scrubjay("models", "remove", "tiny").stdout == "Removed tiny.\n"


def test_safetensors_are_converted_and_quantized(scrubjay, tmp_path):
    require("llama_cpp")
    write_checkpoint(tmp_path / "tiny")
    (row,) = scrubjay("models", "convert", "tiny", "--quantization", "q8_0", "--json").rows
    assert (row["name"], row["quantization"]) == ("tiny", "Q8_0")


def test_a_shared_folder_is_named_by_the_environment(scrubjay, tmp_path, monkeypatch):
    require("llama_cpp")
    write_gguf(tmp_path / "school" / "class.gguf")
    monkeypatch.setenv("SCRUBJAY_SHARED_MODELS", str(tmp_path / "school"))
    assert "* class" in scrubjay("models").stdout
    assert scrubjay("models", "use", "none", "--json").rows == [{"default": None}]


def test_exported_trajectories_can_be_read_for_tuning(scrubjay, record_source, tmp_path):
    recording = record_source("total = 0\nfor n in range(3):\n    total += n\n")
    (row,) = scrubjay("models", "export", recording.path, "-o", "t.jsonl", "--json").rows
    conversations = read_conversations(tmp_path / "t.jsonl")
    assert len(conversations) == row["trajectories"] > 10
    assert any("total = 3" in message.text for each in conversations for message in each)
