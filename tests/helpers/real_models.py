"""A real chat model for tests, downloaded and converted once by Scrubjay's own code.

It is kept in the user's cache, or in SCRUBJAY_TEST_MODELS. Where SCRUBJAY_TEST_EVERYTHING is set,
as it is by `bootstrap.py test`, a test whose needs are not met fails instead of being skipped.
"""

import importlib.util
import os
import shutil
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

from scrubjay.errors import ModelError
from scrubjay_models.catalog import CATALOG
from scrubjay_models.installing import convert_model, download_checkpoint
from scrubjay_models.store import ModelStore

NAME = "smollm2-135m"

# Read at import, before each test is given folders of its own.
FOLDER = Path(
    os.environ.get("SCRUBJAY_TEST_MODELS")
    or platformdirs.user_cache_path("scrubjay", appauthor=False) / "test-models"
)


def unmet(reason):
    if os.environ.get("SCRUBJAY_TEST_EVERYTHING"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require(module):
    if importlib.util.find_spec(module) is None:
        unmet(f"{module} is not installed; `python3 packaging/bootstrap.py test` installs it")


def smollm_checkpoint():
    """The folder of SmolLM2-135M-Instruct's safetensors."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    folder, unfinished = FOLDER / "checkpoint", FOLDER / "checkpoint.unfinished"
    with FileLock(FOLDER / "checkpoint.lock"):
        if not folder.exists():
            try:
                download_checkpoint(CATALOG[NAME].repository, unfinished)
            except ModelError as error:
                unmet(str(error))
            shutil.move(unfinished, folder)
    return folder


def smollm():
    """The path of SmolLM2-135M-Instruct as a Q8_0 GGUF. Tests must not change the file."""
    require("llama_cpp")
    checkpoint = smollm_checkpoint()
    store = ModelStore(FOLDER, shared=[])
    with FileLock(FOLDER / "gguf.lock"):
        model = store.get(NAME)
        if model is None or model.problem:
            model = convert_model(store, checkpoint, NAME, "Q8_0")
    return model.path
