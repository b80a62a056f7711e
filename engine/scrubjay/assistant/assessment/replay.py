"""Recording a student's function on its counterexample, to show where it goes wrong."""

import os
from dataclasses import dataclass
from pathlib import Path

from scrubjay.assistant.assessment.assessor import Assessment
from scrubjay.assistant.assessment.programs import InputCounterexample
from scrubjay.assistant.assessment.submissions import Submission
from scrubjay.assistant.calls.definitions import Definitions
from scrubjay.assistant.calls.differences import Counterexample
from scrubjay.assistant.fixing.reason import find_reason
from scrubjay.errors import ScrubjayError
from scrubjay.files import write_whole
from scrubjay.recording.capture.run import SupervisedRun
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay.source.source_file import without_coding_line

_LIMITS = Limits(steps=5000, seconds=20)


@dataclass(frozen=True)
class RecordedFailure:
    recording: Path
    step: int
    text: str
    """What goes wrong at that step."""


def replay(assessment: Assessment, folder: Path, python: str | None = None) -> RecordedFailure:
    """With a fix, that is where the run parts from the fixed one. Otherwise it is its end."""
    found, submission = assessment.counterexample, assessment.submission
    if found is None:
        raise ScrubjayError(f"No call was found on which {submission.name} goes wrong.")
    texts = {"student": submission.text, "fixed": assessment.fixed_text}
    paths = [
        _record(found, text, submission, folder / name, python)
        for name, text in texts.items()
        if text is not None
    ]
    with Recording.open(paths[0]) as own:
        least_depth = 0 if isinstance(found, InputCounterexample) else 1
        ends = [s for s in own.steps() if s.event in ("exception", "return")]
        ends = [step for step in ends if step.depth >= least_depth]
        crashes = [step for step in ends if step.event == "exception" and found.seen.raises]
        last = next(iter([*crashes, *ends[-1:]]), None)
        end = last.index if last and own.ending.outcome != "limit" else max(0, len(own) - 1)
        for path in paths[1:]:
            with Recording.open(path) as fixed:
                if reason := find_reason(own, fixed, end, lambda *_: False):
                    return RecordedFailure(paths[0], reason.step, reason.text)
    return RecordedFailure(paths[0], end, str(found))


def _record(
    found: Counterexample, text: str, submission: Submission, folder: Path, python: str | None
) -> Path:
    folder.mkdir(parents=True)
    script = folder / f"{submission.path.stem}.py"
    neighbours = {str(path.resolve().parent) for path in submission.imported_neighbours}
    is_program = isinstance(found, InputCounterexample)
    program = text if is_program else found.program(Definitions(text))
    write_whole(script, without_coding_line(program).encode())
    settings = RunSettings(
        script=script,
        directory=folder,
        python=python,
        input=found.call if is_program else "",
        random_seed=0 if is_program else None,
        environment={"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": os.pathsep.join(neighbours)},
        limits=_LIMITS,
    )
    SupervisedRun(settings, script.with_suffix(".jay")).wait()
    return script.with_suffix(".jay")
