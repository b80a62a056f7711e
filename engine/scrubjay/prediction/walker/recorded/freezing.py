"""From the walker's objects back to recorded form, so that the same code writes both as text.

A prediction matches if its values read as the recorded ones do. With a `repr` of its own, the
walker would differ from the recording in many small ways, such as where a long list is cut, and
each would count as a wrong prediction. So its objects are turned into `HeapObject`s, and
`recording/text.py` writes them. Those that the walk has made get negative numbers, which no
recorded object has.
"""

import re
from dataclasses import replace

from scrubjay.prediction.abstention import Abstention
from scrubjay.prediction.asking.stand_ins import bare, is_data
from scrubjay.prediction.walker.library.names import ABSENT, NAMED
from scrubjay.prediction.walker.objects import (
    GAP,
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
    is_a,
)
from scrubjay.prediction.walker.recorded.heap import RecordedHeap
from scrubjay.prediction.walker.syntax.dialect import Dialect
from scrubjay.prediction.walker.values.iteration import Cursor, Generator, Recorded
from scrubjay.prediction.walker.values.members import is_built_in_method, unknowable
from scrubjay.recording.as_recorded import as_recorded, fixed_label
from scrubjay.recording.text import CUT, scalar_text, text_of
from scrubjay.recording.values import Cut, HeapObject, Opaque, Ref, Value

_AS_THEY_ARE = frozenset({type(None), bool, float, complex, range, Ref, Opaque, Cut})


class Freezer:
    """Good for one moment: make another once the walk has gone on."""

    def __init__(self, heap: RecordedHeap, dialect: Dialect, allows_gaps: bool = False) -> None:
        self._heap = heap
        self._dialect = dialect
        self._allows_gaps = allows_gaps
        self._refs: dict[int, Ref] = {}
        self._new: dict[int, Object] = {}
        self._frozen: dict[int, HeapObject] = {}

    def value(self, held: Object) -> Value:
        frozen: Value
        if type(held) in _AS_THEY_ARE or isinstance(held, Opaque):
            frozen = held
        elif type(held) in (int, str, bytes, type):
            frozen = as_recorded(held)
        elif isinstance(held, Unknown | Module):
            if held.value == GAP and not self._allows_gaps:
                raise unknowable(held)
            frozen = held.value
        elif isinstance(held, Recorded):
            frozen = held.unknown.value
        elif isinstance(held, Library):
            frozen = held.recorded or Opaque("object", _library_text(held))
        elif isinstance(held, Regex):
            frozen = as_recorded(held.compiled)
        elif isinstance(held, RegexMatch):
            frozen = Opaque("Match", repr(held.groups))
        elif isinstance(held, Instance) and is_a(held, "enum.Enum"):
            frozen = _enum_member(held)
        elif (number := self._heap.number_of(held)) is not None:
            frozen = Ref(number)
        else:
            frozen = self._refs.setdefault(id(held), Ref(-1 - len(self._refs)))
            self._new[frozen.number] = held
        return frozen

    def lookup(self, ref: Ref) -> HeapObject:
        if ref.number not in self._frozen:
            self._frozen[ref.number] = self._freeze(ref)
        return self._frozen[ref.number]

    def _freeze(self, ref: Ref) -> HeapObject:
        if ref.number < 0:
            held = self._new[ref.number]
            whole = self._outside(held, HeapObject(ref.number, "other", "object", "builtins"))
        else:
            held, whole = self._heap.loaded(ref), self._heap.state.object(ref)
        if isinstance(held, Function):
            return replace(whole, label=held.renamed.get("__qualname__", whole.label))
        if held is MISSING or whole.kind == "other" or not isinstance(held, _CHANGING):
            return whole
        return self._with_contents(held, whole)

    def _outside(self, held: Object, blank: HeapObject) -> HeapObject:
        """All of an object that the walk has made, but for its items and fields."""
        if isinstance(held, Instance):
            return self._instance(held, blank)
        if isinstance(held, list | tuple | set | frozenset | dict):
            name: Object = type(held).__name__
            return replace(blank, kind=name, type_name=name)
        if isinstance(held, Function):
            return replace(blank, kind="function", label=held.routine.qualified_name)
        if isinstance(held, Class):
            return replace(blank, kind="class", label=held.name)
        if isinstance(held, Method):
            return self._method(held.function, blank)
        if isinstance(held, View) and not is_a(held.mapping, "collections.OrderedDict"):
            of = {"of": self.value(held.mapping)}
            return replace(blank, type_name=f"dict_{held.part}", fields=of)
        if isinstance(held, Descriptor) and held.kind != "factory":
            pair = {"fget": held.function, "fset": held.setter}
            fields = self._fields(pair if held.kind == "property" else {"__func__": held.function})
            return replace(blank, kind="instance", type_name=held.kind, fields=fields)
        return replace(blank, label=_label(held))

    def _method(self, function: Object, blank: HeapObject) -> HeapObject:
        if isinstance(function, Function):
            return replace(blank, kind="method", fields={"__func__": self.value(function)})
        name = getattr(function, "name", function)
        if not isinstance(name, str) or name.endswith("__"):
            raise Abstention("The predictor does not know how this method is written.")
        in_c = isinstance(function, str) or is_built_in_method(function)
        if in_c or name.startswith(("collections.deque.", "collections.OrderedDict.")):
            return replace(blank, kind="method", label=name.rpartition(".")[2])
        return replace(blank, kind="method", fields={"__func__": Opaque("function", "", name)})

    def _instance(self, held: Instance, blank: HeapObject) -> HeapObject:
        module, _, name = held.cls.name.rpartition(".")
        is_own = isinstance(held.cls, Class)
        blank = replace(blank, type_name=name, type_module="" if is_own else module)
        if state := getattr(self._heap, "state", None):
            # They order its fields in its text, which must read as the recorded one does.
            blank = replace(blank, traits=state.recording.store.traits_of(name))
        if is_a(held, "BaseException"):
            return replace(blank, kind="exception")
        if is_a(held, "collections.deque"):
            return replace(blank, kind="deque", label=str(held.fields.get("maxlen")))
        if isinstance(held, list | tuple | set | frozenset | dict):
            kind: Object = type(bare(held)).__name__
            return replace(blank, kind=kind, label=self._note(held))
        if held.cls.name.startswith("operator."):
            return replace(blank, label=f"<{held.cls.name} object>")
        return replace(blank, kind="instance")

    def _note(self, held: Instance) -> str:
        if is_a(held, "collections.defaultdict"):
            factory = self._heap.load(held.fields.get("default_factory"))
            if not isinstance(factory, Function | Library | Unknown | None):
                raise Abstention("The predictor does not know how this factory is written.")
            return text_of(self.value(factory), self.lookup)
        is_ordered = is_a(held, "collections.OrderedDict")
        return "pairs" if is_ordered and self._dialect.prints_ordered_dicts_as_pairs else ""

    def _with_contents(self, held: Object, whole: HeapObject) -> HeapObject:
        items, entries, fields = [], [], whole.fields
        if isinstance(held, dict):
            entries = [(self.value(key), self.value(each)) for key, each in held.items()]
        elif isinstance(held, set | frozenset):
            items = self._heap.recorded_order(held) or _likely_order(held)
        elif isinstance(held, list | tuple):
            items = list(held)
        elif is_data(held):
            items = [bare(held)]
        elif whole.kind == "exception":
            items = [Opaque("str", CUT)] if held.arguments is None else held.arguments
        if isinstance(held, Instance):
            # The recorder keeps no fields for a library's containers, and these two as a note.
            is_library = isinstance(held.cls, Library) and is_data(held)
            noted = (
                {"deque": "maxlen", "dict": "default_factory"}.get(whole.kind)
                if whole.label
                else ""
            )
            shown = {k: v for k, v in held.fields.items() if k != noted or k in fields}
            fields = fields if is_library else self._fields(shown)
        values = [self.value(each) for each in items]
        size = len(values) + len(entries)
        return replace(whole, items=values, entries=entries, fields=fields, length=size)

    def _fields(self, fields: dict[str, Object]) -> dict[str, Value]:
        return {name: self.value(each) for name, each in fields.items()}


