"""The ways for a model to get into the store: download, add, convert, quantize, tune."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from scrubjay.errors import ModelError
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay_models.catalog import CATALOG
from scrubjay_models.conversion.checkpoint import read_tensors, shard_names
from scrubjay_models.conversion.weights import convert, read_config
from scrubjay_models.download import NotOnHub, check_room, download
from scrubjay_models.finetuning.examples import read_conversations
from scrubjay_models.finetuning.plan import Outcome, Plan
from scrubjay_models.header import read_header
from scrubjay_models.runtime.process import ModelProcess
from scrubjay_models.runtime.support import QUANTIZATIONS, UNQUANTIZED, require_llama
from scrubjay_models.store import ModelStore, StoredModel, name_from

WIDE_ENOUGH_TO_QUANTIZE = ("F32", "F16", "BF16", "Q8_0")


def download_model(
    store: ModelStore,
    source: str,
    name: str | None = None,
    quantization: str | None = None,
    monitor: Monitor = UNWATCHED,
) -> StoredModel:
    """`source` is a catalog name, OWNER/REPOSITORY, or OWNER/REPOSITORY/FILE.gguf."""
    entry = CATALOG.get(source.lower())
    repository, file = split_source(source)
    name = name or name_for_download(source)
    if entry and name == entry.name and not quantization:
        # A set-up script may ask every time that it runs.
        present = store.get(name)
        if present and present.header and not present.shared:
            return present
    if file and quantization:
        raise ModelError(f"{source} comes already quantized. Leave out the quantization.")
    quantization = quantization or (entry.quantization if entry else "Q4_K_M")
    if not file:
        _check_quantization(quantization)
    with _workshop(store, name, resumable=True) as workshop:
        if file:
            return store.adopt(download(repository, file, workshop, monitor), name, monitor)
        folder = download_checkpoint(repository, workshop / "checkpoint", monitor)
        return store.adopt(_build(folder, workshop, name, quantization, monitor), name, monitor)


def name_for_download(source: str) -> str:
    address = source.partition("?")[0].rstrip("/").removesuffix("/tree/main")
    return name_from(address.rpartition("/")[2])


def download_checkpoint(repository: str, folder: Path, monitor: Monitor = UNWATCHED) -> Path:
    """Fetch what conversion and fine-tuning need, and nothing that could run."""
    try:
        download(repository, "config.json", folder, monitor)
    except NotOnHub:
        raise ModelError(
            f"{repository} has no config.json on Hugging Face. Check the name; if it holds GGUF "
            f"files, name one of them: {repository}/FILE.gguf."
        ) from None
    read_config(folder)  # Refuse a model that cannot be converted before fetching gigabytes.
    for file in ("tokenizer.json", "tokenizer_config.json"):
        download(repository, file, folder, monitor)
    if b'"chat_template"' not in (folder / "tokenizer_config.json").read_bytes():
        with suppress(NotOnHub):
            download(repository, "chat_template.jinja", folder, monitor)
    try:
        download(repository, "model.safetensors", folder, monitor)
    except NotOnHub:
        for shard in shard_names(download(repository, "model.safetensors.index.json", folder)):
            download(repository, shard, folder, monitor)
    return folder


def add_model(
    store: ModelStore, file: Path, name: str | None = None, monitor: Monitor = UNWATCHED
) -> StoredModel:
    """Copy a GGUF file in, so that removing the model never deletes the user's original."""
    size = read_header(file).size
    name = name or name_from(file.name)
    with _workshop(store, name) as workshop:
        check_room(workshop, size)
        with file.open("rb") as original, (workshop / "copy.gguf").open("wb") as copy:
            while block := original.read(1 << 22):
                copy.write(block)
                monitor.report(copy.tell(), size, "Copying")
        return store.adopt(workshop / "copy.gguf", name, monitor)


def convert_model(
    store: ModelStore,
    folder: Path,
    name: str | None = None,
    quantization: str = "Q4_K_M",
    monitor: Monitor = UNWATCHED,
) -> StoredModel:
    folder = folder.parent if folder.is_file() else folder
    read_config(folder)
    _check_quantization(quantization)
    name = name or name_from(folder.resolve().name)
    with _workshop(store, name) as workshop:
        return store.adopt(_build(folder, workshop, name, quantization, monitor), name, monitor)


def quantize_model(
    store: ModelStore,
    choice: str,
    name: str | None = None,
    quantization: str = "Q4_K_M",
    monitor: Monitor = UNWATCHED,
) -> StoredModel:
    """Make a smaller copy of an installed model or a GGUF file."""
    source = store.locate(choice)
    header = read_header(source)
    if header.quantization not in (*WIDE_ENOUGH_TO_QUANTIZE, "unknown"):
        raise ModelError(
            f"{choice} is already {header.quantization}; quantizing it again would lose too much. "
            "Start from its 16-bit or Q8_0 version."
        )
    if quantization in (UNQUANTIZED, header.quantization):
        raise ModelError(f"{choice} is {header.quantization}. Choose a smaller quantization.")
    _check_quantization(quantization)
    name = name or name_from(f"{source.stem}-{quantization}")
    with _workshop(store, name) as workshop:
        return store.adopt(_quantize(source, workshop, quantization, monitor), name, monitor)


