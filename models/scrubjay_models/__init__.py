"""Scrubjay's models. Only names in `__all__` are a public interface."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrubjay import Predictor

__all__ = ["load_predictor"]


@contextmanager
def load_predictor(model: str | os.PathLike[str] | None = None) -> Iterator["Predictor"]:
    """The bundled neural debugger, or an installed model by name, or a GGUF by its path."""
    # Every part of this package passes through here, and most need none of these.
    from scrubjay.prediction.direct import DirectPredictor
    from scrubjay.prediction.neural import NeuralPredictor
    from scrubjay_models.bundled.weights import PACKAGED
    from scrubjay_models.header import read_header
    from scrubjay_models.runtime.language_model import LlamaLanguageModel
    from scrubjay_models.runtime.operation_model import LocalOperationModel
    from scrubjay_models.store import BUNDLED, ModelStore

    path = PACKAGED if model is None or model == BUNDLED else ModelStore().locate(os.fspath(model))
    if read_header(path).purpose == "operations":
        with closing(LocalOperationModel(path)) as operations:
            yield NeuralPredictor(operations)
    else:
        with closing(LlamaLanguageModel(path)) as language:
            yield DirectPredictor(language)
