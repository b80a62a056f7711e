"""Record each of pytest's tests, with its fixtures, and keep the recordings of those that fail."""

import hashlib
import os
import re
import sys
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import pytest

from scrubjay.errors import RunError
from scrubjay.recording.capture.inside import Stretch, is_being_recorded
from scrubjay.recording.ending import Ending
from scrubjay.recording.settings import RunSettings

_LONGEST_NAME = 120
_MOST_LISTED = 20


class FailingTests:
    """With xdist, the workers record and the controller lists. Both have one of these."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        given = os.path.expanduser(config.getoption("scrubjay"))
        self._folder = config.invocation_params.dir / given
        if not given or self._folder.suffix == ".py":
            raise pytest.UsageError("Say which folder the recordings go in: --scrubjay=DIR")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise pytest.UsageError(
                f"--scrubjay: cannot make the folder {given}: {error.strerror}. Choose another."
            ) from None
        self._kinds: dict[str, Any] = {}
        self._stretch: Stretch | None = None
        self._failed: dict[str, None] = {}

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        path = self._folder / file_name(item.nodeid)
        with suppress(OSError):  # It would be of an earlier run.
            path.unlink()
        if is_being_recorded():
            yield
            return
        settings = RunSettings(
            module="pytest",
            arguments=(item.nodeid,),
            directory=self._config.rootpath,
            include=tuple(self._config.getoption("scrubjay_include")),
            exclude=tuple(self._config.getoption("scrubjay_exclude")),
        )
        with closing(Stretch(settings, "test", self._kinds)) as stretch:
            self._stretch = stretch
            stretch.recorder.follow(None)
            try:
                yield
            finally:
                stretch.recorder.end(None)
                self._stretch = None
            if item.nodeid in self._failed:
                self._write(stretch, item, path)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Generator[None, Any, None]:
        """Only now has pytest put its capturing streams in place."""
        if self._stretch is not None and self._stretch.recorder.tracer.active:
            self._stretch.recorder.streams.watch_outputs()
        yield

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._failed[report.nodeid] = None

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self._failed:
            return
        terminalreporter.section("recordings of the failing tests")
        for test in list(self._failed)[:_MOST_LISTED]:
            path = self._folder / file_name(test)
            with suppress(ValueError):
                path = path.relative_to(self._config.invocation_params.dir)
            shown = f'"{path}"' if " " in str(path) else path
            was_written = (self._folder / path.name).exists()
            terminalreporter.line(f"scrubjay {shown}" if was_written else f"None for {test}")
        if len(self._failed) > _MOST_LISTED:
            more = len(self._failed) - _MOST_LISTED
            terminalreporter.line(f"and {more:,} more in {self._folder}")

    def _write(self, stretch: Stretch, item: pytest.Item, path: Path) -> None:
        try:
            with closing(stretch.open_file(path)) as file:
                stretch.write(file, Ending("exited", 1, f"The test {item.nodeid} failed."))
        except RunError as error:
            print(f"\nscrubjay: {error}", file=sys.stderr)


def file_name(test: str) -> str:
    """Readable, valid on every system, and different for each test, even where case is ignored."""
    plain = re.sub(r"[^A-Za-z0-9_.-]+", "-", test.replace(".py::", "::", 1)).strip("-.")
    digest = hashlib.sha256(test.encode("utf-8", "surrogatepass")).hexdigest()[:6]
    return f"{plain[-_LONGEST_NAME:].lstrip('-.')}-{digest}.jay"
