"""The trial script: load this folder as a package, since Scrubjay may not be installed there."""

import importlib
import os
import sys
import types
from typing import Any


def main(trials: Any) -> None:
    package = types.ModuleType("_scrubjay_harness")
    package.__path__ = [os.path.dirname(__file__)]
    sys.modules[package.__name__] = package
    importlib.import_module("_scrubjay_harness.runner").Runner(trials).run()
