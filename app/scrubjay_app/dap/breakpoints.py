"""The editor's breakpoints. Each request replaces one group of them, and may precede the run."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeAlias

from scrubjay.errors import ScrubjayError
from scrubjay.navigation.breakpoints import (
    Breakpoint,
    ExceptionBreakpoint,
    FailureBreakpoint,
    FunctionBreakpoint,
    LineBreakpoint,
    ValueBreakpoint,
)
from scrubjay.navigation.expressions import Expression
from scrubjay.navigation.log_points import LogMessage, LogPoint
from scrubjay.navigation.variables.places import Place
from scrubjay.recording.recording import Recording
from scrubjay.session.findings import Findings
from scrubjay.session.locations import check_line_ran
from scrubjay.session.session import Session
from scrubjay_app.dap.sources import Sources
from scrubjay_app.dap.wire import Arguments, Json, RequestError

EXCEPTION_FILTERS = [
    {"filter": "uncaught", "label": "Uncaught Exceptions and Failing Tests", "default": True},
    {
        "filter": "raised",
        "label": "Raised Exceptions",
        "supportsCondition": True,
        "conditionDescription": "An exception's type, such as KeyError",
    },
]
_Make: TypeAlias = Callable[[Recording, Sources], Breakpoint | LogPoint]


@dataclass
class _Entry:
    id: int
    make: _Make
    where: Json
    made: Breakpoint | LogPoint | None = None
    problem: str = ""

    def to_json(self) -> Json:
        problem = {"message": self.problem} if self.problem else {}
        return {"id": self.id, "verified": not self.problem, **self.where, **problem}


class Breakpoints:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._sources: Sources | None = None
        self._ids = itertools.count(1)
        self._groups: dict[Hashable, list[_Entry]] = {}
        self._places: dict[str, Place] = {}
        self._replace("exceptions", [(lambda *_: FailureBreakpoint(), {})])

    def begin(self, sources: Sources) -> list[Json]:
        """The run is recorded. Returns those that were set before, and turn out to be of no use."""
        self._sources = sources
        entries = self._entries()
        self._resolve(entries)
        return [entry.to_json() for entry in entries if entry.problem]

    def ids_of(self, breakpoint: Breakpoint) -> list[int]:
        return [entry.id for entry in self._entries() if entry.made == breakpoint]

    def set_lines(self, arguments: Arguments) -> Json:
        source = Arguments(arguments.need("source", dict))
        wanted = arguments.objects("breakpoints")
        if "breakpoints" not in arguments.members:
            wanted = [Arguments({"line": line}) for line in arguments.get("lines", list, [])]

        def entry(each: Arguments) -> tuple[_Make, Json]:
            line, message = each.need("line", int), each.get("logMessage", str)

            def make(recording: Recording, sources: Sources) -> Breakpoint | LogPoint:
                file, recorded = sources.recorded_line(source, line)
                check_line_ran(recording, file, recorded)
                if message:
                    LogMessage(message)
                    return LogPoint(file, recorded, message, _condition(each))
                return LineBreakpoint(file, recorded, _condition(each))

            return make, {"line": line, "source": source.members}

        group = source.get("sourceReference", int) or ("path", source.need("path", str))
        return self._replace(group, [entry(each) for each in wanted])

    def set_functions(self, arguments: Arguments) -> Json:
        def entry(each: Arguments) -> tuple[_Make, Json]:
            name = each.need("name", str).strip()

            def make(recording: Recording, sources: Sources) -> Breakpoint:
                breakpoint = FunctionBreakpoint(name, _condition(each))
                if not breakpoint.sites(recording).any():
                    raise RequestError(f"No function called {name} ran in this recording.")
                return breakpoint

            return make, {}

        return self._replace("functions", list(map(entry, arguments.objects("breakpoints"))))

    def set_exceptions(self, arguments: Arguments) -> Json:
        def entry(name: str, type_name: str = "") -> tuple[_Make, Json]:
            def make(*_: object) -> Breakpoint:
                if name not in ("uncaught", "raised"):
                    raise RequestError(f"There is no filter {name!r}. Use uncaught or raised.")
                return FailureBreakpoint() if name == "uncaught" else ExceptionBreakpoint(type_name)

            return make, {}

        options = arguments.objects("filterOptions")
        entries = [entry(name) for name in arguments.texts("filters")]
        entries += [entry(o.need("filterId", str), o.get("condition", str, "")) for o in options]
        return self._replace("exceptions", entries)

    def offer_data(self, place: Place | None) -> Json:
        if place is None:
            return {
                "dataId": None,
                "description": "Only a variable or a part of one can be watched.",
            }
        id = f"{place} #{next(self._ids)}"
        self._places[id] = place
        return {"dataId": id, "description": str(place), "accessTypes": ["write"]}

    def set_data(self, arguments: Arguments) -> Json:
        def entry(each: Arguments) -> tuple[_Make, Json]:
            place = self._places.get(each.need("dataId", str))

            def make(*_: object) -> Breakpoint:
                if place is None:
                    raise RequestError("This value belongs to another run. Choose it again.")
                if _condition(each):
                    raise RequestError("A breakpoint on a value takes no condition.")
                return ValueBreakpoint(place)

            return make, {}

        return self._replace("data", list(map(entry, arguments.objects("breakpoints"))))

    def _entries(self) -> list[_Entry]:
        return [entry for group in self._groups.values() for entry in group]

    def _replace(self, group: Hashable, wanted: list[tuple[_Make, Json]]) -> Json:
        entries = self._groups[group] = [_Entry(next(self._ids), *each) for each in wanted]
        self._resolve(entries)
        return {"breakpoints": [entry.to_json() for entry in entries]}

    def _resolve(self, entries: list[_Entry]) -> None:
        recording = self._session.recording
        if recording is None or self._sources is None:
            return
        for entry in entries:
            try:
                entry.made = entry.make(recording, self._sources)
            except ScrubjayError as error:
                entry.problem = str(error)
        findings = Findings()
        for made in filter(None, (entry.made for entry in self._entries())):
            if isinstance(made, LogPoint):
                findings.set_log_point(made)
            else:
                findings.add(made)
        self._session.findings.replace_with(findings)


def _condition(breakpoint: Arguments) -> str:
    text = breakpoint.get("condition", str, "").strip()
    return text and Expression(text).text
