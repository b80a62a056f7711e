"""Threads, stacks, variables and expressions at the step where the session has stopped."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from scrubjay.navigation.expressions import Expression, ExpressionError
from scrubjay.navigation.flow.calls import exception_message, exception_name
from scrubjay.navigation.variables.places import Place, find_place
from scrubjay.recording.state import Frame, State
from scrubjay.session import threads, variables
from scrubjay.session.completion import completions
from scrubjay.session.session import Session
from scrubjay.session.variables import Variable
from scrubjay_app.dap.prediction import PREDICTED_SCOPE, Guesses
from scrubjay_app.dap.sources import Sources
from scrubjay_app.dap.wire import Arguments, Json, RequestError

_TEXT_LIMIT = 300
_LONG_TEXT_LIMIT = {"repl": 10_000, "clipboard": 1_000_000}
_PAGE = 100


@dataclass(frozen=True)
class _Guess:
    step: int


_Held: TypeAlias = Frame | Variable | _Guess | Callable[[], list[Variable]]


class Inspection:
    """The editor refers to frames and values by numbers, which last until the next move."""

    def __init__(
        self, session: Session, sources: Sources, guesses: Guesses, first_column: int
    ) -> None:
        self._session = session
        self._sources = sources
        self._guesses = guesses
        self._first_column = first_column
        self._numbers = itertools.count(1)
        self._held: dict[int, _Held] = {}

    def forget(self) -> None:
        self._held.clear()
        self._sources.forget()

    def thread(self, arguments: Arguments) -> int:
        """The protocol's threads count from 1."""
        state = self._state
        thread = arguments.get("threadId", int, state.step.thread + 1) - 1
        if not 0 <= thread < len(state.recording.threads):
            raise RequestError(f"There is no thread {thread + 1}.")
        return thread

    def frame(self, arguments: Arguments) -> Frame:
        number = arguments.get("frameId", int)
        frame = self._state.frame if number is None else self._held.get(number)
        if not isinstance(frame, Frame):
            raise RequestError(f"There is no frame {number} at this step.")
        return frame

    def threads(self, arguments: Arguments) -> Json:
        names = self._state.recording.threads
        return {
            "threads": [{"id": t + 1, "name": names[t]} for t in threads.live_threads(self._state)]
        }

    def stack_trace(self, arguments: Arguments) -> Json:
        stack, start = (
            threads.stack_of(self._state, self.thread(arguments)),
            arguments.count("startFrame"),
        )
        frames = [
            {
                "id": self._hold(frame),
                "name": frame.code.qualified_name.rpartition("<locals>.")[2],
                "column": self._first_column,
                **self._sources.place(frame.code.file, frame.line),
            }
            for frame in stack[start:][: arguments.count("levels") or None]
        ]
        return {"stackFrames": frames, "totalFrames": len(stack)}

    def scopes(self, arguments: Arguments) -> Json:
        arguments.need("frameId", int)
        state, frame = self._state, self.frame(arguments)
        is_running = frame.number == state.frame.number

        def own() -> list[Variable]:
            result = variables.result(state) if is_running else None
            return [*filter(None, [result]), *variables.local_variables(state, frame)]

        scopes = [{**self._scope("Locals", own), "presentationHint": "locals"}]
        if frame.code.kind != "module":
            scopes.append(self._scope("Globals", lambda: variables.global_variables(state, frame)))
        if is_running and state.step.event == "line":
            scopes.append(
                {**self._scope(PREDICTED_SCOPE, _Guess(state.step.index)), "expensive": True}
            )
        return {"scopes": scopes}

    def variables(self, arguments: Arguments) -> Json:
        held = self._container(arguments.need("variablesReference", int))
        start, count = arguments.count("start"), arguments.count("count") or None
        kind = arguments.get("filter", str)
        if not isinstance(held, Variable):
            rows = (
                self._guesses.rows(self._state)
                if isinstance(held, _Guess)
                else list(map(self._row, held()))
            )
            return {"variables": [] if kind == "indexed" else rows[start:][:count]}
        wanted = range(
            held.item_count if kind == "named" else 0,
            held.item_count if kind == "indexed" else held.child_count,
        )
        page = wanted[start:][:count]
        rows = list(map(self._row, held.children(page.start, page.stop)))
        if held.unrecorded_count and kind != "indexed" and page.stop == wanted.stop:
            text = f"{held.unrecorded_count:,} more were not recorded"
            rows.append({"name": "…", "value": text, "variablesReference": 0})
        return {"variables": rows}

    def evaluate(self, arguments: Arguments) -> Json:
        text, frame = arguments.need("expression", str), self.frame(arguments)
        limit = _LONG_TEXT_LIMIT.get(arguments.get("context", str, ""), _TEXT_LIMIT)
        answer = {
            "result": Expression(text).text_at(self._state, frame, limit),
            "variablesReference": 0,
        }
        variable = self._named(text, frame)
        return answer | self._shape(variable) if variable else answer

    def place(self, arguments: Arguments) -> Place | None:
        """What a data breakpoint is asked for: a child of a container, or an expression."""
        name, reference = arguments.need("name", str), arguments.get("variablesReference", int)
        held = self._container(reference) if reference else None
        if held is None:
            found = self._named(name, self.frame(arguments))
        elif isinstance(held, _Guess):
            found = None
        else:
            children = held.children() if isinstance(held, Variable) else held()
            found = next((child for child in children if _name(child) == name), None)
        return found.place.pinned(self._state) if found and found.place else None

    def completions(self, arguments: Arguments) -> Json:
        typed = arguments.need("text", str)[
            : max(0, arguments.need("column", int) - self._first_column)
        ]
        there = self._session.snapshot()
        there.choose_frame(self.frame(arguments).number)
        return {
            "targets": [
                {"label": name, "type": "variable"} for name in completions(there, typed)[1]
            ]
        }

    def exception_info(self, arguments: Arguments) -> Json:
        state = self._state
        if state.step.event != "exception":
            raise RequestError("No exception is raised at this step.")
        failure = state.recording.ending.failure
        return {
            "exceptionId": exception_name(state),
            "description": exception_message(state, 2000),
            "breakMode": "unhandled" if failure and failure.step == state.step.index else "always",
        }

    def source(self, arguments: Arguments) -> Json:
        source = Arguments(arguments.get("source", dict, {}))
        reference = source.get("sourceReference", int) or arguments.need("sourceReference", int)
        return {"content": self._sources.text(reference), "mimeType": "text/x-python"}

    @property
    def _state(self) -> State:
        return self._session.here()[0]

    def _hold(self, item: _Held) -> int:
        self._held[number := next(self._numbers)] = item
        return number

    def _container(self, number: int) -> Variable | _Guess | Callable[[], list[Variable]]:
        held = self._held.get(number)
        if held is None or isinstance(held, Frame):
            raise RequestError(f"There is no value {number} at this step.")
        return held

    def _named(self, text: str, frame: Frame) -> Variable | None:
        try:
            return variables.named(self._state, find_place(self._state, text, frame))
        except (ExpressionError, KeyError):
            return None

    def _scope(self, name: str, contents: _Held) -> Json:
        return {"name": name, "variablesReference": self._hold(contents), "expensive": False}

    def _row(self, variable: Variable) -> Json:
        row = {
            "name": _name(variable),
            "value": variable.text(_TEXT_LIMIT),
            **self._shape(variable),
        }
        return row | {"evaluateName": str(variable.place)} if variable.place else row

    def _shape(self, variable: Variable) -> Json:
        count = variable.child_count
        shape = {
            "type": variable.type_text,
            "variablesReference": self._hold(variable) if count else 0,
            "presentationHint": {"attributes": ["readOnly"]},
        }
        if count > _PAGE and (items := variable.item_count):
            shape |= {
                "indexedVariables": items,
                "namedVariables": count - items + bool(variable.unrecorded_count),
            }
        return shape


def _name(variable: Variable) -> str:
    """Editors tell rows apart by their names, and a set's members have none."""
    return f"· {variable.text(40)}" if variable.label == "·" else variable.label
