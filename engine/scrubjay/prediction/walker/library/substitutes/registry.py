"""Which function stands in for which."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

BY_NAME: dict[str, Callable[..., Any]] = {}


def stands_for(*names: str) -> Callable[[F], F]:
    def register(function: F) -> F:
        BY_NAME.update(dict.fromkeys(names, function))
        return function

    return register


def abstain(reason: str) -> NoReturn:
    """The walker abstains when it comes to this call."""
    raise NotImplementedError(reason)
