"""Every model that the user has or could get, as the command line and the dialog show them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from scrubjay_models.bundled.weights import PACKAGED
from scrubjay_models.catalog import CATALOG
from scrubjay_models.header import Header
from scrubjay_models.runtime.support import llama_installed
from scrubjay_models.store import BUNDLED, ModelStore, StoredModel

_USES = {
    "operations": "Predicts one operation at a time.",
    "trajectories": "Fine-tuned to predict a whole step.",
    "chat": "A chat model of your own.",
}


@dataclass(frozen=True)
class Listed:
    name: str
    state: Literal["built-in", "installed", "shared", "damaged", "unfinished", "available"]
    summary: str
    size: int
    """Of the file, or else of the download."""
    path: Path | None = None
    header: Header | None = None
    default: bool = False
    """Whether the assistant uses it unless told otherwise."""


def list_models(store: ModelStore) -> list[Listed]:
    """The bundled model, then those installed, then the rest of the catalog."""
    stored = store.models()
    default = store.default_chat_model(stored) if llama_installed() else None
    rows = [_bundled(store), *(_stored(model, model is default) for model in stored)]
    present = {model.name for model in stored}
    begun = store.unfinished()
    absent = [name for name in dict.fromkeys([*CATALOG, *begun]) if name not in present]
    return rows + [_absent(name, name in begun) for name in absent]


def _bundled(store: ModelStore) -> Listed:
    model = store.inspect(BUNDLED, PACKAGED)
    if model.header is None:
        return Listed(BUNDLED, "damaged", f"{PACKAGED} is damaged. Install Scrubjay again.", 0)
    summary = "Makes the neural debugger's predictions."
    return Listed(BUNDLED, "built-in", summary, model.header.size, PACKAGED, model.header)


def _stored(model: StoredModel, default: bool) -> Listed:
    if model.header is None:
        return Listed(model.name, "damaged", model.problem or "", 0, model.path)
    entry = CATALOG.get(model.name)
    summary = entry.summary if entry else _USES[model.header.purpose]
    state: Literal["shared", "installed"] = "shared" if model.shared else "installed"
    return Listed(model.name, state, summary, model.header.size, model.path, model.header, default)


def _absent(name: str, begun: bool) -> Listed:
    if entry := CATALOG.get(name):
        state: Literal["unfinished", "available"] = "unfinished" if begun else "available"
        return Listed(name, state, entry.summary, entry.download_size)
    return Listed(name, "unfinished", "Ask for it again to go on, or remove it.", 0)
