"""Steps, and the places in the source where they happen."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Event: TypeAlias = Literal["call", "line", "return", "exception"]
Detail: TypeAlias = Literal["", "resume", "yield", "unwind"]
"""A call that resumes a generator; a return that only suspends, or that an exception forces."""


@dataclass(frozen=True, slots=True)
class Code:
    """A function, class body, comprehension or module."""

    name: str
    qualified_name: str
    file: str
    first_line: int
    module: str
    kind: Literal["module", "class", "function", "generator", "coroutine"]
    parameters: tuple[str, ...]
    variables: tuple[str, ...]
    """Parameters, locals and closure variables. Empty for a module or a class body."""
    free_variables: tuple[str, ...]
    lines: tuple[int, ...] = field(default=(), compare=False)
    """In the order of its bytecode. Empty in format 1."""


@dataclass(frozen=True, slots=True)
class Site:
    """What happened and where. The many steps of a loop share a few sites."""

    code: Code
    line: int
    event: Event
    detail: Detail


@dataclass(frozen=True, slots=True)
class Lane:
    """One stack of frames: a thread's, an asyncio task's or a greenlet's."""

    name: str
    kind: Literal["thread", "task", "greenlet"]
    thread: int
    """The lane of the thread that it runs on. For a thread, its own."""


@dataclass(frozen=True, slots=True)
class Step:
    """One event of the run. A `line` step comes before its line runs."""

    index: int
    site: Site
    frame: int
    """The frame's number. A generator keeps one across its yields."""
    depth: int
    """How many recorded frames are below it in its lane. Calls and returns count as inside."""
    thread: int
    """Its lane: an index into `Recording.lanes` and `Recording.threads`. The main thread is 0."""

    @property
    def event(self) -> Event:
        return self.site.event

    @property
    def detail(self) -> Detail:
        return self.site.detail

    @property
    def is_await(self) -> bool:
        """A coroutine pauses here, or goes on: to its author, it has not left the line."""
        return self.site.code.kind == "coroutine" and self.detail in ("yield", "resume")

    @property
    def line(self) -> int:
        return self.site.line

    @property
    def file(self) -> str:
        return self.site.code.file

    @property
    def function(self) -> str:
        return self.site.code.name


def is_expression_name(function: str) -> bool:
    """That of a lambda or a comprehension, which has a frame but no statements of its own."""
    return function.startswith("<") and function != "<module>"