_CHANGING = (Instance, list, tuple, set, frozenset, dict)


def _likely_order(members: set[Object] | frozenset[Object]) -> list[Object]:
    return list(members) if all(type(m) is int for m in members) else sorted(members, key=repr)


def _enum_member(held: Instance) -> Value:
    if held.member is None and held.cls != Library("re.RegexFlag"):
        raise Abstention(f"The predictor does not know the name of this {held.cls.name}.")
    return held.member or as_recorded(re.RegexFlag(bare(held)))


def _label(held: Object) -> str:
    if isinstance(held, Generator) and held.type_name == "generator":
        function = held.frame.function
        name = function.renamed.get("__qualname__") if function else None
        return f"<generator object {name or held.frame.routine.qualified_name}>"
    if isinstance(held, Cursor):
        return f"<{held.type_name} object>"
    if isinstance(held, View):
        return f"<odict_{held.part} object>"
    if isinstance(held, slice):
        return fixed_label(held)
    if isinstance(held, Descriptor):
        raise Abstention("The predictor does not know what a dataclasses.Field holds.")
    return "<super object>"


def _library_text(library: Library) -> str:
    name, real = library.name, library.real
    if name.endswith(" object"):
        return f"<{name}>"
    if name in ("NotImplemented", "Ellipsis"):
        return name
    if real is ABSENT and "." not in name:
        return f"<module '{name}'>"
    if not isinstance(real, NAMED) or "substitutes" in str(getattr(real, "__module__", "")):
        raise unknowable(library)
    return scalar_text(as_recorded(real))
