"""The Predicted column of the Variables pane."""

from dataclasses import replace
from typing import TYPE_CHECKING

from scrubjay.assistant.expectations.expectation import Expectation
from scrubjay.recording.state import State
from scrubjay.recording.text import shared_start
from scrubjay_app.gui.features.prediction.expectations import Expectations
from scrubjay_app.gui.features.prediction.predictions import Predictions
from scrubjay_app.gui.shell.contributions import LINE_ROW, Cell
from scrubjay_app.gui.shell.workbench import Workbench

if TYPE_CHECKING:
    from scrubjay.prediction.comparison import Comparison
    from scrubjay.prediction.parts import PredictedPart


def differing_part(text: str, other: str) -> tuple[int, int]:
    """The slice of `text` between what the two share at their starts and at their ends."""
    start = shared_start(text, other)
    shared_end = shared_start(text[start:][::-1], other[start:][::-1])
    stop = len(text) - shared_end
    # Half a number or half a word is hard to read.
    while start and text[start - 1].isalnum():
        start -= 1
    while stop < len(text) and text[stop].isalnum():
        stop += 1
    return (start, stop) if start < stop else (max(start - 1, 0), min(stop + 1, len(text)))


class PredictedColumn:
    """At the step where the run went wrong it shows what was expected, not a tick for the bug."""

    def __init__(
        self, bench: Workbench, predictions: Predictions, expectations: Expectations
    ) -> None:
        self._expectations = expectations
        self._playhead = bench.playhead
        self._predictions = predictions
        self._latest: tuple[Comparison | None, list[PredictedPart]] = None, []

    def _expectation(self, step: int) -> Expectation | None:
        shown = self._expectations.fitting
        return shown if shown and shown.is_imagined and shown.step == step else None

    @property
    def title(self) -> str:
        return "Expected" if self._expectation(self._playhead.step) else "Predicted"

    def shown(self) -> bool:
        return self._predictions.shown

    def cell(self, step: int, name: str) -> Cell | None:
        if expectation := self._expectation(step):
            return _expected_cell(expectation, name)
        comparison, state = self._predictions.comparison(step), self._playhead.state
        if comparison is None or state is None or state.step.event == "return":
            return None
        if self._latest[0] is not comparison:
            self._latest = comparison, _changing(comparison, state)
        changing = self._latest[1]
        if name == LINE_ROW:
            return _line_cell(comparison, says_confidence=not changing)
        if (part := next((part for part in changing if part.name == name), None)) is None:
            return None
        text = part.predicted or "not set"
        emphasis = None if part.same else differing_part(text, part.actual or "")
        return replace(_judged(text, text, part.same, comparison, True), emphasis=emphasis)


def _expected_cell(expectation: Expectation, name: str) -> Cell | None:
    tip = f"A guess at what was meant: {expectation.expected}"
    if name == LINE_ROW and not expectation.differences:
        return Cell(expectation.expected, badge="≠", tip=tip)
    for each in expectation.differences:
        if each.name == name:
            text = each.expected or "not set"
            return Cell(text, badge="≠", tip=tip, emphasis=differing_part(text, each.actual or ""))
    return None


def _changing(comparison: "Comparison", state: State) -> list["PredictedPart"]:
    """A variable that stays as it is, and was expected to, is not worth a cell."""
    from scrubjay.prediction.snapshots import LONGEST_TEXT

    variables = state.frame.variables

    def stays(part: "PredictedPart") -> bool:
        bound = part.same and part.name in variables
        return bound and part.actual == state.text(variables[part.name], LONGEST_TEXT)

    return [part for part in comparison.parts if part.kind == "variable" and not stays(part)]


def _line_cell(comparison: "Comparison", says_confidence: bool) -> Cell:
    from scrubjay.prediction.wording import place_text

    if (state := comparison.prediction.state) is None or not comparison.parts:
        text = "in part" if comparison.prediction.missing else "no guess"
        return Cell(text, "muted", tip=comparison.prediction.reason)
    same = all(part.same for part in comparison.parts if part.kind != "variable")
    unwinds = state.event == "return" and state.value is None
    text = str(state.line) if state.event == "line" else "leaves" if unwinds else state.event
    return _judged(text, place_text(state), same, comparison, says_confidence)


def _judged(
    text: str, in_full: str, same: bool, comparison: "Comparison", says_confidence: bool
) -> Cell:
    from scrubjay.prediction.surprises import surprise
    from scrubjay.prediction.wording import MISMATCH_NOTE, SIGNS, percent

    tip, badge = f"Predicted: {in_full}", SIGNS["match" if same else "mismatch"]
    if comparison.prediction.needs_model:
        sure = percent(comparison.prediction.confidence)
        tip += f"\nThe model was {sure} confident."
        badge += f" {sure}" * (says_confidence and not same)
    if same:
        return Cell(text, "muted", badge, tip)
    return Cell(text, badge=badge, tip=f"{tip}\n\n{surprise(comparison) or MISMATCH_NOTE}")
