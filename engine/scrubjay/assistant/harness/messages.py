"""What the checker and the harness say to each other. Files are named from the project's root."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

Ending = Literal["ended", "raised", "stalled", "gave up"]


class HarnessSetup(TypedDict):
    root: str
    module: str | None
    """None to run a script."""
    words: Sequence[str]
    """The module's arguments, or the script and its arguments."""
    add_directory: bool
    """Whether the working directory goes on `sys.path`, as it does with `python -m`."""
    input: str
    seed: int
    focus: Sequence[str]
    """If there are any, only these tests are run."""
    first: Sequence[str]
    """The tests of these files are run before the others."""
    preload: Sequence[str]
    precompile: Sequence[str]
    checks: Mapping[str, Sequence[str]]
    """The lines of each file that are asserts, after whose failure the run goes on."""
    tests: Mapping[str, Sequence[int]]
    """The first lines of each file's test functions."""


class WantedValueRequest(TypedDict):
    file: str
    function: str
    call: int
    line: int
    event: str
    expression: str
    literal: str


class HarnessRequest(TypedDict):
    reuse: bool
    """Whether the process may go on to serve the next request."""
    stall_seconds: float
    most_failures: int
    most_seconds: float | None
    """No further check is begun after this much processor time."""
    watch: bool
    wanted: WantedValueRequest | None
    output: bool
    probe: tuple[str, str, Sequence[str]] | None


class FailedCheck(TypedDict):
    kind: str
    message: str
    places: Sequence[tuple[str, int]]
    check: str
    call: str


class Watched(TypedDict):
    lines: Sequence[tuple[str, int, int, int]]
    """A file, a line, and how many failing and how many passing checks ran it."""
    types: Mapping[str, Mapping[str, Sequence[str]]]
    calls: Mapping[str, Sequence[str]]
    seen: Sequence[tuple[bool, str]]
    """At each visit to the wanted value's place: whether it was right, and what it was."""
    tests: Mapping[str, bool]
    loaded: Sequence[str]
    libraries: Mapping[str, str]


class HarnessReply(TypedDict):
    ending: Ending
    passed: Sequence[bool]
    failures: Sequence[FailedCheck]
    longest_seconds: float
    output: str
    results: Sequence[str]
    """Of the probe, if there was one."""
    watched: Watched | None
