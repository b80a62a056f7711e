"""Why the neural debugger and the run disagree."""

from collections.abc import Iterator

from scrubjay.assistant.explaining.account import Fact, code
from scrubjay.assistant.prompting import capped
from scrubjay.prediction.comparison import Comparison
from scrubjay.prediction.surprises import surprise
from scrubjay.prediction.wording import MISMATCH_NOTE, percent


def mismatch_account(comparison: Comparison) -> Iterator[Fact]:
    prediction = comparison.prediction
    if comparison.verdict == "abstained":
        yield Fact(f"The neural debugger made no prediction here. {prediction.reason}")
        return
    if comparison.verdict == "match":
        yield Fact("The neural debugger predicted exactly that.")
        return
    for part in comparison.differences[:4]:
        what = {"variable": code(part.name), "line": "the next line", "event": "the next event"}
        guess, truth = (code(capped(str(text), 60)) for text in (part.predicted, part.actual))
        subject = what.get(part.kind, "the result")
        text = f"The neural debugger expected {subject} to be {guess}; it was {truth}."
        yield Fact(text, comparison.target)
    if sentence := surprise(comparison):
        yield Fact(sentence)
        return
    if prediction.chain:
        weakest = min(prediction.chain, key=lambda working: working.confidence)
        answer = f"{code(weakest.question)} → {code(weakest.answer)}"
        yield Fact(f"Its least certain working was {answer}, at {percent(weakest.confidence)}.")
    yield Fact(MISMATCH_NOTE)
