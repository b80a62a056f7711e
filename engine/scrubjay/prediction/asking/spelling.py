"""Operations and answers written as Python, for people and for language models."""

import reprlib
from collections.abc import Callable
from typing import Any

from scrubjay.prediction.operations import Operation


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 3
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 16
        self.maxstring = self.maxother = 80

    def repr_dict(self, value: dict[Any, Any], level: int) -> str:
        """In its own order, which `reprlib` would sort."""
        if level <= 0 and value:
            return "{...}"
        pairs = zip(range(self.maxdict), value.items(), strict=False)
        parts = [f"{self.repr1(k, level - 1)}: {self.repr1(v, level - 1)}" for _, (k, v) in pairs]
        return "{" + ", ".join(parts + ["..."] * (len(value) > self.maxdict)) + "}"

    def repr_int(self, value: int, level: int) -> str:
        return "<a huge number>" if value.bit_length() > 1_000 else super().repr_int(value, level)

    def repr_instance(self, value: Any, level: int) -> str:
        for kind in (list, tuple, dict):
            if isinstance(value, kind):
                return self.repr1(kind(value), level)
        if isinstance(value, type):
            return value.__name__
        if type(value).__module__ == "builtins":
            return repr(value)[: self.maxother]
        named = getattr(value, "cls", value)
        return f"<{getattr(named, 'name', type(value).__name__.lower())}>"


brief = _Brief().repr


def spell(operation: Operation, text: Callable[[Any], str] = brief) -> str:
    first, *rest = [*map(text, operation.operands)] or [""]
    keywords = [f"{name}={text(value)}" for name, value in operation.keywords]
    name = operation.name
    if operation.kind == "call":
        return f"{name}({', '.join(filter(None, [first, *rest, *keywords]))})"
    if first.startswith("-") and (operation.kind != "binary" or name == "**"):
        first = f"({first})"
    if operation.kind == "binary":
        return f"{first} {name} {rest[0]}"
    if operation.kind == "unary":
        return f"not {first}" if name == "not" else f"{name}{first}"
    if operation.kind == "method":
        return f"{first}.{name}({', '.join([*rest, *keywords])})"
    key = operation.operands[1]
    if isinstance(key, slice):
        bounds = (key.start, key.stop) if key.step is None else (key.start, key.stop, key.step)
        rest[0] = ":".join("" if bound is None else text(bound) for bound in bounds)
    place = f"{first}[{rest[0]}]"
    return {"get": place, "del": f"del {place}"}.get(name) or f"{place} = {rest[1]}"
