"""Where a recording opens."""

from scrubjay.recording.recording import Recording


def first_look(recording: Recording) -> int:
    """The exception that ended it, the last step if it was cut off, or else its first line."""
    ending = recording.ending
    if ending.failure and ending.failure.step is not None:
        return ending.failure.step
    if ending.outcome not in ("finished", "exited"):
        return len(recording) - 1
    first = recording.steps(0, min(len(recording), 5))
    return next((step.index for step in first if step.event == "line"), 0)
