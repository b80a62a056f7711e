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
from itertools import chain, islice, repeat
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
    WrapperDescriptorType,
)

from ..interpreter import ORDERED_DICT_PRINTS_PAIRS
from ..memory import HAS_VERSIONS, version_of
from ..transport.protocol import PARTLY_HIDDEN
from . import classes
from .arrays import array_reader, memory_owner
from .classes import MISSING, UNREADABLE, dotted_name, find_member, inherits, members_of, mro_of
from .data_frames import frame_reader
from .labels import fixed_label
from .scalars import BASIC, encode, is_scalar_class, scalar_part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from ..selection import Selection
    from .records import Record

    Read = Callable[[Any, int], tuple[list[Any], int]]
    """From an object and the most items to keep, to its cells and its true length."""

_flatten = chain.from_iterable
_read_slot = MemberDescriptorType.__get__
_COST_OF_AN_ARRAY, _COST_OF_A_FRAME = 300, 8000
_CONTAINERS: tuple[Any, ...] = (list, tuple, dict, set, frozenset, deque)
_VIEWS = ("dict_keys", "dict_values", "dict_items", "mappingproxy")
_PLAIN_DATA = frozenset(
    {
        "argparse.Namespace",
        "collections.ChainMap",
        "collections.UserDict",
        "collections.UserList",
        "collections.UserString",
        "types.SimpleNamespace",
    }
)
"""Library classes that, like containers, hold only what the program puts in them."""
_HOLD_NOTHING = frozenset(
    f"builtins.{name}" for name in ("object", "slice", "code", "int", "float", "str", "bytes")
) | {"_thread.lock", "_thread.RLock", "weakref.ReferenceType", "typing.Generic"}
_HIDE_NOTHING = (
    _HOLD_NOTHING
    | {"functools.partial"}
    | {dotted_name(cls) for cls in (*_CONTAINERS, OrderedDict, defaultdict, SimpleNamespace)}
)
_KEEP_NO_STATE = ("abc", "collections.abc", "numbers", "typing")
_TEST_RUNNERS = ("_pytest.", "pluggy.", "pytest.", "unittest.case.", "unittest.runner.")
_EXCEPTION_FIELDS = ("errno", "strerror", "filename", "value", "code", "__cause__")
_CLASS_BOOKKEEPING = frozenset(
    """__abstractmethods__ __annotate_func__ __annotations__ __annotations_cache__
    __dataclass_fields__ __dataclass_params__ __doc__ __firstlineno__ __module__ __orig_bases__
    __parameters__ __slotnames__ __static_attributes__ __type_params__ _abc_impl
    """.split()  # noqa: SIM905
)


