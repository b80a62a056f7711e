"""Where a recording opens."""

from scrubjay.navigation.flow.imports import after_imports
from scrubjay.navigation.flow.verdicts import verdicts
from scrubjay.recording.recording import Recording


def first_look(recording: Recording) -> int:
    """The first failing test, the exception that ended it, where it was cut off, or else its
    first line after any long imports."""
    ending = recording.ending
    if failure := next((verdict for verdict in verdicts(recording) if verdict.failed), None):
        return failure.step
    if ending.failure and ending.failure.step is not None:
        return ending.failure.step
    if ending.outcome not in ("finished", "exited"):
        return len(recording) - 1
    start = after_imports(recording)
    return next(
        (step.index for step in recording.steps(start, start + 5) if step.event == "line"), start
    )
