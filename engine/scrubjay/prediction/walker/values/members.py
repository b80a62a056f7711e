"""Calling the program's own functions, and finding the members of its own objects."""

import ast
from collections.abc import Mapping, Sequence

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Enter, Frame, Walk, error
from scrubjay.prediction.walker.objects import (
    MISSING,
    Class,
    Function,
    Instance,
    Library,
    Object,
    Scope,
    Unknown,
    lineage,
)
from scrubjay.prediction.walker.syntax.routines import Definition

_INERT_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol", "unittest.case.TestCase"}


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
    return variables


def class_member(frame: Frame, cls: Object, name: str, after: Class | None = None) -> Object:
    """What the class or one of the program's own bases defines, or `MISSING`."""
    order = lineage(cls)
    for base in order[order.index(after) + 1 if after in order else 0 :]:
        if isinstance(base, Class):
            if name in base.fields:
                return frame.world.heap.read(base.fields, name)
        elif not _is_inert(base):
            raise Abstention(f"{cls.name} inherits from a class that the model does not know.")
    return MISSING


def _is_inert(base: Object) -> bool:
    if not isinstance(base, Library):
        return False
    real = base.builtin_type
    if real is None:
        return base.name in _INERT_BASES
    return real is object or issubclass(real, BaseException)


def special(frame: Frame, value: Object, name: str) -> Function | None:
    """The program's own `__name__` method for this value, if it has one."""
    if not isinstance(value, Instance) or not isinstance(value.cls, Class):
        return None
    member = class_member(frame, value.cls, name)
    if member is MISSING or member is None:
        return None
    if not isinstance(member, Function):
        raise Abstention(f"{value.cls.name}.{name} is not the program's own code.")
    return member


def run(frame: Frame, function: Function, *arguments: Object) -> Walk[Object]:
    """Call a function that is not a generator."""
    if function.routine.is_generator:
        raise Abstention(f"{function.routine.name} is a generator where none is expected.")
    return (yield Enter(new_frame(frame, function, arguments, {})))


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
