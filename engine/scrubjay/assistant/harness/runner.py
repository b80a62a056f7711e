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
import tempfile
import threading
import types
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from io import open_code
from typing import Any, NoReturn

from . import checks, probing
from .deletions import refuse_deletions_outside
from .watching import Watcher

OUTPUT_KEPT = 200_000
RUNS_A_PROCESS = 300
_QUIET_PYTEST = ["-p", "no:cacheprovider", "--assert=plain", "--tb=no", "--capture=no", "-qq"]


class _Finished(KeyboardInterrupt):
    """Unwinds the program. Test runners let only this kind of exception through."""


class Runner:
    def __init__(self, trials: Any) -> None:
        self._trials = trials
        self._setup = trials.setup
        self._root = os.path.join(os.path.realpath(self._setup["root"]), "")
        self._checks = checks.Checks(self._root, lambda: self._finish("gave up"))
        self._request: Any = None
        self._reply: dict[str, Any] | None = None
        self._own_modules: list[str] = []
        self._compiled: dict[tuple[str, bytes], types.CodeType] = {}
        self._loaded: list[str] = []
        self._known_modules: set[str] = set()
        self._streams = [tempfile.TemporaryFile() for _ in "io"]  # noqa: SIM115

    def run(self) -> None:
        self._prepare()
        folder, path, depth = os.getcwd(), sys.path[:], sys.getrecursionlimit()
        for _ in range(RUNS_A_PROCESS):
            reply = self._run_once()
            spent = any(failure["kind"] == "MemoryError" for failure in reply["failures"])
            if spent or not self._reusable or threading.active_count() > 1:
                break
            os.chdir(folder)
            sys.path[:] = path
            sys.setrecursionlimit(depth)
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
            for name in self._own_modules:
                sys.modules.pop(name, None)
            self._own_modules, self._loaded, self._reply = [], [], None
            self._start(self._trials.carry_on(reply))
        else:
            reply = self._run_once()
        self._trials.finish(reply)

    @property
    def _reusable(self) -> bool:
        """Running the next candidate in the same process is several times faster than a fork."""
        return bool(self._request["reuse"]) and self._setup["module"] != "pytest"

    def _run_once(self) -> dict[str, Any]:
        try:
            try:
                self._launch(self._setup["module"], self._setup["words"])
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
            checks.set_timer(0)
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
        self._streams[0].write(setup["input"].encode("utf-8", "replace"))
        self._streams[0].flush()
        setattr(builtins, checks.NAME, self._checks)
        self._hook_loader()
        refuse_deletions_outside(os.path.dirname(self._setup["root"]))
        for entry in os.listdir(self._root):  # The project's own `token.py` is not ours to hide.
            if entry.endswith(".py") and entry[:-3] not in ("os", "io", "abc", "site", "stat"):
                sys.modules.pop(entry[:-3], None)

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
            path = os.path.realpath(words[0])
            main = sys.modules["__main__"] = types.ModuleType("__main__")
            main.__file__ = path
            sys.argv = words
            sys.path.insert(0, os.path.dirname(path))
            exec(self._load(path), vars(main))
            return
        sys.argv = [module, *words]
        if self._setup["add_directory"]:
            sys.path.insert(0, os.getcwd())
        if module == "pytest":
            pytest = importlib.import_module("pytest")
            words = [word for word in words if word not in ("-x", "--exitfirst")]
            plugin = checks.PytestPlugin(self._checks, self._exit, self._setup["focus"])
            sys.exit(int(pytest.main([*_QUIET_PYTEST, *words], [plugin])))
        if module == "doctest":
            sys.exit(importlib.import_module("doctest")._test())
        runpy.run_module(module, run_name="__main__", alter_sys=True)

    def _begin(self) -> None:
        if self._request is not None:
            return
        self._known_modules = set(sys.modules)
        self._start(self._trials.next())

    def _start(self, request: Any) -> None:
        self._request = request
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
        if os.fstat(self._streams[1].fileno()).st_size:
            self._streams[1].truncate(0)
        for number, stream in enumerate(self._streams):
            os.lseek(stream.fileno(), 0, os.SEEK_SET)
            os.dup2(stream.fileno(), number)
        if self._setup["input"]:
            sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
        random.seed(self._setup["seed"])
        checks.on_timer(self._on_stall)
        self._checks.begin(request["stall_seconds"], request["most_failures"])
        if request["watch"] or request["wanted"]:
            self._checks.watcher = Watcher(self._root, self._setup["tests"], request["wanted"])
            self._checks.watcher.start()

    def _on_stall(self, _: int, frame: types.FrameType | None) -> None:
        places: list[tuple[str, int]] = []
        while frame is not None:
            places.insert(0, (frame.f_code.co_filename, frame.f_lineno))
            frame = frame.f_back
        self._checks.note(self._checks.failure("never ends", "", places))
        self._finish("stalled")

    def _exit(self, status: object) -> NoReturn:
        self._begin()
        self._checks.lap()
        if status != 0 and all(self._checks.passed):
            self._checks.note(self._checks.failure("SystemExit", str(status), []))
        self._finish("ended")

    def _finish(self, ending: str) -> NoReturn:
        if self._reply is not None:  # The program caught `_Finished`.
            self._trials.finish(self._reply)
        checks.set_timer(0)
        request, watcher = self._request, self._checks.watcher
        reply: dict[str, Any] = {
            "ending": ending,
            "passed": self._checks.passed[:],
            "failures": self._checks.failures[:],
            "longest_seconds": self._checks.longest_seconds,
        }
        if watcher:
            reply.update(watcher.report(), seen=watcher.seen, loaded=self._loaded)
            reply.update(libraries=self._libraries(), tests=self._checks.tests)
        if request["output"]:
            with contextlib.suppress(Exception):
                sys.stdout.flush()
            os.lseek(self._streams[1].fileno(), 0, os.SEEK_SET)
            output = os.read(self._streams[1].fileno(), OUTPUT_KEPT)
            reply["output"] = output.decode("utf-8", "replace")
        if request["probe"]:
            file, name, inputs = request["probe"]
            reply["results"] = probing.probe(os.path.normpath(self._root + file), name, inputs)
        if not self._reusable:
            self._trials.finish(reply)
        self._reply = reply
        checks.set_timer(request["stall_seconds"])
        raise _Finished

    def _libraries(self) -> dict[str, str]:
        """The modules that the project imported from elsewhere, and their files."""
        files = {n: getattr(m, "__dict__", {}).get("__file__") for n, m in sys.modules.items()}
        return {
            name: file
            for name, file in files.items()
            if (name not in self._known_modules or name in checks.PYTEST_PLUGINS_OFF)
            and isinstance(file, str)
            and not os.path.realpath(file).startswith(self._root)
        }
