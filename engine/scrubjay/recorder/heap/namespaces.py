"""The variables of a module or a class body, whose names are not known in advance."""

from __future__ import annotations

from ..transport.protocol import NAMESPACE_TYPE
from .classes import MISSING, UNKNOWN, inherits
from .mirror import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .mirror import Heap

_PYTHONS_OWN = frozenset(
    f"__{name}__"
    for name in """annotate annotate_func annotations builtins cached classcell classdict
    classdictcell conditional_annotations doc file firstlineno loader module name orig_bases package
    path qualname spec static_attributes type_params warningregistry""".split()  # noqa: SIM905
)


def is_shown(name: object) -> bool:
    """Not Python's own bookkeeping, nor a compiler's temporary such as `.0` or `@py_assert1`."""
    return type(name) is str and name.isidentifier() and name not in _PYTHONS_OWN


class Namespace:
    """Its cells are name and value in turn. A deleted name keeps its place."""

    def __init__(self, heap: Heap, mapping: Any) -> None:
        self._heap = heap
        # A metaclass may supply a mapping of its own, which only its own code can read.
        self.mapping: dict[Any, Any] = mapping if inherits(type(mapping), dict) else {}
        self.record = record = Record(heap.next_number(), heap.shape_of(dict))
        record.held, record.loose, record.length = self.mapping, True, 0
        self._positions: dict[str, int] = {}
        self._addresses: list[int] | None = None
        self._objects: list[tuple[str, Record]] = []
        heap.emit(record.number, NAMESPACE_TYPE, [], 0)

    def check(self, names: Iterable[str]) -> None:
        heap, record, mapping = self._heap, self.record, self.mapping
        self._addresses = None
        for name in names:
            value = dict.get(mapping, name, MISSING)
            position = self._positions.get(name)
            if position is not None:
                heap.put(record, position, value)
            elif value is not MISSING and is_shown(name):
                end = len(record.cells)
                self._positions[name] = end + 1
                heap.splice(record, end, end, [name, value], 0)

    def check_all(self) -> None:
        addresses = [*map(id, dict.keys(self.mapping)), *map(id, dict.values(self.mapping))]
        if addresses == self._addresses:
            # An address proves nothing about an object that may have died.
            self.check([name for name, record in self._objects if record.held is None])
            self._addresses = addresses
            return
        names = [name for name in list(dict.keys(self.mapping)) if type(name) is str]
        self.check({**self._positions, **dict.fromkeys(names)})
        cells = self.record.cells
        self._addresses = addresses
        self._objects = [
            (name, cells[at]) for name, at in self._positions.items() if type(cells[at]) is Record
        ]

    def distrust(self) -> None:
        """Make the next check write every variable."""
        self.record.cells[1::2] = [UNKNOWN] * len(self._positions)
        self._addresses = None
