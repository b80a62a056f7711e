"""Keeping a reply short, whatever the size of the run, and saying what was left out."""

import time
from collections.abc import Callable, Iterable
from pathlib import PurePath

from scrubjay.errors import Cancelled
from scrubjay.monitor import Monitor
from scrubjay.recording.recording import Recording
from scrubjay.session.locations import short_name

VALUE_LIMIT = 160
LONGEST_REPLY = 8_000
MOST_ROWS = 25
_SECONDS = 30


def patience() -> Monitor:
    deadline = time.monotonic() + _SECONDS
    return Monitor(cancelled=lambda: time.monotonic() > deadline)


def bounded(text: str) -> str:
    """Lone surrogates, which a program's text may hold and JSON readers refuse, are escaped."""
    text = text.encode("utf-8", "backslashreplace").decode()
    if len(text) <= LONGEST_REPLY:
        return text
    kept = text[: LONGEST_REPLY - 60]
    return f"{kept.rpartition(chr(10))[0] or kept}\n… cut here. Ask about a smaller part."


def place(recording: Recording, file: str, line: int) -> str:
    """From the run's working directory where possible, so that an agent can open the file."""
    path, folder = PurePath(file), recording.settings.directory
    inside = folder is not None and path.is_relative_to(folder)
    name = path.relative_to(folder).as_posix() if folder and inside else short_name(recording, file)
    return f"{name}:{max(1, line)}"


def at(recording: Recording, index: int) -> str:
    step = recording.step(index)
    return f"step {index} ({place(recording, step.file, step.line)})"


def listing(
    find: Callable[[Monitor], Iterable[tuple[int, str]]], nothing: str, most: int = MOST_ROWS
) -> str:
    """The first rows that a search finds in time. Each comes with its step, to go on from."""
    rows: list[str] = []
    room = LONGEST_REPLY - 1000
    try:
        for step, text in find(patience()):
            room -= len(text := bounded(text)) + 1
            if len(rows) == most or (rows and room < 0):
                return "\n".join([*rows, f"… there are more. Go on with from_step={step}."])
            rows.append(text)
    except Cancelled:
        rows.append(f"… stopped after {_SECONDS} seconds, before the end. Try a later from_step.")
    return "\n".join(rows) or nothing