class Shape:
    """What is worked out once for a class."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.kind, self.layout = "other", "label"
        self.read: Read | None = None
        """None for a scalar."""
        self.is_recorded: Callable[[Any], bool] | None = None
        """Where only some of the class's instances go on the heap: which."""
        self.update: Callable[[Record], None] | None = None
        """In place of `read`, for a record that brings itself up to date."""
        self.signature: Callable[[Any], object] | None = None
        """Where reading is slow: something quick that stays equal while the object does."""
        self.note: Callable[[Any], str] | None = None
        self.names: tuple[str, ...] = ()
        self.types: dict[str, int] = {}
        """For each note, its row in the recording's table of types."""
        self.changes = True
        self.cost = 80
        """Of one look, in compared items, besides its cells."""
        self.base: Any = None
        """The built-in container that it is, if its items can be edited in place."""
        self.is_test_runners = False
        """A test runner's own object, which changes all the time and says nothing of the program.
        It is followed only where a variable holds it."""
        self.is_volatile = False
        """Unrecorded code is apt to change its instances, so a line that reads one checks it."""
        self.is_plain = False
        """If `read` gives what it gave before, then nothing about the object has changed."""
        self.only_dictionary: Callable[[Any], Any] | None = None
        """If one dictionary with a version holds all that is read: how to get it."""
        self.is_own = self.is_library = self.is_versioned_dict = self.needs_noting = False

        self.members = tuple(map(members_of, mro_of(cls)))
        self.dictionary = classes.dictionary_getter(cls)
        self.plain_access = type(find_member(cls, "__getattribute__")) is WrapperDescriptorType
        self.getters: dict[str, Callable[[Any], Any]] = {}
        """By attribute name, for `peeking`."""
        self.slots: dict[str, Callable[[Any], object]] = {}
        self.fixed_cells = 0
        """How many cells come before those from its `__dict__`."""
        self.field_positions: dict[str, int] | None = None
        """Where a field's value is in a slot, or was last found in some instance."""

        self.has_del = find_member(cls, "__del__") is not MISSING
        self.takes_weakrefs = classes.takes_weakrefs(cls)
        self.is_finalizable = self.is_held_weakly = self.has_del
        """Its death can be seen, or it may hide an object whose death can."""
        self.lives_for_ever = False
        self.is_enum = any(dotted_name(base) == "enum.Enum" for base in mro_of(cls))

    def release(self) -> None:
        """A class leads to its module's globals, which must be free to die at exit."""
        self.cls, self.members, self.dictionary, self.read = object, (), None, None
        self.slots, self.getters, self.only_dictionary = {}, {}, None

    def like(self, kind: str, layout: str, read: Read) -> Shape:
        self.kind, self.layout, self.read = kind, layout, read
        self.is_plain = self.signature is None
        return self

    def cost_of(self, record: Record) -> int:
        cost = self.cost + len(record.cells) * (6 if self.base is set else 1)
        return cost + (record.length >> 2) if self.layout == "grid" else cost

    def empty_cells(self) -> list[Any]:
        return {"mixed": [0], "label": ["<unreadable>"]}.get(self.layout, [])  # type: ignore[return-value]

    def is_constant(self, scalar: Any) -> bool:
        """Will it never change, and can nobody tell if it is held for ever?"""
        if self.cls is type:
            return not classes.is_written_in_python(scalar)
        if self.cls is BuiltinFunctionType:
            return True
        return scalar is MISSING or self.is_enum

    def shares_memory(self, array: Any) -> bool:
        return self.cost > _COST_OF_AN_ARRAY or memory_owner(array) is not array


def make_shape(cls: type, selection: Selection) -> Shape:
    shape = Shape(cls)
    if is_scalar_class(cls) or _code_shape(shape, selection):
        return shape
    array, frame = array_reader(cls), frame_reader(cls)
    grid = array or frame
    if grid is not None:
        shape.cost, shape.needs_noting = _COST_OF_AN_ARRAY if array else _COST_OF_A_FRAME, True
        # They are large, and NumPy and pandas both go by reference counts.
        shape.is_finalizable = shape.is_held_weakly = cls is not bytearray
        return shape.like("other", "grid", grid)
    if classes.module_of(cls).startswith(classes.OUR_PACKAGE):  # As `gc.get_referrers` may turn up.
        _label_shape(shape)
        return shape
    own = shape.is_own = any(map(selection.owns_class, mro_of(cls)))
    base = next((base for base in _CONTAINERS if inherits(cls, base)), None)
    name = dotted_name(cls)
    if base is not None:
        _container_shape(shape, base)
        shape.cost *= 3 if inherits(cls, OrderedDict) else 1
    elif inherits(cls, BaseException):
        shape.like("exception", "mixed", _exception_reader(shape))
    elif own or name in _PLAIN_DATA or _is_dataclass(cls) or scalar_part(cls):
        _instance_shape(shape)
    elif classes.is_written_in_python(cls) and (shape.dictionary or classes.slots_of(cls)):
        _instance_shape(shape)
        shape.is_library, shape.is_test_runners = True, name.startswith(_TEST_RUNNERS)
    elif name == "functools.partial":
        shape.like("instance", "fields", _attributes("func", "args", "keywords"))
    else:
        _label_shape(shape)
        return shape
    shape.is_volatile = any(
        classes.is_written_in_python(base)
        and not (selection.owns_class(base) or classes.module_of(base) in _KEEP_NO_STATE)
        for base in mro_of(cls)
    )
    # An exception's traceback holds frames, and a base written in C may hold anything at all.
    hides = not all(
        classes.is_written_in_python(base) or dotted_name(base) in _HIDE_NOTHING
        for base in mro_of(cls)
    )
    shape.is_finalizable |= hides
    if hides and shape.kind == "instance" and shape.layout == "fields":
        shape.note = lambda value: PARTLY_HIDDEN
    return shape


