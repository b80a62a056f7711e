"""Note each test that pytest or unittest runs, and each subtest that fails, as `test` notes."""

from __future__ import annotations

from ..heap.classes import inherits, name_of, qualified_name_of
from ..heap.scalars import is_basic
from ..tracing.tracebacks import describe, safe_repr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..recorder import Recorder

    Failure = dict[str, object] | None

_UNITTEST_OUTCOMES = {
    "addFailure": "failed",
    "addError": "error",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
    "addUnexpectedSuccess": "failed",
}


class TestResults:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._first_step = self._subtest_step = 0
        self._outcome = "passed"
        self._failure: Failure = None
        self._subtests_failed = False
        self._latest_failure: Failure = None
        self._reports: list[tuple[Any, Failure]] = []

    def on_pytest_runner(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "call_and_report":
            phase = frame.f_locals.get("when")
            if phase == "setup":
                self._begin()
            elif phase == "call":
                self._first_step = self._subtest_step = self._recorder.journal.steps

    def on_pytest_reports(self, frame: FrameType) -> None:
        if frame.f_code.co_name == "from_item_and_call":
            caught = getattr(frame.f_locals.get("call"), "excinfo", None)
            self._latest_failure = None if caught is None else describe(caught.value)

    def on_pytest_session(self, frame: FrameType) -> None:
        """Plugins, such as the one behind `xfail`, rewrite a report before and while it is logged.
        So a test's reports are read when its last one arrives."""
        if frame.f_code.co_name != "pytest_runtest_logreport":
            return
        report: Any = frame.f_locals.get("report")
        phase = getattr(report, "when", "collect")
        failure, self._latest_failure = self._latest_failure, None
        if name_of(type(report)).lower() == "subtestreport":
            label = _subtest_label(report.context.msg, report.context.kwargs)
            if all(map(is_basic, report.context.kwargs.values())):  # They may be reprs already.
                label = report.head_line.removeprefix(report.location[2]).strip()
            self._end_subtest(f"{report.nodeid} {label}", _pytest_outcome(report), failure)
        elif phase != "collect":
            self._reports.append((report, failure))
        if phase == "teardown":
            for each, failure in self._reports:
                if self._outcome in ("passed", "xpassed") and _pytest_outcome(each) != "passed":
                    reason = each.longrepr if type(each.longrepr) is str else ""
                    self._outcome = _pytest_outcome(each)
                    self._failure = failure or {"message": reason}
            self._note(report.nodeid, self._outcome, self._first_step, self._failure)
            self._begin()

    def on_unittest(self, frame: FrameType) -> None:
        name = frame.f_code.co_name
        if name == "startTest":
            self._begin()
        elif name == "stopTest":
            if self._outcome != "passed" or not self._subtests_failed:
                test = _unittest_name(frame.f_locals["test"])
                self._note(test, self._outcome, self._first_step, self._failure)
            self._begin()
        elif name == "addSubTest" or name in _UNITTEST_OUTCOMES:
            self._on_unittest_outcome(name, frame.f_locals)

    def _on_unittest_outcome(self, method: str, arguments: Any) -> None:
        test, caught = arguments["test"], arguments.get("err")
        error = caught[1] if caught and inherits(type(caught[1]), BaseException) else None
        failure = None if error is None else describe(error)
        if method == "addSubTest":
            fields = _fields(arguments["subtest"])
            label = _subtest_label(fields.get("_message"), fields.get("params", {}))
            outcome = "failed" if inherits(type(error), AssertionError) else "error"
            self._end_subtest(
                f"{_unittest_name(test)} {label}", outcome if failure else "passed", failure
            )
        elif name_of(type(test)) == "_ErrorHolder":  # Of `setUpClass` or the like: no test began.
            where = _fields(test)["description"]
            self._note(where, _UNITTEST_OUTCOMES[method], self._first_step, failure)
        elif self._outcome == "passed" and name_of(type(test)) != "_SubTest":
            self._outcome = _UNITTEST_OUTCOMES[method]
            self._failure = failure or {"message": "unexpected success"}

    def _begin(self) -> None:
        self._first_step = self._subtest_step = self._recorder.journal.steps
        self._outcome, self._failure, self._subtests_failed = "passed", None, False
        self._reports = []

    def _end_subtest(self, name: str, outcome: str, failure: Failure) -> None:
        if outcome in ("failed", "error"):
            self._subtests_failed = True
            self._note(name, outcome, self._subtest_step, failure)
        self._subtest_step = self._recorder.journal.steps

    def _note(self, name: str, outcome: str, first_step: int, failure: Failure) -> None:
        result = {
            "name": str(name),
            "outcome": outcome,
            "first_step": first_step,
            "failure": failure if outcome in ("failed", "error") else None,
        }
        self._recorder.note("test", result)


def _pytest_outcome(report: Any) -> str:
    if "wasxfail" in _fields(report) and report.outcome != "failed":
        return "xfailed" if report.outcome == "skipped" else "xpassed"
    return "error" if report.outcome == "failed" and report.when != "call" else str(report.outcome)


def _fields(thing: object) -> Any:
    return object.__getattribute__(thing, "__dict__")


def _unittest_name(test: object) -> str:
    return f"{qualified_name_of(type(test))}.{_fields(test).get('_testMethodName', '')}"


def _subtest_label(message: object, parameters: Any) -> str:
    """As both runners print it: `[message] (n=2)`."""
    values = ", ".join(f"{name}={safe_repr(value)}" for name, value in parameters.items())
    parts = [f"[{message}]" if type(message) is str else "", f"({values})" if values else ""]
    return " ".join(filter(None, parts)) or "(<subtest>)"
