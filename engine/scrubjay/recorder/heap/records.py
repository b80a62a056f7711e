"""What the recorder remembers of one object."""

from __future__ import annotations

from sys import getrefcount

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .shapes import Shape

MANY = -1
"""In place of an address: so many objects have held it that they are no longer listed."""
_MOST_HOLDERS = 200


class Record:
    """One object, as the recording last had it."""

    __slots__ = (
        "__weakref__",
        "address",
        "cells",
        "checked",
        "depth",
        "explored",
        "guessed_at",
        "held",
        "holder",
        "holders",
        "holds_finalizable",
        "index",
        "inferred",
        "is_shared",
        "length",
        "links",
        "most",
        "note",
        "number",
        "read_at",
        "ref",
        "shape",
        "signature",
        "stale",
        "version",
        "weak",
    )
    most: int
    """How many of its items are kept."""
    note: str
    read_at: int
    """The step at which it was last read whole."""

    def __init__(self, number: int, shape: Shape, value: Any, depth: int) -> None:
        self.number = number
        self.ref = (number,)
        self.shape = shape
        self.address = id(value)
        self.held = value
        self.weak: Callable[[], Any] | None = None
        """In place of `held`, for an object that must be free to die at any moment."""
        self.cells: list[Any] = []
        """The very objects that it holds. One that is known weakly is there as its record."""
        self.links: list[Record | None] | None = None
        """For each cell, its record. They are what keeps records alive (see `lifetimes`)."""
        self.holder = 0
        self.holders: list[int] | None = None
        """The addresses of the latest object to hold it, and of those before."""
        self.length = -1
        """-1 until it is first read."""
        self.depth = depth
        """How far inside a library's object it was found. 0 if the program itself holds it."""
        self.checked = -1
        """The epoch in which it was last read whole (see `rescans`)."""
        self.explored = -1
        """The wave in which what it leads to was last checked."""
        self.inferred = -1
        """For a large one: the epoch in which its likeliest places to change were checked."""
        self.guessed_at = 0
        """The first step since `read_at` that shows a change which was only inferred."""
        self.index: Any = None
        """For a dictionary or a set, where its keys are among the cells (see `keyed_edits`)."""
        self.signature: object = None
        self.version = 0
        """That of its dictionary (see `memory`), when it was last found to be as recorded. It is
        negative if taken after one of the program's own edits, which hindsight must yet check."""
        self.stale = self.holds_finalizable = False
        self.is_shared = False
        """Unrecorded code may hold it, and so may bring it back."""

    def target(self) -> Any:
        """The object, or None if it is dead."""
        return self.held if self.weak is None else self.weak()

    def is_in_use(self) -> bool:
        """Does anything but this record hold the object?"""
        if self.weak is not None:
            return self.weak() is not None
        return getrefcount(self.held) > 2  # The record's reference, and this call's.

    def add_holder(self, address: int) -> None:
        if self.holders is None:
            self.holders = []
        self.holders.append(self.holder)
        self.holder = address
        if len(self.holders) > _MOST_HOLDERS:
            self.holder, self.holders = MANY, None

    def has_at(self, position: int, value: object) -> bool:
        cell = self.cells[position]
        return cell is value or (
            issubclass(type(cell), Record) and cell.target() is value is not None
        )

    def first_item(self) -> int:
        """The position of its items, which come after any fields."""
        return 1 + self.cells[0] if self.shape.layout == "mixed" else 0
