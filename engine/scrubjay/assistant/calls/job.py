"""In the user's Python: load a text, and call its functions. Standard library of 3.9 only.

A call is stopped after a number of lines, not of seconds. That gives the same result on every
machine, and a loop that never ends costs a fraction of a millisecond.
"""

from __future__ import annotations

import io
import re
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from types import CodeType, FrameType
from typing import Any

from ...processes.child.alarm import Stalled
from ...processes.child.runner import Runner
from .checking import run_checks
from .messages import (
    CHECKS_SECONDS,
    NEVER_ENDS,
    CallReply,
    CallRequest,
    ExampleCall,
    Observation,
    Score,
)
from .printed_answers import answers_closeness
from .results import LITERAL_NAMES, closeness, comparable
from .whole_program import HEADER, PROGRAM, callables_for, compiled_body

PATIENT_STEPS = 1_000_000
_FILE = "<program>"
_SPARE_MEMORY = 64_000_000
_NUMBER = re.compile(r"\d\w*")
_MOST_STALLED_STEPS = 1000
"""A text is given up once this many of its lines have gone into calls that never ended."""
_UNLOADABLE = Score(2.0, 0)


def main(runner: Runner[None, CallRequest, CallReply]) -> None:
    warnings.simplefilter("ignore")
    time.sleep = lambda *_: None
    sys.dont_write_bytecode = True
    request = runner.next_request()
    sys.path += request["path"]
    job = _Job(runner, request["package"])
    while True:
        request = runner.carry_on(job.answer(request))


@lru_cache(maxsize=8192)
def _compiled(literal: str) -> CodeType:
    return compile(literal, "<value>", "eval")


@lru_cache(maxsize=8192)
def _wanted(literal: str) -> Any:
    return eval(literal, dict(LITERAL_NAMES))


def _code_of(text: str) -> CodeType:
    if text.startswith(HEADER):
        return compiled_body(text, _FILE)
    return compile(text, _FILE, "exec", dont_inherit=True)


def _steps_allowed(example: ExampleCall) -> int:
    return 300 + 8 * example.steps + 12 * len(example.arguments)


