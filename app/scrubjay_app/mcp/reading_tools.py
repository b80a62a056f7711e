"""The tools that run nothing. Their docstrings are what the client's model reads."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from scrubjay.assistant.expectations.wanted import Wanted
from scrubjay.assistant.tools import facts, guesses
from scrubjay.assistant.tools.replies import MOST_ROWS
from scrubjay.errors import ScrubjayError
from scrubjay_app.mcp.folders import Folders
from scrubjay_app.model_choice import Models

File = Annotated[str, Field(description="The .jay file")]
Step = Annotated[int, Field(ge=0, description="A step's number, from an earlier reply")]
FromStep = Annotated[
    int, Field(ge=0, lt=1 << 53, description="Leave out earlier steps, such as those before a test")
]
Seconds = Annotated[float, Field(gt=0, le=600, description="The most time to take")]
Location = Annotated[str, Field(description="FILE:LINE, such as lexer.py:120")]


def reading_tools(folders: Folders, models: Models) -> list[Callable[..., str]]:
    def list_recordings() -> str:
        """The recordings that can be read, newest first."""
        found = folders.recordings()
        lines = [*map(str, found[:MOST_ROWS]), *["… and older ones"] * (len(found) > MOST_ROWS)]
        return "\n".join(lines) or "There are none. Make one with `scrubjay record -m pytest`."

    def summarize(recording: File) -> str:
        """Start here: what ran, how it ended, and each failing test with its steps."""
        return facts.summary(folders.open(recording))

    def explain(recording: File, step: Step) -> str:
        """What happens at a step, with real values, the source around it, and the call stack."""
        return facts.explain(folders.open(recording), step)

    def values(recording: File, step: Step, expressions: tuple[str, ...] = ()) -> str:
        """The variables at a step, or Python expressions on them, such as `len(node.children)`.
        The program's own functions and properties cannot be called. For a caller's variables,
        use the caller's step."""
        return facts.values(folders.open(recording), step, expressions)

    def origin(recording: File, step: Step, name: str = "") -> str:
        """Where a value came from: the line that made it, what went into that, and so on back.
        `name` is a variable or a part, such as `rows[0].total`. Without it, traces all that the
        step's line used, so try it first on the step where a test fails."""
        return facts.origin(folders.open(recording), step, name)

    def history(
        recording: File, name: str, step: Step | None = None, from_step: FromStep = 0
    ) -> str:
        """Every change of a variable or a part of one, and the line that made it, under whatever
        name. `step` says which call's variable is meant."""
        return facts.history(folders.open(recording), name, step, from_step)

    def calls(
        recording: File, function: str = "", step: Step | None = None, from_step: FromStep = 0
    ) -> str:
        """Calls, with their arguments and results: every call of `function`, or else those made
        directly by the call that `step` is in."""
        return facts.calls(folders.open(recording), function, step, from_step)

    def trace(recording: File, step: Step, from_step: FromStep = 0) -> str:
        """Each line run by the call that `step` is in, with the variables that it changed."""
        return facts.trace(folders.open(recording), step, from_step)

    def why_not(recording: File, location: Location, step: Step | None = None) -> str:
        """The conditions that kept a line from running, with their values. With `step`, in the
        call or the test at that step."""
        return facts.why_not(folders.open(recording), location, step)

    def search(recording: File, query: str, from_step: FromStep = 0) -> str:
        """Find steps by a value (`42`, `'abc'`), a function's or variable's name, a condition that
        turns true (`total < 0`), or words in the output or in an exception."""
        return facts.search(folders.open(recording), query, from_step)

    def log(
        recording: File, location: Location, message: str, when: str = "", from_step: FromStep = 0
    ) -> str:
        """Add a print statement before a line, without running again. `message` is the inside of
        an f-string, such as `{i=} {total=}`, and `when` is a condition."""
        return facts.log(folders.open(recording), location, message, when, from_step)

    def expectations(
        recording: File,
        step: Step | None = None,
        name: str = "",
        should_be: str = "",
        seconds: Seconds = 20,
    ) -> str:
        """A small model's guesses at the faulty line and what it should have been. They
        can be wrong. If nothing failed, say that `name` (or the result of the call)
        at `step` `should_be` a Python literal."""
        if bool(should_be) != (step is not None):
            raise ScrubjayError("Give both `step` and `should_be`, or neither.")
        wanted = None if step is None else Wanted(step, name, should_be)
        return guesses.expectations(
            folders.open(recording), models.operation_model(), wanted, seconds
        )

    def what_if(recording: File, step: Step, variables: dict[str, str]) -> str:
        """A small model's guess at how the step's call would end if these variables held these
        Python literals, such as {"limit": "10"}. Nothing is run."""
        return guesses.what_if(folders.open(recording), models.operation_model(), step, variables)

    return [
        list_recordings,
        summarize,
        explain,
        values,
        origin,
        history,
        calls,
        trace,
        why_not,
        search,
        log,
        expectations,
        what_if,
    ]
