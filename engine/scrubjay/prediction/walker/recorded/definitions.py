"""Recorded functions and classes, joined up with their source."""

import ast
from contextlib import suppress
from typing import TYPE_CHECKING

from scrubjay.prediction.walker.library.reading import context_manager, with_literal_defaults
from scrubjay.prediction.walker.objects import (
    CACHED,
    Class,
    Descriptor,
    Function,
    Library,
    Object,
    Unknown,
    gap,
    inherits,
)
from scrubjay.prediction.walker.syntax.routines import Definition, Routine
from scrubjay.prediction.walker.values import declarations
from scrubjay.recording.values import HeapObject, Ref
from scrubjay.source.statements import lines_of

if TYPE_CHECKING:
    from scrubjay.prediction.walker.recorded.heap import RecordedHeap

_OF_ITS_CODE = ("__file__", "__line__", "__defaults__", "__kwdefaults__")
_IMPLIED = {"__new__": "staticmethod", "__init_subclass__": "classmethod"}


def blank_function(heap: "RecordedHeap", recorded: HeapObject) -> Function | None:
    file, line = str(recorded.fields["__file__"]), recorded.fields["__line__"]
    routines = heap.program.functions(file, line) if isinstance(line, int) else []
    closure = {name for name, _ in recorded.entries} - {"__class__"}
    named = [each for each in routines if each.qualified_name == recorded.label] or routines
    fitting = [each for each in named if each.free == closure] or named
    if len(fitting) != 1 or file not in heap.module_scopes:
        return None
    return Function(fitting[0], heap.globals_of(file))


def fill_function(heap: "RecordedHeap", function: Function, recorded: HeapObject) -> None:
    function.fields.clear()
    function.fields.update((k, v) for k, v in recorded.fields.items() if k not in _OF_ITS_CODE)
    function.defaults = heap.load(recorded.fields["__defaults__"]) or ()
    function.keyword_defaults = heap.load(recorded.fields["__kwdefaults__"]) or {}
    function.closure = heap.closure_of(recorded, function.routine)
    if recorded.label != function.routine.qualified_name:
        function.renamed = {"__qualname__": recorded.label}
        function.renamed["__name__"] = recorded.label.rpartition(".")[2]


def wrapped_body(heap: "RecordedHeap", name: str) -> Function | None:
    """`@contextmanager` makes a library's function, which a recording knows only by this name."""
    for file, module in heap.module_names.items():
        if not name.startswith(f"{module}."):
            continue
        for routine in heap.program.outline(file).routines.values():
            match routine.node:
                case ast.FunctionDef(decorator_list=[only]) if not routine.free:
                    is_it = f"{module}.{routine.qualified_name}" == name
                    if is_it and ast.unparse(only).rpartition(".")[2] == "contextmanager":
                        function = _from_source(heap, routine)
                        return function and context_manager(function)
    return None


def cached_function(heap: "RecordedHeap", name: str, wrapper: Unknown) -> Object:
    """What `@lru_cache` made is opaque, so it is known by the name that it is read under."""
    routines = heap.program.defined_as(name)
    match [each.node for each in routines]:
        case [ast.FunctionDef(decorator_list=[only])]:
            decorator = ast.unparse(getattr(only, "func", only)).rpartition(".")[2]
            if decorator in ("cache", "lru_cache") and (
                function := _from_source(heap, routines[0])
            ):
                return Library(f"{CACHED}{name}", wrapper.value, body=function)
    return wrapper


def function_written_as(heap: "RecordedHeap", text: str) -> Function | None:
    """The factory of a `defaultdict`, if only one function of no parameters has this text."""
    files = heap.program.mentioning("defaultdict(") if text.startswith("<function ") else ()
    routines = (each for file in files for each in heap.program.outline(file).routines.values())
    fitting = [
        each
        for each in routines
        if isinstance(each.node, Definition) and not each.node.args.args
        if text == f"<function {each.qualified_name}>"
    ]
    return _from_source(heap, fitting[0]) if len(fitting) == 1 else None


def _from_source(heap: "RecordedHeap", routine: Routine) -> Function | None:
    """None if it needs more than its source: a closure, or defaults that are not literals."""
    assert isinstance(routine.node, Definition)
    try:
        scope = heap.globals_of(routine.outline.file)
        return None if routine.free else with_literal_defaults(routine, routine.node.args, scope)
    except ValueError:
        return None


def blank_class(heap: "RecordedHeap", recorded: HeapObject) -> Class:
    bases = tuple(map(heap.load, recorded.items))
    routines = heap.program.classes(recorded.label)
    if len(routines) > 1:
        routines = [each for each in routines if _holds_a_method(heap, each, recorded)]
    routine = routines[0] if len(routines) == 1 else None
    if "_fields" in recorded.fields and routine and "namedtuple(" in _bases_text(routine):
        # In `class Point(namedtuple("Point", ...))`, the base has the same name and no source.
        routine = None if Library("tuple") in bases else routine
    return Class(recorded.label, bases, routine=routine, metaclass=recorded.type_name)


def _bases_text(routine: Routine) -> str:
    return " ".join(map(ast.unparse, getattr(routine.node, "bases", ())))


def _holds_a_method(heap: "RecordedHeap", routine: Routine, cls: HeapObject) -> bool:
    members = (heap.state.object(each) for each in cls.fields.values() if isinstance(each, Ref))
    return any(
        each.fields.get("__file__") == routine.outline.file
        and each.fields.get("__line__") in lines_of(routine.node)
        for each in members
    )


def fill_class(heap: "RecordedHeap", cls: Class, recorded: HeapObject) -> None:
    cls.fields.clear()
    cls.fields.update(recorded.fields)
    if cls.routine and isinstance(node := cls.routine.node, ast.ClassDef):
        _add_unrecorded_members(heap, cls, node)
        if any("dataclass" in ast.unparse(each) for each in node.decorator_list):
            declarations.declare_dataclass(cls)
    if "_fields" in cls.fields and "_asdict" in cls.fields and inherits(cls, "tuple"):
        declarations.declare_named_tuple(cls)


def _add_unrecorded_members(heap: "RecordedHeap", cls: Class, node: ast.ClassDef) -> None:
    """Format 1 leaves out special members that are not plain functions, such as `__new__`."""
    assert cls.routine is not None
    outline = cls.routine.outline
    absent = {
        name for name in cls.routine.bound - cls.fields.keys() if name[:2] == name[-2:] == "__"
    }
    cls.fields |= {name: gap(f"The recording does not hold {cls.name}.{name}.") for name in absent}
    if "__eq__" in cls.routine.bound:
        cls.fields.setdefault("__hash__", None)
    for statement in node.body if absent else ():
        match statement:
            case ast.FunctionDef(name=name) if name in _IMPLIED and name in absent:
                if function := _from_source(heap, outline.routines[statement]):
                    cls.fields[name] = Descriptor(_IMPLIED[name], function)
            case ast.Assign(targets=[ast.Name(id=name)]) if name in absent:
                with suppress(ValueError):
                    cls.fields[name] = ast.literal_eval(statement.value)
