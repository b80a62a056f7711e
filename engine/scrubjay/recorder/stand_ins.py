"""Put functions of ours in the place of built-in ones, and take them away again."""

from __future__ import annotations

from types import MethodType

from .heap.classes import MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class StandIns:
    def __init__(self) -> None:
        self._placed: list[tuple[object, str, object, object]] = []

    def put(self, owner: object, name: str, function: Callable[..., object]) -> None:
        """`function` gets `owner` first. Being bound already, it is not bound again if the program
        keeps it in a class, and nor would the built-in be."""
        function.__name__ = function.__qualname__ = name
        method = MethodType(function, owner)
        self._placed.append((owner, name, method, vars(owner).get(name, MISSING)))
        setattr(owner, name, method)

    def remove(self) -> None:
        """Those that the program has replaced in turn are left as they are."""
        while self._placed:
            owner, name, method, original = self._placed.pop()
            if vars(owner).get(name) is method:
                delattr(owner, name) if original is MISSING else setattr(owner, name, original)
