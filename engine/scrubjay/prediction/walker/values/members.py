"""Calling functions that have source, and finding the members of classes."""

import ast
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import GetSetDescriptorType, MemberDescriptorType

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Frame, error
from scrubjay.prediction.walker.library.reading import adopt, function_for
from scrubjay.prediction.walker.library.substitutes import BY_NAME
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Function,
    Instance,
    Library,
    Object,
    Scope,
    Unknown,
    gap,
    lineage,
)
from scrubjay.prediction.walker.syntax.routines import Definition

ARITHMETIC = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "@": "matmul", "<<": "lshift", ">>": "rshift", "&": "and", "|": "or", "^": "xor",
}  # fmt: skip
METHODS = {symbol: (name, f"r{name}") for symbol, name in ARITHMETIC.items()} | {
    "<": ("lt", "gt"), "<=": ("le", "ge"), ">": ("gt", "lt"), ">=": ("ge", "le"),
    "==": ("eq", "eq"), "!=": ("ne", "ne"),
}  # fmt: skip
GENERATED = "dataclasses.generated."
"""Begins the name of a method that `@dataclass` wrote."""

_BY_KEY = "__len__ __iter__ __reversed__ __contains__ __getitem__ __setitem__ __delitem__ pop clear"
_AS_PLAIN = {
    **{f"collections.OrderedDict.{name}": f"dict.{name}" for name in _BY_KEY.split()},
    **{f"collections.OrderedDict.{name}": f"dict.{name}" for name in ("keys", "values", "items")},
    **{f"collections.deque.{name}": f"list.{name}" for name in _BY_KEY.split()},
    **{f"collections.deque.{n}": f"list.{n}" for n in ("count", "index", "remove", "reverse")},
}
_ATTRIBUTE_HOOKS = ("__getattribute__", "__setattr__", "__delattr__")
_LEAVES_ATTRIBUTES_ALONE = 0.85


class UnknownMethod(Abstention):
    """An object has a method for this, but not one that the walker can follow."""


def new_frame(
    caller: Frame, function: Function, arguments: Sequence[Object], keywords: Mapping[str, Object]
) -> Frame:
    routine = function.routine
    if isinstance(routine.node, ast.AsyncFunctionDef):
        raise Abstention("Coroutines are not predicted: an event loop decides what runs next.")
    scope = Scope(_bind(function, arguments, keywords), routine.bound, function.closure)
    frame = Frame(caller.world, routine, scope, function.globals, routine.first_line)
    frame.function = function
    frame.receiver = arguments[0] if arguments else MISSING
    return frame


def _bind(
    function: Function, arguments: Sequence[Object], keywords: Mapping[str, Object]
) -> dict[str, Object]:
    assert isinstance(function.routine.node, Definition)
    signature = function.routine.node.args
    positional = [each.arg for each in (*signature.posonlyargs, *signature.args)]
    by_keyword = [each.arg for each in (*signature.args, *signature.kwonlyargs)]
    bound = dict(zip(positional, arguments, strict=False))
    spare = {name: value for name, value in keywords.items() if name not in by_keyword}
    named = {name: value for name, value in keywords.items() if name in by_keyword}
    too_many = len(arguments) > len(positional) and not signature.vararg
    if too_many or bound.keys() & named.keys() or (spare and not signature.kwarg):
        raise error("TypeError")
    defaults = dict(zip(reversed(positional), reversed(function.defaults), strict=False))
    given = defaults | function.keyword_defaults | bound | named
    wanted = [*positional, *(each.arg for each in signature.kwonlyargs)]
    if any(name not in given for name in wanted):
        raise error("TypeError")
    variables = {name: given[name] for name in wanted}
    if signature.vararg:
        variables[signature.vararg.arg] = tuple(arguments[len(positional) :])
    if signature.kwarg:
        variables[signature.kwarg.arg] = spare
    return {function.routine.mangled(name): value for name, value in variables.items()}


