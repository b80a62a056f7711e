"""The Predicted column of the Variables pane."""

from scrubjay_app.gui.contributions import Cell
from scrubjay_app.gui.prediction.predictions import Predictions
from scrubjay_app.gui.workbench import Workbench


def _shared(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def differing_part(text: str, other: str) -> tuple[int, int]:
    """The slice of `text` between what the two share at their starts and at their ends."""
    start = _shared(text, other)
    shared_end = _shared(text[start:][::-1], other[start:][::-1])
    stop = len(text) - shared_end
    # Half a number or half a word is hard to read.
    while start and text[start - 1].isalnum():
        start -= 1
    while stop < len(text) and text[stop].isalnum():
        stop += 1
    return (start, stop) if start < stop else (max(start - 1, 0), min(stop + 1, len(text)))


class PredictedColumn:
    title = "Predicted"

    def __init__(self, bench: Workbench, predictions: Predictions) -> None:
        self._playhead = bench.playhead
        self._predictions = predictions

    def shown(self) -> bool:
        return self._predictions.shown

    def cell(self, step: int, name: str) -> Cell | None:
        """Only for a variable that changes, or was expected to."""
        from scrubjay.prediction.snapshots import LONGEST_TEXT
        from scrubjay.prediction.wording import MISMATCH_NOTE, SIGNS, percent

        comparison, state = self._predictions.comparison(step), self._playhead.state
        if comparison is None or state is None or state.step.event == "return":
            return None
        part = next((p for p in comparison.parts if (p.kind, p.name) == ("variable", name)), None)
        variables = state.frame.variables
        now = state.text(variables[name], LONGEST_TEXT) if name in variables else None
        if part is None or (part.same and part.actual == now):
            return None
        prediction = comparison.prediction
        text = part.predicted or "not set"
        sure = percent(prediction.confidence) if prediction.needs_model else ""
        tip = f"Predicted: {text}" + (f"\nThe model was {sure} confident." if sure else "")
        if part.same:
            return Cell(text, badge=f"{SIGNS['match']} {sure}".strip(), tip=tip)
        emphasis = differing_part(text, part.actual or "")
        badge = f"{SIGNS['mismatch']} {sure}".strip()
        return Cell(text, badge=badge, tip=f"{tip}\n\n{MISMATCH_NOTE}", emphasis=emphasis)
