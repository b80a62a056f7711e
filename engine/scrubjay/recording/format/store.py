"""A recording's tables, and its frames, namespaces and objects by number."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, get_args

from scrubjay.recorder.transport.protocol import (
    CALL_STEP,
    CALLER_STEP,
    FIRST_VARIABLE,
    FRAME_TYPE,
    LOCALS,
    NAMESPACE_TYPE,
    RESULT,
)
from scrubjay.recording.format.cells import Cells
from scrubjay.recording.format.decoding import (
    UNBOUND,
    ObjectType,
    decode,
    decode_pairs,
    heap_object,
)
from scrubjay.recording.format.hindsight import Hindsight
from scrubjay.recording.format.parts import Parts, checked
from scrubjay.recording.format.replay import Replay
from scrubjay.recording.steps import Code, Detail, Event, Lane, Site, Step
from scrubjay.recording.values import HeapObject, Traits, Value

_CODE_KINDS = ("module", "class", "function", "generator", "coroutine")
_NOT_IN_DOUBT = ("tuple", "frozenset", "method", "function", "class", "module")


class Store:
    @checked
    def __init__(self, parts: Parts) -> None:
        self.sites: list[Site] = []
        self.lanes: list[Lane] = []
        self.sources: dict[str, str] = {}
        self.python_version = ""
        self._parts, self._replay = parts, Replay(parts)
        self._hindsight = Hindsight(parts)
        self._types: list[ObjectType] = []
        self._files: list[str] = []
        self._codes: list[Code] = []
        self._globals: dict[int, int] = {}
        self._module_names: dict[int, str] = {}
        for table, row in parts.definitions:
            self._define(table, row)
        self.changes = lru_cache(32)(self._changes)
        self._changed_in = lru_cache(4)(self._replay.changed_in)

    @checked
    def step(self, index: int) -> Step:
        part = self._parts.part_of(index)
        site, frame, depth, thread = self._parts.columns(part)[
            :, index - self._parts.starts[part]
        ].tolist()
        return Step(index, self.sites[site], frame, depth, range(len(self.lanes))[thread])

    @checked
    def cells(self, number: int, step: int) -> Cells:
        return self._replay.at(number, step)

    @checked
    def heap_object(self, number: int, step: int) -> HeapObject:
        stored = self._replay.at(number, step)
        if stored.type < NAMESPACE_TYPE:
            return HeapObject(number, "other", "object", "builtins", label="<not recorded>")
        thing = heap_object(number, stored, self._types[stored.type])
        if not thing.stale and (
            self._hindsight.interval_at(number, step) is not None
            or (self._hindsight.is_unchecked(step) and thing.kind not in _NOT_IN_DOUBT)
        ):
            thing = replace(thing, stale=True)
        if thing.kind == "module":
            return replace(thing, label=self._module_names.get(number, ""))
        return thing

    @checked
    def unseen(self, number: int, step: int) -> range | None:
        return self._hindsight.interval_at(number, step)

    @checked
    def frame_links(self, number: int, latest: int, step: int) -> tuple[int, int | None, int]:
        """The step of a frame's call, that of its caller's line, and the number of its scope."""
        cells = self._replay.at(number, step).cells
        called, calling = map(self._parts.cut.step, (cells[CALL_STEP], cells[CALLER_STEP]))
        call = range(latest + 1)[called]
        caller = range(call)[calling] if calling >= 0 else None
        return call, caller, int(cells[LOCALS]) or number

    @checked
    def result(self, frame: int, step: int) -> Value:
        return decode(self._replay.at(frame, step).cells[RESULT])

    def traits_of(self, type_name: str) -> Traits:
        """Of the first class of that name to have an instance in the recording."""
        return next((each.traits for each in self._types if each.name == type_name), Traits())

    def globals_of(self, code: Code) -> int:
        return self._globals[id(code)]

    @checked
    def variables(self, scope: int, step: int) -> dict[str, Value]:
        stored = self._replay.at(scope, step)
        if stored.type == FRAME_TYPE and not self._replay.has_ended(scope, step):
            return self.frame_variables(scope, self.code_of(stored), step)
        return decode_pairs(stored.cells) if stored.type == NAMESPACE_TYPE else {}

    @checked
    def frame_variables(self, number: int, code: Code, step: int) -> dict[str, Value]:
        cells = self._replay.at(number, step).cells[FIRST_VARIABLE:]
        pairs = zip(code.variables, cells, strict=True)
        return {name: decode(cell) for name, cell in pairs if cell != UNBOUND}

    @checked
    def changed_at(self, step: int) -> Sequence[int]:
        return self._changed_in(self._parts.part_of(step)).get(step, [])

    @checked
    def _changes(self, number: int, name: str | None, within: range) -> Sequence[int]:
        steps = self._replay.changes(number, within, None if name is None else self._watcher(name))
        marked = self._hindsight.starts(number, within)
        return sorted({*steps, *marked}) if marked else steps

    def _watcher(self, name: str) -> Callable[[Cells], object]:
        """Gives the cell of one variable or field."""
        position: int | None = None

        def watched(stored: Cells) -> object:
            nonlocal position
            cells = stored.cells
            if stored.type == FRAME_TYPE:
                if position is None:
                    names = self.code_of(stored).variables
                    position = FIRST_VARIABLE + names.index(name) if name in names else 0
                return cells[position] if position else UNBOUND
            if position is None or cells[position - 1 : position] != [name]:
                first = int(self._types[stored.type].layout == "mixed")
                names = tuple(cells[first : first + cells[0] : 2] if first else cells[::2])
                position = first + 2 * names.index(name) + 1 if name in names else None
            return UNBOUND if position is None else cells[position]

        return watched

    def code_of(self, frame: Cells) -> Code:
        call = self._parts.cut.step(frame.cells[CALL_STEP])
        return self.step(range(self._parts.starts[-1])[call]).site.code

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
            self._types.append(ObjectType(kind, layout, name, module, note, _names(row[5]), traits))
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
        self._module_names[int(scope)] = code.module


def _names(names: Any) -> tuple[str, ...]:
    return tuple(map(str, names))