def class_member(frame: Frame, cls: Object, name: str, after: Object = None) -> Object:
    """What the class or a base defines, or `MISSING`. A gap if an unread base may define it."""
    order = lineage(cls)
    for base in order if after is None else order[order.index(after) + 1 :]:
        if isinstance(base, Class):
            if name in base.fields:
                return frame.world.heap.read(base.fields, name)
        elif not isinstance(base, Library) or not isinstance(real := base.real, type):
            return gap(
                f"The predictor does not know what {getattr(base, 'name', 'a base')} defines."
            )
        elif (member := _library_member(base.name, real, name)) is not MISSING:
            return member
    return MISSING


@lru_cache(maxsize=20_000)
def _library_member(owner: str, real: type, name: str) -> Object:
    dotted = f"{owner}.{name}"
    if dotted in BY_NAME:
        return Library(dotted, found=BY_NAME[dotted])
    if dotted in _AS_PLAIN:
        return Library(_AS_PLAIN[dotted])
    member = vars(real).get(name, MISSING)
    if member is MISSING or isinstance(member, GetSetDescriptorType | MemberDescriptorType):
        return MISSING
    return adopt(member)


def is_built_in_method(member: Object) -> bool:
    """Such as `dict.get` or `object.__init__`."""
    if not isinstance(member, Library) or member.name.count(".") != 1:
        return False
    return Library(member.name.partition(".")[0]).builtin_type is not None


def special(frame: Frame, value: Object, name: str) -> Object | None:
    """The method that an operation calls, unless the built-in behaviour is all that there is."""
    if not isinstance(value, Instance):
        return None
    member = class_member(frame, value.cls, name)
    if member is MISSING or member is None:
        return None
    if isinstance(member, Function):
        return member
    if isinstance(member, Library):
        if is_built_in_method(member):
            return None if member.name.endswith(f".{name}") else member
        if member.name.startswith(GENERATED) or function_for(member):
            return member
        if name in _ATTRIBUTE_HOOKS and type(member.real).__name__ == "wrapper_descriptor":
            return None
    if name in _ATTRIBUTE_HOOKS and isinstance(member, Unknown) and member == gap(""):
        about = "that a library's base class leaves attributes alone"
        frame.world.calculator.assume(about, _LEAVES_ATTRIBUTES_ALONE)
        return None
    raise UnknownMethod(f"The model does not know {value.cls.name}.{name}.")


def unknowable(value: Object) -> Abstention:
    """Why nothing can be said about an operation on this value."""
    if isinstance(value, Unknown):
        return Abstention(value.reason)
    if not isinstance(value, Library):
        return Abstention("The model does not know this operation on this kind of object.")
    name, package = value.name, value.name.partition(".")[0]
    if package in ("random", "_random", "secrets", "uuid"):
        return Abstention(f"The result of {name} is random.")
    if package in ("time", "datetime"):
        return Abstention(f"The result of {name} may depend on the clock.")
    if package in ("input", "open", "io", "_io", "os", "posix", "sys", "pathlib", "socket"):
        return Abstention(f"The result of {name} comes from outside the program.")
    return Abstention(f"The model does not know {name}.")


def require_known(*values: Object) -> None:
    """A library's function or class is known well enough; any other name of a library is not."""
    for value in values:
        if isinstance(value, Unknown) or (isinstance(value, Library) and not value.is_known):
            raise unknowable(value)


def enum_members(frame: Frame, cls: Class) -> dict[str, Object]:
    if not cls.metaclass.startswith("Enum") or cls.routine is None:
        raise unknowable(cls)
    body = getattr(cls.routine.node, "body", ())
    targets = [each.targets[0] for each in body if isinstance(each, ast.Assign)]
    names = [each.id for each in targets if isinstance(each, ast.Name) and each.id[0] != "_"]
    members = {name: class_member(frame, cls, name) for name in names}
    if not members or not all(isinstance(m, Instance) and m.member for m in members.values()):
        raise unknowable(Library(f"the members of {cls.name}"))
    return members
