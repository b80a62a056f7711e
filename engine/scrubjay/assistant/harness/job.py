"""Run a script or a module in this process, forking just before the project's first file loads.

So Python, the test runner and the libraries start once, however many candidates are tried.
"""

from __future__ import annotations

import builtins
import contextlib
import importlib
import os
import random
import runpy
import sys
import threading
import types
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from io import open_code
from typing import NoReturn

from ...processes.child.alarm import Stalled
from ...processes.child.runner import Runner
from . import checks, probing
from .messages import Ending, HarnessReply, HarnessRequest, HarnessSetup, Watched
from .pytest_plugin import PLUGINS_OFF, PytestPlugin
from .watching import Watcher

RUNS_A_PROCESS = 300


class _Finished(KeyboardInterrupt):
    """Unwinds the program. Test runners let only this kind of exception through."""


def main(runner: Runner[HarnessSetup, HarnessRequest, HarnessReply]) -> None:
    Harness(runner).run()


class Harness:
    def __init__(self, runner: Runner[HarnessSetup, HarnessRequest, HarnessReply]) -> None:
        self._runner = runner
        self._setup = runner.setup
        self._root = os.path.join(os.path.realpath(self._setup["root"]), "")
        self._checks = checks.Checks(self._root, runner.alarm, self._on_stall, self._give_up)
        self._pytest: PytestPlugin | None = None
        self._request: HarnessRequest | None = None
        self._waiting: HarnessRequest | None = None
        """Its clock starts, as the first one's did, when the project's first file loads."""
        self._reply: HarnessReply | None = None
        self._own_modules: list[str] = []
        self._compiled: dict[tuple[str, bytes], types.CodeType] = {}
        self._loaded: list[str] = []
        self._known_modules: set[str] = set()

    def run(self) -> None:
        self._prepare()
        folder, path, depth = os.getcwd(), sys.path[:], sys.getrecursionlimit()
        for _ in range(RUNS_A_PROCESS):
            reply = self._run_once()
            spent = any(failure["kind"] == "MemoryError" for failure in reply["failures"])
            if spent or threading.active_count() > 1:
                break
            os.chdir(folder)
            sys.path[:] = path
            sys.setrecursionlimit(depth)
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
            for name in self._own_modules:
                sys.modules.pop(name, None)
            self._own_modules, self._loaded, self._reply = [], [], None
            self._request, self._waiting = None, self._runner.carry_on(reply)
        else:
            reply = self._run_once()
        self._runner.finish(reply)

    def _run_once(self) -> HarnessReply:
        try:
            try:
                self._launch(self._setup["module"], list(self._setup["words"]))
                self._exit(0)
            except SystemExit as error:
                self._exit(error.code or 0)
            except _Finished:
                raise
            except BaseException as error:
                self._begin()
                self._checks.lap()
                self._checks.note(self._checks.describe(error))
                self._finish("raised")
        except _Finished:
            self._runner.alarm.stop()
        assert self._reply is not None
        return self._reply

    def _prepare(self) -> None:
        setup = self._setup
        for name in setup["preload"]:
            with contextlib.suppress(BaseException):
                importlib.import_module(name)
        for file in setup["precompile"]:
            with contextlib.suppress(OSError, SyntaxError, ValueError):
                self._compile(os.path.normpath(self._root + file))
        if setup["module"] == "doctest" or "doctest" in setup["preload"]:
            self._checks.follow_doctest()
        if setup["module"] != "pytest" and "unittest" in (setup["module"], *setup["preload"]):
            self._checks.follow_unittest(setup["focus"])
        self._runner.give_input(setup["input"])
        setattr(builtins, checks.NAME, self._checks)
        self._hook_loader()
        self._runner.make_way_for(self._root)

    def _hook_loader(self) -> None:
        original = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> types.CodeType | None:
            path = os.path.abspath(loader.path)
            if not path.startswith(self._root):
                return original(loader, name)
            self._own_modules += [name, name.rpartition(".")[0]]
            return self._load(path)

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010

    def _load(self, path: str) -> types.CodeType:
        self._begin()
        self._loaded.append(self._name(path))
        return self._compile(path)

    def _name(self, path: str) -> str:
        return path[len(self._root) :].replace(os.sep, "/")

    def _compile(self, path: str) -> types.CodeType:
        with open_code(path) as file:
            data = file.read()
        if (path, data) not in self._compiled:
            lines = frozenset(self._setup["checks"].get(self._name(path), ()))
            source = checks.soften(decode_source(data), lines) if lines else data
            self._compiled[path, data] = compile(source, path, "exec", dont_inherit=True)
        return self._compiled[path, data]

    def _launch(self, module: str | None, words: list[str]) -> None:
        if module is None:
            names = self._runner.new_main(words[0], words[1:])
            exec(self._load(names["__file__"]), names)
            return
        sys.argv = [module, *words]
        if self._setup["add_directory"]:
            sys.path.insert(0, os.getcwd())
        if module == "pytest":
            self._pytest = PytestPlugin(self._checks, self._note_exit, self._setup)
            self._note_exit(self._pytest.run(words))
            raise _Finished
        if module == "doctest":
            sys.exit(importlib.import_module("doctest")._test())
        runpy.run_module(module, run_name="__main__", alter_sys=True)

    def _begin(self) -> HarnessRequest:
        if self._request is None:
            self._known_modules = set(sys.modules)
            return self._start(self._waiting or self._runner.next_request())
        return self._request

    def _start(self, request: HarnessRequest) -> HarnessRequest:
        self._request = request
        random.seed(self._setup["seed"])
        self._checks.begin(
            request["stall_seconds"], request["most_failures"], request["most_seconds"]
        )
        if request["watch"] or request["wanted"]:
            self._checks.watcher = Watcher(self._root, self._setup["tests"], request["wanted"])
            self._checks.watcher.start()
        return request

    def _on_stall(self, frame: types.FrameType | None) -> None:
        self._runner.alarm.stop()
        if self._reply is not None:  # It is stuck again, on its way out.
            self._runner.finish(self._reply)
        places: list[tuple[str, int]] = []
        while frame is not None:
            places.insert(0, (frame.f_code.co_filename, frame.f_lineno))
            frame = frame.f_back
        self._checks.note(self._checks.failure("never ends", "", places))
        if self._pytest is None:
            self._finish("stalled")
        self._conclude("stalled")
        raise Stalled  # pytest takes it for the test's failure, and so tears down its fixtures.

    def _give_up(self) -> None:
        if self._pytest is None:
            self._finish("gave up")
        self._conclude("gave up")

    def _exit(self, status: object) -> NoReturn:
        self._note_exit(status)
        raise _Finished

    def _note_exit(self, status: object) -> None:
        self._begin()
        self._checks.lap()
        if status != 0 and all(self._checks.passed):
            self._checks.note(self._checks.failure("SystemExit", str(status), []))
        self._conclude("ended")

    def _finish(self, ending: Ending) -> NoReturn:
        self._conclude(ending)
        raise _Finished

    def _conclude(self, ending: Ending) -> None:
        """Make the reply. It returns only if the process is to serve again, once it has unwound."""
        runner, request = self._runner, self._begin()
        if self._reply is not None:
            if self._pytest is None:  # The program caught `_Finished`.
                runner.finish(self._reply)
            return
        runner.alarm.stop()
        reply = HarnessReply(
            ending=ending,
            passed=self._checks.passed[:],
            failures=self._checks.failures[:],
            longest_seconds=self._checks.longest_seconds,
            watched=self._watched(),
            output=runner.output() if request["output"] else "",
            results=[],
        )
        if request["probe"]:
            file, name, inputs = request["probe"]
            path = os.path.normpath(self._root + file)
            reply["results"] = probing.probe(path, name, inputs, runner.alarm)
        # Running again in this process is quicker than a fork, unless pytest must start again.
        if not request["reuse"] or (self._pytest and runner.forks):
            runner.finish(reply)
        self._reply = reply
        if self._pytest:
            self._pytest.stop()
        runner.alarm.start(1.0 if self._pytest else request["stall_seconds"], self._on_stall)

    def _watched(self) -> Watched | None:
        watcher, self._checks.watcher = self._checks.watcher, None
        if watcher is None:
            return None
        return Watched(
            lines=watcher.stop(),
            types=watcher.types,
            calls=watcher.calls,
            seen=watcher.seen,
            tests=self._checks.tests,
            loaded=self._loaded,
            libraries=self._libraries(),
        )

    def _libraries(self) -> dict[str, str]:
        """The modules that the project imported from elsewhere, and their files."""
        files = {n: getattr(m, "__dict__", {}).get("__file__") for n, m in sys.modules.items()}
        return {
            name: file
            for name, file in files.items()
            if (name not in self._known_modules or name in PLUGINS_OFF)
            and isinstance(file, str)
            and not os.path.realpath(file).startswith(self._root)
        }
