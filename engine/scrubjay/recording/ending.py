"""How a run ended."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from scrubjay.processes.exit_status import crash_name
from scrubjay.recording.settings import MEGABYTE, Limits

Outcome: TypeAlias = Literal[
    "finished", "raised", "exited", "stopped", "limit", "tracing-lost", "cut-short"
]


@dataclass(frozen=True)
class Failure:
    """The exception that ended the program."""

    type_name: str
    message: str
    step: int | None
    """The `exception` step in the innermost recorded frame. None if no recorded frame saw it."""
    file: str | None = None
    line: int | None = None
    library: str | None = None
    """Where it was really raised, if that code was not recorded: `json.decoder:raw_decode`."""


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    exit_code: int | None
    """Negative for a signal. None if the recording has no proper end, or a child's is not known."""
    reason: str
    """One plain sentence for the user."""
    failure: Failure | None = None
    limit: str | None = None
    """The field of `Limits` that was passed."""
    seconds: float = 0.0
    bug: str | None = None
    """The recorder's own traceback, if it failed."""
    started_children: bool = False
    """Whether it started Python processes, whose steps are not in this recording."""


_LIMITS = {
    "steps": "{steps:,} steps",
    "seconds": "{seconds:g} seconds",
    "memory_bytes": "{memory_bytes:,.0f} MB of memory",
    "output_bytes": "{output_bytes:g} MB of output",
    "file_bytes": "{file_bytes:g} MB for the recording",
}


def limit_reached(
    name: str, limits: Limits, exit_code: int | None, goes_on: bool = False
) -> Ending:
    """`goes_on` says that only the recording was ended, and not the program."""
    values = {
        key: value / MEGABYTE if "bytes" in key else value for key, value in vars(limits).items()
    }
    amount = _LIMITS[name].format(**values)
    advice = "If it is not stuck in a loop, raise the limit."
    if name in ("steps", "file_bytes") and not goes_on:
        advice = f"{advice[:-1]}, or keep only its last steps (--keep-last)."
    reason = f"The {'recording' if goes_on else 'run'} was ended at its limit of {amount}. {advice}"
    return Ending("limit", exit_code, reason, limit=name)


def natural_ending(
    facts: Mapping[str, Any], exit_code: int | None, subject: str = "The program"
) -> Ending:
    """How a run that we did not end turned out, from what the recorder reported."""
    failure = Failure(**facts["failure"]) if "failure" in facts else None
    if failure is not None:
        failure = _with_suggestion(failure, facts.get("stderr", ""))
        message = failure.message.partition("\n")[0][:200]
        what = f"{failure.type_name}: {message}" if message else failure.type_name
        where = f" at line {failure.line} of {Path(failure.file).name}" if failure.file else ""
        ending = Ending("raised", exit_code, f"{subject} raised {what}{where}.", failure)
    elif crash := crash_name(exit_code or 0):
        reason = f"{subject} was killed by {crash}."
        ending = Ending("cut-short", exit_code, reason)
    elif exit_code == 0 and facts.get("end") == "finished":
        ending = Ending("finished", 0, f"{subject} finished.")
    else:
        status = "" if exit_code is None else f" with status {exit_code}"
        ending = Ending("exited", exit_code, f"{subject} exited{status}.")
    if "gap" not in facts:
        return ending
    step, why = facts["gap"]
    reason = f"{ending.reason} Steps are missing from step {step:,} on: {why}."
    if "bug" in facts:
        reason += " Please report it, with the traceback that `scrubjay info` shows."
    return replace(ending, outcome="tracing-lost", reason=reason, bug=facts.get("bug"))


def _with_suggestion(failure: Failure, stderr: str) -> Failure:
    """Python works out its "Did you mean" only as it prints the traceback."""
    said = re.escape(f"{failure.type_name}: {failure.message}")
    found = re.findall(rf"^{said}(\.? Did you [^\r\n]*)", stderr, re.MULTILINE)
    return replace(failure, message=failure.message + found[-1]) if found else failure


def ending_from_json(stored: Mapping[str, Any] | None, steps: int) -> Ending:
    if stored is None:
        reason = "The recording has no proper end: it was cut off, or is damaged from here on."
        return Ending("cut-short", None, reason)
    if stored["outcome"] not in get_args(Outcome):
        raise ValueError("no such outcome")
    failure = None
    if stored["failure"] is not None:
        fields = map(stored["failure"].get, Failure.__annotations__)
        type_name, message, step, file, line, library = fields
        step = int(step) if step in range(steps) else None
        failure = Failure(
            str(type_name),
            str(message),
            step,
            file and str(file),
            line and int(line),
            library and str(library),
        )
    exit_code = None if stored["exit_code"] is None else int(stored["exit_code"])
    limit = stored["limit"] and str(stored["limit"])
    seconds = float(stored["seconds"])
    reason, bug = str(stored["reason"]), stored.get("bug") and str(stored["bug"])
    ending = Ending(stored["outcome"], exit_code, reason, failure, limit, seconds, bug)
    return replace(ending, started_children=bool(stored.get("started_children")))
