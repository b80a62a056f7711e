"""`pytest --scrubjay=DIR`. Every run of pytest loads this file, so it holds the options alone."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: "pytest.Parser") -> None:
    add = parser.getgroup("scrubjay", "recordings of failing tests").addoption
    add("--scrubjay", metavar="DIR", help="keep a recording of each failing test in this folder")
    patterns = "a module, package, file or folder; repeatable"
    for name, what in (("include", "also record"), ("exclude", "do not record")):
        option = f"--scrubjay-{name}"
        add(option, action="append", default=[], metavar="PATTERN", help=f"{what} {patterns}")


def pytest_configure(config: "pytest.Config") -> None:
    if config.getoption("scrubjay") is not None:
        from scrubjay.recording.capture.failing_tests import FailingTests

        config.pluginmanager.register(FailingTests(config), "scrubjay-failing-tests")
