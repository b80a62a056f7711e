"""Classes that a library writes: dataclasses, named tuples and enums."""

import ast
from collections.abc import Mapping, Sequence

from scrubjay.prediction.walker.frames import Frame, Walk, error
from scrubjay.prediction.walker.library.substitutes import BY_NAME
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Descriptor,
    Function,
    Instance,
    Library,
    Object,
    gap,
    lineage,
)
from scrubjay.prediction.walker.values import calls, formatting, operators
from scrubjay.prediction.walker.values.members import (
    GENERATED,
    class_member,
    enum_members,
    unknowable,
)
from scrubjay.recording.values import Ref


def declare_dataclass(cls: Class) -> None:
    """Take its fields from its source. With unusual options, its methods are unknown."""
    assert cls.routine and isinstance(cls.routine.node, ast.ClassDef)
    fields: dict[str, Object] = {}
    for base in reversed(lineage(cls)[1:]):
        fields |= getattr(base, "data_fields", None) or {}
    node = cls.routine.node
    options = {each.arg for d in node.decorator_list for each in getattr(d, "keywords", ())}
    is_usual = options <= {"frozen", "slots", "order", "unsafe_hash"}
    for statement in node.body:
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation, value=default):
                written = ast.unparse(annotation)
                is_usual &= "InitVar" not in written and "KW_ONLY" not in written
                if isinstance(default, ast.Call) and ast.unparse(default.func).endswith("field"):
                    is_usual &= {each.arg for each in default.keywords} <= _FIELD_OPTIONS
                if "ClassVar" not in written:
                    fields[name] = _default(cls, name, default)
    cls.data_fields = fields
    unread = gap(f"The predictor does not follow the options of the dataclass {cls.name}.")
    for name in ("__init__", "__repr__", "__eq__"):
        if not isinstance(cls.fields.get(name), Function | Ref):
            cls.fields[name] = Library(GENERATED + name) if is_usual else unread
    added = {"frozen": ["__setattr__"], "order": ["__lt__", "__le__", "__gt__", "__ge__"]}
    for name in (name for option in added.keys() & options for name in added[option]):
        cls.fields[name] = Library(f"{cls.name}.{name}")
    if not options & {"frozen", "unsafe_hash"}:
        cls.fields.setdefault("__hash__", None)


_FIELD_OPTIONS = {"default", "default_factory", "metadata"}


def _default(cls: Class, name: str, source: ast.expr | None) -> Object:
    """A recorded class no longer holds a field's `default_factory`."""
    if source is None:
        return MISSING
    if name in cls.fields:
        return cls.fields[name]
    match source:
        case ast.Constant(value=value):
            return value
        case ast.Call(keywords=[ast.keyword(arg="default_factory", value=ast.Name(id=factory))]):
            return Descriptor("factory", Library(factory))
    return Descriptor("factory", Library("this field's default"))


def dataclass_method(
    frame: Frame, name: str, arguments: list[Object], keywords: Mapping[str, Object]
) -> Walk[Object]:
    instance, *rest = arguments
    defaults = next(
        base.data_fields
        for base in lineage(instance.cls)
        if isinstance(base, Class) and base.data_fields is not None
    )
    if name == "__init__":
        return (yield from _fill(frame, instance, defaults, rest, keywords))
    read = frame.world.heap.read
    if name == "__repr__":
        fields = [(f"{name}=", read(instance.fields, name)) for name in defaults]
        return (yield from formatting.listed(frame, f"{instance.cls.name}(", fields, ")"))
    if not isinstance(rest[0], Instance) or rest[0].cls is not instance.cls:
        return operators.NOT_IMPLEMENTED
    rows = [tuple(read(each.fields, name) for name in defaults) for each in arguments]
    return (yield from operators.binary(frame, "==", *rows))


def _fill(
    frame: Frame,
    instance: Instance,
    defaults: Mapping[str, Object],
    arguments: Sequence[Object],
    keywords: Mapping[str, Object],
) -> Walk[None]:
    given = dict(zip(defaults, arguments, strict=False))
    if len(given) < len(arguments) or keywords.keys() - (defaults.keys() - given.keys()):
        raise error("TypeError")
    for name, default in defaults.items():
        value = {**given, **keywords}.get(name, frame.world.heap.load(default))
        if value is MISSING:
            raise error("TypeError")
        if isinstance(value, Descriptor) and value.kind == "factory":
            value = yield from calls.call(frame, value.function, ())
        instance.fields[name] = value
    if (finish := class_member(frame, instance.cls, "__post_init__")) is not MISSING:
        yield from calls.call(frame, finish, [instance])


def declare_named_tuple(cls: Class) -> None:
    """`namedtuple` makes its methods from text, so a recording holds no source for them."""
    for name in ("__new__", "_make", "_asdict", "_replace", "__repr__"):
        dotted = f"collections.namedtuple.{name}"
        method = Library(dotted, found=BY_NAME[dotted])
        kind = {"__new__": "staticmethod", "_make": "classmethod"}.get(name)
        if name not in (cls.routine.bound if cls.routine else ()):
            cls.fields[name] = Descriptor(kind, method) if kind else method


def make_named_tuple(name: str, names: Object, defaults: Sequence[Object] = ()) -> Class:
    names = tuple(names.replace(",", " ").split() if isinstance(names, str) else names)
    last = dict(zip(reversed(names), reversed(defaults), strict=False))
    cls = Class(name, (Library("tuple"),), {"_fields": names, "_field_defaults": last})
    declare_named_tuple(cls)
    return cls


def member_with_value(frame: Frame, cls: Class, arguments: Sequence[Object]) -> Walk[Object]:
    """`Color(1)`."""
    for member in enum_members(frame, cls).values() if len(arguments) == 1 else ():
        value = frame.world.heap.read(member.fields, "value")
        if member is arguments[0] or (yield from operators.equal(frame, value, arguments[0])):
            return member
    raise unknowable(Library(f"what a call of {cls.name} gives"))
