"""Every assert, test and doctest example is a check. A failed one does not stop the next."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from time import process_time
from types import TracebackType
from typing import Any

from .watching import Watcher, brief

NAME = "_scrubjay_check"
KEPT_FAILURES = 5
PYTEST_PLUGINS_OFF = {"pytest_cov": "--no-cov", "xdist": "-n0"}
"""These take over tracing, or run the tests in other processes. Only confirming uses them."""


def soften(source: str, lines: frozenset[str]) -> str:
    """Put each of these lines under `Checks`, keeping all line numbers."""
    return "\n".join(
        f"{line[: len(line) - len(line.lstrip())]}with {NAME}: {line.lstrip()}"
        if line in lines
        else line
        for line in source.split("\n")
    )


def set_timer(seconds: float) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def on_timer(handler: Callable[[int, Any], None]) -> None:
    if sys.platform != "win32":
        signal.signal(signal.SIGVTALRM, handler)


class Checks:
    def __init__(self, root: str, give_up: Callable[[], None]) -> None:
        self.passed: list[bool] = []
        self.failures: list[dict[str, Any]] = []
        self.longest_seconds = 0.0
        self.test = ""
        """The test that is running, by its runner's name for it."""
        self.tests: dict[str, bool] = {}
        self.watcher: Watcher | None = None
        self._root = root
        self._give_up = give_up
        self._failures_left = 0
        self._stall_seconds = self._since = 0.0

    def begin(self, stall_seconds: float, most_failures: int) -> None:
        self.passed, self.failures, self.longest_seconds = [], [], 0.0
        self._stall_seconds = stall_seconds
        self._failures_left = most_failures
        self._since = process_time()
        set_timer(stall_seconds)

    def lap(self) -> None:
        now = process_time()
        self.longest_seconds = max(self.longest_seconds, now - self._since)
        self._since = now

    def add(self, failure: dict[str, Any] | None) -> None:
        self.lap()
        set_timer(self._stall_seconds)
        self.note(failure)
        if failure is not None:
            self._failures_left -= 1
            if self._failures_left < 0:
                self._give_up()

    def note(self, failure: dict[str, Any] | None) -> None:
        self.passed.append(failure is None)
        if self.test and self.watcher:
            self.tests[self.test] = self.tests.get(self.test, True) and failure is None
        if failure is not None and len(self.failures) < KEPT_FAILURES:
            self.failures.append({**failure, "call": self.watcher.call if self.watcher else ""})
        if self.watcher:
            self.watcher.close_check(failure is None)

    def describe(self, error: BaseException, check: str = "") -> dict[str, Any]:
        places = []
        entry = error.__traceback__
        while entry is not None:
            places.append((entry.tb_frame.f_code.co_filename, entry.tb_lineno))
            entry = entry.tb_next
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            places.append((error.filename, error.lineno))
        try:
            message = brief(str(error), 300)
        except Exception:
            message = ""
        return self.failure(type(error).__name__, message, places, check)

    def failure(
        self, kind: str, message: str, places: list[tuple[str, int]], check: str = ""
    ) -> dict[str, Any]:
        ours = [
            (file[len(self._root) :].replace(os.sep, "/"), line)
            for file, line in places[:20] + places[20:][-20:]
            if file.startswith(self._root)
        ]
        message = message.replace(self._root, "")
        return {"kind": kind, "message": message, "places": ours, "check": check}

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        if error is not None and not isinstance(error, Exception):
            return False
        self.add(None if error is None else self.describe(error))
        return True

    def follow_unittest(self, focus: list[str]) -> None:
        """Note how each test ends. With a `focus`, run only those tests."""
        from unittest import TestCase, TestResult

        run = TestCase.run

        def run_if_wanted(test: TestCase, result: Any = None) -> Any:
            self.test = test.id()
            return run(test, result) if not focus or self.test in focus else result

        def follow(name: str) -> None:
            original = getattr(TestResult, name)

            def add(result: TestResult, test: object, *details: Any) -> None:
                self.add(self.describe(details[0][1]) if details else None)
                original(result, test, *details)

            setattr(TestResult, name, add)

        setattr(TestCase, "run", run_if_wanted)  # noqa: B010
        for name in ("addError", "addFailure", "addSuccess"):
            follow(name)

    def follow_doctest(self) -> None:
        import doctest

        def failed(runner: object, out: object, test: object, example: Any, got: Any) -> None:
            check = f">>> {example.source}{example.want}".strip()
            if isinstance(got, str):
                self.add(self.failure("AssertionError", f"got {brief(got.strip())}", [], check))
            else:
                self.add(self.describe(got[1], check))

        runner: Any = doctest.DocTestRunner
        runner.report_success = lambda *_: self.add(None)
        runner.report_failure = runner.report_unexpected_exception = failed


class PytestPlugin:
    def __init__(self, checks: Checks, finish: Callable[[int], None], focus: list[str]) -> None:
        self._checks = checks
        self._finish = finish
        self._focus = focus
        self._files = {os.path.basename(test.partition("::")[0]) for test in focus}

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        name = collection_path.name
        unwanted = name.endswith(".py") and name != "__init__.py" and name not in self._files
        return True if self._focus and unwanted else None

    def pytest_pycollect_makeitem(self, name: str) -> list[object] | None:
        return [] if self._focus and not any(f"::{name}" in t for t in self._focus) else None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._focus:
            wanted = (item for item in items if item.nodeid in self._focus)
            items[:] = sorted(wanted, key=lambda item: self._focus.index(item.nodeid))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._checks.test = nodeid

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        # Describing a failure is most of pytest's time, and we have no use for its description.
        item.repr_failure = lambda *_, **__: ""

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        self._checks.add(self._checks.describe(error.__cause__ or error))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" and report.passed:
            self._checks.add(None)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._finish(int(exitstatus))
