import random

import gguf
import pytest

from scrubjay.errors import ModelError
from scrubjay_models.bundled.weights import PACKAGED
from scrubjay_models.header import read_header
from tests.helpers.tiny_models import write_gguf


def test_it_agrees_with_the_gguf_package(tmp_path):
    path = write_gguf(tmp_path / "tiny.gguf")
    header, reader = read_header(path), gguf.GGUFReader(path)
    assert header.parameters == sum(tensor.n_elements for tensor in reader.tensors)
    assert header.fields["general.name"] == reader.fields["general.name"].contents() == "tiny"
    assert (header.purpose, header.quantization) == ("chat", "BF16")
    assert header.number("context_length") == 256


def test_the_bundled_model_is_known_by_its_purpose():
    assert read_header(PACKAGED).purpose == "operations"


def test_a_file_cut_anywhere_is_reported(tmp_path):
    whole = write_gguf(tmp_path / "tiny.gguf").read_bytes()
    cut = tmp_path / "cut.gguf"
    for length in [*range(60), *range(60, 9000, 37), len(whole) // 2, len(whole) - 1]:
        cut.write_bytes(whole[:length])
        with pytest.raises(ModelError, match=r"cut\.gguf is (damaged|not a GGUF)"):
            read_header(cut)


def test_garbled_headers_give_a_header_or_a_message(tmp_path):
    whole = write_gguf(tmp_path / "tiny.gguf").read_bytes()
    garbled, chance, refused = tmp_path / "garbled.gguf", random.Random(0), 0
    for _ in range(400):
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(7000)] = chance.randrange(256)
        garbled.write_bytes(data)
        try:
            assert read_header(garbled).quantization
        except ModelError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("m.gguf", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("m.gguf", b"<!DOCTYPE html>", "not a GGUF model"),
        ("m.safetensors", b"\x08\0\0\0\0\0\0\0{}", "models convert"),
        ("m.gguf", b"GGUF\x09\0\0\0" + bytes(30), "version 9"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=said):
        read_header(tmp_path / name)
