"""How to lay out an object of a given class as a flat list of cells.

| layout | cells |
|---|---|
| items | the items; for a dictionary, key and value in turn |
| fields | name and value in turn |
| mixed | how many cells the fields take, the fields, then the items |
| label | one text |
| grid | the pieces of one JSON text, compared by equality (see `arrays`) |
"""

from __future__ import annotations

from _collections import OrderedDict, defaultdict, deque  # type: ignore[import-not-found]
from gc import get_referents
from itertools import chain, islice
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)

from ..interpreter import ORDERED_DICT_PRINTS_PAIRS
from . import classes
from .arrays import array_reader
from .classes import MISSING, UNREADABLE, dotted_name, find_member, inherits, members_of, mro_of
from .data_frames import frame_reader
from .labels import fixed_label
from .scalars import encode, is_plain_key, is_scalar_class, scalar_part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ..selection import Selection

    Read = Callable[[Any, int], tuple[list[Any], int]]
    """From an object and the most items to keep, to its cells and its true length."""

_flatten = chain.from_iterable
_CONTAINERS: tuple[Any, ...] = (list, tuple, dict, set, frozenset, deque)
_VIEWS = ("dict_keys", "dict_values", "dict_items", "mappingproxy")
_OPEN_LIBRARY_CLASSES = frozenset(
    {
        "argparse.Namespace",
        "collections.ChainMap",
        "collections.UserDict",
        "collections.UserList",
        "collections.UserString",
        "types.SimpleNamespace",
    }
)
_EMPTY_BASES = frozenset({"builtins", "abc", "typing", "collections", "collections.abc", "types"})
_EXCEPTION_FIELDS = ("errno", "strerror", "filename", "value", "code", "__cause__")


class Shape:
    __slots__ = (
        "base",
        "changes",
        "cls",
        "cost",
        "death_can_be_seen",
        "dictionary",
        "is_recorded",
        "keep",
        "kind",
        "layout",
        "marks",
        "members",
        "names",
        "note",
        "plain_access",
        "read",
        "types",
    )

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.members = tuple(map(members_of, mro_of(cls)))
        self.dictionary = classes.dictionary_getter(cls)
        self.plain_access = type(find_member(cls, "__getattribute__")) is WrapperDescriptorType
        self.death_can_be_seen = not (cls is list or cls is dict or cls is tuple)
        """These three take no weak references."""
        self.kind, self.layout = "other", "label"
        self.read: Read | None = None
        """None for a scalar."""
        self.base: Any = None
        """The built-in container that it is, if its cells can be edited in place."""
        self.changes = True
        self.keep = "weakly"
        """`always`, `weakly`, or `while harmless`: as long as nothing in it has a finalizer."""
        self.cost = 30
        """Of one look, in compared items, besides its cells."""
        self.is_recorded: Callable[[Any], bool] | None = None
        """Where only some of the class's instances go on the heap: which."""
        self.marks: Callable[[Any], object] | None = None
        """Where reading is slow: something quick that stays equal while the object does."""
        self.note: Callable[[Any], str] | None = None
        self.names: tuple[str, ...] = ()
        self.types: dict[str, int] = {}
        """For each note, its row in the recording's table of types."""

    def release(self) -> None:
        """A class leads to its module's globals, which must be free to die at exit."""
        self.cls, self.members, self.dictionary, self.read = object, (), None, None

    def like(self, kind: str, layout: str, read: Read, keep: str = "while harmless") -> Shape:
        self.kind, self.layout, self.read, self.keep = kind, layout, read, keep
        return self