def _is_dataclass(cls: type) -> bool:
    return find_member(cls, "__dataclass_fields__") is not MISSING


def _mixed(fields: list[Any], items: Iterable[Any], length: int) -> tuple[list[Any], int]:
    return [len(fields), *fields, *items], length


def _fields_reader(shape: Shape, is_mixed: bool) -> Callable[[Any], list[Any]]:
    """A slot that is not set keeps its place."""
    head = ["__class__", shape.cls] if shape.is_own else []
    dictionary, slots = shape.dictionary, classes.slots_of(shape.cls)
    shape.slots = dict(slots)
    first = is_mixed + len(head) + 1
    shape.field_positions = {name: first + 2 * at for at, (name, _) in enumerate(slots)}
    shape.fixed_cells = is_mixed + len(head) + 2 * len(slots)

    members = [get.__self__ for _, get in slots]  # type: ignore[attr-defined]
    blank = [*head, *_flatten((name, MISSING) for name, _ in slots)]
    values = slice(len(head) + 1, None, 2)

    def read(value: Any) -> list[Any]:
        cells = blank[:]
        try:
            cells[values] = map(_read_slot, members, repeat(value))
        except AttributeError:
            for at, (_, get) in enumerate(slots):
                try:
                    cells[values.start + 2 * at] = get(value)
                except AttributeError:
                    continue
        if dictionary is not None:
            cells += _flatten(dict.items(dictionary(value)))
        return cells

    return read


def _instance_shape(shape: Shape) -> None:
    plain = scalar_part(shape.cls)
    fields = _fields_reader(shape, plain is not None)
    if plain is None and shape.dictionary is not None and not shape.slots:
        head, dictionary = ["__class__", shape.cls] * shape.is_own, shape.dictionary
        items = dict.items
        shape.like("instance", "fields", lambda v, _: ([*head, *_flatten(items(dictionary(v)))], 0))
        shape.only_dictionary = dictionary if HAS_VERSIONS else None
    elif plain is None:
        shape.like("instance", "fields", lambda value, most: (fields(value), 0))
    else:
        shape.like("instance", "mixed", lambda value, _: _mixed(fields(value), [plain(value)], 1))


def _items_reader(cls: type, base: Any) -> Read:
    size = base.__len__
    if cls is list:
        return lambda value, most: (value[:most], len(value))
    if cls is tuple:
        return lambda value, most: (list(value[:most]), len(value))
    if base is not dict:
        return lambda value, most: (list(islice(base.__iter__(value), most)), size(value))
    if cls is dict:
        return lambda value, most: ([*_flatten(islice(value.items(), most))], len(value))
    if inherits(cls, OrderedDict):
        return _read_ordered_dict
    return lambda value, most: (list(_flatten(islice(dict.items(value), most))), size(value))


def _read_ordered_dict(value: Any, most: int) -> tuple[list[Any], int]:
    """Going through it in its own order hashes its keys, which may run the program's code. The
    cycle collector's view of it names them in that order too, before anything else."""
    if BASIC.issuperset(map(id, map(type, dict.keys(value)))):
        keys = [*islice(OrderedDict.__iter__(value), most)]
        if len(keys) == min(dict.__len__(value), most):
            cells = keys * 2
            cells[::2], cells[1::2] = keys, map(dict.get, repeat(value), keys)
            return cells, dict.__len__(value)
    entries = dict(zip(map(id, dict.keys(value)), dict.items(value)))
    ordered = filter(None, map(entries.pop, map(id, get_referents(value)), repeat(None)))
    return list(_flatten([*ordered, *entries.values()][:most])), dict.__len__(value)


