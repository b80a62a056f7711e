"""`def`, `class` and `import`."""

import ast
import importlib.machinery
import importlib.util
import os
import sys
from contextlib import suppress

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Enter, Frame, Walk
from scrubjay.prediction.walker.language.expressions import evaluate_all, make_function
from scrubjay.prediction.walker.objects import (
    Class,
    Descriptor,
    Function,
    Library,
    Object,
    Scope,
    Super,
    is_a,
)
from scrubjay.prediction.walker.values.attributes import get_attribute
from scrubjay.prediction.walker.values.calls import call
from scrubjay.prediction.walker.values.classes import type_of
from scrubjay.prediction.walker.values.members import special


def define(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Walk[None]:
    decorators = yield from evaluate_all(frame, node.decorator_list)
    made: Object
    if isinstance(node, ast.ClassDef):
        made = yield from _make_class(frame, node)
    else:
        made = yield from make_function(frame, node)
    for decorator, source in zip(decorators[::-1], node.decorator_list[::-1], strict=True):
        if frame.world.dialect.applies_decorators_on_their_lines:
            yield from frame.at(source.lineno)
        made = yield from call(frame, decorator, [made])
    yield from frame.at(node.lineno)
    frame.store(node.name, made)


def _make_class(frame: Frame, node: ast.ClassDef) -> Walk[Class]:
    yield from frame.at(node.lineno)
    bases = yield from evaluate_all(frame, node.bases)
    yield from frame.at(node.lineno)
    routine = frame.routine.outline.routines[node]
    closure = frame.scope if frame.routine.is_function else frame.scope.parent
    scope = Scope({}, routine.bound, closure)
    body = Frame(frame.world, routine, scope, frame.globals, routine.first_line)
    yield Enter(body)
    cls = Class(routine.qualified_name, tuple(bases), dict(body.scope.names), routine)
    for name, kind in (("__new__", "staticmethod"), ("__init_subclass__", "classmethod")):
        if isinstance(cls.fields.get(name), Function):
            cls.fields[name] = Descriptor(kind, cls.fields[name])
    if "__eq__" in cls.fields:
        cls.fields.setdefault("__hash__", None)
    metaclasses = {type_of(base).name.removeprefix("abc.") for base in bases} - {"type"}
    if node.keywords or metaclasses - {"ABCMeta"}:
        raise Abstention("The predictor does not follow metaclasses.")
    cls.metaclass = next(iter(metaclasses), "type")
    for name in list(cls.fields):
        member = frame.world.heap.read(cls.fields, name)
        if is_a(member, "dataclasses.Field"):
            factory = frame.world.heap.read(member.fields, "default_factory")
            default = frame.world.heap.read(member.fields, "default")
            is_factory = not is_a(factory, "dataclasses._MISSING_TYPE")
            cls.fields[name] = Descriptor("factory", factory) if is_factory else default
        elif method := special(frame, member, "__set_name__"):
            yield from call(frame, method, [member, cls, name])
    yield from call(
        frame, (yield from get_attribute(frame, Super(cls, cls), "__init_subclass__")), ()
    )
    return cls


def run_import(frame: Frame, node: ast.Import | ast.ImportFrom) -> Walk[None]:
    yield from frame.at(node.lineno)
    for alias in node.names:
        if isinstance(node, ast.Import):
            package, module = alias.name.partition(".")[0], _module(frame, alias.name)
            frame.store(
                alias.asname or package, module if alias.asname else _module(frame, package)
            )
            continue
        name = "." * node.level + (node.module or "")
        if alias.name == "*":
            raise Abstention(f"The predictor does not know every name in {name}.")
        member = yield from get_attribute(frame, _module(frame, name), alias.name)
        frame.store(alias.asname or alias.name, member)


def _module(frame: Frame, name: str) -> Object:
    """One of the program's that has been imported before, or else one of the standard library."""
    world, file = frame.world, frame.routine.outline.file
    if name.startswith(".") and file in world.heap.module_names:
        own = world.heap.module_names[file]
        package = own if file.endswith("__init__.py") else own.rpartition(".")[0]
        with suppress(ImportError):
            name = importlib.util.resolve_name(name, package)
    for other, module in world.heap.module_names.items():
        if module == name and world.heap.globals_of(other).names:
            return world.heap.module(world.heap.module_scopes[other])
    _require_standard(frame, name)
    return Library(name)


def _require_standard(frame: Frame, module: str) -> None:
    package = module.partition(".")[0]
    folder = "" if frame.routine.outline.is_library else os.path.dirname(frame.routine.outline.file)
    hidden = package and importlib.machinery.PathFinder.find_spec(
        package, [folder] if folder else []
    )
    if package not in sys.stdlib_module_names or hidden:
        raise Abstention(f"Importing {module} runs code that the predictor has not read.")
