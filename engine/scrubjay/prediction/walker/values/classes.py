"""The class of any value, and what it is a subclass of."""

import abc
import ast
from types import UnionType

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import is_data
from scrubjay.prediction.walker.frames import Frame
from scrubjay.prediction.walker.library.names import ABSENT
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Descriptor,
    Function,
    Instance,
    Library,
    Method,
    Module,
    Object,
    Regex,
    RegexMatch,
    Unknown,
    View,
    extended_type,
    is_exception_class,
    lineage,
)
from scrubjay.prediction.walker.values.iteration import Cursor
from scrubjay.prediction.walker.values.members import class_member, is_built_in_method, unknowable

_TYPES = {Function: "function", Module: "module", Regex: "re.Pattern", RegexMatch: "re.Match"}
_METACLASSES = {"type": "type", "ABCMeta": "abc.ABCMeta"}
_LEARNED = {"int", "float", "str", "bool", "list", "tuple", "dict", "set"}
"""The types that the model is asked about. For others, the answer is read off a class's bases."""


def type_of(value: Object) -> Class | Library:
    cls: Class | Library | None = None
    if isinstance(value, Instance | Unknown):
        cls = value.cls
    elif is_data(value):
        cls = Library.of(type(value))
    elif isinstance(value, Class):
        name = _METACLASSES.get(value.metaclass, value.metaclass)
        cls = Library(name, ancestry=(name, "type", "object"))
    elif isinstance(value, Library) and value.real is not ABSENT:
        cls = Library.of(type(value.real)) if value.is_known else None
    elif isinstance(value, Library):
        cls = Library(getattr(value.recorded, "type_name", ""))
        cls = cls if cls.builtin_type else None
    elif isinstance(value, Method):
        is_built_in = isinstance(value.function, str) or is_built_in_method(value.function)
        cls = Library("builtin_function_or_method" if is_built_in else "method")
    elif isinstance(value, Cursor):
        cls = Library(value.type_name)
    elif isinstance(value, View):
        cls = Library(f"dict_{value.part}")
    elif isinstance(value, Descriptor) and value.kind != "factory":
        cls = Library(value.kind)
    elif type(value) in _TYPES:
        cls = Library(_TYPES[type(value)])
    if cls is None:
        raise unknowable(value)
    return cls


def is_class(value: Object) -> bool:
    if not isinstance(value, Library):
        return isinstance(value, Class)
    return isinstance(value.real, type) or getattr(value.recorded, "text", "").startswith("<class ")


def alternatives(wanted: Object) -> list[Object]:
    """The classes in a tuple, however nested, or in a union."""
    if isinstance(wanted, tuple):
        return [cls for part in wanted for cls in alternatives(part)]
    if isinstance(wanted, Library) and isinstance(wanted.real, UnionType):
        return [Library.of(each) for each in wanted.real.__args__]
    if not is_class(wanted):
        raise unknowable(wanted)
    return [wanted]


def is_instance(frame: Frame, value: Object, wanted: Object) -> bool:
    cls = type_of(value)
    for each in alternatives(wanted):
        if _is_learned(cls) and _is_learned(each) and not isinstance(value, Unknown):
            answer = frame.ask("call", "isinstance", _short(value), each.real)
            if not isinstance(answer, bool):
                raise Abstention("The model's answer to isinstance was neither True nor False.")
        else:
            answer = is_subclass(frame, cls, each)
        if answer:
            return True
    return False


def _is_learned(cls: Object) -> bool:
    return isinstance(cls, Library) and cls.name in _LEARNED


def _short(value: Object) -> Object:
    """Only its type matters, so anything long is cropped to nothing."""
    is_short = (
        len(value) < 4 if isinstance(value, str) else isinstance(value, int) and abs(value) < 10
    )
    return value if is_short else type(value)()


def is_subclass(frame: Frame, cls: Object, wanted: Object) -> bool:
    order = lineage(cls)
    if wanted in order:
        return True
    if isinstance(wanted, Class):
        if _may_adopt(frame, wanted):
            raise Abstention(f"{wanted.name} may count other classes as its own.")
        return False
    real = wanted.real
    if isinstance(cls, Library) and isinstance(cls.real, type) and isinstance(real, type):
        return issubclass(cls.real, real)
    unread = [base for base in order if not isinstance(base, Class) and not _is_real(base)]
    if unread and not (isinstance(cls, Library) and cls.ancestry):
        raise unknowable(unread[0])
    if isinstance(real, abc.ABCMeta):
        return _fits(frame, cls, real)
    if real is ABSENT and getattr(wanted.recorded, "type_name", "") != "type":
        raise unknowable(wanted)
    return False


def _is_real(base: Object) -> bool:
    return isinstance(base, Library) and isinstance(base.real, type)


def _may_adopt(frame: Frame, cls: Class) -> bool:
    if cls.metaclass == "ABCMeta":
        has_hook = any("__subclasshook__" in getattr(base, "fields", ()) for base in cls.lineage)
        return has_hook or bool(frame.world.heap.program.mentioning(f"{cls.name}.register"))
    return metaclass_defines(frame, cls, "__instancecheck__", "__subclasscheck__")


def _fits(frame: Frame, cls: Object, wanted: abc.ABCMeta) -> bool:
    """Some abstract classes, such as `Iterable`, take any class that has their methods."""
    if "__subclasshook__" in vars(wanted):
        members = [class_member(frame, cls, name) for name in sorted(wanted.__abstractmethods__)]
        if unread := [each for each in members if isinstance(each, Unknown)]:
            raise unknowable(unread[0])
        return not any(each is MISSING or each is None for each in members)
    if any(issubclass(base.real, wanted) for base in lineage(cls) if _is_real(base)):
        return True
    program = frame.world.heap.program
    if not isinstance(cls, Class) or program.mentioning(f"{wanted.__name__}.register"):
        raise Abstention(f"{cls.name} may have been registered as a {wanted.__name__}.")
    return False


def is_abstract(cls: Class) -> bool:
    """Whether it still has an abstract method. One that extends a built-in type can be made."""
    if cls.metaclass != "ABCMeta" or extended_type(cls) or is_exception_class(cls):
        return False
    abstract: set[str] = set()
    for base in reversed(cls.lineage):
        if isinstance(base, Class):
            body = getattr(base.routine and base.routine.node, "body", ())
            marked = {each.name for each in body if _is_marked_abstract(each)}
            abstract = abstract - base.fields.keys() | marked
        elif _is_real(base):
            inherited = getattr(base.real, "__abstractmethods__", ())
            own = vars(base.real).keys()
            abstract = abstract - own | own & inherited
        else:
            return False
    return bool(abstract)


def _is_marked_abstract(statement: ast.stmt) -> bool:
    decorators = statement.decorator_list if isinstance(statement, ast.FunctionDef) else ()
    return any(ast.unparse(each).endswith("abstractmethod") for each in decorators)


def metaclass_defines(frame: Frame, cls: Class, *names: str) -> bool:
    """True also if there is no telling."""
    if cls.metaclass in (*_METACLASSES, "_ProtocolMeta"):
        return cls.metaclass == "_ProtocolMeta" and "__call__" not in names
    if cls.metaclass in ("EnumType", "EnumMeta"):
        return "__call__" in names
    routines = frame.world.heap.program.classes(cls.metaclass)
    bases = {getattr(b, "id", "?") for r in routines for b in getattr(r.node, "bases", ())}
    is_simple = len(routines) == 1 and bases <= _METACLASSES.keys()
    return not is_simple or not routines[0].bound.isdisjoint(names)
