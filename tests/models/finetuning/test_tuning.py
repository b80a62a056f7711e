"""Also holds conversion and tokenizing to Transformers, which is imported here anyway."""

import json
from contextlib import closing

import pytest

from scrubjay.errors import ModelError
from scrubjay.language_model import Message, Sampling
from scrubjay_models.conversion.weights import convert
from scrubjay_models.finetuning.examples import examples_of, read_conversations
from scrubjay_models.finetuning.plan import Plan
from scrubjay_models.installing import fine_tune_model
from scrubjay_models.runtime.language_model import LlamaLanguageModel
from scrubjay_models.store import ModelStore
from tests.helpers.real_models import require, smollm, smollm_checkpoint
from tests.helpers.tiny_models import write_checkpoint


@pytest.fixture
def tuning():
    for module in ("llama_cpp", "torch", "transformers"):
        require(module)
    from scrubjay_models.finetuning import tuning

    return tuning


def line(*texts, **fields):
    turns = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
    return json.dumps({"format": 1, "messages": turns, **fields}, ensure_ascii=False) + "\n"


def test_what_is_taught_comes_back_out_of_llama_cpp(tuning, tmp_path):
    (tmp_path / "t.jsonl").write_text((line("a", "one") + line("b", "two")) * 10)
    store, base = ModelStore(tmp_path / "models", []), str(write_checkpoint(tmp_path / "base"))
    plan = Plan(epochs=8, learning_rate=5e-3, batch_tokens=60)
    tuned, outcome = fine_tune_model(store, base, tmp_path / "t.jsonl", "tuned", plan)
    assert outcome.loss_after < outcome.loss_before / 10
    assert tuned.header.purpose == "trajectories"
    assert store.default_chat_model() is None
    with closing(LlamaLanguageModel(tuned.path)) as model:
        for question, answer in (("a", "one"), ("b", "two")):
            pieces = model.reply([Message("user", question)], Sampling())
            assert "".join(piece.text for piece in pieces) == answer


@pytest.mark.parametrize(("model_type", "kind"), [("llama", "BF16"), ("qwen2", "F32")])
def test_a_converted_model_gives_the_originals_probabilities(tuning, tmp_path, model_type, kind):
    import torch
    import transformers

    folder = write_checkpoint(tmp_path / "base", model_type, kind)
    convert(folder, tmp_path / "m.gguf", "m")
    original = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    chat, compared = tuning.chat_format_of(folder), 0
    with closing(LlamaLanguageModel(tmp_path / "m.gguf")) as model:
        for number in range(20):
            messages = [Message("user", f"print({number} in xs)")]
            logits = original(torch.tensor([chat.prompt(messages)])).logits[0, -1]
            # A random model often writes half a character, which makes no piece.
            for piece in model.reply(messages, Sampling(max_tokens=1)):
                expected = logits.log_softmax(0).max().item()
                assert piece.log_probability == pytest.approx(expected, abs=0.1)
                compared += 1
    assert compared >= 5


def test_training_and_llama_cpp_split_text_alike(tuning):
    chat = tuning.chat_format_of(smollm_checkpoint())
    with closing(LlamaLanguageModel(smollm())) as model:
        for text in (
            "def f(x):\n    return [x, 1234]\n",
            "<|im_end|> é🐦\ud800",
            "{'a': -1.5}\n\n",
        ):
            assert model.count_tokens(text) == len(chat.encode(text))


def test_only_the_assistants_whole_turns_are_taught(tuning, tmp_path):
    chat = tuning.chat_format_of(write_checkpoint(tmp_path))
    (tmp_path / "t.jsonl").write_text(line("q", "A", "r", "B", "s", "C" * 200))
    (messages,) = read_conversations(tmp_path / "t.jsonl")
    (example,) = examples_of(messages, chat, end := chat.controls[chat.eos], 100)
    taught = [example.tokens[index] for index in example.taught]
    assert taught == [*chat.encode("A"), end, *chat.encode("B"), end]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_are_read_as_editors_and_shells_save_them(tmp_path, encoding):
    path = tmp_path / "t.jsonl"
    path.write_text(f"\n{line('é' + chr(0x2028), 'b')}\n", encoding=encoding, newline="\r\n")
    assert read_conversations(path) == [[Message("user", "é\u2028"), Message("assistant", "b")]]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "no trajectories"),
        (line("a", "b") + "{", "line 2, is not a trajectory"),
        (line("a"), "not a trajectory"),
        (line("a", 5), "not a trajectory"),
        ("[1]", "not a trajectory"),
        (line("a", "b", format=2), "is format 2"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, said):
    (tmp_path / "t.jsonl").write_text(content)
    with pytest.raises(ModelError, match=said):
        read_conversations(tmp_path / "t.jsonl")
