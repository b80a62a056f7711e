"""The Predicted column of the Variables pane."""

from dataclasses import replace
from typing import TYPE_CHECKING

from scrubjay_app.gui.contributions import LINE_ROW, Cell
from scrubjay_app.gui.prediction.predictions import Predictions
from scrubjay_app.gui.workbench import Workbench

if TYPE_CHECKING:
    from scrubjay.prediction.comparison import Comparison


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
        comparison, state = self._predictions.comparison(step), self._playhead.state
        if comparison is None or state is None or state.step.event == "return":
            return None
        if name == LINE_ROW:
            return _line_cell(comparison)
        from scrubjay.prediction.snapshots import LONGEST_TEXT

        part = next((p for p in comparison.parts if (p.kind, p.name) == ("variable", name)), None)
        variables = state.frame.variables
        now = state.text(variables[name], LONGEST_TEXT) if name in variables else None
        # A variable that stays as it is, and was expected to, is not worth a cell.
        if part is None or (part.same and part.actual == now):
            return None
        text = part.predicted or "not set"
        emphasis = None if part.same else differing_part(text, part.actual or "")
        return replace(_judged(text, text, part.same, comparison), emphasis=emphasis)


def _line_cell(comparison: "Comparison") -> Cell:
    from scrubjay.prediction.wording import percent, place_text

    prediction = comparison.prediction
    if (state := prediction.state) is None or not comparison.parts:
        return Cell("no guess", "muted", tip=prediction.reason)
    same = all(part.same for part in comparison.parts if part.kind != "variable")
    text = str(state.line) if state.event == "line" else state.event
    cell = _judged(text, place_text(state), same, comparison)
    sure = f" {percent(prediction.confidence)}" if prediction.needs_model else ""
    return replace(cell, badge=cell.badge + sure)


def _judged(text: str, in_full: str, same: bool, comparison: "Comparison") -> Cell:
    from scrubjay.prediction.wording import MISMATCH_NOTE, SIGNS, percent

    prediction = comparison.prediction
    tip = f"Predicted: {in_full}"
    if prediction.needs_model:
        tip += f"\nThe model was {percent(prediction.confidence)} confident."
    sign = SIGNS["match" if same else "mismatch"]
    return Cell(text, badge=sign, tip=tip if same else f"{tip}\n\n{MISMATCH_NOTE}")
