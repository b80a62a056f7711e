"""Note each test that pytest or unittest runs, as `test` notes."""

from __future__ import annotations

from ..heap.classes import inherits, qualified_name_of
from ..tracing.tracebacks import describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..tracing.tracer import Tracer

_UNITTEST_OUTCOMES = {
    "addFailure": "failed",
    "addError": "error",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addUnexpectedSuccess": "failed",
}


class TestResults:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._first_step = 0
        self._outcome = "passed"
        self._failure: dict[str, object] | None = None

    def on_pytest_runner(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "call_and_report":
            phase = frame.f_locals.get("when")
            if phase == "setup":
                self._begin()
            elif phase == "call":
                self._first_step = self._tracer.journal.steps

    def on_pytest_reports(self, frame: FrameType) -> None:
        name = frame.f_code.co_name
        if name == "from_item_and_call":
            caught = getattr(frame.f_locals.get("call"), "excinfo", None)
            if caught is not None and self._outcome == "passed":
                self._failure = describe(caught.value)
        elif name == "__init__" and "when" in frame.f_code.co_varnames:
            report = frame.f_locals
            phase, outcome = report["when"], report["outcome"]
            if self._outcome == "passed":
                self._outcome = "error" if outcome == "failed" and phase != "call" else outcome
            if phase == "teardown":
                self._end(report["nodeid"])

    def on_unittest(self, frame: FrameType) -> None:
        name = frame.f_code.co_name
        if name == "startTest":
            self._begin()
        elif name == "stopTest":
            test = frame.f_locals["test"]
            method = object.__getattribute__(test, "__dict__").get("_testMethodName", "")
            self._end(f"{qualified_name_of(type(test))}.{method}")
        elif name in _UNITTEST_OUTCOMES and self._outcome == "passed":
            caught: Any = frame.f_locals.get("err")
            if caught is not None and inherits(type(caught[1]), BaseException):
                self._failure = describe(caught[1])
            if caught is not None or name != "addSubTest":
                self._outcome = _UNITTEST_OUTCOMES[name]

    def _begin(self) -> None:
        self._first_step = self._tracer.journal.steps
        self._outcome, self._failure = "passed", None

    def _end(self, name: str) -> None:
        failed = self._outcome in ("failed", "error")
        result = {
            "name": str(name),
            "outcome": str(self._outcome),
            "first_step": self._first_step,
            "failure": self._failure if failed else None,
        }
        self._tracer.note("test", result)
