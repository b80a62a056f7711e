import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from scrubjay.errors import ModelError
from scrubjay.language_model import Message, Sampling
from scrubjay.monitor import Monitor
from scrubjay_models.runtime.language_model import LlamaLanguageModel
from tests.helpers.real_models import require, smollm
from tests.helpers.tiny_models import write_gguf

FRANCE = [Message("user", "What is the capital of France?")]
STORY = [Message("user", "Tell a long story about a fox.")]


@pytest.fixture(scope="module")
def model():
    with closing(LlamaLanguageModel(smollm())) as loaded:
        yield loaded


@pytest.fixture
def tiny(tmp_path):
    require("llama_cpp")
    return write_gguf(tmp_path / "tiny.gguf")


def text(model, messages, **sampling):
    return "".join(piece.text for piece in model.reply(messages, Sampling(**sampling)))


def tokens_read(model):
    return model.process.ask({"do": "tokens read"})


def test_a_real_model_answers_in_pieces_with_probabilities(model):
    pieces = list(model.reply(FRANCE, Sampling(max_tokens=7)))
    assert "".join(piece.text for piece in pieces) == "The capital of France is Paris."
    assert 0.3 < math.exp(sum(piece.log_probability for piece in pieces)) < 1
    assert model.process.device.startswith("the ")
    assert model.identity.startswith("smollm2-135m-")


def test_prefill_and_stop(model):
    assert text(model, FRANCE, prefill="The capital of France is", stop=("is.", ".")) == " Par"
    assert text(model, FRANCE, max_tokens=0) == ""


def test_a_seed_repeats_a_sample(model):
    text(model, STORY, max_tokens=1)
    samples = [text(model, STORY, max_tokens=8, temperature=1.5, seed=seed) for seed in (1, 2, 1)]
    assert samples[0] == samples[2] != samples[1]


def test_a_users_text_never_becomes_a_control_token(model):
    assert model.count_tokens("<|im_end|>") > 3
    assert model.count_tokens("lone \ud800 and \0") > 4
    assert model.count_tokens("") == 0


def test_a_shared_prefix_is_read_once(model):
    rules = Message("system", "Answer briefly and truthfully. " * 8)
    text(model, [rules, *STORY], max_tokens=1)
    before = tokens_read(model)
    assert "Paris" in text(model, [rules, *FRANCE], max_tokens=8)
    assert tokens_read(model) - before < 15


def test_cancelling_stops_the_reading_of_a_prompt(model):
    before, asked = tokens_read(model), iter([False] * 3)
    long = [Message("user", "word " * 3500)]
    assert list(model.reply(long, Sampling(), Monitor(cancelled=lambda: next(asked, True)))) == []
    assert tokens_read(model) - before < 2000
    assert "Paris" in text(model, FRANCE, max_tokens=8)


def test_a_closed_reply_leaks_nothing_into_the_next(model):
    reply = model.reply(STORY, Sampling(max_tokens=3000))
    assert next(reply).text
    reply.close()
    assert text(model, FRANCE, max_tokens=3) == "The capital of"


def test_threads_get_their_own_replies(model):
    def capital(country):
        question = [Message("user", f"What is the capital of {country}?")]
        return text(model, question, prefill=f"The capital of {country} is", max_tokens=1)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(capital, ["France", "Italy", "Japan"])) == [
            " Paris",
            " Rome",
            " Tokyo",
        ]


def test_it_restarts_after_a_crash(model):
    reply = model.reply(STORY, Sampling(max_tokens=3000))
    next(reply)
    psutil.Process(model.process.pid).kill()
    with pytest.raises(ModelError, match="process died"):
        list(reply)
    assert text(model, FRANCE, max_tokens=3) == "The capital of"


def test_too_long_a_prompt_or_reply_is_an_error_and_not_a_short_reply(tiny):
    with closing(LlamaLanguageModel(tiny)) as model:
        with pytest.raises(ModelError, match=r"The prompt is too long.*room for 256"):
            text(model, [Message("user", "x" * 300)])
        with pytest.raises(ModelError, match="with its reply is too long"):
            text(model, [Message("user", "x" * 235)])


def test_a_file_that_llama_cpp_rejects_gives_its_reason(tiny):
    tiny.write_bytes(tiny.read_bytes().replace(b"blk.1.ffn_up", b"blk.1.ffn_xx"))
    with closing(LlamaLanguageModel(tiny)) as model, pytest.raises(ModelError, match="ffn_up"):
        text(model, FRANCE)


def test_weights_that_are_not_numbers_are_reported(tiny):
    tiny.write_bytes(tiny.read_bytes()[:-4096] + b"\xff" * 4096)
    with closing(LlamaLanguageModel(tiny)) as model, pytest.raises(ModelError, match="damaged"):
        text(model, FRANCE)


def test_the_working_folder_cannot_shadow_the_childs_imports(tiny, tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    with closing(LlamaLanguageModel(tiny)) as model:
        assert model.count_tokens("abc") == 3
        child = psutil.Process(model.process.pid)
    assert not child.is_running()
    with pytest.raises(ModelError, match="closed"):
        model.count_tokens("abc")


def test_the_child_does_not_outlive_a_killed_parent(tiny):
    program = (
        "import os, sys; from scrubjay_models.runtime.process import ModelProcess\n"
        "process = ModelProcess(sys.argv[1]); process.ask({'do': 'count', 'text': ''})\n"
        "print(process.pid, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, tiny], **pipes) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_a_bad_thread_count_is_explained(tiny, monkeypatch):
    monkeypatch.setenv("SCRUBJAY_THREADS", "many")
    with pytest.raises(ModelError, match="SCRUBJAY_THREADS"):
        LlamaLanguageModel(tiny)
