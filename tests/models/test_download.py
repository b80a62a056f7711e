import random
import threading

import pytest

from scrubjay.errors import Cancelled, ModelError
from scrubjay.monitor import Monitor
from scrubjay_models.catalog import RECOMMENDED
from scrubjay_models.download import download
from scrubjay_models.installing import download_model
from scrubjay_models.listing import list_models
from scrubjay_models.store import ModelStore
from tests.helpers.tiny_models import hub, write_checkpoint, write_gguf  # noqa: F401

DATA = random.Random(0).randbytes(300_000)


@pytest.fixture
def served(hub):  # noqa: F811
    hub.files["a/b/m.gguf"] = DATA
    return hub


def stop_half_way(server, folder):
    seen = []
    server.pause = threading.Event()

    def report(stage, done, total):
        seen.append(done)
        raise Cancelled

    with pytest.raises(Cancelled):
        download("a/b", "m.gguf", folder, Monitor(stages=report))
    server.pause.set()
    assert 0 < seen[0] < len(DATA)
    return seen[0]


def test_progress_runs_to_the_whole_size(served, tmp_path):
    seen = []
    path = download("a/b", "m.gguf", tmp_path, Monitor(stages=lambda *report: seen.append(report)))
    assert path.read_bytes() == DATA
    assert ("Downloading", len(DATA), len(DATA)) in seen


def test_a_cancelled_download_goes_on_where_it_stopped(served, tmp_path):
    reached = stop_half_way(served, tmp_path)
    assert download("a/b", "m.gguf", tmp_path).read_bytes() == DATA
    assert served.starts == [0, reached]


def test_a_server_that_cannot_resume_still_gives_the_right_file(served, tmp_path):
    stop_half_way(served, tmp_path)
    served.honours_ranges = False
    assert download("a/b", "m.gguf", tmp_path).read_bytes() == DATA


def test_a_part_of_an_older_version_is_not_continued(served, tmp_path):
    stop_half_way(served, tmp_path)
    served.files["a/b/m.gguf"] = DATA[::-1]
    assert download("a/b", "m.gguf", tmp_path).read_bytes() == DATA[::-1]


def test_a_connection_that_keeps_breaking_is_resumed_while_it_gains(served, tmp_path):
    served.break_after = 0
    with pytest.raises(ModelError, match="broke off"):
        download("a/b", "m.gguf", tmp_path)
    served.break_after = 100_000
    assert download("a/b", "m.gguf", tmp_path).read_bytes() == DATA
    assert served.starts == [0, 0, 100_000, 200_000]


def test_a_wrong_checksum_keeps_nothing(served, tmp_path):
    served.checksums["a/b/m.gguf"] = "0" * 64
    with pytest.raises(ModelError, match="checksum is wrong"):
        download("a/b", "m.gguf", tmp_path / "into")
    assert list((tmp_path / "into").iterdir()) == []


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("a/b/other.gguf", "There is no a/b/other.gguf"),
        ("a/b/gated.gguf", "refused"),
        ("a/b", "name one of them"),
        ("nonsense", "not in the catalog"),
        ("a/b/m.gguf", "not a GGUF model"),
    ],
)
def test_failures_are_explained(served, tmp_path, source, said):
    served.refused.add("a/b/gated.gguf")
    store = ModelStore(tmp_path, [])
    with pytest.raises(ModelError, match=said):
        download_model(store, source, quantization="16-bit" if source == "a/b" else None)
    assert store.models() == []


def test_an_unreachable_hub_suggests_the_offline_way(served, tmp_path):
    served.shutdown()
    served.server_close()
    with pytest.raises(ModelError, match="scrubjay models add"):
        download("a/b", "m.gguf", tmp_path)


@pytest.mark.parametrize(
    "source", ["a/b/Tiny.gguf", "https://huggingface.co/a/b/blob/main/Tiny.gguf?download=true"]
)
def test_a_gguf_is_installed_under_its_name(served, tmp_path, source):
    served.files["a/b/Tiny.gguf"] = write_gguf(tmp_path / "t.gguf").read_bytes()
    store = ModelStore(tmp_path / "models", [])
    assert download_model(store, source).name == "tiny"
    assert store.verify("tiny")
    assert not store.workshop("tiny").exists()


@pytest.mark.parametrize("sharded", [False, True])
def test_safetensors_are_converted(served, tmp_path, sharded):
    for file in write_checkpoint(tmp_path / "source").iterdir():
        served.files[f"a/tiny/{file.name}"] = file.read_bytes()
    if sharded:
        served.files["a/tiny/1.safetensors"] = served.files.pop("a/tiny/model.safetensors")
        served.files["a/tiny/model.safetensors.index.json"] = (
            b'{"weight_map":{"x":"1.safetensors"}}'
        )
    model = download_model(ModelStore(tmp_path / "models", []), "a/tiny", quantization="16-bit")
    assert (model.name, model.header.quantization) == ("tiny", "BF16")


def test_a_catalog_model_is_fetched_only_once(served, tmp_path):
    data = write_gguf(tmp_path / "t.gguf").read_bytes()
    served.files[f"{RECOMMENDED.repository}/{RECOMMENDED.file}"] = data
    store = ModelStore(tmp_path / "models", [])
    assert download_model(store, RECOMMENDED.name) == download_model(store, RECOMMENDED.name)
    assert served.starts == [0]


def test_what_a_failed_download_left_is_listed_and_can_be_removed(served, tmp_path):
    store, served.break_after = ModelStore(tmp_path, []), 0
    with pytest.raises(ModelError, match="broke off"):
        download_model(store, "a/b/m.gguf")
    assert (list_models(store)[-1].name, list_models(store)[-1].state) == ("m", "unfinished")
    store.remove("m")
    assert store.unfinished() == []
