"""The program's own objects, part of the way through a line: their fields, and calling them."""

from dataclasses import dataclass
from typing import Any

from scrubjay.navigation.workings import pure
from scrubjay.navigation.workings.replay import (
    LineReplay,
    StandIn,
    Unsettled,
    container_type,
    is_call_of,
)
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref

UNRECORDED = "it comes from code that was not recorded"


@dataclass(frozen=True)
class ProgramMethod:
    """One of the program's methods, about to be called."""

    name: str
    function: HeapObject | None = None

    def __repr__(self) -> str:
        return f"<bound method {self.function.label if self.function else self.name}>"


@dataclass(frozen=True)
class Coroutine:
    name: str
    line: object

    def __repr__(self) -> str:
        return f"<coroutine object {self.name}>"


@dataclass(frozen=True)
class Lambda:
    replay: LineReplay

    def __repr__(self) -> str:
        return "<function <lambda>>"

    def __call__(self, *arguments: object, **options: object) -> Any:
        return self.replay.real(self.replay.result("<lambda>"))


def field_of(replay: LineReplay, owner: Ref, name: str) -> Any:
    item = replay.object(owner)
    own = [base for base in replay.classes(item) if isinstance(base, HeapObject)]
    if name in item.fields and item.kind != "class":
        hidden = any(
            name in base.fields and _is_descriptor(replay, base.fields[name]) for base in own
        )
        if not hidden or not replay.calls or item.kind == "tuple":
            return replay.read(owner, lambda now: now.fields[name])
    if item.kind == "module" or name.endswith("__"):
        return Unsettled("it was not recorded")
    member = replay.member(item, name)
    if member is KeyError:
        if replay.member(item, "__getattr__") is KeyError:
            raise AttributeError(name)
        return replay.result("__getattr__")
    kind = replay.object(member) if isinstance(member, Ref) else None
    if kind and kind.kind == "function":
        return member if item.kind == "class" else ProgramMethod(name, kind)
    if kind and kind.type_name.endswith(("classmethod", "staticmethod")):
        return ProgramMethod(name)
    if kind and kind.type_name.endswith("property"):
        return replay.result(name, 1)
    if _is_descriptor(replay, member):
        if kind and isinstance(replay.member(kind, "__get__"), Ref):
            return replay.result("__get__")
        raise Unsettled(UNRECORDED)
    return member


def _is_descriptor(replay: LineReplay, member: Any) -> bool:
    item = replay.object(member) if isinstance(member, Ref) else None
    if item is None or item.kind not in ("instance", "other"):
        return False
    return any(
        isinstance(base, Opaque) or "__get__" in base.fields for base in replay.classes(item)
    )


def call_of(replay: LineReplay, function: Ref | ProgramMethod, expected: int, raised: str) -> Any:
    """`expected` is how many calls of it the line still has to make."""
    item = function.function if isinstance(function, ProgramMethod) else replay.object(function)
    if item and item.kind == "method" and isinstance(item.fields.get("__func__"), Ref):
        item = replay.object(item.fields["__func__"])  # type: ignore[arg-type]
    if item is None:
        return replay.result(getattr(function, "name", ""), expected)
    if item.kind == "class":
        if not isinstance(replay.member(item, "__init__"), Ref):
            raise Unsettled("the making of that object was not recorded")
        end = replay.take(lambda call: call.function == "__init__", expected)
        return end.frame.variables[end.frame.code.parameters[0]]
    if item.kind != "function":
        return replay.real(function)() if container_type(item) else _call_an_object(replay, item)
    line, name = item.fields.get("__line__"), item.label.rpartition(".")[2]
    kind = replay.kind_of(item)
    if kind == "generator":
        items = replay.yields(lambda c: c.site.code.first_line == line and not c.detail)
        return pure.Lazy(replay, items, f"<generator object {name}>")
    if kind == "coroutine":
        return Coroutine(name, line)
    if raised == "TypeError" and not replay.calls and not replay.lost:
        raise TypeError  # The arguments did not fit, so the call never began.
    return replay.take(lambda call: is_call_of(call, line), expected).value


def _call_an_object(replay: LineReplay, item: HeapObject) -> Any:
    if replay.member(item, "__call__") is KeyError:
        raise TypeError
    return replay.result("__call__")


def is_instance(replay: LineReplay, value: Any, wanted: Any) -> bool:
    if isinstance(wanted, tuple):
        return any(is_instance(replay, value, each) for each in wanted)
    ref, wanted_ref = replay.ref_of(value), replay.ref_of(wanted)
    item = replay.object(ref) if ref else None
    if isinstance(value, Unsettled | Opaque | Cut) or (item is None and isinstance(value, StandIn)):
        raise Unsettled("its class was not recorded")
    classes = replay.classes(item) if item and item.cls and item.kind != "class" else []
    if wanted_ref and replay.object(wanted_ref).kind == "class":
        if any(getattr(base, "number", None) == wanted_ref.number for base in classes):
            return True
        if all(isinstance(b, HeapObject) for b in replay.classes(replay.object(wanted_ref))):
            return False
    elif isinstance(wanted, pure.BuiltinCallable) and isinstance(wanted.function, type):
        kind = container_type(item) if item else type(value)
        if kind and kind.__module__ in ("builtins", "collections"):
            return issubclass(kind, wanted.function)
        if classes and all(isinstance(base, HeapObject) for base in classes):
            return False
    raise Unsettled("its class was not recorded")


def is_same(replay: LineReplay, left: Any, right: Any) -> bool:
    if isinstance(left, Unsettled) or isinstance(right, Unsettled):
        raise Unsettled("one of its parts is not known")
    one, other = replay.ref_of(left), replay.ref_of(right)
    if one or other:
        return one == other
    if any(side is None or isinstance(side, bool | list | dict | set) for side in (left, right)):
        return left is right
    scalars = isinstance(left, int | float | str) and isinstance(right, int | float | str)
    if scalars and (repr(left) != repr(right) or (type(left) is int and -5 <= left <= 256)):
        return repr(left) == repr(right)
    raise Unsettled("the identity of such values is not recorded")
