"""The public interface, as `import scrubjay` gives it. docs/library.md describes it."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

from scrubjay.errors import RunError, ScrubjayError
from scrubjay.navigation.breakpoints import LineBreakpoint, why_untested
from scrubjay.navigation.scanning import BACKWARD, FORWARD
from scrubjay.navigation.search import search
from scrubjay.navigation.variables.history import history
from scrubjay.navigation.variables.naming import named_place
from scrubjay.navigation.variables.origins import line_inputs
from scrubjay.prediction.comparison import Verdict, compare
from scrubjay.prediction.predictions import ACTIONS, Action, Predictor
from scrubjay.recording.capture import run as running
from scrubjay.recording.ending import Outcome
from scrubjay.recording.recording import Recording
from scrubjay.recording.settings import Limits, RunSettings
from scrubjay.recording.state import State
from scrubjay.recording.steps import Event
from scrubjay.recording.text import DEFAULT_LIMIT
from scrubjay.session.locations import find_file, split_location
from scrubjay.session.session import Session

__all__ = ["Change", "Expectation", "Guess", "Predictor", "Run", "Step", "open", "record"]


def record(
    script: str | os.PathLike[str] | None = None,
    arguments: Sequence[str] = (),
    *,
    to: str | os.PathLike[str],
    module: str | None = None,
    input: str | None = None,
    python: str | None = None,
    directory: str | os.PathLike[str] | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    seed: int | None = None,
    max_steps: int = Limits.steps,
    timeout: float = Limits.seconds,
) -> "Run":
    """Run a script, or a module as `python -m` does, in a child process, and save it in `to`.

    Nothing is printed. A program that crashes or meets a limit is no error: see `Run.outcome`.
    """
    if (script is None) == (module is None):
        raise RunError("Give either a script or a module to record.")
    if any(isinstance(words, str) for words in (arguments, include, exclude)):
        raise RunError("Give arguments, include and exclude as lists of strings.")
    settings = RunSettings(
        script=None if script is None else Path(script),
        module=module,
        arguments=tuple(map(str, arguments)),
        input=input,
        python=python,
        directory=None if directory is None else Path(directory),
        include=tuple(include),
        exclude=tuple(exclude),
        random_seed=seed,
        limits=Limits(steps=max_steps, seconds=timeout),
    )
    return Run(running.record(settings, Path(to)))


def open(path: str | os.PathLike[str]) -> "Run":
    """Open a `.jay` file. It runs nothing."""
    return Run(Recording.open(Path(path)))


class Run:
    """A recording, as a sequence of steps that are read when they are asked for."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.outcome: Outcome = recording.ending.outcome
        self.exit_code: int | None = recording.ending.exit_code
        self.reason: str = recording.ending.reason

    def __repr__(self) -> str:
        return f"<Run of {len(self):,} steps: {self.outcome}>"

    def __len__(self) -> int:
        return len(self._recording)

    def __getitem__(self, index: int) -> "Step":
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no step {index} in a run of {len(self):,}")
        return Step(self._recording.state(index % len(self)))

    def __iter__(self) -> Iterator["Step"]:
        return (Step(State(self._recording, step)) for step in self._recording.steps())

    @property
    def output(self) -> str:
        """All that the program wrote to `sys.stdout`."""
        return "".join(each.text for each in self._recording.output if each.stream == "stdout")

    @property
    def failure(self) -> "Step | None":
        """Where the exception that ended the program was raised."""
        failure = self._recording.ending.failure
        return None if failure is None or failure.step is None else self[failure.step]

    def search(self, query: str) -> Iterator["Step"]:
        """The steps that a value, a function's name, a condition or printed text finds.

        Where a condition cannot be tested it warns, or if nothing was found, raises.
        """
        for hit in search(self._recording, query):
            if hit.kind == "untested":
                message = f"{query} could not be tested at step {hit.step:,}. {hit.text}"
                warnings.warn(message, stacklevel=2)
            else:
                yield self[hit.step]

    def history(self, name: str, step: int | None = None) -> Iterator["Change"]:
        """Every change of what `name` means at `step`, or where it last means anything."""
        place = named_place(self._recording, name, step)
        return (
            Change(each.step, each.line, name, each.text if each.bound else None)
            for each in history(self._recording, place)
        )

    def expect(
        self,
        predictor: Predictor,
        *,
        like: str | os.PathLike[str] | None = None,
        budget: float = 10.0,
    ) -> list["Expectation"]:
        """Guesses at where the run left what was meant, likeliest first. Nothing is run.

        `like` is a file or a git revision that is known to be right. `budget` is in seconds.
        """
        return _expect(self._recording, predictor, budget, like=like)

    def close(self) -> None:
        self._recording.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Step:
    """One call, line, return or exception. A `line` step shows the state before that line runs."""

    def __init__(self, state: State) -> None:
        self._state, step = state, state.step
        self.index: int = step.index
        self.event: Event = step.event
        self.file: str = step.file
        self.line: int = step.line
        self.function: str = step.function
        self.thread: int = step.thread

    def __repr__(self) -> str:
        return f"<Step {self.index}: {self.event} at {Path(self.file).name}:{self.line}>"

    @cached_property
    def locals(self) -> Mapping[str, str]:
        return self._state.locals()

    @property
    def value(self) -> str | None:
        """The text of what is returned, yielded or raised."""
        return self._state.value_text()

    @property
    def source(self) -> str:
        """The line as it ran, without its indentation."""
        lines = self._state.recording.sources.get(self.file, "").split("\n")
        return "".join(lines[self.line - 1 : self.line]).strip()

    @property
    def caller(self) -> "Step | None":
        """The step of the line that called this function."""
        return self._at(self._state.frame.caller_step)

    def evaluate(self, expression: str) -> object:
        """A watch expression's value, as real data. None of the program's code is run.

        One that is possibly stale raises, and the error's `last_known` holds it.
        """
        return self._session.copy_of(expression)

    def children(self, name: str) -> list[tuple[str, str]]:
        """The label and text of each item, entry or field of a variable, or of a part of one."""
        children = self._session.variable(name).children()
        return [(child.label, child.text(DEFAULT_LIMIT)) for child in children]

    def inputs(self) -> list["Change"]:
        """Where each value that this line reads was last changed."""
        origins = line_inputs(self._state.recording, self.index)
        return [Change(each.step, each.line, each.label, each.text) for each in origins]

    def into(self, *, back: bool = False) -> "Step | None":
        return self._at(self._session.destination("into", BACKWARD if back else FORWARD))

    def over(self, *, back: bool = False) -> "Step | None":
        return self._at(self._session.destination("over", BACKWARD if back else FORWARD))

    def out(self, *, back: bool = False) -> "Step | None":
        return self._at(self._session.destination("out", BACKWARD if back else FORWARD))

    def until(self, location: str, condition: str = "", *, back: bool = False) -> "Step | None":
        """The next stop of a breakpoint at `FILE:LINE`. Where its condition cannot be tested, it
        stops and warns."""
        recording, (name, line) = self._state.recording, split_location(location)
        wanted = [LineBreakpoint(find_file(recording, name), line, condition)]
        stop = self._at(self._session.next_stop(BACKWARD if back else FORWARD, wanted))
        if stop is not None and (doubt := why_untested(stop._state, wanted)):
            warnings.warn(doubt, stacklevel=2)
        return stop

    def predict(
        self, predictor: Predictor, action: Action = "step-over", line: int | None = None
    ) -> "Guess":
        """Where a model expects `action` to lead. `line` is the breakpoint's."""
        if action not in ACTIONS:
            raise ScrubjayError(f"There is no action {action!r}. Use one of {', '.join(ACTIONS)}.")
        comparison = compare(self._state.recording, predictor, self.index, action, line)
        prediction, state = comparison.prediction, comparison.prediction.state
        return Guess(
            event=state.event if state else None,
            line=state.line if state else None,
            locals=state.locals if state else {},
            value=state.value if state else None,
            confidence=prediction.confidence,
            verdict=comparison.verdict,
            differences=tuple(part.name for part in comparison.differences),
            reason=prediction.reason,
            actual=self._at(comparison.target),
        )

    @cached_property
    def _session(self) -> Session:
        return Session(self._state.recording, self.index)

    def expect(
        self, predictor: Predictor, name: str = "", *, should_be: object, budget: float = 10.0
    ) -> list["Expectation"]:
        """As `Run.expect`, for a wrong value here. With no `name`, it is what this call returns."""
        wanted = self.index, name, repr(should_be)
        return _expect(self._state.recording, predictor, budget, wanted=wanted)

    def _at(self, index: int | None) -> "Step | None":
        return None if index is None else Step(self._state.recording.state(index))