def _container_shape(shape: Shape, base: Any) -> None:
    cls, own = shape.cls, shape.is_own
    items = _items_reader(cls, base)
    names = find_member(cls, "_fields")
    if names is MISSING and not own:  # As for `time.struct_time`.
        names = find_member(cls, "__match_args__")
    if base is tuple and type(names) is tuple and all(type(name) is str for name in names):
        shape.names = names
    is_mutable = base is not tuple and base is not frozenset
    shape.base = base if is_mutable else None
    if own:
        fields = _fields_reader(shape, True)
        shape.like(base.__name__, "mixed", lambda v, most: _mixed(fields(v), *items(v, most)))
    else:
        shape.like(base.__name__, "items", items)
        shape.changes = is_mutable
        if HAS_VERSIONS and base is dict and not inherits(cls, OrderedDict):
            shape.only_dictionary, shape.is_versioned_dict = _itself, True
    if inherits(cls, defaultdict):
        shape.note, shape.needs_noting, shape.is_plain = _factory_text, True, False
    elif inherits(cls, OrderedDict):
        shape.note = lambda value: "pairs" if ORDERED_DICT_PRINTS_PAIRS else ""
    elif base is deque:
        shape.note = lambda value: str(vars(deque)["maxlen"].__get__(value))


def _itself(value: object) -> object:
    return value


def _factory_text(value: object) -> str:
    factory = vars(defaultdict)["default_factory"].__get__(value)
    if factory is None:
        return "None"
    if type(factory) is FunctionType or inherits(type(factory), type):
        cell: Any = encode(factory)
        return str(cell[2])
    return fixed_label(factory)


def _exception_reader(shape: Shape) -> Read:
    fields = _fields_reader(shape, True)
    shape.field_positions = None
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


def _label_shape(shape: Shape) -> None:
    cls, shape.changes = shape.cls, False

    def read(value: Any, most: int) -> tuple[list[Any], int]:
        try:
            return [fixed_label(value)], 0
        except UNREADABLE:
            return [f"<{classes.name_of(cls)} object>"], 0

    if classes.module_of(cls) == "builtins" and classes.name_of(cls) in _VIEWS:
        shape.like("view", "fields", lambda view, _: (["of", get_referents(view)[0]], 0))
    elif dotted_name(cls) == "builtins.frozendict":
        shape.like("dict", "items", _read_frozen_dict)
    else:
        shape.like("other", "label", read)
        shape.is_finalizable = shape.is_held_weakly = dotted_name(cls) not in _HOLD_NOTHING
        shape.has_del &= classes.is_written_in_python(cls)


def _read_frozen_dict(value: Any, most: int) -> tuple[list[Any], int]:
    return list(_flatten(islice(value.items(), most))), len(value)


def _code_shape(shape: Shape, selection: Selection) -> bool:
    """Functions, methods, classes and modules. A library's are scalars."""
    cls = shape.cls
    if cls is FunctionType:
        shape.is_recorded = lambda function: selection.owns_file(function.__code__.co_filename)
        shape.signature, shape.is_own, shape.needs_noting = _function_signature, True, True
        shape.like("function", "mixed", _read_function)
    elif cls is MethodType:
        shape.like("method", "fields", _attributes("__self__", "__func__")).changes = False
    elif inherits(cls, BuiltinFunctionType):
        shape.is_recorded = lambda f: not (f.__self__ is None or type(f.__self__) is ModuleType)
        shape.like("method", "fields", _attributes("__self__", "__name__")).changes = False
    elif cls is property:
        shape.like("instance", "fields", _attributes("fget", "fset")).changes = False
    elif cls is staticmethod or cls is classmethod:
        shape.like("instance", "fields", _attributes("__func__")).changes = False
    elif inherits(cls, type):
        shape.is_recorded, shape.is_own = selection.owns_class, True
        shape.signature = _class_signature
        shape.like("class", "mixed", _read_class).lives_for_ever = True
        shape.takes_weakrefs = shape.is_finalizable = False
    elif inherits(cls, ModuleType):
        shape.kind = "module"
    else:
        return False
    return True


def _attributes(*names: str) -> Read:
    return lambda value, most: ([*_flatten((name, getattr(value, name)) for name in names)], 0)


def _class_signature(cls: type) -> object:
    members = members_of(cls)
    if HAS_VERSIONS and members:
        return version_of(*get_referents(members))
    return [*map(id, members.values())]


def _function_signature(function: Any) -> object:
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
        is_an_enums = name[:1] == name[-1:] == "_" and name[:2] != "__"
        if kind is FunctionType or not (is_an_enums or name in _CLASS_BOOKKEEPING):
            fields += (name, member)
    bases = classes.bases_of(cls)
    return _mixed(fields, bases, len(bases))
