"""The program's data part of the way through a line, and the line's recorded calls in turn.

A recording has the state before a line and around each call that it makes, but not the values in
between. To find those, Python's own operators are run on copies. Wherever the real line called the
program's code, the copy takes that call's recorded result instead, so none of that code runs.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from numbers import Number
from pathlib import PurePath
from typing import Any

import numpy as np

from scrubjay.navigation.evaluating.bounds import Budget
from scrubjay.navigation.scanning import per_recording
from scrubjay.navigation.variables.changes import same_value
from scrubjay.navigation.workings.extent import Extent
from scrubjay.recording.recording import Recording
from scrubjay.recording.state import State
from scrubjay.recording.steps import Step
from scrubjay.recording.values import Cut, HeapObject, LibraryValue, Opaque, Ref, Value

MOST_CALLS = 500
_DEEPEST = 40
_CONTAINERS: dict[str, Any] = {
    f"{kind.__module__}.{kind.__name__}": kind
    for kind in (list, tuple, set, frozenset, dict, deque, Counter, OrderedDict, defaultdict)
}
_FACTORIES = {repr(kind): kind for kind in (int, float, str, list, set, dict)}


class Unsettled(Exception):
    """The recording does not settle it. Its text completes "It is not known, because …"."""


class CallRaised(Exception):
    """A recorded call ended in an exception."""


class LineReplay:
    def __init__(
        self, recording: Recording, extent: Extent, calls: list[tuple[Step, Step | None]]
    ) -> None:
        self.recording = recording
        self.state = recording.state(extent.first.index)
        self.budget = Budget()
        self.calls = deque(calls)
        self.last_call: int | None = None
        self.bound: dict[str, Any] = {}
        """Names that the line has bound itself, which the state does not show yet."""
        self.pinned: set[str] = set()
        """Those of them that are a comprehension's own."""
        self.local_names = self.state.frame.code.variables
        self.edited = False
        """A copy has been changed, as by `xs.pop()`."""
        self.lost = False
        """Something that could not be followed has run. It may have made any of the next calls,
        and changed whatever is different by the end of the line."""
        self.uses_libraries = False
        self.showing = False
        self._complete = len(calls) < MOST_CALLS
        self.frame = self.state.frame
        self._end = recording.state(extent.stop if extent.last else extent.stop - 1)
        self._copies: dict[int, Any] = {}
        self._refs: dict[int, Ref] = {}
        self._kept: list[Any] = []
        """So that no address in `_refs` is used again."""
        if len(recording.threads) > 1:
            threads = recording.columns(extent.first.index, extent.stop + 1).thread
            self._shared = bool((threads != extent.first.thread).any())
        else:
            self._shared = False

    def lose_track(self) -> None:
        self.lost, self.edited, self._copies = True, False, {}
        for name, value in self.bound.items():
            if isinstance(value, list | dict | set):
                self.bound[name] = Unsettled("unrecorded code may have changed it")

    def variable(self, name: str) -> Any:
        """Raises `KeyError`."""
        if name in self.bound:
            return self.bound[name]
        frame = self.frame
        scopes = [frame.number, frame.scope]
        if name not in frame.code.variables or frame.code.kind in ("module", "class"):
            scopes.append(frame.globals_scope)
        for scope in dict.fromkeys(scopes):
            variables = self.state.variables(scope)
            if name in variables:
                self._refuse_changes(scope, name)
                return variables[name]
        raise KeyError(name)

    def mangled(self, name: str) -> str:
        """Inside a class, `__x` stands for `_Class__x`."""
        owners = self.frame.code.qualified_name.split(".")[-2:-1]
        private = name.startswith("__") and not name.endswith("__")
        return f"_{owners[0].lstrip('_')}{name}" if private and owners else name

    def kind_of(self, function: HeapObject) -> str:
        """`generator` or `coroutine` for a function whose call only makes one."""
        file, line = function.fields.get("__file__"), function.fields.get("__line__")
        kinds = _code_kinds(self.recording)
        return kinds.get((PurePath(str(file)).name, line), "")

    def object(self, ref: Ref) -> HeapObject:
        """For its kind and class. Its contents are read with `read`."""
        return self.state.object(ref)

    def read(self, ref: Ref, get: Callable[[HeapObject], Value]) -> Value:
        item = self.state.object(ref)
        if item.stale and item.kind != "class":
            raise Unsettled(f"unrecorded code may have changed that {item.type_name}")
        if self._refuse_changes(ref.number):
            try:
                same = same_value(get(item), get(self._end.object(ref)))
            except LookupError:
                same = False
            if not same:
                raise Unsettled(f"that {item.type_name} changed at some point during the line")
        return get(item)

    def _refuse_changes(self, number: int, name: str | None = None) -> bool:
        """True if it may have changed in the line's last stretch, which only the end shows."""
        if not (self.lost or self._shared):
            return False
        now, end = self.state.step.index, self._end.step.index
        changes = self.recording.changes(number, name, range(now + 1, end + 1))
        if len(changes) and changes[0] < end:
            raise Unsettled(f"{name or 'it'} changed at some point during the line")
        return len(changes) > 0

    def note(self, value: Any) -> None:
        has_grid = isinstance(value, Ref) and self.object(value).grid is not None
        self.uses_libraries |= has_grid or isinstance(value, LibraryValue)

    def is_copied(self, ref: Ref) -> bool:
        return ref.number in self._copies

    def ref_of(self, value: Any) -> Ref | None:
        if isinstance(value, StandIn):
            value = value.recorded
        return value if isinstance(value, Ref) else self._refs.get(id(value))

    def real(self, value: Any, depth: int = 0) -> Any:
        """Something that Python's operators can work on. One object has one copy."""
        if isinstance(value, Unsettled):
            raise value
        if isinstance(value, Cut):
            raise Unsettled(f"only the start of that {value.type_name} was recorded")
        self.note(value)
        if isinstance(value, Opaque):
            return StandIn(self, value)
        if not isinstance(value, Ref):
            return value
        if value.number not in self._copies:
            copy = self._copy(value, depth)
            self._copies[value.number], self._refs[id(copy)] = copy, value
            self._kept.append(copy)
        return self._copies[value.number]

    def _copy(self, ref: Ref, depth: int) -> Any:
        item = self.state.object(ref)
        kind = container_type(item)
        if kind is None:
            return StandIn(self, ref)
        if item.cut or depth > _DEEPEST:
            raise Unsettled(f"that {item.type_name} is too large to have been recorded whole")
        self.budget.spend(1 + item.length)
        self.read(ref, lambda now: (tuple(now.items), tuple(now.entries)))  # type: ignore[arg-type, return-value]
        if item.kind != "dict":
            items = [self.real(part, depth + 1) for part in item.items]
            limit = int(item.label) if item.label.isdigit() else None
            return deque(items, limit) if kind is deque else kind(items)
        entries = {self.real(k, depth + 1): self.real(v, depth + 1) for k, v in item.entries}
        if kind is defaultdict:
            return defaultdict(_FACTORIES.get(item.label, _unknown_default), entries)
        return kind(entries)

    def text(self, value: Any, limit: int) -> str:
        if isinstance(value, Unsettled):
            raise value
        recorded = value.recorded if isinstance(value, StandIn) else self.ref_of(value) or value
        if isinstance(recorded, Ref) and self.edited and container_type(self.object(recorded)):
            value = self.real(value)
        elif isinstance(recorded, Ref | Cut | Opaque):
            text = self.state.text(recorded, limit)
            in_doubt = self.edited or self.lost or self._shared
            if in_doubt and text != self._end.text(recorded, limit):
                raise Unsettled("it changed at some point during the line")
            return text
        self.showing = True
        try:
            Budget().weigh(value)
            text = repr(value)
        finally:
            self.showing = False
        return text if len(text) <= limit else text[:limit] + "…"

    def take(self, wanted: Callable[[Step], bool], expected: int = 0) -> State:
        """The end of the next recorded call, which must be a `wanted` one.

        Once track is lost, it is found again only if exactly the `expected` number are left.
        """
        if self.lost:
            if not self._complete or not sum(wanted(c) for c, _ in self.calls) == expected > 0:
                raise Unsettled("it cannot be told which of the recorded calls this was")
            while not wanted(self.calls[0][0]):
                self.calls.popleft()
        while self.calls and not wanted(self.calls[0][0]) and _is_cleanup(*self.calls[0]):
            self.calls.popleft()
        if not self.calls or not wanted(self.calls[0][0]):
            raise Unsettled(
                "that call was not recorded" if self._complete else "it made many calls"
            )
        call, end = self.calls.popleft()
        if end is None:
            raise Unsettled("that call had not returned")
        self.last_call = call.index
        self._advance(self.recording.state(end.index))
        if end.detail == "unwind":
            raise CallRaised
        return self.state

    def result(self, name: str, expected: int = 0) -> Value:
        return self.take(lambda call: call.function == name and not call.detail, expected).value

    def _advance(self, state: State) -> None:
        between = range(self.state.step.index + 1, state.step.index + 1)
        self.state, self.lost = state, False
        for name in self.bound.keys() - self.pinned:
            scopes = {self.frame.scope, self.frame.globals_scope}
            if any(len(self.recording.changes(scope, name, between)) for scope in scopes):
                del self.bound[name]
        self.budget.spend(len(self._copies))
        for number, copy in list(self._copies.items()):
            mutable = isinstance(copy, list | dict | set | deque)
            if mutable and len(self.recording.changes(number, None, between)):
                new = self._copy(Ref(number), 0)
                copy.clear()
                (copy.extend if isinstance(copy, list | deque) else copy.update)(new)

    def classes(self, item: HeapObject) -> list[HeapObject | Opaque]:
        """In the order in which attributes are looked up, but for `object`."""
        order: list[Any] = []
        pending: list[Value] = [Ref(item.number) if item.kind == "class" else item.cls]
        while pending:
            self.budget.spend(1)
            base = pending.pop()
            order = [other for other in order if other != base] + [base]
            pending += reversed(self.object(base).items) if isinstance(base, Ref) else ()
        unseen = Opaque("type", item.type_name, item.type_module)
        found = [self.object(base) if isinstance(base, Ref) else base or unseen for base in order]
        return [base for base in found if getattr(base, "name", "") != "builtins.object"]

    def member(self, item: HeapObject, name: str) -> Value | type[KeyError]:
        """What the program's own classes hold under a name, or `KeyError` if no class has it."""
        for base in self.classes(item):
            if isinstance(base, Opaque):
                raise Unsettled(f"{item.type_name} runs code that was not recorded")
            if name in base.fields:
                return self.read(Ref(base.number), lambda now: now.fields[name])
        return KeyError

    def yields(self, first: Callable[[Step], bool]) -> Iterator[Any]:
        """What a generator gives as it is resumed, from its `first` call on."""
        end = self.take(first)
        while end.step.detail == "yield":
            yield self.real(end.value)
            frame = end.step.frame
            end = self.take(lambda call: call.frame == frame)  # noqa: B023


