"""Which predictor a model makes."""

from scrubjay.errors import ModelError
from scrubjay.prediction.direct import DirectPredictor
from scrubjay.prediction.neural import NeuralPredictor
from scrubjay.prediction.operations import OperationModel
from scrubjay.prediction.predictions import Predictor
from scrubjay.prediction.transcript_model import TranscriptModel
from scrubjay_app.model_choice import Models


def choose_predictor(models: Models, choice: str | None, walk: bool = False) -> Predictor:
    """A language model predicts whole states, unless `walk` has it answer single operations."""
    if walk or models.kind(choice) == "operation":
        return NeuralPredictor(choose_operation_model(models, choice))
    if (model := models.language_model(choice)) is None:
        raise ModelError("Predicting needs a model. Leave out --model to use the bundled one.")
    return DirectPredictor(model)


def choose_operation_model(models: Models, choice: str | None) -> OperationModel:
    if models.kind(choice) == "operation":
        return models.operation_model(choice)
    if (model := models.language_model(choice)) is None:
        raise ModelError("Predicting needs a model. Leave out --model to use the bundled one.")
    return TranscriptModel(model)
