"""How one run of a candidate went."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from scrubjay.assistant.edits.scope import Types

FileLine: TypeAlias = tuple[str, int]
"""A file's name within the project, and a line of it."""

NEVER_ENDS = "never ends"


@dataclass(frozen=True)
class Fault:
    """One failed check."""

    kind: str
    """An exception's name, `never ends`, `wrong output` or `wrong value`."""
    message: str = ""
    places: Sequence[FileLine] = ()
    """The calls that led to it, outermost first."""
    check: str = ""
    call: str = ""
    """The latest call from the tests into the program, with its result."""

    def __str__(self) -> str:
        where = " at {}:{}".format(*self.places[-1]) if self.places else ""
        if self.kind == NEVER_ENDS:
            return f"still running{where} when it was stopped"
        return f"{self.kind}{where}" + (f": {self.message}" if self.message else "")


@dataclass(frozen=True)
class CheckResults:
    checks: tuple[bool, ...]
    faults: tuple[Fault, ...] = ()
    """The first few."""
    complete: bool = True
    """False if it was stopped before its end."""
    output: str = ""
    longest_seconds: float = 0.0
    """Processor time, of the slowest check that finished."""
    results: Sequence[str] = ()
    """Of the further inputs, if any were given."""
    asked_for_input: bool = False
    """Whether it was counted as passing because it got as far as input that nobody gave."""
    # The rest is filled in by a watched run.
    lines: Mapping[FileLine, tuple[int, int]] = field(default_factory=dict)
    """How many failing and how many passing checks ran each line."""
    types: Mapping[str, Types] = field(default_factory=dict)
    calls: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Lists of arguments, as literals, by `file:function`."""
    tests: Mapping[str, bool] = field(default_factory=dict)
    """Whether each test of pytest or unittest passed."""
    loaded: Sequence[str] = ()
    libraries: Mapping[str, str] = field(default_factory=dict)
    """Modules from outside the project's copy, with their files."""

    @property
    def passed(self) -> bool:
        return self.complete and all(self.checks)

    @property
    def failed(self) -> int:
        return self.checks.count(False)

    @property
    def stalled(self) -> bool:
        return any(fault.kind == NEVER_ENDS for fault in self.faults)

    def cures(self, before: "CheckResults") -> int:
        """How many checks pass that did not before."""
        pairs = itertools.zip_longest(self.checks, before.checks, fillvalue=False)
        return sum(now and not then for now, then in pairs)

    def breaks(self, before: "CheckResults") -> int:
        return before.cures(self)


def compare_output(got: str, wanted: str) -> tuple[tuple[bool, ...], tuple[Fault, ...]]:
    """Line by line, without regard to line ends, or to space at the end of a line or the whole."""
    texts = (text.removeprefix("\ufeff").rstrip() for text in (got, wanted))
    pairs = list(itertools.zip_longest(*([x.rstrip() for x in t.splitlines()] for t in texts)))
    checks = tuple(line == other for line, other in pairs)
    if all(checks):
        return checks, ()
    number = checks.index(False)
    line, other = ("missing" if text is None else repr(text[:200]) for text in pairs[number])
    return checks, (Fault("wrong output", f"line {number + 1} is {line}, and should be {other}"),)
