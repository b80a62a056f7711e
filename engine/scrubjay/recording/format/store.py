"""A recording's steps, and its frames, namespaces and objects by number."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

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
from scrubjay.recording.format.damage import checked, damaged, index_below
from scrubjay.recording.format.decoding import (
    UNBOUND,
    ObjectType,
    decode,
    decode_pairs,
    field_positions,
    heap_object,
)
from scrubjay.recording.format.hindsight import Hindsight
from scrubjay.recording.format.parts import Parts
from scrubjay.recording.format.replay import Replay
from scrubjay.recording.format.tables import Tables
from scrubjay.recording.steps import Code, Step
from scrubjay.recording.values import HeapObject, Traits, Value

_NOT_IN_DOUBT = ("tuple", "frozenset", "method", "function", "class", "module")


class Store:
    def __init__(self, parts: Parts) -> None:
        self.tables = Tables(parts.definitions)
        self._parts, self._replay = parts, Replay(parts)
        self._hindsight = Hindsight(parts)
        self._namespaces: dict[int, tuple[Cells, dict[str, Value]]] = {}
        self.changes = lru_cache(32)(self._changes)
        self._changed_in = lru_cache(4)(self._replay.changed_in)

    def step(self, index: int) -> Step:
        part = self._parts.part_of(index)
        site, frame, depth, thread = self._parts.columns(part)[
            :, index - self._parts.starts[part]
        ].tolist()
        sites, lanes = self.tables.sites, self.tables.lanes
        if site >= len(sites) or thread >= len(lanes):
            raise damaged()
        return Step(index, sites[site], frame, depth, thread)

    def cells(self, number: int, step: int) -> Cells:
        return self._replay.at(number, step)

    def heap_object(self, number: int, step: int) -> HeapObject:
        stored = self._replay.at(number, step)
        if stored.type < NAMESPACE_TYPE:
            return HeapObject(number, "other", "object", "builtins", label="<not recorded>")
        found = heap_object(number, stored, self._type_of(stored))
        if not found.stale and (
            self._hindsight.interval_at(number, step) is not None
            or (self._hindsight.is_unchecked(step) and found.kind not in _NOT_IN_DOUBT)
        ):
            found = replace(found, stale=True)
        if found.kind == "module":
            return replace(found, label=self.tables.module_names.get(number, ""))
        return found

    def unseen(self, number: int, step: int) -> range | None:
        return self._hindsight.interval_at(number, step)

    def frame_links(self, number: int, latest: int, step: int) -> tuple[int, int | None, int]:
        """The step of a frame's call, that of its caller's line, and the number of its scope."""
        called, calling, scope = _links(self._replay.at(number, step))
        called, calling = map(self._parts.cut.step, (called, calling))
        call = index_below(latest + 1, called)
        return call, index_below(call, calling) if calling >= 0 else None, scope or number

    def result(self, frame: int, step: int) -> Value:
        return decode(_cell(self._replay.at(frame, step), RESULT))

    def traits_of(self, type_name: str) -> Traits:
        """Of the first class of that name to have an instance in the recording."""
        return next((each.traits for each in self.tables.types if each.name == type_name), Traits())

    def variables(self, scope: int, step: int) -> dict[str, Value]:
        stored = self._replay.at(scope, step)
        if stored.type == FRAME_TYPE and not self._replay.has_ended(scope, step):
            return self.frame_variables(scope, self.code_of(stored), step)
        if stored.type != NAMESPACE_TYPE:
            return {}
        # A module has many variables, and they seldom change.
        latest = self._namespaces.get(scope)
        if latest is None or latest[0] is not stored:
            latest = self._namespaces[scope] = stored, decode_pairs(stored.cells)
        return dict(latest[1])

    def frame_variables(self, number: int, code: Code, step: int) -> dict[str, Value]:
        cells = self._replay.at(number, step).cells[FIRST_VARIABLE:]
        if len(cells) != len(code.variables):
            raise damaged()
        pairs = zip(code.variables, cells, strict=True)
        return {name: decode(cell) for name, cell in pairs if cell != UNBOUND}

    def changed_at(self, step: int) -> Sequence[int]:
        return self._changed_in(self._parts.part_of(step)).get(step, [])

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
                return _cell(stored, position) if position else UNBOUND
            if position is None or cells[position - 1 : position] != [name]:
                first = int(self._type_of(stored).layout == "mixed")
                names = tuple(cells[field_positions(cells)][::2] if first else cells[::2])
                position = first + 2 * names.index(name) + 1 if name in names else None
            return UNBOUND if position is None else _cell(stored, position)

        return watched

    def code_of(self, frame: Cells) -> Code:
        call = self._parts.cut.step(_links(frame)[0])
        return self.step(index_below(self._parts.starts[-1], call)).site.code

    def _type_of(self, stored: Cells) -> ObjectType:
        return self.tables.types[index_below(len(self.tables.types), stored.type)]


def _cell(stored: Cells, position: int) -> Any:
    return stored.cells[index_below(len(stored.cells), position)]


@checked
def _links(frame: Cells) -> tuple[int, int, int]:
    cells = frame.cells
    return int(cells[CALL_STEP]), int(cells[CALLER_STEP]), int(cells[LOCALS])
