"""Every assert, test and doctest example is a check. A failed one does not stop the next."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from time import process_time
from types import FrameType, TracebackType
from typing import Any

from ...processes.child.alarm import Alarm
from .messages import FailedCheck
from .watching import Watcher, brief

NAME = "_scrubjay_check"
KEPT_FAILURES = 5


def soften(source: str, lines: frozenset[str]) -> str:
    """Put each of these lines under `Checks`, keeping all line numbers."""
    return "\n".join(
        f"{line[: len(line) - len(line.lstrip())]}with {NAME}: {line.lstrip()}"
        if line in lines
        else line
        for line in source.split("\n")
    )


class Checks:
    def __init__(
        self,
        root: str,
        alarm: Alarm,
        on_stall: Callable[[FrameType | None], None],
        give_up: Callable[[], None],
    ) -> None:
        self.passed: list[bool] = []
        self.failures: list[FailedCheck] = []
        self.longest_seconds = 0.0
        self.test = ""
        """The test that is running, by its runner's name for it."""
        self.tests: dict[str, bool] = {}
        self.watcher: Watcher | None = None
        self._root = root
        self._alarm = alarm
        self._on_stall = on_stall
        self._give_up = give_up
        self._failures_left = 0
        self._stall_seconds = self._since = self._until = 0.0

    def begin(self, stall_seconds: float, most_failures: int, most_seconds: float | None) -> None:
        self.passed, self.failures, self.longest_seconds = [], [], 0.0
        self.tests = {}
        self._stall_seconds = stall_seconds
        self._failures_left = most_failures
        self._since = process_time()
        self._until = self._since + (most_seconds or float("inf"))
        self._alarm.start(self._stall_seconds, self._on_stall)

    def lap(self) -> None:
        now = process_time()
        self.longest_seconds = max(self.longest_seconds, now - self._since)
        self._since = now

    def add(self, failure: FailedCheck | None) -> None:
        self.lap()
        self._alarm.start(self._stall_seconds, self._on_stall)
        self.note(failure)
        self._failures_left -= failure is not None
        if self._failures_left < 0 or self._since > self._until:
            self._give_up()

    def note(self, failure: FailedCheck | None) -> None:
        self.passed.append(failure is None)
        if self.test and self.watcher:
            self.tests[self.test] = self.tests.get(self.test, True) and failure is None
        if failure is not None and len(self.failures) < KEPT_FAILURES:
            self.failures.append(failure)
        if self.watcher:
            self.watcher.close_check(failure is None)

    def describe(self, error: BaseException, check: str = "") -> FailedCheck:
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
    ) -> FailedCheck:
        ours = [
            (file[len(self._root) :].replace(os.sep, "/"), line)
            for file, line in places[:20] + places[20:][-20:]
            if file.startswith(self._root)
        ]
        message = message.replace(self._root, "")
        call = self.watcher.call if self.watcher else ""
        return FailedCheck(kind=kind, message=message, places=ours, check=check, call=call)

    def begin_test(self, name: str) -> None:
        self.test = name
        if self.watcher:
            self.watcher.begin_test()

    def __enter__(self) -> None:
        if self.watcher and self.test:
            self.watcher.begin_assert()

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        if error is not None and not isinstance(error, Exception):
            return False
        self.add(None if error is None else self.describe(error))
        return True

    def follow_unittest(self, focus: Sequence[str]) -> None:
        """Note how each test ends. With a `focus`, run only those tests."""
        from unittest import TestCase, TestResult

        run = TestCase.run

        def run_if_wanted(test: TestCase, result: Any = None) -> Any:
            self.begin_test(test.id())
            return run(test, result) if not focus or self.test in focus else result

        def follow(name: str) -> None:
            original = getattr(TestResult, name)

            def add(result: TestResult, test: object, *details: Any) -> None:
                error = details[-1] if details else None
                self.add(self.describe(error[1]) if error else None)
                original(result, test, *details)

            setattr(TestResult, name, add)

        setattr(TestCase, "run", run_if_wanted)  # noqa: B010
        for name in ("addError", "addFailure", "addSuccess", "addSubTest"):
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
