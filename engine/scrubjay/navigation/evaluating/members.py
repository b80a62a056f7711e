"""An attribute, an item or the class of a recorded value, found without copying the whole of it."""

import builtins
from collections.abc import Sequence
from typing import Any

import numpy as np

from scrubjay.navigation.evaluating.allowed import LIBRARY, TYPES, may_use
from scrubjay.navigation.evaluating.array_operands import Partial, PartOfArray
from scrubjay.navigation.evaluating.bounds import CannotTell, ExpressionError
from scrubjay.navigation.evaluating.frame_operands import FrameOperand
from scrubjay.navigation.evaluating.operands import Held, refusal
from scrubjay.navigation.evaluating.recorded_data import (
    RecordedData,
    default_factory,
    extends,
    missing_entry,
)
from scrubjay.recorder.heap.scalars import LONGEST_TEXT
from scrubjay.recording.stand_ins import Member, PosixPath, WindowsPath
from scrubjay.recording.values import Cut, HeapObject, LibraryValue, Opaque, Ref

SEQUENCES = ("list", "tuple", "deque")
_ABSTRACT = ("collections.abc.", "numbers.", "typing.", "os.PathLike", "io.")


def attribute(data: RecordedData, owner: Any, name: str, source: str) -> Any:
    """`source` is the owner as the expression spells it."""
    if isinstance(owner, Ref):
        item = data.object(owner)
        for holder in data.lineage(item):
            for spelling in (name, f"_{holder.type_name.lstrip('_')}{name}"):
                if spelling in holder.fields:
                    return _field(data, item, holder, spelling)
        if name == "args" and item.kind == "exception":
            return tuple(map(data.plain, data.whole(owner).items))
        if name == "default_factory" and extends(item, "collections.defaultdict"):
            return default_factory(item)
        if name in ("__name__", "__qualname__") and item.kind in ("class", "function"):
            return item.label if name == "__qualname__" else item.label.rpartition(".")[2]
        if name == "__class__":
            return class_of(data, owner)
        is_layout = item.grid is not None and name in ("dtype", "ndim", "shape", "size")
        if is_layout and item.grid and item.grid.kind == "ndarray":
            return getattr(PartOfArray(item.grid, data.plain), name)
        data.refuse_own(item, name)
        if item.kind == "instance" and not item.items:
            data.refuse_own(item, "__getattr__", "__getattribute__")
            raise _no_field(source, name, certain=item.cls is not None and not item.stale)
    elif isinstance(owner, LibraryValue) and isinstance(owner.python, Member):
        if name in ("name", "value") and name not in owner.python.overrides:
            return getattr(owner.python, name)
    elif isinstance(owner, Opaque) and owner.name:
        return _library_attribute(owner, name, source)
    plain = data.plain(owner)
    column = plain.column_attribute(name) if isinstance(plain, FrameOperand) else None
    if column is not None:
        return column
    if not is_usable(plain, name):
        raise _no_field(source, name, certain=owner is None)
    found = getattr(plain, name)
    if callable(found):
        raise CannotTell(f"{name} is a method. To call it, write {source}.{name}().")
    return found


def is_usable(plain: object, name: str) -> bool:
    if isinstance(plain, Partial):
        return name in plain.usable
    return may_use(plain, name) and hasattr(plain, name)


def _no_field(source: str, name: str, certain: bool) -> ExpressionError:
    """`certain` says that Python would have found none either."""
    return (ExpressionError if certain else CannotTell)(f"{source} has no recorded field {name}.")


def _field(data: RecordedData, item: HeapObject, holder: HeapObject, name: str) -> Any:
    data.stale |= holder.stale
    value = holder.fields[name]
    if holder is item and item.kind != "class":
        data.refuse_own(item, "__getattribute__")
        return value
    if isinstance(value, Ref | Opaque) and data.state.type_name(value).endswith("property"):
        raise CannotTell(f"{name} is a property: reading it would run the program's code.")
    if isinstance(value, Ref):
        member = data.state.object(value)
        if member.kind == "instance" and "__get__" in member.traits.members:
            raise refusal(member.type_name, "__get__")
    return value


def _library_attribute(owner: Opaque, name: str, source: str) -> Any:
    if name == "__name__":
        return owner.name if owner.type_name == "module" else owner.name.rpartition(".")[2]
    dotted = f"{owner.name}.{name}"
    known = LIBRARY.get(dotted)
    if known is not None and not callable(known):
        return known
    if known is not None or dotted == "pathlib.Path":
        is_class = known is None or isinstance(known, type)
        return (
            Opaque("type", f"<class '{dotted}'>", dotted)
            if is_class
            else Opaque("function", f"<function {name}>", dotted)
        )
    raise _no_field(source, name, certain=False)


def library_function(data: RecordedData, callee: object) -> Any:
    """The real one for a recorded library function or class that may be called, or else None."""
    name = callee.name.replace("pathlib._local.", "pathlib.") if isinstance(callee, Opaque) else ""
    if name == "pathlib.Path":
        return PosixPath if data.state.step.file.startswith("/") else WindowsPath
    function = LIBRARY.get(name)
    return function if callable(function) else None


