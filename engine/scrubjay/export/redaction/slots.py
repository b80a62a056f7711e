"""Go through every cell of a recording's file, knowing what each one is.

A stored change says only "cell 7 of object 12". Whether that is a variable called `password`, the
name of a field or a count depends on the object's layout and on its other cells at the time, so
the changes are replayed as they go by.
"""

from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeAlias

from scrubjay.monitor import Monitor
from scrubjay.recorder.transport.protocol import FIRST_VARIABLE, FRAME_TYPE, RESULT
from scrubjay.recording.format import blocks
from scrubjay.recording.format.cells import ENDED, SAME_CELLS, SET, SPLICE, WHOLE, CellChange, Cells
from scrubjay.recording.format.parts import Parts
from scrubjay.recording.recording import Recording

Role: TypeAlias = Literal["value", "key", "name", "label", "structure"]
Bucket: TypeAlias = dict[str, list[CellChange]]


class _Type(NamedTuple):
    kind: str
    layout: str
    field_names: list[str]


def stored_blocks(recording: Recording, monitor: Monitor) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each block's tag and unpacked sections, up to any damage."""
    with recording.path.open("rb") as file:
        size = file.seek(0, 2)
        for block in blocks.sound_blocks(file, size):
            monitor.report(block.offsets[0], size)
            file.seek(block.offsets[0])
            spans = zip(block.offsets, block.offsets[1:], strict=False)
            yield block.tag, [blocks.inflate(file.read(stop - start)) for start, stop in spans]
            if block.tag == blocks.TAIL:
                return


class Replayer:
    """Give it each object's changes in the order of the file."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        with closing(Parts(recording.path)) as parts:
            rows = [row for table, row in parts.definitions if table == "types"]
        self._types = [_Type(row[0], row[1], row[5]) for row in rows]
        self._objects: dict[int, Cells] = {}
        self._variables: dict[int, tuple[str, ...]] = {}

    def steps(
        self, number: int, changes: list[CellChange]
    ) -> Iterator[tuple[Cells, list[CellChange]]]:
        """Each step's changes in turn, with the object for the caller to `apply` them to."""
        cells = self._objects.setdefault(number, Cells())
        for _, of_one_step in groupby(changes, itemgetter(0)):
            yield cells, list(of_one_step)
        if changes and len(changes[-1]) == ENDED:
            del self._objects[number]
            self._variables.pop(number, None)

    @staticmethod
    def apply(cells: Cells, change: CellChange) -> range:
        """Returns the positions that it wrote."""
        if change[0] == SAME_CELLS:
            return range(0)
        cells.apply((change,))
        if len(change) == SET:
            return range(change[1], change[1] + 1)
        if len(change) == SPLICE:
            return range(change[1], change[1] + len(change[3]))
        return range(len(cells.cells) if len(change) == WHOLE else 0)

    def kind(self, cells: Cells) -> str:
        return self._types[cells.type].kind

    def is_grid(self, cells: Cells) -> bool:
        return cells.type >= 0 and self._types[cells.type].layout == "grid"

    def slot(self, number: int, cells: Cells, position: int) -> tuple[Role, str]:
        """What a cell is, and for a value, the name of its variable, field or key."""
        if cells.type == FRAME_TYPE:
            if position < FIRST_VARIABLE:
                return "value" if position == RESULT else "structure", ""
            if number not in self._variables:
                self._variables[number] = self._recording.store.code_of(cells).variables
            return "value", self._variables[number][position - FIRST_VARIABLE]
        of, first = self._types[cells.type], 0
        if of.layout == "label":
            return "label", ""
        is_field = of.layout in ("fields", "namespace")
        if of.layout == "mixed":
            is_field = position <= cells.cells[0]
            first = 1 if is_field else 1 + cells.cells[0]
        if position < first:
            return "structure", ""
        if not is_field and of.kind not in ("dict", "function"):
            return "value", "".join(of.field_names[position - first :][:1])
        if (position - first) % 2 == 0:
            return "name" if is_field or of.kind == "function" else "key", ""
        name = _name(cells.cells[position - 1])
        if is_field and name in ("__qualname__", "__name__", "__file__"):
            return "label", ""
        return "structure" if is_field and name in ("__class__", "__line__") else "value", name


def _name(key: Any) -> str:
    """The environment's own dictionary has bytes for keys."""
    if type(key) is list and key[:1] == ["bytes"]:
        key = key[1]
    return key if type(key) is str else ""
