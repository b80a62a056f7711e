"""The one place where the command line and the window get their models."""

import argparse
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from scrubjay.errors import ModelError
from scrubjay.language_model import LanguageModel
from scrubjay.prediction.operations import OperationModel
from scrubjay_models.catalog import RECOMMENDED
from scrubjay_models.header import read_header
from scrubjay_models.runtime.language_model import LlamaLanguageModel
from scrubjay_models.runtime.placement import CPU, GPU
from scrubjay_models.runtime.support import LLAMA_REMEDY, llama_installed
from scrubjay_models.store import BUNDLED, NO_MODEL, ModelStore

if TYPE_CHECKING:
    from scrubjay_models.runtime.operation_model import LocalOperationModel


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="M",
        help="a name from `scrubjay models`, or the path of a GGUF file",
    )


class Models:
    """Hands out models, keeps them loaded, and ends their processes. Any thread may use it.

    A `choice` is an installed model's name or a GGUF's path. None asks for the default.
    """

    def __init__(self, store: ModelStore | None = None) -> None:
        self.store = store or ModelStore()
        self._lock = threading.RLock()
        self._operation_models: dict[Path, LocalOperationModel] = {}
        self._language_models: dict[Path, LlamaLanguageModel] = {}
        self._predicting: LocalOperationModel | None = None
        self._default_chat: Path | None = None
        self._folders_seen: object = None

    def kind(self, choice: str | None) -> Literal["operation", "language"]:
        if choice in (None, BUNDLED):
            return "operation"
        purpose = read_header(self.store.locate(str(choice))).purpose
        return "operation" if purpose == "operations" else "language"

    def operation_model(self, choice: str | None = None) -> OperationModel:
        # Commands that only explain should not wait for the bundled model's code to load.
        from scrubjay_models.bundled.weights import PACKAGED
        from scrubjay_models.runtime.operation_model import LocalOperationModel

        if self.kind(choice) != "operation":
            raise ModelError(
                f"{choice} is a language model, and this needs one that answers operations. "
                "Leave out --model to use the bundled one."
            )
        path = PACKAGED if choice in (None, BUNDLED) else self.store.locate(str(choice))
        with self._lock:
            if path not in self._operation_models:
                self._operation_models[path] = LocalOperationModel(path)
            self._predicting = self._operation_models[path]
            return self._predicting

    def language_model(self, choice: str | None = None) -> LanguageModel | None:
        """Returns at once; the weights load at first use. A bad `choice` raises `ModelError`."""
        if choice == NO_MODEL:
            return None
        if choice == BUNDLED:
            raise ModelError(
                "The bundled model only predicts. `scrubjay models` lists chat models."
            )
        with self._lock:
            path = self._find_default_chat() if choice is None else self.store.locate(choice)
            if path and path not in self._language_models:
                self._language_models[path] = LlamaLanguageModel(path)
            return self._language_models[path] if path else None

    def _find_default_chat(self) -> Path | None:
        # Reading every header takes a moment, and the window asks often.
        if (folders := (self.store.fingerprint(), llama_installed())) != self._folders_seen:
            model = self.store.default_chat_model() if llama_installed() else None
            self._default_chat, self._folders_seen = model.path if model else None, folders
        return self._default_chat

    def why_no_language_model(self) -> str:
        if not llama_installed():
            return f"Chat models need llama.cpp, which is not installed. {LLAMA_REMEDY}"
        if self.store.chosen() == NO_MODEL:
            return "Chat models are switched off. `scrubjay models use auto` switches them on."
        if problems := [model.problem for model in self.store.models() if model.problem]:
            return problems[0]
        return (
            "No chat model is installed. Get one under Assistant ▸ Models, or with "
            f"`scrubjay models download {RECOMMENDED.name}`."
        )

    # What runs where, as far as is known yet. These never block.

    def status(self) -> str:
        parts = [f"Predictions: {self._predicting.backend}"] if self._predicting else []
        parts += [
            f"{model.name}: {backend}"
            for path, model in list(self._language_models.items())
            if (backend := self.running_on(path))
        ]
        return " · ".join(parts)

    def running_on(self, path: Path | None) -> str | None:
        """The backend and device of the model in this file, if it is loaded."""
        if path and (predicting := self._operation_models.get(path)):
            return predicting.backend
        chat = self._language_models.get(path) if path else None
        return f"llama.cpp on {chat.process.device}" if chat and chat.process.device else None

    def devices(self) -> list[str]:
        status = self.status()
        return [device for device in (CPU, GPU) if f" on {device}" in status]

    # Freeing

    def unload(self, path: Path) -> None:
        """Free a language model's memory and its file."""
        with self._lock:
            if model := self._language_models.pop(path, None):
                model.close()

    def unload_all_but_default(self) -> None:
        with self._lock:
            for path in self._language_models.keys() - {self._find_default_chat()}:
                self.unload(path)

    def close(self) -> None:
        with self._lock:
            for path in list(self._language_models):
                self.unload(path)
            while self._operation_models:
                self._operation_models.popitem()[1].close()
            self._predicting = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