def item_of(data: RecordedData, owner: Any, key: Any) -> Any:
    if isinstance(owner, Ref):
        item = data.object(owner)
        data.refuse_own(item, "__getitem__")
        if item.kind in SEQUENCES and isinstance(key, int | np.integer):
            if not -item.length <= key < item.length:
                raise IndexError(f"{item.kind} index out of range")
            position = range(item.length)[key]
            return (item if position < len(item.items) else data.whole(owner)).items[position]
        if item.kind == "dict":
            return _entry(data, item, key)
    return data.budget.subscript(data.plain(owner), data.plain(key))


def _entry(data: RecordedData, item: HeapObject, key: Any) -> Any:
    if isinstance(key, Ref):  # The very object, whatever its class means by equal.
        for recorded, value in item.entries:
            if recorded == key:
                return value
    key = data.plain(key)
    hash(key)
    for recorded, value in item.entries:
        if isinstance(recorded, Cut) and not (isinstance(key, str | bytes) and key[LONGEST_TEXT:]):
            continue
        if data.plain(recorded) == key:
            return value
    data.whole(Ref(item.number))
    data.refuse_own(item, "__missing__")
    return missing_entry(item, key)


def built_in_class(name: str) -> Opaque:
    name = getattr(builtins, name).__name__  # `IOError` is `OSError`.
    return Opaque("type", f"<class '{name}'>", f"builtins.{name}")


def class_of(data: RecordedData, value: Any) -> Ref | Opaque:
    if isinstance(value, Ref):
        item = data.state.object(value)
        if item.cls is not None:
            return item.cls
        dotted = next(iter(item.traits.ancestry), f"{item.type_module}.{item.type_name}")
    elif isinstance(value, Cut):
        dotted = f"builtins.{value.type_name}"
    else:
        cls = type(value.python if isinstance(value, LibraryValue) else value)
        if cls.__module__.startswith(("scrubjay.", "pathlib")) or issubclass(cls, Held):
            raise CannotTell(f"The class {data.state.type_name(value)} was not recorded.")
        dotted = f"{cls.__module__}.{cls.__qualname__}"
    return Opaque("type", f"<class '{dotted.removeprefix('builtins.')}'>", dotted)


def is_text_only(value: Any) -> bool:
    return type(value) is Opaque and not value.name


def is_instance(data: RecordedData, value: Any, cls: Any) -> bool:
    """`cls` is one of the program's classes, or an `Opaque` that names a library's."""
    if is_text_only(value) and value.type_name not in TYPES - {"object"}:
        raise CannotTell(f"A {value.type_name} is recorded as text only.")
    if isinstance(cls, Ref):
        wanted = data.object(cls)
        if wanted.kind == "tuple":
            return any(is_instance(data, value, each) for each in wanted.items)
        if wanted.kind != "class" or (
            wanted.type_name != "type"
            and wanted.type_name not in ("ABCMeta", "EnumType", "EnumMeta")
        ):
            raise CannotTell("That would run the code of the class's metaclass.")
        if isinstance(value, Ref):
            item = data.state.object(value)
            classes = data.lineage(item) if item.kind != "class" else ()
            return any(each.number == cls.number for each in classes)
        is_member = isinstance(value, LibraryValue) and isinstance(value.python, Member)
        return is_member and value.type_name == wanted.label.rpartition(".")[2]
    if not isinstance(cls, Opaque) or not cls.name or cls.name.startswith(_ABSTRACT):
        raise CannotTell("Here, isinstance works with concrete classes only.")
    return _class_key(cls.name) in map(_class_key, _ancestry(data, value))


def _class_key(dotted: str) -> tuple[bool, str]:
    """A library's class is often imported from another module than the one that defines it."""
    return dotted.startswith("builtins."), dotted.rpartition(".")[2]


def _ancestry(data: RecordedData, value: Any) -> Sequence[str]:
    if isinstance(value, Ref):
        item = data.state.object(value)
        return item.traits.ancestry or _format_1_ancestry(data, item)
    if isinstance(value, LibraryValue) and isinstance(value.python, Member):
        families = (f"builtins.{n}" if n in TYPES else n for n in value.python.families)
        return [value.type_name, *families, "builtins.object"]
    if isinstance(value, Cut | Opaque) and not isinstance(value, LibraryValue):
        name = value.type_name
        return [f"builtins.{name}" if name in TYPES else name, "builtins.object"]
    python = value.python if isinstance(value, LibraryValue) else value
    real = ["Path"] * isinstance(python, PosixPath | WindowsPath)
    return [*_dotted_names(type(python)), *real, *["DataFrame"] * isinstance(python, FrameOperand)]


def _format_1_ancestry(data: RecordedData, item: HeapObject) -> list[str]:
    classes = [each for each in data.lineage(item) if each is not item]
    names = [base.name for each in classes for base in each.items if isinstance(base, Opaque)]
    names += [f"{item.type_module}.{item.type_name}", f"builtins.{item.kind}", "builtins.object"]
    for name in [n.removeprefix("builtins.") for n in names if n.startswith("builtins.")]:
        names += _dotted_names(getattr(builtins, name)) if name in TYPES else []
    return names


def _dotted_names(cls: type) -> list[str]:
    return [f"{base.__module__}.{base.__name__}" for base in cls.__mro__]
