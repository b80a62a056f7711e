"""Text for objects whose insides are not recorded: files, iterators, slices."""

from __future__ import annotations

from .classes import dotted_name, module_of, mro_of, name_of
from .scalars import short_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def fixed_label(value: Any) -> str:
    cls = type(value)
    name = dotted_name(cls).removeprefix("builtins.")
    if name in ("generator", "coroutine", "async_generator"):
        return f"<{name} object {value.__qualname__}>"
    if cls is slice:
        return f"slice({', '.join(map(short_text, (value.start, value.stop, value.step)))})"
    if name == "types.GenericAlias" and all(type(part) is type for part in value.__args__):
        return repr(value)
    if name == "_io.TextIOWrapper" and _is_plain_file(value):
        return f"<file {short_text(value.name)}>"
    return f"<{name} object>"


def unread_cell(value: object) -> tuple[str, ...]:
    """For an object that lies too deep inside a library's to be followed."""
    name = name_of(type(value))
    return ("opaque", name, f"<{name} object>", "")


def _is_plain_file(stream: Any) -> bool:
    try:
        layers = (stream.buffer, stream.buffer.raw) if _is_io(stream.buffer) else ()
    except (AttributeError, ValueError):
        return False
    return bool(layers) and all(map(_is_io, layers))


def _is_io(layer: object) -> bool:
    return module_of(mro_of(type(layer))[0]) == "_io"