class _Job:
    def __init__(self, runner: Runner[None, CallRequest, CallReply], package: str) -> None:
        self._runner = runner
        self._package = package
        self._output = io.StringIO()
        self._steps_left = 0
        self._lines: set[int] = set()
        self._types: dict[str, list[str]] = {}
        self._error = ""
        self._results: list[tuple[Any, str]] = []
        self._marks: dict[int, float] = {}

    def answer(self, request: CallRequest) -> CallReply:
        sys.stdout = sys.stderr = self._output = io.StringIO()
        if "checks" in request:
            with self._runner.alarm.limit(CHECKS_SECONDS):
                load = partial(self._load, request["text"])
                return run_checks(load, request["checks"], request["module"])
        examples = [ExampleCall(*row) for row in request["examples"]]
        if "texts" in request:
            pairs = zip(request["texts"], request["most_loss"])
            with _little_memory():
                scores = [self._score(t, examples, request["screening"], m) for t, m in pairs]
            return {"scores": list(scores)}
        self._types = {}
        found = self._observe(request["text"], examples, request["apart"], request["patient"])
        return {"observations": list(found), "types": self._types}

    def _load(self, text: str | CodeType) -> dict[str, Any]:
        code = _code_of(text) if isinstance(text, str) else text
        if code.co_name == PROGRAM:
            return callables_for(code)
        names = {"__name__": "program", "__package__": self._package}
        exec(code, names)
        return names

    def _score(
        self, text: str, examples: Sequence[ExampleCall], screening: int, most: float
    ) -> Score:
        """The first `screening` examples are graded. The rest count as one, and have to pass."""
        marks: list[float] = []
        self._error, self._results, self._lines = "", [], set()
        loss, stalls, most = 0.0, 0, most * (screening + 1)
        try:
            with self._runner.alarm.limit(0.5):
                names = self._load(text)
                for example in examples[:screening]:
                    mark = self._mark(names, example)
                    marks.append(mark)
                    loss += 1 - mark
                    stalls += _steps_allowed(example) * (self._steps_left < 0)
                    if loss > most or stalls > _MOST_STALLED_STEPS:
                        loss += screening - len(marks)
                        break
                rest = iter(examples[screening:])
                if loss or not all(self._mark(names, example) == 1 for example in rest):
                    loss += 1 if loss else (1 + len(list(rest))) / len(examples)
        except BaseException:
            return _UNLOADABLE
        behaviour, results = hash((self._error, *marks)), self._results[:screening]
        is_trivial = all(value == results[0][0] for value, _ in results) or all(
            value in _wanted(given) for value, given in results
        )
        return Score(loss / (screening + 1), behaviour, self._error, is_trivial, len(self._lines))

    def _mark(self, names: dict[str, Any], example: ExampleCall) -> float:
        arguments = eval(_compiled(example.arguments))
        try:
            value = self._call(names, example, arguments, _steps_allowed(example), self._count)
            result = arguments if example.leaves else example.prints or value
            self._results.append((result, example.arguments))
            return self._closeness(example, value, arguments)
        except (Exception, SystemExit, _OutOfSteps) as error:
            if type(error).__name__ == example.raises:
                return 1.0
            if not self._error:
                seen = _raised(error, example)
                self._error = f"{seen.raises}: {_NUMBER.sub('', seen.message)}"
            return 0.0

    def _closeness(self, example: ExampleCall, value: Any, arguments: list[Any]) -> float:
        if example.raises is not None:
            return 0.2
        mark = 1.0 if example.returns is None else self._near(value, example.returns)
        if example.leaves is not None:
            mark = min(mark, closeness(comparable(arguments), _wanted(example.leaves)))
        if example.prints is not None and example.telling is not None:
            mark = answers_closeness(self._output.getvalue(), example.prints, example.telling)
        elif example.prints is not None:
            mark = min(mark, closeness(self._output.getvalue().split(), example.prints.split()))
        return mark

    def _near(self, value: Any, literal: str) -> float:
        """Most candidates give a result that an earlier one gave, so the marks are kept."""
        wanted = _wanted(literal)
        if type(value) is not list or len(value) > 20 or value == wanted:
            return closeness(value, wanted)
        key = hash((repr(value), literal))
        if key not in self._marks:
            self._marks[key] = closeness(value, wanted)
        return self._marks[key]

    def _call(
        self,
        names: dict[str, Any],
        example: ExampleCall,
        arguments: list[Any],
        steps: int,
        trace: Any,
    ) -> Any:
        self._steps_left = steps
        if self._output.tell():
            sys.stdout = sys.stderr = self._output = io.StringIO()
        if example.function not in names:
            raise NameError(f"name '{example.function}' is not defined")
        sys.settrace(lambda frame, *_: trace if frame.f_code.co_filename == _FILE else None)
        try:
            value = comparable(names[example.function](*arguments))
        finally:
            sys.settrace(None)
        if self._steps_left < 0:  # A bare `except` caught the attempt to stop it.
            raise _OutOfSteps
        return value

    def _count(self, frame: FrameType, event: str, _: object) -> Any:
        self._steps_left -= 1
        if event == "line":
            self._lines.add(frame.f_lineno)
        if self._steps_left < 0:
            raise _OutOfSteps
        return frame.f_trace

    def _watch(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "return" or self._steps_left == 0:
            for name, value in list(frame.f_locals.items()):
                kinds = self._types.setdefault(f"{frame.f_code.co_name}:{name}", [])
                if type(value).__name__ not in kinds:
                    kinds.append(type(value).__name__)
        return self._count(frame, event, _)

    def _observe(
        self, text: str, examples: Sequence[ExampleCall], apart: bool, patient: bool
    ) -> Iterator[Observation]:
        """With `apart`, each call has the text freshly loaded, so that none affects the next."""
        code = names = None
        for example in examples:
            steps = PATIENT_STEPS if patient else _steps_allowed(example)
            self._lines, self._steps_left = set(), steps
            try:
                with self._runner.alarm.limit(2.0 if patient or names is None else 0.2):
                    code = code or _code_of(text)
                    names = self._load(code) if apart or names is None else names
                    with _little_memory():
                        seen = self._returned(names, example, steps)
            except BaseException as error:
                seen = _raised(error, example)
            patient = patient and seen.raises != NEVER_ENDS  # Waiting for one is evidence enough.
            yield seen._replace(steps=steps - self._steps_left, lines=sorted(self._lines))

    def _returned(self, names: dict[str, Any], example: ExampleCall, steps: int) -> Observation:
        arguments = eval(_compiled(example.arguments))
        before = repr(comparable(arguments))
        value = self._call(names, example, arguments, steps, self._watch)
        after, returns = repr(comparable(arguments)), repr(value)
        is_iterator = type(value) is tuple and value[:1] == ("<iterator>",)
        return Observation(
            self._closeness(example, value, arguments),
            returns,
            _brief(f"an iterator over {value[1]!r}" if is_iterator else returns),
            after if after != before else None,
            self._output.getvalue()[:10_000],
        )


class _OutOfSteps(BaseException):
    pass


def _brief(text: str) -> str:
    return text if len(text) <= 200 else text[:200] + "…"


def _raised(error: BaseException, example: ExampleCall) -> Observation:
    line = error.lineno or 0 if isinstance(error, SyntaxError) else 0
    entry = error.__traceback__
    while entry is not None:
        if entry.tb_frame.f_code.co_filename == _FILE:
            line = entry.tb_lineno or line
        entry = entry.tb_next
    if isinstance(error, (_OutOfSteps, Stalled, MemoryError)):
        return Observation(raises=NEVER_ENDS, line=line)
    kind, message = type(error).__name__, ""
    with suppress(Exception):
        message = _brief(str(error))
    return Observation(float(kind == example.raises), raises=kind, message=message, line=line)


@contextmanager
def _little_memory() -> Iterator[None]:
    """A list that doubles on each pass fills any memory within its budget of lines."""
    if sys.platform != "linux":  # Elsewhere the parent's limit ends the worker, more slowly.
        yield
        return
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    with suppress(OSError, ValueError), open("/proc/self/statm", "rb") as statm:
        in_use = int(statm.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + _SPARE_MEMORY, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
