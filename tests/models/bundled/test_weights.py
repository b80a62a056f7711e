import random

import gguf
import numpy as np
import pytest

from scrubjay.errors import ModelError
from scrubjay_models.bundled import vocabulary
from scrubjay_models.bundled.weights import PACKAGED, Dimensions, Weights

TINY = Dimensions(layers=1, width=32, hidden=32)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "tiny.gguf"
    Weights.untrained(shape=TINY).write(path)
    return path


def test_weights_survive_quantization(path):
    original, read = Weights.untrained(shape=TINY), Weights.read(path)
    assert read.shape == TINY
    for name, tensor in original.tensors.items():
        np.testing.assert_allclose(read.tensors[name], tensor, atol=0.005)


def test_identity_follows_the_weights():
    first, again, other = (Weights.untrained(seed, TINY).identity for seed in (0, 0, 1))
    assert first == again != other
    assert first.startswith("untrained-")


def test_the_packaged_model_is_small_trained_and_quantized():
    assert PACKAGED.stat().st_size < 10_000_000
    assert Weights.read(PACKAGED).identity.startswith("bundled-")
    kinds = {each.name: each.tensor_type for each in gguf.GGUFReader(PACKAGED).tensors}
    assert kinds["blk.0.attn_q.weight"] == gguf.GGMLQuantizationType.Q8_0


def test_a_file_cut_anywhere_is_called_damaged(path):
    whole = path.read_bytes()
    for length in [*range(0, 1600, 37), len(whole) // 2, len(whole) - 40]:
        path.write_bytes(whole[:length])
        with pytest.raises(ModelError, match="damaged"):
            Weights.read(path)


def test_a_changed_byte_is_noticed(path):
    whole, chooser = path.read_bytes(), random.Random(0)
    identity, noticed = Weights.read(path).identity, 0
    for at in [*chooser.sample(range(1400), 60), *chooser.sample(range(len(whole)), 20)]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert Weights.read(path).identity == identity
        except ModelError:
            noticed += 1
    assert noticed > 40


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"gone\.gguf is missing"):
        Weights.read(tmp_path / "gone.gguf")


def test_another_kind_of_model_is_refused(path):
    path.write_bytes(path.read_bytes().replace(b"scrubjay.encoding", b"somebody.encoding"))
    with pytest.raises(ModelError, match="not one of Scrubjay's"):
        Weights.read(path)


def test_another_encoding_is_refused(path, monkeypatch):
    monkeypatch.setattr(vocabulary, "ENCODING", 99)
    with pytest.raises(ModelError, match="reads encoding 99"):
        Weights.read(path)