def fine_tune_model(
    store: ModelStore,
    base: str,
    trajectories: Path,
    name: str,
    plan: Plan,
    quantization: str = "Q8_0",
    monitor: Monitor = UNWATCHED,
) -> tuple[StoredModel, Outcome]:
    """`base` is a folder of safetensors, a catalog name or OWNER/REPOSITORY."""
    conversations = read_conversations(trajectories)
    try:
        from scrubjay_models.finetuning.tuning import fine_tune
    except ImportError as error:
        raise ModelError(
            f"Fine-tuning needs PyTorch and Transformers ({error}). "
            'In a clone of Scrubjay, `pip install ".[finetune]"` adds them.'
        ) from None
    _check_quantization(quantization)
    with _workshop(store, name, resumable=True) as workshop:
        folder = Path(base).expanduser()
        if not folder.is_dir():
            folder = download_checkpoint(_checkpoint_source(base), workshop / "base", monitor)
        # Whatever would stop the conversion should do so before hours of training.
        read_config(folder)
        convert(folder, workshop / "converted.tmp", name, monitor)
        outcome = fine_tune(folder, conversations, workshop / "tuned", plan, monitor)
        built = _build(workshop / "tuned", workshop, name, quantization, monitor)
        return store.adopt(built, name, monitor), outcome


def _checkpoint_source(base: str) -> str:
    repository = split_source(base)[0]
    return repository.removesuffix("-GGUF") if base.lower() in CATALOG else repository


def split_source(source: str) -> tuple[str, str | None]:
    """The repository, and the GGUF file in it if one is named."""
    if entry := CATALOG.get(source.lower()):
        return entry.repository, entry.file
    address = source.strip().partition("?")[0].rpartition("huggingface.co/")[2]
    parts = address.strip("/").split("/")
    if parts[2:4] in (["blob", "main"], ["resolve", "main"], ["tree", "main"]):
        del parts[2:4]
    file = "/".join(parts[2:])
    if len(parts) < 2 or not all(parts) or (file and not file.lower().endswith(".gguf")):
        raise ModelError(
            f"{source!r} is not in the catalog ({', '.join(CATALOG)}). For another model on "
            "Hugging Face, give OWNER/REPOSITORY/FILE.gguf, or OWNER/REPOSITORY to convert it."
        )
    return "/".join(parts[:2]), file or None


def _check_quantization(quantization: str) -> None:
    if quantization not in QUANTIZATIONS:
        raise ModelError(f"Choose a quantization from {', '.join(QUANTIZATIONS)}.")
    if quantization != UNQUANTIZED:
        require_llama("Quantizing a model")


@contextmanager
def _workshop(store: ModelStore, name: str, resumable: bool = False) -> Iterator[Path]:
    """A folder for one model's unfinished files, held against other windows and commands."""
    store.check_new_name(name)
    folder = store.workshop(name)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock"), timeout=0):
            folder.mkdir(exist_ok=True)
            finished = False
            try:
                yield folder
                finished = True
            finally:
                for half_built in ("converted.tmp", "quantized.tmp"):
                    (folder / half_built).unlink(missing_ok=True)
                if finished or not resumable or not any(folder.iterdir()):
                    shutil.rmtree(folder, ignore_errors=True)
    except Timeout:
        raise ModelError(f"Another Scrubjay is installing {name}. Wait for it to end.") from None
    except OSError as error:
        raise store.unwritable(error) from None


def _build(folder: Path, workshop: Path, name: str, quantization: str, monitor: Monitor) -> Path:
    files = {tensor.file for tensor in read_tensors(folder)}
    check_room(workshop, sum(file.stat().st_size for file in files) * 3 // 2)
    converted = workshop / "converted.tmp"
    convert(folder, converted, name, monitor)
    if quantization == UNQUANTIZED:
        return converted
    return _quantize(converted, workshop, quantization, monitor)


def _quantize(source: Path, workshop: Path, quantization: str, monitor: Monitor) -> Path:
    quantized = workshop / "quantized.tmp"
    request = {"do": "quantize", "destination": str(quantized), "quantization": quantization}
    monitor.report(0, 1, "Quantizing")
    with ModelProcess(source) as process:
        for done, total in process.stream(request, monitor):
            monitor.report(done, total, "Quantizing")
    monitor.report(1, 1, "Quantizing")
    return quantized
