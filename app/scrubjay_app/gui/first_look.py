"""Where a recording opens, and the results of the tests that it ran."""

from dataclasses import dataclass

from scrubjay.recording.recording import Note, Recording


@dataclass(frozen=True)
class Verdict:
    """How one test went."""

    name: str
    outcome: str
    steps: range
    step: int
    """Where it failed, or else where it began."""
    problem: str

    @property
    def failed(self) -> bool:
        return self.outcome in ("failed", "error")


def verdicts(recording: Recording) -> list[Verdict]:
    return [_verdict(note) for note in recording.notes("test")]


def first_look(recording: Recording) -> int:
    """The first failing test, the exception that ended it, where it was cut off, or its start."""
    ending = recording.ending
    if failure := next((verdict for verdict in verdicts(recording) if verdict.failed), None):
        return failure.step
    if ending.failure and ending.failure.step is not None:
        return ending.failure.step
    if ending.outcome not in ("finished", "exited"):
        return len(recording) - 1
    return next((step.index for step in recording.steps(0, 5) if step.event == "line"), 0)


def _verdict(note: Note) -> Verdict:
    """A note comes from a file, so its fields may be anything."""
    first, failure = note.data.get("first_step"), note.data.get("failure")
    failure = failure if isinstance(failure, dict) else {}
    steps = range(first if isinstance(first, int) else note.step, note.step + 1)
    step = failure.get("step")
    words = (failure.get("type_name"), failure.get("message"))
    return Verdict(
        str(note.data.get("name")),
        str(note.data.get("outcome")),
        steps,
        step if isinstance(step, int) else min(steps.start, note.step),
        ": ".join(str(each).partition("\n")[0] for each in words if each),
    )
