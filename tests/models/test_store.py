import pytest
from filelock import FileLock

from scrubjay.errors import Cancelled, ModelError
from scrubjay.monitor import Monitor
from scrubjay_models.installing import add_model
from scrubjay_models.store import ModelStore
from tests.helpers.tiny_models import write_gguf


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path / "own", [tmp_path / "shared", tmp_path / "absent"])


def test_removing_an_added_model_leaves_the_original(store, tmp_path):
    original = write_gguf(tmp_path / "My Model (v2).GGUF")
    added = add_model(store, original)
    assert added.name == "my-model-v2"
    assert store.locate("MY-MODEL-V2").read_bytes() == original.read_bytes()
    store.remove(added.name)
    assert store.models() == []
    assert original.exists()


def test_an_installed_model_is_never_overwritten_but_a_damaged_one_is(store, tmp_path):
    original = write_gguf(tmp_path / "a.gguf")
    path = add_model(store, original).path
    with pytest.raises(ModelError, match="already installed"):
        add_model(store, original)
    path.write_bytes(path.read_bytes()[:-100])
    assert "cut short" in store.get("a").problem
    assert add_model(store, original).problem is None


@pytest.mark.parametrize("name", ["../out", "a/b", ".hidden", "bundled", "none", "a b", "x" * 300])
def test_names_that_would_not_work_are_refused(store, tmp_path, name):
    with pytest.raises(ModelError, match="cannot be called"):
        add_model(store, write_gguf(tmp_path / "a.gguf"), name)


def test_a_cancelled_copy_leaves_nothing(store, tmp_path):
    with pytest.raises(Cancelled):
        add_model(store, write_gguf(tmp_path / "a.gguf"), None, Monitor(cancelled=lambda: True))
    assert store.models() == []
    assert not store.workshop("a").exists()


def test_two_installers_do_not_share_a_name(store, tmp_path):
    store.workshop("a").parent.mkdir(parents=True)
    with FileLock(f"{store.workshop('a')}.lock"), pytest.raises(ModelError, match="Another"):
        add_model(store, write_gguf(tmp_path / "a.gguf"))


def test_a_folder_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ModelError, match="SCRUBJAY_MODELS"):
        add_model(ModelStore(tmp_path / "file" / "models"), write_gguf(tmp_path / "a.gguf"))


def test_a_shared_folder_is_read_and_never_changed(store, tmp_path):
    write_gguf(tmp_path / "shared" / "School.gguf")
    before = sorted((tmp_path / "shared").iterdir())
    assert store.default_chat_model().name == "school"
    store.choose("school")
    assert store.verify("school") is False
    with pytest.raises(ModelError, match="shared folder"):
        store.remove("school")
    assert sorted((tmp_path / "shared").iterdir()) == before


def test_the_default_is_the_chosen_model_or_else_the_strongest(store):
    write_gguf(store.folder / "small.gguf")
    write_gguf(store.folder / "large.gguf", vocab_size=640)
    write_gguf(store.folder / "tuned.gguf", vocab_size=4096, scrubjay_purpose="trajectories")
    (store.folder / "broken.gguf").write_bytes(b"GGUF")
    assert store.default_chat_model().name == "large"
    write_gguf(store.folder / "small-coder.gguf")
    assert store.default_chat_model().name == "small-coder"
    store.choose("small")
    assert store.default_chat_model().name == "small"
    store.choose("none")
    assert store.default_chat_model() is None
    (store.folder / "choice.json").write_text("[")
    assert store.default_chat_model().name == "small-coder"


def test_one_changed_byte_is_found(store, tmp_path):
    path = add_model(store, write_gguf(tmp_path / "a.gguf")).path
    assert store.verify("a") is True
    data = bytearray(path.read_bytes())
    data[-5] ^= 1
    path.write_bytes(data)
    with pytest.raises(ModelError, match="changed since"):
        store.verify("a")


@pytest.mark.parametrize(
    ("choice", "said"),
    [
        ("smollm2-135m", "models download smollm2-135m"),
        ("smolm2-135m", "Did you mean smollm2-135m"),
        ("/", "is a folder"),
        ("", "no model or file"),
        ("x" * 5000, "no model or file"),
    ],
)
def test_a_missing_model_has_a_remedy(store, choice, said):
    with pytest.raises(ModelError, match=said):
        store.locate(choice)
