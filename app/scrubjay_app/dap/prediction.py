"""The scope that shows what the neural debugger expects of the current line."""

from scrubjay.errors import ScrubjayError
from scrubjay.recording.state import State
from scrubjay_app.dap.wire import Json
from scrubjay_app.model_choice import Models

PREDICTED_SCOPE = "Predicted next state (a model's guess)"


class Guesses:
    """The model is started when the scope is first opened."""

    def __init__(self) -> None:
        self._models = Models()

    def rows(self, state: State) -> list[Json]:
        from scrubjay_app.predictor_choice import choose_predictor

        try:
            guess = choose_predictor(self._models, None).predict(state.recording, state.step.index)
        except ScrubjayError as error:
            return [_row("(no guess)", str(error))]
        if guess.state is None:
            return [_row("(no guess)", guess.reason)]
        event, line, value = guess.state.event, guess.state.line, guess.state.value
        leads_to = f"line {line}" if event == "line" else f"{event} {value or ''}".strip()
        rows = {"(next)": leads_to, "(confidence)": f"{guess.confidence:.0%}", **guess.state.locals}
        return [_row(name, text) for name, text in rows.items()]

    def close(self) -> None:
        self._models.close()


def _row(name: str, text: str) -> Json:
    hint = {"kind": "virtual", "attributes": ["readOnly"]}
    return {"name": name, "value": text, "variablesReference": 0, "presentationHint": hint}