@per_recording
def _code_kinds(recording: Recording) -> dict[tuple[str, object], str]:
    codes = {site.code for site in recording.sites if site.code.name != "<genexpr>"}
    resumable = [code for code in codes if code.kind in ("generator", "coroutine")]
    return {(PurePath(code.file).name, code.first_line): code.kind for code in resumable}


def container_type(item: HeapObject) -> Any:
    return None if item.cls else _CONTAINERS.get(f"{item.type_module}.{item.type_name}")


def _unknown_default() -> None:
    raise Unsettled("the dictionary's default was not recorded")


def _is_cleanup(call: Step, end: Step | None) -> bool:
    """A finalizer, or a generator being closed: they run whenever a value is let go."""
    closed = call.detail == "resume" and end is not None and end.detail == "unwind"
    return closed or call.function == "__del__"


class StandIn:
    """For an object that cannot be copied. Its special methods answer from the recorded calls."""

    def __init__(self, replay: LineReplay, recorded: Ref | Opaque) -> None:
        self.replay = replay
        self.recorded = recorded

    def has(self, method: str) -> bool:
        replay, recorded = self.replay, self.recorded
        if isinstance(recorded, Opaque):
            raise Unsettled(f"only the text of that {recorded.type_name} was recorded")
        item = replay.object(recorded)
        if item.kind in ("function", "class", "module"):
            return False
        return replay.member(item, method) is not KeyError

    def special(self, method: str, *otherwise: Any) -> Any:
        if self.has(method):
            return self.replay.real(self.replay.result(method))
        if not otherwise:
            raise TypeError(method)
        return otherwise[0]

    def __hash__(self) -> int:
        if self.has("__hash__") or self.has("__eq__"):
            raise Unsettled("it depends on the object's own hash")
        return hash(self.recorded)

    def __bool__(self) -> bool:
        if isinstance(number := getattr(self.recorded, "python", None), Number | np.bool_):
            return bool(number)
        return bool(self.special("__bool__" if self.has("__bool__") else "__len__", True))

    def __ne__(self, other: object) -> Any:
        if self.has("__ne__"):
            return self.special("__ne__")
        equal = self.special("__eq__", NotImplemented)
        return equal if equal is NotImplemented else not equal

    def __repr__(self) -> str:
        if self.replay.showing:
            return self.replay.state.text(self.recorded)
        if not self.has("__repr__"):
            raise Unsettled("its text holds its address, which is not recorded")
        return str(self.special("__repr__"))

    def __str__(self) -> str:
        return str(self.special("__str__")) if self.has("__str__") else repr(self)

    def __format__(self, form: str) -> str:
        return str(self.special("__format__") if form or self.has("__format__") else self)

    def __iter__(self) -> Iterator[Any]:
        if self.has("__iter__") or self.has("__getitem__"):
            raise Unsettled("the items that it gave were not recorded")
        raise TypeError("__iter__")

    def __next__(self) -> Any:
        item = self.replay.object(self.recorded) if isinstance(self.recorded, Ref) else None
        if item is None or item.type_name != "generator":
            return self.special("__next__")
        name = item.label.removesuffix(">").split()[-1].rpartition(".")[2]
        end = self.replay.take(lambda call: call.function.strip("<>") == name.strip("<>"))
        if end.step.detail != "yield":
            raise StopIteration
        return self.replay.real(end.value)

    def __contains__(self, item: object) -> Any:
        return self.special("__contains__") if self.has("__contains__") else iter(self)

    def __call__(self, *arguments: object, **options: object) -> Any:
        item = self.replay.object(self.recorded) if isinstance(self.recorded, Ref) else None
        if item is None or item.kind != "function":
            raise Unsettled("it ran code that was not recorded")
        line = item.fields.get("__line__")
        return self.replay.real(self.replay.take(lambda call: is_call_of(call, line)).value)


def is_call_of(call: Step, first_line: object) -> bool:
    return call.site.code.first_line == first_line and call.site.code.kind == "function"


def _forward(method: str, *otherwise: Any) -> None:
    setattr(StandIn, method, lambda self, *_: self.special(method, *otherwise))


for _name in "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split():  # noqa: SIM905
    _forward(f"__{_name}__", NotImplemented)
    _forward(f"__r{_name}__", NotImplemented)
for _name in ("eq", "lt", "le", "gt", "ge"):
    _forward(f"__{_name}__", NotImplemented)
for _name in ("neg", "pos", "invert", "abs", "len", "getitem", "round", "int", "float", "index"):
    _forward(f"__{_name}__")
