"""Light tracing: which lines each check ran, what types names held, and which calls were made."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Mapping, Sequence
from types import CodeType, FrameType
from typing import Any

from ..calls.results import is_plain
from .messages import WantedValueRequest

LINES_A_CHECK = 100_000
_CO_GENERATOR = 0x20
LOOKS_A_FUNCTION = 60
CALLS_KEPT = 12
_RESUMABLE = 0x20 | 0x80 | 0x200
_HAS_STARS = 0x04 | 0x08


def brief(text: str, limit: int = 160) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def _text(value: object) -> str:
    return brief(repr(value)) if is_plain(value) else f"<{type(value).__name__}>"


class Watcher:
    def __init__(
        self, root: str, tests: Mapping[str, Sequence[int]], wanted: WantedValueRequest | None
    ) -> None:
        self.call = ""
        """The latest call from a test into the program, with its result."""
        self.seen: list[tuple[bool, str]] = []
        self._root = root
        self._tests = {file: set(lines) for file, lines in tests.items()}
        self._wanted = wanted
        self._wanted_calls = 0
        self._wanted_frame: FrameType | None = None
        self._outermost: FrameType | None = None
        self._lines: set[tuple[str, int]] = set()
        self._preparation: set[tuple[str, int]] = set()
        self._counts: dict[tuple[str, int], list[int]] = {}
        self._budget = LINES_A_CHECK
        self._looks: dict[CodeType, int] = {}
        self.types: dict[str, dict[str, list[str]]] = {}
        self.calls: dict[str, list[str]] = {}

    def start(self) -> None:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def begin_test(self) -> None:
        """What ran before it, such as imports, says nothing about it."""
        for place in self._lines:
            self._counts.setdefault(place, [0, 0])
        self._lines.clear()
        self._preparation.clear()

    def begin_assert(self) -> None:
        """An assert often looks at what was made earlier, before other asserts that passed."""
        self._preparation |= self._lines

    def close_check(self, passed: bool) -> None:
        for place in self._lines if passed else self._lines | self._preparation:
            self._counts.setdefault(place, [0, 0])[passed] += 1
        self._lines.clear()
        self._budget = LINES_A_CHECK
        self._outermost = None
        self.call = ""
        self.start()

    def stop(self) -> list[tuple[str, int, int, int]]:
        """Returns each line, with how many failing and how many passing checks ran it."""
        sys.settrace(None)
        for place in self._lines:
            self._counts.setdefault(place, [0, 0])
        return [(self._name(file), line, n[0], n[1]) for (file, line), n in self._counts.items()]

    def _name(self, file: str) -> str:
        return file[len(self._root) :].replace(os.sep, "/")

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if not code.co_filename.startswith(self._root):
            return None
        file = self._name(code.co_filename)
        wanted = self._wanted
        if wanted and (file, code.co_name) == (wanted["file"], wanted["function"]):
            if self._wanted_calls == wanted["call"]:
                self._wanted_frame = frame
            self._wanted_calls += 1
        is_function = code.co_flags & 1 and code.co_name.isidentifier()
        if is_function and code.co_firstlineno not in self._tests.get(file, ()):
            self._note_call(frame, file)
            self._note_types(frame, LOOKS_A_FUNCTION // 5)
        return self._on_event

    def _note_call(self, frame: FrameType, file: str) -> None:
        code = frame.f_code
        if code.co_flags & _RESUMABLE and frame.f_lineno != code.co_firstlineno:
            return
        calls = self.calls.setdefault(f"{file}:{code.co_name}", [])
        recursive = frame.f_back is not None and frame.f_back.f_code is code
        keep = len(calls) < CALLS_KEPT and not recursive and not code.co_flags & _HAS_STARS
        if self._outermost is not None and not keep:
            return
        values = [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]
        if keep and is_plain(values, 5) and repr(values) not in calls:
            calls.append(repr(values))
        if self._outermost is None:
            self._outermost = frame
            self.call = f"{code.co_name}({', '.join(map(_text, values))})"

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if frame is self._wanted_frame:
            self._look_at_wanted(frame, event, argument)
        if event == "line":
            self._lines.add((frame.f_code.co_filename, frame.f_lineno))
            self._budget -= 1
            if self._budget <= 0 and not self._wanted:
                self._note_types(frame)
                sys.settrace(None)
        elif event == "return":
            self._note_types(frame)
            if frame is self._outermost:
                self._outermost = None
                pauses = frame.f_code.co_flags & _CO_GENERATOR and argument is not None
                self.call += f" {'first yielded' if pauses else 'returned'} {_text(argument)}"
        elif event == "exception" and frame is self._outermost:
            self._outermost = None
        return self._on_event

    def _note_types(self, frame: FrameType, most_looks: int = LOOKS_A_FUNCTION) -> None:
        code = frame.f_code
        if self._looks.get(code, 0) >= most_looks:
            return
        self._looks[code] = self._looks.get(code, 0) + 1
        names = self.types.setdefault(self._name(code.co_filename), {})
        for name, value in list(frame.f_locals.items()):
            fields = getattr(value, "__dict__", {}) if name == "self" else {}
            for key, item in [(name, value), *((f"self.{k}", v) for k, v in fields.items())]:
                kinds = names.setdefault(key if "." in key else f"{code.co_name}:{key}", [])
                if type(item).__name__ not in kinds:
                    kinds.append(type(item).__name__)

    def _look_at_wanted(self, frame: FrameType, event: str, returned: object) -> None:
        wanted = self._wanted
        assert wanted is not None
        if event != wanted["event"] or (event == "line" and frame.f_lineno != wanted["line"]):
            return
        try:
            place = wanted["expression"]
            value = eval(place, frame.f_globals, frame.f_locals) if place else returned
            self.seen.append((_same(value, eval(wanted["literal"], {})), _text(value)))
        except Exception:
            self.seen.append((False, "not defined"))


def _same(value: Any, wanted: Any) -> bool:
    if type(value) is float and type(wanted) in (int, float):
        return bool(abs(value - wanted) <= 1e-9 * max(1.0, abs(wanted)))
    return bool(value == wanted) and (type(value) is bool) == (type(wanted) is bool)
