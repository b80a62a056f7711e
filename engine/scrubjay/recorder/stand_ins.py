"""Put a function of ours in the place of a built-in one."""

from __future__ import annotations

from types import MethodType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def stand_in(owner: object, name: str, function: Callable[..., object]) -> MethodType:
    """`function` gets `owner` first. Being bound already, it is not bound again if the program
    keeps it in a class, and nor would the built-in be."""
    function.__name__ = function.__qualname__ = name
    method = MethodType(function, owner)
    setattr(owner, name, method)
    return method
