"""The direct predictor: a language model gives the state after an action in one go."""

import math
from collections.abc import Callable

from scrubjay.language_model import LanguageModel, Message, Sampling
from scrubjay.monitor import Monitor
from scrubjay.prediction.dialogue import opening, read_state
from scrubjay.prediction.predictions import Action, Prediction, Snapshot, Working, is_inverse
from scrubjay.prediction.snapshots import recorded_snapshot
from scrubjay.recording.recording import Recording

_REPLY_TOKENS = 160
_PASTS = 3

# A model that was never tuned on trajectories learns the form from these.
_EXAMPLES = (
    Message(
        "user",
        "1 def grow(xs, n):\n2     xs.append(n + 1)\n3     return len(xs)\n\n"
        "line 2: xs.append(n + 1)\nin grow\nxs = [7]\nn = 4\nstep over",
    ),
    Message("assistant", "line 3: return len(xs)\nxs = [7, 5]"),
    Message("user", "step over"),
    Message("assistant", "return 3: return len(xs)\n-> 2"),
)


class DirectPredictor:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        # A trajectory has one program, so a tuned model would go on with the examples'.
        self._examples = () if model.knows_trajectories else _EXAMPLES

    @property
    def identity(self) -> str:
        return f"{self._model.identity}/direct-1"

    def predict(
        self,
        recording: Recording,
        step: int,
        action: Action = "step-over",
        line: int | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> Prediction:
        present = recorded_snapshot(recording.state(step))
        question = opening(
            recording.sources, present, action, present.line if line is None else line
        )
        messages = [*self._examples, Message("user", question)]
        needed = sum(self._model.count_tokens(message.text) + 16 for message in messages)
        if needed + _REPLY_TOKENS > self._model.context_tokens:
            return Prediction(None, reason="The state does not fit in the model's context.")
        offers: list[tuple[Snapshot, Working]] = []
        for attempt in range(_PASTS if is_inverse(action) else 1):
            sampling = Sampling(_REPLY_TOKENS, 0.8 if attempt else 0.0, attempt, ("\n\n",))
            monitor = Monitor(cancelled=cancelled)
            pieces = list(self._model.reply(messages, sampling, monitor))
            monitor.check()
            reply = "".join(piece.text for piece in pieces)
            confidence = math.exp(sum(piece.log_probability for piece in pieces))
            state = read_state(reply, present)
            if state and all(state != offered for offered, _ in offers):
                offers.append((state, Working(question.rpartition("\n")[2], reply, confidence)))
        if not offers:
            return Prediction(None, reason="The model's reply is not a state.")
        states, chain = zip(*offers, strict=True)
        return Prediction(states[0], chain[0].confidence, chain=chain, alternatives=states[1:])
