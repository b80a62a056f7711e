"""A variable, or a part of one, that can be looked up again at any step."""

import ast
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from scrubjay.navigation.evaluating.evaluation import Evaluation
from scrubjay.navigation.expressions import Expression, ExpressionError, attempt
from scrubjay.navigation.variables.closures import closure_home
from scrubjay.recording.state import Frame, State
from scrubjay.recording.text import DEFAULT_LIMIT
from scrubjay.recording.values import Cut, HeapObject, LibraryValue, Ref, Value
from scrubjay.source.names import root_name


@dataclass(frozen=True)
class Field:
    name: str

    def __str__(self) -> str:
        return f".{self.name}"

    def within(self, owner: HeapObject) -> Value:
        return owner.fields[self.name]


@dataclass(frozen=True)
class Item:
    key: Value | tuple[int, ...]
    """A position from 0, a position in each dimension of an array, or a dictionary's key."""
    text: str = field(default="", compare=False)
    """How to show a key that is on the heap."""

    def __str__(self) -> str:
        return f"[{self.text or ('…' if isinstance(self.key, Ref) else repr(self.key))}]"

    def within(self, owner: HeapObject) -> Value:
        if owner.grid is not None:
            return owner.grid.element(self.key)
        for key, value in owner.entries:
            if key == self.key:
                return value
        if isinstance(self.key, int) and 0 <= self.key < len(owner.items):
            return owner.items[self.key]
        raise KeyError(self.key)


Part: TypeAlias = Field | Item


@dataclass(frozen=True)
class Place:
    scope: int
    name: str
    path: tuple[Part, ...] = ()
    keeper: Ref | None = None
    """For a closure variable, the function that holds it once its scope has ended."""
    owner: Ref | None = None
    """If given, the path starts at this object, whatever name it goes by."""

    def __str__(self) -> str:
        return self.name + "".join(map(str, self.path))

    def field(self, name: str) -> "Place":
        return self.extended([Field(name)])

    def item(self, key: Value, text: str = "") -> "Place":
        return self.extended([Item(key, text)])

    def extended(self, parts: Sequence[Part]) -> "Place":
        return replace(self, path=(*self.path, *parts))

    def route(self, state: State) -> list[Value]:
        """The variable's value and then each part's, for as far as they exist."""
        values = self._root(state)
        if not values:
            return values
        for part in self.path:
            if not isinstance(owner := values[-1], Ref):
                break
            try:
                values.append(part.within(state.object(owner)))
            except KeyError:
                break
        return values

    def pinned(self, state: State) -> "Place":
        """The same slot of the same object as now, wherever that object has been."""
        owner = self.route(state)[len(self.path) - 1 :][:1] if self.path else []
        if not owner or not isinstance(owner[0], Ref):
            return self
        name = str(replace(self, path=self.path[:-1]))
        return Place(owner[0].number, name, self.path[-1:], owner=owner[0])

    def _root(self, state: State) -> list[Value]:
        if self.owner:
            return [self.owner]
        variables: Mapping[Any, Value] = state.variables(self.scope)
        if self.keeper and not variables:
            variables = dict(state.object(self.keeper).entries)
        return [variables[self.name]] if self.name in variables else []

    def owners(self, route: Sequence[Value]) -> list[int]:
        """The numbers of the objects that it is a part of, given its route."""
        holders = route[: len(self.path)]
        return [holder.number for holder in holders if isinstance(holder, Ref)]

    def is_stale(self, state: State) -> bool:
        """It is a part of something possibly stale, so it may hold another value by now."""
        owners = self.owners(self.route(state)) if self.path else ()
        return any(state.object(Ref(number)).stale for number in owners)

    def text_at(self, state: State, limit: int = DEFAULT_LIMIT) -> str:
        """With the mark, if it is a part of something possibly stale. Raises `KeyError`."""
        return state.text(self.value_at(state), limit, stale=self.is_stale(state))

    def value_at(self, state: State) -> Value:
        """Raises `KeyError` at a step where there is no such thing."""
        values = self.route(state)
        if len(values) <= len(self.path):
            raise KeyError(str(self))
        return values[-1]


def variable_place(frame: Frame, name: str) -> Place:
    """What `name` means in a frame, even if it has no value yet."""
    if name in frame.variables or name in frame.code.variables:
        return Place(frame.scope, name)
    return Place(frame.globals_scope, name)


def find_place(state: State, text: str, frame: Frame | None = None) -> Place:
    """The place that `total`, `node.left` or `rows[i]` means at a step."""
    return place_of(state, Expression(text).tree, frame or state.frame)


def place_of(state: State, node: ast.expr, frame: Frame) -> Place:
    if isinstance(node, ast.Name):
        if node.id in frame.code.free_variables and (home := closure_home(state, frame, node.id)):
            return Place(home[0], node.id, keeper=home[1])
        return variable_place(frame, node.id)
    if isinstance(node, ast.Attribute):
        return place_of(state, node.value, frame).field(node.attr)
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
        owner = place_of(state, node.value, frame)
        evaluation = Evaluation(state, frame)
        key = attempt(lambda: evaluation.value(node.slice))
        return owner.extended([attempt(lambda: _item(evaluation, owner, key))])
    raise _not_a_place(node)


def _not_a_place(node: ast.expr) -> ExpressionError:
    return ExpressionError(
        f"{ast.unparse(node)} is not a variable or a part of one, such as total or rows[0].name."
    )


def _item(evaluation: Evaluation, owner: Place, recorded_key: Any) -> Item:
    state = evaluation.data.state
    route = owner.route(state)
    container = None
    if len(route) > len(owner.path) and isinstance(route[-1], Ref):
        container = state.object(route[-1])
        if isinstance(recorded_key, Ref) and any(recorded_key == k for k, _ in container.entries):
            return Item(recorded_key, state.text(recorded_key, 60))
    key = evaluation.data.plain(recorded_key)
    key = int(key) if isinstance(key, np.integer) else key
    if container is not None:
        if container.grid and isinstance(key, tuple):
            position = tuple(map(operator.index, key))
            return Item(position, ", ".join(map(str, position)))
        if container.kind != "dict" and isinstance(key, int) and -container.length <= key < 0:
            return Item(container.length + key)
        for recorded, _ in container.entries:
            if not isinstance(recorded, Cut) and evaluation.data.plain(recorded) == key:
                return Item(recorded, state.text(recorded, 60))
    if key is None or isinstance(key, int | float | str | bytes):
        return Item(key)
    if isinstance(recorded_key, LibraryValue):
        return Item(recorded_key, recorded_key.text)
    raise KeyError(key)


def root_variable(node: ast.expr) -> str:
    """The variable that `rows[0].total` starts from."""
    if (name := root_name(node)) is None:
        raise _not_a_place(node)
    return name
