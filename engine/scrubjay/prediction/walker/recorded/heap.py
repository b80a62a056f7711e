"""The walker's copy of a recorded heap: loaded as it is needed, and able to visit earlier steps.

One recorded object is always the same object here. A visit refills it with its earlier contents,
and afterwards puts back whatever it held, imagined changes included.
"""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Function,
    Instance,
    Library,
    Module,
    Object,
    Scope,
    Unknown,
)
from scrubjay.prediction.walker.recorded import loading
from scrubjay.prediction.walker.recorded.definitions import cached_function
from scrubjay.prediction.walker.syntax.program import Program
from scrubjay.prediction.walker.syntax.routines import Routine
from scrubjay.recording.state import Frame as RecordedFrame
from scrubjay.recording.state import State
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref, Value


class RecordedHeap:
    state: State
    """The step that it is at. A heap for a program that never ran has none."""

    def __init__(self, program: Program, module_scopes: Mapping[str, int]) -> None:
        self.program = program
        self.module_scopes = module_scopes
        self.module_names: Mapping[str, str] = {}
        """By file."""
        self._objects: dict[int, Object] = {}
        self._numbers: dict[int, int] = {}
        self._scalars: dict[Value, Object] = {}
        """So that a module, or a member of an enum, is one object however it is reached."""
        self._current: set[int] = set()
        """The objects whose contents belong to this step."""
        self._scopes: dict[int, Scope] = {}
        self._closures: dict[int, Scope] = {}

    def read(self, holder: dict[str, Object], name: str) -> Object:
        value = holder[name]
        if isinstance(value, Ref | Opaque | Cut):
            value = self.load(value)
            if type(value) is Unknown and value.cls == Library("functools._lru_cache_wrapper"):
                value = cached_function(self, name, value)
            holder[name] = value
        return value

    def load(self, value: Value) -> Object:
        if not isinstance(value, Ref):
            if not isinstance(value, Opaque | Cut):
                return value
            if value not in self._scalars:
                self._scalars[value] = loading.scalar(self, value)
            return self._scalars[value]
        number = value.number
        if number in self._current:
            return self._objects[number]
        recorded = self.state.object(value)
        if recorded.kind == "module":
            return self.module(number)
        # Libraries hardly ever change the program's functions or classes, so those count as sure.
        if recorded.cut or (
            recorded.stale and recorded.kind not in ("function", "class", "method")
        ):
            return loading.unknown(self, recorded)
        if number not in self._objects:
            if (made := loading.blank(self, recorded)) is None:
                return loading.unknown(self, recorded)
            if isinstance(made, Library):
                return made
            self._numbers[id(self._objects.setdefault(number, made))] = number
        self._current.add(number)
        loading.fill(self, self._objects[number], recorded)
        return self._objects[number]

    def number_of(self, held: Object) -> int | None:
        if isinstance(held, Unknown):
            return held.value.number if isinstance(held.value, Ref) else None
        return self._numbers.get(id(held))

    def loaded(self, ref: Ref) -> Object:
        return self._objects[ref.number] if ref.number in self._current else MISSING

    def recorded_order(self, members: set[Object] | frozenset[Object]) -> list[Object] | None:
        """The order in which a set gave its members, if it is as it was recorded."""
        if (number := self.number_of(members)) is None:
            return None
        order = [self.load(item) for item in self.state.object(Ref(number)).items]
        return order if members == set(order) else None

    def module(self, number: int) -> Object:
        return self._scalars.setdefault(Ref(number), Module(self.module_scope(number), Ref(number)))

    def module_scope(self, number: int) -> Scope:
        if number not in self._scopes:
            self._scopes[number] = Scope(dict(self.state.variables(number)))
        return self._scopes[number]

    def globals_of(self, file: str) -> Scope:
        if file not in self.module_scopes:
            raise Abstention("The recording does not hold this module's variables.")
        return self.module_scope(self.module_scopes[file])

    def scope_of(self, frame: RecordedFrame, routine: Routine) -> Scope:
        if isinstance(routine.node, ast.Module):
            return self.module_scope(frame.scope)
        if frame.scope not in self._scopes:
            scope = Scope(dict(frame.variables), routine.bound | routine.free)
            free = {name: frame.variables[name] for name in routine.free & frame.variables.keys()}
            if parent := self._enclosing(routine, free):
                scope.owned, scope.parent = routine.bound, parent
            self._scopes[frame.scope] = scope
        return self._scopes[frame.scope]

    def closure_of(self, function: HeapObject, routine: Routine) -> Scope:
        free = {str(name): value for name, value in function.entries}
        if shared := self._enclosing(routine, free):
            return shared
        own = self._closures.setdefault(function.number, Scope(owned=routine.free))
        own.names = free
        return own

    def _enclosing(self, routine: Routine, free: Mapping[str, Value]) -> Scope | None:
        """The frame that these closure variables belong to, if it is still running."""
        parent = routine.parent
        while parent and not (parent.is_function and parent.name[0] != "<"):
            parent = parent.parent
        if parent is None or not routine.free:
            return None
        for frame in reversed(self.state.stack):
            is_parent = frame.code.qualified_name == parent.qualified_name or (
                (frame.code.name, frame.code.first_line) == (parent.name, parent.first_line)
            )
            if is_parent and all(frame.variables.get(k, MISSING) == v for k, v in free.items()):
                return self.scope_of(frame, parent)
        return None

    def receiver_of(self, frame: RecordedFrame) -> Object:
        first = next(iter(frame.code.parameters), "")
        return self.load(frame.variables[first]) if first in frame.variables else MISSING

    def move(self, state: State) -> None:
        """Go to another step within a visit, taking along whatever has been loaded."""
        loaded = self._current
        self._arrive(state)
        for number in loaded:
            self.load(Ref(number))

    def _arrive(self, state: State) -> None:
        self.state, self._current = state, set()
        for number, scope in self._scopes.items():
            self._refresh(number, scope)

    def _refresh(self, number: int, scope: Scope) -> None:
        frame = self.state.frame
        if frame.scope == number:
            scope.names = dict(frame.variables)
        elif names := self.state.variables(number):
            scope.names = dict(names)

    @contextmanager
    def visiting(self, state: State) -> Iterator[None]:
        home, current = self.state, self._current
        contents = [(obj, _contents(obj)) for obj in map(self._objects.get, current)]
        scopes = {*self._scopes.values(), *self._closures.values()}
        names = [(scope, dict(scope.names)) for scope in scopes]
        self._arrive(state)
        try:
            yield
        finally:
            newly_loaded = self._current - current
            self.state, self._current = home, current
            for obj, held in contents:
                _put_back(obj, *held)
            for scope, variables in names:
                scope.names = variables
            for number, scope in self._scopes.items():
                if scope not in scopes:
                    self._refresh(number, scope)
            for number in newly_loaded:
                self.load(Ref(number))


def _contents(held: Object) -> tuple[Any, Any]:
    fields = dict(held.fields) if isinstance(held, Instance | Class | Function) else None
    if isinstance(held, dict):
        return fields, dict(held)
    return fields, list(held) if isinstance(held, list | set) else None


def _put_back(held: Object, fields: Any, parts: Any) -> None:
    if fields is not None:
        held.fields.clear()
        held.fields.update(fields)
    if isinstance(held, list):
        held[:] = parts
    elif isinstance(held, dict | set):
        held.clear()
        held.update(parts)
