import random
from contextlib import closing

import numpy as np
import psutil
import pytest

from scrubjay.prediction.operations import Answer, Operation
from scrubjay_models.bundled.backend import MAX_BATCH, MAX_POSITIONS
from scrubjay_models.bundled.model import BundledModel
from scrubjay_models.bundled.numpy_backend import NumpyBackend
from scrubjay_models.bundled.prompt import Prompt
from scrubjay_models.bundled.weights import PACKAGED, Weights
from scrubjay_models.runtime.operation_model import LlamaBackend, LocalOperationModel
from scrubjay_models.runtime.process import ModelProcess
from tests.helpers.real_models import require


def operations(count):
    chance = random.Random(0)

    def one():
        a, b = chance.randrange(60), chance.randrange(1, 12)
        word = "".join(chance.choices("abc d", k=b))
        numbers = [chance.randrange(10) for _ in range(b)]
        return chance.choice(
            [
                Operation("binary", chance.choice(["+", "-", "<", "=="]), (a, b)),
                Operation("method", chance.choice(["upper", "split", "strip"]), (word,)),
                Operation("method", "append", (numbers, a)),
                Operation("call", chance.choice(["len", "max", "sorted"]), (numbers,)),
                Operation("subscript", "get", (numbers, a % 8)),
            ]
        )

    return [one() for _ in range(count)]


@pytest.fixture(scope="module")
def weights():
    return Weights.read(PACKAGED)


@pytest.fixture(scope="module")
def llama(weights):
    require("llama_cpp")
    with ModelProcess(PACKAGED) as process:
        yield LlamaBackend(weights, process)


def test_llama_cpp_and_numpy_give_the_same_answers(weights, llama):
    asked = operations(200)
    ours, theirs = (BundledModel(weights, backend).answer(asked) for backend in (None, llama))
    # llama.cpp also rounds activations to 8 bits, so a near tie may fall the other way.
    clear = [(a, b) for a, b in zip(ours, theirs, strict=True) if getattr(a, "confidence", 0) > 0.6]
    assert len(clear) > 30
    for a, b in clear:
        assert (a.value, a.changed, a.exception) == (b.value, b.changed, b.exception)
        assert a.confidence == pytest.approx(b.confidence, abs=0.1)


def test_they_give_the_same_logits_for_a_full_batch_of_long_sequences(weights, llama):
    rows = np.array([row for asked in operations(80) for row in Prompt(asked).positions])
    prompts = [rows[n : n + MAX_POSITIONS - 1 - 15 * n] for n in range(MAX_BATCH)]
    ours, theirs = (
        np.concatenate([backend.start(prompts), backend.advance([0, 3, 4, 15], rows[:4])])
        for backend in (NumpyBackend(weights), llama)
    )
    assert np.abs(ours - theirs).mean() < 0.05 * ours.std()
    assert min(np.corrcoef(a, b)[0, 1] for a, b in zip(ours, theirs, strict=True)) > 0.98


def test_answers_go_on_after_the_process_is_killed():
    require("llama_cpp")
    with closing(LocalOperationModel(PACKAGED)) as model:
        asked = [Operation("call", "len", ([1, 2],))]
        (before,) = model.answer(asked)
        psutil.Process(model.process.pid).kill()
        assert model.answer(asked)[0].value == model.answer(asked)[0].value == before.value
        assert model.backend.startswith("llama.cpp on")


def test_numpy_takes_over_from_a_llama_cpp_that_cannot_be_loaded(tmp_path, monkeypatch):
    require("llama_cpp")
    monkeypatch.setenv("LLAMA_CPP_LIB_PATH", str(tmp_path))
    with closing(LocalOperationModel(PACKAGED)) as model:
        for _ in range(2):
            assert isinstance(model.answer([Operation("call", "len", ([1],))])[0], Answer)
        assert model.backend == "NumPy on the CPU"
