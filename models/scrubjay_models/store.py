"""The models on this machine: the user's own folder, then shared read-only ones."""

import contextlib
import difflib
import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scrubjay import paths
from scrubjay.errors import ModelError
from scrubjay.files import replacing
from scrubjay.monitor import UNWATCHED, Monitor
from scrubjay_models.catalog import CATALOG
from scrubjay_models.checksums import checksum_file, compute_checksum, note_checksum, noted_checksum
from scrubjay_models.header import Header, damaged, read_header

BUNDLED = "bundled"
NO_MODEL = "none"
_CHOICE_FORMAT = 1


@dataclass(frozen=True)
class StoredModel:
    name: str
    path: Path
    shared: bool
    header: Header | None
    problem: str | None = None
    """Why there is no header."""


def own_folder() -> Path:
    if chosen := os.environ.get("SCRUBJAY_MODELS"):
        return Path(chosen).expanduser().absolute()
    return paths.data_folder() / "models"


def shared_folders() -> list[Path]:
    listed = os.environ.get("SCRUBJAY_SHARED_MODELS", "").split(os.pathsep)
    folders = [Path(folder).expanduser().absolute() for folder in listed if folder]
    if bundle := paths.bundle_folder():
        folders.append(bundle / "models")
    return [*folders, paths.site_data_folder() / "models"]


def name_from(text: str) -> str:
    """A valid name for a model that came from a file or repository called `text`."""
    return re.sub(r"[^\w.+-]+", "-", text.lower().removesuffix(".gguf")).strip(".-+") or "model"


