"""A recording's tables: its files, code, sites, types and lanes."""

from collections.abc import Iterable
from typing import Any, get_args

from scrubjay.recording.format.damage import checked
from scrubjay.recording.format.decoding import ObjectType
from scrubjay.recording.steps import Code, Detail, Event, Lane, Site
from scrubjay.recording.values import Traits

_CODE_KINDS = ("module", "class", "function", "generator", "coroutine")


class Tables:
    def __init__(self, definitions: Iterable[tuple[str, Any]]) -> None:
        self.sites: list[Site] = []
        self.lanes: list[Lane] = []
        self.types: list[ObjectType] = []
        self.sources: dict[str, str] = {}
        self.python_version = ""
        self.module_names: dict[int, str] = {}
        """By the number of the module's namespace."""
        self._files: list[str] = []
        self._codes: list[Code] = []
        self._globals: dict[int, int] = {}
        for table, row in definitions:
            self._define(table, row)

    def globals_of(self, code: Code) -> int:
        return self._globals[id(code)]

    @checked
    def _define(self, table: str, row: Any) -> None:
        if table == "sites":
            code, line, event, detail = row
            if event not in get_args(Event) or detail not in get_args(Detail):
                raise ValueError("no such event")
            self.sites.append(Site(self._codes[code], range(1 << 31)[line], event, detail))
        elif table == "codes":
            self._define_code(*row)
        elif table == "types":
            kind, layout, name, module, note = map(str, row[:5])
            traits = Traits(*map(_names, row[6])) if row[6:] else Traits()
            self.types.append(ObjectType(kind, layout, name, module, note, _names(row[5]), traits))
        elif table == "files":
            name, text = map(str, row)
            self._files.append(name)
            self.sources[name] = text
        elif table == "threads":
            self.lanes.append(Lane(str(row), "thread", len(self.lanes)))
        elif table == "lanes":
            index, kind, thread = row
            if kind not in ("task", "greenlet"):
                raise ValueError("no such kind of lane")
            self.lanes[index] = Lane(self.lanes[index].name, kind, range(index)[thread])
        elif table == "python":
            self.python_version = str(row)

    def _define_code(self, *row: Any) -> None:
        name, qualified, file, line, module, kind, parameters, variables, free, scope, *more = row
        if kind not in _CODE_KINDS:
            raise ValueError("no such kind of code")
        place = (self._files[file], range(1 << 31)[line], str(module), kind)
        names = (_names(parameters), _names(variables), _names(free))
        lines = tuple(map(int, more[0])) if more else ()
        code = Code(str(name), str(qualified), *place, *names, lines)
        self._codes.append(code)
        self._globals[id(code)] = int(scope)
        self.module_names[int(scope)] = code.module


def _names(names: Any) -> tuple[str, ...]:
    return tuple(map(str, names))