def make_shape(cls: type, selection: Selection) -> Shape:
    shape = Shape(cls)
    if is_scalar_class(cls):
        return shape
    special = _code_shape(shape, selection)
    if special is not None:
        return special
    grid = array_reader(cls) or frame_reader(cls)
    if grid is not None:
        shape.cost = 300
        return shape.like("other", "grid", grid, "while harmless" if cls is bytearray else "weakly")
    own = any(map(selection.owns_class, mro_of(cls)))
    base = next((base for base in _CONTAINERS if inherits(cls, base)), None)
    if base is not None:
        _container_shape(shape, base, own)
    elif inherits(cls, BaseException):
        # Its traceback holds frames, and they hold anything at all.
        return shape.like("exception", "mixed", _exception_reader(shape, own), "weakly")
    elif own or dotted_name(cls) in _OPEN_LIBRARY_CLASSES or _is_dataclass(cls) or scalar_part(cls):
        _instance_shape(shape, own)
    else:
        return _label_shape(shape)
    hides_things = any(
        not selection.owns_class(base) and classes.module_of(base) not in _EMPTY_BASES
        for base in mro_of(cls)
    )
    if hides_things or find_member(cls, "__del__") is not MISSING:
        shape.keep = "weakly"
    return shape


def _is_dataclass(cls: type) -> bool:
    return find_member(cls, "__dataclass_fields__") is not MISSING


def _mixed(fields: list[Any], items: Iterable[Any], length: int) -> tuple[list[Any], int]:
    return [len(fields), *fields, *items], length


def _fields_reader(shape: Shape, own: bool) -> Callable[[Any], list[Any]]:
    head = ["__class__", shape.cls] if own else []
    dictionary, slots = shape.dictionary, classes.slots_of(shape.cls)

    def read(value: Any) -> list[Any]:
        cells = head[:]
        for name, get in slots:
            try:
                cells += (name, get(value))
            except AttributeError:
                continue
        if dictionary is not None:
            cells += _flatten(dict.items(dictionary(value)))
        return cells

    return read


def _instance_shape(shape: Shape, own: bool) -> None:
    fields = _fields_reader(shape, own)
    plain = scalar_part(shape.cls)
    if plain is None:
        shape.like("instance", "fields", lambda value, most: (fields(value), 0))
    else:
        shape.like("instance", "mixed", lambda value, _: _mixed(fields(value), [plain(value)], 1))


def _items_reader(cls: type, base: Any) -> Read:
    size = base.__len__
    if cls is list:
        return lambda value, most: (value[:most], len(value))
    if base is not dict:
        return lambda value, most: (list(islice(base.__iter__(value), most)), size(value))
    ordered = inherits(cls, OrderedDict)

    def read(value: Any, most: int) -> tuple[list[Any], int]:
        # Going through an OrderedDict in its own order hashes its keys.
        in_order = ordered and all(map(is_plain_key, dict.keys(value)))
        pairs: Iterable[Any] = dict.items(value)
        if in_order:
            pairs = ((key, dict.__getitem__(value, key)) for key in OrderedDict.__iter__(value))
        return list(_flatten(islice(pairs, most))), size(value)

    return read


def _container_shape(shape: Shape, base: Any, own: bool) -> None:
    cls = shape.cls
    items = _items_reader(cls, base)
    names = find_member(cls, "_fields")
    if names is MISSING and not own:  # As for `time.struct_time`.
        names = find_member(cls, "__match_args__")
    if base is tuple and type(names) is tuple and all(type(name) is str for name in names):
        shape.names = names
    if own:
        fields = _fields_reader(shape, own)
        shape.like(base.__name__, "mixed", lambda v, most: _mixed(fields(v), *items(v, most)))
    else:
        shape.like(base.__name__, "items", items)
        shape.changes = base is not tuple and base is not frozenset
        shape.base = None if inherits(cls, OrderedDict) else base
    if inherits(cls, defaultdict):
        shape.note = _factory_text
    elif inherits(cls, OrderedDict):
        shape.note = lambda value: "pairs" if ORDERED_DICT_PRINTS_PAIRS else ""
    elif base is deque:
        shape.note = lambda value: str(vars(deque)["maxlen"].__get__(value))


def _factory_text(value: object) -> str:
    factory = vars(defaultdict)["default_factory"].__get__(value)
    if factory is None:
        return "None"
    if type(factory) is FunctionType or inherits(type(factory), type):
        cell: Any = encode(factory)
        return str(cell[2])
    return fixed_label(factory)