@dataclass(frozen=True)
class Change:
    step: int
    line: int
    """The line that made the change."""
    name: str
    value: str | None
    """None if it was deleted."""


@dataclass(frozen=True)
class Guess:
    """A predicted state, and how it compares with the recorded one."""

    event: str | None
    """None if the model abstains."""
    line: int | None
    locals: Mapping[str, str]
    value: str | None
    confidence: float
    verdict: Verdict
    differences: tuple[str, ...]
    """The names of the variables that differ, and `event`, `line` or `value`."""
    reason: str
    """Why it abstains."""
    actual: Step | None
    """Where the action really leads. None for the program's exit."""


@dataclass(frozen=True)
class Expectation:
    """A guess at where a run left what was meant."""

    step: int
    file: str
    line: int
    meant: str | None
    """The line as imagined. Empty if it is left out, and None if no line was singled out."""
    expected: str
    actual: str
    confidence: float
    call: str | None
    """With `like`: the call whose results `expected` and `actual` are."""


def _expect(
    recording: Recording,
    predictor: Predictor,
    budget: float,
    like: str | os.PathLike[str] | None = None,
    wanted: tuple[int, str, str] | None = None,
) -> list[Expectation]:
    # The walker and the catalog of edits take a while to load, and few callers need them.
    from scrubjay.assistant.expectations.expecting import expect
    from scrubjay.assistant.expectations.like import read_reference
    from scrubjay.assistant.expectations.wanted import Wanted
    from scrubjay.prediction.neural import NeuralPredictor

    if not isinstance(predictor, NeuralPredictor):
        raise ScrubjayError("Expectations need the bundled kind of model: use load_predictor().")
    findings = expect(
        recording,
        predictor.operation_model,
        wanted=wanted and Wanted(*wanted),
        like=None if like is None else read_reference(recording, os.fspath(like)),
        budget=budget,
    )
    return [
        Expectation(**{field.name: getattr(each, field.name) for field in fields(Expectation)})
        for each in findings.expectations
    ]
