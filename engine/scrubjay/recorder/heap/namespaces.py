"""The variables of a module or a class body, whose names are not known in advance."""

from __future__ import annotations

from itertools import compress, repeat
from operator import is_not

from ..memory import HAS_VERSIONS, version_of
from ..transport.protocol import NAMESPACE_TYPE
from .classes import MISSING, inherits
from .records import Record
from .shapes import Shape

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

shell_names: set[str] = set()
"""Left out while a notebook is recorded: its history, and the ways into its kernel."""


def is_shown(name: object) -> bool:
    """Not Python's own bookkeeping, nor a compiler's temporary such as `.0` or `@py_assert1`."""
    return type(name) is str and name.isidentifier() and name not in _PYTHONS_OWN


class Namespace(Record):
    """Its cells are name and value in turn. A deleted name keeps its place."""

    __slots__ = ("_heap", "_size", "positions")

    def __init__(self, heap: Heap, mapping: Any) -> None:
        # A metaclass may supply a mapping of its own, which only its own code can read.
        super().__init__(
            heap.next_number(), _SHAPE, mapping if inherits(type(mapping), dict) else {}, 0
        )
        self.length, self.most = 0, 1
        self.checked, self.read_at = heap.epoch, heap.journal.steps
        self.positions: dict[str, int] = {}
        self._heap, self._size = heap, -1
        heap.emit(self.number, NAMESPACE_TYPE, [], 0)

    def link(self, name: str) -> Record | None:
        position = self.positions.get(name)
        return self.links[position] if position and self.links else None

    def check(self, names: Iterable[str]) -> None:
        heap, mapping, positions = self._heap, self.held, self.positions
        self.signature = None
        for name in names:
            value = dict.get(mapping, name, MISSING)
            position = positions.get(name)
            if position is not None:
                heap.put(self, position, value)
            elif value is not MISSING and is_shown(name) and name not in shell_names:
                position = len(self.cells) + 1
                positions[name] = position
                heap.splice(self, position - 1, position - 1, [name, value], 0)
            if position is not None and self.links is not None:
                child = self.links[position]
                if child is not None and child.explored != heap.wave:
                    heap.met.append(child)
                    heap.has_work = True

    def check_all(self) -> None:
        changed = self._changed()
        if changed or dict.__len__(self.held) != self._size:
            keys, positions = list(dict.keys(self.held)), self.positions
            self._size = len(keys)
            self.check(changed + [key for key in keys if type(key) is str and key not in positions])

    def check_quickly(self) -> None:
        """As `Heap.check`, for when it has most likely not changed."""
        heap, mapping = self._heap, self.held
        signature = version_of(mapping) if HAS_VERSIONS else [*map(id, dict.values(mapping))]
        if signature != self.signature and (dict.__len__(mapping) != self._size or self._changed()):
            heap.check(self)
        self.checked, self.read_at, self.signature = heap.epoch, heap.journal.steps, signature

    def _changed(self) -> list[str]:
        mapping, positions = self.held, self.positions
        values = map(dict.get, repeat(mapping), positions, repeat(MISSING))
        names = [*compress(positions, map(is_not, values, self.cells[1::2]))]
        return names and [
            name
            for name in names
            if not self.has_at(positions[name], dict.get(mapping, name, MISSING))
        ]

    def forget(self) -> None:
        """Let go of every value, and make the next check write them all."""
        self.cells, self.positions, self._size = [], {}, -1
        self._heap.emit(self.number, NAMESPACE_TYPE, [], 0)
        self.links = self.signature = None


_SHAPE = Shape(dict)
_SHAPE.kind, _SHAPE.lives_for_ever = "module", True
_SHAPE.update = Namespace.check_all  # type: ignore[assignment]
