import json

import pytest

from scrubjay.errors import ModelError
from scrubjay.monitor import Monitor
from scrubjay_models.installing import convert_model, quantize_model
from scrubjay_models.store import ModelStore
from tests.helpers.real_models import require
from tests.helpers.tiny_models import write_checkpoint


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path / "models", [])


def test_quantizing_reports_progress_and_shrinks_the_file(store, tmp_path):
    require("llama_cpp")
    wide = convert_model(store, write_checkpoint(tmp_path / "Tiny"), quantization="16-bit")
    seen = []
    small = quantize_model(store, "tiny", None, "Q4_0", Monitor(stages=lambda *r: seen.append(r)))
    assert (small.name, small.header.quantization) == ("tiny-q4_0", "Q4_0")
    assert small.header.size < wide.header.size / 2
    assert ("Quantizing", 10, 21) in seen
    with pytest.raises(ModelError, match="already Q4_0"):
        quantize_model(store, small.name)


def cut_weights(folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])


def change(file, **fields):
    def apply(folder):
        (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | fields))

    return apply


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (cut_weights, "cut short"),
        (lambda folder: (folder / "model.safetensors").unlink(), "no .safetensors"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json cannot be read"),
        (lambda folder: (folder / "config.json").write_text("<html>"), "not a JSON object"),
        (change("config.json", model_type="gpt2"), "not gpt2"),
        (change("config.json", rope_scaling={"rope_type": "llama3"}), "scaled RoPE"),
        (change("config.json", vocab_size=10), "do not belong together"),
        (change("config.json", num_hidden_layers=1), "cannot convert the tensor"),
        (change("tokenizer.json", pre_tokenizer={"type": "Metaspace"}), "the tokenizer"),
    ],
)
def test_what_cannot_be_converted_is_refused_and_leaves_nothing(store, tmp_path, spoil, said):
    spoil(write_checkpoint(tmp_path / "tiny"))
    with pytest.raises(ModelError, match=said):
        convert_model(store, tmp_path / "tiny", quantization="16-bit")
    assert store.models() == []
    assert not store.workshop("tiny").exists()