def _exception_reader(shape: Shape, own: bool) -> Read:
    fields = _fields_reader(shape, own)
    arguments = vars(BaseException)["args"].__get__
    found = [(name, find_member(shape.cls, name)) for name in _EXCEPTION_FIELDS]
    built_in = [
        (name, member.__get__)
        for name, member in found
        if type(member) is MemberDescriptorType or type(member) is GetSetDescriptorType
    ]

    def read(error: Any, most: int) -> tuple[list[Any], int]:
        cells = fields(error)
        cells += _flatten((name, get(error)) for name, get in built_in if get(error) is not None)
        items = arguments(error) or ()
        return _mixed(cells, items[:most], len(items))

    return read


def _label_shape(shape: Shape) -> Shape:
    cls = shape.cls
    if classes.module_of(cls) == "builtins" and classes.name_of(cls) in _VIEWS:
        return shape.like("view", "fields", lambda view, _: (["of", get_referents(view)[0]], 0))
    if dotted_name(cls) == "builtins.frozendict":
        shape.changes = False
        return shape.like("dict", "items", _read_frozen_dict)
    shape.changes = False

    def read(value: Any, most: int) -> tuple[list[Any], int]:
        try:
            return [fixed_label(value)], 0
        except UNREADABLE:
            return [f"<{classes.name_of(cls)} object>"], 0

    return shape.like("other", "label", read, "while harmless" if cls is object else "weakly")


def _read_frozen_dict(value: Any, most: int) -> tuple[list[Any], int]:
    return list(_flatten(islice(value.items(), most))), len(value)


def _code_shape(shape: Shape, selection: Selection) -> Shape | None:
    """Functions, methods, classes and modules. A library's are scalars."""
    cls = shape.cls
    if cls is FunctionType:
        shape.is_recorded = lambda function: selection.owns_file(function.__code__.co_filename)
        shape.marks = _function_marks
        return shape.like("function", "mixed", _read_function)
    if cls is MethodType:
        return shape.like("method", "fields", _attributes("__self__", "__func__"))
    if cls is BuiltinFunctionType:
        shape.is_recorded = lambda f: not (f.__self__ is None or type(f.__self__) is ModuleType)
        return shape.like("method", "fields", _attributes("__self__", "__name__"))
    if cls is property:
        return shape.like("instance", "fields", _attributes("fget", "fset"))
    if cls is staticmethod or cls is classmethod:
        return shape.like("instance", "fields", _attributes("__func__"))
    if inherits(cls, type):
        shape.is_recorded = selection.owns_class
        shape.marks = lambda cls: list(map(id, members_of(cls).values()))
        return shape.like("class", "mixed", _read_class, "always")
    if inherits(cls, ModuleType):
        shape.kind = "module"
        return shape
    return None


def _attributes(*names: str) -> Read:
    return lambda value, most: ([*_flatten((name, getattr(value, name)) for name in names)], 0)


def _function_marks(function: Any) -> object:
    if function.__closure__ or function.__dict__:
        return None
    parts = (function.__code__, function.__defaults__, function.__kwdefaults__)
    return (function.__qualname__, *map(id, parts))


def _read_function(function: Any, most: int) -> tuple[list[Any], int]:
    code = function.__code__
    fields = ["__qualname__", function.__qualname__, "__file__", code.co_filename]
    fields += ("__line__", code.co_firstlineno, "__defaults__", function.__defaults__)
    fields += ("__kwdefaults__", function.__kwdefaults__, *_flatten(dict.items(function.__dict__)))
    closure: list[object] = []
    for name, cell in zip(code.co_freevars, function.__closure__ or ()):
        try:
            closure += (name, cell.cell_contents)
        except ValueError:
            continue
    return _mixed(fields, closure, len(closure) // 2)


def _read_class(cls: Any, most: int) -> tuple[list[Any], int]:
    fields: list[object] = ["__qualname__", classes.qualified_name_of(cls)]
    for name, member in list(members_of(cls).items()):
        kind = type(member)
        if type(name) is not str or kind is MemberDescriptorType or kind is GetSetDescriptorType:
            continue
        if kind is FunctionType or not (name[:1] == name[-1:] == "_" or name == "_abc_impl"):
            fields += (name, member)
    bases = classes.bases_of(cls)
    return _mixed(fields, bases, len(bases))
