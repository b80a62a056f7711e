"""The tools that ask the neural debugger. Each reply says that it is a guess."""

from collections.abc import Mapping
from itertools import islice

from scrubjay.assistant.expectations.expectation import supposing
from scrubjay.assistant.expectations.expecting import expect
from scrubjay.assistant.expectations.wanted import Wanted
from scrubjay.assistant.expectations.wording import GUESS_NOTE
from scrubjay.assistant.prompting import capped
from scrubjay.assistant.tools.replies import VALUE_LIMIT, patience, place
from scrubjay.errors import Cancelled
from scrubjay.navigation.moves import running_line
from scrubjay.prediction.operations import OperationModel
from scrubjay.prediction.what_if import WhatIfChange, imagine
from scrubjay.prediction.wording import percent
from scrubjay.recording.recording import Recording

_IMAGINED_STEPS = 500
_MOST_SHOWN = 3


def expectations(
    recording: Recording, model: OperationModel, wanted: Wanted | None, seconds: float
) -> str:
    findings = expect(recording, model, wanted=wanted, budget=seconds)
    lines = [findings.failure, findings.note]
    for each in findings.expectations[:_MOST_SHOWN]:
        lines += [
            f"step {each.step} ({place(recording, each.file, each.line)}): {each.source}",
            f"  expected: {each.expected}" * each.is_imagined,
            f"  actual: {each.actual}",
            "" if each.meant is None else f"  {supposing(each)}: {each.meant}",
            f"  {percent(each.confidence)} sure. {each.support}",
        ]
    if findings.guesses:
        lines.append(GUESS_NOTE)
    return "\n".join(filter(None, lines))


def what_if(
    recording: Recording, model: OperationModel, step: int, variables: Mapping[str, str]
) -> str:
    """How the step's call would end if its variables held these literals before its line ran."""
    start = recording.step(running_line(recording, step))
    future = imagine(recording, model, start.index, WhatIfChange(variables), patience())
    try:
        for imagined in islice(future, _IMAGINED_STEPS):
            guess, state = imagined.prediction, imagined.prediction.state
            if state is None:
                return f"The predictor cannot tell: {guess.reason}"
            ends = state.event in ("return", "exception") and imagined.depth <= start.depth
            if ends or state.event == "exit":
                verb = {"return": "returns", "exception": "raises", "exit": "ends:"}[state.event]
                what = f"{start.function} {verb} {capped(state.value or '', VALUE_LIMIT)}"
                where = f" at line {state.line}" if state.line else ""
                return f"Predicted, not run: {what}{where} ({percent(guess.confidence)} sure)."
    except Cancelled:
        return "The predictor ran out of time."
    return f"Predicted, not run: {start.function} does not return within {_IMAGINED_STEPS} steps."
