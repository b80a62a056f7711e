"""Stand-ins for recorded objects, on which Python's own operators work.

An operator on an object may call a method of its class, and none of those may be run. So each
recorded class gets a stand-in class, which extends the same built-in type and has a method that
refuses in the place of each one that the real class defines. Python's own dispatch then does the
rest: it gives the true answer where no such method is reached, and a refusal where one would be.
"""

from collections import defaultdict, deque
from collections.abc import Callable
from datetime import date, time, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NoReturn
from uuid import UUID

from scrubjay.navigation.evaluating.allowed import words
from scrubjay.navigation.evaluating.bounds import CannotTell
from scrubjay.recording.values import Opaque, Ref

if TYPE_CHECKING:
    from scrubjay.navigation.evaluating.recorded_data import RecordedData

_ARITHMETIC = "add and divmod floordiv lshift mod mul or pow rshift sub truediv xor"
OPERATORS = frozenset(
    f"__{name}__"
    for name in words(_ARITHMETIC)
    | {f"r{name}" for name in words(_ARITHMETIC)}
    | words(
        """abs bool ceil complex contains eq float floor format fspath ge getitem gt hash index int
        invert iter le len lt missing ne neg pos repr reversed round str trunc"""
    )
)
"""The special methods that an expression can reach."""


class Held:
    """The base of every stand-in class."""

    base_class: type = object
    recorded: Ref | Opaque | None = None
    """None for one that an operation has made, as when a day is added to a subclass of `date`."""
    data: "RecordedData | None" = None


def stand_in(
    data: "RecordedData",
    recorded: Ref | Opaque,
    type_name: str,
    refused: frozenset[str],
    plain: Any = None,
    reason: str = "",
) -> Any:
    """`plain` is its value as the built-in type that it extends, if it extends one."""
    base: type = object if plain is None else type(plain)
    cls = _stand_in_class(type_name, base)
    if plain is None:
        made = cls()
    elif isinstance(plain, date | time | timedelta):
        made = cls(*plain.__reduce_ex__(4)[1])
    elif isinstance(plain, UUID):
        made = cls(int=plain.int)
    elif isinstance(plain, defaultdict):
        made = cls(plain.default_factory, plain)
    else:
        made = cls(plain, plain.maxlen) if isinstance(plain, deque) else cls(plain)
    vars(made).update(recorded=recorded, data=data)
    object.__setattr__(made, "__class__", _guarded_class(cls, refused, reason))
    return made


def refusal(type_name: str, member: str) -> CannotTell:
    return CannotTell(
        f"That would run {type_name}.{member}, and only recorded values can be read. "
        "Use its fields instead."
    )


@lru_cache(512)
def _stand_in_class(type_name: str, base: type) -> type:
    """It refuses nothing yet, since building an instance may use the very methods concerned."""
    name = type_name if type_name.isidentifier() else "object"
    bases = (Held,) if base is object else (base, Held)
    return type(name, bases, {"base_class": base})


@lru_cache(512)
def _guarded_class(cls: Any, refused: frozenset[str], reason: str) -> type:
    base, type_name = cls.base_class, cls.__name__
    if base is object:
        refused |= {"__repr__"}  # Python's own shows an address, which was not recorded.
    elif "__repr__" in refused and base.__str__ is object.__str__:
        refused |= {"__str__"}

    def refuser(member: str) -> Callable[..., NoReturn]:
        def refuse(*_: object, **__: object) -> NoReturn:
            raise CannotTell(reason) if reason else refusal(type_name, member)

        return refuse

    def is_copying(self: Held) -> bool:
        return self.data is not None and self.data.is_copying

    def __repr__(self: Held) -> str:
        if self.data is not None and self.recorded is not None and self.data.is_showing:
            return self.data.text(self.recorded)
        return refuser("__repr__")() if "__repr__" in refused else str(base.__repr__(self))

    # The keys of a recorded dictionary were all different, whatever their class means by that.
    def __hash__(self: Held) -> int:
        return id(self) if is_copying(self) else refuser("__hash__")()

    def __eq__(self: Held, other: object) -> bool:
        return self is other if is_copying(self) else refuser("__eq__")()

    members: dict[str, object] = {
        member: refuser(member) if member in OPERATORS else property(refuser(member))
        for member in refused
        if member in OPERATORS or (not member.startswith("_") and hasattr(base, member))
    }
    members["__repr__"] = __repr__
    if "__eq__" in refused:
        members |= {"__eq__": __eq__, "__hash__": __hash__, "__ne__": refuser("__eq__")}
    elif "__hash__" in refused:
        members["__hash__"] = __hash__
    return type(type_name, (cls,), {**members, "__slots__": ()})
