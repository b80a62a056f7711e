"""`def`, `class` and `import`."""

import ast
import importlib.machinery
import os
import sys

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.walker.frames import Enter, Frame, Walk
from scrubjay.prediction.walker.language.expressions import evaluate_all, make_function
from scrubjay.prediction.walker.objects import MISSING, Class, Library, Object, Scope
from scrubjay.prediction.walker.values.attributes import library_member
from scrubjay.prediction.walker.values.calls import call
from scrubjay.prediction.walker.values.members import class_member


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
    if node.keywords or class_member(frame, cls, "__init_subclass__", after=cls) is not MISSING:
        raise Abstention("The predictor does not follow metaclasses or `__init_subclass__`.")
    return cls


def run_import(frame: Frame, node: ast.Import | ast.ImportFrom) -> Walk[None]:
    yield from frame.at(node.lineno)
    for alias in node.names:
        if isinstance(node, ast.Import):
            _require_standard(frame, alias.name)
            package = alias.name.partition(".")[0]
            frame.store(alias.asname or package, Library(alias.name if alias.asname else package))
        else:
            module = "." * node.level + (node.module or "")
            _require_standard(frame, module)
            if alias.name == "*":
                raise Abstention(f"The predictor does not know every name in {module}.")
            frame.store(alias.asname or alias.name, library_member(module, alias.name))


def _require_standard(frame: Frame, module: str) -> None:
    package = module.partition(".")[0]
    folder = os.path.dirname(frame.routine.outline.file)
    hidden = package and importlib.machinery.PathFinder.find_spec(
        package, [folder] if folder else []
    )
    if package not in sys.stdlib_module_names or hidden:
        raise Abstention(f"Importing {module} runs code that the predictor has not read.")
