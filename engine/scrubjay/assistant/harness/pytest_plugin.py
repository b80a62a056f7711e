"""Running pytest for the harness, with each test as a check."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from .checks import Checks
from .messages import HarnessSetup

PLUGINS_OFF = {"pytest_cov": "--no-cov", "xdist": "-n0"}
"""These take over tracing, or run the tests in other processes. Only confirming uses them."""
_QUIET = ["-p", "no:cacheprovider", "--assert=plain", "--tb=no", "--capture=no", "-qq"]


@cache
def _with_plugins(every_package: Callable[[], Iterable[Any]]) -> list[Any]:
    return [p for p in every_package() if any(e.group == "pytest11" for e in p.entry_points)]


class PytestPlugin:
    def __init__(self, checks: Checks, finish: Callable[[int], None], setup: HarnessSetup) -> None:
        self._checks = checks
        self._finish = finish
        self._focus = focus = setup["focus"]
        self._first = setup["first"]
        self._files = {os.path.basename(test.partition("::")[0]) for test in focus}
        named = [word for word in setup["words"] if "::" in word or os.path.exists(word)]
        self._named = focus or (named if all("::" in word for word in named) else [])
        """Collecting a file's other tests can take longer than running these."""
        self._session: Any = None
        self._stopped = False

    def run(self, words: Sequence[str]) -> int:
        pytest = importlib.import_module("pytest")
        words = [word for word in words if word not in ("-x", "--exitfirst")]
        # Reading every installed package's metadata, in search of plugins, is needed only once.
        metadata = vars(importlib.import_module("importlib.metadata"))
        every_package = metadata["distributions"]
        self._restore = partial(metadata.update, distributions=every_package)
        packages = _with_plugins(every_package)
        metadata["distributions"] = lambda **how: every_package(**how) if how else iter(packages)
        return int(pytest.main([*_QUIET, *words], [self]))

    def stop(self) -> None:
        """Have pytest wind up by itself, so that it can be run again in this process."""
        self._stopped = True
        if self._session is not None:
            self._session.shouldfail = "The outcome is known"

    def pytest_load_initial_conftests(self) -> None:
        self._restore()

    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        name = collection_path.name
        unwanted = name.endswith(".py") and name != "__init__.py" and name not in self._files
        return True if self._focus and unwanted else None

    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[object] | None:
        whole = f"::{collector.name}"
        wanted = any(f"::{name}" in test or test.endswith(whole) for test in self._named)
        return [] if self._named and not wanted else None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items.sort(key=lambda item: item.nodeid.partition("::")[0] not in self._first)
        if self._focus:
            wanted = (item for item in items if item.nodeid in self._focus)
            items[:] = sorted(wanted, key=lambda item: self._focus.index(item.nodeid))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._checks.begin_test(nodeid)

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        # Describing a failure is most of pytest's time, and we have no use for its description.
        item.repr_failure = lambda *_, **__: ""

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        if not self._stopped:
            self._checks.add(self._checks.describe(error.__cause__ or error))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" and report.passed and not self._stopped:
            self._checks.add(None)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._finish(int(exitstatus))
