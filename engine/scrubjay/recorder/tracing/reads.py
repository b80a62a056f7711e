"""The recorded objects that a line reads or changes, which are the ones worth checking first."""

from __future__ import annotations

from ..analysis.findings import ask
from ..heap.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .frames import Frame
    from .lines import Line


def variables_read(followed: Frame, line: Line) -> list[Record | None]:
    found = [
        followed.cells[at] for at in line.reads if issubclass(type(followed.cells[at]), Record)
    ]
    return found + _globals_named(followed, line.other_reads) if line.other_reads else found


def volatile_variables(followed: Frame, line: Line) -> list[Record]:
    """Those of the frame's own that the line reads, and that are in doubt."""
    cells, epoch = followed.cells, followed.heap.epoch
    read: Iterable[Any] = (
        variables_read(followed, line) if followed.namespace else map(cells.__getitem__, line.reads)
    )
    return [
        each
        for each in read
        if issubclass(type(each), Record) and each.checked != epoch and each.shape.is_volatile
    ]


def places_read(followed: Frame, line: Line) -> list[Record | None]:
    """The objects at the attributes and items that a line reads."""
    peeks = line.effects.places()
    variables, find = followed.variables() if peeks else None, followed.heap.lifetimes.find
    return [find(peek(variables, followed.frame)) for peek in peeks]


def targets(followed: Frame, line: Line) -> list[Record | None]:
    """The objects that a line is about to change."""
    findings = ask(line.probes + line.effects.after, followed.variables(), followed.frame)
    return [followed.heap.lifetimes.find(each[1]) for each in findings if type(each) is tuple]


def everything_named(followed: Frame) -> list[Record]:
    """The objects in its variables, and in the globals that its code mentions."""
    own = [cell for cell in followed.cells if issubclass(type(cell), Record)]
    return [*own, *filter(None, _globals_named(followed, followed.code.code.co_names))]


def _globals_named(followed: Frame, names: Iterable[str]) -> list[Record | None]:
    found, module, namespace = [], followed.code.module, followed.namespace
    for name in names:
        if namespace is not None and name in namespace.positions:
            found.append(namespace.link(name))
        elif name in module.positions:
            found.append(module.link(name))
    return found
