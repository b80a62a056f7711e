"""How each test of a pytest or unittest run went."""

from dataclasses import dataclass

from scrubjay.recording.recording import Note, Recording


@dataclass(frozen=True)
class Verdict:
    name: str
    outcome: str
    """`passed`, `failed`, `error`, `skipped`, or for an expected failure `xfailed` or `xpassed`."""
    steps: range
    step: int
    """Where it failed, or else where it began."""
    problem: str
    library: str | None = None
    """As `Failure.library`."""

    @property
    def failed(self) -> bool:
        return self.outcome in ("failed", "error")


def verdicts(recording: Recording) -> list[Verdict]:
    return [_verdict(note) for note in recording.notes("test")]


def failing_step(recording: Recording) -> int | None:
    """The exception that ended the run, or else the one that failed the first failing test."""
    failure = recording.ending.failure
    if failure and failure.step is not None:
        return failure.step
    steps = (verdict.step for verdict in verdicts(recording) if verdict.failed)
    return next((step for step in steps if 0 <= step < len(recording)), None)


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
        str(failure["library"]) if failure.get("library") else None,
    )