class ModelStore:
    """A model's name is its file's, without `.gguf`. Case does not matter."""

    def __init__(self, folder: Path | None = None, shared: Sequence[Path] | None = None) -> None:
        self.folder = folder or own_folder()
        self.shared = shared_folders() if shared is None else list(shared)
        self._choice_file = self.folder / "choice.json"

    def _paths(self) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        for folder in (self.folder, *self.shared):
            with contextlib.suppress(OSError):
                for path in sorted(folder.iterdir()):
                    if path.suffix.lower() == ".gguf" and not path.name.startswith("."):
                        paths.setdefault(path.stem.lower(), path)
        return paths

    def inspect(self, name: str, path: Path) -> StoredModel:
        shared = path.parent != self.folder
        try:
            return StoredModel(name, path, shared, read_header(path))
        except ModelError as error:
            return StoredModel(name, path, shared, None, str(error))

    def models(self) -> list[StoredModel]:
        return [self.inspect(name, path) for name, path in self._paths().items()]

    def fingerprint(self) -> object:
        """Cheap to take, and different whenever the default chat model may be."""
        stamps = []
        for path in self._paths().values():
            with contextlib.suppress(OSError):
                stamps.append((path, path.stat().st_mtime_ns))
        return self.chosen(), stamps

    def get(self, name: str) -> StoredModel | None:
        path = self._paths().get(name.lower())
        return self.inspect(name.lower(), path) if path else None

    def locate(self, choice: str) -> Path:
        """The file that an installed model's name, or a path, stands for."""
        paths = self._paths()
        if choice.lower() in paths:
            return paths[choice.lower()]
        path = Path(os.path.expanduser(choice))
        if os.path.isfile(path):
            return path.absolute()
        if choice.lower() in CATALOG:
            raise ModelError(
                f"The model {choice} is not installed. "
                f"Get it with `scrubjay models download {choice.lower()}`."
            )
        if choice and os.path.isdir(path):
            raise ModelError(
                f"{choice} is a folder. Name a .gguf file in it, or if it holds safetensors, "
                "use `scrubjay models convert` on it."
            )
        close = difflib.get_close_matches(choice.lower(), [*paths, *CATALOG], n=1)
        hint = f"Did you mean {close[0]}?" if close else "`scrubjay models` lists them."
        raise ModelError(f"There is no model or file called {choice!r}. {hint}")

    def _installed(self, name: str) -> StoredModel:
        if model := self.get(name):
            return model
        raise ModelError(f"No model called {name!r} is installed. `scrubjay models` lists them.")

    # Choosing

    def chosen(self) -> str | None:
        """The name that the user gave to `choose`."""
        try:
            stored = json.loads(self._choice_file.read_bytes())
            return str(stored["chat"]) if stored["format"] == _CHOICE_FORMAT else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def choose(self, name: str | None) -> None:
        """Set the default chat model: a name, `NO_MODEL`, or None for the best installed."""
        if name is not None and name != NO_MODEL:
            model = self._installed(name)
            if read_header(model.path).purpose == "operations":
                raise ModelError(f"{name} answers operations for predictions; it cannot chat.")
            name = model.name
        try:
            if name is None:
                self._choice_file.unlink(missing_ok=True)
            else:
                self.folder.mkdir(parents=True, exist_ok=True)
                with replacing(self._choice_file) as draft:
                    draft.write_text(json.dumps({"format": _CHOICE_FORMAT, "chat": name}))
        except OSError as error:
            raise self.unwritable(error) from None

    def default_chat_model(self, among: list[StoredModel] | None = None) -> StoredModel | None:
        """`among` is what `models` gave, for a caller that has it already."""
        chosen = self.chosen()
        if chosen == NO_MODEL:
            return None
        ranked = [
            ((model.name == chosen, *_strength(model.name, model.header)), model)
            for model in (self.models() if among is None else among)
            if model.header and (model.header.purpose == "chat" or model.name == chosen)
        ]
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    # Changing

    def unwritable(self, error: OSError) -> ModelError:
        return ModelError(
            f"{error.filename or self.folder} cannot be written: {error.strerror or error}. "
            "Set SCRUBJAY_MODELS to a folder of your own that has room."
        )

    def workshop(self, name: str) -> Path:
        """Where the unfinished files of a model are kept, on the same disk as the finished one."""
        return self.folder / ".unfinished" / name_from(name)

    def unfinished(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob(".unfinished/*") if path.is_dir())

    def check_new_name(self, name: str) -> None:
        if name != name_from(name) or len(name) > 120 or name in (BUNDLED, NO_MODEL, "auto"):
            raise ModelError(
                f"A model cannot be called {name!r}. Use lower-case letters, digits, '.' and '-', "
                f"and not {BUNDLED}, {NO_MODEL} or auto."
            )
        existing = self.get(name)
        if existing and existing.header and not existing.shared:
            raise ModelError(
                f"A model called {name} is already installed. Remove it first, or use another name."
            )

    def adopt(self, file: Path, name: str, monitor: Monitor = UNWATCHED) -> StoredModel:
        """Move a finished file out of the workshop. It appears whole or not at all."""
        read_header(file)
        checksum = compute_checksum(file, monitor)
        path = file.replace(self.folder / f"{name}.gguf")
        note_checksum(path, checksum)
        return self.inspect(name, path)

    def remove(self, name: str) -> None:
        """Delete a model, and what there is of an unfinished download."""
        if name.lower() == BUNDLED:
            raise ModelError("The bundled model is a part of Scrubjay, so it stays.")
        unfinished = self.workshop(name)
        if unfinished.is_dir():
            shutil.rmtree(unfinished, ignore_errors=True)
            if self.get(name) is None:
                return
        model = self._installed(name)
        if model.shared:
            raise ModelError(f"{name} is in the shared folder {model.path.parent}, so it stays.")
        try:
            model.path.unlink()
            checksum_file(model.path).unlink(missing_ok=True)
        except OSError as error:
            raise ModelError(f"{model.path} cannot be removed: {error.strerror}.") from None
        if self.chosen() == model.name:
            self.choose(None)

    def verify(self, choice: str, monitor: Monitor = UNWATCHED) -> bool:
        """Raise if the model is damaged. False if there was no checksum to hold it to."""
        path = self.locate(choice)
        read_header(path)
        noted = noted_checksum(path)
        if noted and compute_checksum(path, monitor) != noted:
            raise damaged(path, "its contents have changed since it was installed")
        return noted is not None


def _strength(name: str, header: Header) -> tuple[int, int]:
    """Larger is better, and at this work a model trained on code is worth one twice its size."""
    return header.parameters * (2 if "code" in name else 1), header.size
